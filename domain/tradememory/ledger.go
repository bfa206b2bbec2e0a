package tradememory

import (
	"cmp"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/desk"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// Remembered is the reply of remember_trade.
type Remembered struct {
	ledger.RememberTradeOutput
	Status       string   `json:"status" enum:"stored"`
	MemoryLayers []string `json:"memory_layers" doc:"What the trade fed: episodic, semantic, procedural, affective."`
}

var memoryLayers = map[ledger.Provenance][]string{
	ledger.Live:     {"episodic", "semantic", "procedural", "affective"},
	ledger.Paper:    {"episodic", "semantic", "procedural"},
	ledger.Backtest: {"episodic", "semantic", "procedural"},
	ledger.Mock:     {"episodic", "procedural"},
}

func remembered(_ ledger.RememberTradeInput, out ledger.RememberTradeOutput) Remembered {
	return Remembered{out, "stored", memoryLayers[out.Provenance]}
}

// Reflection is the reply of get_trade_reflection.
type Reflection struct {
	TradeID       string            `json:"trade_id"`
	Symbol        string            `json:"symbol"`
	Direction     ledger.Direction  `json:"direction"`
	Strategy      string            `json:"strategy"`
	Timestamp     time.Time         `json:"timestamp" doc:"The timestamp that was sent, else when the trade closed."`
	Reasoning     string            `json:"reasoning" doc:"The market context."`
	ExitPrice     op.Decimal        `json:"exit_price"`
	PnL           op.Decimal        `json:"pnl"`
	PnLR          *float64          `json:"pnl_r"`
	ExitReasoning *string           `json:"exit_reasoning" doc:"The reflection, as in lessons."`
	Lessons       *string           `json:"lessons" doc:"The reflection."`
	Grade         *string           `json:"grade" doc:"Always null."`
	MarketContext ReflectionContext `json:"market_context"`
	Tags          []string          `json:"tags"`
	Provenance    ledger.Provenance `json:"provenance"`
	Voided        bool              `json:"voided" doc:"A person struck the trade out: it counts for nothing."`
}

// ReflectionContext is the market around a trade.
type ReflectionContext struct {
	Description string     `json:"description"`
	EntryPrice  op.Decimal `json:"entry_price"`
	Regime      *string    `json:"regime"`
	ATRD1       *float64   `json:"atr_d1"`
}

func reflection(_ ledger.TradeRef, t ledger.TradeView) Reflection {
	return Reflection{
		TradeID: t.TradeID, Symbol: t.Symbol, Direction: t.Direction, Strategy: t.StrategyName,
		Timestamp: *cmp.Or(t.Timestamp, &t.ClosedAt), Reasoning: t.MarketContext,
		ExitPrice: t.ExitPrice, PnL: t.PnL, PnLR: t.PnLR, Lessons: op.OrNull(t.Reflection), ExitReasoning: op.OrNull(t.Reflection),
		MarketContext: ReflectionContext{Description: t.MarketContext, EntryPrice: t.EntryPrice, Regime: op.OrNull(t.ContextRegime), ATRD1: t.ContextATRD1},
		Tags:          t.Tags, Provenance: t.Provenance, Voided: t.Voided,
	}
}

// Performance is the reply of get_strategy_performance.
type Performance struct {
	Strategy string `json:"strategy" doc:"The strategy asked for, or all."`
	Symbol   string `json:"symbol" doc:"The symbol asked for, or all."`
	ledger.PerformanceOutput
	TradeCount int `json:"trade_count" doc:"The same as total_closed_trades."`
}

func performance(in ledger.ReportInput, out ledger.PerformanceOutput) Performance {
	return Performance{cmp.Or(strings.TrimSpace(in.StrategyName), "all"), cmp.Or(ledger.NormalSymbol(in.Symbol), "all"), out, out.TotalClosedTrades}
}

// Behavior is the reply of get_behavioral_analysis.
type Behavior struct {
	Status string `json:"status" enum:"ok,no_data"`
	Count  int    `json:"count"`
	ledger.BehaviorOutput
}

func behavior(_ ledger.ReportInput, out ledger.BehaviorOutput) Behavior {
	if len(out.Behaviors) == 0 {
		return Behavior{"no_data", 0, out}
	}
	return Behavior{"ok", len(out.Behaviors), out}
}

// State is the reply of get_agent_state.
type State struct {
	Status string `json:"status" enum:"ok"`
	ledger.StateOutput
}

func state(out ledger.StateOutput) State { return State{"ok", out} }

// Comparison is the reply of compare_books.
type Comparison struct {
	desk.Comparison
	Books []Standing `json:"books"`
}

// Standing is one book of a [Comparison].
type Standing struct {
	desk.Standing
	State State `json:"state" doc:"As get_agent_state."`
}

func comparison(_ op.None, out desk.Comparison) Comparison {
	books := make([]Standing, len(out.Books))
	for i, book := range out.Books {
		books[i] = Standing{book, state(book.State)}
	}
	return Comparison{out, books}
}
