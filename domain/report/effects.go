package report

import (
	"cmp"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// mostResized is how many of the largest effects are named, each way.
const mostResized = 5

// sized is a result times the tier's multiplier.
func sized(pnl amount, tier gate.Tier) amount {
	switch tier {
	case gate.Full:
		return pnl
	case gate.Reduced:
		return pnl.half()
	default:
		return amount{}
	}
}

// effect sums what trades made, and the part of each that the gate would have cut.
type effect struct{ actual, cut tally }

func (e *effect) view() Effect {
	return Effect{
		TradeCount: e.actual.trades, ActualPnL: e.actual.net().view(), GatedPnL: e.actual.net().minus(e.cut.net()).view(),
		LossAvoided: e.cut.loss.view(), ProfitMissed: e.cut.profit.view(), Difference: e.cut.loss.minus(e.cut.profit).view(),
		LossesCut: e.cut.losses, WinsCut: e.cut.wins,
	}
}

func effectOf[K comparable](effects map[K]*effect, key K) *effect {
	if effects[key] == nil {
		effects[key] = &effect{}
	}
	return effects[key]
}

// podium keeps the trades with the largest amounts above zero, the largest first.
type podium []placed

type placed struct {
	index  int
	amount amount
}

func (p *podium) offer(index int, a amount) {
	place := len(*p)
	for place > 0 && (*p)[place-1].amount.less(a) {
		place--
	}
	if place < mostResized && a.positive() {
		*p = slices.Insert((*p)[:min(len(*p), mostResized-1)], place, placed{index, a})
	}
}

// effects is a replay without its curves.
func (s selection) effects(reasons []gate.Finding) Replay {
	out := Replay{Coverage: s.coverage}
	var all effect
	var avoided, missed podium
	var sizes float64
	byReason, byStrategy := map[gate.Finding]*effect{}, map[string]*effect{}
	for i, t := range s.trades {
		tier := reasons[i].Allows()
		cut := t.pnl.minus(sized(t.pnl, tier))
		for _, e := range [...]*effect{&all, effectOf(byReason, reasons[i]), effectOf(byStrategy, s.setupOf(t).Strategy)} {
			e.actual.add(t.pnl)
			e.cut.add(cut)
		}
		avoided.offer(i, amount{}.minus(cut))
		missed.offer(i, cut)
		if sizes += tier.Multiplier(); !t.hasEntry {
			out.NoEntryTime++
		}
	}

	out.All, out.Avoided, out.Missed = all.view(), s.resized(avoided, reasons), s.resized(missed, reasons)
	if n := len(s.trades); n > 0 {
		out.AverageSize = ledger.Round(sizes / float64(n))
		out.EvenSizePnL = op.Dec(out.All.ActualPnL.Mul(decimal.NewFromFloat(sizes)).DivRound(decimal.NewFromInt(int64(n)), usualPlaces))
	}
	for reason, e := range byReason {
		out.Verdicts = append(out.Verdicts, VerdictEffect{reason.Allows(), reason, e.view()})
	}
	slices.SortFunc(out.Verdicts, func(a, b VerdictEffect) int {
		return cmp.Or(cmp.Compare(b.Tier.Multiplier(), a.Tier.Multiplier()), b.TradeCount-a.TradeCount, cmp.Compare(a.Reason, b.Reason))
	})
	for name, e := range byStrategy {
		out.Strategies = append(out.Strategies, StrategyEffect{name, e.view()})
	}
	slices.SortFunc(out.Strategies, func(a, b StrategyEffect) int {
		return cmp.Or(b.Difference.Cmp(a.Difference.Decimal), cmp.Compare(a.Name, b.Name))
	})
	return out
}

func (s selection) resized(largest podium, reasons []gate.Finding) (trades []ResizedTrade) {
	for _, p := range largest {
		trades = append(trades, s.resizedTrade(s.trades[p.index], reasons[p.index]))
	}
	return trades
}

func (s selection) resizedTrade(t *trade, reason gate.Finding) ResizedTrade {
	return ResizedTrade{
		TradeID: t.id, Symbol: s.setupOf(t).Symbol, StrategyName: s.setupOf(t).Strategy, ClosedAt: instant(t.closed),
		Tier: reason.Allows(), Reason: reason, ActualPnL: t.pnl.view(), Difference: sized(t.pnl, reason.Allows()).minus(t.pnl).view(),
	}
}
