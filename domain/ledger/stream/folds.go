package stream

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// WorthStoring is the fewest trades by which a fold must be ahead of its stored copy to be stored again automatically.
	// That many take about 10 ms to read.
	WorthStoring = 1000
	// storedPerTrade bounds the bytes that are written for each trade, so that a large fold is stored less often.
	storedPerTrade = 4096
)

// Fold is a projection that is small enough to store, and that can be rewound. The stored copy is only a cache.
// It is used only by the build that made it, with the same settings and bars, and while its cursor is in the log.
type Fold interface {
	Projection
	// Save returns what Restore needs to make an empty projection into this one.
	Save() []byte
	Restore(saved []byte) error
	// Rewind is called after Apply returns false. That Apply, and any other before Rewind, must still have read all of its trades.
	// Rewind drops what those trades changed, and returns a time. The next Apply brings all the trades that closed at or after that time.
	Rewind() time.Time
}

// FoldKey names a stored fold, and all that it depends on besides the trades.
type FoldKey struct{ BookID, Name, Build, Basis string }

// StoredFold is a fold as of a cursor.
type StoredFold struct {
	Cursor  Cursor
	Content []byte
}

// FoldStore keeps one fold of each name for a book of the open transaction's team.
type FoldStore interface {
	// Fold returns nil unless the whole key matches.
	Fold(ctx context.Context, key FoldKey) (*StoredFold, error)
	SaveFold(ctx context.Context, key FoldKey, fold StoredFold) error
}

// StoreFoldsIn gives the stream its FoldStore, before any call is served. build must differ between any two programs.
func (s *Stream) StoreFoldsIn(folds FoldStore, build string) { s.folds, s.build = folds, build }

// NewStoredView is [NewView] for a fold, which is stored under a name.
func NewStoredView[F Fold](stream *Stream, name string, fields Fields, create func(op.Book) F) View[F] {
	v := NewView(stream, fields, create)
	v.name = name
	return v
}

// Store brings a book's fold up to date, and returns once it is stored. It needs no open transaction.
func (v View[P]) Store(ctx context.Context, runner *op.Runner, teamID, bookName string) error {
	saving, err := op.ReadBook(ctx, runner, teamID, bookName, func(ctx context.Context, call *op.Call) (*task, error) {
		k := v.key(teamID, call.Book)
		e, release := v.stream.cache.Borrow(k)
		defer release()
		var saving *task
		err := v.Read(ctx, call, func(P) {
			if e.state.unsaved > 0 {
				v.save(k, e)
			}
			saving = e.saving
		})
		return saving, err
	})
	if saving == nil {
		return err
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-saving.done:
		return saving.err
	}
}

func (v *view) isStored() bool { return v.name != "" && v.stream.folds != nil }

func (v *view) foldKey(k key, marketsID uint64) FoldKey {
	return FoldKey{k.bookID, v.name, v.stream.build, fmt.Sprintf("%s %s %x", k.zone, k.catalogID, marketsID)}
}

// save stores a locked entry's fold in the background, after any earlier copy.
func (v *view) save(k key, e *entry) {
	if !v.isStored() {
		return
	}
	key, fold := v.foldKey(k, e.state.marketsID), StoredFold{e.state.cursor, e.state.projection.(Fold).Save()}
	earlier, saving := e.saving, &task{done: make(chan struct{})}
	e.saving, e.state.unsaved = saving, 0
	go func() {
		defer close(saving.done)
		if earlier != nil {
			<-earlier.done
		}
		saving.err = v.stream.transactor.Transact(context.Background(), op.Access{TeamID: k.teamID}, func(ctx context.Context) error {
			return v.stream.folds.SaveFold(ctx, key, fold)
		})
		if saving.err != nil {
			slog.Warn("a fold was not stored, so a start may have to read its book", "team_id", k.teamID, "book_id", k.bookID, "cause", saving.err)
			e.mu.Lock()
			defer e.mu.Unlock()
			e.state.unsaved++ // so that Store tries again
		}
	}()
}

// restore returns the stored fold, or the zero state if there is none that can be used.
func (v *view) restore(ctx context.Context, k key, book source) (state, error) {
	if !v.isStored() {
		return state{}, nil
	}
	stored, err := v.stream.folds.Fold(ctx, v.foldKey(k, book.markets.ID()))
	if stored == nil {
		return state{}, err
	}
	fold := v.create(book.Book).(Fold)
	if err := fold.Restore(stored.Content); err != nil {
		slog.Warn("a stored fold cannot be used, so its book is read whole", "team_id", k.teamID, "book_id", k.bookID, "cause", err)
		return state{}, nil
	}
	return state{projection: fold, cursor: stored.Cursor, marketsID: book.markets.ID()}, nil
}
