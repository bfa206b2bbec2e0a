package validation

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/stats"
)

const (
	// A strategy's own volatility is read over 60 periods, or a quarter of a year if that has fewer, but never under 6.
	longestLookback, shortestLookback = 60, 6
	// leastTagged is the share of trades that must carry a regime for the tags to speak for the record.
	leastTagged = 0.5
)

var basisNotes = map[Basis]string{
	ByBenchmark:  "The regimes are the benchmark's state before each period.",
	ByTags:       "The regimes are those recorded with the trades.",
	ByVolatility: "With no benchmark, the regimes are thirds of the strategy's own recent volatility, which for sparse trades mostly measures activity.",
}

func (s *Series) testRegimes(benchmark *Market) RegimeTest {
	basis, samples := s.byRegime(benchmark)
	test := RegimeTest{Basis: basis, Regimes: map[string]Regime{}}
	named := map[Strength][]string{}
	covered := 0
	for _, name := range slices.Sorted(maps.Keys(samples)) {
		regime := s.regime(samples[name], basis)
		test.Regimes[name] = regime
		named[regime.Strength] = append(named[regime.Strength], strings.ReplaceAll(name, "_", " "))
		covered += regime.Observations
	}

	switch judged := len(samples) - len(named[TooFew]); {
	case len(named[Weak]) > 0:
		test.Verdict, test.Note = Caution, fmt.Sprintf("It loses by more than chance in this regime: %s.", strings.Join(named[Weak], ", "))
	case judged < 2:
		test.Verdict, test.Note = Insufficient, fmt.Sprintf("Fewer than two regimes have the %d results that it takes to judge one.", leastObservations)
	default:
		test.Verdict, test.Note = Pass, fmt.Sprintf("It loses by more than chance in none of %d regimes.", judged)
		if len(named[TooFew]) > 0 {
			test.Note += fmt.Sprintf(" Too little is known of: %s.", strings.Join(named[TooFew], ", "))
		}
	}
	test.Note += " " + basisNotes[basis]
	if basis == ByBenchmark && covered < len(s.Values) {
		test.Note += fmt.Sprintf(" It covers %d of the %d %s.", covered, len(s.Values), s.periods())
	}
	return test
}

func (s *Series) byRegime(benchmark *Market) (Basis, map[string]*sample) {
	if benchmark != nil {
		return ByBenchmark, s.byLabel(benchmark.label(s))
	}
	if samples := s.byTag(); samples != nil {
		return ByTags, samples
	}
	lookback := min(max(int(s.PeriodsPerYear/4), shortestLookback), longestLookback)
	return ByVolatility, s.byLabel(stats.VolatilityRegimes(s.Values, lookback))
}

func (s *Series) byLabel(labels []stats.Regime) map[string]*sample {
	samples := map[string]*sample{}
	for period, label := range labels {
		if label != "" {
			sampleOf(samples, string(label)).addPeriod(s, period)
		}
	}
	return samples
}

// byTag is nil unless the trades' own tags make at least two regimes.
func (s *Series) byTag() map[string]*sample {
	samples, trades, tagged := map[string]*sample{}, slices.Concat(s.Trades...), 0
	for _, trade := range trades {
		if trade.Regime != "" {
			p := sampleOf(samples, trade.Regime)
			p.values = append(p.values, trade.PnL.InexactFloat64())
			p.count(trade)
			tagged++
		}
	}
	if len(samples) < 2 || float64(tagged) < leastTagged*float64(len(trades)) {
		return nil
	}
	return samples
}

func sampleOf(samples map[string]*sample, name string) *sample {
	if samples[name] == nil {
		samples[name] = &sample{}
	}
	return samples[name]
}

func (s *Series) regime(p *sample, basis Basis) Regime {
	regime := Regime{Observations: len(p.values), WinRate: p.winRate(), Sharpe: sharpeOrNil(stats.TallyOf(p.values)), Strength: strength(p.values)}
	if s.Trades != nil {
		regime.Trades, regime.TotalPnL = &p.trades, new(op.Dec(p.net))
	}
	if !s.InMoney && basis != ByTags {
		regime.TotalReturn = new(totalReturn(p.values))
	}
	return regime
}

func strength(values []float64) Strength {
	if active(values) < leastObservations {
		return TooFew
	}
	// Results that never vary leave no doubt about their sign.
	var probability float64
	if sharpe, err := stats.SharpeOf(values); err == nil {
		probability = sharpe.Probabilistic(0)
	} else if stats.Sum(values) > 0 {
		probability = 1
	}
	switch {
	case probability >= stats.Confidence:
		return Strong
	case probability < 1-stats.Confidence:
		return Weak
	default:
		return Neutral
	}
}
