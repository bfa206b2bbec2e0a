package memory

import (
	"net/http"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

// RememberTrade stores a closed trade.
var RememberTrade = op.Define[RememberTradeInput, RememberTradeOutput](op.Definition{
	Name:  "remember_trade",
	Title: "Remember a trade",
	Description: "Store a closed trade with its context. It updates the book's beliefs, behaviour and state, and joins the audit chain. " +
		"Send a trade_id to make a retry harmless.",
	Scope: op.ScopeMemory, Effect: op.Writes, Tool: true,
	Method: http.MethodPost, Path: "/trades", Status: http.StatusCreated,
})

// UnstatedConfidence is the default of [TradeInput.Confidence]. A trade that has it cannot be taken to have stated one.
const UnstatedConfidence = 0.5

// TradeInput is what a caller says about a trade.
type TradeInput struct {
	Symbol              string      `json:"symbol" maxLength:"64" doc:"The instrument, such as XAUUSD. Stored in upper case."`
	Direction           Direction   `json:"direction" enum:"long,short" alias:"buy=long,sell=short" doc:"The side of the position."`
	EntryPrice          op.Decimal  `json:"entry_price" doc:"The price at entry."`
	ExitPrice           op.Decimal  `json:"exit_price" doc:"The price at exit."`
	PnL                 op.Decimal  `json:"pnl" doc:"Profit or loss in the book's currency, net of fees."`
	StrategyName        string      `json:"strategy_name" doc:"The strategy. Letter case matters."`
	MarketContext       string      `json:"market_context" minLength:"0" maxLength:"4000" doc:"The market at the time, in words. Recall matches on them."`
	PnLR                *float64    `json:"pnl_r,omitempty" minimum:"-10000" maximum:"10000" doc:"pnl divided by the amount risked: -1 is a full stop-out."`
	ContextRegime       string      `json:"context_regime,omitempty" maxLength:"64" doc:"The regime, such as trending_up, trending_down, ranging or volatile."`
	ContextATRD1        *float64    `json:"context_atr_d1,omitempty" minimum:"0" maximum:"1e15" doc:"The daily average true range, in price units."`
	Confidence          *float64    `json:"confidence,omitempty" default:"0.5" minimum:"0" maximum:"1" doc:"How sure you were at entry, from 0 to 1."`
	Reflection          string      `json:"reflection,omitempty" maxLength:"8000" doc:"What the trade taught."`
	MaxAdverseExcursion *op.Decimal `json:"max_adverse_excursion,omitempty" doc:"The furthest that the trade went against you."`
	Timestamp           string      `json:"timestamp,omitempty" doc:"When the trade happened, in ISO 8601. A time with no offset is in the book's zone. Defaults to now."`
	EntryTimestamp      string      `json:"entry_timestamp,omitempty" doc:"When it opened. With exit_timestamp, it gives the hold time."`
	ExitTimestamp       string      `json:"exit_timestamp,omitempty" doc:"When it closed. If sent, it dates the trade instead of timestamp."`
	LotSize             *op.Decimal `json:"lot_size,omitempty" minimum:"0" doc:"The position's size, in lots or units."`
	Fees                *op.Decimal `json:"fees,omitempty" doc:"The costs already taken out of pnl. A rebate is negative."`
	Tags                []string    `json:"tags,omitempty" maxItems:"20" maxLength:"64" doc:"Labels to find the trade by."`
	Provenance          Provenance  `json:"provenance,omitempty" default:"live" enum:"live,paper,backtest,mock" doc:"Only live trades move equity. Paper has real prices, mock invented ones."`
}

// RememberTradeInput is the input of [RememberTrade].
type RememberTradeInput struct {
	op.InBook
	TradeInput
	TradeID    string `json:"trade_id,omitempty" maxLength:"128" doc:"Your id for the trade, unique within the book. Made for you if absent."`
	DecisionID string `json:"decision_id,omitempty" doc:"The recall or check that informed the trade."`
}

// RememberTradeOutput is the output of [RememberTrade].
type RememberTradeOutput struct {
	MemoryID     string     `json:"memory_id" doc:"The trade's id."`
	Symbol       string     `json:"symbol"`
	Direction    Direction  `json:"direction"`
	Strategy     string     `json:"strategy"`
	Provenance   Provenance `json:"provenance"`
	StoredAt     time.Time  `json:"stored_at"`
	Status       string     `json:"status" enum:"stored"`
	MemoryLayers []string   `json:"memory_layers" doc:"What the trade fed: episodic, semantic, procedural, affective."`
	Notes        []string   `json:"notes" doc:"Anything that was accepted but looks like a mistake."`
	op.Receipt
}

// TradeView is a trade as it now stands. Its keys are those of [TradeInput].
type TradeView struct {
	TradeID             string      `json:"trade_id"`
	Symbol              string      `json:"symbol"`
	Direction           Direction   `json:"direction"`
	EntryPrice          op.Decimal  `json:"entry_price"`
	ExitPrice           op.Decimal  `json:"exit_price"`
	PnL                 op.Decimal  `json:"pnl"`
	StrategyName        string      `json:"strategy_name"`
	MarketContext       string      `json:"market_context"`
	PnLR                *float64    `json:"pnl_r"`
	ContextRegime       string      `json:"context_regime"`
	ContextATRD1        *float64    `json:"context_atr_d1"`
	Confidence          float64     `json:"confidence"`
	Reflection          string      `json:"reflection"`
	MaxAdverseExcursion *op.Decimal `json:"max_adverse_excursion"`
	Timestamp           *time.Time  `json:"timestamp"`
	EntryTimestamp      *time.Time  `json:"entry_timestamp"`
	ExitTimestamp       *time.Time  `json:"exit_timestamp"`
	LotSize             *op.Decimal `json:"lot_size"`
	Fees                *op.Decimal `json:"fees"`
	Tags                []string    `json:"tags"`
	Provenance          Provenance  `json:"provenance"`

	ClosedAt    time.Time `json:"closed_at" doc:"exit_timestamp, else timestamp, else recorded_at."`
	HoldSeconds *float64  `json:"hold_seconds"`
	RecordedAt  time.Time `json:"recorded_at"`
	Corrected   bool      `json:"corrected"`
	Voided      bool      `json:"voided"`
}

// ListTrades pages through a book's trades.
var ListTrades = op.Define[ListTradesInput, ListTradesOutput](op.Definition{
	Name:        "list_trades",
	Title:       "List trades",
	Description: "List a book's trades, the latest to close first, with the count and net P&L of all that match.",
	Scope:       op.ScopeMemory, Effect: op.Reads, Idempotent: true,
	Method: http.MethodGet, Path: "/trades",
})

// ListTradesInput is the input of [ListTrades].
type ListTradesInput struct {
	op.InBook
	op.Paging
	Symbol     string     `json:"symbol,omitempty" maxLength:"64"`
	Strategy   string     `json:"strategy,omitempty"`
	Direction  Direction  `json:"direction,omitempty" enum:"long,short" alias:"buy=long,sell=short"`
	Regime     string     `json:"regime,omitempty" maxLength:"64"`
	Provenance Provenance `json:"provenance,omitempty" enum:"live,paper,backtest,mock" doc:"Defaults to all four."`
	Outcome    Outcome    `json:"outcome,omitempty" enum:"win,loss,flat"`
	Tag        string     `json:"tag,omitempty" maxLength:"64"`
	Text       string     `json:"text,omitempty" doc:"Text to find in the id, context or reflection, in any letter case."`
	Start      string     `json:"start,omitempty" doc:"Closed at or after this ISO 8601 time or date."`
	End        string     `json:"end,omitempty" doc:"Closed before this time, or on or before this date."`
	Voided     Voided     `json:"voided,omitempty" default:"exclude" enum:"exclude,include,only"`
}

// ListTradesOutput is the output of [ListTrades].
type ListTradesOutput struct {
	Trades           []TradeView `json:"trades"`
	Count            int         `json:"count" doc:"The trades that match, on all pages."`
	NetPnL           op.Decimal  `json:"net_pnl" doc:"The sum over those of net_pnl_provenance that are not voided."`
	NetPnLProvenance Provenance  `json:"net_pnl_provenance" doc:"The provenance asked for, else live: real and simulated money are never added."`
	Currency         string      `json:"currency"`
	op.Page
}

// GetTrade returns a trade with its history.
var GetTrade = op.Define[TradeRef, GetTradeOutput](op.Definition{
	Name:        "get_trade",
	Title:       "Get a trade",
	Description: "Get a trade as it stands, what was known when it was recorded, and each change to it since.",
	Scope:       op.ScopeMemory, Effect: op.Reads, Idempotent: true,
	Method: http.MethodGet, Path: "/trades/{trade_id}",
})

// TradeRef names a trade.
type TradeRef struct {
	op.InBook
	TradeID string `json:"trade_id" maxLength:"128" doc:"The trade's id: the memory_id that remember_trade returned."`
}

// GetTradeOutput is the output of [GetTrade].
type GetTradeOutput struct {
	TradeView
	Currency string         `json:"currency"`
	Record   *RecordView    `json:"decision_record,omitempty" doc:"What was known when the trade was recorded. It never changes."`
	History  []HistoryEntry `json:"history" doc:"The trade's events, oldest first."`
}

// RecordView is the frozen part of a trade's decision record.
type RecordView struct {
	Belief   *BeliefView   `json:"belief,omitempty" doc:"Absent for a strategy's first trade in a symbol, and for mock trades."`
	State    StateView     `json:"state"`
	Decision *DecisionView `json:"decision,omitempty" doc:"The recall or check that informed the trade."`
}

// BeliefView is a Beta posterior that a strategy pays in a symbol.
type BeliefView struct {
	Proposition string  `json:"proposition"`
	Confidence  float64 `json:"confidence"`
	SampleSize  int     `json:"sample_size"`
}

// DecisionView is a recall or check that a trade cites.
type DecisionView struct {
	DecisionID string    `json:"decision_id"`
	Kind       string    `json:"kind"`
	MadeAt     time.Time `json:"made_at"`
	Inferred   bool      `json:"inferred" doc:"The trade named none: this was its token's last for the symbol."`
	ShownView
}

// ShownView is what a recall or check put before its caller.
type ShownView struct {
	Check    *CheckView    `json:"check,omitempty" doc:"The question and the verdict. Absent from a recall."`
	Trades   []CitedTrade  `json:"trades" doc:"The trades that were recalled."`
	Beliefs  []CitedBelief `json:"beliefs" doc:"The beliefs that were recalled."`
	Warnings []CitedTrade  `json:"warnings" doc:"The losses that were shown as warnings."`
}

// CitedTrade is a trade as a decision showed it.
type CitedTrade struct {
	TradeID    string     `json:"trade_id"`
	BookID     string     `json:"book_id,omitempty" doc:"Present only for a trade of another book."`
	Provenance Provenance `json:"provenance"`
	PnL        op.Decimal `json:"pnl" doc:"In the currency of the trade's own book."`
}

// CitedBelief is a belief as a decision showed it.
type CitedBelief struct {
	BeliefView
	Provenance Provenance `json:"provenance"`
}

// HistoryEntry is one event in a trade's life.
type HistoryEntry struct {
	Seq        int64        `json:"seq"`
	DataHash   string       `json:"data_hash"`
	Type       string       `json:"type" enum:"trade.recorded,trade.corrected,trade.voided,trades.imported,trades.voided"`
	RecordedAt time.Time    `json:"recorded_at"`
	ActorKind  op.ActorKind `json:"actor_kind"`
	MemberID   string       `json:"member_id"`
	TokenID    string       `json:"token_id"`
	Client     string       `json:"client"`
	Channel    op.Channel   `json:"channel"`
	Reason     string       `json:"reason,omitempty"`
	Changes    []Change     `json:"changes" doc:"What a correction changed."`
}

// Change is one field of a correction. An absent value is empty.
type Change struct {
	Field string `json:"field"`
	From  string `json:"from"`
	To    string `json:"to"`
}

// GetTradeReflection returns the reasoning and lessons of a trade.
var GetTradeReflection = op.Define[TradeRef, ReflectionOutput](op.Definition{
	Name:        "get_trade_reflection",
	Title:       "Get a trade's reflection",
	Description: "Get one trade's context, result and lessons, by its id.",
	Scope:       op.ScopeMemory, Effect: op.Reads, Tool: true, Idempotent: true,
	Method: http.MethodGet, Path: "/trades/{trade_id}/reflection",
})

// ReflectionOutput is the output of [GetTradeReflection].
type ReflectionOutput struct {
	TradeID       string            `json:"trade_id"`
	Symbol        string            `json:"symbol"`
	Direction     Direction         `json:"direction"`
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
	Provenance    Provenance        `json:"provenance"`
	Voided        bool              `json:"voided" doc:"A person struck the trade out: it counts for nothing."`
}

// ReflectionContext is the market around a trade.
type ReflectionContext struct {
	Description string     `json:"description"`
	EntryPrice  op.Decimal `json:"entry_price"`
	Regime      *string    `json:"regime"`
	ATRD1       *float64   `json:"atr_d1"`
}
