package trail

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net/http"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/op"
)

// ChainRange is a range of events, inclusive.
type ChainRange struct {
	FromSeq int64  `json:"from_seq,omitempty" minimum:"0" doc:"The first event to check. Defaults to the chain's first, 1."`
	ToSeq   *int64 `json:"to_seq,omitempty" minimum:"1" doc:"The last event to check. Defaults to the chain's last."`
}

// ChainVerdict is the output of [VerifyAuditChain].
type ChainVerdict struct {
	Verdict
	CheckedCount int64  `json:"checked_count" doc:"The events found sound, up to the break if there is one."`
	FromSeq      int64  `json:"from_seq"`
	ToSeq        int64  `json:"to_seq"`
	HeadSeq      int64  `json:"head_seq" doc:"The chain's last event."`
	TradeID      string `json:"trade_id,omitempty" doc:"The trade at fault, if the caller may read its book."`
	BookID       string `json:"book_id,omitempty"`
	Coverage
	Notes []string `json:"notes" doc:"What a pass does not show."`
}

// VerifyAuditChain checks a range of the team's chain.
var VerifyAuditChain = op.Define[ChainRange, ChainVerdict](op.Definition{
	Name: "verify_audit_chain", Title: "Verify the audit chain",
	Description: "Recompute the team's audit chain, or a range of it, and hold the stored trades and signed checkpoints to it. Reports the first break and why.",
	Scope:       op.ScopeAudit, Tool: true, Idempotent: true, Heavy: true,
	Method: http.MethodGet, Path: "/audit/verification",
})

func (s *Service) verifyChain(ctx context.Context, call *op.Call, in ChainRange) (ChainVerdict, error) {
	first, last := max(in.FromSeq, 1), *cmp.Or(in.ToSeq, new(int64(math.MaxInt64)))
	if last < first {
		return ChainVerdict{}, op.Invalid("to_seq", "must be at least from_seq (%d); got %d", first, last)
	}
	r, err := s.span(ctx, call.Actor.TeamID, first, last)
	if err != nil {
		return ChainVerdict{}, err
	}
	out := ChainVerdict{FromSeq: first, ToSeq: r.last, HeadSeq: r.head.Seq}
	var found *Break
	if found, out.Coverage, err = s.checkAll(ctx, r); err != nil {
		return ChainVerdict{}, err
	}
	out.Verdict, out.CheckedCount = verdictOn(found), max(r.last-first+1, 0)
	switch {
	case found != nil:
		return s.describeBreak(ctx, call.Actor, out, found)
	case out.CheckedCount == 0:
		out.Verdict = nothingToVerify("the range holds no event: it starts at %d, and the chain ends at %d", first, r.head.Seq)
		return out, nil
	case in.ToSeq != nil && last > r.last:
		out.Notes = append(out.Notes, fmt.Sprintf("the chain ends at event %d, before to_seq", r.last))
	}
	if out.SignedThrough < r.last {
		out.Notes = append(out.Notes, fmt.Sprintf(
			"events from %d on are under no checkpoint yet, so rewriting or removing them all would not show", max(first, out.SignedThrough+1)))
	}
	return out, nil
}

func (s *Service) describeBreak(ctx context.Context, actor op.Actor, out ChainVerdict, found *Break) (ChainVerdict, error) {
	if found.Seq > 0 {
		out.CheckedCount = min(out.CheckedCount, max(found.Seq-out.FromSeq, 0))
	}
	own, err := s.ownBookID(ctx, actor)
	if own == "" || own == found.Trade.BookID {
		out.TradeID, out.BookID = found.Trade.TradeID, found.Trade.BookID
	}
	return out, err
}

// checkAll is [Service.checkSpan] with the trades as well.
func (s *Service) checkAll(ctx context.Context, r span) (*Break, Coverage, error) {
	trades := tradeCheck{Service: s}
	found, coverage, err := s.checkSpan(ctx, r, func(link audit.Link, event audit.Event) error {
		return s.eachClaim(ctx, link, event, func(said claim) error { return trades.add(ctx, said) })
	})
	if err == nil {
		err = trades.flush(ctx)
	}
	switch {
	case err != nil:
		return nil, coverage, err
	case trades.found != nil && (found == nil || trades.found.Seq < found.Seq && !trades.amended):
		return trades.found, coverage, nil
	case found != nil || r.first > 1 || !r.reachesHead():
		return found, coverage, nil
	}
	// A trade with no event belongs to no range, so it is looked for only when the whole chain is checked.
	stray, err := s.Store.UnvouchedTrade(ctx)
	if stray != nil {
		found = unvouched(*stray)
	}
	return found, coverage, err
}

// checkSpan returns the first break among a span's events and checkpoints, in bounded memory.
func (s *Service) checkSpan(ctx context.Context, r span, visit func(audit.Link, audit.Event) error) (*Break, Coverage, error) {
	inLinks, err := splitBreak(s.checkLinks(ctx, r, visit))
	if err != nil {
		return nil, Coverage{}, err
	}
	coverage, err := s.checkSeals(ctx, r, inLinks)
	inSeals, err := splitBreak(err)
	return cmp.Or(inSeals, inLinks), coverage, err
}
