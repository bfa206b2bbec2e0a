package report

import (
	"net/http"
	"time"

	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/op"
)

// ReplayGate reports what following the gate would have done to a book.
var ReplayGate = op.Define[BookInput, Replay](op.Definition{
	Name:  "replay_gate",
	Title: "Replay the gate",
	Description: "Size each trade by what check_trade_legitimacy would have said when it opened, from the trades that had closed by then, " +
		"and compare the result with what happened. Trades of another provenance are replayed alone, as if they were live. It records nothing.",
	Scope: op.ScopeMemory, Effect: op.Reads, Idempotent: true, Heavy: true,
	Method: http.MethodGet, Path: "/reports/replay",
})

// Replay is the output of [ReplayGate].
type Replay struct {
	Coverage
	All         Effect     `json:"all"`
	AverageSize float64    `json:"average_size" doc:"The mean position multiplier, from 0 to 1."`
	EvenSizePnL op.Decimal `json:"even_size_pnl" doc:"What every trade at average_size would have made. The gate chose well only by what it made above this."`
	NoEntryTime int        `json:"no_entry_time" doc:"Trades judged at their timestamp or their close, since they have no entry_timestamp."`

	Actual Curve `json:"actual"`
	Gated  Curve `json:"gated" doc:"Its points are at the same moments as those of actual."`

	Verdicts   []VerdictEffect  `json:"verdicts" doc:"By tier, the largest size first, and then by count."`
	Strategies []StrategyEffect `json:"strategies" doc:"By difference, the highest first."`
	Avoided    []ResizedTrade   `json:"largest_avoided" doc:"The five largest losses avoided."`
	Missed     []ResizedTrade   `json:"largest_missed" doc:"The five largest profits missed."`
}

// Effect is what the gate would have done to some trades.
type Effect struct {
	TradeCount   int        `json:"trade_count"`
	ActualPnL    op.Decimal `json:"actual_pnl"`
	GatedPnL     op.Decimal `json:"gated_pnl"`
	LossAvoided  op.Decimal `json:"loss_avoided" doc:"Not negative."`
	ProfitMissed op.Decimal `json:"profit_missed" doc:"Not negative."`
	Difference   op.Decimal `json:"difference" doc:"gated_pnl less actual_pnl, which is loss_avoided less profit_missed."`
	LossesCut    int        `json:"losses_cut" doc:"The losers that were halved or skipped."`
	WinsCut      int        `json:"wins_cut" doc:"The winners that were halved or skipped."`
}

// VerdictEffect covers the trades that got one tier for one reason.
type VerdictEffect struct {
	Tier   gate.Tier    `json:"tier" enum:"full,reduced,skip"`
	Reason gate.Finding `json:"reason" doc:"The first finding that set the tier."`
	Effect
}

// StrategyEffect covers one strategy's trades.
type StrategyEffect struct {
	Name string `json:"name"`
	Effect
}

// ResizedTrade is a trade that the gate would have halved or skipped.
type ResizedTrade struct {
	TradeID      string       `json:"trade_id"`
	Symbol       string       `json:"symbol"`
	StrategyName string       `json:"strategy_name"`
	ClosedAt     time.Time    `json:"closed_at"`
	Tier         gate.Tier    `json:"tier" enum:"reduced,skip"`
	Reason       gate.Finding `json:"reason"`
	ActualPnL    op.Decimal   `json:"actual_pnl"`
	Difference   op.Decimal   `json:"difference"`
}
