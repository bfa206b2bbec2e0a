package validation

import (
	"net/http"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// ValidateStrategy judges a file that is sent as an argument, or a book's trades.
var ValidateStrategy = op.Define[StrategyInput, Result](op.Definition{
	Name:  "validate_strategy",
	Title: "Validate a strategy",
	Description: "Test whether a track record shows more than luck: deflated Sharpe ratio, walk-forward, regimes and CPCV. " +
		"Send a trade log or a returns file as csv, or only strategy_name to use the book's trades. " +
		"Give num_strategies honestly: the verdict depends on it.",
	Scope: op.ScopeLab, Effect: op.Reads, Tool: true, Idempotent: true, Staged: true, Heavy: true,
	Method: http.MethodPost, Path: "/strategies/validation",
})

// StrategyInput is the input of [ValidateStrategy].
type StrategyInput struct {
	CSV           string `json:"csv,omitempty" maxLength:"4194304" doc:"The file's content. Send a file that is not UTF-8 text as a base64 data: URL."`
	FilePath      string `json:"file_path,omitempty" maxLength:"4096" doc:"Instead of csv, with the stdio bridge only, which reads the file on your machine."`
	BenchmarkCSV  string `json:"benchmark_csv,omitempty" maxLength:"4194304" doc:"A market's dated returns or prices, for bull, bear, range and crisis regimes."`
	BenchmarkPath string `json:"benchmark_path,omitempty" maxLength:"4096" doc:"Instead of benchmark_csv, with the stdio bridge only."`
	Options
	Provenance ledger.Provenance `json:"provenance,omitempty" enum:"live,paper,backtest" doc:"Which of the book's trades. Defaults to the first of these kinds that the strategy has."`
}

// ValidateFile judges an uploaded file.
var ValidateFile = op.Define[FileInput, Result](op.Definition{
	Name:        "validate_file",
	Title:       "Validate a file",
	Description: "As validate_strategy, with the trade log or returns file as the body.",
	Scope:       op.ScopeLab, Effect: op.Reads, Idempotent: true, Staged: true, Heavy: true,
	Method: http.MethodPost, Path: "/validations",
})

// FileInput is the input of [ValidateFile].
type FileInput struct {
	File op.Upload `json:"-" maxMiB:"128" doc:"A platform's trade log, or a table of returns, equity or prices." example:"date,return\n2026-03-02,0.004\n2026-03-03,-0.001\n"`
	// Benchmark is for callers that can carry a second file, as the console's form does.
	Benchmark []byte `json:"-"`
	Filename  string `json:"filename,omitempty" maxLength:"255" doc:"Only repeated in the result: the content decides the format."`
	Options
}

// Options are the arguments that both operations take.
type Options struct {
	op.InBook
	StrategyName  string `json:"strategy_name,omitempty" example:"TrendPullback" doc:"The strategy's name. With no file, it chooses the book's trades."`
	NumStrategies int    `json:"num_strategies,omitempty" default:"1" minimum:"1" maximum:"1000000000" doc:"How many strategies and settings were tried before this one was picked, counting this one."`
	Format        string `json:"format,omitempty" default:"quantconnect" enum:"quantconnect,returns" doc:"Seldom needed: any known trade log or returns file is recognised by its content. returns skips the trade logs."`

	Column         string      `json:"column,omitempty" doc:"For a returns file of several columns: the heading, or number from 1, of the one to test."`
	Values         Values      `json:"values,omitempty" enum:"fraction,percent,log,equity,cumulative,pnl" doc:"What that column holds, if its heading does not say. equity also stands for prices."`
	PeriodsPerYear float64     `json:"periods_per_year,omitempty" exclusiveMinimum:"0" maximum:"31622400" doc:"For a returns file. Defaults to what its dates show, else 252."`
	StartingEquity *op.Decimal `json:"starting_equity,omitempty" exclusiveMinimum:"0" doc:"For trades: turns P&L into returns on equity."`

	// The rest answer what a file leaves open. An error names the one that is needed.
	imports.Spelling
	Part       string         `json:"part,omitempty" maxLength:"1000" doc:"The sheet, archive member or strategy to read, when the file has several."`
	Currency   string         `json:"currency,omitempty" maxLength:"10" doc:"Whose trades to test, in a log of several currencies. Defaults to the book's."`
	Columns    string         `json:"columns,omitempty" maxLength:"4000" doc:"For a table of trades with unknown headings, as the error asks."`
	PnLIs      imports.Basis  `json:"pnl_is,omitempty" enum:"net,gross" doc:"Whether that table's P&L has the fees taken out."`
	Symbol     string         `json:"symbol,omitempty" maxLength:"64" doc:"The instrument of fills that name none."`
	Multiplier string         `json:"multiplier,omitempty" maxLength:"4000" doc:"For fills of unknown contracts: /ES=50,/NQ=20."`
	Rate       string         `json:"rate,omitempty" maxLength:"1000" doc:"For fees in another asset: BNB=600."`
	Rows       string         `json:"rows,omitempty" maxLength:"4000" doc:"For a table's unknown kinds of row: Spinoff=transfer."`
	Unbought   imports.Ruling `json:"unbought,omitempty" enum:"short,earlier" doc:"For unmarked sales of what was never bought."`
	Expired    imports.Ruling `json:"expired,omitempty" enum:"worthless,open" doc:"For expired options that no row closes."`
	Amounts    imports.Ruling `json:"amounts,omitempty" enum:"trust,ignore" doc:"For amounts that do not follow from their prices."`
	Totals     imports.Ruling `json:"totals,omitempty" enum:"ignore" doc:"For a file whose own totals differ from its rows."`
	Unreadable imports.Ruling `json:"unreadable,omitempty" enum:"skip" doc:"For rows that cannot be read."`
}

// Values says what a column of numbers holds.
type Values string

// The kinds of column.
const (
	// Fractions are simple returns, with 0.01 for 1%.
	Fractions Values = "fraction"
	Percents  Values = "percent"
	Logs      Values = "log"
	// Equity is a level: an account's value or a price.
	Equity Values = "equity"
	// Cumulative is the compounded return since the start, as a fraction.
	Cumulative Values = "cumulative"
	// Amounts are profits and losses in money.
	Amounts Values = "pnl"
)
