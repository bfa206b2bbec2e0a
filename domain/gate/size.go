package gate

import (
	"math"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
)

const (
	// HabitKept is the weight that earlier sizes keep at each position, so that about the last twenty define the usual size.
	HabitKept = 0.95
	// LotsForHabit is how many sized positions make a usual size, so that one trial order is not taken for it.
	LotsForHabit = 3

	// Up to ordinaryTimes the usual size is nothing to remark on: an agent that trades the advised half always plans twice its usual.
	ordinaryTimes = 2
	largeTimes    = 3
	// extremeTimes the usual size would be large even when halved.
	extremeTimes = 2 * largeTimes
	// kellyShare allows for the edge being only an estimate.
	kellyShare = 0.25
	// sameWorth is the factor by which fees and rates may move the lot size that trades imply. Within that
	// factor of a power of ten, the lot size is taken to be that power.
	sameWorth = 1.25
)

// habits records how live positions are sized, by strategy and contract. A key with a blank strategy covers all
// strategies in that contract, and one with a blank contract covers all that the strategy trades.
type habits map[habitKey]habit

type habitKey struct{ strategy, contract string }

type habit struct {
	lots, risks usual
	// largest is the largest size, and is not faded.
	largest float64
	moved   worth
}

// usual is a faded geometric mean.
type usual struct {
	n            int
	weight, logs float64
}

// with ignores what is unknown: zero or NaN.
func (u usual) with(x float64) usual {
	if x > 0 {
		return usual{u.n + 1, HabitKept*u.weight + 1, HabitKept*u.logs + math.Log(x)}
	}
	return u
}

func (u usual) known() bool   { return u.n >= LotsForHabit }
func (u usual) mean() float64 { return math.Exp(u.logs / u.weight) }

func (h habits) observe(t result) {
	risk := t.sum.Staked()
	if t.sum.Size() == 0 && risk == 0 {
		return
	}
	for _, key := range [...]habitKey{{t.Strategy, t.contract}, {contract: t.contract}, {strategy: t.Strategy}} {
		was := h[key]
		h[key] = habit{
			lots: was.lots.with(t.sum.Size()), risks: was.risks.with(risk), largest: max(was.largest, t.sum.Size()),
			moved: worth{HabitKept*was.moved.money + t.moved.money, HabitKept*was.moved.points + t.moved.points},
		}
	}
}

// basis is what a proposed size is compared by.
type basis int

const (
	unjudged basis = iota
	// byRisk compares the loss at the stop with what the strategy usually risks.
	byRisk
	// byLots compares the size with the usual one in the contract, and byLargest with the strategy's largest in any.
	byLots
	byLargest
)

// sizing is a proposed size beside the usual one and Kelly's.
type sizing struct {
	basis        basis
	usual, times float64
	// lot is the proposed size, and units how many of the instrument's units one lot is, or 0 if that is unknown.
	lot, units float64
	// loss is the money at risk to the stated stop, and risk its share of equity. Both are 0 if unknown.
	loss, risk float64
	// kelly is the Kelly fraction, if hasKelly.
	kelly    float64
	hasKelly bool
}

func (j judge) sizing(p Proposal, v Verdict) sizing {
	n := j.names(p.Setup)
	s := sizing{lot: p.Lot}
	var perPoint float64
	if perPoint, s.units = j.lotWorth(p, n); p.Lot == 0 {
		return s
	}
	if p.Stop != nil {
		s.loss = p.Lot * perPoint * ledger.Float(p.Entry.Sub(*p.Stop).Abs())
	}
	if s.loss > 0 && j.state.Equity.IsPositive() {
		s.risk = s.loss / ledger.Float(j.state.Equity)
		s.kelly, s.hasKelly = v.Live.Kelly(), v.Live.Trades >= tradesForFull && !v.simulated()
	}

	inContract, anywhere := j.record.habits[habitKey{n.strategy, n.contract}], j.record.habits[habitKey{strategy: n.strategy}]
	if !inContract.lots.known() {
		inContract = j.record.habits[habitKey{contract: n.contract}]
	}
	// Rounding keeps the logarithms from pushing exactly three times over the line.
	switch {
	case s.loss > 0 && anywhere.risks.known():
		s.basis, s.usual, s.times = byRisk, anywhere.risks.mean(), s.loss/anywhere.risks.mean()
	case inContract.lots.known():
		s.basis, s.usual, s.times = byLots, inContract.lots.mean(), p.Lot/inContract.lots.mean()
	case anywhere.lots.known() && round(p.Lot/anywhere.largest) > extremeTimes:
		// A lot means something different in each symbol, so only a size far beyond any other is flagged.
		s.basis, s.usual, s.times = byLargest, anywhere.largest, p.Lot/anywhere.largest
	}
	if s.times > 1 {
		s.times = round(s.times)
	}
	return s
}

// lotWorth returns what a move of 1 in the price is worth for one lot, and how many of the instrument's units that lot is. Either is 0 if
// unknown. An agent may count in lots or in units, so the value that its past trades imply is preferred to the instrument's terms.
func (j judge) lotWorth(p Proposal, n names) (perPoint, units float64) {
	traded := j.book.Instrument(p.Symbol)
	perUnit := j.unitWorth(traded, p)
	moved := j.record.habits[habitKey{n.strategy, n.contract}].moved
	if moved.points == 0 {
		moved = j.record.habits[habitKey{contract: n.contract}].moved
	}
	switch {
	case moved.points == 0 && (traded.InLots || perUnit == 0):
		return 0, 0
	case moved.points == 0:
		return perUnit, 1
	case perUnit == 0:
		return moved.money / moved.points, 0
	}
	units = moved.money / moved.points / perUnit
	if usualLot := math.Pow10(int(math.Round(math.Log10(units)))); max(units/usualLot, usualLot/units) <= sameWorth {
		units = usualLot
	}
	return units * perUnit, units
}

// unitWorth is what a move of 1 toward the stop is worth for one unit, by the instrument's terms, or 0 if they do not say.
func (j judge) unitWorth(traded instrument.Instrument, p Proposal) float64 {
	if p.Entry == nil {
		return 0
	}
	exit := p.Entry.Add(decimal.NewFromInt(1))
	if p.Stop != nil {
		exit = *p.Stop
	}
	// Gain may divide and round, so a large quantity is used to keep the result's precision.
	many := decimal.New(1, instrument.Places)
	gain, err := traded.Gain(many, *p.Entry, exit, instrument.Money{Currency: j.book.Currency})
	if err != nil {
		return 0
	}
	return ledger.Float(gain) / ledger.Float(exit.Sub(*p.Entry).Mul(many))
}

func (s sizing) judged() bool { return s.basis != unjudged || s.hasKelly }

// finding reports false for a size that limits nothing.
func (s sizing) finding(evidence Finding) (Finding, bool) {
	earned := evidence == PositiveEdge && s.hasKelly
	switch {
	case s.times > extremeTimes && s.basis != byLargest && (!earned || s.risk > kellyShare*s.kelly):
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
	case !s.hasKelly:
		return min(byHabit, noEvidence)
	case s.kelly == 0:
		return 0
	default:
		return min(byHabit, ramp(s.risk/s.kelly, point{kellyShare, maxFactor}, point{1, 0}))
	}
}
