package statement

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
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
		switch move, pnl := signed(trade.ExitPrice.Sub(trade.EntryPrice), trade.Direction).Sign(), trade.PnL.Sign(); {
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
			t.trades()[i].Direction = opposite(t.trades()[i].Direction)
		}
	case contrary > 0:
		t.warn("%d of the trades gained although their price moved against their side, the first on line %d. Check the side and the prices.", contrary, firstLine)
	}
}

// isInPoints reports whether most of the P&L is not money. A platform may show it in points or ticks instead,
// which a future's known size gives away, as does a P&L that is just the move of the price whatever the quantity.
func (t *plainTrades) isInPoints() bool {
	// No broker's unlisted fees come to this much a contract.
	mostFees := decimal.NewFromInt(5)
	balance := 0
	for i := range t.trades() {
		trade := &t.trades()[i]
		if trade.LotSize == nil || !isPriced(trade) || trade.EntryPrice.Equal(trade.ExitPrice) {
			continue
		}
		of, move := t.instrument(trade.Symbol), signed(trade.ExitPrice.Sub(trade.EntryPrice), trade.Direction)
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
