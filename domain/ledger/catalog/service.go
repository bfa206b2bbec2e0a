// Package catalog shows how a book's symbols were understood, and lets a person correct that with an alias or terms.
//
// Only an admin may, because any such change can loosen a brake: an alias can take a symbol off a
// list or out of a halt, and terms change what an order is taken to risk.
package catalog

import (
	"context"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/op"
)

// Store holds the books of the open transaction's team.
type Store interface {
	// Symbols lists each spelling in a book's trades and fills, once.
	Symbols(ctx context.Context, bookID string) ([]string, error)
	// SaveCatalog needs the book's lock.
	SaveCatalog(ctx context.Context, bookID string, catalog *instrument.Catalog) error
}

// Positions pairs again the fills whose instrument differs between the former catalog and that of the call's book.
type Positions interface {
	Recatalog(ctx context.Context, call *op.Call, former *instrument.Catalog) error
}

// Ledger derives a book's tallies and state afresh, and tells the halts of it.
type Ledger interface {
	Rebuild(ctx context.Context, book op.Book) error
	Moved(ctx context.Context, call *op.Call, move ledger.Move) error
}

// Service runs the package's operations.
type Service struct {
	Store     Store
	Positions Positions
	Ledger    Ledger
}

// Register attaches the operations.
func (s *Service) Register(r *op.Runner) {
	op.Handle(r, List, s.list)
	op.Handle(r, SetAlias, s.setAlias)
	op.Handle(r, SetTerms, s.setTerms)
	op.Handle(r, Reset, s.reset)
}
