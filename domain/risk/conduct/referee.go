package conduct

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// Judging implements [ledger.Referee].
func (s *Service) Judging(ctx context.Context, call *op.Call, openings ledger.Openings) func() ([]ledger.Conduct, error) {
	s.Store.Free(ctx, call.Book.ID, openings.Voided)
	h := newHearing(call, openings)
	if len(h.entries)+len(openings.Dropped) == 0 {
		return func() ([]ledger.Conduct, error) { return nil, nil }
	}
	read := s.Store.Facts(ctx, call.Book.ID, h.query)
	return func() (judged []ledger.Conduct, err error) {
		facts, err := read()
		if err != nil {
			return nil, err
		}
		h.hear(facts)
		s.Store.Drop(ctx, call.Book.ID, slices.Concat(openings.Dropped, facts.Voided))
		s.Store.Save(ctx, call.Book.ID, h.judged, h.links)
		var defiant []string
		for _, p := range h.judged {
			judged = append(judged, p.view())
			if p.Class.worseThan(Unasked) && p.Class.worseThan(cmp.Or(h.was[owned{p.ID, p.TokenID}], h.was[owned{p.ID, ""}])) {
				call.RecordConsequence(op.Event{Type: OrderDefied, BookID: call.Book.ID, SubjectID: p.ID, Value: p.value()})
			}
			if p.Class == Defied && p.TokenID != "" && h.was[owned{p.ID, p.TokenID}] != Defied && !slices.Contains(defiant, p.TokenID) {
				defiant = append(defiant, p.TokenID)
			}
		}
		return judged, s.haltDefiant(ctx, call, defiant)
	}
}

// haltDefiant halts each of the agents whose count of defied positions has reached the policy's HaltAfterDefied.
func (s *Service) haltDefiant(ctx context.Context, call *op.Call, tokenIDs []string) error {
	if len(tokenIDs) == 0 {
		return nil
	}
	policy, err := s.Policies.Current(ctx, call.Book)
	if err != nil || policy.HaltAfterDefied == 0 {
		return err
	}
	for _, tokenID := range tokenIDs {
		count, err := s.Store.DefiedSinceHalt(ctx, call.Book.ID, tokenID)
		if err != nil {
			return err
		}
		if count >= policy.HaltAfterDefied {
			s.Halts.HaltDefiant(ctx, call, tokenID, fmt.Sprintf("The agent defied %s, and the policy halts it at %d.", op.Plural(count, "order"), policy.HaltAfterDefied))
		}
	}
	return nil
}

// Closed implements [ledger.Referee].
func (s *Service) Closed(ctx context.Context, book op.Book, positionOfTrade map[string]string) {
	links := make([]Link, 0, len(positionOfTrade))
	for _, tradeID := range slices.Sorted(maps.Keys(positionOfTrade)) {
		links = append(links, Link{ClosedTrade, tradeID, positionOfTrade[tradeID]})
	}
	s.Store.Save(ctx, book.ID, nil, links)
}

// OfTrade implements [ledger.Referee].
func (s *Service) OfTrade(ctx context.Context, book op.Book, tradeID string) (*ledger.Conduct, error) {
	p, err := s.Store.OfTrade(ctx, book.ID, tradeID)
	if p == nil {
		return nil, err
	}
	return new(p.view()), err
}

// Parts implements [ledger.Referee].
func (s *Service) Parts(ctx context.Context, book op.Book, tradeIDs []string) ([]ledger.Part, error) {
	return s.Store.Parts(ctx, book.ID, tradeIDs)
}
