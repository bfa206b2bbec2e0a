package gate

import (
	"net/http"
	"time"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/stream"
	"github.com/ballast-desk/ballast/domain/op"
)

// CheckLegitimacy asks what size a strategy's record has earned.
var CheckLegitimacy = op.Define[LegitimacyInput, LegitimacyOutput](op.Definition{
	Name:  "check_trade_legitimacy",
	Title: "Check legitimacy",
	Description: "Ask what size a strategy's record has earned in a symbol and regime: full, reduced or skip. " +
		"A halt, a probably negative edge or the book's drawdown overrides the score. pre_trade_brief includes this check.",
	Scope: op.ScopeGate, Effect: op.Records, Tool: true, Idempotent: true,
	Method: http.MethodPost, Path: "/legitimacy-checks",
})

// LegitimacyInput is the input of [CheckLegitimacy].
type LegitimacyInput struct {
	op.InBook
	StrategyName  string           `json:"strategy_name" doc:"The strategy, in any letter case."`
	Symbol        string           `json:"symbol,omitempty" maxLength:"64" doc:"The instrument. Without it, the answer is for all that the strategy trades."`
	CurrentRegime string           `json:"current_regime,omitempty" maxLength:"64" doc:"The regime now, such as trending_up, trending_down, ranging or volatile."`
	CurrentATRD1  *float64         `json:"current_atr_d1,omitempty" minimum:"0" maximum:"1e15" doc:"The daily average true range now. It is only recorded."`
	Direction     ledger.Direction `json:"direction,omitempty" enum:"long,short" alias:"buy=long,sell=short" doc:"The side. Without it, the answer is for the usual mix."`
	AsOf          string           `json:"as_of,omitempty" doc:"For a replay: an ISO 8601 time. Only what closed before it counts, and the answer clears no order."`
	ContextRegime string           `json:"context_regime,omitempty" maxLength:"64" doc:"Another name for current_regime."`
	ContextATRD1  *float64         `json:"context_atr_d1,omitempty" minimum:"0" maximum:"1e15" doc:"Another name for current_atr_d1."`
}

// Advice is what every check says of its verdict.
type Advice struct {
	PositionMultiplier float64    `json:"position_multiplier" doc:"Multiply the planned size by this: 1, 0.5 or 0."`
	Recommendation     string     `json:"recommendation" doc:"What to do, and why."`
	Reasons            []string   `json:"reasons" doc:"All that was found, starting with what decided the size."`
	LimitedBy          []Finding  `json:"limited_by" doc:"The codes of the findings that hold the size down. Empty at full size."`
	WouldChange        string     `json:"would_change" doc:"What would change the answer."`
	AsOf               *time.Time `json:"as_of,omitempty" doc:"Present only in a replay, which clears no order."`

	Derived *stream.Derived `json:"derived,omitempty" doc:"What the bars gave, in place of a regime or ATR that you did not send."`
}

// Evidence is the estimated edge behind a verdict.
type Evidence struct {
	Live          *Edge `json:"live,omitempty" doc:"From live trades. Absent if the strategy has none."`
	WithSimulated *Edge `json:"with_simulated,omitempty" doc:"From paper and backtest trades as well. Absent if the strategy has none."`
	SetupTrades   int   `json:"setup_trades" doc:"The strategy's live trades in this very symbol, regime and direction."`
}

// Edge is the estimated mean result of the next trade. Where trades have no pnl_r, 1R is the usual loss.
type Edge struct {
	MeanR               float64 `json:"mean_r" doc:"Shrunk toward the wider record and toward zero, so it is not the plain mean."`
	Low                 float64 `json:"low" doc:"The lower end of a 90% interval for mean_r."`
	High                float64 `json:"high" doc:"The upper end."`
	ProbabilityPositive float64 `json:"probability_positive" doc:"From 0 to 1."`
	StrategyTrades      int     `json:"strategy_trades" doc:"The strategy's positions, in any symbol and regime. One closed in parts counts once."`
	EffectiveTrades     float64 `json:"effective_trades" doc:"What they weigh after fading."`
}

// LegitimacyOutput is the output of [CheckLegitimacy].
type LegitimacyOutput struct {
	Tier Tier `json:"tier" enum:"full,reduced,skip"`
	Advice
	LegitimacyScore float64           `json:"legitimacy_score" doc:"From 0 to 1: the factors' weighted sum. It does not measure profit, so follow the tier."`
	Factors         LegitimacyFactors `json:"factors"`
	Evidence        Evidence          `json:"evidence"`
	Context         LegitimacyContext `json:"context"`
	DecisionID      string            `json:"decision_id" doc:"Pass this to remember_trade."`
}

// LegitimacyFactors each run from 0 to 1.
type LegitimacyFactors struct {
	SampleSufficiency float64 `json:"sample_sufficiency" doc:"How many live trades there are."`
	MemoryQuality     float64 `json:"memory_quality" doc:"How fresh they are."`
	RegimeConfidence  float64 `json:"regime_confidence" doc:"How many were in this regime."`
	StreakState       float64 `json:"streak_state" doc:"Falls with the book's losing streak."`
	DrawdownState     float64 `json:"drawdown_state" doc:"The share of the drawdown limit that is left."`
}

// LegitimacyContext is the question, and the counts behind the factors.
type LegitimacyContext struct {
	Symbol            string           `json:"symbol" doc:"Blank if the question named none."`
	Strategy          string           `json:"strategy"`
	Direction         ledger.Direction `json:"direction,omitempty"`
	Regime            *string          `json:"regime"`
	ATRD1             *float64         `json:"atr_d1"`
	WinRate           *float64         `json:"win_rate" doc:"From 0 to 1, of total_trades."`
	TotalTrades       int              `json:"total_trades" doc:"The strategy's live trades in the symbol, or in all if none was named."`
	RegimeTrades      int              `json:"regime_trades" doc:"Those in the regime, or 0 if none was given."`
	ConsecutiveLosses int              `json:"consecutive_losses"`
	DrawdownPct       float64          `json:"drawdown_pct" doc:"From 0 to 100."`
}

// ComputeQuality scores a proposed trade.
var ComputeQuality = op.Define[ProposalInput, QualityOutput](op.Definition{
	Name:  "compute_dqs",
	Title: "Decision quality",
	Description: "Score a proposed trade on regime, size, process, risk and history: go, caution or skip. " +
		"A halt, a limit, a probably negative edge, drawdown or an outsize lot overrides the score. pre_trade_brief includes this check.",
	Scope: op.ScopeGate, Effect: op.Records, Tool: true, Idempotent: true,
	Method: http.MethodPost, Path: "/quality-checks",
})

// ProposalInput is the input of [ComputeQuality], and most of [BriefInput].
type ProposalInput struct {
	op.InBook
	Symbol          string           `json:"symbol" maxLength:"64" doc:"The instrument."`
	StrategyName    string           `json:"strategy_name" doc:"The strategy, in any letter case."`
	Direction       ledger.Direction `json:"direction" enum:"long,short" alias:"buy=long,sell=short" doc:"The side of the position."`
	ProposedLotSize *float64         `json:"proposed_lot_size,omitempty" exclusiveMinimum:"0" maximum:"1e15" doc:"The planned size, in the unit of remember_trade's lot_size. Always send it: if it is left out, no size is judged."`
	EntryPrice      *op.Decimal      `json:"entry_price,omitempty" doc:"The price that you expect to enter at."`
	StopLoss        *op.Decimal      `json:"stop_loss,omitempty" doc:"The stop's price. With entry_price, the size is judged by what it would lose there."`
	MarketContext   string           `json:"market_context,omitempty" maxLength:"4000" doc:"The market now, in words. Name any event."`
	ContextRegime   string           `json:"context_regime,omitempty" maxLength:"64" doc:"The regime now, such as trending_up, trending_down, ranging or volatile."`
	ContextATRD1    *float64         `json:"context_atr_d1,omitempty" minimum:"0" maximum:"1e15" doc:"The daily average true range now, in price units."`
	AsOf            string           `json:"as_of,omitempty" doc:"For a replay: an ISO 8601 time. Only what closed before it counts, and the answer clears no order."`
	CurrentRegime   string           `json:"current_regime,omitempty" maxLength:"64" doc:"Another name for context_regime."`
	CurrentATRD1    *float64         `json:"current_atr_d1,omitempty" minimum:"0" maximum:"1e15" doc:"Another name for context_atr_d1."`
}

// QualityTier is a [Tier] as compute_dqs names it.
type QualityTier string

// The quality tiers.
const (
	Go          QualityTier = "go"
	Caution     QualityTier = "caution"
	QualitySkip QualityTier = "skip"
)

func (t Tier) asQuality() QualityTier {
	return map[Tier]QualityTier{Full: Go, Reduced: Caution, Skip: QualitySkip}[t]
}

// QualityOutput is the output of [ComputeQuality].
type QualityOutput struct {
	Tier QualityTier `json:"tier" enum:"go,caution,skip"`
	Advice
	DQSScore   float64        `json:"dqs_score" doc:"From 0 to 10: the factors' sum. The tier may be lower than it suggests."`
	Factors    QualityFactors `json:"factors"`
	Evidence   Evidence       `json:"evidence"`
	Context    QualityContext `json:"context"`
	DecisionID string         `json:"decision_id" doc:"Pass this to remember_trade."`
}

// QualityFactors are the parts of a quality score.
type QualityFactors struct {
	RegimeMatch       Factor `json:"regime_match"`
	PositionSizing    Factor `json:"position_sizing"`
	ProcessAdherence  Factor `json:"process_adherence"`
	RiskState         Factor `json:"risk_state"`
	HistoricalPattern Factor `json:"historical_pattern"`
}

// Factor is one part of a quality score.
type Factor struct {
	Score       float64 `json:"score" doc:"From 0 to 2. 1 means no evidence."`
	Max         float64 `json:"max"`
	Description string  `json:"description"`
}

// QualityContext is the proposal as it was understood.
type QualityContext struct {
	Symbol      string           `json:"symbol"`
	Strategy    string           `json:"strategy"`
	Direction   ledger.Direction `json:"direction"`
	ProposedLot *float64         `json:"proposed_lot"`
	LotGiven    bool             `json:"lot_given" doc:"If false, proposed_lot is null, and no size was judged."`
	EntryPrice  *op.Decimal      `json:"entry_price,omitempty"`
	StopLoss    *op.Decimal      `json:"stop_loss,omitempty"`
	Risk        *float64         `json:"risk,omitempty" doc:"The money that proposed_lot would lose at stop_loss. Absent if that is not known."`
	RiskPct     *float64         `json:"risk_pct,omitempty" doc:"The same as a share of equity, from 0 to 100."`
	Regime      *string          `json:"regime"`
	ATRD1       *float64         `json:"atr_d1"`
}
