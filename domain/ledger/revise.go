package ledger

import (
	"context"
	"slices"

	"github.com/ballast-desk/ballast/domain/op"
)

// mostRevised is the most changed trades that Revise handles position by position. For more, a full Refresh is as fast.
const mostRevised = 500

// Revise is [Service.Refresh] for stored trades that have changed, where the tallies count each as it was before.
// It reads only their positions, unless one was the best or the worst of its cell.
func (s *Service) Revise(ctx context.Context, book op.Book, before, after []Trade) error {
	touched := slices.Concat(before, after)
	if len(before) > mostRevised {
		return s.Refresh(ctx, book, touched...)
	}
	sums := emptyTallies(book, touched)
	if err := s.readTallies(ctx, book, sums); err != nil {
		return err
	}
	was, is := counted(before), counted(after)
	for _, trade := range was {
		if !sums[trade.Cell(book)].remove(trade) {
			return s.Refresh(ctx, book, touched...)
		}
	}
	for _, trade := range is {
		sums[trade.Cell(book)].add(trade)
	}
	others, err := s.otherPieces(ctx, book, touched)
	if err != nil {
		return err
	}
	sums.countPositions(book, slices.Concat(others, is), 1)
	sums.countPositions(book, slices.Concat(others, was), -1)
	if err := s.store.SaveTallies(ctx, book.ID, sums.list()...); err != nil {
		return err
	}
	changed := liveStretch(touched)
	changed.to = liveStretch(slices.Concat(touched, others)).to
	return s.refoldTrades(ctx, book, changed)
}

// counted returns the trades that tallies count: those that are neither voided nor withheld.
func counted(trades []Trade) []Trade {
	return slices.DeleteFunc(slices.Clone(trades), func(t Trade) bool { return t.Voided || t.Withheld })
}

// otherPieces reads the rest of the trades' positions.
func (s *Service) otherPieces(ctx context.Context, book op.Book, trades []Trade) (others []Trade, err error) {
	wanted, keys, ids := map[PositionRef]int{}, map[PositionKey]bool{}, map[string]bool{}
	for _, trade := range trades {
		ids[trade.ID] = true
		if ref, parted := trade.positionRef(); parted {
			wanted[ref], keys[trade.PositionKey(book)] = 0, true
		}
	}
	if len(wanted) == 0 {
		return nil, nil
	}
	err = s.store.EachPiece(ctx, book.ID, wanted, func(piece Trade) {
		if !ids[piece.ID] && keys[piece.PositionKey(book)] {
			others = append(others, piece)
		}
	})
	return others, err
}

// countPositions adds the whole positions that the trades make up, or takes them out if times is -1.
func (t tallySet) countPositions(book op.Book, trades []Trade, times int) {
	slices.SortFunc(trades, func(a, b Trade) int { return a.Place().Compare(b.Place()) })
	for _, pieces := range Group(trades, func(trade Trade) PositionKey { return trade.PositionKey(book) }) {
		first := trades[pieces[0]]
		position, tally := first.Observation(book), t[first.Cell(book)]
		for _, i := range pieces[1:] {
			position = position.With(trades[i])
		}
		tally.count(position, times)
		tally.Parted = slices.DeleteFunc(tally.Parted, func(o Observation) bool { return o.Key == position.Key })
	}
}

// remove takes out a trade's result. It reports false if that cannot be done, since the next best or worst is unknown.
func (t *Tally) remove(trade Trade) bool {
	if trade.ID == t.Best.ID || trade.ID == t.Worst.ID {
		return false
	}
	switch t.Trades--; trade.Outcome() {
	case Win:
		t.Wins, t.GrossProfit = t.Wins-1, t.GrossProfit.Sub(trade.PnL)
	case Loss:
		t.Losses, t.GrossLoss = t.Losses-1, t.GrossLoss.Add(trade.PnL)
	case Flat:
	}
	return true
}
