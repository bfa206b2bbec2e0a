package tradememory

import (
	"fmt"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// Record is a trade's decision record in export_audit_trail and in the JSON download.
// What was not supplied is null, never guessed.
type Record struct {
	RecordID            string            `json:"record_id" doc:"The trade's id, unique within its book."`
	Timestamp           time.Time         `json:"timestamp" doc:"The trade's own time: its timestamp, else its exit, else when it was recorded."`
	AgentID             string            `json:"agent_id" doc:"The id of the agent's token, or of the member who recorded the trade."`
	ModelVersion        string            `json:"model_version" doc:"The name that the calling program declared."`
	DecisionType        string            `json:"decision_type"`
	Symbol              string            `json:"symbol"`
	Direction           ledger.Direction  `json:"direction"`
	Strategy            string            `json:"strategy"`
	SignalSource        string            `json:"signal_source" doc:"The market context that was given."`
	ConfidenceScore     op.Decimal        `json:"confidence_score"`
	Market              MarketContext     `json:"market"`
	Memory              MemoryContext     `json:"memory"`
	Risk                RiskContext       `json:"risk"`
	EntryTimestamp      *time.Time        `json:"entry_timestamp"`
	ExitTimestamp       *time.Time        `json:"exit_timestamp"`
	ExitPrice           op.Decimal        `json:"exit_price"`
	ExitReason          *string           `json:"exit_reason" doc:"The reflection that was given."`
	PnL                 op.Decimal        `json:"pnl"`
	PnLR                *op.Decimal       `json:"pnl_r"`
	Fees                *op.Decimal       `json:"fees"`
	Currency            string            `json:"currency"`
	HoldDurationMinutes *int64            `json:"hold_duration_minutes" doc:"Whole minutes from entry to exit."`
	Provenance          ledger.Provenance `json:"provenance"`
	Tags                []string          `json:"tags"`
	BookID              string            `json:"book_id"`
	Seq                 int64             `json:"seq" doc:"The position of the trade's event in the chain."`
	RecordedAt          time.Time         `json:"recorded_at"`
	DataHash            string            `json:"data_hash" doc:"The SHA-256 of the event's bytes: the chain's content_hash, and verify_audit_hash's stored_hash."`
}

// MarketContext is the market at the decision. Only price, regime and atr_d1 can be supplied.
type MarketContext struct {
	Price        op.Decimal  `json:"price" doc:"The entry price."`
	Session      *string     `json:"session"`
	Regime       *string     `json:"regime"`
	ATRM5        *op.Decimal `json:"atr_m5"`
	ATRH1        *op.Decimal `json:"atr_h1"`
	ATRD1        *op.Decimal `json:"atr_d1"`
	SpreadPoints *int        `json:"spread_points"`
	EMAFastH1    *op.Decimal `json:"ema_fast_h1"`
	EMASlowH1    *op.Decimal `json:"ema_slow_h1"`
}

// MemoryContext is what the recall or check behind the trade had shown, and the belief held just before it.
type MemoryContext struct {
	DecisionID              *string  `json:"decision_id"`
	DecisionInferred        bool     `json:"decision_inferred" doc:"The trade named no decision, and this was its token's last for the symbol."`
	SimilarTrades           []string `json:"similar_trades" doc:"The ids of the trades shown, warnings last."`
	RelevantBeliefs         []string `json:"relevant_beliefs"`
	RecallCount             int      `json:"recall_count"`
	AntiResonanceApplied    bool     `json:"anti_resonance_applied" doc:"Losing trades were shown as warnings."`
	NegativeRatio           *float64 `json:"negative_ratio" doc:"The share of the trades shown that lost."`
	EvidenceSupportingCount int      `json:"evidence_supporting_count" doc:"Trades shown that won in this direction."`
	EvidenceOpposingCount   int      `json:"evidence_opposing_count" doc:"Trades shown that lost in this direction."`
	RecallConsonanceScore   *float64 `json:"recall_consonance_score" doc:"Supporting less opposing, over their sum: -1 to 1."`
	SuppressionRecommended  bool     `json:"suppression_recommended" doc:"The book's state said stop_trading."`
}

// RiskContext is the trade's size, and its book's state just before it was recorded.
type RiskContext struct {
	PositionSize      *op.Decimal   `json:"position_size"`
	RiskPerTrade      *op.Decimal   `json:"risk_per_trade" doc:"The amount risked, as pnl over pnl_r implies."`
	RiskPercent       *op.Decimal   `json:"risk_percent" doc:"That amount as a percentage of equity: 1 means 1%."`
	MaxLossPoints     *op.Decimal   `json:"max_loss_points"`
	Equity            op.Decimal    `json:"equity"`
	Drawdown          op.Decimal    `json:"drawdown" doc:"A fraction of the peak."`
	ConsecutiveLosses int           `json:"consecutive_losses"`
	RecommendedAction ledger.Action `json:"recommended_action"`
}

// RecordOf flattens a decision record.
func RecordOf(event trail.Record) Record {
	frozen, trade := event.Value, event.Value.Trade
	record := Record{
		RecordID: trade.TradeID, Timestamp: event.Timestamp(), AgentID: event.Actor.MemberID, ModelVersion: event.Actor.Client,
		DecisionType: "ENTRY", Symbol: trade.Symbol, Direction: trade.Direction, Strategy: trade.StrategyName,
		SignalSource: trade.MarketContext, ConfidenceScore: op.Dec(trade.Confidence),
		Market: MarketContext{Price: op.Dec(trade.EntryPrice), Regime: op.OrNull(trade.ContextRegime), ATRD1: op.OptionalDec(trade.ContextATRD1)},
		Memory: memoryContext(frozen), Risk: riskContext(frozen),
		EntryTimestamp: timeOf(trade.EntryTimestamp), ExitTimestamp: timeOf(trade.ExitTimestamp),
		ExitPrice: op.Dec(trade.ExitPrice), ExitReason: op.OrNull(trade.Reflection),
		PnL: op.Dec(trade.PnL), PnLR: op.OptionalDec(trade.PnLR), Fees: op.OptionalDec(trade.Fees), Currency: frozen.Currency,
		Provenance: trade.Provenance, Tags: append([]string{}, trade.Tags...),
		BookID: *event.BookID, Seq: event.Seq, RecordedAt: event.RecordedAt.Time, DataHash: event.ContentHash,
	}
	if event.Actor.Kind != op.Person {
		record.AgentID = event.Actor.TokenID
	}
	if seconds := ledger.HoldBetween(record.EntryTimestamp, record.ExitTimestamp); seconds != nil {
		record.HoldDurationMinutes = new(seconds.IntPart() / 60)
	}
	return record
}

func memoryContext(frozen ledger.DecisionRecord) MemoryContext {
	m := MemoryContext{SimilarTrades: []string{}, RelevantBeliefs: []string{}, SuppressionRecommended: frozen.State.Action == ledger.StopTrading}
	if belief := frozen.Belief; belief != nil && belief.Alpha.Add(belief.Beta).IsPositive() {
		m.RelevantBeliefs = append(m.RelevantBeliefs, beliefLine(belief.Proposition, belief.Alpha.Div(belief.Alpha.Add(belief.Beta)), belief.SampleSize))
	}
	decision := frozen.Decision
	if decision == nil {
		return m
	}
	m.DecisionID, m.DecisionInferred, m.AntiResonanceApplied = &decision.DecisionID, decision.Inferred, len(decision.Shown.Warnings) > 0
	for _, belief := range decision.Shown.Beliefs {
		if line := beliefLine(belief.Proposition, belief.Confidence, belief.SampleSize); !slices.Contains(m.RelevantBeliefs, line) {
			m.RelevantBeliefs = append(m.RelevantBeliefs, line)
		}
	}
	losers, seen := 0, map[[2]string]bool{}
	for _, shown := range slices.Concat(decision.Shown.Trades, decision.Shown.Warnings) {
		key := [2]string{shown.BookID, shown.TradeID}
		if seen[key] {
			continue
		}
		seen[key] = true
		m.SimilarTrades = append(m.SimilarTrades, shown.TradeID)
		if shown.PnL.IsNegative() {
			losers++
		}
		switch {
		case shown.Direction != frozen.Trade.Direction || shown.Provenance == ledger.Mock:
		case shown.PnL.IsPositive():
			m.EvidenceSupportingCount++
		case shown.PnL.IsNegative():
			m.EvidenceOpposingCount++
		}
	}
	m.RecallCount = len(m.SimilarTrades)
	m.NegativeRatio = ratio(losers, m.RecallCount)
	m.RecallConsonanceScore = ratio(m.EvidenceSupportingCount-m.EvidenceOpposingCount, m.EvidenceSupportingCount+m.EvidenceOpposingCount)
	return m
}

func beliefLine(proposition string, confidence decimal.Decimal, trades int) string {
	return fmt.Sprintf("%s (confidence %s, n=%d)", proposition, confidence.StringFixed(2), trades)
}

// derivedPlaces is the precision of a record's quotients: enough for an amount in bitcoin.
const derivedPlaces = 8

func riskContext(frozen ledger.DecisionRecord) RiskContext {
	trade, state := frozen.Trade, frozen.State
	risk := RiskContext{
		PositionSize: op.OptionalDec(trade.LotSize), Equity: op.Dec(state.Equity), Drawdown: op.Dec(state.Drawdown),
		ConsecutiveLosses: state.ConsecutiveLosses, RecommendedAction: state.Action,
	}
	if trade.PnLR == nil || trade.PnLR.Sign()*trade.PnL.Sign() <= 0 {
		return risk
	}
	risked := trade.PnL.DivRound(*trade.PnLR, derivedPlaces)
	risk.RiskPerTrade = new(op.Dec(risked))
	// The equity is the live book's: it says nothing of a simulated trade's size.
	if trade.Provenance == ledger.Live && state.Equity.IsPositive() {
		risk.RiskPercent = new(op.Dec(risked.Shift(2).DivRound(state.Equity, derivedPlaces)))
	}
	return risk
}

func ratio(part, whole int) *float64 {
	if whole == 0 {
		return nil
	}
	return new(float64(part) / float64(whole))
}

func timeOf(instant *op.Instant) *time.Time {
	if instant == nil {
		return nil
	}
	return &instant.Time
}
