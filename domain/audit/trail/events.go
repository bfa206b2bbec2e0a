package trail

import (
	"context"
	"net/http"
	"strings"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/op"
)

// EventsInput chooses events.
type EventsInput struct {
	Type      string `json:"type,omitempty" doc:"A type, as trade.recorded, or all of one noun, as trade."`
	SubjectID string `json:"subject_id,omitempty" doc:"The id of what the events are about: a trade, an intent, a token."`
	OnlyBook  string `json:"book,omitempty" maxLength:"40" doc:"A book's name. Defaults to the whole team, or to the token's book if it lacks the scope team."`
	Start     string `json:"start,omitempty" doc:"The first UTC day on which they were recorded."`
	End       string `json:"end,omitempty" doc:"The last such day, inclusive."`
	op.Paging
}

// EventList is a page of events.
type EventList struct {
	Events []EventView `json:"events"`
	op.Page
}

// ListAuditEvents lists the chain.
var ListAuditEvents = op.Define[EventsInput, EventList](op.Definition{
	Name: "list_audit_events", Title: "List events", Description: "The chain's events as they are stored, newest first. get_event_proof checks one and gives its bytes.",
	Scope:  op.ScopeAudit,
	Method: http.MethodGet, Path: "/audit/events",
})

func (s *Service) listEvents(ctx context.Context, call *op.Call, in EventsInput) (out EventList, err error) {
	filter := EventFilter{Type: strings.TrimSpace(in.Type), SubjectID: strings.TrimSpace(in.SubjectID)}
	if filter.BookID, err = s.chooseBook(ctx, call.Actor, in.OnlyBook); err != nil {
		return out, err
	}
	first, last, err := in.days()
	if err != nil {
		return out, err
	}
	if filter.FirstSeq, filter.LastSeq, err = s.Store.SeqsOfDays(ctx, first, last); err != nil {
		return out, err
	}
	before, err := op.ReadCursor[int64](in.Cursor)
	if err != nil {
		return out, err
	}
	if before != nil {
		filter.LastSeq = min(filter.LastSeq, *before-1)
	}
	links, err := s.Store.PageLinks(ctx, filter, in.Limit+1)
	links, out.Page = op.CutPage(links, in.Limit, func(link audit.Link) int64 { return link.Seq })
	for _, link := range links {
		out.Events = append(out.Events, viewEvent(link))
	}
	return out, err
}

// chooseBook is "" for the whole team.
func (s *Service) chooseBook(ctx context.Context, actor op.Actor, name string) (string, error) {
	switch {
	case name == "":
		return s.ownBookID(ctx, actor)
	case name != actor.BookName && !actor.Has(op.ScopeTeam):
		return "", op.Errorf(op.Forbidden, "this token is bound to the book %q; reading another needs the scope %q", actor.BookName, op.ScopeTeam)
	}
	book, err := s.Books.BookByName(ctx, name, false)
	return book.ID, err
}

func (in EventsInput) days() (first, last audit.Day, err error) {
	first, last = audit.FirstDay, audit.LastDay
	if in.Start != "" {
		first, err = parseDay("start", in.Start)
	}
	if err == nil && in.End != "" {
		last, err = parseDay("end", in.End)
	}
	if err == nil && last < first {
		err = op.Invalid("end", "must not be before start (%s); got %s", first, last)
	}
	return first, last, err
}
