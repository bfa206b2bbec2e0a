package memory

import (
	"context"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

// snapshotEvery bounds how far before a change, or an as_of, a replay must start.
const snapshotEvery = 128

// State returns the book's state after all of its entries.
func (s *Service) State(ctx context.Context, book op.Book) (State, error) {
	saved, err := s.store.State(ctx, book.ID)
	if saved == nil {
		return OpeningState(book), err
	}
	return *saved, nil
}

// Rederive recomputes a book's state from its starting equity. The caller holds the book's lock.
func (s *Service) Rederive(ctx context.Context, book op.Book) error {
	_, err := s.replayFrom(ctx, book, Position{})
	return err
}

// advance takes a newly stored entry into the book's state: in one step if it is the latest, else by a replay.
func (s *Service) advance(ctx context.Context, book op.Book, state State, entry Entry) (State, error) {
	previous := state.Last
	if entry.Compare(previous) < 0 {
		return s.replayFrom(ctx, book, entry.Position)
	}
	state.Apply(entry)
	if state.Entries%snapshotEvery == 0 {
		if err := s.store.ReplaceSnapshots(ctx, book.ID, previous, []State{state}); err != nil {
			return State{}, err
		}
	}
	return state, s.store.SaveState(ctx, book.ID, state)
}

// replayFrom mends the state and the snapshots after any change to the entries at or after a position.
func (s *Service) replayFrom(ctx context.Context, book op.Book, changed Position) (State, error) {
	state, err := s.snapshotBefore(ctx, book, changed)
	if err != nil {
		return State{}, err
	}
	start := state.Last
	var snapshots []State
	err = s.store.EachEntry(ctx, book.ID, start, nil, func(entry Entry) {
		if state.Apply(entry); state.Entries%snapshotEvery == 0 {
			snapshots = append(snapshots, state)
		}
	})
	if err != nil {
		return State{}, err
	}
	if err := s.store.ReplaceSnapshots(ctx, book.ID, start, snapshots); err != nil {
		return State{}, err
	}
	return state, s.store.SaveState(ctx, book.ID, state)
}

// stateAt folds the entries up to and including a time.
func (s *Service) stateAt(ctx context.Context, book op.Book, at time.Time) (State, error) {
	end := at.Add(time.Microsecond)
	state, err := s.snapshotBefore(ctx, book, Position{At: end})
	if err != nil {
		return State{}, err
	}
	err = s.store.EachEntry(ctx, book.ID, state.Last, &end, state.Apply)
	return state, err
}

func (s *Service) snapshotBefore(ctx context.Context, book op.Book, position Position) (State, error) {
	snapshot, err := s.store.SnapshotBefore(ctx, book.ID, position)
	if snapshot == nil {
		return OpeningState(book), err
	}
	return *snapshot, nil
}
