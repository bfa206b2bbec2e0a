package trail

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// TradeVerdict is the output of [VerifyAuditHash].
type TradeVerdict struct {
	TradeID string `json:"trade_id"`
	Verdict
	RecomputedHash string        `json:"recomputed_hash" doc:"The SHA-256 of that event's bytes as they are now."`
	Events         []EventProof  `json:"events" doc:"The trade's events, oldest first: its record, then any correction or void."`
	Records        []RecordProof `json:"records" doc:"For each of those that stands for many trades, as an import does, this trade's own record."`
}

// VerifyAuditHash checks one trade.
var VerifyAuditHash = op.Define[ledger.TradeRef, TradeVerdict](op.Definition{
	Name: "verify_audit_hash", Title: "Verify a trade",
	Description: "Check that a trade was not edited: rehash its events, hold them to their neighbours and checkpoints, and compare the stored trade with the latest.",
	Scope:       op.ScopeAudit, Tool: true, Idempotent: true,
	Method: http.MethodGet, Path: "/trades/{trade_id}/proof",
})

func (s *Service) verifyTrade(ctx context.Context, call *op.Call, in ledger.TradeRef) (TradeVerdict, error) {
	key := TradeKey{call.Book.ID, strings.TrimSpace(in.TradeID)}
	links, err := s.Store.Vouchers(ctx, key.BookID, key.TradeID)
	if err != nil {
		return TradeVerdict{}, err
	}
	rows, err := s.rowsOf(ctx, []claim{{TradeKey: key}})
	switch {
	case err != nil:
		return TradeVerdict{}, err
	case len(links) == 0 && rows[key] == nil:
		return TradeVerdict{}, noSuchTrade(call.Book, key.TradeID)
	case len(links) == 0:
		return TradeVerdict{TradeID: key.TradeID, Verdict: verdictOn(unvouched(key))}, nil
	}

	out := TradeVerdict{TradeID: key.TradeID, RecomputedHash: audit.ContentHash(links[0].Body)}
	var found *Break
	latest := claim{TradeKey: key}
	for _, voucher := range links {
		proof, fault, err := s.prove(ctx, call.Actor.TeamID, voucher.Link, func(_ audit.Link, event audit.Event) error {
			said, record, err := s.claimOf(ctx, voucher, event)
			if err != nil {
				return err
			}
			if record != nil {
				out.Records = append(out.Records, *record)
			}
			return latest.follow(said)
		})
		if err != nil {
			return TradeVerdict{}, err
		}
		out.Events, found = append(out.Events, proof), cmp.Or(found, fault)
	}
	out.Verdict = verdictOn(cmp.Or(found, compare(latest, rows[key])))
	return out, nil
}

// follow replaces c with the trade's next claim, and returns a break unless that claim names c as the one that it replaces.
func (c *claim) follow(next claim) error {
	if next.TradeKey != c.TradeKey {
		return misfiled(next.Seq)
	}
	replaced := c.Seq
	if *c = next; next.Replaces != replaced {
		return broken(cmp.Or(next.Replaces, next.Seq), BrokenTrade, "event %d does not follow the trade's event before it", next.Seq)
	}
	return nil
}

func noSuchTrade(book op.Book, id string) error {
	return op.Errorf(op.NotFound, "there is no trade %q in the book %q", id, book.Name)
}
