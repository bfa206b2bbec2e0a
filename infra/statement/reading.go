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
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/tabular"
)

// These are the limits of a trade that is sent over the API.
const (
	maxSymbol, maxStrategy, maxContext, maxReflection = 64, 200, 4000, 8000
	maxTags, maxTag                                   = 20, 64
)

// maxRemarks bounds warnings and questions, of which a strange file could raise one a row.
const maxRemarks = 50

// reading is one file on its way to being a statement.
type reading struct {
	imports.Options
	ctx   context.Context
	file  *tabular.File
	table *tabular.Table
	out   imports.Statement

	// A format sets these if the file says them of all its rows.
	currency, strategy, symbol string
	zone                       *time.Location
	// newestFirst is the platform's order, for a file whose times do not show it.
	newestFirst bool
	// unnamedFills means that the fills come from a table with no column of symbols.
	unnamedFills bool

	questions   []imports.Question
	contracts   contracts
	unpricedFee map[string]decimal.Decimal
	zoneAssumed bool
	// accounted has the lines that gave something, or were skipped with a reason.
	accounted  lineSet
	unreadable []imports.Skipped
}

func newReading(ctx context.Context, file *tabular.File, options imports.Options) *reading {
	return &reading{
		Options: options, ctx: ctx, file: file, unpricedFee: map[string]decimal.Decimal{},
		out: imports.Statement{Provenance: memory.Live, Warnings: file.Warnings},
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

// ask lets the reading go on, so that all its questions come at once.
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

// addTrade adds the row's trade, unless the row has failed or the trade cannot be.
func (r *reading) addTrade(row *row, trade imports.Trade) {
	trade.Line, trade.Symbol = row.Line, normalSymbol(row, trade.Symbol)
	if trade.EntryAt != nil && trade.ExitAt != nil && trade.ExitAt.Before(*trade.EntryAt) {
		row.fail("the exit is before the entry")
	}
	if wholeDigits(trade.PnL) > op.MaxWholeDigits {
		row.fail("the P&L is out of range")
	}
	if !row.ok() {
		return
	}
	trade.Strategy = clip(trade.Strategy, maxStrategy)
	trade.MarketContext, trade.Reflection = clip(trade.MarketContext, maxContext), clip(trade.Reflection, maxReflection)
	trade.Confidence = memory.UnstatedConfidence
	r.out.Trades = append(withRoom(r.out.Trades, r.table), trade)
}

// addFill adds the row's fill, unless the row has failed or the fill cannot be.
func (r *reading) addFill(row *row, fill imports.Fill) {
	if !r.unnamedFills {
		fill.Symbol = cmp.Or(fill.Symbol, r.Symbol)
	}
	fill.Line, fill.Symbol = row.Line, normalSymbol(row, fill.Symbol)
	switch {
	case fill.Symbol == "" && !r.unnamedFills:
		row.fail("the symbol is missing")
	case fill.Quantity.IsZero():
		row.skip("its quantity is 0")
	case !fill.Multiplier.IsPositive():
		row.fail("the multiplier is not a positive number")
	case wholeDigits(fill.Quantity)+wholeDigits(fill.Price)+wholeDigits(fill.Multiplier) > op.MaxWholeDigits+1:
		row.fail("quantity times price is out of range")
	}
	if row.ok() {
		fill.Strategy, fill.Note = clip(fill.Strategy, maxStrategy), clip(fill.Note, maxContext)
		fill.Account, fill.Ref = clip(fill.Account, maxSymbol), clip(fill.Ref, maxStrategy)
		r.out.Fills = append(withRoom(r.out.Fills, r.table), fill)
	}
}

// withRoom gives a new list room for every row. Left to append, a long one would be copied many times.
func withRoom[T any](list []T, table *tabular.Table) []T {
	if list == nil {
		return make([]T, 0, len(table.Rows))
	}
	return list
}

// addOpen notes a position that the file lists as open, and skips its row.
func (r *reading) addOpen(row *row, symbol string, direction memory.Direction, size decimal.Decimal) {
	r.out.Open = append(r.out.Open, imports.Position{Symbol: normalSymbol(row, symbol), Quantity: signed(size, direction)})
	row.skip("the position is still open")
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

// feeFrom converts a fee that was paid in a third asset. With no rate it is left out, and finish says so.
func (r *reading) feeFrom(asset string, fee decimal.Decimal) decimal.Decimal {
	rate, given := r.Rates[asset]
	if !given && !fee.IsZero() {
		r.unpricedFee[asset] = r.unpricedFee[asset].Add(fee)
	}
	return fee.Mul(rate)
}

func normalSymbol(row *row, symbol string) string {
	symbol = norm.NFKC.String(symbol)
	if strings.Contains(symbol, "  ") || strings.Contains(symbol, "\n") {
		symbol = strings.Join(strings.Fields(symbol), " ")
	}
	if utf8.RuneCountInString(symbol) > maxSymbol {
		row.fail("the symbol is longer than %d characters", maxSymbol)
	}
	return memory.NormalSymbol(symbol)
}

func wholeDigits(amount decimal.Decimal) int { return amount.NumDigits() + int(amount.Exponent()) }

func clip(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return fmt.Sprintf("%.*s", most, text)
}

// tags makes labels of the texts that are not blank.
func tags(texts ...string) []string {
	var labels []string
	for _, text := range texts {
		if label := clip(strings.TrimSpace(text), maxTag); label != "" && len(labels) < maxTags && !slices.Contains(labels, label) {
			labels = append(labels, label)
		}
	}
	return labels
}
