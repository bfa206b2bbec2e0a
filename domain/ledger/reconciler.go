package ledger

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/op"
)

// Reconciler makes a trade count once when other sources report it too. Package source implements it.
type Reconciler interface {
	// Remembering is called before a remembered trade is stored, so that its query shares that round trip. ref is the
	// caller's own id for the trade, if any. The function is called once the trade and its event are recorded, and returns what it did to the book.
	Remembering(ctx context.Context, call *op.Call, trade Trade, ref string) func() (Move, error)
	// Amended is called once a person's correction or void is stored and recorded.
	Amended(ctx context.Context, call *op.Call, before, after Trade) error
}

// ReconcileWith sets the reconciler. Call it before the Service is in use.
func (s *Service) ReconcileWith(reconciler Reconciler) { s.reconciler = reconciler }

// soleSource is the reconciler of a ledger that has only remembered trades.
type soleSource struct{}

func (soleSource) Remembering(_ context.Context, _ *op.Call, trade Trade, _ string) func() (Move, error) {
	return func() (Move, error) { return Move{Added: []Trade{trade}}, nil }
}

func (soleSource) Amended(context.Context, *op.Call, Trade, Trade) error { return nil }

// FirstFacts returns a trade's facts as they were first recorded.
func (s *Service) FirstFacts(ctx context.Context, book op.Book, id string) (Facts, error) {
	links, err := s.tradeEvents(ctx, book, id)
	if err != nil {
		return Facts{}, err
	}
	event, err := audit.Link{Seq: links[0].Seq, Body: links[0].Document()}.Event()
	if err != nil {
		return Facts{}, err
	}
	var record DecisionRecord
	if err := json.Unmarshal(event.Value, &record); err != nil {
		return Facts{}, fmt.Errorf("decode the value of event %d: %w", event.Seq, err)
	}
	return record.Trade.facts(), nil
}

func (v TradeValue) facts() Facts {
	measure := func(d *decimal.Decimal) *float64 {
		if d == nil {
			return nil
		}
		return new(d.InexactFloat64())
	}
	instant := func(at *op.Instant) *time.Time {
		if at == nil {
			return nil
		}
		return &at.Time
	}
	return Facts{
		Symbol: v.Symbol, Direction: v.Direction, Strategy: v.StrategyName, Provenance: v.Provenance,
		EntryPrice: v.EntryPrice, ExitPrice: v.ExitPrice, PnL: v.PnL, LotSize: v.LotSize, Fees: v.Fees, MaxAdverseExcursion: v.MaxAdverseExcursion,
		PnLR: measure(v.PnLR), ATRD1: measure(v.ContextATRD1), Confidence: v.Confidence.InexactFloat64(),
		PositionID: v.PositionID, StopLoss: v.StopLoss, Risk: v.Risk,
		MarketContext: v.MarketContext, Regime: v.ContextRegime, Reflection: v.Reflection, Tags: v.Tags,
		Timestamp: instant(v.Timestamp), EntryAt: instant(v.EntryTimestamp), ExitAt: instant(v.ExitTimestamp),
	}
}
