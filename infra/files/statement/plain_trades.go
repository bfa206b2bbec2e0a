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
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// plainTrades reads a table with a closed trade in each row.
type plainTrades struct {
	*plainRows
	entry, exit, when moment
	entryPrice, pnl   int
	// basis is blank until it is known whether the P&L is before or after fees.
	basis imports.Basis
	// Of the rows with fees, fitNet and fitGross count those whose prices show the P&L to be after fees, and before them.
	withFees, fitNet, fitGross int
	signedSizes, buysThenSells bool
	// sidesClose means that the heading says the side is the closing order's.
	sidesClose bool
	// totals are those of the table's own rows of totals.
	totals []decimal.Decimal
	// otherMoney sums the P&L column of the rows that are no trades.
	otherMoney decimal.Decimal
	// first is the index of the table's first trade.
	first int
	// charges are the funding and fees that have rows of their own.
	charges []imports.Fill
	// stops has each trade's stop, by line. They are applied last, because R needs the net P&L.
	stops map[int]*decimal.Decimal
}

func (p *plainRows) readTrades() error {
	m := p.mapping
	t := &plainTrades{
		plainRows: p, entryPrice: m.column(imports.RoleEntryPrice), pnl: m.pnl(), basis: m.basis(p.PnLIs), first: len(p.out.Trades),
		entry: m.moment(imports.RoleEntryDate, imports.RoleEntryTime, imports.RoleDate),
		exit:  m.moment(imports.RoleExitDate, imports.RoleExitTime, imports.RoleDate, imports.RoleEntryDate),
		when:  m.moment(imports.RoleDate, imports.RoleTime),

		stops: map[int]*decimal.Decimal{}, signedSizes: m.hasNegative(m.column(imports.RoleQuantity)), buysThenSells: m.buysThenSells(),
		sidesClose: m.layout.sidesClose || oneOf(m.Cell(m.column(imports.RoleSide)), "closingdirection", "closingside", "closeside", "exitside", "exitaction"),
	}
	if t.entryPrice == none {
		t.entryPrice = m.column(imports.RolePrice)
	}
	if len(p.fees) == 0 && !m.layout.titled && cmp.Or(t.basis, m.layout.pnl) == imports.Gross {
		p.warn("The table has no column of fees, so the P&L is before them.")
	}
	if m.journal {
		p.warn("The rows have a P&L of their own, so each is read as a closed trade, whose side is that of its entry.")
	}
	if t.entryPrice == none || !m.has(imports.RoleExitPrice) {
		p.warn("The table lacks entry or exit prices, which are stored as 0.")
	}
	if err := p.each(m.Section, p.spelling(t.entry, t.exit, t.when), t.readRow); err != nil {
		return err
	}
	t.checkTotals()
	t.checkSides()
	if t.Mapping[imports.RolePnL] == "" && t.pnl == m.column(imports.RolePnL) && t.pnl != none && t.isInPoints() {
		return m.askIfPnL(t.pnl)
	}
	t.takeOutFees()
	t.addCharges()
	for i := range t.trades() {
		if trade := &t.trades()[i]; t.stops[trade.Line] != nil && trade.PnLR == nil {
			followStop(trade, t.stops[trade.Line])
		}
	}
	return nil
}

func (t *plainTrades) trades() []imports.Trade { return t.out.Trades[t.first:] }

// checkTotals compares the P&L with the last row of totals, or else with them all, if they are the totals of parts.
func (t *plainTrades) checkTotals() {
	if len(t.totals) == 0 {
		return
	}
	check := imports.Check{Name: "the total P&L", Stated: t.totals[len(t.totals)-1], Tolerance: imports.Rounding(len(t.trades()))}
	for i := range t.trades() {
		check.Found = check.Found.Add(t.trades()[i].PnL)
	}
	for _, other := range []decimal.Decimal{decimal.Sum(decimal.Zero, t.totals...), check.Stated.Sub(t.otherMoney)} {
		if !check.Agrees() && other.Sub(check.Found).Abs().LessThanOrEqual(check.Tolerance) {
			check.Stated = other
		}
	}
	if check.Agrees() {
		t.tableChecks = append(t.tableChecks, check)
	} else {
		t.out.Checks = append(t.out.Checks, check)
	}
}

// addCharges takes each charge out of the next trade of its symbol to close, or else the last.
func (t *plainTrades) addCharges() {
	if len(t.charges) == 0 {
		return
	}
	closedAt := func(trade *imports.Trade) time.Time { return *cmp.Or(trade.ExitAt, trade.Timestamp) }
	bySymbol := map[string][]*imports.Trade{}
	for i := range t.trades() {
		trade := &t.trades()[i]
		bySymbol[trade.Symbol] = append(bySymbol[trade.Symbol], trade)
	}
	for _, trades := range bySymbol {
		slices.SortStableFunc(trades, func(a, b *imports.Trade) int { return closedAt(a).Compare(closedAt(b)) })
	}
	for _, charge := range t.charges {
		trades := bySymbol[charge.Symbol]
		if len(trades) == 0 {
			t.out.Skipped = append(t.out.Skipped, imports.Skipped{Line: charge.Line, Reason: "it is a cost of a symbol that has no trade"})
			continue
		}
		next, _ := slices.BinarySearchFunc(trades, charge.At, func(trade *imports.Trade, at time.Time) int { return closedAt(trade).Compare(at) })
		trade := trades[min(next, len(trades)-1)]
		trade.PnL, trade.Fees = trade.PnL.Sub(charge.Fee), new(charge.Fee.Add(*cmp.Or(trade.Fees, &decimal.Zero)))
	}
}

// pendingOrder matches what MetaTrader and its kin call an order until it is filled.
var pendingOrder = regexp.MustCompile(`(?i)^(buy|sell) (limit|stop)`)

// readOther deals with a row that is no trade. It reports false for one that is.
func (t *plainTrades) readOther(row *row) bool {
	status, symbol := row.Cell(t.column(imports.RoleStatus)), row.Cell(t.column(imports.RoleSymbol))
	// A row of totals may have only figures, with no label such as "Total".
	bare := symbol == "" && row.blank(t.column(imports.RoleSide)) && row.blank(t.entry.date) && row.blank(t.exit.date) && row.blank(t.when.date)
	if total := row.extra(t.pnl); total != nil && (isTotals(row) || bare && !total.IsZero()) {
		t.totals = append(t.totals, *total)
	}
	switch {
	case bare:
		row.skip("it is a row of totals")
	case oneOf(status, "cancelled", "canceled", "rejected", "pending"):
		row.skip("its status is %s", tabular.Quote(status))
	case pendingOrder.MatchString(row.Cell(t.column(imports.RoleSide))) && !hasFigure(row.Cell(t.pnl)) && t.pnl != none:
		row.skip("it is an order that was not filled")
	}
	if !row.ok() && !row.failed || t.skipsAsText(row) {
		return true
	}
	switch kind := t.kindOf(row); {
	case kind == imports.RowTrade, kind == imports.RowBuy, kind == imports.RowSell, kind.EndsOption():
		return false
	case kind == imports.RowOpen:
		t.readOpen(row)
	case (kind == imports.RowFunding || kind == imports.RowFee) && symbol != "":
		var trade imports.Trade
		t.readTimes(row, &trade)
		charge := imports.Fill{Line: row.Line, Symbol: normalSymbol(row, t.symbol(row)), At: *cmp.Or(trade.ExitAt, trade.Timestamp), Fee: row.sum(t.pnl).Neg()}
		if t.otherMoney = t.otherMoney.Sub(charge.Fee); charge.Fee.IsZero() {
			charge.Fee = t.costs(row, &charge, money{})
		}
		if row.ok() {
			t.charges = append(t.charges, charge)
		}
	default:
		if t.isFinancing(row, kind) {
			t.askOfFinancing(row.Line)
		}
		t.otherMoney = t.otherMoney.Add(*cmp.Or(row.extra(t.pnl), &decimal.Zero))
		skipAs(row, kind)
	}
	return true
}

func (t *plainTrades) readRow(row *row) {
	if t.readOther(row) {
		return
	}
	status, exitPrice := row.Cell(t.column(imports.RoleStatus)), t.column(imports.RoleExitPrice)
	trade := imports.Trade{Ref: t.ref(row.Cell(t.column(imports.RoleID))), Facts: ledger.Facts{
		Symbol: t.symbol(row), Strategy: row.Cell(t.column(imports.RoleStrategy)), Reflection: row.Cell(t.column(imports.RoleNotes)),
		Tags: tags(strings.FieldsFunc(row.Cell(t.column(imports.RoleTags)), func(r rune) bool { return r == ',' || r == ';' || r == '|' })...),
	}}
	trade.Account, trade.Serial = row.Cell(t.column(imports.RoleAccount)), t.serial(row)
	quantity := row.optional(t.column(imports.RoleQuantity))
	if quantity != nil {
		trade.LotSize = new(quantity.Abs())
	}
	trade.Direction = t.statedDirection(row, quantity)
	unfinished := row.blank(exitPrice) && row.blank(t.pnl) || t.exit.date != none && row.blank(t.exit.date) && row.blank(t.exit.clock)
	if row.ok() && (oneOf(status, "open") || unfinished) {
		t.addOpen(row, trade.Symbol, trade.Direction, *cmp.Or(trade.LotSize, &decimal.Zero))
		return
	}
	t.readTimes(row, &trade)

	var prices money
	if t.entryPrice != none && exitPrice != none {
		// A row that states its P&L can do without a price.
		price := func(column int) tabular.Number {
			if tabular.IsMissing(row.Cell(column)) && !row.blank(t.pnl) && trade.Direction != "" {
				return tabular.Number{}
			}
			return row.amount(column)
		}
		entry := price(t.entryPrice)
		prices = t.pricedIn(t.moneyAt(row, t.entryPrice, entry.Unit), trade.Symbol)
		trade.EntryPrice, trade.ExitPrice = prices.whole(entry.Value), prices.whole(price(exitPrice).Value)
	}
	if t.buysThenSells {
		soldFirst := trade.EntryAt != nil && trade.ExitAt != nil && trade.ExitAt.Before(*trade.EntryAt)
		entryAt, exitAt := trade.EntryAt, trade.ExitAt
		if trade.Direction = cmp.Or(trade.Direction, ledger.Long); trade.Direction == ledger.Short || soldFirst {
			if turnShort(&trade); !soldFirst {
				trade.EntryAt, trade.ExitAt = entryAt, exitAt
			}
		}
	}
	t.readPnL(row, &trade, prices)
	if r := row.extra(t.column(imports.RoleR)); r != nil && r.Abs().LessThanOrEqual(decimal.New(1, 4)) {
		trade.PnLR = new(r.InexactFloat64())
	}
	trade.MaxAdverseExcursion = adverseExcursion(&trade, t.level(row, imports.RoleLow, prices), t.level(row, imports.RoleHigh, prices))
	if stop := t.level(row, imports.RoleStop, prices); stop != nil {
		t.stops[row.Line] = stop
	}
	if t.addTrade(row, trade); row.ok() && t.basis == "" {
		t.weighBasis(row, &trade)
	}
}

// level is a stop, a low or a high, or nil.
func (t *plainTrades) level(row *row, role imports.Role, prices money) *decimal.Decimal {
	if price := stopIn(row, t.column(role)); price != nil {
		return new(prices.whole(*price))
	}
	return nil
}

// statedDirection is blank if neither a side nor the quantity's sign gives it.
func (t *plainTrades) statedDirection(row *row, quantity *decimal.Decimal) ledger.Direction {
	switch column := t.column(imports.RoleSide); {
	case column != none:
		side := t.side(row)
		if side.effect == imports.Closes || t.sidesClose && !side.ofPosition {
			return side.direction.Opposite()
		}
		return side.direction
	case !t.signedSizes || quantity == nil:
		return ""
	case quantity.IsNegative():
		return ledger.Short
	}
	return ledger.Long
}

func (t *plainTrades) readTimes(row *row, trade *imports.Trade) {
	if t.entry.date != none && !row.blank(t.entry.date) {
		trade.EntryAt = new(row.time(t.entry))
	}
	switch {
	case t.exit.date != none:
		trade.ExitAt = new(row.time(t.exit))
	case t.when.date != none && t.when.date != t.entry.date:
		trade.Timestamp = new(row.time(t.when))
		if trade.EntryAt != nil && trade.Timestamp.Before(*trade.EntryAt) {
			trade.Timestamp = trade.EntryAt
		}
	default:
		trade.Timestamp = new(row.time(t.entry))
	}
}
