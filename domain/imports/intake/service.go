// Package intake adds what a platform's file says to a book, and takes it out again.
//
// A book's imports and their voids take turns, under a lock of their own. An import that only adds closed
// trades stores them under that lock alone, and takes the book's only to bring the beliefs and state up to date,
// so an agent that trades meanwhile waits for just that last step. A large file of fills is also planned without the
// book's lock, and checked again under it. Any other import holds that lock throughout.
//
// An import is a source: package position keeps its fills, and package source what it says of trades.
package intake

import (
	"context"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/ledger/source"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/plan"
)

// Ports are the Service's dependencies.
type Ports struct {
	Reader    imports.Reader
	Store     Store
	History   audit.History
	Ledger    *ledger.Service
	Sources   *source.Service
	Positions *position.Service
	Plans     *plan.Service
	// Imported, if set, is called after an import has committed, with how many trades it wrote.
	Imported func(ctx context.Context, teamID, bookName string, trades int)
}

// Service runs the import operations.
type Service struct{ Ports }

// NewService returns a Service.
func NewService(ports Ports) *Service {
	return &Service{Ports: ports}
}

// Register attaches the operations to the Runner.
func (s *Service) Register(runner *op.Runner) {
	op.Handle(runner, ImportTrades, s.importUpload)
	op.Handle(runner, KeepFile, s.keepFile)
	op.Handle(runner, ImportKeptFile, s.importKept)
	op.Handle(runner, ListImports, s.list)
	op.Handle(runner, VoidImport, s.void)
	op.Handle(runner, GetReconciliation, s.reconciliation)
	op.Handle(runner, SettleTrades, s.settle)
}
