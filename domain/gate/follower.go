package gate

import (
	"context"
	"slices"

	"github.com/ballast-desk/ballast/domain/memory"
)

const (
	// recentResults may still be reordered, corrected or voided without reading the book again.
	recentResults = 512
	// mostRevisions bounds what is held to be sorted. After more, as after an import, the book is streamed in order.
	mostRevisions = 10_000
)

// Store reads the trades of the open transaction's team, voided ones too. It
// leaves out their prices, texts and all else that no verdict depends on.
type Store interface {
	// EachResult visits every trade of the book from one snapshot, by closing time and then id.
	EachResult(ctx context.Context, bookID string, visit func(memory.Trade)) error
	// ResultsAfter returns up to limit trades that were written after a revision, in the order of their revisions.
	ResultsAfter(ctx context.Context, bookID string, revision int64, limit int) ([]memory.Trade, error)
}

// follower keeps a record equal to the fold of all of a book's trades, by asking what was written since it last looked.
type follower struct {
	revision int64
	// settled is the fold up to and including settledTo, and current is that with recent.
	settled, current *record
	settledTo        *memory.Position
	recent           []result
}

// catchUp leaves the follower as it was if it fails.
func (f *follower) catchUp(ctx context.Context, store Store, bookID string) error {
	if f.current == nil {
		return f.reread(ctx, store, bookID)
	}
	written, err := store.ResultsAfter(ctx, bookID, f.revision, mostRevisions)
	if err != nil {
		return err
	}
	if len(written) == mostRevisions || slices.ContainsFunc(written, f.disturbsSettled) {
		return f.reread(ctx, store, bookID)
	}
	inOrder := true
	for _, trade := range written {
		f.revision = trade.Revision
		if i := f.find(trade.ID); i >= 0 {
			f.recent, inOrder = slices.Delete(f.recent, i, i+1), false
		}
		if r, counts := resultOf(trade); counts {
			i, _ := slices.BinarySearchFunc(f.recent, r.position(), func(r result, p memory.Position) int { return r.position().Compare(p) })
			if inOrder = inOrder && i == len(f.recent); inOrder {
				f.current.observe(r)
			}
			f.recent = slices.Insert(f.recent, i, r)
		}
	}
	f.settle()
	if !inOrder {
		f.refold()
	}
	return nil
}

// disturbsSettled reports whether a written trade belongs among the settled ones, or may have been one of them.
func (f *follower) disturbsSettled(trade memory.Trade) bool {
	switch {
	case f.settledTo == nil:
		return false
	case (trade.Corrected || trade.Voided) && f.find(trade.ID) < 0:
		return true
	default:
		r, counts := resultOf(trade)
		return counts && r.position().Compare(*f.settledTo) <= 0
	}
}

func (f *follower) find(id string) int {
	return slices.IndexFunc(f.recent, func(r result) bool { return r.id == id })
}

func (f *follower) reread(ctx context.Context, store Store, bookID string) error {
	fresh := follower{settled: newRecord()}
	err := store.EachResult(ctx, bookID, func(trade memory.Trade) {
		fresh.revision = max(fresh.revision, trade.Revision)
		if r, counts := resultOf(trade); counts {
			fresh.recent = append(fresh.recent, r)
			fresh.settle()
		}
	})
	if err != nil {
		return err
	}
	fresh.refold()
	*f = fresh
	return nil
}

func (f *follower) settle() {
	for len(f.recent) > recentResults {
		f.settled.observe(f.recent[0])
		f.settledTo, f.recent = new(f.recent[0].position()), f.recent[1:]
	}
}

func (f *follower) refold() {
	f.current = f.settled.clone()
	for _, r := range f.recent {
		f.current.observe(r)
	}
}

// bytes estimates the memory held, with map entries and slack.
func (f *follower) bytes() int {
	const emptyBytes, nodeBytes, resultBytes = 2000, 400, 300
	if f.current == nil {
		return emptyBytes
	}
	return emptyBytes + nodeBytes*(f.settled.nodes()+f.current.nodes()) + resultBytes*len(f.recent)
}
