package ledger

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/ballast-desk/ballast/domain/op"
)

// maxCellQueries is the most cells that get a query each. Every such query scans the book, so more cells share one.
const maxCellQueries = 4

// Refresh recomputes all that depends on some trades, once they have been
// stored, changed or voided. Give it both the old and the new value of a trade
// that changed. The caller holds the book's lock.
func (s *Service) Refresh(ctx context.Context, book op.Book, touched ...Trade) error {
	// Cells are summed afresh, since a best or worst trade cannot be subtracted.
	sums := emptyTallies(book, touched)
	passes := []Cell{{}}
	if len(sums) <= maxCellQueries {
		passes = slices.Collect(maps.Keys(sums))
	}
	positions := newObserver(book)
	for _, cell := range passes {
		err := s.store.EachTrade(ctx, book.ID, TradeFilter{Cell: cell}, func(trade Trade) {
			if tally := sums[trade.Cell(book)]; tally != nil && !trade.Withheld {
				tally.add(trade)
				tally.observe(positions.next(trade))
			}
		})
		if err != nil {
			return err
		}
	}
	if err := s.store.SaveTallies(ctx, book.ID, sums.list()...); err != nil {
		return err
	}
	changed := liveStretch(touched)
	changed.to = endOfTime // which spares finding the last piece of each position
	return s.refoldTrades(ctx, book, changed)
}

// Rebuild recomputes all of a book's tallies and its state, as is needed when the meaning of its symbols
// has changed. The caller holds the book's lock.
func (s *Service) Rebuild(ctx context.Context, book op.Book) error {
	stored, err := s.store.Results(ctx, book.ID, Cell{})
	if err != nil || len(stored) == 0 {
		return err
	}
	sums, positions := tallySet{}, newObserver(book)
	for _, tally := range stored {
		sums.of(tally.Cell) // one that stays empty is deleted
	}
	err = s.store.EachTrade(ctx, book.ID, TradeFilter{}, func(trade Trade) {
		if tally := sums.of(trade.Cell(book)); !trade.Withheld {
			tally.add(trade)
			tally.observe(positions.next(trade))
		}
	})
	if err != nil {
		return err
	}
	if err := s.store.SaveTallies(ctx, book.ID, sums.list()...); err != nil {
		return err
	}
	_, err = s.refold(ctx, book, stretch{to: endOfTime})
	return err
}

// ApplyNew is [Service.Refresh] for trades that were only added. Of the book's other trades, it reads at most
// those of the same positions and, if a live one came late, those that closed about when it did.
func (s *Service) ApplyNew(ctx context.Context, book op.Book, added []Trade) error {
	if len(added) == 0 {
		return nil
	}
	sums, readState := emptyTallies(book, added), s.StateLater(ctx, book)
	if err := s.readTallies(ctx, book, sums); err != nil {
		return err
	}
	state, err := readState()
	if err != nil {
		return err
	}
	return s.apply(ctx, book, added, sums, state, true)
}

// readTallies replaces each of the sums that is stored.
func (s *Service) readTallies(ctx context.Context, book op.Book, sums tallySet) error {
	stored, err := s.store.TalliesOf(ctx, book.ID, slices.Collect(maps.Keys(sums)))
	for _, tally := range stored {
		*sums[tally.Cell] = tally
	}
	return err
}

// applyOne adds a new trade to its tally and the book's state, and returns the belief and state from before.
func (s *Service) applyOne(ctx context.Context, book op.Book, trade Trade, before *Precedent) (*BeliefValue, State, error) {
	tally, state := cmp.Or(before.Tally, &Tally{Cell: trade.Cell(book)}), *cmp.Or(before.State, new(OpeningState(book)))
	belief := tally.belief()
	return belief, state, s.apply(ctx, book, []Trade{trade}, tallySet{tally.Cell: tally}, state, before.Parted)
}

// apply adds stored trades to their tallies and to the state. parted is false if they are known to continue no position.
func (s *Service) apply(ctx context.Context, book op.Book, added []Trade, sums tallySet, state State, parted bool) error {
	ordered := make([]*Trade, 0, len(added))
	for i := range added {
		if !added[i].Withheld {
			ordered = append(ordered, &added[i])
		}
	}
	slices.SortFunc(ordered, func(a, b *Trade) int { return a.Place().Compare(b.Place()) })
	positions := newObserver(book)
	if parted {
		if err := s.recallPositions(ctx, positions, ordered, sums); err != nil {
			return err
		}
	}
	fold, changed := resume(state), nowhere
	disordered := map[PositionKey]*Trade{}
	for _, trade := range ordered {
		was, is := positions.next(*trade)
		if was.Pieces > 0 && is.Last.Compare(was.Last) < 0 {
			disordered[is.Key] = trade
		}
		tally := sums[trade.Cell(book)]
		tally.add(*trade)
		tally.observe(was, is)
		if trade.Provenance == Live {
			changed.include(is.Last)
			if was.Pieces > 0 && was.Last.Compare(changed.to) > 0 {
				changed.to = was.Last
			}
			if changed.from.Compare(state.Last) > 0 {
				fold.add(trade.Entry(), was, is)
			}
		}
	}
	if err := s.reorder(ctx, positions, disordered, sums); err != nil {
		return err
	}
	if err := s.store.SaveTallies(ctx, book.ID, sums.list()...); err != nil {
		return err
	}
	if fold.Entries == state.Entries {
		return s.refoldTrades(ctx, book, changed)
	}
	return s.save(ctx, book, fold, [levels][]Place{})
}

// recallPositions loads into the observer the earlier trades of the positions that the added trades continue.
func (s *Service) recallPositions(ctx context.Context, positions observer, added []*Trade, sums tallySet) error {
	wanted, ids := map[PositionRef]int{}, map[string]bool{}
	sought := map[PositionKey]bool{}
	for _, trade := range added {
		ref, parted := trade.positionRef()
		tally := sums[trade.Cell(positions.book)]
		if !parted || tally.Trades == 0 {
			continue
		}
		key := trade.PositionKey(positions.book)
		if i := tally.indexOf(key); i >= 0 {
			positions.known[key] = tally.Parted[i]
			continue
		}
		wanted[ref]++
		ids[trade.ID], sought[key] = true, true
	}
	if len(wanted) == 0 {
		return nil
	}
	return s.store.EachPiece(ctx, positions.book.ID, wanted, func(piece Trade) {
		if !ids[piece.ID] && sought[piece.PositionKey(positions.book)] {
			positions.next(piece)
		}
	})
}

// reorder sums again each position that received a trade out of order, since that trade may have the position's first stop.
// disordered has one trade of each such position.
func (s *Service) reorder(ctx context.Context, summed observer, disordered map[PositionKey]*Trade, sums tallySet) error {
	if len(disordered) == 0 {
		return nil
	}
	wanted, ordered := map[PositionRef]int{}, newObserver(summed.book)
	for _, trade := range disordered {
		wanted[*trade.PositionRef()] = 0
	}
	if err := s.store.EachPiece(ctx, summed.book.ID, wanted, func(piece Trade) { ordered.next(piece) }); err != nil {
		return err
	}
	for key, trade := range disordered {
		sums[trade.Cell(summed.book)].observe(summed.known[key], ordered.known[key])
	}
	return nil
}

// tallySet holds the tallies of some cells.
type tallySet map[Cell]*Tally

func emptyTallies(book op.Book, trades []Trade) tallySet {
	sums := tallySet{}
	for i := range trades {
		sums.of(trades[i].Cell(book))
	}
	return sums
}

func (t tallySet) of(cell Cell) *Tally {
	if t[cell] == nil {
		t[cell] = &Tally{Cell: cell}
	}
	return t[cell]
}

func (t tallySet) list() []Tally {
	tallies := make([]Tally, 0, len(t))
	for _, tally := range t {
		tallies = append(tallies, *tally)
	}
	return tallies
}

// liveStretch is the stretch from the first to the last of the trades that are live.
func liveStretch(trades []Trade) stretch {
	live := nowhere
	for i := range trades {
		if trades[i].Provenance == Live {
			live.include(trades[i].Place())
		}
	}
	return live
}

// refoldTrades is [Service.refold], unless no live trade has changed.
func (s *Service) refoldTrades(ctx context.Context, book op.Book, changed stretch) error {
	if changed.from.Compare(endOfTime) == 0 {
		return nil
	}
	_, err := s.refold(ctx, book, changed)
	return err
}
