package prices

import (
	"math"

	"gonum.org/v1/gonum/stat"
)

// stretches is how many equal parts a period is cut into for its standard error. Trades of one
// time share the market's moves, so only whole stretches are taken to be independent.
const stretches = 20

// Result is what a rule made, in R at full size.
type Result struct {
	Net, Drawdown float64
	byStretch     [stretches]float64
}

// Follow trades the period by a rule that starts with no record.
func (p Period) Follow(rule Rule) (result Result) {
	type position struct {
		trade
		size float64
	}
	agent, waiting, closing, peak := rule.start(p), p.trades, map[int][]position{}, 0.0
	for bar := range p.bars {
		for ; len(waiting) > 0 && waiting[0].entry == bar; waiting = waiting[1:] {
			t := waiting[0]
			if size := agent.size(t); size > 0 {
				closing[t.exit] = append(closing[t.exit], position{t, size})
			}
		}
		for _, closed := range closing[bar] {
			agent.learn(closed.trade, closed.size)
			result.Net += closed.size * closed.r
			result.byStretch[bar*stretches/len(p.bars)] += closed.size * closed.r
		}
		peak = max(peak, result.Net)
		result.Drawdown = max(result.Drawdown, peak-result.Net)
	}
	return result
}

// Lead is how much more one rule made than another over the same periods, with its standard error.
func Lead(results, others []Result) (lead, standardError float64) {
	var variance float64
	for i, result := range results {
		gaps := result.byStretch
		for stretch, r := range others[i].byStretch {
			gaps[stretch] -= r
		}
		lead, variance = lead+result.Net-others[i].Net, variance+stretches*stat.Variance(gaps[:], nil)
	}
	return lead, math.Sqrt(variance)
}
