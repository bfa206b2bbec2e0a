// Package feature defines the fields that a pattern's conditions may name, and computes each as a column.
//
// A field's value at a bar is what was known when that bar closed. A missing value is NaN.
package feature

import (
	"slices"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/lab/bars"
)

// Unit is what a field's values mean. Two fields can be compared only if they share one.
type Unit string

// The units.
const (
	// Level is a price, and Distance the difference of two.
	Level    Unit = "price level"
	Distance Unit = "price distance"
	Percent  Unit = "percent"
	// Score runs from 0 to 100.
	Score  Unit = "score"
	Ratio  Unit = "ratio"
	Volume Unit = "volume"
	// Calendar is a whole number from 0 to the field's Last.
	Calendar Unit = "calendar"
	// Choice is a word, whose column holds its index in the field's Choices.
	Choice Unit = "choice"
	// Instant is an ISO 8601 time, whose column holds Unix microseconds.
	Instant Unit = "time"
	// Name is the series' symbol, which has no column.
	Name Unit = "name"
)

// Field is something that a condition may name.
type Field struct {
	Name    string
	Unit    Unit
	Doc     string
	Choices []string
	Last    int

	// coarsest is the longest timeframe from which the field can be built, if there is a limit.
	coarsest bars.Timeframe
	compute  func(*Table) []float64
}

// Measures reports whether the field is a quantity, as opposed to a label or a date.
func (f *Field) Measures() bool {
	return f.Unit != Calendar && f.Unit != Choice && f.Searchable()
}

// Searchable reports whether a generator may use the field. A date or a symbol would let it pick out a history that it remembers.
func (f *Field) Searchable() bool { return f.Unit != Instant && f.Unit != Name }

// WorksOn reports whether bars of the timeframe are fine enough for the field.
func (f *Field) WorksOn(timeframe bars.Timeframe) bool {
	return f.coarsest == "" || timeframe.Duration() <= f.coarsest.Duration()
}

// Fields lists them all. They are shared: do not change them.
func Fields() []*Field { return slices.Clone(catalog) }

// Names lists the fields' names.
func Names() []string {
	names := make([]string, len(catalog))
	for i, field := range catalog {
		names[i] = field.Name
	}
	return names
}

var bySpelling = func() map[string]*Field {
	fields := map[string]*Field{}
	for _, field := range catalog {
		fields[field.Name], fields[spelling(field.Name)] = field, field
	}
	for alias, name := range map[string]string{"close": Price, "atr": ATR, "atr14": ATR, "rsi": "rsi_14", "adx": "adx_14"} {
		fields[alias] = fields[name]
	}
	return fields
}()

func spelling(name string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "_", "")
}

// Lookup finds a field whatever the letter case and underscores, so "RSI14" is rsi_14. It returns nil if there is none.
func Lookup(name string) *Field {
	if field, exact := bySpelling[name]; exact {
		return field
	}
	return bySpelling[spelling(name)]
}

// WarmUp is how many earlier bars the fields need in order to match their values on the whole history. An exponential average always
// keeps a trace of its seed, so this is enough to make that trace negligible in the two slowest.
func WarmUp(timeframe bars.Timeframe) int {
	const (
		// forAverages leaves ema_200 under a ten-millionth of its seed.
		forAverages = 2000
		// forDailyATR leaves atr_d1 under a ten-thousandth of its seed.
		forDailyATR = 150 * 24 * time.Hour
		// most caps the warm-up at 30 days of one-minute bars. Only on that timeframe is forDailyATR too many
		// bars to fetch for every test.
		most = 30 * 24 * 60
	)
	return min(max(forAverages, int(forDailyATR/timeframe.Duration())), most)
}
