package statement

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/infra/tabular"
)

// These match a heading in lower case.
var (
	pnlWords    = regexp.MustCompile(`pnl|p&l|p/l|profit|gewinn`)
	notPnLWords = regexp.MustCompile(`%|pct|percent|pip|point|pts|tick|ratio|factor|take|target|cum|running|total|unreal|max|min|per |\br\b|_r\b`)
)

// strayPnL is a column that seems to hold the P&L of trades that would otherwise be worked out from
// their prices. The two differ by any multiplier, currency or fee that the table does not show.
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

// checkSides compares the trades' sides with their prices. Fees can turn a gain into a loss, so a loss shows less than a gain.
func (t *plainTrades) checkSides() {
	agree, contrary, fairLosses, firstLine := 0, 0, 0, 0
	for i := range t.out.Trades {
		trade := &t.out.Trades[i]
		switch move, pnl := signed(trade.ExitPrice.Sub(trade.EntryPrice), trade.Direction).Sign(), trade.PnL.Sign(); {
		case pnl > 0 && move > 0:
			agree++
		case pnl > 0 && move < 0:
			contrary, firstLine = contrary+1, cmp.Or(firstLine, trade.Line)
		case pnl < 0 && move < 0:
			fairLosses++
		}
	}
	// One such trade may have gained by its swap.
	const fewestToTurn = 2
	switch {
	case agree == 0 && contrary >= fewestToTurn && contrary > fairLosses && t.mapping.holds(t.column(imports.RoleSide), isOrder):
		t.warn("The prices and P&L show that the side is that of the order that closed each trade, so a sale is read as a long.")
		for i := range t.out.Trades {
			t.out.Trades[i].Direction = opposite(t.out.Trades[i].Direction)
		}
	case contrary > 0:
		t.warn("%d of the trades gained although their price moved against their side, the first on line %d. Check the side and the prices.", contrary, firstLine)
	}
}
