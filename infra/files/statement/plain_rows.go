package statement

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// plainRows reads what a plain table's fills and trades have in common.
type plainRows struct {
	*reading
	mapping *mapping
	fees    []feeColumn
	// inContracts means that the quantity is headed or written as lots or contracts.
	inContracts bool
	// signedAmounts means that some amount or result has a minus.
	signedAmounts bool
	// assetType has no role, but may show that a row is not of shares. margin and feeRate are as the layout's.
	assetType, margin, feeRate int

	// kinds and currencies keep what was found of each word and column.
	kinds      map[string]wordKind
	currencies map[int]currencyHome
	// kindWord is the word that gave the present row its kind, and rowRate the rate that its amount gives.
	kindWord string
	rowRate  exchange

	unknownMoney imports.Names
}

func newPlainRows(r *reading, m *mapping) *plainRows {
	p := &plainRows{
		reading: r, mapping: m, kinds: map[string]wordKind{}, currencies: map[int]currencyHome{},
		inContracts: oneOf(m.Cell(m.column(imports.RoleQuantity)), "lots", "contracts"), assetType: m.Column("type"), margin: m.Column(m.layout.margin),
		feeRate: m.Column(m.layout.feeRate),
	}
	p.tidyCells()
	p.joinHalves()
	p.nameRetired()
	p.signedAmounts = m.hasNegative(m.column(imports.RoleValue)) || m.hasNegative(m.pnl())
	p.findFees()
	p.findAmountsCurrency()
	return p
}

// tidyCells rewrites the few cells that say more than their number or date: "0.5 Lots", "10S" for
// shares that leave, "@1.65", and "04/07/2026 as of 04/04/2026".
func (p *plainRows) tidyCells() {
	quantity, price, date := p.column(imports.RoleQuantity), p.column(imports.RolePrice), p.column(imports.RoleDate)
	for _, row := range p.mapping.Rows {
		cell := row.Cell(quantity)
		if number := strings.TrimRight(cell, " LlOoTtSs"); number != cell && tabular.IsNumber(number) {
			switch unit := cell[len(number):]; {
			case unit == "S":
				row.Cells[quantity] = "-" + number
			case oneOf(unit, "lot", "lots"):
				row.Cells[quantity], p.inContracts = number, true
			}
		}
		if number, cut := strings.CutPrefix(row.Cell(price), "@"); cut {
			row.Cells[price] = number
		}
		if _, day, cut := strings.Cut(row.Cell(date), " as of "); cut {
			row.Cells[date] = day
		}
	}
}

// joinHalves moves the cash of a takeover or a redemption into the row with its shares, and leaves the other row bare.
func (p *plainRows) joinHalves() {
	rows, suffix := p.mapping.Rows, p.mapping.layout.halves
	side, symbol, quantity, value := p.column(imports.RoleSide), p.column(imports.RoleSymbol), p.column(imports.RoleQuantity), p.column(imports.RoleValue)
	for i := 1; i < len(rows) && suffix != ""; i++ {
		shares, cash := &rows[i-1], &rows[i]
		if hasFigure(cash.Cell(quantity)) {
			shares, cash = cash, shares
		}
		areHalves := shares.Cell(side) == cash.Cell(side)+suffix || cash.Cell(side) == shares.Cell(side)+suffix
		if areHalves && cash.Cell(side) != "" && cash.Cell(symbol) != "" && shares.Cell(symbol) == cash.Cell(symbol) && isNegative(shares.Cell(quantity)) &&
			!hasFigure(cash.Cell(quantity)) && !hasFigure(shares.Cell(value)) && hasFigure(cash.Cell(value)) {
			shares.Cells = slices.Concat(shares.Cells, make([]string, max(0, value+1-len(shares.Cells))))
			shares.Cells[value] = cash.Cell(value)
			cash.Cells[side], cash.Cells[symbol], cash.Cells[value] = "", "", ""
		}
	}
}

// nameRetired gives shares that a merger or a split retired the symbol that they were traded under.
// Schwab lists them under their CUSIP, with the old description and then XXX.
func (p *plainRows) nameRetired() {
	if p.mapping.layout.halves == "" {
		return
	}
	symbol, description := p.column(imports.RoleSymbol), p.column(imports.RoleDescription)
	traded := map[string]string{}
	for _, row := range p.mapping.Rows {
		if hasSide(row.Cell(p.column(imports.RoleSide))) {
			traded[row.Cell(description)] = row.Cell(symbol)
		}
	}
	for _, row := range p.mapping.Rows {
		name, _, retired := strings.Cut(row.Cell(description), " XXX")
		if retired && traded[name] != "" && traded[row.Cell(description)] == "" && cusip.MatchString(row.Cell(symbol)) {
			row.Cells[symbol] = traded[name]
		}
	}
}

func (p *plainRows) column(role imports.Role) int { return p.mapping.column(role) }

func (p *plainRows) side(row *row) side {
	s, known := p.mapping.sideOf(row.Row)
	return row.knownSide(p.column(imports.RoleSide), s, known)
}

func (p *plainRows) spelling(times ...moment) spelling {
	spelled := spelling{lastPass: true, usual: p.mapping.layout.dates, zoneOf: func(row tabular.Row) string { return row.Cell(p.column(imports.RoleZone)) }}
	for _, role := range []imports.Role{
		imports.RoleQuantity, imports.RolePrice, imports.RoleEntryPrice, imports.RoleExitPrice, imports.RolePnL, imports.RoleNetPnL,
		imports.RoleGrossPnL, imports.RoleR, imports.RoleSwap, imports.RoleMultiplier, imports.RoleValue, imports.RoleStrike,
		imports.RoleHeld, imports.RoleStop, imports.RoleLow, imports.RoleHigh,
	} {
		if p.mapping.has(role) {
			spelled.numbers = append(spelled.numbers, p.column(role))
		}
	}
	spelled.numbers = append(spelled.numbers, p.mapping.moreSwaps...)
	if p.feeRate != none {
		spelled.numbers = append(spelled.numbers, p.feeRate)
	}
	for _, fee := range p.fees {
		spelled.numbers = append(spelled.numbers, fee.column)
	}
	for _, t := range times {
		spelled.dates = append(spelled.dates, t.date, t.clock)
	}
	return spelled
}

// hasFigure reports whether a cell has a digit other than 0. It needs no decimal mark.
func hasFigure(cell string) bool { return strings.ContainsAny(cell, "123456789") }

func isTotals(row *row) bool {
	first := slices.IndexFunc(row.Cells, func(cell string) bool { return cell != "" })
	word := tabular.Fold(row.Cell(first))
	// TOTAL is also a company, whose rows have a date.
	return (strings.HasSuffix(word, "total") || oneOf(word, "totals", "sum", "summe", "gesamt", "итого", "合计", "合計")) && !slices.ContainsFunc(row.Cells, tabular.IsDate)
}

// skipsAsText leaves out a row of totals, or a note that has no figures.
func (p *plainRows) skipsAsText(row *row) bool {
	switch {
	case isTotals(row):
		row.skip("it is a row of totals")
	case row.IsWords():
		row.skip("it has no figures")
	default:
		return false
	}
	return true
}

// skipAs leaves out a row whose kind gives no trade.
func skipAs(row *row, kind imports.RowKind) {
	switch kind {
	case imports.RowCash:
		row.skip("it moves money and no position, as deposits and dividends do")
	case imports.RowIgnored:
		row.skip("it changes no position")
	default:
		row.skip("it is no trade")
	}
}

// directionOf is the row's side, or else the sign of its quantity.
func (p *plainRows) directionOf(row *row, quantity decimal.Decimal) ledger.Direction {
	if side, known := p.mapping.sideOf(row.Row); known {
		return side.direction
	}
	if quantity.IsNegative() {
		return ledger.Short
	}
	return ledger.Long
}

func (p *plainRows) readOpen(row *row) {
	size := row.number(p.column(imports.RoleQuantity))
	if row.ok() {
		p.addOpen(row, p.symbol(row), p.directionOf(row, size), size.Abs())
	}
}

// symbol spells out an option whose terms have columns of their own, or are in its description.
func (p *plainRows) symbol(row *row) string {
	symbol := row.Cell(p.column(imports.RoleSymbol))
	if strike := row.extra(p.column(imports.RoleStrike)); strike != nil && !strike.IsZero() && !optionSymbol.MatchString(instrument.Tidy(symbol)) {
		right := cmp.Or(row.Cell(p.column(imports.RoleRight)), row.Cell(p.assetType))
		if right = map[string]string{"c": "CALL", "call": "CALL", "p": "PUT", "put": "PUT"}[tabular.Fold(right)]; right == "" {
			row.fail("it has a strike, and does not say whether it is a put or a call")
		}
		return optionName(symbol, row.Cell(p.column(imports.RoleExpiry)), strike.String(), right)
	}
	if terms := describedOption.FindStringSubmatch(row.Cell(p.column(imports.RoleDescription))); terms != nil && strings.EqualFold(terms[1], symbol) {
		if strike, stated := statedNumber(terms[4]); stated {
			return optionName(symbol, terms[2], strike.String(), strings.ToUpper(terms[3]))
		}
	}
	if p.mapping.layout.titled {
		_, symbol = splitTitle(symbol)
	}
	if p.mapping.layout.perpetuals && symbol != "" && !p.isSpot(row) {
		return strings.ReplaceAll(symbol, ":", "") + inUSDC
	}
	return symbol
}

// inUSDC names a coin's perpetual as Hyperliquid's feed and ccxt do, so that a fill of both counts once.
const inUSDC = "/USDC:USDC"

var (
	// optionSymbol matches the US options of SPY 240102P00471000 and .SPY240102P471, which need no more spelling out.
	optionSymbol = regexp.MustCompile(`^[.-]?[A-Z]{1,6} ?\d{6}[CP][\d.]+$`)
	// describedOption matches "SPY 3/20/2026 Call $500.00", which some brokers write beside the symbol of the shares.
	describedOption = regexp.MustCompile(`(?i)(?:^| for )(\S+) (\S+) (call|put) \$?([\d,.]+)$`)
)

// serial reads a row's serial number. As with a platform's id, it ignores one that a spreadsheet has rounded.
func (p *plainRows) serial(row *row) string {
	return p.ref(row.Cell(p.mapping.serial))
}

// countsRows reports whether the serial column only numbers the rows. It looks for a 0 or 1
// in every row, since the first row may be one that gives no trade.
func (m *mapping) countsRows() bool {
	return slices.ContainsFunc(m.Rows, func(row tabular.Row) bool {
		number, err := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(row.Cell(m.serial), "#"), ".0"))
		return err == nil && (number == 0 || number == 1)
	})
}

// splitTitle reads "Buy Apple" or "Apple (AAPL)". The side may be blank.
func splitTitle(title string) (side, symbol string) {
	if word, rest, cut := strings.Cut(title, " "); cut && oneOf(word, "buy", "sell") {
		side, title = word, rest
	}
	if at := strings.LastIndex(title, " ("); at > 0 && strings.HasSuffix(title, ")") {
		title = title[at+2 : len(title)-1]
	}
	return side, title
}
