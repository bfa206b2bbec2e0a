package evolve

import (
	"math"
	"slices"
	"strconv"

	"github.com/ballast-desk/ballast/domain/lab/backtest"
	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/lab/feature"
	"github.com/ballast-desk/ballast/domain/stats"
)

// quantileSample is enough values to place a 5% quantile well, and few enough to sort in no time.
const quantileSample = 1000

// Summary describes the training bars, and no others, in about 10 kB of JSON. It gives
// no dates, which would invite a model to remember what came next.
type Summary struct {
	Symbol    string         `json:"symbol"`
	Timeframe bars.Timeframe `json:"timeframe"`
	Bars      int            `json:"bars_count"`
	Costs     backtest.Costs `json:"costs_per_side"`
	MinTrades int            `json:"min_trades"`

	BuyAndHoldPct float64 `json:"buy_and_hold_return_pct"`
	// MeanPct and DeviationPct are of one bar's return, from its open to its close.
	MeanPct      float64 `json:"bar_return_mean_pct"`
	DeviationPct float64 `json:"bar_return_deviation_pct"`

	// Fields are those that vary on these bars.
	Fields []FieldSummary `json:"fields"`
}

// FieldSummary is how a field is spread, and what followed its values.
type FieldSummary struct {
	Name string       `json:"name"`
	Unit feature.Unit `json:"unit"`
	Doc  string       `json:"description"`
	// Quantiles are a quantity's 5th, 20th, 50th, 80th and 95th percentiles.
	Quantiles []float64 `json:"percentiles_5_20_50_80_95,omitempty"`
	// Groups are a label's values, or the two tails of a quantity that does not follow the price's level.
	Groups []Group `json:"next_bar,omitempty"`
}

// Group describes the bars that directly follow a signal on When: their return from open to close, before costs.
type Group struct {
	When    string  `json:"when"`
	Bars    int     `json:"n"`
	MeanPct float64 `json:"mean_pct"`
	// T is the mean over its standard error. Among a hundred groups, luck alone gives a few beyond 2.
	T float64 `json:"t"`
}

var percentiles = [...]int{5, 20, 50, 80, 95}

func summarise(engine *backtest.Engine, costs backtest.Costs) Summary {
	s := engine.Bars()
	moves := make([]float64, s.Len())
	for i := range moves {
		moves[i] = 100 * (s.Close[i]/s.Open[i] - 1)
	}
	summary := Summary{
		Symbol: s.Symbol, Timeframe: s.Timeframe, Bars: s.Len(), Costs: costs, MinTrades: MinTrainingTrades,
		BuyAndHoldPct: rounded(engine.BuyAndHold().TotalReturnPct),
	}
	if moments, err := stats.MomentsOf(moves); err == nil {
		summary.MeanPct, summary.DeviationPct = rounded(moments.Mean), rounded(moments.Std)
	}
	for _, field := range feature.Fields() {
		if !field.Searchable() {
			continue
		}
		described := FieldSummary{Name: field.Name, Unit: field.Unit, Doc: field.Doc}
		values, next := engine.Column(field.Name)[:s.Len()-1], moves[1:]
		if field.Measures() {
			described.Quantiles = quantiles(values)
			if described.Quantiles != nil && !followsLevel(field.Unit) {
				described.Groups = tails(values, next, described.Quantiles)
			}
		} else {
			described.Groups = labels(field, values, next)
		}
		if described.Quantiles != nil || len(described.Groups) > 1 {
			summary.Fields = append(summary.Fields, described)
		}
	}
	return summary
}

// followsLevel reports whether a threshold in this unit goes stale as the market grows or shrinks.
func followsLevel(unit feature.Unit) bool {
	return unit == feature.Level || unit == feature.Distance || unit == feature.Volume
}

// quantiles are nil for a column that is missing or hardly varies.
func quantiles(column []float64) []float64 {
	// Stepping by the golden ratio spreads the sample evenly, and falls in with no daily or weekly rhythm.
	var sample []float64
	for i := range quantileSample {
		_, place := math.Modf(float64(i) * math.Phi)
		if value := column[int(place*float64(len(column)))]; !math.IsNaN(value) {
			sample = append(sample, value)
		}
	}
	if len(sample) == 0 {
		return nil
	}
	slices.Sort(sample)
	values := make([]float64, len(percentiles))
	for i, percentile := range percentiles {
		values[i] = rounded(sample[len(sample)*percentile/100])
	}
	if values[0] == values[len(values)-1] {
		return nil
	}
	return values
}

func tails(values, next, quantiles []float64) []Group {
	low, high := quantiles[0], quantiles[len(quantiles)-1]
	names := []string{"<= " + strconv.FormatFloat(low, 'f', -1, 64), ">= " + strconv.FormatFloat(high, 'f', -1, 64)}
	tallies := make([]stats.Tally, len(names))
	for i, value := range values {
		if value <= low {
			add(&tallies[0], next[i])
		} else if value >= high {
			add(&tallies[1], next[i])
		}
	}
	return groups(names, tallies)
}

func labels(field *feature.Field, values, next []float64) []Group {
	names := field.Choices
	if field.Unit == feature.Calendar {
		for n := range field.Last + 1 {
			names = append(names, strconv.Itoa(n))
		}
	}
	tallies := make([]stats.Tally, len(names))
	for i, value := range values {
		if !math.IsNaN(value) {
			add(&tallies[int(value)], next[i])
		}
	}
	return groups(names, tallies)
}

func add(tally *stats.Tally, value float64) {
	tally.N++
	tally.Sum += value
	tally.Squares += value * value
}

func groups(names []string, tallies []stats.Tally) []Group {
	var list []Group
	for i, tally := range tallies {
		if tally.N > 0 {
			ratio, _ := tally.Sharpe()
			n := float64(tally.N)
			list = append(list, Group{When: names[i], Bars: tally.N, MeanPct: rounded(tally.Sum / n), T: math.Round(10*ratio*math.Sqrt(n)) / 10})
		}
	}
	return list
}

// rounded keeps four significant digits, which is all that a prompt or a threshold needs.
func rounded(value float64) float64 {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'e', 3, 64), 64) // what was just formatted parses
	return short
}
