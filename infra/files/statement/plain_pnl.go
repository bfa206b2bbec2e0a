package statement

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// These match a heading in lower case.
var (
	pnlWords    = regexp.MustCompile(`pnl|p&l|p/l|profit|gewinn`)
	notPnLWords = regexp.MustCompile(`%|pct|percent|pip|point|pts|tick|ratio|factor|take|target|cum|running|total|unreal|max|min|per |\br\b|_r\b`)
)

// strayPnL finds an unmapped column that seems to hold the P&L, in a table whose P&L would otherwise be computed from
// prices. A computed P&L would miss any multiplier, currency or fee that the table does not show.
func (m *mapping) strayPnL(given map[imports.Role]string) int {
	if _, decided := given[imports.RolePnL]; decided || m.hasPnL() || !m.listsTrades() {
		return none
	}
	for column, heading := range m.Cells {
		heading = strings.ToLower(heading)
		if m.isFree(column) && pnlWords.MatchString(heading) && !notPnLWords.MatchString(heading) && m.holds(column, isAmount) {
			return column
		}
	}
	return none
}

func isAmount(cell string) bool {
	_, stated := statedNumber(cell)
	return stated
}

func (m *mapping) askIfPnL(column int) error {
	heading := columnName(m.Header, column)
	return imports.Ask(imports.Question{
		Parameter: imports.AskColumns, Subject: string(imports.RolePnL),
		Text: "Is the column " + tabular.Quote(heading) + " each trade's P&L in money? Give columns as pnl=" + columnNumber(column) +
			" if it is, or as pnl=" + imports.NoColumn + " to have the P&L worked out from the prices.",
		Choices: []imports.Choice{{Value: columnNumber(column), Label: "Yes"}, {Value: imports.NoColumn, Label: "No, work it out from the prices"}},
	})
}

// checkSides checks that the trades' sides agree with their prices and P&L. Fees can turn a gain into
// a loss, so an unexpected loss is weaker evidence than an unexpected gain.
func (t *plainTrades) checkSides() {
	agree, contrary, fairLosses, firstLine := 0, 0, 0, 0
	for i := range t.trades() {
		trade := &t.trades()[i]
		switch move, pnl := trade.Direction.Signed(trade.ExitPrice.Sub(trade.EntryPrice)).Sign(), trade.PnL.Sign(); {
		case trade.EntryPrice.IsZero():
		case pnl > 0 && move > 0:
			agree++
		case pnl > 0 && move < 0:
			contrary, firstLine = contrary+1, cmp.Or(firstLine, trade.Line)
		case pnl < 0 && move < 0:
			fairLosses++
		}
	}
	// A single contrary trade proves nothing, since its gain may have come from its swap.
	const fewestToTurn = 2
	switch {
	case agree == 0 && contrary >= fewestToTurn && contrary > fairLosses && t.mapping.holds(t.column(imports.RoleSide), isOrder):
		t.warn("The prices and P&L show that the side is that of the order that closed each trade, so a sale is read as a long.")
		for i := range t.trades() {
			t.trades()[i].Direction = t.trades()[i].Direction.Opposite()
		}
	case contrary > 0:
		t.warn("%d of the trades gained although their price moved against their side, the first on line %d. Check the side and the prices.", contrary, firstLine)
	}
}

// isInPoints reports whether most trades' P&L is in points or ticks instead of money. The signs are a P&L that
// does not fit a future's known multiplier, or one that equals the price's move whatever the quantity.
func (t *plainTrades) isInPoints() bool {
	// No broker's unlisted fees come to this much a contract.
	mostFees := decimal.NewFromInt(5)
	balance := 0
	for i := range t.trades() {
		trade := &t.trades()[i]
		if trade.LotSize == nil || !isPriced(trade) || trade.EntryPrice.Equal(trade.ExitPrice) {
			continue
		}
		of, move := t.instrument(trade.Symbol), trade.Direction.Signed(trade.ExitPrice.Sub(trade.EntryPrice))
		money := move.Mul(*trade.LotSize).Mul(of.Multiplier)
		slack := money.Abs().Shift(-1).Add(cmp.Or(trade.Fees, &decimal.Zero).Abs()).Add(trade.LotSize.Mul(mostFees))
		sized := of.Kind == instrument.Future && !of.Inverse && t.sameMoney(trade.Currency, of.Currency) && !t.mapping.has(imports.RoleMultiplier)
		switch {
		case !of.Known() || money.Equal(move):
		case trade.PnL.Equal(move) && (sized || trade.LotSize.GreaterThan(one)), sized && trade.PnL.Sub(money).Abs().GreaterThan(slack):
			balance++
		default:
			balance--
		}
	}
	return balance > 0
}

// readPnL sets the P&L from its column, or else works it out from the prices. takeOutFees makes it net later.
func (t *plainTrades) readPnL(row *row, trade *imports.Trade, prices money) {
	var unnamed money
	move := trade.ExitPrice.Sub(trade.EntryPrice)
	exit := imports.Fill{Symbol: trade.Symbol}
	if t.pnl == none {
		unnamed = t.workOutPnL(row, trade, &exit, prices)
	} else {
		pnl := row.amount(t.pnl)
		unnamed = t.moneyAt(row, t.pnl, pnl.Unit)
		if unnamed.pence && trade.LotSize != nil {
			// Beside prices in pence, a P&L may be in pounds. The prices show which.
			inPounds := move.Mul(*trade.LotSize).Abs()
			unnamed.pence = pnl.Value.Abs().GreaterThan(inPounds.Shift(1))
		}
		if unnamed.code == "" && t.mapping.layout.currency != "" {
			unnamed = t.pricedIn(unnamed, trade.Symbol)
		}
		trade.PnL, exit.Currency = unnamed.whole(pnl.Value), unnamed.code
		if t.isInCoin(trade, unnamed) {
			exit.Inverse, exit.Price = true, trade.ExitPrice
			if unnamed = t.settle(&exit, prices); !exit.PairRate {
				trade.PnL = trade.PnL.Mul(trade.ExitPrice)
			}
		}
	}
	trade.Currency = exit.Currency
	if len(t.fees) > 0 || t.mapping.has(imports.RoleSwap) {
		trade.Fees = new(t.costs(row, &exit, unnamed))
	}
	switch {
	case trade.Direction != "":
	case trade.Fees != nil && slices.Contains(t.mapping.layout.unkeyed, imports.RoleSide):
		trade.Direction = impliedDirection(trade, trade.PnL.Add(*trade.Fees))
	default:
		t.warn("The table has no side, so a trade is long if its P&L has the sign of its price's move. Fees can mislead that for a trade near flat.")
		trade.Direction = impliedDirection(trade, trade.PnL)
	}
}

// impliedDirection is long unless the result went against the price.
func impliedDirection(trade *imports.Trade, result decimal.Decimal) ledger.Direction {
	if trade.ExitPrice.Cmp(trade.EntryPrice)*result.Sign() < 0 {
		return ledger.Short
	}
	return ledger.Long
}

// workOutPnL pairs a trade's entry and exit, as the fills that they were. It returns the currency of fees that name none.
func (t *plainTrades) workOutPnL(row *row, trade *imports.Trade, exit *imports.Fill, prices money) money {
	size, of := row.size(t.column(imports.RoleQuantity)), t.instrument(cmp.Or(trade.Symbol, t.Symbol))
	exit.Multiplier, exit.Inverse = t.multiplierOf(row, trade.Symbol, size, trade.ExitPrice, prices), of.Inverse && size.IsInteger()
	unnamed := t.settle(exit, prices)
	if !exit.Rate.IsZero() {
		exit.Rate = t.rateOf(of.Currency, otherCurrency)
	}
	entry := *exit
	entry.Quantity, entry.Price = trade.Direction.Signed(size), trade.EntryPrice
	exit.Quantity, exit.Price = entry.Quantity.Neg(), trade.ExitPrice
	if row.ok() && size.IsPositive() {
		trade.PnL = lots.Pair([]imports.Fill{entry, *exit}).Closes[0].Gross
	}
	return unnamed
}

// isInCoin reports whether a P&L is that of an inverse contract, in its coin, although the table does not say so.
func (t *plainTrades) isInCoin(trade *imports.Trade, named money) bool {
	of := t.instrument(trade.Symbol)
	if of.Base == "" || of.InLots || of.Currency != "USD" || named.code != "" && named.code != of.Base ||
		trade.LotSize == nil || !trade.LotSize.IsInteger() || !trade.EntryPrice.IsPositive() || !trade.ExitPrice.IsPositive() {
		return false
	}
	size := trade.LotSize.Mul(decimal.Max(of.Multiplier, one))
	linear := size.Mul(trade.ExitPrice.Sub(trade.EntryPrice)).Abs()
	inverse := linear.Div(trade.EntryPrice.Mul(trade.ExitPrice))
	// Fees are well under a two-hundredth of the contracts' worth.
	fees := size.Div(trade.ExitPrice).Mul(decimal.New(5, -3))
	off := trade.PnL.Abs().Sub(inverse).Abs()
	return named.code == of.Base || off.LessThanOrEqual(fees) && off.Shift(1).LessThan(trade.PnL.Abs().Sub(linear).Abs())
}

func (t *plainTrades) weighBasis(row *row, trade *imports.Trade) {
	if trade.Fees == nil || trade.Fees.IsZero() {
		return
	}
	t.withFees++
	if trade.LotSize == nil || !isPriced(trade) {
		return
	}
	multiplier := cmp.Or(row.extra(t.column(imports.RoleMultiplier)), new(t.instrument(trade.Symbol).Multiplier))
	gross := trade.Direction.Signed(trade.ExitPrice.Sub(trade.EntryPrice)).Mul(*trade.LotSize).Mul(*multiplier)
	// Net and gross differ only by the fees, so a match must be within a tenth of them.
	fits := func(pnl decimal.Decimal) bool {
		return pnl.Sub(gross).Abs().LessThanOrEqual(trade.Fees.Abs().Shift(-1))
	}
	if fits(trade.PnL) {
		t.fitGross++
	} else if fits(trade.PnL.Add(*trade.Fees)) {
		t.fitNet++
	}
}

// takeOutFees makes the P&L net of fees. If the heading does not say whether it already
// is, most rows' prices must point one way, and none the other, or the platform must say.
func (t *plainTrades) takeOutFees() {
	switch {
	case t.basis != "":
	case t.withFees == 0, t.fitGross == 0 && t.fitNet*2 >= t.withFees:
		t.basis = imports.Net
	case t.fitNet == 0 && t.fitGross*2 >= t.withFees:
		t.basis = imports.Gross
		t.warn("The prices show that %s is before fees, so they were taken out of it.", columnName(t.mapping.Header, t.pnl))
	case t.mapping.layout.pnl != "":
		t.basis = t.mapping.layout.pnl
	default:
		t.askBasis("the column " + tabular.Quote(columnName(t.mapping.Header, t.pnl)))
	}
	for i := range t.trades() {
		if trade := &t.trades()[i]; t.basis == imports.Gross && trade.Fees != nil {
			trade.PnL = trade.PnL.Sub(*trade.Fees)
		}
	}
}

func isPriced(trade *imports.Trade) bool {
	return !trade.EntryPrice.IsZero() && !trade.ExitPrice.IsZero()
}
