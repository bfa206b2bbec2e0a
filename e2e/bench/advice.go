package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// adviceSeeds are run from seedStride times --seed. The estimate was tuned on seeds under seedStride.
	adviceSeeds, seedStride = 200, 1000

	adviceTrades, adviceStrategies = 1200, 3
	adviceRisk, adviceEquity       = 10, 10_000
)

// world says what each of the twelve cells truly pays.
type world struct {
	name string
	// edge is in R. Rank is the cell's place in an order that the seed shuffles.
	edge   func(strategy, regime, rank, trade int) float64
	score  measure
	target float64
	// withoutR records only the P&L, as an imported statement does.
	withoutR bool
	// win is what a winner pays in R, if not 2. A loser pays -1.
	win float64
}

// gains are sums of true edges: weighted by the advice, over every trade, and over those that an oracle would take.
type gains struct{ advised, always, oracle float64 }

// measure is a share, as its two parts, which are each summed over the seeds.
type measure struct {
	name  string
	parts func(gains) (got, of float64)
}

var (
	oraclesGain = measure{"Share of an oracle's gain", func(g gains) (float64, float64) { return g.advised - g.always, g.oracle - g.always }}
	profitKept  = measure{"Share of the profit kept", func(g gains) (float64, float64) { return g.advised, g.always }}
)

func goodIf(good bool, bad float64) float64 {
	if good {
		return 0.3
	}
	return bad
}

func halfAndHalf(_, _, rank, _ int) float64 { return goodIf(rank%2 == 0, -0.3) }

func modest(_, _, _, _ int) float64 { return 0.2 }

var worlds = []world{
	{name: "Six cells +0.3R, six -0.3R", edge: halfAndHalf, score: oraclesGain, target: 0.55},
	{name: "All +0.2R", edge: modest, score: profitKept, target: 0.90},
	{name: "All +0.3R; one strategy turns to -0.4R halfway", score: oraclesGain, target: 0.35,
		edge: func(strategy, _, _, trade int) float64 { return goodIf(strategy > 0 || trade < adviceTrades/2, -0.4) }},
	{name: "The first, with two good regimes in each strategy", score: oraclesGain,
		edge: func(strategy, regime, _, _ int) float64 { return goodIf((strategy+regime)%2 == 0, -0.3) }},
	{name: "The first, with no pnl_r", edge: halfAndHalf, score: oraclesGain, withoutR: true},
	{name: "All +0.2R, from one win of +11R in ten", edge: modest, score: profitKept, win: 11},
	{name: "All -0.2R", edge: func(_, _, _, _ int) float64 { return -0.2 }, score: oraclesGain},
}

// trial is one seed of one world.
type trial struct {
	legitimacy, brief gains
	// covered counts the 90% intervals that held the true edge, and tiers the verdicts of legitimacy.
	covered int
	tiers   map[gate.Tier]int
}

// measureAdvice follows the checks through simulated books. It calls the rules that the tools call, without a server.
func measureAdvice(ctx context.Context, b *bench) error {
	first := seedStride * b.Seed
	fmt.Printf("\nSeeds %d to %d. Each share is followed by its standard error.\n", first, first+adviceSeeds-1)
	b.table("World", "Measure", "check_trade_legitimacy", "pre_trade_brief", "Intervals that held the edge")
	for _, w := range worlds {
		var legitimacy, brief []gains
		covered := 0
		for seed := range uint64(adviceSeeds) {
			if err := ctx.Err(); err != nil {
				return err
			}
			t := w.run(first + seed)
			legitimacy, brief, covered = append(legitimacy, t.legitimacy), append(brief, t.brief), covered+t.covered
		}
		b.row(w.name, w.score.name, b.share(w, legitimacy), b.share(w, brief), fmt.Sprintf("%.0f%%", percentOfTrades(covered)))
	}

	noEdge, tiers := world{edge: func(_, _, _, _ int) float64 { return 0 }}, map[gate.Tier]int{}
	for seed := range uint64(adviceSeeds) {
		for tier, n := range noEdge.run(first + seed).tiers {
			tiers[tier] += n
		}
	}
	fmt.Printf("\nWith no edge anywhere, legitimacy says full %.0f%% of the time, reduced %.0f%% and skip %.0f%%.\n",
		percentOfTrades(tiers[gate.Full]), percentOfTrades(tiers[gate.Reduced]), percentOfTrades(tiers[gate.Skip]))
	return nil
}

func percentOfTrades(n int) float64 { return 100 * float64(n) / (adviceSeeds * adviceTrades) }

// run asks before each trade, and records its outcome whatever the advice.
func (w world) run(seed uint64) trial {
	random := rand.New(rand.NewPCG(seed, 7))
	ranks := random.Perm(adviceStrategies * len(regimes))
	replay := gate.NewReplay(op.Book{StartingEquity: decimal.NewFromInt(adviceEquity), DrawdownLimit: decimal.New(2, -1)})
	now, lot := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC), decimal.New(1, -1)
	t := trial{tiers: map[gate.Tier]int{}}
	for i := range adviceTrades {
		cell := random.IntN(len(ranks))
		strategy, regime := cell/len(regimes), cell%len(regimes)
		edge := w.edge(strategy, regime, ranks[cell], i)

		setup := gate.Setup{Strategy: strategies[strategy], Symbol: mainMarket.symbol, Regime: regimes[regime]}
		verdict := replay.Legitimacy(setup, now)
		t.legitimacy.add(verdict.Tier, edge)
		t.tiers[verdict.Tier]++
		if low, high := verdict.Live.Interval(); low < edge && edge < high {
			t.covered++
		}
		setup.Direction = ledger.Long
		t.brief.add(replay.Quality(gate.Proposal{Setup: setup, Lot: lot.InexactFloat64()}, now).Tier, edge)

		r := -1.0
		if win := cmp.Or(w.win, 2); random.Float64() < (edge+1)/(win+1) {
			r = win
		}
		facts := ledger.Facts{
			Strategy: setup.Strategy, Symbol: setup.Symbol, Regime: setup.Regime, Direction: ledger.Long, Provenance: ledger.Live,
			PnL: decimal.NewFromInt(int64(r) * adviceRisk), LotSize: &lot,
		}
		if !w.withoutR {
			facts.PnLR = &r
		}
		now = now.Add(time.Millisecond)
		replay.Trade(ledger.Trade{Facts: facts, RecordedAt: now})
	}
	return t
}

func (g *gains) add(tier gate.Tier, edge float64) {
	g.advised, g.always, g.oracle = g.advised+tier.Multiplier()*edge, g.always+edge, g.oracle+max(0, edge)
}

// share holds a world's score to its target, and returns the cell that shows both.
func (r *report) share(w world, seeds []gains) string {
	var got, of, squares float64
	for _, g := range seeds {
		part, whole := w.score.parts(g)
		got, of = got+part, of+whole
	}
	share := got / of
	for _, g := range seeds {
		part, whole := w.score.parts(g)
		squares += (part - share*whole) * (part - share*whole)
	}
	cell := fmt.Sprintf("%.3f ± %.3f", share, math.Sqrt(squares)/of)
	switch {
	case w.target == noTarget:
		return cell
	case share >= w.target:
		return fmt.Sprintf("%s (target %g)", cell, w.target)
	default:
		r.missed = append(r.missed, fmt.Sprintf("%s is %.3f, under %g", w.name, share, w.target))
		return fmt.Sprintf("%s (target %g, MISSED)", cell, w.target)
	}
}
