package trail

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/op"
)

// DailyRootInput is the input of [GetDailyRoot].
type DailyRootInput struct {
	Date         string `json:"date" example:"2026-03-01" doc:"The UTC day on which the events were recorded, as 2026-03-01."`
	Rebuild      bool   `json:"rebuild,omitempty" doc:"Seal a finished day now, or add an interim checkpoint to an unfinished one. A sealed day is only recomputed and compared."`
	RequestTSA   *bool  `json:"request_tsa,omitempty" doc:"Fetch a missing RFC 3161 timestamp within the call. By default a rebuild does, if the server has an authority."`
	IncludeToken bool   `json:"include_token,omitempty" doc:"Return the timestamp as tsa_token_b64."`
}

// DailyRoot is a day's latest checkpoint, checked.
type DailyRoot struct {
	Date audit.Day `json:"date"`
	Verdict
	StoredRoot     *string `json:"stored_root" doc:"Null if the day has no checkpoint that can be trusted."`
	RecomputedRoot *string `json:"recomputed_root" doc:"From the bytes of the events that the checkpoint covers."`
	RecordCount    int64   `json:"record_count" doc:"The events that the checkpoint covers."`
	LeafCount      int64   `json:"leaf_count" doc:"How many of those are stored."`
	LaterEvents    int64   `json:"later_events" doc:"The day's events that no checkpoint covers yet."`
	Rebuilt        bool    `json:"rebuilt" doc:"A rebuild was asked for, and the day has a root. None is ever overwritten."`

	TSATokenB64 []byte          `json:"tsa_token_b64,omitempty" doc:"The authority's whole response, as openssl ts -verify reads it."`
	TSAError    string          `json:"tsa_error,omitempty" doc:"Why this call got no timestamp, or none from a trusted root."`
	Checkpoint  *CheckpointView `json:"checkpoint"`
}

// HasToken reports whether the checkpoint has a timestamp, verified or not.
func (r DailyRoot) HasToken() bool { return r.Checkpoint != nil && r.Checkpoint.token != nil }

// GetDailyRoot checks a day's root. Anyone with the scope may check; only those who may write can add a checkpoint or a timestamp.
var GetDailyRoot = op.Define[DailyRootInput, DailyRoot](op.Definition{
	Name: "get_daily_root", Title: "Check a day's root",
	Description: "Check the signed Merkle root of one UTC day's events, and its RFC 3161 timestamp. Finished days are sealed by themselves; rebuild checkpoints today so far.",
	Scope:       op.ScopeAudit, Effect: op.Records, Staged: true, Tool: true, Idempotent: true, OpenWorld: true,
	Method: http.MethodPost, Path: "/audit/days/{date}/root",
})

// MaySeal reports whether the actor may have a checkpoint or a timestamp added.
func MaySeal(actor op.Actor) bool { return actor.Role.AtLeast(op.Trader) && !actor.ReadOnly }

func (s *Service) dailyRoot(ctx context.Context, call *op.Call, in DailyRootInput) (DailyRoot, error) {
	day, err := parseDay("date", in.Date)
	if err != nil {
		return DailyRoot{}, err
	}
	out := DailyRoot{Date: day}
	var refused *Break
	if in.Rebuild {
		if refused, err = splitBreak(s.rebuild(ctx, call, day, in.RequestTSA == nil || *in.RequestTSA)); err != nil {
			return out, err
		}
	}
	stampByDefault := in.Rebuild && refused == nil && s.Authority != nil && MaySeal(call.Actor)
	if *cmp.Or(in.RequestTSA, &stampByDefault) {
		if out.TSAError, err = s.requestTimestamp(ctx, call, day); err != nil {
			return out, err
		}
	}
	err = s.read(ctx, call.Actor.TeamID, func(ctx context.Context) error { return s.checkRoot(ctx, call.Actor.TeamID, &out) })
	if refused != nil {
		refused.Reason = "no checkpoint was added, because " + refused.Reason
		out.Verdict = verdictOn(refused)
	}
	out.Rebuilt = in.Rebuild && refused == nil && out.StoredRoot != nil
	if in.IncludeToken && out.Checkpoint != nil {
		out.TSATokenB64 = out.Checkpoint.token
	}
	return out, err
}

func (s *Service) rebuild(ctx context.Context, call *op.Call, day audit.Day, anchor bool) error {
	teamID := call.Actor.TeamID
	seal, err := s.latestSeal(ctx, teamID, day)
	switch {
	case err != nil || seal != nil && seal.Final:
		return err
	case !MaySeal(call.Actor):
		return op.Errorf(op.Forbidden, "rebuild would add a checkpoint to %s, which an auditor or a read-only token may not do: leave it out to check the day", day)
	}
	today, err := s.sealFinishedDays(ctx, teamID, call.Now)
	if found, _ := splitBreak(err); found != nil {
		// A break in a later day does not matter if this one was sealed.
		if seal, _ := s.latestSeal(ctx, teamID, day); seal != nil && seal.Final {
			return nil
		}
	}
	if err != nil || day != today {
		return err
	}
	return s.sealSoFar(ctx, teamID, day, call.Now, anchor)
}

// requestTimestamp returns why the day's latest checkpoint still lacks a timestamp, if it does.
func (s *Service) requestTimestamp(ctx context.Context, call *op.Call, day audit.Day) (failure string, err error) {
	seal, err := s.latestSeal(ctx, call.Actor.TeamID, day)
	switch {
	case err != nil:
		return "", err
	case seal == nil:
		return "the day has no root to timestamp", nil
	case seal.Token != nil && seal.NextAttemptAt == nil:
		return "", nil
	case !MaySeal(call.Actor):
		return "", op.Errorf(op.Forbidden, "request_tsa would add a timestamp to %s, which an auditor or a read-only token may not do: leave it out to check the day", day)
	case s.Authority == nil:
		return anchoringOff, nil
	}
	return s.anchorNow(ctx, call.Actor.TeamID, *seal, call.Now)
}

func (s *Service) latestSeal(ctx context.Context, teamID string, day audit.Day) (seal *audit.Seal, err error) {
	err = s.read(ctx, teamID, func(ctx context.Context) error {
		seals, err := s.Store.Seals(ctx, day, day)
		if len(seals) > 0 {
			seal = &seals[len(seals)-1]
		}
		return err
	})
	return seal, err
}

func (s *Service) checkRoot(ctx context.Context, teamID string, out *DailyRoot) error {
	day, err := s.viewDay(ctx, teamID, out.Date)
	switch {
	case err != nil:
		return err
	case day.Checkpoint == nil && day.Events == 0:
		out.Verdict = nothingToVerify("no event was recorded on %s, so it has no root", out.Date)
		return nil
	case day.Checkpoint == nil:
		out.Verdict, out.LaterEvents = nothingToVerify("%s has no root yet: it is sealed once it ends, and rebuild adds a checkpoint now", out.Date), day.Events
		return nil
	}
	c := day.Checkpoint
	out.Checkpoint = c
	if c.Problem != "" {
		out.Verdict = verdictOn(untrusted(day.FirstSeq, c.Day, c.Problem))
		return nil
	}
	out.StoredRoot, out.RecordCount, out.LaterEvents = &c.Root, c.LastSeq-c.FirstSeq+1, max(day.LastSeq-c.LastSeq, 0)
	r, err := s.span(ctx, teamID, c.FirstSeq, c.LastSeq)
	if err != nil {
		return err
	}
	var tree audit.Tree
	found, _, err := s.checkSpan(ctx, r, func(link audit.Link, _ audit.Event) error { return tree.AddHash(link.DataHash) })
	if err != nil {
		return err
	}
	if out.Verdict = verdictOn(found); found != nil {
		return s.recompute(ctx, out)
	}
	// Each hash was already checked against its event's bytes, so there is no need to read them again.
	out.RecomputedRoot, out.LeafCount = op.OrNull(tree.Root()), r.last-r.first+1
	return nil
}

// recompute goes on past a break, and trusts no stored hash but the one that the day starts from.
func (s *Service) recompute(ctx context.Context, out *DailyRoot) error {
	var tree audit.Tree
	var hash string
	err := s.Store.EachLink(ctx, out.Checkpoint.FirstSeq, out.Checkpoint.LastSeq, func(link audit.Link) error {
		hash = audit.DataHash(cmp.Or(hash, link.PrevHash), audit.ContentHash(link.Body))
		out.LeafCount++
		return tree.AddHash(hash)
	})
	out.RecomputedRoot = op.OrNull(tree.Root())
	return err
}

// parseDay also takes an instant, for the UTC day that holds it.
func parseDay(field, text string) (audit.Day, error) {
	at, err := op.ParseTime(field, text, time.UTC)
	if err != nil {
		return "", op.Invalid(field, "must be a UTC day, such as 2026-03-01; got %.40q", text)
	}
	return audit.DayOf(at), nil
}
