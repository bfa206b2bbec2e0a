package source

import (
	"context"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// MaxListed is the most trades that a [Review] has of each kind.
const MaxListed = 1000

// Coverage is a period of which a statement lists every trade.
type Coverage struct {
	Provenance ledger.Provenance
	Period
}

// Covers reports whether any of the periods has a time.
func Covers(covered []Coverage, provenance ledger.Provenance, at time.Time) bool {
	return slices.ContainsFunc(covered, func(c Coverage) bool { return c.Provenance == provenance && c.Has(at) })
}

// Review is where statements and claims disagree. Its trades are the latest first, and none is in two lists.
type Review struct {
	// Unconfirmed has claims that the statements of their time lack, and Unmentioned confirmed trades that nobody claimed.
	Unconfirmed, Unmentioned []ledger.Trade
	Doubts                   []Doubt
	// More means that there are more than are listed.
	More bool
}

// Review lists the disagreements within some periods, which must not overlap.
func (s *Service) Review(ctx context.Context, call *op.Call, covered []Coverage) (review Review, err error) {
	if review.Unconfirmed, err = s.Unconfirmed(ctx, call.Book, covered...); err != nil {
		return review, err
	}
	if covered, err = s.Claimable(ctx, call.Book, covered...); err != nil {
		return review, err
	}
	if review.Unmentioned, err = s.alone(ctx, call.Book, true, covered); err != nil {
		return review, err
	}
	review.More = len(review.Unconfirmed) == MaxListed || len(review.Unmentioned) == MaxListed
	if len(review.Unconfirmed) == 0 || len(review.Unmentioned) == 0 {
		return review, nil
	}
	w, err := s.worksetOf(ctx, call, idsOf(slices.Concat(review.Unconfirmed, review.Unmentioned)))
	if err != nil {
		return review, err
	}
	doubted := map[string]bool{}
	review.Doubts = findDoubts(call.Book, w.entries)
	slices.Reverse(review.Doubts)
	for _, d := range review.Doubts {
		doubted[d.Claimed.ID], doubted[d.Confirmed.ID] = true, true
	}
	isDoubted := func(t ledger.Trade) bool { return doubted[t.ID] }
	review.Unconfirmed, review.Unmentioned = slices.DeleteFunc(review.Unconfirmed, isDoubted), slices.DeleteFunc(review.Unmentioned, isDoubted)
	return review, nil
}

// Unconfirmed lists the claims that closed in the periods and that nothing confirms, the latest first.
func (s *Service) Unconfirmed(ctx context.Context, book op.Book, covered ...Coverage) ([]ledger.Trade, error) {
	return s.alone(ctx, book, false, covered)
}

// Claimable leaves out the periods that ended before the book's first claim. Nobody could be expected to mention their trades.
func (s *Service) Claimable(ctx context.Context, book op.Book, covered ...Coverage) ([]Coverage, error) {
	if len(covered) == 0 {
		return nil, nil
	}
	first, err := s.Store.FirstClaim(ctx, book.ID)
	return slices.DeleteFunc(slices.Clone(covered), func(c Coverage) bool { return first == nil || c.To.Add(nearTime).Before(*first) }), err
}

func (s *Service) alone(ctx context.Context, book op.Book, confirmed bool, covered []Coverage) ([]ledger.Trade, error) {
	var ids []string
	for _, c := range covered {
		some, err := s.Store.Alone(ctx, book.ID, AloneQuery{Confirmed: confirmed, Provenance: c.Provenance, Period: c.Period, Limit: MaxListed - len(ids)})
		if err != nil {
			return nil, err
		}
		if ids = append(ids, some...); len(ids) == MaxListed {
			break
		}
	}
	trades, err := s.Store.Trades(ctx, book.ID, ids)
	slices.SortStableFunc(trades, func(a, b ledger.Trade) int { return b.ClosedAt().Compare(a.ClosedAt()) })
	return trades, err
}

func idsOf(trades []ledger.Trade) []string {
	ids := make([]string, len(trades))
	for i := range trades {
		ids[i] = trades[i].ID
	}
	return ids
}

func (s *Service) worksetOf(ctx context.Context, call *op.Call, tradeIDs []string) (*workset, error) {
	w := s.newWorkset(call, len(tradeIDs))
	_, err := w.load(ctx, Query{TradeIDs: tradeIDs})
	// Only the stored matches are restored. A pair that an earlier release stored twice is for a person to see.
	matchAll(call.Book, slices.DeleteFunc(slices.Clone(w.entries), func(e *entry) bool { return e.reports[0].MatchID == "" }))
	return w, err
}

// loneEntries loads trades that must each stand alone.
func (s *Service) loneEntries(ctx context.Context, call *op.Call, tradeIDs ...string) (*workset, []*entry, error) {
	w, err := s.worksetOf(ctx, call, tradeIDs)
	if err != nil {
		return nil, nil, err
	}
	lone := map[string]*entry{}
	for _, e := range w.entries {
		if e.alone() {
			lone[e.tradeID] = e
		}
	}
	entries := make([]*entry, len(tradeIDs))
	for i, id := range tradeIDs {
		if entries[i] = lone[id]; w.rows[id] == nil {
			return nil, nil, op.Errorf(op.NotFound, "there is no trade %q in the book %q", id, call.Book.Name)
		} else if entries[i] == nil {
			return nil, nil, op.Errorf(op.Conflict, "the trade %q has been matched or voided, so there is nothing to settle", id)
		}
		entries[i].touched = true
	}
	return w, entries, nil
}

// Accept lets trades stand alone without being listed. A later report still matches them. The caller holds the book's lock.
func (s *Service) Accept(ctx context.Context, call *op.Call, tradeIDs []string) error {
	w, entries, err := s.loneEntries(ctx, call, tradeIDs...)
	if err != nil {
		return err
	}
	for _, e := range entries {
		e.ruling.Accepted = true
	}
	return w.settle(ctx, sameTrade)
}

// Paired is the report of a trade that was paired from claimed fills.
type Paired struct {
	TradeID string
	*Report
}

func pairedOf(entries []*entry) (paired []Paired) {
	for _, e := range entries {
		if e.stands() && !e.follows && e.rank == ClaimedFills {
			paired = append(paired, Paired{e.tradeID, e.reports[0].Report})
		}
	}
	return paired
}

// Paired returns those of some trades that were paired from claimed fills.
func (s *Service) Paired(ctx context.Context, call *op.Call, tradeIDs []string) ([]Paired, error) {
	w, err := s.worksetOf(ctx, call, tradeIDs)
	return pairedOf(w.entries), err
}

// Reject voids claims that nothing confirms. Unlike with void_trade, a trade counts again if a statement later confirms it.
// It returns those that were paired from fills, which stand until the caller voids their fills.
func (s *Service) Reject(ctx context.Context, call *op.Call, tradeIDs []string, reason string) ([]Paired, error) {
	w, entries, err := s.loneEntries(ctx, call, tradeIDs...)
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		if e.confirmed {
			return nil, op.Errorf(op.Conflict, "the trade %q is the broker's, not a claim: accept it, or void it on its own page", e.tradeID)
		}
	}
	for _, e := range w.entries {
		e.ruling.Rejected = e.ruling.Rejected || e.rank != ClaimedFills && (e.touched || e.root().touched)
	}
	return pairedOf(entries), w.settle(ctx, Cause{Code: Reconciled, Reason: reason})
}

// Decide says whether a claim and a confirmed trade, which both stand alone, are the same trade.
func (s *Service) Decide(ctx context.Context, call *op.Call, claimID, confirmedID string, verdict Verdict, reason string) error {
	w, entries, err := s.loneEntries(ctx, call, claimID, confirmedID)
	if err != nil {
		return err
	}
	doubt := Doubt{claim: entries[0], witness: entries[1]}
	switch {
	case doubt.claim.confirmed || !doubt.witness.confirmed:
		return op.Errorf(op.InvalidArgument, "%q must be a claim, and %q a confirmed trade", claimID, confirmedID)
	case doubt.claim.corrected.Provenance != doubt.witness.corrected.Provenance:
		return op.Errorf(op.InvalidArgument, "one of the trades is live and the other paper, so they cannot be the same: correct one first")
	case verdict == Same && !rivals(doubt.claim.rank, doubt.witness.rank):
		return op.Errorf(op.InvalidArgument, "both trades are paired from fills, so the claimed fills must be voided instead")
	}
	doubt.rule(verdict)
	return w.settle(ctx, Cause{Code: Reconciled, Reason: reason})
}
