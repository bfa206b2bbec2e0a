package statement

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

var filledStatuses = foldAll("|filled|fully filled|executed|done|complete|completed|closed|traded|settled|success|ok|ausgeführt|exécuté|ejecutada|исполнен|已成交")

// unfilledStatus matches the folded status of an order that traded nothing.
var unfilledStatus = regexp.MustCompile(`cancel|reject|expire|fail|pending|working|replace|submit|accept|inactive|^(new|open|placed|queued)$|storn|annul|отмен|撤`)

// isCutShort reports whether an order of that status may have traded a part of its size.
func isCutShort(status string) bool {
	return oneOf(status, "cancelled", "canceled", "expired") || strings.HasPrefix(tabular.Fold(status), "partial")
}

// plainFills reads a table with an entry of the ledger in each row.
type plainFills struct {
	*plainRows
	when moment
	// signedSizes means that some quantity is negative, so a row with no side has it in its sign.
	signedSizes bool
	// saysFilled means that the quantity is what traded, not what was ordered.
	saysFilled bool
	// These are the columns that the layout calls contracts, change and after.
	contractMark, change, after int
	// writesZeros means that a fill with no result has 0, so a blank result is unknown.
	writesZeros bool
	// pnl is the column of stated results, if it has any.
	pnl        int
	amounts    []amount
	executions int
	// converted has the coins that have a row in each conversion.
	converted map[string]imports.Names
	// delivered has the symbols of shares that an option took from the account, whether it held them or not.
	delivered imports.Names
	// coinFees are the fees that were taken in a coin, and have rows of their own.
	coinFees []imports.Fill
	// financing has the lines that charge the whole account for its positions, and name none.
	financing lineSet
}

func (p *plainRows) readFills() error {
	m := p.mapping
	p.unnamedFills = !m.has(imports.RoleSymbol)
	if p.unnamedFills && p.Symbol == "" && m.mayHideSymbol() {
		// Fills of two instruments would be paired with each other.
		return askSymbol()
	}
	quantity, first := p.column(imports.RoleQuantity), len(p.out.Fills)
	f := &plainFills{
		plainRows: p, when: m.moment(imports.RoleDate, imports.RoleTime), pnl: m.pnl(),
		contractMark: m.Column(m.layout.contracts), change: m.Column(m.layout.change), after: m.Column(m.layout.after),
		signedSizes: m.layout.signedSizes || m.hasNegative(quantity), saysFilled: quantity == m.Column(filledHeadings...),
	}
	if !slices.ContainsFunc(m.Rows, func(row tabular.Row) bool { return hasFigure(row.Cell(f.pnl)) }) {
		f.pnl = none
	}
	f.writesZeros = m.holds(f.pnl, func(cell string) bool { return tabular.IsNumber(cell) && !hasFigure(cell) })
	p.resultBasis = cmp.Or(m.basis(p.PnLIs), m.layout.pnl)
	f.findConversions()
	for _, row := range m.Rows {
		if m.layout.spot && f.isDelivery(row) {
			f.delivered.Add(row.Cell(m.column(imports.RoleSymbol)))
		}
	}
	if err := p.each(m.Section, p.spelling(f.when), f.readRow); err != nil {
		return err
	}
	f.judgeAmounts()
	f.takeCoinFees(p.out.Fills[first:])
	f.placeFinancing(first)
	f.dropDollarCoins()
	fills := p.out.Fills[first:]
	if len(p.fees)+len(f.coinFees) == 0 && !slices.ContainsFunc(fills, func(fill imports.Fill) bool { return !fill.Fee.IsZero() }) {
		p.warn("The table has no column of fees, so the P&L is before them.")
	}
	if f.when.clock == none && len(fills) > 1 && !m.holds(f.when.date, func(cell string) bool { return len(cell) > len("2026-03-01") }) {
		p.warn("Fills with the same date are paired in the order of the file's rows.")
	}
	return p.checkPriceSigns()
}

func (f *plainFills) readRow(row *row) {
	if f.mapping.layout.spreads && row.blank(f.column(imports.RoleSymbol)) {
		row.skip("it sums up a spread, whose legs have rows of their own")
		return
	}
	if f.skipsAsText(row) || f.skipsAsUnfilled(row) || f.isConversion(row) && f.readConversion(row) {
		return
	}
	switch kind := f.kindOf(row); kind {
	case imports.RowTrade, imports.RowBuy, imports.RowSell:
		if f.contractMark != none && row.blank(f.contractMark) {
			row.fail("it is one half of a spot trade: import those from the platform's spot trade history")
			return
		}
		f.readExecution(row, kind)
	case imports.RowFunding, imports.RowFee:
		f.readCharge(row, kind)
	case imports.RowExpiry, imports.RowAssignment, imports.RowExercise:
		f.readEnd(row, kind)
	case imports.RowSplit, imports.RowRename, imports.RowTransfer:
		f.readLeg(row, kind)
	case imports.RowOpen:
		f.readOpen(row)
	default:
		skipAs(row, kind)
	}
}

// skipsAsUnfilled leaves out an order that did not trade.
func (f *plainFills) skipsAsUnfilled(row *row) bool {
	status, traded := row.Cell(f.column(imports.RoleStatus)), hasFigure(row.Cell(f.column(imports.RoleQuantity)))
	switch {
	case oneOf(status, filledStatuses...), f.saysFilled && traded && isCutShort(status), f.answeredKind(status) == imports.RowTrade:
		return false
	case strings.HasPrefix(tabular.Fold(status), "partial") && traded:
		f.spoil(row, f.symbol(row))
		row.fail("the order was only partly filled")
	case traded && f.answeredKind(status) == "" && !unfilledStatus.MatchString(tabular.Fold(status)):
		f.askKind(status, row.Line, imports.RowTrade, imports.RowIgnored)
	}
	row.skip("its status is %s, not filled", tabular.Quote(status))
	return true
}

// entry reads what every kind of entry has.
func (f *plainFills) entry(row *row) imports.Fill {
	when := f.when
	if row.blank(when.date) && when.clock != none {
		when = at(when.clock)
	}
	fill := imports.Fill{
		Ref: f.ref(row.Cell(f.column(imports.RoleID))), Serial: f.serial(row), Account: row.Cell(f.column(imports.RoleAccount)),
		Symbol: normalSymbol(row, f.symbol(row)), At: row.time(when),
		Strategy: row.Cell(f.column(imports.RoleStrategy)), Note: row.Cell(f.column(imports.RoleNotes)),
	}
	if held, hedged := sideOf(row.Cell(f.column(imports.RolePositionSide))); hedged && held.ofPosition {
		fill.Side = held.direction
	}
	return fill
}

func (f *plainFills) readExecution(row *row, kind imports.RowKind) {
	fill := f.entry(row)
	fill.Quantity, fill.Effect = row.number(f.column(imports.RoleQuantity)), effectOf(row.Cell(f.column(imports.RoleEffect)))
	side, known := f.mapping.sideOf(row.Row)
	switch {
	case known && side.ofPosition && fill.Effect == imports.Closes:
		// Closing a long is a sale.
		side.direction = side.direction.Opposite()
	case known && side.direction == ledger.Long && fill.Quantity.IsNegative():
		row.fail("it is a buy with a negative quantity")
	case known:
	case kind == imports.RowBuy:
		side.direction = ledger.Long
	case kind == imports.RowSell:
		side.direction = ledger.Short
	case f.signedSizes || !f.mapping.has(imports.RoleSide):
		side.direction = f.directionOf(row, fill.Quantity)
	default:
		side = f.side(row)
	}
	fill.Quantity, fill.Effect = side.direction.Signed(fill.Quantity.Abs()), cmp.Or(fill.Effect, side.effect)
	stated, hasAmount := f.price(row, &fill)
	fill.Stop = stopIn(row, f.column(imports.RoleStop))
	f.readPositionState(row, &fill)
	var result decimal.Decimal
	if !tabular.IsMissing(row.Cell(f.pnl)) {
		result = row.number(f.pnl)
	}
	if f.addFill(row, fill); !row.ok() {
		return
	}
	f.executions++
	if stated.fill = len(f.out.Fills) - 1; hasAmount {
		f.amounts = append(f.amounts, stated)
	}
	if f.pnl == none {
		return
	}
	// A result in another currency than the fill's says nothing of its prices.
	if in := moneyOf(f.currencyOf(row, f.pnl)).code; in != "" && !f.sameMoney(in, fill.Currency) || f.writesZeros && tabular.IsMissing(row.Cell(f.pnl)) {
		f.partial = true
	} else {
		f.stateResult(row, result)
	}
}

// readPositionState says what a fill does to its position, where the row or the platform shows it.
func (f *plainFills) readPositionState(row *row, fill *imports.Fill) {
	switch start := row.extra(f.column(imports.RoleHeld)); {
	case start != nil:
		f.starts[row.Line], fill.Effect = *start, imports.Either
		if start.Sign() == -fill.Quantity.Sign() {
			if fill.Effect = imports.Reverses; fill.Quantity.Abs().LessThanOrEqual(start.Abs()) {
				fill.Effect = imports.Closes
			}
		}
		f.mayShort.add(row.Line)
	case fill.Effect == imports.Reverses, f.reverses(row, fill):
		fill.Effect = imports.Reverses
		f.mayShort.add(row.Line)
	case fill.Effect != imports.Either || fill.Side != "":
	case !f.isSpot(row):
		if f.mapping.layout.shorts || f.mapping.layout.margin != "" {
			f.mayShort.add(row.Line)
		}
	case f.delivered[fill.Symbol] && (fill.Quantity.IsPositive() || f.isDelivery(row.Row)):
		// An assignment can leave even such an account short, until it buys the shares back.
	case fill.Quantity.IsNegative():
		fill.Effect = imports.Closes
	default:
		fill.Effect = imports.Opens
	}
}

// isDelivery reports whether a row sells shares because of an option, as in "1 MSFT Option Assigned".
func (f *plainFills) isDelivery(row tabular.Row) bool {
	description := row.Cell(f.column(imports.RoleDescription))
	return (strings.HasSuffix(description, " Assigned") || strings.HasSuffix(description, " Exercised")) && oneOf(row.Cell(f.column(imports.RoleSide)), "sell")
}

// reverses reports whether a fill flipped the position: what is held afterwards is on the fill's side, but smaller than the fill.
func (f *plainFills) reverses(row *row, fill *imports.Fill) bool {
	number, word, _ := strings.Cut(row.Cell(f.after), " ")
	left, stated := statedNumber(number)
	return stated && word == map[ledger.Direction]string{ledger.Long: "L", ledger.Short: "S"}[fill.Direction()] && left.LessThan(fill.Quantity.Abs())
}

// asWritten gives an entry the quantity and price of a row that looks like a fill, and reports whether it does.
func (f *plainFills) asWritten(row *row, entry *imports.Fill) bool {
	quantity, price := row.extra(f.column(imports.RoleQuantity)), row.extra(f.column(imports.RolePrice))
	_, sided := f.mapping.sideOf(row.Row)
	if quantity == nil || quantity.IsZero() || price == nil || !sided && f.mapping.has(imports.RoleSide) {
		return false
	}
	entry.Quantity, entry.Price = f.directionOf(row, *quantity).Signed(quantity.Abs()), f.moneyAt(row, f.column(imports.RolePrice), "").whole(*price)
	if f.mapping.layout.cashPrices {
		entry.Price = imports.Share(entry.Price.Abs(), one, f.statedMultiplier(row))
	}
	return true
}

// addAs adds an entry, and calls name to set its kind and amounts. If the row looks like a fill, name runs only
// after the key is made. The first release read such rows as fills, and the key must match the one that it stored.
func (f *plainFills) addAs(row *row, entry imports.Fill, name func(*imports.Fill)) {
	if f.asWritten(row, &entry) {
		f.afterKeys[row.Line] = name
	} else {
		name(&entry)
	}
	f.addEntry(row, entry)
}

// readCharge reads funding, or a fee of a position. Its money is in the fees, or else in the amount or the result.
func (f *plainFills) readCharge(row *row, kind imports.RowKind) {
	entry, as := f.entry(row), lots.Charge
	if entry.Symbol == "" && !f.unnamedFills && f.isFinancing(row, kind) {
		f.readFinancing(row, entry)
		return
	}
	if entry.Symbol == "" && !f.unnamedFills || isCurrencyCell(entry.Symbol) {
		skipAs(row, imports.RowCash)
		return
	}
	if kind == imports.RowFunding {
		as = lots.Funding
	}
	entry.Price = *cmp.Or(row.extra(f.column(imports.RolePrice)), &decimal.Zero)
	if coins := row.extra(f.column(imports.RoleQuantity)); kind == imports.RowFee && coins != nil && coins.IsNegative() && entry.Price.IsPositive() && !f.hasMoney(row) {
		entry.Line, entry.Quantity = row.Line, coins.Neg()
		f.coinFees = append(f.coinFees, entry)
		return
	}
	paidIn := f.settle(&entry, f.pricedIn(f.moneyAt(row, f.column(imports.RolePrice), ""), entry.Symbol))
	cost := f.costs(row, &entry, paidIn)
	if cash := cmp.Or(row.extra(f.pnl), row.extra(f.column(imports.RoleValue))); cost.IsZero() && cash != nil {
		// A column that never has a minus writes a fee as it writes a sale.
		if cost = cash.Neg(); kind == imports.RowFee && !f.signedAmounts {
			cost = cash.Abs()
		}
	}
	if change := row.extra(f.change); change != nil {
		cost = change.Neg()
	}
	entry.Price = decimal.Zero
	f.addAs(row, entry, func(e *imports.Fill) { e.Kind, e.Fee, e.Quantity, e.Price = as, cost, decimal.Zero, decimal.Zero })
}

// takeCoinFees takes each fee that was paid in a coin out of the quantity of a purchase at the same price. The
// purchase's key keeps the quantity as it is written.
func (f *plainFills) takeCoinFees(fills []imports.Fill) {
	if len(f.coinFees) == 0 {
		return
	}
	purchases := map[[2]string][]*imports.Fill{}
	alike := func(fill *imports.Fill) [2]string {
		return [2]string{f.instrument(fill.Symbol).Name, fill.Price.String()}
	}
	for i := range fills {
		if fill := &fills[i]; fill.Kind == lots.Execution && fill.Quantity.IsPositive() {
			purchases[alike(fill)] = append(purchases[alike(fill)], fill)
		}
	}
	for _, fee := range f.coinFees {
		candidates := purchases[alike(&fee)]
		// A fee has only a date, and may be booked on the next.
		at := slices.IndexFunc(candidates, func(fill *imports.Fill) bool {
			return fill.At.Sub(fee.At).Abs() < 48*time.Hour && fill.Quantity.GreaterThan(fee.Quantity) && f.afterKeys[fill.Line] == nil
		})
		if at < 0 {
			f.out.Skipped = append(f.out.Skipped, imports.Skipped{Line: fee.Line, Reason: "it is the fee of a purchase that the file does not have"})
			continue
		}
		f.afterKeys[candidates[at].Line] = func(fill *imports.Fill) {
			fill.Quantity, fill.Fee = fill.Quantity.Sub(fee.Quantity), fill.Fee.Add(fee.Quantity.Mul(fee.Price))
		}
	}
}

var endKinds = map[imports.RowKind]lots.Kind{imports.RowExpiry: lots.Expiry, imports.RowAssignment: lots.Assignment, imports.RowExercise: lots.Exercise}

// readEnd reads the end of an option, whose amount is what it was settled for in cash.
func (f *plainFills) readEnd(row *row, kind imports.RowKind) {
	entry := f.entry(row)
	of := f.instrument(entry.Symbol)
	if of.Kind != instrument.Option && hasFigure(row.Cell(f.column(imports.RolePrice))) {
		// The row delivers the shares.
		f.readExecution(row, imports.RowTrade)
		return
	}
	paidIn := f.pricedIn(f.moneyAt(row, f.column(imports.RolePrice), ""), entry.Symbol)
	entry.Currency = paidIn.code
	size, cash := row.sum(f.column(imports.RoleQuantity)).Abs(), row.sum(f.column(imports.RoleValue))
	fee, price := f.costs(row, &entry, paidIn), decimal.Zero
	switch multiplier := of.WithMultiplier(*cmp.Or(row.extra(f.column(imports.RoleMultiplier)), &decimal.Zero)).Multiplier; {
	case cash.Abs().LessThanOrEqual(fee.Abs()):
		// Nothing was settled but the fee.
	case size.IsZero() || multiplier.IsZero():
		row.fail("it settles an option in cash, and does not say how many or of what size")
	default:
		if f.isNet() {
			cash = cash.Add(fee)
		}
		price = imports.Share(cash.Abs(), one, size.Mul(multiplier))
		if of.Strike.IsPositive() && near(price, of.Strike) {
			row.fail("its amount is for the shares that were delivered, which have no row of their own")
		}
	}
	f.addAs(row, entry, func(e *imports.Fill) { e.Kind, e.Quantity, e.Price, e.Fee = endKinds[kind], size, price, fee })
}

// leaving matches the folded words of a row whose quantity leaves the account, although it has no minus.
var leaving = regexp.MustCompile(`close$|out$|^sen[dt]|withdraw|remov|^acato$`)

// readLeg reads shares or coins that came or went with no trade.
func (f *plainFills) readLeg(row *row, kind imports.RowKind) {
	entry, word := f.entry(row), f.kindWord
	change := row.number(f.column(imports.RoleQuantity))
	if change = f.directionOf(row, change).Signed(change.Abs()); leaving.MatchString(tabular.Fold(word)) {
		change = change.Abs().Neg()
	}
	side, _ := f.mapping.sideOf(row.Row)
	effect := cmp.Or(effectOf(row.Cell(f.column(imports.RoleEffect))), side.effect)
	// A short leaves by a purchase, and arrives by a sale.
	short := kind != imports.RowTransfer && (effect == imports.Closes && side.direction == ledger.Long || effect == imports.Opens && side.direction == ledger.Short)
	if short {
		change = side.direction.Opposite().Signed(change.Abs())
	}
	entry.Currency = f.pricedIn(f.moneyAt(row, f.column(imports.RolePrice), ""), entry.Symbol).code
	keyed := f.asWritten(row, &entry)
	if !keyed {
		entry.Quantity = change
	}
	f.addLeg(row, entry, leg{kind: kind, word: word, change: change, short: short, keyedAsFill: keyed})
}

// sameDay reports whether two entries are near enough to be of one event.
func sameDay(a, b time.Time) bool { return a.Sub(b).Abs() < 24*time.Hour }
