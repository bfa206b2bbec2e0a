package lab

import (
	"slices"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/lab/backtest"
	"github.com/ballast-desk/ballast/domain/lab/evolve"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/op"
)

// The types here are hashed into the chain: their JSON is a released format.

// eventDecimals leaves out the last bits of a statistic, which differ between processors.
const eventDecimals = 6

// benchValue is what a pattern was tried on.
type benchValue struct {
	Symbol      string     `json:"symbol"`
	Timeframe   string     `json:"timeframe"`
	Source      string     `json:"source"`
	BarsCount   int        `json:"bars_count"`
	FirstAt     op.Instant `json:"first_at"`
	LastAt      op.Instant `json:"last_at"`
	WarmUpBars  int        `json:"warm_up_bars"`
	BarsHash    string     `json:"bars_hash"`
	FeePct      float64    `json:"fee_pct"`
	SlippagePct float64    `json:"slippage_pct"`
}

type fitnessValue struct {
	Trades         int     `json:"trade_count"`
	Sharpe         float64 `json:"sharpe_ratio"`
	ReturnPct      float64 `json:"total_return_pct"`
	MaxDrawdownPct float64 `json:"max_drawdown_pct"`
	WinRate        float64 `json:"win_rate"`
}

type patternValue struct {
	ID      string       `json:"pattern_id"`
	Name    string       `json:"name"`
	Rules   string       `json:"rules"`
	Fitness fitnessValue `json:"fitness"`
}

type backtestValue struct {
	benchValue
	patternValue
}

type discoveryValue struct {
	benchValue
	Generator string         `json:"generator"`
	Model     string         `json:"model"`
	Seed      int64          `json:"seed"`
	Trials    int            `json:"trials"`
	Tokens    int64          `json:"tokens"`
	Patterns  []patternValue `json:"patterns"`
}

type runValue struct {
	benchValue
	Generator   string `json:"generator"`
	Seed        int64  `json:"seed"`
	Generations int    `json:"generations"`
	Population  int    `json:"population_size"`
}

type endedRunValue struct {
	runValue
	StartedAt       op.Instant      `json:"started_at"`
	Failure         string          `json:"failure,omitempty"`
	Model           string          `json:"model"`
	Tokens          int64           `json:"tokens"`
	GenerationsDone int             `json:"generations_done"`
	Trials          int             `json:"trials"`
	Eliminated      int             `json:"eliminated"`
	DeflatedSharpe  *float64        `json:"deflated_sharpe"`
	Overfitting     *float64        `json:"probability_of_overfitting"`
	OverfitLoss     *float64        `json:"probability_of_loss"`
	Finalists       []finalistValue `json:"finalists"`
}

type finalistValue struct {
	HypothesisID string `json:"hypothesis_id"`
	patternValue
	HoldOut        fitnessValue `json:"holdout_fitness"`
	DeflatedSharpe *float64     `json:"holdout_deflated_sharpe"`
	Graduated      bool         `json:"graduated"`
	Cause          string       `json:"elimination_cause,omitempty"`
}

func benchOf(s market.Summary, costs backtest.Costs) benchValue {
	return benchValue{
		Symbol: s.Symbol, Timeframe: string(s.Timeframe), Source: string(s.Source), BarsCount: s.BarsCount,
		FirstAt: op.At(s.StartDate), LastAt: op.At(s.EndDate), WarmUpBars: s.WarmUpBars, BarsHash: s.BarsHash,
		FeePct: costs.FeePct, SlippagePct: costs.SlippagePct,
	}
}

func fitnessOf(m backtest.Metrics) fitnessValue {
	return fitnessValue{
		Trades: m.TradeCount, Sharpe: rounded(m.SharpeRatio), ReturnPct: rounded(m.TotalReturnPct),
		MaxDrawdownPct: rounded(m.MaxDrawdownPct), WinRate: rounded(m.WinRate),
	}
}

func rounded(statistic float64) float64 {
	return decimal.NewFromFloat(statistic).Round(eventDecimals).InexactFloat64()
}

func roundedIfAny(statistic *float64) *float64 {
	if statistic == nil {
		return nil
	}
	return new(rounded(*statistic))
}

func backtestEvent(b Backtested) op.Event {
	return op.Event{Type: "pattern.backtested", SubjectID: b.BacktestID, Value: backtestValue{
		benchOf(b.Summary, b.Costs), patternValue{ID: b.PatternID, Name: b.PatternName, Rules: b.Rules, Fitness: fitnessOf(b.Metrics)},
	}}
}

func discoveryEvent(d Discovered) op.Event {
	value := discoveryValue{
		benchValue: benchOf(d.Summary, d.Costs), Generator: string(d.Generator), Model: d.Model, Seed: d.Seed,
		Trials: d.Trials, Tokens: d.Tokens, Patterns: make([]patternValue, len(d.Patterns)),
	}
	for i, p := range d.Patterns {
		value.Patterns[i] = patternValue{ID: p.ID, Name: p.Name, Rules: p.Rules(), Fitness: fitnessOf(d.Fitness[i].Training)}
	}
	return op.Event{Type: "patterns.discovered", SubjectID: d.DiscoveryID, Value: value}
}

func runValueOf(r Run) runValue {
	return runValue{benchValue: benchOf(r.Bars, r.Costs), Generator: string(r.Generator), Seed: r.Seed, Generations: r.Generations, Population: r.Population}
}

func startEvent(r Run) op.Event {
	return op.Event{Type: "evolution.started", SubjectID: r.ID, Value: runValueOf(r)}
}

// endEvent is evolution.completed, evolution.failed or evolution.cancelled.
func endEvent(r Run, eliminatedFinalists []evolve.Hypothesis) op.Event {
	o := r.Outcome
	value := endedRunValue{
		runValue: runValueOf(r), StartedAt: op.At(r.StartedAt), Failure: r.Failure, Model: o.Model, Tokens: o.Tokens,
		GenerationsDone: len(o.ByGeneration), Trials: o.Trials, Eliminated: o.TotalGraveyard,
		DeflatedSharpe: roundedIfAny(o.DeflatedSharpe), Overfitting: roundedIfAny(o.Overfitting), OverfitLoss: roundedIfAny(o.OverfitLoss),
		Finalists: []finalistValue{},
	}
	for _, h := range slices.Concat(o.Graduated, eliminatedFinalists) {
		value.Finalists = append(value.Finalists, finalistValue{
			HypothesisID: h.ID, patternValue: patternValue{ID: h.Pattern.ID, Name: h.PatternName, Rules: h.Pattern.Rules(), Fitness: fitnessOf(h.Training)},
			HoldOut: fitnessOf(*h.HoldOut), DeflatedSharpe: roundedIfAny(h.HoldOutDSR), Graduated: h.Status == evolve.Graduated, Cause: string(h.Cause),
		})
	}
	return op.Event{Type: "evolution." + string(r.Status), SubjectID: r.ID, Value: value}
}
