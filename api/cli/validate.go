package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/validation"
)

// Validate is the command that judges a track record. Any verdict but PASS is a finding.
type Validate struct {
	Remote
	File          string `arg:"" optional:"" help:"A platform's trade log, or a table of returns, equity or prices. With none, the book's trades of --strategy-name."`
	NumStrategies int    `default:"1" help:"How many strategies and settings were tried before this one was picked, counting this one."`
	StrategyName  string `help:"The strategy's name."`
	Benchmark     string `placeholder:"FILE" help:"A market's dated returns or prices, for bull, bear, range and crisis regimes."`
	Book          string `help:"The book whose trades, zone and currency to use."`
	Provenance    string `help:"Which of the book's trades: live, paper or backtest. Defaults to the first of these that it has."`

	Format         string  `group:"Returns files" help:"returns skips the search for a trade log."`
	Column         string  `group:"Returns files" help:"The heading, or number from 1, of the column to test."`
	Values         string  `group:"Returns files" help:"What it holds: fraction, percent, log, equity, cumulative or pnl."`
	PeriodsPerYear float64 `group:"Returns files" help:"Defaults to what the dates show, else 252."`

	StartingEquity string `group:"Trade logs" help:"Turns P&L into returns on equity."`
	Currency       string `group:"Trade logs" help:"Whose trades to test, in a log of several currencies."`
	Columns        string `group:"Trade logs" help:"The columns of a table with unknown headings: time=Datum,price=#4."`
	PnLIs          string `group:"Trade logs" name:"pnl-is" help:"Whether that table's P&L is net or gross of fees."`
	Symbol         string `group:"Trade logs" help:"The instrument of fills that name none."`
	Multiplier     string `group:"Trade logs" help:"For fills of unknown contracts: /ES=50,/NQ=20."`
	Rate           string `group:"Trade logs" help:"For fees in another asset: BNB=600."`
	Rulings

	Timezone    string `group:"Any file" help:"The zone of times that name none, and of a trade's day."`
	DateOrder   string `group:"Any file" help:"How to read 03/04/2026: dmy, mdy or ymd."`
	DecimalMark string `group:"Any file" help:"How to read 1,234: point or comma."`
	Encoding    string `group:"Any file" help:"The encoding of a file that is not UTF-8, such as windows-1250."`
	Part        string `group:"Any file" help:"The sheet, archive member or strategy to read."`
}

// Run implements the command.
func (c *Validate) Run(ctx context.Context, w io.Writer) error {
	target, err := c.Target()
	if err != nil {
		return err
	}
	result, err := c.call(ctx, target)
	if err != nil {
		return c.explain(w, err, "validated")
	}
	if err := c.Print(w, result, describeValidation(result)); err != nil {
		return err
	}
	if result.Verdict != validation.Pass {
		return ErrFinding
	}
	return nil
}

func (c *Validate) call(ctx context.Context, target Target) (none validation.Result, err error) {
	options, err := c.options()
	if err != nil {
		return none, err
	}
	if c.File != "" && c.Benchmark == "" && c.Provenance == "" {
		file, err := ReadUpload(&validation.ValidateFile.Definition, c.File)
		if err != nil {
			return none, err
		}
		return Call(ctx, target, validation.ValidateFile, validation.FileInput{File: file, Filename: filepath.Base(c.File), Options: options})
	}
	// A request's body can hold only one file, so two files are sent inline as arguments.
	in := validation.StrategyInput{Options: options, Provenance: ledger.Provenance(c.Provenance)}
	if in.CSV, err = inlineFile(c.File); err != nil {
		return none, err
	}
	if in.BenchmarkCSV, err = inlineFile(c.Benchmark); err != nil {
		return none, err
	}
	if len(in.CSV)+len(in.BenchmarkCSV) > validation.MaxInlineBytes {
		return none, errors.New("with --benchmark, the files may be about 3 MiB together once compressed: send daily rows, or use the console's Validate page")
	}
	return Call(ctx, target, validation.ValidateStrategy, in)
}

func inlineFile(path string) (string, error) {
	if path == "" {
		return "", nil
	}
	file, err := ReadUpload(&validation.ValidateFile.Definition, path)
	if err != nil {
		return "", err
	}
	return validation.Inline(file), nil
}

func (c *Validate) options() (validation.Options, error) {
	options := validation.Options{
		InBook: op.InBook{Book: c.Book}, StrategyName: c.StrategyName, NumStrategies: c.NumStrategies, Format: c.Format,
		Column: c.Column, Values: validation.Values(c.Values), PeriodsPerYear: c.PeriodsPerYear,
		Spelling: imports.Spelling{Timezone: c.Timezone, DateOrder: imports.DateOrder(c.DateOrder), DecimalMark: imports.DecimalMark(c.DecimalMark), Encoding: c.Encoding},
		Part:     c.Part, Currency: c.Currency, Columns: c.Columns, PnLIs: imports.Basis(c.PnLIs), Symbol: c.Symbol, Multiplier: c.Multiplier, Rate: c.Rate,
		Rows: c.Rows, Unbought: imports.Ruling(c.Unbought), Expired: imports.Ruling(c.Expired), Amounts: imports.Ruling(c.Amounts),
		Totals: imports.Ruling(c.Totals), Unreadable: imports.Ruling(c.Unreadable),
	}
	// A zero would not be sent, and so would pass as the default.
	if c.NumStrategies < 1 {
		return options, fmt.Errorf("--num-strategies must be at least 1; got %d", c.NumStrategies)
	}
	if c.StartingEquity != "" {
		equity, err := op.ParseDecimal(c.StartingEquity)
		if err != nil {
			return options, fmt.Errorf("--starting-equity must be a number such as 25000; got %q", c.StartingEquity)
		}
		options.StartingEquity = &equity
	}
	return options, nil
}

func describeValidation(r validation.Result) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n%s\n\n", r.Verdict, r.Explanation)
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, test := range r.Tests.Named() {
		if strings.Contains(r.Explanation, test.Note) {
			test.Note = "As above."
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", test.Name, test.Verdict, test.Note)
	}
	fmt.Fprintln(table)
	s := r.Stats
	if s.FirstDate != nil {
		fmt.Fprintf(table, "Dates\t%s to %s\n", *s.FirstDate, *s.LastDate)
	}
	if s.TradeStats != nil {
		fmt.Fprintf(table, "Trades\t%d, of which %d won\nNet P&L\t%s %s\nMax drawdown\t%s %[4]s\n", s.TotalTrades, s.Wins, s.TotalPnL, s.Currency, decimal.NewFromFloat(s.MaxDrawdown))
	} else {
		fmt.Fprintf(table, "Returns\t%d\nTotal return\t%.2f%%\nMax drawdown\t%.2f%%\n", s.Observations, 100*s.TotalReturn, 100*s.MaxDrawdown)
	}
	_ = table.Flush() // a builder takes everything

	fmt.Fprintf(&text, "\n%s\n", r.ReadAs)
	for _, warning := range r.Warnings {
		fmt.Fprintf(&text, "Warning: %s\n", inert(warning))
	}
	for _, skipped := range r.Skipped {
		fmt.Fprintf(&text, "Skipped %s\n", inert(skipped.String()))
	}
	if more := r.SkippedCount - len(r.Skipped); more > 0 {
		fmt.Fprintf(&text, "Skipped %d more.\n", more)
	}
	return text.String() + "\n" + r.Disclaimer + "\n"
}
