package cli

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/imports/intake"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/ledger/source"
	"github.com/ballast-desk/ballast/domain/op"
)

// mostListed keeps a summary on one screen.
const mostListed = 10

// ImportCommand adds a file's trades to a book.
type ImportCommand struct {
	Remote
	File          string `arg:"" help:"A statement, a tester's report, or any table of fills or closed trades."`
	DryRun        bool   `help:"Show what would happen, and store nothing."`
	Cash          bool   `help:"Also record the statement's deposits and withdrawals, and start a new book from its opening balance."`
	AcceptChanges bool   `help:"If the book has this file and it is now read differently, replace the earlier reading."`

	Book       string `help:"A book other than the token's."`
	Timezone   string `placeholder:"ZONE" help:"The zone of times that name none, such as Europe/Athens. Defaults to the book's."`
	Symbol     string `help:"The instrument of rows that name none."`
	Strategy   string `help:"The strategy of rows that name none."`
	Provenance string `help:"live, paper, backtest or mock. Defaults to what the file says."`
	Currency   string `help:"The currency of a file that names none. Defaults to the book's."`

	DateOrder   string `group:"Answers" placeholder:"dmy|mdy|ymd" help:"How to read a date such as 03/04/2026."`
	DecimalMark string `group:"Answers" placeholder:"point|comma" help:"How to read a number such as 1,234."`
	Multiplier  string `group:"Answers" help:"What a move of 1 is worth for one contract: 50, or /ES=50,/NQ=20."`
	Columns     string `group:"Answers" help:"A table's columns, by heading or number: time=Datum,price=#4."`
	PnLIs       string `group:"Answers" name:"pnl-is" placeholder:"net|gross" help:"Whether a table's P&L has the fees taken out."`
	Part        string `group:"Answers" help:"The sheet, archive member or strategy to read."`
	Rate        string `group:"Answers" help:"The price of an asset that fees were paid in: BNB=600."`
	Doubtful    string `group:"Answers" placeholder:"same|different|later" help:"Whether rows that are only like the book's claims are the same trades."`
	Encoding    string `group:"Answers" help:"The encoding of a file that is not UTF-8, such as windows-1250."`
	Format      string `group:"Answers" help:"Read the file only as this format."`
	Rulings
}

// Rulings are the flags that say what a file's rows mean.
type Rulings struct {
	Rows       string `group:"Answers" help:"What a table's unknown kinds of row are: Spinoff=transfer,Journal=ignore."`
	Unbought   string `group:"Answers" placeholder:"short|earlier" help:"Whether a sale of what was never bought is a short, or of an earlier holding."`
	Expired    string `group:"Answers" placeholder:"worthless|open" help:"What became of expired options that no row closes."`
	Amounts    string `group:"Answers" placeholder:"trust|ignore" help:"Whether a row's amount stands where its price and fees give another."`
	Totals     string `group:"Answers" placeholder:"ignore" help:"Import the rows although the file's own totals differ."`
	Unreadable string `group:"Answers" placeholder:"skip" help:"Leave out the rows that cannot be read, and the other fills of their symbols."`
}

// Run prints the outcome, or the questions that the file raises.
func (c *ImportCommand) Run(ctx context.Context, stdout io.Writer) error {
	target, err := c.Target()
	if err != nil {
		return err
	}
	in := intake.ImportInput{Request: intake.Request{
		InBook: op.InBook{Book: c.Book}, Answers: c.answers(), DryRun: c.DryRun, Cash: c.Cash, Doubtful: source.Verdict(c.Doubtful), AcceptChanges: c.AcceptChanges,
	}}
	if in.File, err = ReadUpload(&intake.ImportTrades.Definition, c.File); err != nil {
		return err
	}
	result, err := Call(ctx, target, intake.ImportTrades, in)
	if err != nil {
		return c.explain(stdout, err, "imported")
	}
	return c.Print(stdout, result, describeImport(result))
}

func (c *ImportCommand) answers() imports.Answers {
	return imports.Answers{
		Spelling: imports.Spelling{
			Timezone: c.Timezone, DateOrder: imports.DateOrder(c.DateOrder), DecimalMark: imports.DecimalMark(c.DecimalMark), Encoding: c.Encoding,
		},
		Filename: filepath.Base(c.File), Format: c.Format, Part: c.Part, Symbol: c.Symbol, Strategy: c.Strategy, Currency: c.Currency,
		Provenance: ledger.Provenance(c.Provenance), PnLIs: imports.Basis(c.PnLIs), Multiplier: c.Multiplier, Rate: c.Rate, Columns: c.Columns,
		Rows: c.Rows, Unbought: imports.Ruling(c.Unbought), Expired: imports.Ruling(c.Expired), Amounts: imports.Ruling(c.Amounts),
		Totals: imports.Ruling(c.Totals), Unreadable: imports.Ruling(c.Unreadable),
	}
}

func describeImport(r intake.Result) string {
	var text strings.Builder
	switch {
	case r.DryRun:
		text.WriteString("A dry run: nothing was stored.\n")
	case r.ImportID == "":
		text.WriteString("Nothing was new, so nothing was stored.\n")
	default:
		fmt.Fprintf(&text, "Imported as %s, event %d.\n", r.ImportID, r.Seq)
	}
	line := func(label, format string, args ...any) {
		fmt.Fprintf(&text, "%-11s %s\n", label, inert(fmt.Sprintf(format, args...)))
	}
	line("Format", "%s (%s)", r.Format, r.Provenance)
	line("Trades", "%d new, %d already in the book", r.New, r.Duplicates)
	describeClaims(line, r)
	line("Net P&L", "%s %s: %d won, %d lost", r.NetPnL, r.Currency, r.Wins, r.Losses)
	line("Still open", "%d", r.OpenPositions)
	if r.NewPlans > 0 {
		line("Plans", "%d new", r.NewPlans)
	}
	if cash := r.Cash; cash.Offered() && cash.Recorded {
		line("Cash", "%d new, %d already in the book; equity %s %s", cash.New, cash.Duplicates, cash.WithCash, r.Currency)
		if cash.Opening != nil {
			line("Opening", "one more entry takes the book to the statement's opening balance, %s %s", cash.Opening, r.Currency)
		}
	} else if cash.Offered() {
		line("Cash", "left out, so equity is %s %s; a person's import with --cash makes it %s", cash.Equity, r.Currency, cash.WithCash)
	}
	if r.Timezone != "" {
		line("Time zone", "%s", r.Timezone)
	}
	if r.Reconciled {
		line("Totals", "agree with the file's own")
	}
	if r.Reread != nil {
		describeReread(line, *r.Reread, r.Currency)
	}
	for _, warning := range r.Warnings {
		line("Warning", "%s", warning)
	}
	listSome(line, "Skipped", r.Skipped, len(r.Skipped), imports.Skipped.String)
	return text.String()
}

type lineWriter func(label, format string, args ...any)

func describeClaims(line lineWriter, r intake.Result) {
	if r.Matched+r.MatchedFills > 0 {
		line("Matched", "%s and %s that were claimed", op.Plural(r.Matched, "trade"), op.Plural(r.MatchedFills, "fill"))
	}
	if r.Unmentioned > 0 {
		line("Unmentioned", "%s that nobody recorded", op.Plural(r.Unmentioned, "trade"))
	}
	listSome(line, "Unconfirmed", r.Unconfirmed, len(r.Unconfirmed), describeBrief)
	listSome(line, "Unconfirmed", r.UnconfirmedFills, len(r.UnconfirmedFills), describeFill)
	listSome(line, "Doubtful", r.DoubtfulFills, len(r.DoubtfulFills), func(d intake.FillDoubt) string {
		return describeFill(d.Confirmed) + "; claimed as " + describeFill(d.Claimed)
	})
	listSome(line, "Doubtful", r.Doubtful, len(r.Doubtful), func(d intake.Doubt) string {
		return describeBrief(d.Confirmed) + "; claimed as " + describeBrief(d.Claimed)
	})
	if r.DryRun && slices.ContainsFunc(r.Questions, func(q op.Question) bool { return q.Parameter == intake.AskDoubtful }) {
		line("Doubtful", "the import needs --doubtful same, different or later")
	}
}

func describeReread(line lineWriter, r intake.Reread, currency string) {
	line("Read again", "%d changed, %d added, %d removed; equity moves by %s %s", r.Changed, r.Added, r.Removed, r.Gain, currency)
	listSome(line, "Difference", r.Differences, r.Changed+r.Added+r.Removed, func(d intake.Difference) string {
		text := []string{d.Kind + " " + describeBrief(d.Trade)}
		for _, change := range d.Changes {
			text = append(text, fmt.Sprintf("%s was %q, now %q", change.Field, change.From, change.To))
		}
		return strings.Join(text, "; ")
	})
	listSome(line, "Position", r.Positions, len(r.Positions), func(c intake.PositionChange) string {
		return fmt.Sprintf("%s was %s at a cost of %s, now %s at a cost of %s", c.Symbol, c.Was.Quantity, c.Was.Cost, c.Now.Quantity, c.Now.Cost)
	})
	if !r.Accepted {
		line("Read again", "only a person may apply these, with --accept-changes")
	}
}

func describeBrief(t intake.BriefTrade) string {
	return strings.TrimSpace(fmt.Sprintf("%s %s %s to %s, %s, P&L %s %s", t.Symbol, t.Direction, t.EntryPrice, t.ExitPrice, t.ClosedAt.Format(time.RFC3339), t.PnL, t.TradeID))
}

func describeFill(f position.FillView) string {
	return fmt.Sprintf("%s %s %s at %s, %s", f.Side, f.Quantity, f.Symbol, f.Price, f.Time.Format(time.RFC3339))
}

// listSome prints the first few of a total.
func listSome[T any](line lineWriter, label string, items []T, total int, describe func(T) string) {
	for _, item := range items[:min(len(items), mostListed)] {
		line(label, "%s", describe(item))
	}
	if total > mostListed {
		line(label, "and %d more, which --json lists", total-mostListed)
	}
}
