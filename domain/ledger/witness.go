package ledger

import (
	"context"

	"github.com/ballast-desk/ballast/domain/op"
)

// SetHearsay says whether the trade rests only on an agent's word in a book that has a feed. Only a live one can.
func (t *Trade) SetHearsay(hearsay bool) {
	t.Hearsay = hearsay && t.Provenance == Live
	t.Withheld = t.Hearsay && t.PnL.IsPositive()
}

// EvidenceKey is [Facts.PositionKey], except that hearsay is a position of its own and so cannot change a confirmed one.
func (t Trade) EvidenceKey(book op.Book) PositionKey {
	if t.Hearsay {
		t.Provenance = "hearsay"
	}
	return t.PositionKey(book)
}

// AcceptHearsay makes all that the book's agents reported count, once it has no feed that could confirm it.
// The caller holds the book's lock, and then calls [Service.Moved].
func (s *Service) AcceptHearsay(ctx context.Context, book op.Book) error {
	var released []Trade
	err := s.store.EachTrade(ctx, book.ID, TradeFilter{Cell: Cell{Provenance: Live}}, func(trade Trade) {
		if trade.Hearsay {
			trade.SetHearsay(false)
			released = append(released, trade)
		}
	})
	if err != nil || len(released) == 0 {
		return err
	}
	for _, trade := range released {
		if err := s.store.UpdateTrade(ctx, book.ID, trade); err != nil {
			return err
		}
	}
	return s.Refresh(ctx, book, released...)
}
