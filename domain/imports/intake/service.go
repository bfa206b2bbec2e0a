// Package intake adds what a platform's file says to a book, and takes it out again.
//
// A book's imports and their voids take turns, under a lock of their own. An import stores its
// trades and their records under that lock alone, and takes the book's only to bring the
// beliefs and state up to date, so an agent that trades meanwhile waits for just that last step.
package intake

import (
	"context"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/plan"
)

// mostAtOnce bounds the memory of a replica's imports, and leaves most of its connections to other calls.
const mostAtOnce = 4

// Ports are the Service's dependencies.
type Ports struct {
	Reader  imports.Reader
	Store   Store
	Trades  memory.TradeStore
	History audit.History
	Memory  *memory.Service
	Plans   *plan.Service
}

// Service runs the import operations.
type Service struct {
	Ports
	running chan struct{}
}

// NewService returns a Service.
func NewService(ports Ports) *Service {
	return &Service{Ports: ports, running: make(chan struct{}, mostAtOnce)}
}

// Register attaches the operations to the Runner.
func (s *Service) Register(runner *op.Runner) {
	op.Handle(runner, ImportTrades, s.importUpload)
	op.Handle(runner, KeepFile, s.keepFile)
	op.Handle(runner, ImportKeptFile, s.importKept)
	op.Handle(runner, ListImports, s.list)
	op.Handle(runner, VoidImport, s.void)
}

// inTurn runs work once fewer than mostAtOnce others are.
func (s *Service) inTurn(ctx context.Context, work func() (Result, error)) (Result, error) {
	select {
	case s.running <- struct{}{}:
		defer func() { <-s.running }()
		return work()
	case <-ctx.Done():
		return Result{}, op.Errorf(op.Unavailable, "the call was cancelled while it waited for other imports")
	}
}
