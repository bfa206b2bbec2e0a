// Package recall finds the past trades and beliefs that bear on a market. It ranks every trade of an underlying.
package recall

import (
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/stream"
	"github.com/ballast-desk/ballast/domain/op"
)

// Store has what recall reads and writes.
type Store interface {
	ledger.Store
	SynonymStore
}

// Service answers recalls.
type Service struct {
	store   Store
	ledger  *ledger.Service
	indexes stream.View[index]
}

// NewService returns a Service that reads each book on its first recall.
func NewService(store Store, books *ledger.Service, changes *stream.Stream) *Service {
	return &Service{store: store, ledger: books, indexes: stream.NewView(changes, stream.Figures|stream.Texts, newIndex)}
}

// Register attaches the operations to the Runner.
func (s *Service) Register(runner *op.Runner) {
	op.Handle(runner, RecallMemories, s.recall)
	op.Handle(runner, GetThesaurus, s.getThesaurus)
	op.Handle(runner, AddSynonyms, s.addSynonyms)
	op.Handle(runner, RemoveSynonyms, s.removeSynonyms)
}
