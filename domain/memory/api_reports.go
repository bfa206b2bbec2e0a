package memory

import (
	"net/http"

	"github.com/ballast-desk/ballast/domain/op"
)

// GetStrategyPerformance reports each strategy's results.
var GetStrategyPerformance = op.Define[ReportInput, PerformanceOutput](op.Definition{
	Name:        "get_strategy_performance",
	Title:       "Strategy performance",
	Description: "Get each strategy's win rate, P&L, profit factor, and best and worst trade, over the book's whole history.",
	Scope:       op.ScopeMemory, Effect: op.Reads, Tool: true, Idempotent: true,
	Method: http.MethodGet, Path: "/performance",
})

// ReportInput chooses the trades of a report.
type ReportInput struct {
	op.InBook
	StrategyName string     `json:"strategy_name,omitempty" doc:"Only this strategy."`
	Symbol       string     `json:"symbol,omitempty" maxLength:"64" doc:"Only this instrument."`
	Provenance   Provenance `json:"provenance,omitempty" default:"live" enum:"live,paper,backtest,mock" doc:"The kind of trade to report on."`
}

// PerformanceOutput is the output of [GetStrategyPerformance].
type PerformanceOutput struct {
	Strategy          string                 `json:"strategy" doc:"The strategy asked for, or all."`
	Symbol            string                 `json:"symbol" doc:"The symbol asked for, or all."`
	Provenance        Provenance             `json:"provenance"`
	Currency          string                 `json:"currency"`
	TotalClosedTrades int                    `json:"total_closed_trades"`
	TradeCount        int                    `json:"trade_count" doc:"The same as total_closed_trades."`
	TotalPnL          op.Decimal             `json:"total_pnl"`
	Strategies        map[string]Performance `json:"strategies"`
	Message           string                 `json:"message,omitempty" doc:"Present only when no trade matches."`
}

// Performance is one strategy's results.
type Performance struct {
	TradeCount   int         `json:"trade_count"`
	Wins         int         `json:"wins"`
	Losses       int         `json:"losses"`
	WinRate      float64     `json:"win_rate" doc:"From 0 to 100."`
	TotalPnL     op.Decimal  `json:"total_pnl"`
	AvgPnL       op.Decimal  `json:"avg_pnl"`
	AvgWinner    op.Decimal  `json:"avg_winner" doc:"0 with no wins."`
	AvgLoser     op.Decimal  `json:"avg_loser" doc:"Negative, or 0 with no losses."`
	ProfitFactor *float64    `json:"profit_factor" doc:"Gross profit over gross loss. Null with no losses."`
	BestTrade    TradeResult `json:"best_trade"`
	WorstTrade   TradeResult `json:"worst_trade"`
}

// TradeResult is a trade's id and P&L.
type TradeResult struct {
	ID  string     `json:"id"`
	PnL op.Decimal `json:"pnl"`
}

// GetBehavioralAnalysis reports how each strategy is traded.
var GetBehavioralAnalysis = op.Define[ReportInput, BehaviorOutput](op.Definition{
	Name:        "get_behavioral_analysis",
	Title:       "Behavioural analysis",
	Description: "Get the habits of each strategy and symbol: how long winners and losers are held, how size varies, and risk against Kelly.",
	Scope:       op.ScopeMemory, Effect: op.Reads, Tool: true, Idempotent: true,
	Method: http.MethodGet, Path: "/behavior",
})

// BehaviorOutput is the output of [GetBehavioralAnalysis].
type BehaviorOutput struct {
	Status     string     `json:"status" enum:"ok,no_data"`
	Provenance Provenance `json:"provenance"`
	Count      int        `json:"count"`
	Behaviors  []Behavior `json:"behaviors"`
	Message    string     `json:"message,omitempty" doc:"Present only when no trade matches."`
}

// Behavior is how one strategy is traded in one symbol. A figure that the trades cannot give is null.
type Behavior struct {
	Strategy               string   `json:"strategy"`
	Symbol                 string   `json:"symbol"`
	AvgHoldWinners         *float64 `json:"avg_hold_winners" doc:"Seconds."`
	AvgHoldLosers          *float64 `json:"avg_hold_losers" doc:"Seconds."`
	DispositionRatio       *float64 `json:"disposition_ratio" doc:"avg_hold_winners over avg_hold_losers."`
	CutsWinnersEarly       bool     `json:"cuts_winners_early" doc:"Winners are held less than half as long as losers."`
	LotSizingVariance      *float64 `json:"lot_sizing_variance" doc:"The sample variance of lot_size."`
	KellyFractionSuggested *float64 `json:"kelly_fraction_suggested" doc:"A quarter of Kelly: the share of equity to risk on one trade. Needs 30 trades with pnl_r, and a loss."`
	KellySampleSize        int      `json:"kelly_sample_size" doc:"The trades with a pnl_r."`
	LotVsKellyRatio        *float64 `json:"lot_vs_kelly_ratio" doc:"The usual amount risked, as a share of present equity, over kelly_fraction_suggested."`
	SampleSize             int      `json:"sample_size"`
}

// GetAgentState reports a book's equity, drawdown and mood.
var GetAgentState = op.Define[StateInput, StateOutput](op.Definition{
	Name:        "get_agent_state",
	Title:       "Agent state",
	Description: "Get the book's equity, drawdown, streaks, confidence and risk appetite, and whether to trade normally, reduce size or stop.",
	Scope:       op.ScopeMemory, Effect: op.Reads, Tool: true, Idempotent: true,
	Method: http.MethodGet, Path: "/state",
})

// StateInput is the input of [GetAgentState].
type StateInput struct {
	op.InBook
}

// StateOutput is the output of [GetAgentState].
type StateOutput struct {
	Status string `json:"status" enum:"ok"`
	StateView
	Reason   string `json:"reason" doc:"Why this action, and what would change it."`
	Currency string `json:"currency"`
}

// StateView is a book's state at one moment.
type StateView struct {
	RecommendedAction Action     `json:"recommended_action" enum:"normal,reduce_size,stop_trading"`
	ConfidenceLevel   float64    `json:"confidence_level" doc:"From 0 to 1: a moving average of wins."`
	RiskAppetite      float64    `json:"risk_appetite" doc:"From 0.1 to 1."`
	DrawdownPct       float64    `json:"drawdown_pct" doc:"A fraction of the peak, from 0 to 1."`
	DrawdownLimit     float64    `json:"drawdown_limit" doc:"The fraction at which to stop."`
	CurrentEquity     op.Decimal `json:"current_equity"`
	PeakEquity        op.Decimal `json:"peak_equity"`
	ConsecutiveWins   int        `json:"consecutive_wins"`
	ConsecutiveLosses int        `json:"consecutive_losses"`
	CutsWinnersEarly  bool       `json:"cuts_winners_early" doc:"Winners are held less than half as long as losers."`
	TradeCount        int        `json:"trade_count" doc:"The live trades behind these figures."`
}
