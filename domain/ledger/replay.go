package ledger

import (
	"context"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

// endOfTime is after every entry.
var endOfTime = Place{At: time.Date(9999, time.January, 1, 0, 0, 0, 0, time.UTC)}

// stretch is the part of a book's history from one place to another, inclusive.
type stretch struct{ from, to Place }

// nowhere is the stretch that holds no place.
var nowhere = stretch{from: endOfTime}

// include widens the stretch to a place.
func (s *stretch) include(place Place) {
	if place.Compare(s.from) < 0 {
		s.from = place
	}
	if place.Compare(s.to) > 0 {
		s.to = place
	}
}

// State returns the book's state after all of its entries.
func (s *Service) State(ctx context.Context, book op.Book) (State, error) {
	return s.StateLater(ctx, book)()
}

// StateLater is [Service.State] for a caller that has more to read in the same round trip.
func (s *Service) StateLater(ctx context.Context, book op.Book) func() (State, error) {
	read := s.store.State(ctx, book.ID)
	return func() (State, error) {
		saved, err := read()
		if saved == nil {
			return OpeningState(book), err
		}
		return *saved, err
	}
}

// Rederive gives the call's book new settings, and recomputes what depends on them. The caller holds the book's lock.
func (s *Service) Rederive(ctx context.Context, call *op.Call, book op.Book) error {
	if !book.StartingEquity.Equal(call.Book.StartingEquity) {
		if err := s.restart(ctx, book); err != nil {
			return err
		}
	}
	// The zone decides which entry times are only dates, and so which trades are one position.
	if book.Zone.String() != call.Book.Zone.String() {
		if err := s.Rebuild(ctx, book); err != nil {
			return err
		}
	}
	call.Book = book
	return s.Moved(ctx, call, Move{Restated: true})
}

// restart recomputes a book's state from a new starting equity, and fails if that overdraws the book.
func (s *Service) restart(ctx context.Context, book op.Book) error {
	before, err := s.State(ctx, book)
	if err != nil {
		return err
	}
	after, err := s.refold(ctx, book, nowhere)
	if err != nil {
		return err
	}
	return s.refuseOverdraft(ctx, book, after, "starting_equity", []shift{{amount: after.Equity.Sub(before.Equity)}})
}

// StateAt folds the entries up to and including a time.
func (s *Service) StateAt(ctx context.Context, book op.Book, at time.Time) (State, error) {
	w := s.newWalk(book, nowhere)
	err := w.upTo(ctx, Place{At: at.Add(time.Microsecond)})
	return w.State, err
}

// StateKnownAt is [Service.StateAt] without the trades that have only a date and may have closed later that day.
func (s *Service) StateKnownAt(ctx context.Context, book op.Book, at time.Time) (State, error) {
	w := s.newWalk(book, nowhere)
	if err := w.upTo(ctx, Place{At: SettledBefore(at)}); err != nil {
		return State{}, err
	}
	w.knownAt = &at
	err := w.readUpTo(ctx, Place{At: at.Add(time.Microsecond)})
	return w.State, err
}

// refold recomputes the state and the spans after a change. The stretch must hold every entry that came, went or
// changed, and every later piece of their positions. The caller holds the book's lock.
func (s *Service) refold(ctx context.Context, book op.Book, changed stretch) (*fold, error) {
	w := s.newWalk(book, changed)
	if err := w.toEnd(ctx, s.StateLater(ctx, book)); err != nil {
		return nil, err
	}
	return &w.fold, s.save(ctx, book, &w.fold, w.outdated)
}

// save stores a fold's state, and its spans in place of the outdated ones.
func (s *Service) save(ctx context.Context, book op.Book, f *fold, outdated [levels][]Place) error {
	f.finish()
	for level, made := range f.made {
		gone := slices.DeleteFunc(outdated[level], func(last Place) bool {
			_, replaced := slices.BinarySearchFunc(made, last, func(span Span, last Place) int { return span.last.Compare(last) })
			return replaced
		})
		if err := s.store.SaveSpans(ctx, book.ID, Level(level), made, gone); err != nil {
			return err
		}
	}
	return s.store.SaveState(ctx, book.ID, f.State)
}
