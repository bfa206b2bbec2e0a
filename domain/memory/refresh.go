package memory

import (
	"context"
	"maps"
	"slices"

	"github.com/ballast-desk/ballast/domain/op"
)

// fewCells are each read by themselves. Any more share one pass over the book, since each read is a pass of its own in the store.
const fewCells = 4

// Refresh recomputes all that depends on some trades, once they have been
// stored, changed or voided. Give it both the old and the new value of a trade
// that changed. The caller holds the book's lock.
func (s *Service) Refresh(ctx context.Context, book op.Book, touched ...Trade) error {
	// Cells are summed afresh, since a best or worst trade cannot be subtracted.
	sums := emptyTallies(touched)
	passes := []Cell{{}}
	if len(sums) <= fewCells {
		passes = slices.Collect(maps.Keys(sums))
	}
	for _, cell := range passes {
		if err := s.store.EachTrade(ctx, book.ID, TradeFilter{Cell: cell}, sums.add); err != nil {
			return err
		}
	}
	return s.settle(ctx, book, sums, touched)
}

// LearnAll is [Service.Refresh] for trades that were only added: it reads none of their cells' other trades.
func (s *Service) LearnAll(ctx context.Context, book op.Book, added []Trade) error {
	sums := emptyTallies(added)
	stored, err := s.store.Tallies(ctx, book.ID, Cell{})
	if err != nil {
		return err
	}
	for _, tally := range stored {
		if sums[tally.Cell] != nil {
			*sums[tally.Cell] = tally
		}
	}
	for _, trade := range added {
		sums.add(trade)
	}
	return s.settle(ctx, book, sums, added)
}

// tallySet sums the trades of some cells, and ignores the rest.
type tallySet map[Cell]*Tally

func emptyTallies(trades []Trade) tallySet {
	sums := tallySet{}
	for i := range trades {
		if cell := trades[i].cell(); sums[cell] == nil {
			sums[cell] = &Tally{Cell: cell}
		}
	}
	return sums
}

func (t tallySet) add(trade Trade) {
	if tally := t[trade.cell()]; tally != nil {
		tally.add(trade)
	}
}

// settle stores the tallies, and replays the state from the earliest live trade that was touched.
func (s *Service) settle(ctx context.Context, book op.Book, sums tallySet, touched []Trade) error {
	tallies := make([]Tally, 0, len(sums))
	for _, tally := range sums {
		tallies = append(tallies, *tally)
	}
	if err := s.store.SaveTallies(ctx, book.ID, tallies...); err != nil {
		return err
	}
	var earliest *Position
	for i := range touched {
		if at := (Position{touched[i].ClosedAt(), touched[i].ID}); touched[i].Provenance == Live && (earliest == nil || at.Compare(*earliest) < 0) {
			earliest = new(at)
		}
	}
	if earliest == nil {
		return nil
	}
	_, err := s.replayFrom(ctx, book, *earliest)
	return err
}
