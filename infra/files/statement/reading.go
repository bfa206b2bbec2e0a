package statement

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/shopspring/decimal"
	"golang.org/x/text/unicode/norm"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// These are the limits of a trade that is sent over the API.
const (
	maxSymbol, maxStrategy, maxContext, maxReflection = 64, 200, 4000, 8000
	maxTags, maxTag                                   = 20, 64
)

// maxRemarks bounds the warnings and the questions, since a strange file could raise one for every row.
const maxRemarks = 50

// reading is the state of one file while it is read into a statement.
type reading struct {
	imports.Options
	ctx   context.Context
	file  *tabular.File
	table *tabular.Table
	out   imports.Statement

	// A format sets these if the file states them once for all its rows.
	currency, strategy, symbol string
	zone                       *time.Location
	// strategyIn, if set, returns text that may name a trade's strategy, such as its comment.
	strategyIn func(*imports.Trade) string
	// layout is that of a plain table.
	layout layout
	// newestFirst is the platform's order, for a file whose times do not show it.
	newestFirst bool
	// unnamedFills means that the fills come from a table with no column of symbols.
	unnamedFills bool

	// resultBasis says whether the stated results have the fees taken out, if that is known.
	resultBasis imports.Basis
	// averagesEarlier means that a result may rest on the cost of holdings from before the file, and so need not agree with it.
	averagesEarlier bool
	// partial means that the stated results cannot check every row: some rows or results are left out, or a
	// multiplier was derived from the results.
	partial bool

	// These hold extra facts about a fill, by its line. results has its stated result, and starts the position before it. legs marks it
	// as a leg. afterKeys has a change to make once it has its key. mayShort means that it may open a short although it is unmarked.
	results, starts map[int]decimal.Decimal
	legs            map[int]*leg
	afterKeys       map[int]func(*imports.Fill)
	mayShort        lineSet
	// received has the instruments that were transferred in, and spoiled the symbols that have a row which cannot be read.
	received, spoiled imports.Names
	// lists counts a plain file's tables of trades, and tableChecks has a check for those that allow one.
	lists       int
	tableChecks []imports.Check

	questions   []imports.Question
	contracts   contracts
	zoneAssumed bool
	// dates are those of the sections so far.
	dates []*tabular.Dates
	// accounted has the lines that gave something, or were skipped with a reason.
	accounted  lineSet
	unreadable []imports.Skipped
}

func newReading(ctx context.Context, file *tabular.File, options imports.Options) *reading {
	return &reading{
		Options: options, ctx: ctx, file: file,
		results: map[int]decimal.Decimal{}, starts: map[int]decimal.Decimal{}, legs: map[int]*leg{}, afterKeys: map[int]func(*imports.Fill){},
		contracts: contracts{unsized: map[string]string{}, found: map[string]decimal.Decimal{}},
		out:       imports.Statement{Provenance: ledger.Live, Warnings: file.Warnings},
	}
}

// sibling is the table of that name in the same workbook, database or document, or nil.
func (r *reading) sibling(name string) *tabular.Table {
	for _, table := range r.file.Tables {
		if table.Member == r.table.Member && strings.EqualFold(table.Name, name) {
			return table
		}
	}
	return nil
}

func (r *reading) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); len(r.out.Warnings) < maxRemarks && !slices.Contains(r.out.Warnings, warning) {
		r.out.Warnings = append(r.out.Warnings, warning)
	}
}

// ask notes a question and lets the reading continue, so that the caller gets all the questions at once.
func (r *reading) ask(question imports.Question) {
	same := func(q imports.Question) bool {
		return q.Parameter == question.Parameter && q.Subject == question.Subject
	}
	if len(r.questions) < maxRemarks && !slices.ContainsFunc(r.questions, same) {
		r.questions = append(r.questions, question)
	}
}

// offer adds a question that need not be answered.
func (r *reading) offer(question imports.Question) {
	if len(r.out.Optional) < maxRemarks {
		r.out.Optional = append(r.out.Optional, question)
		r.warn("%s", question.Text)
	}
}

func (r *reading) check(name string, stated, found, tolerance decimal.Decimal) {
	r.out.Checks = append(r.out.Checks, imports.Check{Name: name, Stated: stated, Found: found, Tolerance: tolerance})
}

func (r *reading) checkTradeCount(stated decimal.Decimal) {
	r.check("the number of trades", stated, decimal.NewFromInt(int64(len(r.out.Trades))), decimal.Zero)
}

// netPnL is the sum of the trades so far.
func (r *reading) netPnL() (sum decimal.Decimal) {
	for i := range r.out.Trades {
		sum = sum.Add(r.out.Trades[i].PnL)
	}
	return sum
}

// addTrade adds the row's trade, unless the row has failed or the trade is impossible.
func (r *reading) addTrade(row *row, trade imports.Trade) {
	trade.Line, trade.Symbol = row.Line, normalSymbol(row, trade.Symbol)
	if trade.EntryAt != nil && trade.ExitAt != nil && trade.ExitAt.Before(*trade.EntryAt) {
		// The clocks may have gone back between the two.
		entry, _, _ := r.bothPasses(*trade.EntryAt)
		_, exit, _ := r.bothPasses(*trade.ExitAt)
		if trade.EntryAt, trade.ExitAt = &entry, &exit; exit.Before(entry) {
			row.fail("the exit is before the entry")
		}
	}
	if wholeDigits(trade.PnL) > op.MaxWholeDigits {
		row.fail("the P&L is out of range")
	}
	if !row.ok() {
		return
	}
	trade.Strategy = op.Truncate(trade.Strategy, maxStrategy)
	trade.MarketContext, trade.Reflection = op.Truncate(trade.MarketContext, maxContext), op.Truncate(trade.Reflection, maxReflection)
	trade.Confidence = ledger.UnstatedConfidence
	r.out.Trades = append(withRoom(r.out.Trades, r.table), trade)
}

// addFill adds the row's fill, unless the row has failed or the fill is impossible.
func (r *reading) addFill(row *row, fill imports.Fill) {
	switch {
	case fill.Kind != lots.Execution:
	case fill.Quantity.IsZero():
		row.skip("its quantity is 0")
	case !fill.Multiplier.IsPositive():
		row.fail("the multiplier is not a positive number")
	}
	r.addEntry(row, fill)
}

// addEntry is addFill for an entry that may have no size.
func (r *reading) addEntry(row *row, fill imports.Fill) {
	if !r.unnamedFills {
		fill.Symbol = cmp.Or(fill.Symbol, r.Symbol)
	}
	fill.Line, fill.Symbol = row.Line, normalSymbol(row, fill.Symbol)
	switch {
	case fill.Symbol == "" && !r.unnamedFills:
		row.fail("the symbol is missing")
	case wholeDigits(fill.Quantity)+wholeDigits(fill.Price)+wholeDigits(fill.Multiplier) > op.MaxWholeDigits+1:
		row.fail("quantity times price is out of range")
	}
	if row.failed {
		r.spoil(row, fill.Symbol)
	}
	if row.ok() {
		fill.Strategy, fill.Note = op.Truncate(fill.Strategy, maxStrategy), op.Truncate(fill.Note, maxContext)
		fill.Account, fill.Ref = op.Truncate(fill.Account, maxSymbol), op.Truncate(fill.Ref, maxStrategy)
		r.out.Fills = append(withRoom(r.out.Fills, r.table), fill)
	}
}

// spoil notes that a symbol has a row which cannot be read, so that its other fills would pair wrongly.
func (r *reading) spoil(row *row, symbol string) {
	if !row.IsWords() && (symbol != "" || r.unnamedFills) {
		r.spoiled.Add(normalSymbol(row, symbol))
	}
}

// withRoom allocates a new list with capacity for every row, because append would copy a long one many times.
func withRoom[T any](list []T, table *tabular.Table) []T {
	if list == nil {
		return make([]T, 0, len(table.Rows))
	}
	return list
}

// noteOpen counts a position that the file lists as open.
func (r *reading) noteOpen(row *row, symbol string, quantity decimal.Decimal) {
	r.out.Open = append(r.out.Open, imports.Position{Symbol: normalSymbol(row, symbol), Quantity: quantity})
}

// addOpen notes an open position that does not join the ledger, and skips its row.
func (r *reading) addOpen(row *row, symbol string, direction ledger.Direction, size decimal.Decimal) {
	r.noteOpen(row, symbol, direction.Signed(size))
	row.skip("the position is still open, and is left out of the book's positions and open risk")
}

// ref is a platform's id, unless a spreadsheet has rounded it to something like 4.68157E+11.
func (r *reading) ref(id string) string {
	if strings.Contains(id, "E+") || strings.Contains(id, "e+") {
		r.warn("A spreadsheet has rounded the file's ids, so its rows will not be known as the same as those of the original export.")
		return ""
	}
	// A program that took the id for a float writes 123.0.
	return strings.TrimSuffix(id, ".0")
}

// feeFrom converts a fee that was paid in a third asset.
func (r *reading) feeFrom(asset string, fee decimal.Decimal) decimal.Decimal {
	if fee.IsZero() {
		return fee
	}
	return fee.Mul(r.rateOf(asset, "Some fees were paid in %s, which the file does not price."))
}

// rateOf is the price that the caller gave an asset. If there is none it asks, and starts the question with why.
func (r *reading) rateOf(asset, why string) decimal.Decimal {
	asset = subjectOf(asset)
	rate, given := r.Rates[asset]
	if !given {
		r.ask(imports.Question{Parameter: imports.AskRate, Subject: asset, Text: fmt.Sprintf(
			why+" What was one %[1]s worth, in the currency of the results? Give rate as %[1]s=PRICE.", asset)})
	}
	return rate
}

func (r *reading) askBasis(column string) {
	r.ask(imports.Question{
		Parameter: imports.AskPnL,
		Text:      "Does " + column + " already have the fees taken out? Give pnl_is as net if it does, or gross if not.",
		Choices:   []imports.Choice{{Value: string(imports.Net), Label: "Yes, it is net"}, {Value: string(imports.Gross), Label: "No, take the fees out"}},
	})
}

func normalSymbol(row *row, symbol string) string {
	// Cut an absurdly long symbol first, since normalising it would be slow.
	symbol = norm.NFKC.String(op.Truncate(symbol, 4*maxSymbol))
	if strings.Contains(symbol, "  ") || strings.Contains(symbol, "\n") {
		symbol = strings.Join(strings.Fields(symbol), " ")
	}
	if utf8.RuneCountInString(symbol) > maxSymbol {
		row.fail("the symbol is longer than %d characters", maxSymbol)
	}
	return ledger.NormalSymbol(symbol)
}

func wholeDigits(amount decimal.Decimal) int { return amount.NumDigits() + int(amount.Exponent()) }

// tags makes labels of the texts that are not blank.
func tags(texts ...string) []string {
	var labels []string
	for _, text := range texts {
		if label := op.Truncate(strings.TrimSpace(text), maxTag); label != "" && len(labels) < maxTags && !slices.Contains(labels, label) {
			labels = append(labels, label)
		}
	}
	return labels
}
