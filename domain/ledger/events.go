package ledger

import (
	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/op"
)

// The types of event. They, and the JSON of the values below, are a released
// format that golden files pin. Amounts and measures are strings; counts are numbers.
const (
	TradeRecorded       = "trade.recorded"
	TradeCorrected      = "trade.corrected"
	TradeVoided         = "trade.voided"
	AdjustmentRecorded  = "adjustment.recorded"
	AdjustmentCorrected = "adjustment.corrected"
	AdjustmentVoided    = "adjustment.voided"
	RecallAnswered      = "recall.answered"
)

// RecordsTrades reports whether events of this type add trades, and so carry the trades' decision records.
func RecordsTrades(eventType string) bool {
	return eventType == TradeRecorded || audit.AddsTrades(eventType)
}

// TradeValue is a trade's full value, under the key "trade" in each of its
// events. A row agrees with its latest event if [Trade.Value] encodes to the same JSON.
// A new field needs the option omitzero, so that released events and stored fingerprints keep their bytes.
type TradeValue struct {
	TradeID             string           `json:"trade_id"`
	Symbol              string           `json:"symbol"`
	Direction           Direction        `json:"direction"`
	StrategyName        string           `json:"strategy_name"`
	Provenance          Provenance       `json:"provenance"`
	EntryPrice          decimal.Decimal  `json:"entry_price"`
	ExitPrice           decimal.Decimal  `json:"exit_price"`
	PnL                 decimal.Decimal  `json:"pnl"`
	PnLR                *decimal.Decimal `json:"pnl_r"`
	LotSize             *decimal.Decimal `json:"lot_size"`
	Fees                *decimal.Decimal `json:"fees"`
	MaxAdverseExcursion *decimal.Decimal `json:"max_adverse_excursion"`
	Confidence          decimal.Decimal  `json:"confidence"`
	MarketContext       string           `json:"market_context"`
	ContextRegime       string           `json:"context_regime"`
	ContextATRD1        *decimal.Decimal `json:"context_atr_d1"`
	Reflection          string           `json:"reflection"`
	Tags                []string         `json:"tags"`
	Timestamp           *op.Instant      `json:"timestamp"`
	EntryTimestamp      *op.Instant      `json:"entry_timestamp"`
	ExitTimestamp       *op.Instant      `json:"exit_timestamp"`
	ClosedAt            op.Instant       `json:"closed_at"`
	StoredAt            op.Instant       `json:"stored_at"`
	Corrected           bool             `json:"corrected"`
	Voided              bool             `json:"voided"`
	PositionID          string           `json:"position_id,omitzero"`
	StopLoss            *decimal.Decimal `json:"stop_loss,omitzero"`
	Risk                *decimal.Decimal `json:"risk,omitzero"`
}

// Value is the trade as an event holds it.
func (t Trade) Value() TradeValue {
	return TradeValue{
		TradeID: t.ID, Symbol: t.Symbol, Direction: t.Direction, StrategyName: t.Strategy, Provenance: t.Provenance,
		EntryPrice: t.EntryPrice, ExitPrice: t.ExitPrice, PnL: t.PnL, PnLR: op.Exact(t.PnLR),
		LotSize: t.LotSize, Fees: t.Fees, MaxAdverseExcursion: t.MaxAdverseExcursion, Confidence: decimal.NewFromFloat(t.Confidence),
		MarketContext: t.MarketContext, ContextRegime: t.Regime, ContextATRD1: op.Exact(t.ATRD1),
		Reflection: t.Reflection, Tags: append([]string{}, t.Tags...),
		Timestamp: op.OptionalAt(t.Timestamp), EntryTimestamp: op.OptionalAt(t.EntryAt), ExitTimestamp: op.OptionalAt(t.ExitAt),
		ClosedAt: op.At(t.ClosedAt()), StoredAt: op.At(t.RecordedAt), Corrected: t.Corrected, Voided: t.Voided,
		PositionID: t.PositionID, StopLoss: t.StopLoss, Risk: t.Risk,
	}
}

// DecisionRecord is the value of trade.recorded: the trade, the belief and state from just before it, and the decision that it cites.
type DecisionRecord struct {
	Trade    TradeValue `json:"trade"`
	Currency string     `json:"currency"`
	// Belief is null for a cell's first trade, and for a mock trade.
	Belief   *BeliefValue `json:"belief"`
	State    StateValue   `json:"state"`
	Decision *Citation    `json:"decision"`
}

// Amendment is the value of trade.corrected and trade.voided.
type Amendment struct {
	Trade    TradeValue `json:"trade"`
	Currency string     `json:"currency"`
	// Replaces is the seq of the event that held the trade's value until now.
	Replaces int64  `json:"replaces"`
	Reason   string `json:"reason"`
}

// BeliefValue is a Beta(Alpha, Beta) posterior.
type BeliefValue struct {
	Proposition string          `json:"proposition"`
	Alpha       decimal.Decimal `json:"alpha"`
	Beta        decimal.Decimal `json:"beta"`
	SampleSize  int             `json:"sample_size"`
}

func (t Tally) belief() *BeliefValue {
	if t.Trades == 0 || t.Provenance == Mock {
		return nil
	}
	prior := millionths(Prior)
	// The proposition's wording is part of the released format.
	// It is only the hypothesis that alpha and beta weigh, and they do not measure money, so the API shows it as a question.
	return &BeliefValue{t.Strategy + " is profitable in " + t.Symbol, fromMillionths(prior + t.For), fromMillionths(prior + t.Against), t.Positions}
}

// StateValue is a book's risk state.
type StateValue struct {
	Action            Action          `json:"action"`
	Equity            decimal.Decimal `json:"equity"`
	Peak              decimal.Decimal `json:"peak"`
	Drawdown          decimal.Decimal `json:"drawdown"`
	DrawdownLimit     decimal.Decimal `json:"drawdown_limit"`
	Confidence        decimal.Decimal `json:"confidence"`
	RiskAppetite      decimal.Decimal `json:"risk_appetite"`
	ConsecutiveWins   int             `json:"consecutive_wins"`
	ConsecutiveLosses int             `json:"consecutive_losses"`
	CutsWinnersEarly  bool            `json:"cuts_winners_early"`
	Trades            int             `json:"trades"`
}

// Value is the state as an event holds it.
func (s State) Value(book op.Book) StateValue {
	return StateValue{
		Action: s.Action(book), Equity: s.Equity, Peak: s.Peak,
		Drawdown: decimal.NewFromFloat(Round(s.Drawdown())), DrawdownLimit: book.DrawdownLimit,
		Confidence: decimal.NewFromFloat(Round(s.Confidence)), RiskAppetite: decimal.NewFromFloat(Round(s.RiskAppetite(book))),
		ConsecutiveWins: s.ConsecutiveWins, ConsecutiveLosses: s.ConsecutiveLosses,
		CutsWinnersEarly: s.Holds.CutsWinnersEarly(), Trades: s.Trades,
	}
}

func (v StateValue) view() StateView {
	return StateView{
		RecommendedAction: v.Action, CurrentEquity: op.Dec(v.Equity), PeakEquity: op.Dec(v.Peak),
		DrawdownPct: v.Drawdown.InexactFloat64(), DrawdownLimit: v.DrawdownLimit.InexactFloat64(),
		ConfidenceLevel: v.Confidence.InexactFloat64(), RiskAppetite: v.RiskAppetite.InexactFloat64(),
		ConsecutiveWins: v.ConsecutiveWins, ConsecutiveLosses: v.ConsecutiveLosses,
		CutsWinnersEarly: v.CutsWinnersEarly, TradeCount: v.Trades,
	}
}

// Citation is the decision that informed a trade.
type Citation struct {
	DecisionID string     `json:"decision_id"`
	Kind       string     `json:"kind"`
	MadeAt     op.Instant `json:"made_at"`
	// Inferred means that the trade named none, and this was its token's last for the symbol.
	Inferred bool  `json:"inferred"`
	Shown    Shown `json:"shown"`
}

// Shown is what a decision put before its caller, in the order of the reply.
type Shown struct {
	Trades   []ShownTrade  `json:"trades"`
	Beliefs  []ShownBelief `json:"beliefs"`
	Warnings []ShownTrade  `json:"warnings"`
	BaseRate ShownBaseRate `json:"base_rate"`
	// Check is absent from a recall.
	Check *ShownCheck `json:"check,omitempty"`
}

// ShownTrade is a recalled trade.
type ShownTrade struct {
	TradeID string `json:"trade_id"`
	// BookID is present only for a trade of another book than the event's.
	BookID     string          `json:"book_id,omitempty"`
	Direction  Direction       `json:"direction"`
	Provenance Provenance      `json:"provenance"`
	PnL        decimal.Decimal `json:"pnl"`
	Score      decimal.Decimal `json:"score"`
}

// ShownBelief is a recalled belief.
type ShownBelief struct {
	Proposition string `json:"proposition"`
	// BookID is present only for a belief of another book than the event's.
	BookID     string          `json:"book_id,omitempty"`
	Provenance Provenance      `json:"provenance"`
	Confidence decimal.Decimal `json:"confidence"`
	SampleSize int             `json:"sample_size"`
	Drifting   bool            `json:"drifting"`
	Score      decimal.Decimal `json:"score"`
}

// ShownBaseRate is how the similar trades had turned out.
type ShownBaseRate struct {
	N      int              `json:"n"`
	NWithR int              `json:"n_with_r"`
	MeanR  *decimal.Decimal `json:"mean_r"`
	Low    *decimal.Decimal `json:"low"`
	High   *decimal.Decimal `json:"high"`
}

// RecallValue is the value of recall.answered, whose subject is the decision's id.
type RecallValue struct {
	Query QueryValue `json:"query"`
	Shown Shown      `json:"shown"`
}

// QueryValue is what a recall asked, with its defaults filled in.
type QueryValue struct {
	Symbol        string           `json:"symbol"`
	MarketContext string           `json:"market_context"`
	ContextRegime string           `json:"context_regime"`
	ContextATRD1  *decimal.Decimal `json:"context_atr_d1"`
	StrategyName  string           `json:"strategy_name"`
	MemoryTypes   []string         `json:"memory_types"`
	Limit         int              `json:"limit"`
	UseHybrid     bool             `json:"use_hybrid"`
	HybridAlpha   decimal.Decimal  `json:"hybrid_alpha"`
	Order         string           `json:"order"`
	AsOf          *op.Instant      `json:"as_of"`
	Scope         string           `json:"scope"`
}

// AdjustmentValue is the value of the adjustment events, whose occurred_at is the adjustment's time.
// In a correction or a void, the reason is why that was done.
type AdjustmentValue struct {
	Kind     AdjustmentKind  `json:"kind"`
	Amount   decimal.Decimal `json:"amount"`
	Currency string          `json:"currency"`
	Reason   string          `json:"reason"`
	// Replaces is the id of the entry that a correction voided.
	Replaces string `json:"replaces,omitempty"`
	ImportID string `json:"import_id,omitempty"`
	// Before is the book's state just before the event.
	Before StateValue `json:"state_before"`
}
