package source

import (
	"context"
	"slices"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// Service plans and applies changes to a book's reports.
type Service struct {
	Store   Store
	History audit.History
	Ledger  *ledger.Service
}

// NewService returns a Service, which the ledger then tells of every trade that is remembered, corrected or voided.
func NewService(store Store, history audit.History, trades *ledger.Service) *Service {
	s := &Service{Store: store, History: history, Ledger: trades}
	trades.ReconcileWith(s)
	return s
}

var sameTrade = Cause{Code: Reconciled, Reason: "Another source tells of the same trade."}

// Remembering implements [ledger.Reconciler].
func (s *Service) Remembering(ctx context.Context, call *op.Call, trade ledger.Trade, ref string) func() (ledger.Move, error) {
	report := Report{Source: remembered, Key: "trade:" + trade.ID, Ref: ref, WantedID: trade.ID, Facts: trade.Facts}
	if call.Actor.Kind == op.Agent {
		report.TokenID = call.Actor.TokenID
	}
	w := s.newWorkset(call, 1)
	w.rows[trade.ID] = &trade
	finish := w.begin(ctx, Change{Put: []Report{report}, Fresh: true})
	return func() (ledger.Move, error) {
		plan, err := finish()
		if err != nil {
			return ledger.Move{}, err
		}
		_, err = s.Apply(ctx, call, plan, sameTrade)
		return plan.move(trade), err
	}
}

// Amended implements [ledger.Reconciler].
func (s *Service) Amended(ctx context.Context, call *op.Call, before, after ledger.Trade) error {
	w := s.newWorkset(call, 1)
	w.amended = &before
	if _, err := w.load(ctx, Query{TradeIDs: []string{before.ID}}); err != nil {
		return err
	}
	ruling := Ruling{Voided: after.Voided}
	if !after.Voided {
		ruling.Corrections = []Correction{newCorrection(op.NewID("correction"), before.Facts, after.Facts)}
	}
	for _, e := range w.entries {
		if e.tradeID == before.ID {
			e.ruling.adopt(ruling)
			e.touched = true
		}
	}
	return w.settle(ctx, sameTrade)
}

// settle matches the set again after its rulings changed, and stores what follows.
func (w *workset) settle(ctx context.Context, cause Cause) error {
	if err := w.mergeTouched(); err != nil {
		return err
	}
	if err := w.loadAround(ctx, 0); err != nil {
		return err
	}
	plan, err := w.plan(nil, "")
	if err == nil {
		_, err = w.Apply(ctx, w.call, plan, cause)
	}
	return err
}

// CatchUp matches the trades of a [Plan.Separate] plan with any that were recorded before its book was locked.
func (s *Service) CatchUp(ctx context.Context, call *op.Call, plan *Plan) error {
	span := plan.span
	if span.To.IsZero() {
		return nil
	}
	// A book's imports run one at a time, so no report of an import's rank can have been added meanwhile.
	recorded := slices.DeleteFunc(slices.Clone(plan.rivals), func(r Rank) bool { return r == ConfirmedTrade || r == ClaimedTrade })
	w := s.newWorkset(call, 0)
	symbols, err := w.load(ctx, Query{Rivals: recorded, Period: span})
	if err != nil || len(symbols) == 0 {
		return err
	}
	if symbols, _ = plan.set.related(symbols); len(symbols) == 0 {
		return nil
	}
	// Load the reports that were recorded meanwhile, so that only the plan's trades near them have to be read.
	if _, err := w.load(ctx, Query{Symbols: symbols, Ranks: recorded, Period: span}); err != nil {
		return err
	}
	return w.settle(ctx, sameTrade)
}

// Keys returns the stored keys that start with any of the prefixes, and perhaps others, in order.
func (s *Service) Keys(ctx context.Context, book op.Book, prefixes []string) ([]string, error) {
	keys, err := s.Store.KeysFrom(ctx, book.ID, prefixes)
	slices.Sort(keys)
	return slices.Compact(keys), err
}
