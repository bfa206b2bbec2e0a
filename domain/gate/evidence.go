package gate

import (
	"time"

	"github.com/ballast-desk/ballast/domain/gate/edge"
)

const (
	// A trade is skipped if its chance of a positive edge is below skipBelow, and has full size from fullFrom. Both
	// are near even odds, because passing up a good trade costs as much as taking a bad one.
	skipBelow, fullFrom = 0.35, 0.6
	// liftFrom is above skipBelow, so that a stray paper trade cannot restart a strategy.
	liftFrom = 0.5

	// tradesToSkip lets a new strategy have a bad start, and tradesForFull keeps a lucky one from counting.
	tradesToSkip, tradesForFull = 10, 20
	// leastWeight is the faded weight, in trades, under which a record says nothing either way.
	leastWeight = 5
	// tradesToKnow is how often a symbol or a direction must be traded before the strategy's wider record is applied to it.
	tradesToKnow = 5
	// A strategy that has traded broadSymbols symbols is taken to choose them
	// freely, so a new symbol is nothing unusual for it.
	broadSymbols = 5
	// R is self-reported, so full size also needs profits of leastProfitFactor times the losses. That is well
	// under 1, so that a strategy which has recovered need not first win everything back.
	leastProfitFactor = 0.5
)

// weigh gives the verdict of the evidence alone.
func (r *record) weigh(cell edge.Cell, side edge.Side, now time.Time) Verdict {
	v := Verdict{Live: r.live.Assess(cell, side, now), Experience: r.live.Experience(cell)}
	v.WithSimulated = v.Live
	if r.withSimulated != nil {
		v.WithSimulated = r.withSimulated.Assess(cell, side, now)
	}

	finding := liveFinding(v.Live, v.Experience, side)
	switch {
	case v.WithSimulated.Trades == v.Live.Trades:
	case finding == NegativeEdge:
		if v.WithSimulated.Positive() >= liftFrom {
			finding = SimulatedGains
		}
	case probablyNegative(v.WithSimulated) && finding == PositiveEdge:
		finding = SimulatedDoubt
	case probablyNegative(v.WithSimulated):
		finding = SimulatedLosses
	}
	v.add(finding)
	return v
}

func liveFinding(estimate edge.Estimate, seen edge.Experience, side edge.Side) Finding {
	switch {
	case probablyNegative(estimate):
		return NegativeEdge
	case estimate.Trades < tradesForFull:
		return FewTrades
	case estimate.Weight < leastWeight:
		return StaleRecord
	case !knowsSymbol(seen):
		return NewSymbol
	case !knowsSide(seen, side):
		return NewDirection
	case estimate.Positive() < fullFrom:
		return UncertainEdge
	case estimate.Profit < leastProfitFactor*estimate.Loss:
		return LosingMoney
	default:
		return PositiveEdge
	}
}

func probablyNegative(estimate edge.Estimate) bool {
	return estimate.Trades >= tradesToSkip && estimate.Weight >= leastWeight && estimate.Positive() < skipBelow
}

// practice is the trades that count as practice for a setup: in any regime, and in its own.
func practice(seen edge.Experience) (anyRegime, inRegime edge.Count) {
	if seen.Symbols >= broadSymbols {
		return seen.Strategy, seen.Regime
	}
	return seen.Symbol, seen.Cell
}

func knowsSymbol(seen edge.Experience) bool { return knowsSide(seen, edge.Either) }

func knowsSide(seen edge.Experience, side edge.Side) bool {
	trades, _ := practice(seen)
	return trades.On(side) >= tradesToKnow
}
