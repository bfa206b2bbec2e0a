package evolve

import (
	"cmp"
	"math"
	"slices"

	"github.com/ballast-desk/ballast/domain/lab/pattern"
)

// maxLeads is few, so that each gets several mutations in a generation.
const maxLeads = 6

// leads returns the tried patterns whose timing stands out most before costs, best first and at most one of each
// family. Each is turned to the side that would have won. A real edge with the wrong exit or side is eliminated,
// but is only one mutation away from surviving.
func leads(brief Brief) []pattern.Pattern {
	type lead struct {
		*Hypothesis
		timing float64
	}
	var candidates []lead
	for _, tried := range [][]Hypothesis{brief.Survivors, brief.Graveyard} {
		for i := range tried {
			if h := &tried[i]; h.Training.TradeCount > 0 && brief.Summary.DeviationPct > 0 {
				candidates = append(candidates, lead{h, timing(h, brief.Summary)})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b lead) int { return cmp.Compare(math.Abs(b.timing), math.Abs(a.timing)) })

	var best []pattern.Pattern
	families := map[string]bool{}
	for _, c := range candidates {
		p := c.Pattern
		if c.timing < 0 {
			p.Entry.Direction = opposite(p.Entry.Direction)
		}
		if family := familyOf(p); !families[family] {
			families[family], best = true, append(best, p)
		}
		if len(best) == maxLeads {
			break
		}
	}
	return best
}

// timing is roughly how many deviations a pattern's return before costs lies from that of as many bars held at random.
func timing(h *Hypothesis, market Summary) float64 {
	trades := float64(h.Training.TradeCount)
	held, drift := trades*h.Training.AvgHoldingBars, market.MeanPct
	if h.Pattern.Entry.Direction == pattern.Short {
		drift = -drift
	}
	// An account that has lost nearly everything no longer shows how much.
	const leastMeasurable = 1e-12
	growth := 1 + h.Training.TotalReturnPct/100
	if growth < leastMeasurable {
		return 0
	}
	gross := 100*math.Log(growth) + 2*trades*(market.Costs.FeePct+market.Costs.SlippagePct)
	return (gross - held*drift) / (market.DeviationPct * math.Sqrt(held))
}

func opposite(direction pattern.Direction) pattern.Direction {
	if direction == pattern.Long {
		return pattern.Short
	}
	return pattern.Long
}
