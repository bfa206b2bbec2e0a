package statement

import (
	"cmp"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/infra/tabular"
)

// plainTrades reads a table with a closed trade in each row.
type plainTrades struct {
	*plainRows
	entry, exit, when moment
	entryPrice, pnl   int
	// basis is blank while it is open whether the P&L has the fees taken out.
	basis imports.Basis
	// The rows with fees are counted by which basis their prices bear out.
	withFees, fitNet, fitGross int
	signedSizes, buysThenSells bool
	// sidesClose means that the side is headed as that of the exit.
	sidesClose bool
	total      *decimal.Decimal
}

func (p *plainRows) readTrades() error {
	m := p.mapping
	t := &plainTrades{
		plainRows: p, entryPrice: m.column(imports.RoleEntryPrice), pnl: m.column(imports.RolePnL), basis: p.PnLIs,
		entry: m.moment(imports.RoleEntryDate, imports.RoleEntryTime, imports.RoleDate),
		exit:  m.moment(imports.RoleExitDate, imports.RoleExitTime, imports.RoleDate, imports.RoleEntryDate),
		when:  m.moment(imports.RoleDate, imports.RoleTime),

		signedSizes: m.hasNegative(m.column(imports.RoleQuantity)), buysThenSells: m.buysThenSells(),
		sidesClose: oneOf(m.Cell(m.column(imports.RoleSide)), "closingdirection", "closingside", "closeside", "exitside", "exitaction"),
	}
	if t.entryPrice == none {
		t.entryPrice = m.column(imports.RolePrice)
	}
	switch {
	case m.has(imports.RoleNetPnL):
		t.pnl, t.basis = m.column(imports.RoleNetPnL), imports.Net
	case m.has(imports.RoleGrossPnL) && t.pnl != none:
		t.basis = imports.Net
	case m.has(imports.RoleGrossPnL):
		t.pnl, t.basis = m.column(imports.RoleGrossPnL), imports.Gross
	case t.pnl == none:
		t.basis = imports.Gross
	}
	if len(p.fees) == 0 && t.basis == imports.Gross {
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
	if t.total != nil {
		p.check("the total P&L", *t.total, p.netPnL(), imports.Rounding(len(p.out.Trades)))
	}
	t.checkSides()
	t.takeOutFees()
	return nil
}

func (t *plainTrades) readRow(row *row) {
	status, exitPrice := row.Cell(t.column(imports.RoleStatus)), t.column(imports.RoleExitPrice)
	trade := imports.Trade{Ref: t.ref(row.Cell(t.column(imports.RoleID))), Facts: memory.Facts{
		Symbol: t.symbol(row), Strategy: row.Cell(t.column(imports.RoleStrategy)), Reflection: row.Cell(t.column(imports.RoleNotes)),
		Tags: tags(strings.FieldsFunc(row.Cell(t.column(imports.RoleTags)), func(r rune) bool { return r == ',' || r == ';' || r == '|' })...),
	}}
	if isTotals(row) {
		t.total = cmp.Or(row.extra(t.pnl), t.total)
		row.skip("it is a row of totals")
		return
	}
	if oneOf(status, "cancelled", "canceled", "rejected", "pending") {
		row.skip("its status is %s", tabular.Quote(status))
		return
	}
	quantity := row.optional(t.column(imports.RoleQuantity))
	if quantity != nil {
		trade.LotSize = new(quantity.Abs())
	}
	trade.Direction = t.statedDirection(row, quantity)
	unfinished := row.blank(exitPrice) && row.blank(t.pnl) || t.exit.date != none && row.blank(t.exit.date) && row.blank(t.exit.clock)
	if row.ok() && !row.IsWords() && (oneOf(status, "open") || unfinished) {
		t.addOpen(row, trade.Symbol, trade.Direction, *cmp.Or(trade.LotSize, &decimal.Zero))
		return
	}
	t.readTimes(row, &trade)

	var prices money
	if t.entryPrice != none && exitPrice != none {
		entry := row.amount(t.entryPrice)
		prices = t.pricedIn(t.moneyAt(row, t.entryPrice, entry.Unit), trade.Symbol)
		trade.EntryPrice, trade.ExitPrice = prices.whole(entry.Value), prices.whole(row.number(exitPrice))
	}
	if t.buysThenSells {
		soldFirst := trade.EntryAt != nil && trade.ExitAt != nil && trade.ExitAt.Before(*trade.EntryAt)
		entryAt, exitAt := trade.EntryAt, trade.ExitAt
		if trade.Direction = cmp.Or(trade.Direction, memory.Long); trade.Direction == memory.Short || soldFirst {
			if turnShort(&trade); !soldFirst {
				trade.EntryAt, trade.ExitAt = entryAt, exitAt
			}
		}
	}
	t.readPnL(row, &trade, prices)
	if r := row.extra(t.column(imports.RoleR)); r != nil && r.Abs().LessThanOrEqual(decimal.New(1, 4)) {
		trade.PnLR = new(r.InexactFloat64())
	}
	if t.addTrade(row, trade); row.ok() && t.basis == "" {
		t.weighBasis(row, &trade)
	}
}

// statedDirection is blank if neither a side nor the quantity's sign gives it.
func (t *plainTrades) statedDirection(row *row, quantity *decimal.Decimal) memory.Direction {
	switch column := t.column(imports.RoleSide); {
	case column != none:
		side := t.side(row)
		if side.effect == imports.Closes || t.sidesClose && !side.ofPosition {
			return opposite(side.direction)
		}
		return side.direction
	case !t.signedSizes || quantity == nil:
		return ""
	case quantity.IsNegative():
		return memory.Short
	}
	return memory.Long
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

// readPnL leaves the P&L as the table has it, or else as the prices give it, for takeOutFees to finish.
func (t *plainTrades) readPnL(row *row, trade *imports.Trade, prices money) {
	move, currency := trade.ExitPrice.Sub(trade.EntryPrice), prices
	if t.pnl == none {
		size := row.size(t.column(imports.RoleQuantity))
		trade.PnL = signed(move, trade.Direction).Mul(size).Mul(t.multiplierOf(row, trade.Symbol, size, trade.ExitPrice, prices))
	} else {
		pnl := row.amount(t.pnl)
		currency = t.moneyAt(row, t.pnl, pnl.Unit)
		if currency.pence && trade.LotSize != nil {
			// Beside prices in pence, a P&L may be in pounds. The prices show which.
			inPounds := move.Mul(*trade.LotSize).Abs()
			currency.pence = pnl.Value.Abs().GreaterThan(inPounds.Shift(1))
		}
		trade.PnL = currency.whole(pnl.Value)
	}
	if trade.Direction == "" {
		t.warn("The table has no side, so a trade is long if its P&L has the sign of its price's move. Fees can mislead that for a trade near flat.")
		if trade.Direction = memory.Long; move.Sign()*trade.PnL.Sign() < 0 {
			trade.Direction = memory.Short
		}
	}
	trade.Currency = currency.code
	if len(t.fees) > 0 || t.mapping.has(imports.RoleSwap) {
		trade.Fees = new(t.costs(row, currency, decimal.Zero))
	}
}

func (t *plainTrades) weighBasis(row *row, trade *imports.Trade) {
	if trade.Fees == nil || trade.Fees.IsZero() {
		return
	}
	t.withFees++
	if trade.LotSize == nil {
		return
	}
	multiplier := cmp.Or(row.extra(t.column(imports.RoleMultiplier)), new(t.contracts.of(trade.Symbol).multiplier))
	gross := signed(trade.ExitPrice.Sub(trade.EntryPrice), trade.Direction).Mul(*trade.LotSize).Mul(*multiplier)
	// A fit must be far closer than the fees that tell the two apart.
	fits := func(pnl decimal.Decimal) bool {
		return pnl.Sub(gross).Abs().LessThanOrEqual(trade.Fees.Abs().Shift(-1))
	}
	if fits(trade.PnL) {
		t.fitGross++
	} else if fits(trade.PnL.Add(*trade.Fees)) {
		t.fitNet++
	}
}

// takeOutFees makes the P&L net. If its heading does not say whether it already is, most rows' prices must show it, and none the opposite.
func (t *plainTrades) takeOutFees() {
	switch {
	case t.basis != "":
	case t.withFees == 0, t.fitGross == 0 && t.fitNet*2 >= t.withFees:
		t.basis = imports.Net
	case t.fitNet == 0 && t.fitGross*2 >= t.withFees:
		t.basis = imports.Gross
		t.warn("The prices show that %s is before fees, so they were taken out of it.", columnName(t.mapping.Header, t.pnl))
	default:
		t.ask(imports.Question{
			Parameter: imports.AskPnL,
			Text:      "Does the column " + tabular.Quote(columnName(t.mapping.Header, t.pnl)) + " already have the fees taken out? Give pnl_is as net if it does, or gross if not.",
			Choices:   []imports.Choice{{Value: string(imports.Net), Label: "Yes, it is net"}, {Value: string(imports.Gross), Label: "No, take the fees out"}},
		})
	}
	for i := range t.out.Trades {
		if trade := &t.out.Trades[i]; t.basis == imports.Gross && trade.Fees != nil {
			trade.PnL = trade.PnL.Sub(*trade.Fees)
		}
	}
}
