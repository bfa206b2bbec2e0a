package backtest

import "github.com/ballast-desk/ballast/domain/stats"

// MaxProfitFactor is reported when there are gains and no losses to divide them by.
const MaxProfitFactor = 999

// Metrics are after costs, and always finite. Those of a pattern that never trades are all 0.
type Metrics struct {
	SharpeRatio          float64 `json:"sharpe_ratio" doc:"Annualised, from the account's return on every bar, flat bars included."`
	WinRate              float64 `json:"win_rate" doc:"From 0 to 1. A trade that breaks even is a loss."`
	ProfitFactor         float64 `json:"profit_factor" doc:"Gains over losses, at most 999."`
	TotalPnL             float64 `json:"total_pnl" doc:"For one unit, in the quote currency."`
	MaxDrawdownPct       float64 `json:"max_drawdown_pct" doc:"The account's deepest fall from a peak, at closes, from 0 to 100."`
	AvgTradePnL          float64 `json:"avg_trade_pnl"`
	AvgHoldingBars       float64 `json:"avg_holding_bars" doc:"Counting the entry bar and the exit bar."`
	Expectancy           float64 `json:"expectancy" doc:"Mean win times win rate, less mean loss times loss rate: the same as avg_trade_pnl."`
	TradeCount           int     `json:"trade_count"`
	ConsecutiveLossesMax int     `json:"consecutive_losses_max"`

	TotalReturnPct float64 `json:"total_return_pct" doc:"Of an account that puts all its equity into each trade."`
	TotalFees      float64 `json:"total_fees" doc:"For one unit. They are already out of total_pnl."`
	ExposurePct    float64 `json:"exposure_pct" doc:"The share of the bars with a position."`
	AmbiguousBars  int     `json:"ambiguous_bars" doc:"Bars that touched both the stop and the target, and were given to the stop."`
}

func (a *account) metrics(bars int, perYear float64) Metrics {
	if a.trades == 0 {
		return Metrics{}
	}
	trades, pnl := float64(a.trades), a.gains-a.losses
	ratio, _ := stats.Tally{N: bars, Sum: a.sum, Squares: a.squares}.Sharpe()
	m := Metrics{
		SharpeRatio:          stats.Annualise(ratio, perYear),
		WinRate:              float64(a.wins) / trades,
		TotalPnL:             pnl,
		MaxDrawdownPct:       100 * (1 - a.leastOfPeak),
		AvgTradePnL:          pnl / trades,
		AvgHoldingBars:       float64(a.barsHeld) / trades,
		Expectancy:           pnl / trades,
		TradeCount:           a.trades,
		ConsecutiveLossesMax: a.longestLosingRun,
		TotalReturnPct:       100 * (a.equity - 1),
		TotalFees:            a.fees,
		ExposurePct:          100 * float64(a.barsHeld) / float64(bars),
		AmbiguousBars:        a.ambiguous,
	}
	if a.gains > 0 {
		m.ProfitFactor = min(a.gains/a.losses, MaxProfitFactor)
	}
	return m
}
