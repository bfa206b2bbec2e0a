package trail

import (
	"context"
	"net/http"
	"time"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/op"
)

// Status is where the chain and its seals stand, as stored. It verifies nothing, and costs little.
type Status struct {
	HeadSeq     int64      `json:"head_seq" doc:"The number of events."`
	HeadHash    string     `json:"head_hash"`
	LastEventAt *time.Time `json:"last_event_at"`
	// Each day is absent when there is none.
	SealedThrough      audit.Day `json:"sealed_through,omitempty" doc:"The last day with a final checkpoint."`
	UnsealedEvents     int64     `json:"unsealed_events" doc:"The events after that day."`
	OverdueDay         audit.Day `json:"overdue_day,omitempty" doc:"The first finished day that should have been sealed by now and is not."`
	Anchoring          bool      `json:"anchoring" doc:"The server has a timestamp authority."`
	UnanchoredDays     int       `json:"unanchored_days" doc:"Sealed days with no timestamp."`
	FirstUnanchoredDay audit.Day `json:"first_unanchored_day,omitempty"`
	KeyID              string    `json:"key_id" doc:"The key that signs now."`
}

// sealingGrace is how long after midnight an unsealed day is no cause for worry.
const sealingGrace = 10 * SweepInterval

// GetAuditStatus reads the chain's state.
var GetAuditStatus = op.Define[op.None, Status](op.Definition{
	Name: "get_audit_status", Title: "Get the chain's state", Description: "The chain's head, how far it is sealed, and which days lack a seal or a timestamp.",
	Scope:  op.ScopeAudit,
	Method: http.MethodGet, Path: "/audit",
})

func (s *Service) status(ctx context.Context, call *op.Call, _ op.None) (Status, error) {
	head, err := s.Store.Head(ctx)
	if err != nil {
		return Status{}, err
	}
	out := Status{HeadSeq: head.Seq, HeadHash: head.DataHash, Anchoring: s.Authority != nil, KeyID: s.Keys.Current().ID}
	last, err := s.Store.Link(ctx, head.Seq)
	if err != nil {
		return Status{}, err
	}
	if last != nil {
		out.LastEventAt = &last.ChainedAt
	}
	final, err := s.Store.FinalBefore(ctx, audit.LastDay)
	if err != nil {
		return Status{}, err
	}
	var sealedTo int64
	if final != nil {
		out.SealedThrough, sealedTo = final.Day, final.LastSeq
	}
	out.UnsealedEvents = max(head.Seq-sealedTo, 0)
	if out.OverdueDay, err = s.overdueAfter(ctx, sealedTo, call.Now); err != nil {
		return Status{}, err
	}
	out.UnanchoredDays, out.FirstUnanchoredDay, err = s.Store.Unanchored(ctx)
	return out, err
}

// OverdueDay is the first day of the open transaction's team that should have been sealed by now and is not, or empty.
func (s *Service) OverdueDay(ctx context.Context, now time.Time) (audit.Day, error) {
	final, err := s.Store.FinalBefore(ctx, audit.LastDay)
	if err != nil {
		return "", err
	}
	if final == nil {
		return s.overdueAfter(ctx, 0, now)
	}
	return s.overdueAfter(ctx, final.LastSeq, now)
}

func (s *Service) overdueAfter(ctx context.Context, sealedTo int64, now time.Time) (audit.Day, error) {
	unsealed, err := s.Store.DayAfterSeq(ctx, sealedTo)
	if unsealed >= audit.DayOf(now.Add(-sealingGrace)) {
		return "", err
	}
	return unsealed, err
}

// DayView is one UTC day of the chain.
type DayView struct {
	Date        audit.Day       `json:"date"`
	FirstSeq    int64           `json:"first_seq"`
	LastSeq     int64           `json:"last_seq"`
	Events      int64           `json:"events"`
	Checkpoints int             `json:"checkpoints" doc:"Interim ones included."`
	Checkpoint  *CheckpointView `json:"checkpoint" doc:"The final one, else the latest interim one, else null."`
}

// DayList is a page of days.
type DayList struct {
	Days []DayView `json:"days"`
	op.Page
}

// ListAuditDays lists the days that have events or checkpoints.
var ListAuditDays = op.Define[op.Paging, DayList](op.Definition{
	Name: "list_audit_days", Title: "List the chain's days", Description: "Each UTC day with events, newest first, with its checkpoint and timestamp. get_daily_root recomputes one.",
	Scope:  op.ScopeAudit,
	Method: http.MethodGet, Path: "/audit/days",
})

func (s *Service) listDays(ctx context.Context, call *op.Call, in op.Paging) (out DayList, err error) {
	before, err := op.ReadCursor[time.Time](in.Cursor)
	if err != nil {
		return out, err
	}
	day := audit.LastDay
	if before != nil {
		day = max(audit.DayOf(*before), audit.FirstDay)
	}
	for len(out.Days) <= in.Limit {
		if day, err = s.Store.DayBefore(ctx, day); err != nil || day == "" {
			break
		}
		view, err := s.viewDay(ctx, call.Actor.TeamID, day)
		if err != nil {
			return out, err
		}
		out.Days = append(out.Days, view)
	}
	out.Days, out.Page = op.CutPage(out.Days, in.Limit, func(d DayView) time.Time { return d.Date.Start() })
	return out, err
}

func (s *Service) viewDay(ctx context.Context, teamID string, day audit.Day) (view DayView, err error) {
	view.Date = day
	if view.FirstSeq, view.LastSeq, err = s.Store.SeqsOfDays(ctx, day, day); err != nil {
		return view, err
	}
	if view.LastSeq > 0 {
		view.Events = view.LastSeq - view.FirstSeq + 1
	}
	seals, err := s.Store.Seals(ctx, day, day)
	if view.Checkpoints = len(seals); len(seals) > 0 {
		view.Checkpoint = s.viewSeal(teamID, seals[len(seals)-1])
	}
	return view, err
}
