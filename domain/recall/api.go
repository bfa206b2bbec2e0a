package recall

import (
	"net/http"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/stream"
	"github.com/ballast-desk/ballast/domain/op"
)

// RecallMemories finds the trades and beliefs that bear on a market.
var RecallMemories = op.Define[RecallInput, RecallOutput](op.Definition{
	Name:  "recall_memories",
	Title: "Recall memories",
	Description: "Before a trade, find the past trades and beliefs that best fit the market now. Ranking favours good outcomes, " +
		"so also read warnings (losses that bear on your words, then the worst) and base_rate. Pass the decision_id to remember_trade.",
	Scope: op.ScopeMemory, Effect: op.Records, Tool: true, Idempotent: true,
	Method: http.MethodPost, Path: "/recalls",
})

// RecallInput is the input of [RecallMemories].
type RecallInput struct {
	op.InBook
	Symbol        string   `json:"symbol" maxLength:"64" doc:"The instrument, in any spelling. Others on its underlying are recalled too."`
	MarketContext string   `json:"market_context" minLength:"0" maxLength:"4000" doc:"The market now, in words. Name any event: contexts, reflections and tags are searched, with synonyms."`
	ContextRegime string   `json:"context_regime,omitempty" maxLength:"64" doc:"The regime now, such as trending_up, trending_down, ranging or volatile."`
	ContextATRD1  *float64 `json:"context_atr_d1,omitempty" minimum:"0" maximum:"1e15" doc:"The daily average true range now, in price units."`
	StrategyName  string   `json:"strategy_name,omitempty" doc:"Only this strategy."`
	MemoryTypes   []string `json:"memory_types,omitempty" enum:"episodic,semantic" doc:"Trades (episodic), beliefs (semantic), or by default both."`
	Limit         int      `json:"limit,omitempty" default:"10" minimum:"1" maximum:"500" doc:"The most memories to return."`
	UseHybrid     *bool    `json:"use_hybrid,omitempty" default:"true" doc:"Let the words of market_context count."`
	HybridAlpha   *float64 `json:"hybrid_alpha,omitempty" default:"0.3" minimum:"0" maximum:"1" doc:"The share of the score given to the words."`
	Order         string   `json:"order,omitempty" default:"outcome" enum:"outcome,losses_first" doc:"Favour good outcomes, or losses."`
	AsOf          string   `json:"as_of,omitempty" doc:"An ISO 8601 time. Hides all that closed after it."`
	Scope         string   `json:"scope,omitempty" default:"book" enum:"book,team" doc:"team searches every book, and needs the team scope."`
}

// Types are the kinds of memory that were asked for, sorted and each once.
func (in RecallInput) Types() []string {
	if len(in.MemoryTypes) == 0 {
		return []string{ledger.Episodic, ledger.Semantic}
	}
	return slices.Compact(slices.Sorted(slices.Values(in.MemoryTypes)))
}

// RecallOutput is the output of [RecallMemories].
type RecallOutput struct {
	TradesSearched int             `json:"trades_searched" doc:"The trades that were ranked."`
	AffectiveState AffectiveState  `json:"affective_state"`
	Memories       []Memory        `json:"memories"`
	Warnings       []Memory        `json:"warnings" doc:"The losses that bear on the words, in any instrument if they share an event. Then the worst similar ones, by severity."`
	BaseRate       BaseRate        `json:"base_rate" doc:"Of the trades in a like market that bear on the words or, if none do, of all in a like market."`
	WiderRate      *BaseRate       `json:"wider_rate,omitempty" doc:"Of all trades in a like market. Present only if the words narrowed base_rate."`
	Derived        *stream.Derived `json:"derived,omitempty" doc:"What the bars gave, in place of a regime or ATR that you did not send."`
	DecisionID     string          `json:"decision_id" doc:"Pass this to remember_trade."`
}

// AffectiveState is the part of the book's state that colours recall.
type AffectiveState struct {
	DrawdownState     float64 `json:"drawdown_state" doc:"A fraction of the peak, from 0 to 1."`
	ConsecutiveLosses int     `json:"consecutive_losses"`
}

// Memory is a recalled trade or belief.
type Memory struct {
	MemoryID   string            `json:"memory_id"`
	MemoryType string            `json:"memory_type" enum:"episodic,semantic"`
	Score      float64           `json:"score"`
	Strategy   string            `json:"strategy"`
	Symbol     string            `json:"symbol" doc:"It may be another instrument on the same underlying or, in a warning, on any."`
	Confidence float64           `json:"confidence" doc:"A trade's stated confidence, or a belief's posterior mean."`
	Provenance ledger.Provenance `json:"provenance"`
	Book       string            `json:"book"`
	Currency   string            `json:"currency"`
	ClosedAt   time.Time         `json:"closed_at" doc:"When the trade, or the belief's latest, closed."`

	Direction     ledger.Direction `json:"direction,omitempty"`
	PnL           *op.Decimal      `json:"pnl" doc:"Null for a belief."`
	PnLR          *float64         `json:"pnl_r"`
	LotSize       *op.Decimal      `json:"lot_size"`
	Reflection    *string          `json:"reflection"`
	MarketContext string           `json:"market_context,omitempty"`
	Regime        string           `json:"regime,omitempty"`
	Tags          []string         `json:"tags,omitempty"`
	Relevance     float64          `json:"relevance,omitempty" doc:"Present if the trade bears on the words. It compares only within one answer."`
	// Topic is equal for the memories of one answer that bear on the same part of the question.
	Topic    int     `json:"-"`
	Severity float64 `json:"severity,omitempty" doc:"In a warning: the size of the loss times its similarity."`

	Proposition string `json:"proposition,omitempty" doc:"What the belief's trades made or lost, and how many they are."`
	SampleSize  int    `json:"sample_size,omitempty"`
	Drifting    bool   `json:"drifting,omitempty" doc:"The belief's last 20 trades disagree with it."`

	Derived *stream.Derived `json:"derived,omitempty" doc:"What the bars gave, in place of a regime or ATR that the trade does not state."`

	Components   Components   `json:"components"`
	ContextDrift ContextDrift `json:"context_drift"`
}

// Components are the parts of a score: (1 - alpha) x owm_score + alpha x vector_sim.
type Components struct {
	Q         *float64 `json:"Q,omitempty" doc:"The quality of the outcome."`
	Loss      *float64 `json:"Loss,omitempty" doc:"Takes the place of Q under losses_first."`
	Sim       float64  `json:"Sim" doc:"The likeness of regime and ATR."`
	Rec       float64  `json:"Rec" doc:"Recency."`
	Conf      float64  `json:"Conf" doc:"Confidence."`
	Aff       float64  `json:"Aff" doc:"The pull of the book's state."`
	VectorSim *float64 `json:"vector_sim,omitempty" doc:"The likeness of the words."`
	OWMScore  *float64 `json:"owm_score,omitempty" doc:"Q x Sim x Rec x Conf x Aff."`
	Alpha     *float64 `json:"alpha,omitempty"`
}

// ContextDrift is how far a memory's market lies from the one asked about.
type ContextDrift struct {
	DeltaS  float64 `json:"delta_s" doc:"From 0, the same, to 1."`
	Zone    string  `json:"zone" enum:"safe,transit,risk,danger"`
	Warning *string `json:"warning"`
}

// BaseRate is how some similar trades turned out, whatever their rank.
type BaseRate struct {
	N          int              `json:"n" doc:"The similar trades."`
	NWithR     int              `json:"n_with_r" doc:"Those with a pnl_r. Only they enter mean_r."`
	Wins       int              `json:"wins"`
	Losses     int              `json:"losses"`
	MeanR      *float64         `json:"mean_r"`
	Low        *float64         `json:"low" doc:"The lower end of a 95% interval for mean_r. Null until two results differ."`
	High       *float64         `json:"high" doc:"The upper end."`
	Provenance ProvenanceCounts `json:"provenance" doc:"n, by kind of trade."`
}

// ProvenanceCounts counts the trades that can be evidence.
type ProvenanceCounts struct {
	Live     int `json:"live"`
	Paper    int `json:"paper"`
	Backtest int `json:"backtest"`
}
