package prices

import (
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// Rule is a way to size trades.
type Rule struct {
	Name  string
	start func(Period) agent
}

// agent sizes a trade before it opens, from 0 to 1. It learns the result only of one that it took.
type agent interface {
	size(t trade) float64
	learn(t trade, size float64)
}

// Verdict obeys check_trade_legitimacy.
var Verdict = Rule{"The verdict", func(p Period) agent {
	return obedient{p, gate.NewReplay(op.Book{StartingEquity: decimal.NewFromInt(equity), DrawdownLimit: decimal.New(2, -1)})}
}}

// Simple are the rules that the verdict is compared with.
var Simple = []Rule{
	{"Always", func(Period) agent { return flat(1) }},
	{"Half size", func(Period) agent { return flat(0.5) }},
	{"Pause after stops", func(Period) agent { return &stopGuard{} }},
	{"Running total", func(Period) agent { return runningTotal{} }},
}

type flat float64

func (f flat) size(trade) float64 { return float64(f) }
func (flat) learn(trade, float64) {}

// stopGuard pauses the book after a cluster of stop-outs, in the manner of freqtrade's StoplossGuard.
type stopGuard struct {
	stops []int
	until int
}

func (g *stopGuard) size(t trade) float64 {
	if t.entry <= g.until {
		return 0
	}
	return 1
}

func (g *stopGuard) learn(t trade, _ float64) {
	const stops, withinBars, pauseBars = 4, 24, 12
	if !t.stopped {
		return
	}
	if g.stops = append(g.stops, t.exit); len(g.stops) >= stops && t.exit-g.stops[len(g.stops)-stops] < withinBars {
		g.until = t.exit + pauseBars
	}
}

// runningTotal takes a strategy's first 20 trades at half size, and the rest in full for as long as their sum in R is positive.
type runningTotal map[string]struct {
	trades int
	r      float64
}

func (totals runningTotal) size(t trade) float64 {
	switch total := totals[t.strategy]; {
	case total.trades < 20:
		return 0.5
	case total.r > 0:
		return 1
	default:
		return 0
	}
}

func (totals runningTotal) learn(t trade, _ float64) {
	total := totals[t.strategy]
	total.trades, total.r = total.trades+1, total.r+t.r
	totals[t.strategy] = total
}

// A full size risks 0.1% of the starting equity, so the book's drawdown limit is about 200R.
const fullRisk, equity = 10, 10_000

type obedient struct {
	Period
	gate *gate.Replay
}

func (o obedient) setup(t trade) gate.Setup {
	setup := gate.Setup{Strategy: t.strategy, Symbol: o.symbol, Regime: t.regime, Direction: ledger.Long}
	if t.side < 0 {
		setup.Direction = ledger.Short
	}
	return setup
}

func (o obedient) size(t trade) float64 {
	return o.gate.Legitimacy(o.setup(t), o.bars[t.entry].Time).Tier.Multiplier()
}

func (o obedient) learn(t trade, size float64) {
	setup := o.setup(t)
	o.gate.Trade(ledger.Trade{RecordedAt: o.bars[t.exit].Time.Add(time.Second), Facts: ledger.Facts{
		Strategy: setup.Strategy, Symbol: setup.Symbol, Regime: setup.Regime, Direction: setup.Direction, Provenance: ledger.Live,
		PnL: decimal.NewFromFloat(t.r * size * fullRisk).Round(2), PnLR: &t.r,
	}})
}
