package gate

import (
	"math"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk/halt"
	"github.com/ballast-desk/ballast/domain/risk/order"
)

// The factors' weights, their steps and the threshold for full size are those of tradememory-protocol.
const (
	sampleWeight, regimeWeight, otherWeight = 0.30, 0.25, 0.15
	legitimateFrom                          = 0.7
	// freshTrades is the faded weight at which a record counts as wholly fresh.
	freshTrades = 30
)

// judge applies the rules to a book at one moment.
type judge struct {
	record *record
	book   op.Book
	state  ledger.State
	now    time.Time
	// halts are those in force in the book, and tokenID is who asks.
	halts   halt.Standing
	tokenID string
	// limits is what the policy would make of the proposal. A replay has none, since the policy is today's.
	limits order.Outlooks
}

// legitimacy is a verdict with the factors behind its score.
type legitimacy struct {
	Verdict
	factors LegitimacyFactors
	score   float64
}

func (j judge) legitimacy(setup Setup) legitimacy {
	l := legitimacy{Verdict: j.record.weigh(j.cell(setup), setup.side(), j.now)}
	sample, inRegime := practice(l.Experience)
	f := LegitimacyFactors{
		SampleSufficiency: round(ramp(float64(sample.On(setup.side())), point{0, 0.1}, point{5, 0.4}, point{15, 0.7}, point{30, 1})),
		RegimeConfidence:  round(ramp(float64(inRegime.Trades), point{0, 0.1}, point{2, 0.4}, point{5, 0.7}, point{10, 1})),
		MemoryQuality:     0.5,
		StreakState:       round(j.streakState()),
		DrawdownState:     round(j.drawdownState()),
	}
	if l.Live.Trades > 0 {
		f.MemoryQuality = round(min(1, l.Live.Weight/float64(min(l.Live.Trades, freshTrades))))
	}
	l.factors = f
	l.score = round(sampleWeight*f.SampleSufficiency + regimeWeight*f.RegimeConfidence + otherWeight*(f.MemoryQuality+f.StreakState+f.DrawdownState))

	switch j.state.Action(j.book) {
	case ledger.StopTrading:
		l.add(DrawdownAtLimit)
	case ledger.ReduceSize:
		l.add(DrawdownHalfway)
	case ledger.Normal:
	}
	j.honourHalts(setup, &l.Verdict)
	// The score mostly measures inexperience, so it never stops a trade: a new agent must be able to earn its record.
	if l.Findings[0] == PositiveEdge && l.score < legitimateFrom {
		l.add(LowLegitimacy)
	}
	return l
}

func (j judge) honourHalts(setup Setup, v *Verdict) {
	var reasons []string
	for _, h := range j.halts.Binding(j.book, halt.Subject{TokenID: j.tokenID, Strategy: setup.Strategy, Symbol: setup.Symbol}) {
		reasons = append(reasons, h.Message())
	}
	if len(reasons) > 0 {
		v.restrict(restriction{Halted, Skip, strings.Join(reasons, " "), "No result ends a halt. Meanwhile, check_order still allows an order that only reduces a position."})
	}
}

// streakState forgives two losses in a row, which any strategy has often.
func (j judge) streakState() float64 {
	return ramp(float64(j.state.ConsecutiveLosses), point{2, 1}, point{6, 0.2})
}

// drawdownState is the share of the drawdown limit that is left.
func (j judge) drawdownState() float64 {
	if j.state.Action(j.book) == ledger.StopTrading {
		return 0
	}
	return max(0, 1-j.state.Drawdown()/j.book.DrawdownLimit.InexactFloat64())
}

type point struct{ x, y float64 }

// ramp joins points, in order of x, with straight lines, and is level beyond the first and the last.
func ramp(x float64, points ...point) float64 {
	from := points[0]
	if x <= from.x {
		return from.y
	}
	for _, to := range points[1:] {
		if x < to.x {
			return from.y + (to.y-from.y)*(x-from.x)/(to.x-from.x)
		}
		from = to
	}
	return from.y
}

// round keeps four places. Scores are rounded before they are compared, so that a reader's comparison agrees.
func round(x float64) float64 {
	if x = math.Round(x*1e4) / 1e4; x == 0 {
		return 0 // never -0
	}
	return x
}
