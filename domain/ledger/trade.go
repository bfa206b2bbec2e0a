package ledger

import (
	"cmp"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
)

// MaxLead is how far ahead of the server a time may be: room for a broker's
// clock read in the wrong zone, and none for a mistyped date.
const MaxLead = 24 * time.Hour

// Facts are what was said of a trade, in normal form.
//
// An API body, a hashed event and a row are separate types, so that changing one cannot change another by accident.
// A new fact therefore also goes in [TradeInput] and [TradeChanges], [TradeView], [TradeValue] and the store's
// table of columns. The tests in trade_test.go name any place that it is missing from.
type Facts struct {
	Symbol     string
	Direction  Direction
	Strategy   string
	Provenance Provenance

	EntryPrice, ExitPrice, PnL         decimal.Decimal
	LotSize, Fees, MaxAdverseExcursion *decimal.Decimal
	PnLR, ATRD1                        *float64
	Confidence                         float64

	// PositionID is shared by the trades that closed parts of one position.
	PositionID string
	// StopLoss is the position's first stop. Risk is the money that the quantity closed here would have lost
	// at that stop: [Facts.SetRisk] and [Facts.FollowStop] set it together with PnLR.
	StopLoss, Risk *decimal.Decimal

	MarketContext, Regime, Reflection string
	Tags                              []string

	Timestamp, EntryAt, ExitAt *time.Time
}

// Trade is a stored trade as it now stands.
type Trade struct {
	ID string
	Facts
	RecordedAt        time.Time
	Corrected, Voided bool
	// Confirmed means that a person's statement or feed tells of the trade. TokenID is the agent whose
	// trade it is, if that is known. Neither is part of the value that the audit chain holds.
	Confirmed bool
	TokenID   string
	// Hearsay marks an agent's live trade that nothing confirms, in a book that has a feed. The checks weigh it as they do a paper trade.
	// If it is a gain it is also Withheld, and then it is in no equity, tally or evidence. [Trade.SetHearsay] sets both.
	Hearsay, Withheld bool
	// Revised means that a change of its sources has rewritten the trade. It is no part of that value either.
	Revised bool
	// Fingerprint identifies what was first supplied. A correction leaves it alone, so that a late retry is still known.
	Fingerprint []byte
	// ChangeID names the write that last stored the trade. The store assigns it.
	ChangeID int64
}

// ClosedAt is the exit time, else the stated time, else when the trade was recorded. Trades are ordered by it.
func (t Trade) ClosedAt() time.Time {
	switch {
	case t.ExitAt != nil:
		return *t.ExitAt
	case t.Timestamp != nil:
		return *t.Timestamp
	default:
		return t.RecordedAt
	}
}

// HasOnlyDates reports whether the trade may have closed at any time of its day. One whose entry has a time of day is
// taken to have really closed at midnight, as trades on hourly bars often do.
func (t Trade) HasOnlyDates(zone *time.Location) bool {
	return IsDate(t.ClosedAt(), zone) && (t.EntryAt == nil || IsDate(*t.EntryAt, zone))
}

// ClosedBy is the latest that the trade may have closed. A replay must not see its result any earlier.
func (t Trade) ClosedBy(zone *time.Location) time.Time {
	if t.HasOnlyDates(zone) {
		return EndOfDate(t.ClosedAt(), zone)
	}
	return t.ClosedAt()
}

// Hold is how long the position was open, in seconds, or nil if either end is unknown.
func (f Facts) Hold() *decimal.Decimal { return HoldBetween(f.EntryAt, f.ExitAt) }

// HoldBetween is the seconds from entry to exit, or nil if either time is nil.
func HoldBetween(entry, exit *time.Time) *decimal.Decimal {
	if entry == nil || exit == nil {
		return nil
	}
	return new(decimal.New(exit.UnixMicro()-entry.UnixMicro(), -6))
}

// R is the R multiple that statistics may use. It is nil if its sign is not the P&L's: that is
// usually a loss sent without its minus, or a 0 sent for "unknown", and either would hide a loser.
func (f Facts) R() *float64 {
	if f.PnLR == nil || cmp.Compare(*f.PnLR, 0) != f.PnL.Sign() {
		return nil
	}
	return f.PnLR
}

// Outcome is the sign of the P&L.
func (f Facts) Outcome() Outcome {
	return [...]Outcome{Loss, Flat, Win}[f.PnL.Sign()+1]
}

// notes points out what is possible but more likely a mistake.
func (f Facts) notes() []string {
	var notes []string
	if f.PnLR != nil && f.R() == nil {
		notes = append(notes, "pnl_r does not have the sign of pnl, so it is stored but left out of every statistic; a loss has a negative pnl_r, and only a flat trade has 0")
	}
	if f.PnL.IsPositive() && f.gainFrom(f.EntryPrice, f.ExitPrice).IsNegative() {
		notes = append(notes, "pnl is a profit although the price moved against the position, which only income such as funding explains; a loss has a negative pnl")
	}
	if f.EntryPrice.Sign() <= 0 || f.ExitPrice.IsNegative() {
		notes = append(notes, "a price is zero or negative, which few instruments allow")
	}
	if note := f.stopNote(); note != "" {
		notes = append(notes, note)
	}
	return notes
}

// NormalSymbol is a symbol as it is stored: trimmed, in upper case.
func NormalSymbol(symbol string) string { return strings.ToUpper(strings.TrimSpace(symbol)) }

// NormalRegime is a regime as it is stored: "Trending Up" and "trending-up" are trending_up.
func NormalRegime(regime string) string {
	return strings.Join(strings.Fields(regimeSeparators.Replace(strings.ToLower(regime))), "_")
}

var regimeSeparators = strings.NewReplacer("-", " ", "_", " ")

// View is the trade as the API gives it.
func (t Trade) View() TradeView {
	view := TradeView{
		TradeID: t.ID, Symbol: t.Symbol, Direction: t.Direction, StrategyName: t.Strategy, Provenance: t.Provenance,
		EntryPrice: op.Dec(t.EntryPrice), ExitPrice: op.Dec(t.ExitPrice), PnL: op.Dec(t.PnL),
		LotSize: op.OptionalDec(t.LotSize), Fees: op.OptionalDec(t.Fees), MaxAdverseExcursion: op.OptionalDec(t.MaxAdverseExcursion),
		PnLR: t.PnLR, ContextATRD1: t.ATRD1, Confidence: t.Confidence,
		PositionID: t.PositionID, StopLoss: op.OptionalDec(t.StopLoss), Risk: op.OptionalDec(t.Risk), Confirmed: t.Confirmed, Withheld: t.Withheld,
		MarketContext: t.MarketContext, ContextRegime: t.Regime, Reflection: t.Reflection, Tags: t.Tags,
		Timestamp: t.Timestamp, EntryTimestamp: t.EntryAt, ExitTimestamp: t.ExitAt,
		ClosedAt: t.ClosedAt(), RecordedAt: t.RecordedAt, Corrected: t.Corrected, Voided: t.Voided,
	}
	if hold := t.Hold(); hold != nil {
		view.HoldSeconds = new(hold.InexactFloat64())
	}
	return view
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
	PositionID          string      `json:"position_id"`
	StopLoss            *op.Decimal `json:"stop_loss"`

	Risk        *op.Decimal `json:"risk" doc:"The money that was at risk to stop_loss, for the quantity that this trade closed."`
	Confirmed   bool        `json:"confirmed" doc:"A person's statement or feed tells of the trade."`
	Withheld    bool        `json:"withheld,omitempty" doc:"An agent's gain that the book's feed has not confirmed. It is in no equity or evidence."`
	ClosedAt    time.Time   `json:"closed_at" doc:"exit_timestamp, else timestamp, else recorded_at."`
	HoldSeconds *float64    `json:"hold_seconds"`
	RecordedAt  time.Time   `json:"recorded_at"`
	Corrected   bool        `json:"corrected"`
	Voided      bool        `json:"voided"`
}
