package evolve

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/domain/lab/pattern"
	"github.com/ballast-desk/ballast/domain/stats"
)

const (
	// MinHoldOutTrades is the fewest on which a finalist is judged.
	MinHoldOutTrades = 20
	// MinTrainingTrades is the pace at which a pattern can expect MinHoldOutTrades on the held-out bars.
	MinTrainingTrades = 50
	// One in survivorShare of a population survives, but never fewer than minSurvivors.
	survivorShare, minSurvivors = 5, 10
	// No more than one in familyShare of the survivors trade one side on the same fields,
	// or the first lucky idea would crowd out every other.
	familyShare = 5
)

// byMerit ranks by the Sharpe ratio on the training bars, and then prefers the fewer conditions.
func byMerit(a, b *trial) int {
	return cmp.Or(
		cmp.Compare(b.Training.SharpeRatio, a.Training.SharpeRatio),
		cmp.Compare(len(a.Pattern.Entry.Conditions), len(b.Pattern.Entry.Conditions)),
	)
}

// selectSurvivors returns the best of the candidates, best first, and eliminates the others.
func selectSurvivors(candidates []*trial, population int) []*trial {
	places := max(population/survivorShare, minSurvivors)
	slices.SortStableFunc(candidates, byMerit)
	var survivors []*trial
	families := map[string][]*trial{}
	for _, c := range candidates {
		m, family := c.Training, familyOf(c.Pattern)
		twin := slices.IndexFunc(survivors, func(s *trial) bool { return s.Training == m })
		switch {
		case m.TradeCount < MinTrainingTrades:
			c.eliminate(TooFewTrades, "Too few trades on the training bars: %d, where %d are needed.", m.TradeCount, MinTrainingTrades)
		case c.stoppedTrading():
			c.eliminate(TooFewTrades, "No trade in the last fifth of the training bars: its conditions describe an earlier market.")
		case m.SharpeRatio <= 0 || m.TotalReturnPct <= 0:
			c.eliminate(Unprofitable, "No profit on the training bars after costs: a return of %.1f%% over %d trades.", m.TotalReturnPct, m.TradeCount)
		case twin >= 0:
			c.eliminate(Redundant, "It makes the same trades as %s.", survivors[twin].ID)
		case len(families[family]) >= places/familyShare:
			c.eliminate(Redundant, "Better patterns trade the same side on the same fields, such as %s.", families[family][0].ID)
		case len(survivors) >= places:
			c.eliminate(Outranked, "Its Sharpe ratio of %.2f on the training bars was not among the best %d.", m.SharpeRatio, places)
		default:
			survivors, families[family] = append(survivors, c), append(families[family], c)
		}
	}
	return survivors
}

// stoppedTrading catches a threshold that the price or the volume has outgrown. Such a pattern
// would take a place in the final and then never trade.
func (t *trial) stoppedTrading() bool {
	lastFifth := t.blocks[len(t.blocks)*4/5:]
	return !slices.ContainsFunc(lastFifth, func(block stats.Tally) bool { return block.Squares > 0 })
}

// familyOf is a pattern's side and fields.
func familyOf(p pattern.Pattern) string {
	parts := []string{string(p.Entry.Direction)}
	for _, condition := range p.Entry.Conditions {
		parts = append(parts, condition.Field)
	}
	slices.Sort(parts)
	return strings.Join(slices.Compact(parts), " ")
}

// ranked is the survivors, then the others that traded enough to be measured, then the rest: each by merit.
func (t *training) ranked() []*trial {
	tier := func(tried *trial) int {
		switch {
		case tried.Status == Surviving:
			return 0
		case tried.Cause != TooFewTrades:
			return 1
		case tried.Training.TradeCount > 0:
			return 2
		default:
			return 3
		}
	}
	return slices.SortedStableFunc(slices.Values(t.trials), func(a, b *trial) int {
		return cmp.Or(cmp.Compare(tier(a), tier(b)), byMerit(a, b))
	})
}
