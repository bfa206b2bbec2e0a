package trail

import (
	"context"
	"net/http"
	"slices"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/op"
)

// EventProof is an event, checked against its neighbours and its day's checkpoints.
type EventProof struct {
	EventView
	Verdict
	Checkpoint *CheckpointView `json:"checkpoint" doc:"The best that covers the event: the earliest with a verified timestamp, else the latest. Null until there is one."`
}

// EventRef names an event.
type EventRef struct {
	Seq int64 `json:"seq" minimum:"1" doc:"The event's position in the chain."`
}

// FullProof is all that is needed to check one event with no other.
type FullProof struct {
	EventProof
	Body          string   `json:"body" doc:"The event's exact hashed bytes."`
	InclusionPath []string `json:"inclusion_path" doc:"The RFC 6962 audit path from data_hash, leaf number seq - first_seq, to the checkpoint's root. Empty unless verified."`
	TokenB64      []byte   `json:"tsa_token_b64,omitempty" doc:"The checkpoint's RFC 3161 response."`
}

// GetEventProof checks one event.
var GetEventProof = op.Define[EventRef, FullProof](op.Definition{
	Name: "get_event_proof", Title: "Prove an event",
	Description: "One event's exact bytes, checked, with its checkpoint, its path to that checkpoint's root, and the timestamp.",
	Scope:       op.ScopeAudit,
	Method:      http.MethodGet, Path: "/audit/events/{seq}",
})

func (s *Service) eventProof(ctx context.Context, call *op.Call, in EventRef) (out FullProof, err error) {
	own, err := s.ownBookID(ctx, call.Actor)
	if err != nil {
		return out, err
	}
	link, err := s.Store.Link(ctx, in.Seq)
	switch {
	case err != nil:
		return out, err
	case link == nil:
		return out, op.Errorf(op.NotFound, "there is no event %d in this team's chain", in.Seq)
	case own != "" && link.BookID != own:
		return out, op.Errorf(op.Forbidden, "event %d is not of the book %q; reading it needs the scope %q", in.Seq, call.Actor.BookName, op.ScopeTeam)
	}
	out.Body = string(link.Body)
	if out.EventProof, _, err = s.prove(ctx, call.Actor.TeamID, *link, skipEvent); err != nil || out.Checkpoint == nil || !out.Verified {
		return out, err
	}
	c := out.Checkpoint
	out.TokenB64 = c.token
	out.InclusionPath, err = audit.InclusionPath(link.Seq-c.FirstSeq, c.LastSeq-c.FirstSeq+1, func(add func(string) error) error {
		return s.Store.EachHash(ctx, c.FirstSeq, c.LastSeq, func(_ int64, hash string) error { return add(hash) })
	})
	return out, err
}

func skipEvent(audit.Link, audit.Event) error { return nil }

// prove checks one event, and visits it if it is sound.
func (s *Service) prove(ctx context.Context, teamID string, link audit.Link, visit func(audit.Link, audit.Event) error) (EventProof, *Break, error) {
	r, err := s.span(ctx, teamID, link.Seq, link.Seq)
	if err != nil {
		return EventProof{}, nil, err
	}
	found, _, err := s.checkSpan(ctx, r, visit)
	if err != nil {
		return EventProof{}, nil, err
	}
	day := audit.DayOf(link.ChainedAt)
	seals, err := s.Store.Seals(ctx, day, day)
	proof := EventProof{EventView: viewEvent(link), Verdict: verdictOn(found)}
	for _, seal := range slices.DeleteFunc(seals, func(seal audit.Seal) bool { return seal.LastSeq < link.Seq }) {
		if proof.Checkpoint = s.viewSeal(teamID, seal); proof.Checkpoint.Timestamp.Status == TimestampVerified {
			break
		}
	}
	return proof, found, err
}
