package gate

import (
	"math"
)

const (
	// HabitKept makes about the last twenty trades say what is usual.
	HabitKept = 0.95
	// LotsForHabit keeps one trial order from being called the usual size.
	LotsForHabit = 3

	// Up to ordinaryTimes the usual size is nothing to remark on.
	ordinaryTimes = 1.5
	// largeTimes is above 2, so that a return from reduced size to full is not large.
	largeTimes = 3
	// extremeTimes the usual size would be large even when halved.
	extremeTimes = 2 * largeTimes
	// kellyShare allows for the edge being only an estimate.
	kellyShare = 0.25
)

// habits has how live trades are sized in each symbol: by each strategy, and under a blank strategy by all.
// Under a blank symbol it has each strategy's sizes in all of them.
type habits map[habitKey]habit

type habitKey struct{ strategy, symbol string }

// habit holds faded sums.
type habit struct {
	lots            int
	weight, logLots float64
	// largest is not faded.
	largest float64
	// perLot over multiples is the amount that one lot risks.
	perLot, multiples float64
}

func (h habits) observe(t result) {
	if t.lot == 0 {
		return
	}
	own, all := habitKey{t.Strategy, t.Symbol}, habitKey{symbol: t.Symbol}
	h[own], h[all] = h[own].withLot(t.lot).withRisk(t), h[all].withLot(t.lot)
	anywhere := habitKey{strategy: t.Strategy}
	h[anywhere] = h[anywhere].withLot(t.lot)
}

func (h habit) withLot(lot float64) habit {
	h.lots, h.weight, h.logLots = h.lots+1, HabitKept*h.weight+1, HabitKept*h.logLots+math.Log(lot)
	h.largest = max(h.largest, lot)
	return h
}

// withRisk takes a loss with no R to be 1R.
func (h habit) withRisk(t result) habit {
	multiple := 1.0
	switch {
	case t.R != nil && *t.R != 0:
		multiple = math.Abs(*t.R)
	case t.PnL >= 0:
		return h
	}
	h.perLot, h.multiples = HabitKept*h.perLot+math.Abs(t.PnL)/t.lot, HabitKept*h.multiples+multiple
	return h
}

// sizing is a proposed size beside the usual one and Kelly's. Risks are shares of equity.
type sizing struct {
	// usual and times are 0 when too few trades had a size.
	usual, times float64
	// elsewhere means that the symbol has no usual size, and that usual is the strategy's largest in any symbol.
	elsewhere bool
	// risk is 0 when what a lot risks, or the edge, is unknown.
	risk, kelly float64
}

func (j judge) sizing(p Proposal, v Verdict) (s sizing) {
	if p.Lot == 0 {
		return s
	}
	h := j.record.habits[habitKey{p.Strategy, p.Symbol}]
	if h.lots < LotsForHabit {
		h = j.record.habits[habitKey{symbol: p.Symbol}]
	}
	if h.lots < LotsForHabit {
		return j.sizingElsewhere(p)
	}
	s.usual = math.Exp(h.logLots / h.weight)
	if s.times = p.Lot / s.usual; s.times > 1 {
		s.times = round(s.times) // so that the logarithms do not push exactly three times over the line
	}
	if h.multiples > 0 && v.Live.Trades >= tradesForFull && !v.simulated() && j.state.Equity.IsPositive() {
		s.risk, s.kelly = p.Lot*h.perLot/h.multiples/j.state.Equity.InexactFloat64(), v.Live.Kelly()
	}
	return s
}

// sizingElsewhere remarks only on a size far beyond all that the strategy has traded, since a lot is another thing in each symbol.
func (j judge) sizingElsewhere(p Proposal) sizing {
	h := j.record.habits[habitKey{strategy: p.Strategy}]
	if h.lots < LotsForHabit || round(p.Lot/h.largest) <= extremeTimes {
		return sizing{}
	}
	return sizing{usual: h.largest, times: p.Lot / h.largest, elsewhere: true}
}

func (s sizing) judged() bool { return s.usual > 0 }

// finding reports false for a size that limits nothing.
func (s sizing) finding(evidence Finding) (Finding, bool) {
	earned := evidence == PositiveEdge && s.risk > 0
	switch {
	case s.times > extremeTimes && !s.elsewhere && (!earned || s.risk > kellyShare*s.kelly):
		return ExtremeSize, true
	case s.times > largeTimes:
		return LargeSize, true
	case earned && s.risk > s.kelly:
		return OverKelly, true
	default:
		return "", false
	}
}

// score is the lower of what the usual size and Kelly give. With no Kelly, a usual size is no evidence.
func (s sizing) score() float64 {
	byHabit := ramp(s.times, point{ordinaryTimes, maxFactor}, point{largeTimes, noEvidence}, point{extremeTimes, 0})
	switch {
	case s.risk == 0:
		return min(byHabit, noEvidence)
	case s.kelly == 0:
		return 0
	default:
		return min(byHabit, ramp(s.risk/s.kelly, point{kellyShare, maxFactor}, point{1, 0}))
	}
}
