package ledger

import (
	"context"

	"github.com/ballast-desk/ballast/domain/op"
)

// IsLiveGain reports whether the trade would raise the book's equity.
func (f Facts) IsLiveGain() bool { return f.Provenance == Live && f.PnL.IsPositive() }

// ReleaseWithheld makes the book's withheld gains count, once it has no feed that could confirm them.
// The caller holds the book's lock, and then calls [Service.Moved].
func (s *Service) ReleaseWithheld(ctx context.Context, book op.Book) error {
	var released []Trade
	err := s.store.EachTrade(ctx, book.ID, TradeFilter{Cell: Cell{Provenance: Live}, Outcome: Win}, func(trade Trade) {
		if trade.Withheld {
			trade.Withheld = false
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
