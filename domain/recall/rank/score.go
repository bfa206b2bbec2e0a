package rank

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/recall/lexicon"
)

// The constants of the score are those of tradememory-protocol, so that scores compare.
const (
	regimeWeight, atrWeight, atrWidth = 0.25, 0.15, 0.3
	// neutralSim is the Sim of contexts with no field in common, and the least that counts as similar.
	neutralSim = 0.5

	// mostAffect is the most that Aff can be, and so the most that a score can.
	mostAffect = 1.15

	driftWindow, driftGap, driftDiscount = 20, 0.15, 0.7

	microsPerDay = 24 * 3600 * 1e6
)

// neutralGap is the gap between two ATRs that gives neutralSim.
var neutralGap = math.Sqrt(-2 * math.Log(neutralSim))

// Query is a market to find memories for.
type Query struct {
	Underlying, Strategy, Regime string
	Clues                        []lexicon.Clue
	ATR                          float64
	// Now is where age is measured from. With HideLater, what may have closed after it does not exist.
	Now       time.Time
	HideLater bool
	// ByDate means that Now is a bare date, which includes the trades that have only that date.
	ByDate bool

	Trades, Beliefs, LossesFirst bool
	// OtherStrategies lets their losses on the same event be warnings, though Strategy names one.
	OtherStrategies bool
	// Alpha is the share of the score given to words. At 0 they count for nothing at all.
	Alpha           float64
	Limit, Warnings int

	Drawdown          float64
	ConsecutiveLosses int
}

// Hit is a scored trade or belief.
type Hit struct {
	// Book is the caller's label for the index that was searched.
	Book int
	// TradeID is empty for a belief.
	TradeID string
	// ChangeID says which write of the trade was scored.
	ChangeID int64
	Group    Group
	ClosedAt time.Time

	// Weight is Q, or Loss when losses come first.
	Weight, Sim, Rec, Conf, Aff, Words, Score float64
	// Distance is how far the context lies from the query's, from 0 to 1.
	Distance float64
	// Relevance is 0 unless the trade bears on the question's words. Only a warning has a Severity.
	Relevance, Severity float64
	// Topic numbers the weightiest of the question's clues that the trade has.
	Topic int
	// Key orders the hit within one list of a [Result].
	Key float64

	Confidence float64
	SampleSize int
	Net        float64
	Drifting   bool
}

// Product is the score before words are counted.
func (h *Hit) Product() float64 { return h.Weight * h.Sim * h.Rec * h.Conf * h.Aff }

func quality(r float64) float64 { return 1 / (1 + math.Exp(-2*r/1.5)) }

func conf(confidence float64) float64 { return 0.5 + 0.5*confidence }

func (q *Query) wants(g Group) bool {
	return q.Strategy == "" || strings.EqualFold(g.Strategy, q.Strategy)
}

func (q *Query) weight(quality float64) float64 {
	if q.LossesFirst {
		return 1 - quality
	}
	return quality
}

func (q *Query) blend(context, words float64) float64 { return (1-q.Alpha)*context + q.Alpha*words }

// affect brings large results forward in a deep drawdown, and winners after a run of losses.
func (q *Query) affect(r float64) float64 {
	switch deep := q.Drawdown > 0.5; {
	case deep && r < -1.5:
		return mostAffect
	case deep && r > 2:
		return 1.09
	case deep || q.ConsecutiveLosses < 3:
		return 1
	case r > 0:
		return 1.09
	default:
		return 0.94
	}
}

// atrGap is how far the query's ATR lies from a trade's, in widths.
func (q *Query) atrGap(atr float64) float64 { return (q.ATR/atr - 1) / atrWidth }

// distance rests on whichever of the fields and the words could be compared.
func distance(sim, words float64, shared, worded bool) float64 {
	switch {
	case shared && worded:
		return 1 - (sim+words)/2
	case worded:
		return 1 - words
	default:
		return 1 - sim
	}
}

// compareHits puts the higher key first, then the later, then a trade before a belief, then orders by name.
func compareHits(a, b Hit) int {
	return cmp.Or(cmp.Compare(b.Key, a.Key), b.ClosedAt.Compare(a.ClosedAt), cmp.Compare(b.TradeID, a.TradeID),
		cmp.Compare(a.Group.Strategy, b.Group.Strategy), cmp.Compare(a.Group.Provenance, b.Group.Provenance), cmp.Compare(a.Book, b.Book))
}

// floor is a little under the least key that a list could take, so that no rounding in a bound can keep a hit out.
func floor(best []Hit, limit int) float64 {
	const slack = 1e-9
	if len(best) < limit {
		return math.Inf(-1)
	}
	key := best[limit-1].Key
	return key - slack*(1+math.Abs(key))
}

// admits is a quick test that [keep] might take a hit.
func admits(best []Hit, limit int, key float64, closedAt int64) bool {
	if len(best) < limit {
		return true
	}
	last := &best[limit-1]
	return key > last.Key || key == last.Key && closedAt >= last.ClosedAt.UnixMicro()
}

// keep adds a hit to a sorted list of at most limit.
func keep(best []Hit, limit int, hit Hit) []Hit {
	i, _ := slices.BinarySearchFunc(best, hit, compareHits)
	best = slices.Insert(best, i, hit)
	return best[:min(len(best), limit)]
}
