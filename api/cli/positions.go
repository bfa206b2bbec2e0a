package cli

import (
	"context"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/op"
)

// PositionsCommand lists a book's open positions.
type PositionsCommand struct {
	Remote
	Book       string `help:"The book's name. Defaults to the token's book, or main."`
	Symbol     string `help:"Only this instrument, or all that have it as their underlying."`
	Provenance string `default:"live" enum:"live,paper,backtest,mock" help:"live, paper, backtest or mock."`
	Limit      int    `default:"1000" help:"The most to list. The totals cover all."`
}

// Run prints a line for each position, and their totals.
func (c *PositionsCommand) Run(ctx context.Context, out io.Writer) error {
	target, err := c.Target()
	if err != nil {
		return err
	}
	open, err := Call(ctx, target, position.GetPositions, position.GetPositionsInput{
		InBook: op.InBook{Book: c.Book}, Symbol: c.Symbol, Provenance: ledger.Provenance(c.Provenance), Limit: c.Limit,
	})
	if err != nil {
		return err
	}
	return c.Print(out, open, describePositions(open))
}

func describePositions(open position.Positions) string {
	if open.Count == 0 {
		return "Nothing is open.\n"
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "Symbol\tSide\tQuantity\tAverage\tStop\tMark\tMarked at\tUnrealised\tOpen risk")
	for _, p := range open.Positions {
		markedAt := "-"
		if p.MarkTime != nil {
			markedAt = p.MarkTime.UTC().Format(time.RFC3339)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\n", inert(p.Symbol), p.Side, p.Quantity, figure(&p.AveragePrice),
			figure(p.StopLoss), figure(p.Mark), markedAt, figure(p.UnrealizedPnL), figure(p.OpenRisk))
	}
	table.Flush()
	fmt.Fprintf(&text, "\n%s: unrealised %s %s, open risk %s %[3]s.\n", op.Plural(open.Count, "position"), figure(&open.UnrealizedPnL), open.Currency, figure(&open.OpenRisk))
	if unlisted := open.Count - len(open.Positions); unlisted > 0 {
		fmt.Fprintf(&text, "The list leaves out %d: raise --limit, or give --symbol.\n", unlisted)
	}
	if open.Unvalued > 0 {
		fmt.Fprintf(&text, "Warning: the totals leave out %s of unknown size.\n", op.Plural(open.Unvalued, "position"))
	}
	return text.String()
}

// figure is exact to a satoshi, and a dash if it is unknown.
func figure(amount *op.Decimal) string {
	if amount == nil {
		return "-"
	}
	return amount.Round(8).String()
}
