package period

import (
	"iter"
	"math"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
)

// longestTable is fifty years of months. A longer period, as a mistyped year makes, lists only the months in which something happened.
const longestTable = 600

// span follows equity through a stretch of time. index is its time-weighted growth, so deposits and withdrawals do not move it.
type span struct {
	opening, cash, pnl    decimal.Decimal
	trades                int
	index, peak, drawdown float64
	// unfunded means that a trade closed when there was no equity, so no return can be given.
	unfunded bool
}

func newSpan(equity decimal.Decimal) *span { return &span{opening: equity, index: 1, peak: 1} }

// add takes one entry. growth is the equity after it divided by the equity before it, or NaN if there was no equity before.
func (s *span) add(amount decimal.Decimal, cash bool, growth float64) {
	if cash {
		s.cash = s.cash.Add(amount)
		return
	}
	s.pnl, s.trades = s.pnl.Add(amount), s.trades+1
	// A negative index means that more than everything was lost. Stop there, since a gain would multiply the loss.
	if s.unfunded = s.unfunded || math.IsNaN(growth) || s.index < 0; !s.unfunded {
		// The conversion keeps the product from being fused with a later sum, which would differ between processors.
		s.index = float64(s.index * growth)
		s.peak = max(s.peak, s.index)
		s.drawdown = max(s.drawdown, 1-s.index/s.peak)
		s.unfunded = math.IsInf(s.index, 0)
	}
}

func (s *span) result(month, currency string) Result {
	r := Result{
		Month: month, Opening: Money(s.opening, currency), Cash: Money(s.cash, currency), PnL: Money(s.pnl, currency),
		Closing: Money(s.opening.Add(s.cash).Add(s.pnl), currency), Trades: s.trades,
	}
	if !s.unfunded {
		r.Return, r.Drawdown = Percent(s.index-1), Percent(s.drawdown)
	}
	return r
}

// Money writes an amount as a statement holds it.
func Money(amount decimal.Decimal, currency string) string {
	return amount.StringFixed(int32(op.CurrencyPlaces(currency)))
}

// Percent writes a fraction as a statement holds it.
func Percent(fraction float64) string { return decimal.NewFromFloat(fraction).Shift(2).StringFixed(2) }

// addResults walks a book's entries from its starting equity. The months start with the book, or with any earlier entry.
func (f *Figures) addResults(scope Scope, zone *time.Location, began time.Time, equity decimal.Decimal, entries iter.Seq[entry]) {
	next, stop := iter.Pull(entries)
	defer stop()
	e, more := next()
	if more && e.at.Before(began) {
		began = e.at
	}
	if scope.precedes(began) {
		began = scope.From.Time
	}
	for ; more && scope.precedes(e.at); e, more = next() {
		equity = equity.Add(e.amount())
	}
	monthOf := func(at time.Time) int {
		year, month, _ := at.In(zone).Date()
		return 12*year + int(month) - 1
	}
	first, last, total := monthOf(began), monthOf(scope.Before.Add(-time.Microsecond)), newSpan(equity)
	f.Months = []Result{}
	for n := first; n <= last; n++ {
		month, quiet := newSpan(equity), true
		for ; more && scope.has(e.at) && monthOf(e.at) <= n; e, more = next() {
			amount := e.amount()
			growth, after := math.NaN(), equity.Add(amount)
			if equity.IsPositive() {
				growth = after.InexactFloat64() / equity.InexactFloat64()
			}
			month.add(amount, e.cash, growth)
			total.add(amount, e.cash, growth)
			equity, quiet = after, false
		}
		if !quiet || last-first < longestTable {
			f.Months = append(f.Months, month.result(time.Date(0, time.Month(n+1), 1, 0, 0, 0, 0, time.UTC).Format("2006-01"), f.Currency))
		}
	}
	f.Total = total.result("", f.Currency)
}
