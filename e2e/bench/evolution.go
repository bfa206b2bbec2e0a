package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/ballast-desk/ballast/domain/lab/backtest"
	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/lab/evolve"
	"github.com/ballast-desk/ballast/domain/lab/synthetic"
	"github.com/ballast-desk/ballast/domain/stats"
)

// lesserShare is how many times fewer runs a market with no target gets.
const lesserShare = 4

// habitat is a kind of market, which draws its particulars anew for each run.
type habitat struct {
	name   string
	market func(*rand.Rand) synthetic.Market
	// free waives the fees, which alone would sink most patterns that have no edge.
	free    bool
	hasEdge bool
	// target is the most percent of runs that may graduate without an edge, or the least that must with one.
	target float64
}

func fixedMarket(m synthetic.Market) func(*rand.Rand) synthetic.Market {
	return func(*rand.Rand) synthetic.Market { return m }
}

func threeHours(drift float64, clustered bool) func(*rand.Rand) synthetic.Market {
	return func(random *rand.Rand) synthetic.Market {
		first := random.IntN(24)
		return synthetic.Market{Drift: synthetic.InHours(drift, first, (first+1)%24, (first+2)%24), Clustered: clustered}
	}
}

// afterMove drifts with or against any move of more than a threshold over some bars, up and down alike.
func afterMove(back int, threshold, drift float64) func(*rand.Rand) synthetic.Market {
	return fixedMarket(synthetic.Market{Drift: func(_ time.Time, before *bars.Series) float64 {
		last := before.Len() - 1
		if last < back {
			return 0
		}
		switch move := before.Close[last]/before.Close[last-back] - 1; {
		case move > threshold:
			return drift
		case move < -threshold:
			return -drift
		default:
			return 0
		}
	}})
}

func afterHeavyVolume(_ time.Time, before *bars.Series) float64 {
	// One bar in 20 has this volume.
	const heavy, drift = 2276, 0.005
	if before.Len() > 0 && before.Volume[before.Len()-1] > heavy {
		return drift
	}
	return -drift / 19
}

func oneWeekday(random *rand.Rand) synthetic.Market {
	const drift = 0.001
	day := time.Weekday(random.IntN(7))
	return synthetic.Market{Drift: func(opens time.Time, _ *bars.Series) float64 {
		if opens.Weekday() == day {
			return drift
		}
		return -drift / 6
	}}
}

func endingWithTraining(random *rand.Rand) synthetic.Market {
	edge := threeHours(0.003, false)(random).Drift
	return synthetic.Market{Drift: func(opens time.Time, before *bars.Series) float64 {
		if before.Len() >= synthetic.Year*evolve.TrainingPercent/100 {
			return 0
		}
		return edge(opens, before)
	}}
}

var habitats = []habitat{
	{name: "A random walk", market: fixedMarket(synthetic.Market{}), target: 5},
	{name: "A random walk, no fees", market: fixedMarket(synthetic.Market{}), free: true, target: 5},
	{name: "Clustered volatility, no fees", market: fixedMarket(synthetic.Market{Clustered: true}), free: true},
	{name: "A walk that rises 0.03% a bar", market: fixedMarket(synthetic.Market{Drift: func(time.Time, *bars.Series) float64 { return 0.0003 }})},
	{name: "An edge that ends with the training bars", market: endingWithTraining},

	{name: "+0.3% in three hours running", market: threeHours(0.003, false), hasEdge: true, target: 80},
	{name: "+0.3% in any three hours", hasEdge: true, target: 80, market: func(random *rand.Rand) synthetic.Market {
		return synthetic.Market{Drift: synthetic.InHours(0.003, random.Perm(24)[:3]...)}
	}},
	{name: "-0.3% in three hours running, clustered volatility", market: threeHours(-0.003, true), hasEdge: true},
	{name: "+0.15% in three hours running", market: threeHours(0.0015, false), hasEdge: true},
	{name: "0.4% back after a bar of over 0.6%", market: afterMove(1, 0.006, -0.004), hasEdge: true},
	{name: "0.1% a bar onward after 2% in 12 bars", market: afterMove(12, 0.02, 0.001), hasEdge: true},
	{name: "+0.5% after the heaviest 5% of volume", market: fixedMarket(synthetic.Market{Drift: afterHeavyVolume}), hasEdge: true},
	{name: "+0.1% a bar on one day of the week", market: oneWeekday, hasEdge: true},
}

// outcomes are sums over runs.
type outcomes struct {
	graduated, confirmed, deflatedPassed int
	overfitting, loss                    float64
}

func measureEvolution(ctx context.Context, b *bench) error {
	// The search was tuned on seeds under seedStride, which --seed 0 repeats.
	first, cpuBefore, total := seedStride*b.Seed, ownCPU(), 0
	fmt.Printf("\nFive generations of 200 on %d hourly bars, with seeds from %d.\n", synthetic.Year, first)
	b.table("Market", "Runs", "Graduated", "95% interval", "Profitable on a new year", "Training DSR of 0.95", "Mean PBO", "Mean loss", "Target")
	for _, h := range habitats {
		runs := b.Evolutions
		if h.target == noTarget {
			runs = max(runs/lesserShare, 1)
		}
		var o outcomes
		for seed := range uint64(runs) {
			if err := h.evolveOnce(ctx, first+seed, &o); err != nil {
				return fmt.Errorf("%s, seed %d: %w", h.name, first+seed, err)
			}
		}
		total += runs
		percent := func(hits int) float64 { return 100 * float64(hits) / float64(runs) }
		goal, figure, confirmed := simulation{name: h.name, mostPercent: h.target}, percent(o.graduated), ""
		if h.hasEdge {
			goal, figure = simulation{name: h.name, leastPercent: h.target}, percent(o.confirmed)
			confirmed = fmt.Sprintf("%.1f%%", figure)
		}
		b.row(h.name, fmt.Sprint(runs), fmt.Sprintf("%.1f%%", percent(o.graduated)), wilson(o.graduated, runs), confirmed,
			fmt.Sprintf("%.1f%%", percent(o.deflatedPassed)), fmt.Sprintf("%.2f", o.overfitting/float64(runs)), fmt.Sprintf("%.2f", o.loss/float64(runs)),
			goal.hold(&b.report, figure))
	}
	fmt.Printf("\nA run took %s of CPU, with the making of its bars.\n", ms(milliseconds(ownCPU()-cpuBefore)/float64(total)))
	return nil
}

func (h habitat) evolveOnce(ctx context.Context, seed uint64, o *outcomes) error {
	config := evolve.Config{Generations: 5, Population: 200, Costs: usualCosts}
	if h.free {
		config.Costs = backtest.Costs{}
	}
	market := h.market(rand.New(rand.NewPCG(seed, seedStride)))
	result, err := evolve.Run(ctx, market.Bars(seed, synthetic.Year), evolve.Search{Seed: seed}, config)
	if err != nil {
		return err
	}
	if result.DeflatedSharpe == nil || result.Overfitting == nil {
		return fmt.Errorf("the run has no statistics: %s", result.Verdict)
	}
	o.overfitting, o.loss = o.overfitting+*result.Overfitting, o.loss+*result.OverfitLoss
	if *result.DeflatedSharpe >= stats.Confidence {
		o.deflatedPassed++
	}
	if len(result.Graduated) == 0 {
		return nil
	}
	o.graduated++
	// A graduate has found the edge only if it also pays on bars that the run never had.
	engine, err := backtest.New(market.Bars(^seed, synthetic.Year), backtest.Settings{Costs: config.Costs})
	if err != nil {
		return err
	}
	later, err := engine.Run(result.Graduated[0].Pattern)
	if later.TotalReturnPct > 0 {
		o.confirmed++
	}
	return err
}
