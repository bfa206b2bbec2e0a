package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/imports/intake"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/op"
)

// mostListed keeps a summary on one screen.
const mostListed = 10

// ImportCommand adds a file's trades to a book.
type ImportCommand struct {
	Remote
	File   string `arg:"" help:"A statement, a tester's report, or any table of fills or closed trades."`
	DryRun bool   `help:"Show what would happen, and store nothing."`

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
	Encoding    string `group:"Answers" help:"The code page of a file that is not Unicode, such as windows-1250."`
	Format      string `group:"Answers" help:"Read the file only as this format."`
}

// Run prints the outcome, or the questions that the file raises.
func (c *ImportCommand) Run(ctx context.Context, stdout io.Writer) error {
	target, err := c.Target()
	if err != nil {
		return err
	}
	in := intake.ImportInput{Request: intake.Request{InBook: op.InBook{Book: c.Book}, Answers: c.answers(), DryRun: c.DryRun}}
	if in.File, err = ReadUpload(&intake.ImportTrades.Definition, c.File); err != nil {
		return err
	}
	result, err := Call(ctx, target, intake.ImportTrades, in)
	if refusal, ok := errors.AsType[*op.Error](err); ok && len(refusal.Questions) > 0 {
		return errors.Join(c.printQuestions(stdout, refusal.Questions), errors.New("nothing was imported: run it again with the answers"))
	} else if err != nil {
		return err
	}
	return c.Print(stdout, result, describeImport(result))
}

func (c *ImportCommand) answers() imports.Answers {
	return imports.Answers{
		Spelling: imports.Spelling{
			Timezone: c.Timezone, DateOrder: imports.DateOrder(c.DateOrder), DecimalMark: imports.DecimalMark(c.DecimalMark), Encoding: c.Encoding,
		},
		Filename: filepath.Base(c.File), Format: c.Format, Part: c.Part, Symbol: c.Symbol, Strategy: c.Strategy, Currency: c.Currency,
		Provenance: memory.Provenance(c.Provenance), PnLIs: imports.Basis(c.PnLIs), Multiplier: c.Multiplier, Rate: c.Rate, Columns: c.Columns,
	}
}

func (c *ImportCommand) printQuestions(stdout io.Writer, questions []op.Question) error {
	var text strings.Builder
	for _, question := range questions {
		fmt.Fprintln(&text, question.Text)
		flag, subject := "--"+strings.ReplaceAll(string(question.Parameter), "_", "-"), ""
		if question.Subject != "" {
			subject = question.Subject + "="
		}
		for _, choice := range question.Choices[:min(len(question.Choices), mostListed)] {
			fmt.Fprintf(&text, "  %s %q\t%s\n", flag, subject+choice.Value, choice.Label)
		}
		if len(question.Choices) == 0 {
			fmt.Fprintf(&text, "  %s %q\n", flag, subject+"VALUE")
		}
	}
	return c.Print(stdout, map[string][]op.Question{"questions": questions}, text.String())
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
	line("Net P&L", "%s %s: %d won, %d lost", r.NetPnL, r.Currency, r.Wins, r.Losses)
	line("Still open", "%d", r.OpenPositions)
	if r.NewPlans > 0 {
		line("Plans", "%d new", r.NewPlans)
	}
	if r.Timezone != "" {
		line("Time zone", "%s", r.Timezone)
	}
	if r.Reconciled {
		line("Totals", "agree with the file's own")
	}
	for _, warning := range r.Warnings {
		line("Warning", "%s", warning)
	}
	for _, skipped := range r.Skipped[:min(len(r.Skipped), mostListed)] {
		line("Skipped", "%s", skipped)
	}
	if more := len(r.Skipped) - mostListed; more > 0 {
		line("Skipped", "and %d more, which --json lists", more)
	}
	return text.String()
}
