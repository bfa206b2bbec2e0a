package ledger

import (
	"context"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

// walk folds a book's history from its start. It reuses each stored span that is still valid, and reads the entries of the others.
type walk struct {
	fold
	store   StateStore
	book    op.Book
	changed stretch
	// outdated has the last place of each stored span that was no longer valid.
	outdated [levels][]Place
	// read counts the entries that have been read. unread counts those of the outdated spans that were passed since the last read.
	read, unread int
	// knownAt, unless it is nil, makes a read skip the trades that may have closed after it.
	knownAt *time.Time
}

func (s *Service) newWalk(book op.Book, changed stretch) *walk {
	return &walk{fold: fold{State: OpeningState(book)}, store: s.store, book: book, changed: changed}
}

// upTo folds the entries up to a place.
func (w *walk) upTo(ctx context.Context, end Place) error {
	after, err := w.crossLong(ctx, end)
	if err == nil {
		err = w.crossShort(ctx, after, end)
	}
	if err != nil {
		return err
	}
	return w.readUpTo(ctx, end)
}

// toEnd folds all entries. The latest spans are those that the stored state holds open.
func (w *walk) toEnd(ctx context.Context, readStored func() (State, error)) error {
	after, err := w.crossLong(ctx, endOfTime)
	if err != nil {
		return err
	}
	stored, err := readStored()
	if err != nil {
		return err
	}
	open := stored.openSpans()
	if w.fits(&open[LongSpans]) {
		w.reuse(LongSpans, &open[LongSpans], true)
	} else if err := w.crossShort(ctx, after, endOfTime); err != nil {
		return err
	}
	if w.fits(&open[ShortSpans]) {
		if w.reuse(ShortSpans, &open[ShortSpans], true); w.changed.to.Compare(w.Last) <= 0 {
			return nil
		}
	}
	return w.readUpTo(ctx, endOfTime)
}

// fits reports whether a stored span follows the fold, and has no change in it.
func (w *walk) fits(span *Span) bool {
	untouched := span.last.Compare(w.changed.from) < 0 || w.Last.Compare(w.changed.to) >= 0
	return span.entries > 0 && untouched && span.follows == w.seam()
}

// crossLong goes over the long spans up to a place, and returns where the last ends.
func (w *walk) crossLong(ctx context.Context, upTo Place) (after Place, err error) {
	spans, err := w.store.Spans(ctx, w.book.ID, LongSpans, after, upTo)
	for i := 0; i < len(spans) && err == nil; i++ {
		span := &spans[i]
		if w.fits(span) {
			w.reuse(LongSpans, span, false)
		} else {
			w.outdated[LongSpans] = append(w.outdated[LongSpans], span.last)
			err = w.crossShort(ctx, after, span.last)
		}
		after = span.last
	}
	return after, err
}

// crossShort goes over the short spans between two places. It may leave the entries of the last ones to a later read.
func (w *walk) crossShort(ctx context.Context, after, upTo Place) error {
	spans, err := w.store.Spans(ctx, w.book.ID, ShortSpans, after, upTo)
	for i := 0; i < len(spans) && err == nil; i++ {
		span := &spans[i]
		if w.fits(span) {
			w.reuse(ShortSpans, span, false)
			continue
		}
		w.outdated[ShortSpans] = append(w.outdated[ShortSpans], span.last)
		// Read once, at the end of the change. Later spans fit again only when the change has left the recent outcomes, so each
		// further read grows with the total so far, which keeps the reads few.
		if w.unread += span.entries; span.last.Compare(w.changed.to) >= 0 && 2*w.unread >= w.read {
			err = w.readUpTo(ctx, span.last)
			w.close(ShortSpans) // so that a late entry stays in its span, and does not push another into the next
		}
	}
	return err
}

// readUpTo folds the entries up to a place, one by one.
func (w *walk) readUpTo(ctx context.Context, upTo Place) error {
	positions := newObserver(w.book)
	var earlier func(Trade)
	if w.Trades > 0 {
		earlier = func(piece Trade) { positions.next(piece) }
	}
	w.unread = 0
	return w.store.EachEntry(ctx, w.book.ID, w.Last, upTo, earlier, func(entry Entry, trade *Trade) {
		var was, is Observation
		if trade != nil {
			if w.knownAt != nil && trade.ClosedBy(w.book.Zone).After(*w.knownAt) {
				return
			}
			was, is = positions.next(*trade)
		}
		w.add(entry, was, is)
		w.read++
	})
}
