package ledger

import (
	"context"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

// LosingRun is the latest run of losing positions, as the brakes count it.
type LosingRun struct {
	Losses int
	// Last is when the most recent of those positions closed its latest trade.
	Last time.Time
}

const (
	// The search for a run first looks back by firstLookBack, so that a busy book reads little. Each further try multiplies
	// that by lookBackGrowth, so that a quiet book needs few round trips. Past longestLookBack, it reads the whole history.
	firstLookBack   = time.Minute
	lookBackGrowth  = 16
	longestLookBack = 365 * 24 * time.Hour
)

// IsOpen reports whether a live position in the symbol is still open.
type IsOpen func(symbol, positionID string) (bool, error)

// LosingRun counts back from the book's last entry, and may stop once it has found enough losses. It is stricter than the
// state's streak: a loss counts at once, but a gain ends the run only once its position is flat.
func (s *Service) LosingRun(ctx context.Context, book op.Book, state State, isOpen IsOpen, enough int) (LosingRun, error) {
	for back := firstLookBack; ; back *= lookBackGrowth {
		var after Place
		whole := back > longestLookBack
		if !whole {
			after.At = state.Last.At.Add(-back)
		}
		found, ended, err := s.losingRunAfter(ctx, book, after, isOpen)
		if err != nil || ended || whole || found.Losses >= enough {
			return found, err
		}
	}
}

// losingRunAfter looks only at the entries after a place, and reports whether the win before the run is among them.
func (s *Service) losingRunAfter(ctx context.Context, book op.Book, after Place, isOpen IsOpen) (found LosingRun, ended bool, err error) {
	type piece struct {
		Observation
		symbol, positionID string
	}
	var pieces []piece
	positions := newObserver(book)
	earlier := func(t Trade) { positions.next(t) }
	err = s.store.EachEntry(ctx, book.ID, after, endOfTime, earlier, func(_ Entry, trade *Trade) {
		if trade == nil {
			return
		}
		_, is := positions.next(*trade)
		if trade.Hearsay && is.Net() > 0 {
			// An agent's flat or losing trade counts at once, so it must not bring an old win forward to end the run.
			return
		}
		pieces = append(pieces, piece{is, trade.Symbol, trade.PositionID})
	})
	seen := map[PositionKey]bool{}
	for i := len(pieces) - 1; i >= 0 && !ended && err == nil; i-- {
		p := pieces[i]
		if seen[p.Key] {
			continue
		}
		seen[p.Key] = p.Key != 0
		if p.Net() < 0 {
			if found.Losses++; found.Losses == 1 {
				found.Last = p.Last.At
			}
		}
		if ended = p.Net() > 0; ended && p.positionID != "" {
			var open bool
			open, err = isOpen(p.symbol, p.positionID)
			ended = !open
		}
	}
	return found, ended, err
}
