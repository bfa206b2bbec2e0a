package validation

import (
	"math"
	"sort"
	"time"

	"github.com/ballast-desk/ballast/domain/stats"
)

const (
	// staleAfterDays is how long past its next period a market's last state still stands: a long holiday.
	staleAfterDays = 7
	// coarsestBenchmark is the least share of a strategy's periods that its benchmark must have:
	// an exchange's days will do for a market that never closes, but weeks will not.
	coarsestBenchmark = 0.5
)

// Market is a benchmark's state at the end of each of its days.
type Market struct {
	days           []int
	regimes        []stats.Regime
	periodsPerYear float64
}

// MarketFor reads the regimes of a benchmark, and fails if they cannot be set against the strategy.
func MarketFor(strategy, benchmark *Series) (*Market, error) {
	if strategy.Times == nil || benchmark.Times == nil {
		return nil, refusal("it is matched with the strategy by date, so both files need dates")
	}
	m := &Market{}
	var dates []time.Time
	var returns []float64
	for i, t := range benchmark.Times {
		// A total loss has no logarithm, and leaves no market after it.
		if benchmark.Values[i] <= -1 {
			return nil, refusal("it loses everything on %s, which no market does", t.Format(time.DateOnly))
		}
		if last := len(m.days) - 1; last >= 0 && m.days[last] >= dayNumber(t) {
			returns[last] = (1+returns[last])*(1+benchmark.Values[i]) - 1
			continue
		}
		m.days, dates, returns = append(m.days, dayNumber(t)), append(dates, t), append(returns, benchmark.Values[i])
	}
	m.periodsPerYear, _ = dayFrequency(dates)
	if m.periodsPerYear < coarsestBenchmark*min(strategy.PeriodsPerYear, daysInYear) {
		return nil, refusal("it has %.0f rows a year, too few beside the strategy's %.0f: send a daily one", m.periodsPerYear, strategy.PeriodsPerYear)
	}
	m.regimes = stats.MarketRegimes(returns, m.periodsPerYear)
	if !m.covers(strategy) {
		return nil, refusal("it runs from %s to %s and needs half a year to show a trend, so it covers none of the strategy's dates",
			dates[0].Format(time.DateOnly), dates[len(dates)-1].Format(time.DateOnly))
	}
	return m, nil
}

func (m *Market) covers(s *Series) bool {
	for _, regime := range m.label(s) {
		if regime != "" {
			return true
		}
	}
	return false
}

// label gives each period the state that was known before it began.
func (m *Market) label(s *Series) []stats.Regime {
	labels := make([]stats.Regime, len(s.Times))
	previous := dayNumber(s.Times[0]) - daysIn(s.PeriodsPerYear)
	for i, t := range s.Times {
		known := min(previous, dayNumber(t)-1)
		if latest := sort.SearchInts(m.days, known+1) - 1; latest >= 0 && known-m.days[latest] <= daysIn(m.periodsPerYear)+staleAfterDays {
			labels[i] = m.regimes[latest]
		}
		previous = dayNumber(t)
	}
	return labels
}

// daysIn is the length of a period.
func daysIn(periodsPerYear float64) int { return int(math.Round(daysInYear / periodsPerYear)) }
