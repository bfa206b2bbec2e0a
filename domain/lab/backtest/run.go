package backtest

import (
	"time"

	"github.com/ballast-desk/ballast/domain/lab/pattern"
)

// Trade is for one unit. Its prices include slippage.
type Trade struct {
	Direction pattern.Direction `json:"direction"`
	EntryBar  int               `json:"entry_bar" doc:"Counted from 0, at the first bar of the period."`
	ExitBar   int               `json:"exit_bar"`
	EntryTime time.Time         `json:"entry_time"`
	ExitTime  time.Time         `json:"exit_time" doc:"When the bar of the exit opened."`

	EntryPrice  float64    `json:"entry_price"`
	ExitPrice   float64    `json:"exit_price"`
	Fees        float64    `json:"fees"`
	PnL         float64    `json:"pnl" doc:"Net of fees."`
	ReturnPct   float64    `json:"return_pct" doc:"pnl over the entry price and its fee."`
	HoldingBars int        `json:"holding_bars"`
	ExitReason  ExitReason `json:"exit_reason" enum:"stop_loss,take_profit,trailing_stop,max_holding_bars,end_of_data"`
	Ambiguous   bool       `json:"ambiguous" doc:"The exit bar touched the target as well as the stop."`
}

// Result is a whole backtest.
type Result struct {
	Metrics
	BuyAndHold Metrics
	Trades     []Trade
	Curve      Curve
	// Warnings are sentences on what the figures should not be trusted for.
	Warnings []string
}

// Run backtests one pattern. It fails only if the pattern is invalid for this timeframe.
func (e *Engine) Run(p pattern.Pattern) (Result, error) {
	rule, err := pattern.Compile(p, e.tested.Timeframe)
	if err != nil {
		return Result{}, err
	}
	held, traded := e.newSimulation(true), e.newSimulation(true)
	result := Result{BuyAndHold: held.buyAndHold()}
	// Counting the trades first costs less than growing a list of a million.
	result.Trades = make([]Trade, 0, traded.run(rule, nil).TradeCount)
	result.Metrics = traded.run(rule, func(p position) { result.Trades = append(result.Trades, e.trade(p, rule.Direction)) })
	result.Curve = newCurve(e.tested, traded.account.returns, held.account.returns)
	result.Warnings = e.warnings(rule, result, traded.account.ruined)
	return result, nil
}

// BuyAndHold buys one unit at the first open and sells it at the last close, paying the same costs.
func (e *Engine) BuyAndHold() Metrics { return e.newSimulation(false).buyAndHold() }

func (e *Engine) trade(p position, direction pattern.Direction) Trade {
	return Trade{
		Direction: direction, EntryBar: p.entryBar, ExitBar: p.exitBar,
		EntryTime: e.tested.OpenTime(p.entryBar), ExitTime: e.tested.OpenTime(p.exitBar),
		EntryPrice: p.entry, ExitPrice: p.exit, Fees: p.entryFee + p.exitFee,
		PnL: p.pnl(), ReturnPct: 100 * p.pnl() / p.stake(),
		HoldingBars: p.exitBar - p.entryBar + 1, ExitReason: p.reason, Ambiguous: p.ambiguous,
	}
}
