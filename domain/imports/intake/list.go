package intake

import (
	"context"
	"net/http"

	"github.com/ballast-desk/ballast/domain/op"
)

// ListImports pages through a book's imports.
var ListImports = op.Define[ListInput, Listing](op.Definition{
	Name: "list_imports", Title: "List imports", Description: "List a book's imports, voided ones too, the latest first.",
	Scope: op.ScopeMemory, Effect: op.Reads, Idempotent: true,
	Method: http.MethodGet, Path: "/imports",
})

// ListInput is the input of [ListImports].
type ListInput struct {
	op.InBook
	op.Paging
}

// Listing is a page of imports.
type Listing struct {
	Imports  []View `json:"imports"`
	Currency string `json:"currency"`
	op.Page
}

func (s *Service) list(ctx context.Context, call *op.Call, in ListInput) (Listing, error) {
	before, err := op.ReadCursor[string](in.Cursor)
	if err != nil {
		return Listing{}, err
	}
	found, err := s.Store.PageImports(ctx, call.Book.ID, before, in.Limit+1)
	if err != nil {
		return Listing{}, err
	}
	cash, err := s.Ledger.CashEntries(ctx, call.Book)
	entries := map[string]int{}
	for _, entry := range cash {
		if !entry.Voided {
			entries[entry.ImportID]++
		}
	}
	listing := Listing{Currency: call.Book.Currency}
	found, listing.Page = op.CutPage(found, in.Limit, func(i Import) string { return i.ID })
	for _, each := range found {
		view := each.view()
		view.CashEntries = entries[each.ID]
		listing.Imports = append(listing.Imports, view)
	}
	return listing, err
}
