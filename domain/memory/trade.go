package memory

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
)

// MaxLead is how far ahead of the server a time may be: room for a broker's
// clock read in the wrong zone, and none for a mistyped date.
const MaxLead = 24 * time.Hour

// Facts are what was said of a trade, in normal form.
type Facts struct {
	Symbol     string
	Direction  Direction
	Strategy   string
	Provenance Provenance

	EntryPrice, ExitPrice, PnL         decimal.Decimal
	LotSize, Fees, MaxAdverseExcursion *decimal.Decimal
	PnLR, ATRD1                        *float64
	Confidence                         float64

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
	// Fingerprint identifies what was first supplied. A correction leaves it alone, so that a late retry is still known.
	Fingerprint []byte
	// Revision rises with each write to the book's trades. The store assigns it.
	Revision int64
}

// ClosedAt orders the trade, and is when it became known.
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

// Hold is how long the position was open, in seconds, or nil if either end is unknown.
func (f Facts) Hold() *decimal.Decimal { return HoldBetween(f.EntryAt, f.ExitAt) }

// HoldBetween is the seconds from entry to exit, or nil if either is.
func HoldBetween(entry, exit *time.Time) *decimal.Decimal {
	if entry == nil || exit == nil {
		return nil
	}
	return new(decimal.New(exit.UnixMicro()-entry.UnixMicro(), -6))
}

// R is the R multiple that statistics may use. One whose sign is not the P&L's is most
// often a loss sent as a size, or a 0 sent for "unknown": either would hide a loser.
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
	if f.PnL.IsPositive() && f.priceMovedAgainst() {
		notes = append(notes, "pnl is a profit although the price moved against the position, which only income such as funding explains; a loss has a negative pnl")
	}
	if f.EntryPrice.Sign() <= 0 || f.ExitPrice.IsNegative() {
		notes = append(notes, "a price is zero or negative, which few instruments allow")
	}
	return notes
}

func (f Facts) priceMovedAgainst() bool {
	if f.Direction == Short {
		return f.ExitPrice.GreaterThan(f.EntryPrice)
	}
	return f.ExitPrice.LessThan(f.EntryPrice)
}

// facts normalises the input, and checks what its tags cannot.
func (in TradeInput) facts(zone *time.Location, now time.Time) (f Facts, err error) {
	f = Facts{
		Symbol: NormalSymbol(in.Symbol), Direction: in.Direction, Strategy: strings.TrimSpace(in.StrategyName), Provenance: in.Provenance,
		EntryPrice: in.EntryPrice.Decimal, ExitPrice: in.ExitPrice.Decimal, PnL: in.PnL.Decimal,
		LotSize: in.LotSize.Optional(), Fees: in.Fees.Optional(), MaxAdverseExcursion: in.MaxAdverseExcursion.Optional(),
		PnLR: in.PnLR, ATRD1: in.ContextATRD1, Confidence: *in.Confidence,
		MarketContext: in.MarketContext, Regime: NormalRegime(in.ContextRegime), Reflection: in.Reflection,
	}
	if err := cmp.Or(oneLine("symbol", f.Symbol), oneLine("strategy_name", f.Strategy)); err != nil {
		return Facts{}, err
	}
	for _, tag := range in.Tags {
		if tag = strings.TrimSpace(tag); tag != "" && !slices.Contains(f.Tags, tag) {
			f.Tags = append(f.Tags, tag)
		}
	}
	if f.Timestamp, err = parsePastTime("timestamp", in.Timestamp, zone, now); err != nil {
		return Facts{}, err
	}
	if f.EntryAt, err = parsePastTime("entry_timestamp", in.EntryTimestamp, zone, now); err != nil {
		return Facts{}, err
	}
	if f.ExitAt, err = parsePastTime("exit_timestamp", in.ExitTimestamp, zone, now); err != nil {
		return Facts{}, err
	}
	field, end := "exit_timestamp", f.ExitAt
	if end == nil {
		field, end = "timestamp", f.Timestamp
	}
	if f.EntryAt != nil && end != nil && end.Before(*f.EntryAt) {
		return Facts{}, op.Invalid(field, "must not be before entry_timestamp (%s); got %s", f.EntryAt.Format(time.RFC3339Nano), end.Format(time.RFC3339Nano))
	}
	return f, nil
}

// oneLine refuses a name that would look like another when shown.
func oneLine(field, name string) error {
	if strings.ContainsFunc(name, unicode.IsControl) {
		return op.Invalid(field, "must be one line, with no tab or other control character; got %q", name)
	}
	return nil
}

func parsePastTime(field, text string, zone *time.Location, now time.Time) (*time.Time, error) {
	t, err := op.ParseOptionalTime(field, text, zone)
	if t != nil && t.After(now.Add(MaxLead)) {
		return nil, op.Invalid(field, "must be at most %.0f hours after now (%s); got %s", MaxLead.Hours(), now.Format(time.RFC3339), t.Format(time.RFC3339))
	}
	return t, err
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
		MarketContext: t.MarketContext, ContextRegime: t.Regime, Reflection: t.Reflection, Tags: t.Tags,
		Timestamp: t.Timestamp, EntryTimestamp: t.EntryAt, ExitTimestamp: t.ExitAt,
		ClosedAt: t.ClosedAt(), RecordedAt: t.RecordedAt, Corrected: t.Corrected, Voided: t.Voided,
	}
	if hold := t.Hold(); hold != nil {
		view.HoldSeconds = new(hold.InexactFloat64())
	}
	return view
}
