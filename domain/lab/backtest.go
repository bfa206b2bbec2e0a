package lab

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	"github.com/ballast-desk/ballast/domain/lab/backtest"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/lab/pattern"
	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// maxListedTrades is about three megabytes of JSON.
	maxListedTrades = 10_000
	// curvePoints is about one for each pixel of a chart.
	curvePoints = 1000
)

// BacktestInput is a pattern and the bars to try it on.
type BacktestInput struct {
	Pattern json.RawMessage `json:"pattern_dict" doc:"{name, entry_condition: {direction: long|short, conditions: [{field, op, value}]}, exit_condition: {stop_loss_atr, take_profit_atr, trailing_stop_atr, max_holding_bars}, validity_conditions}. Every condition must hold. op is gt, gte, lt, lte, eq, neq, between or in. Fields include hour_utc, day_of_week, session, regime, atr_percentile, trend_12h_pct, rsi_14, adx_14, ema_20, sma_50 and bb_percent_b; an unknown one is answered with them all. A value may name another field."`
	Symbol  string          `json:"symbol,omitempty" default:"BTCUSDT" doc:"An uploaded symbol, or a Binance spot pair."`
	market.Window
	CostsInput
	IncludeTrades bool `json:"include_trades,omitempty" doc:"List the trades, up to the first 10,000."`
	IncludeCurve  bool `json:"include_curve,omitempty" doc:"Add up to 1,000 points of return and drawdown, for a chart."`
	// Again is set when a recorded backtest is only shown once more, as on its page in the console. No event is recorded then.
	Again bool `json:"-"`
}

// Backtested is how a pattern would have traded.
type Backtested struct {
	BacktestID  string `json:"backtest_id" doc:"The subject of its event in the audit chain."`
	PatternID   string `json:"pattern_id"`
	PatternName string `json:"pattern_name"`
	Rules       string `json:"rules" doc:"The pattern as it was understood."`
	backtest.Metrics
	BuyAndHold backtest.Metrics `json:"buy_and_hold" doc:"One unit held throughout, at the same costs."`
	backtest.Costs
	market.Summary
	Warnings []string          `json:"warnings"`
	Trades   *[]backtest.Trade `json:"trades,omitempty"`
	Curve    []backtest.Point  `json:"curve,omitempty"`
}

// Backtest trades one pattern on past bars.
var Backtest = op.Define[BacktestInput, Backtested](op.Definition{
	Name: "evolution_run_backtest", Title: "Backtest a pattern",
	Description: "Trade one pattern on past bars, after fees, beside buy-and-hold. A signal at a close fills at the next open. P&L is for one unit. A pattern that was tuned on these bars will look better than it is.",
	Scope:       op.ScopeLab, Effect: op.Records, Tool: true, Idempotent: true, OpenWorld: true, Staged: true, Heavy: true,
	Method: http.MethodPost, Path: "/lab/backtests",
})

func (s *Service) backtest(ctx context.Context, call *op.Call, in BacktestInput) (Backtested, error) {
	p, err := pattern.Parse(in.Pattern)
	if err != nil {
		return Backtested{}, inPattern(err)
	}
	out, err := s.simulate(ctx, call.Actor.TeamID, p, in)
	if err != nil {
		return Backtested{}, err
	}
	return op.Answer(ctx, call, func(context.Context) (Backtested, error) {
		if !in.Again {
			call.Record(backtestEvent(out))
		}
		return out, nil
	})
}

func (s *Service) simulate(ctx context.Context, teamID string, p pattern.Pattern, in BacktestInput) (Backtested, error) {
	loaded, endTurn, err := s.loadInTurn(ctx, teamID, in.Symbol, in.Window)
	if err != nil {
		return Backtested{}, err
	}
	defer endTurn()
	freeCore, err := s.turns.forCore(ctx)
	if err != nil {
		return Backtested{}, err
	}
	defer freeCore()
	engine, err := backtest.New(loaded.WithWarmUp, backtest.Settings{Costs: in.costs(), WarmUp: loaded.WarmUpBars})
	if err != nil {
		return Backtested{}, err
	}
	result, err := engine.Run(p)
	if err != nil {
		return Backtested{}, inPattern(err)
	}
	out := Backtested{
		BacktestID: op.NewID("backtest"), PatternID: p.ID, PatternName: p.Name, Rules: p.Rules(),
		Metrics: result.Metrics, BuyAndHold: result.BuyAndHold, Costs: in.costs(), Summary: loaded.Summary,
		Warnings: slices.Concat(loaded.Warnings, result.Warnings),
	}
	if in.IncludeTrades {
		out.Trades = new(append([]backtest.Trade{}, result.Trades[:min(len(result.Trades), maxListedTrades)]...))
		if len(result.Trades) > maxListedTrades {
			out.Warnings = append(out.Warnings, fmt.Sprintf("Only the first %d trades are listed. The figures cover all %d.", maxListedTrades, len(result.Trades)))
		}
	}
	if in.IncludeCurve {
		out.Curve = result.Curve.Points(curvePoints)
	}
	return out, nil
}

// loadInTurn gets bars in one of the team's turns, which the caller ends when it has done with them.
func (s *Service) loadInTurn(ctx context.Context, teamID, symbol string, window market.Window) (loaded market.Loaded, endTurn func(), err error) {
	if endTurn, err = s.turns.forTeam(ctx, teamID); err != nil {
		return loaded, nil, err
	}
	if loaded, err = s.Market.Load(ctx, teamID, symbol, window); err != nil {
		endTurn()
	}
	return loaded, endTurn, err
}

// inPattern names a pattern's fault by its whole path among the arguments.
func inPattern(err error) error {
	const argument = "pattern_dict"
	failure := *op.AsError(err)
	if failure.Field == "" {
		failure.Field = argument
	} else {
		failure.Field, failure.Message = argument+"."+failure.Field, argument+"."+failure.Message
	}
	return &failure
}
