package plan

import (
	"context"
	"net/http"

	"github.com/ballast-desk/ballast/domain/op"
)

// ListInput chooses plans.
type ListInput struct {
	Status         Status `json:"status,omitempty" enum:"active,triggered,expired,cancelled"`
	TriggeredAfter string `json:"triggered_after,omitempty" doc:"Only those triggered after this ISO 8601 time."`
	op.InBook
	op.Paging
}

// Listing is a page of plans.
type Listing struct {
	Plans []View `json:"plans"`
	op.Page
}

// List reads a book's plans without triggering any.
var List = op.Define[ListInput, Listing](op.Definition{
	Name: "list_plans", Title: "List plans", Description: "A book's plans, newest first. It triggers none.",
	Scope:  op.ScopeMemory,
	Method: http.MethodGet, Path: "/plans",
})

func (s *Service) list(ctx context.Context, call *op.Call, in ListInput) (Listing, error) {
	before, err := op.ReadCursor[string](in.Cursor)
	if err != nil {
		return Listing{}, err
	}
	since, err := op.ParseOptionalTime("triggered_after", in.TriggeredAfter, call.Book.Zone)
	if err != nil {
		return Listing{}, err
	}
	plans, err := s.store.Plans(ctx, Filter{BookID: call.Book.ID, Status: in.Status, Now: call.Now, TriggeredAfter: since, Before: before, Limit: in.Limit + 1})
	var listing Listing
	plans, listing.Page = op.CutPage(plans, in.Limit, func(p Plan) string { return p.ID })
	for _, plan := range plans {
		listing.Plans = append(listing.Plans, plan.view(call.Now))
	}
	return listing, err
}
