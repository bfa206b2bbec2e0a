package backtest

import (
	"math"

	"github.com/ballast-desk/ballast/domain/lab/feature"
	"github.com/ballast-desk/ballast/domain/lab/pattern"
)

// ExitReason is why a trade ended.
type ExitReason string

// The reasons. A trade that is still open when the bars end is closed at the last close.
const (
	StopLoss     ExitReason = "stop_loss"
	TakeProfit   ExitReason = "take_profit"
	TrailingStop ExitReason = "trailing_stop"
	TimeLimit    ExitReason = "max_holding_bars"
	EndOfData    ExitReason = "end_of_data"
)

// position is one trade of one unit.
type position struct {
	// side is 1 for a long and -1 for a short. A price times the side rises when the position gains.
	side              float64
	entryBar, exitBar int
	entry, exit       float64
	entryFee, exitFee float64
	reason            ExitReason
	ambiguous         bool
}

func (p *position) pnl() float64 { return p.side*(p.exit-p.entry) - p.entryFee - p.exitFee }

// stake is the equity that one unit takes.
func (p *position) stake() float64 { return p.entry + p.entryFee }

// simulation is one goroutine's working memory, which it reuses from pattern to pattern.
type simulation struct {
	*Engine
	atr           []float64
	fee, slippage float64
	signals       mask
	account       account
}

func (e *Engine) newSimulation(keepReturns bool) *simulation {
	s := &simulation{
		Engine: e, atr: e.Column(feature.ATR), signals: newMask(e.tested.Len()),
		fee: e.settings.Costs.FeePct / 100, slippage: e.settings.Costs.SlippagePct / 100,
	}
	if keepReturns {
		s.account.returns = make([]float64, e.tested.Len())
	}
	return s
}

// run trades the rule from the first bar to the last, and passes each trade to record if that is given.
func (s *simulation) run(rule pattern.Rule, record func(position)) Metrics {
	s.signal(s.signals, rule)
	s.account.reset()
	p := position{side: 1}
	if rule.Direction == pattern.Short {
		p.side = -1
	}
	// The bar that ends a trade may signal the next. The last bar has no open after it.
	last := s.tested.Len() - 1
	for signal := s.signals.next(0); signal < last; signal = s.signals.next(p.exitBar) {
		s.open(&p, signal+1)
		s.follow(&p, &rule)
		s.account.book(&p, s.tested.Close)
		if record != nil {
			record(p)
		}
	}
	return s.account.metrics(s.tested.Len(), s.perYear)
}

// buyAndHold buys at the first open and sells at the last close, paying the same costs.
func (s *simulation) buyAndHold() Metrics {
	s.account.reset()
	p, last := position{side: 1}, s.tested.Len()-1
	s.open(&p, 0)
	s.close(&p, last, s.tested.Close[last], EndOfData)
	s.account.book(&p, s.tested.Close)
	return s.account.metrics(s.tested.Len(), s.perYear)
}

func (s *simulation) open(p *position, bar int) {
	p.entryBar, p.ambiguous = bar, false
	p.entry = s.tested.Open[bar] * (1 + p.side*s.slippage)
	p.entryFee = p.entry * s.fee
}

func (s *simulation) close(p *position, bar int, price float64, reason ExitReason) {
	if reason != TakeProfit {
		price *= 1 - p.side*s.slippage
	}
	p.exitBar, p.exit, p.exitFee, p.reason = bar, price, price*s.fee, reason
}

// follow walks an open position to its exit. Its levels are prices times the side, so a short reads as a long.
func (s *simulation) follow(p *position, rule *pattern.Rule) {
	side, signal := p.side, p.entryBar-1
	anchor, atr := side*s.tested.Close[signal], s.atr[signal]
	fixedStop, target, trail := anchor-distance(rule.Stop, atr), anchor+distance(rule.Target, atr), distance(rule.Trail, atr)
	stop := larger(fixedStop, anchor-trail)

	last, reason := s.tested.Len()-1, EndOfData
	if rule.MaxBars > 0 && signal+rule.MaxBars <= last {
		last, reason = signal+rule.MaxBars, TimeLimit
	}
	worst, best := s.tested.Low[:last+1], s.tested.High[:last+1]
	if side < 0 {
		worst, best = best, worst
	}
	for bar := p.entryBar; bar < len(worst); bar++ {
		peak := side * best[bar]
		// A bar does not say which of its extremes came first, so the worse is taken to have.
		if side*worst[bar] <= stop {
			reason = StopLoss
			if stop > fixedStop {
				reason = TrailingStop
			}
			p.ambiguous = peak >= target
			s.close(p, bar, side*smaller(side*s.tested.Open[bar], stop), reason)
			return
		}
		if peak >= target {
			s.close(p, bar, side*larger(side*s.tested.Open[bar], target), TakeProfit)
			return
		}
		stop = larger(stop, peak-trail)
	}
	s.close(p, last, s.tested.Close[last], reason)
}

// distance converts an exit's distance from ATRs to price. An exit that is off (0) is infinitely far away.
func distance(atrs, atr float64) float64 {
	if atrs == 0 {
		return math.Inf(1)
	}
	return atrs * atr
}

// larger and smaller are max and min without their care for NaN, which would slow the innermost loops.
func larger(a, b float64) float64 {
	if b > a {
		return b
	}
	return a
}

func smaller(a, b float64) float64 {
	if b < a {
		return b
	}
	return a
}
