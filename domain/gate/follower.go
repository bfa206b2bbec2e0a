package gate

import (
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/stream/image"
	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// The latest positions may gain a piece, or be reordered, corrected or voided, without any trade being read again. There are
	// at least leastRecent of them, or twice as many as have ever closed between two pieces of one position, up to mostRecent.
	leastRecent, mostRecent = 512, 20_000
	// nearPositions is how many of the latest positions the near fold leaves out. Most changes are within
	// these, so only they are refolded.
	nearPositions = 16
)

// follower is the checks' projection of a book. It keeps a record equal to the fold of all positions, in the order of their last
// pieces. A fold cannot be undone, so the latest positions are kept apart, and are folded again when one of them changes.
type follower struct {
	book op.Book
	followed
	byKey   map[ledger.PositionKey]*observation
	byTrade map[string]*observation
	// current is the fold of all of recent, and near of all but the last nearPositions.
	near, current fold

	// following is false until the trades after the settled ones have been read.
	following bool
	// undone is when the earliest trade of the dropped eras closed, or nil if no change has dropped an era.
	undone *time.Time
}

// followed is the part of a follower that is stored. The rest follows from it.
type followed struct {
	settled eras
	recent  []*observation
	keep    int
}

// fold is the settled record with the first n recent positions. The zero fold must be made again.
type fold struct {
	record *record
	n      int
}

func newFollower(book op.Book) *follower { return followerAfter(book, nil, leastRecent) }

func followerAfter(book op.Book, settled eras, keep int) *follower {
	return &follower{
		book: book, followed: followed{settled: settled, keep: keep},
		byKey: map[ledger.PositionKey]*observation{}, byTrade: map[string]*observation{},
	}
}

// Apply returns false if a trade changes an era. It still reads the remaining trades, to find the earliest era that changes.
func (f *follower) Apply(trades iter.Seq[ledger.Trade]) bool {
	if f.following {
		for trade := range trades {
			f.change(trade)
		}
	} else if !f.read(trades) {
		return false
	}
	if f.undone != nil {
		return false
	}
	held := len(f.recent)
	if f.settle(f.keep); held > 3*len(f.recent) { // neither a slice nor a map shrinks by itself
		f.recent, f.byKey, f.byTrade = slices.Clone(f.recent), maps.Collect(maps.All(f.byKey)), maps.Collect(maps.All(f.byTrade))
	}
	f.following = true
	f.near = f.extend(f.near, fold{record: f.settled.record()}, len(f.recent)-nearPositions)
	f.current = f.extend(f.current, f.near, len(f.recent))
	return true
}

// read takes in the trades that are in no era. It settles them as they come, so that a large book is never in memory whole. If a
// position then turns out to have a further piece, or has one from before the eras' end, it starts again, knowing how many pieces each has.
func (f *follower) read(trades iter.Seq[ledger.Trade]) bool {
	before := f.settled
	unsettled := func(yield func(ledger.PositionKey, ledger.Trade) bool) {
		for trade := range trades {
			if !isEvidence(trade) {
				continue
			}
			key := trade.EvidenceKey(f.book)
			if settled := before.reach(trade.Place()) && (key == 0 || before.hold(key)); !settled && !yield(key, trade) {
				return
			}
		}
	}

	// Counting the pieces that found their positions is much quicker than looking for each key in the eras.
	var keys []ledger.PositionKey
	joined, straddles := 0, false
	for key, trade := range unsettled {
		if key != 0 {
			keys = append(keys, key)
		}
		if straddles = straddles || before.reach(trade.Place()); !straddles {
			if f.byKey[key] != nil {
				joined++
			}
			f.take(key, trade)
			f.settle(mostRecent)
		}
	}
	further, all := repeats(keys)
	if !straddles && joined == all {
		return true
	}

	*f = *followerAfter(f.book, before, f.keep)
	for key, trade := range unsettled {
		switch p := f.add(key, trade); {
		case further[key] > 0:
			further[key]--
		case f.settled.reach(p.last()):
			return false // it has lost its last piece, and now belongs in an era that was kept
		default:
			f.place(p)
			f.settle(mostRecent)
		}
	}
	return true
}

// repeats counts how often each key comes again, if it does, and how often any does.
func repeats(keys []ledger.PositionKey) (counts map[ledger.PositionKey]int, all int) {
	counts = map[ledger.PositionKey]int{}
	slices.Sort(keys)
	for i := 1; i < len(keys); i++ {
		if keys[i] == keys[i-1] {
			counts[keys[i]]++
			all++
		}
	}
	return counts, all
}

// change takes in a trade that is new or rewritten, or else undoes the eras that it bears on.
func (f *follower) change(trade ledger.Trade) {
	f.undo(f.settled.before(markOf(trade.ID)))
	if p := f.forget(trade.ID); p != nil {
		f.undo(f.settled.endedBy(p.last()))
	}
	if !isEvidence(trade) {
		return
	}
	key := trade.EvidenceKey(f.book)
	if f.settled.hold(key) {
		since := f.undo(f.settled.before(uint64(key)))
		f.keep = min(mostRecent, max(f.keep, since+len(f.recent)))
	}
	if f.undo(f.settled.endedBy(trade.Place())); f.undone == nil {
		f.take(key, trade)
		f.settle(mostRecent)
	}
}

// undo drops all but the first n eras, and counts the positions that they had.
func (f *follower) undo(n int) (positions int) {
	for _, dropped := range f.settled[n:] {
		if positions += dropped.positions; f.undone == nil || dropped.first.Before(*f.undone) {
			f.undone = new(dropped.first)
		}
	}
	f.settled = slices.Delete(f.settled, n, len(f.settled))
	return positions
}

// Rewind keeps the eras that no change has undone.
func (f *follower) Rewind() (from time.Time) {
	if len(f.settled) > 0 {
		from = op.Earlier(*f.undone, f.settled[len(f.settled)-1].last.At)
		for _, p := range f.recent {
			from = op.Earlier(from, p.pieces[0].At)
		}
	}
	*f = *followerAfter(f.book, f.settled, f.keep)
	return from
}

// forget takes out the earlier form of a recent trade, and returns what is left of its position, or nil.
func (f *follower) forget(tradeID string) *observation {
	p := f.byTrade[tradeID]
	if p == nil {
		return nil
	}
	f.lift(p)
	delete(f.byTrade, tradeID)
	if p.remove(tradeID); len(p.pieces) == 0 {
		delete(f.byKey, p.key)
		return nil
	}
	f.place(p)
	return p
}

func (f *follower) take(key ledger.PositionKey, trade ledger.Trade) {
	if p := f.byKey[key]; p != nil {
		f.lift(p)
	}
	f.place(f.add(key, trade))
}

// add adds a trade to its position, which must not be in recent at the time.
func (f *follower) add(key ledger.PositionKey, trade ledger.Trade) *observation {
	p := f.byKey[key]
	if p == nil {
		if p = newObservation(f.book, key, trade); key != 0 {
			f.byKey[key] = p
		}
	}
	p.add(trade)
	f.byTrade[trade.ID] = p
	return p
}

// lift removes a position from recent, and place inserts it in closing order.
func (f *follower) lift(p *observation) {
	i := f.disturb(p.last())
	f.recent = slices.Delete(f.recent, i, i+1)
	f.keep = min(mostRecent, max(f.keep, 2*(len(f.recent)-i)))
}

func (f *follower) place(p *observation) { f.recent = slices.Insert(f.recent, f.disturb(p.last()), p) }

// disturb returns the index of a place in recent, and drops the folds that reach past it.
func (f *follower) disturb(at ledger.Place) int {
	i := len(f.recent)
	if i > 0 && f.recent[i-1].last().Compare(at) >= 0 {
		i, _ = slices.BinarySearchFunc(f.recent, at, func(p *observation, at ledger.Place) int { return p.last().Compare(at) })
	}
	f.dropFoldsPast(i)
	return i
}

func (f *follower) dropFoldsPast(n int) {
	for _, each := range [...]*fold{&f.near, &f.current} {
		if each.n > n {
			*each = fold{}
		}
	}
}

// settle moves the oldest recent positions into eras, leaving at least leave of them in recent.
func (f *follower) settle(leave int) {
	for len(f.recent) >= leave+leastRecent {
		// Each era copies the record, which must cost little beside folding its positions.
		old := max(leastRecent, f.settled.record().nodes())
		if len(f.recent) < leave+old {
			return
		}
		f.settled = f.settled.with(f.recent[:old])
		for _, p := range f.recent[:old] {
			delete(f.byKey, p.key)
			for _, each := range p.pieces {
				delete(f.byTrade, each.ID)
			}
		}
		clear(f.recent[:old])
		f.recent = f.recent[old:]
		for _, each := range [...]*fold{&f.near, &f.current} {
			if each.n -= old; each.n < 0 {
				*each = fold{}
			}
		}
	}
}

// extend brings a fold up to n recent positions. One that was dropped starts from a copy of an earlier one.
func (f *follower) extend(kept, earlier fold, n int) fold {
	if kept.record == nil {
		kept = fold{earlier.record.clone(), earlier.n}
	}
	for ; kept.n < n; kept.n++ {
		kept.record.observe(f.recent[kept.n].whole)
	}
	return kept
}

// Bytes allows for map entries and slack.
func (f *follower) Bytes() int64 {
	const emptyBytes, nodeBytes, positionBytes, pieceBytes, markBytes, folds = 3000, 400, 500, 200, 8, 2
	bytes := emptyBytes + nodeBytes*folds*f.current.record.nodes() + positionBytes*len(f.recent) + pieceBytes*len(f.byTrade)
	for _, each := range f.settled {
		bytes += nodeBytes*each.record.nodes() + markBytes*len(each.marks)
	}
	return int64(bytes)
}

// Save implements [stream.Fold].
func (f *follower) Save() []byte { return image.Of(&f.followed) }

// Restore implements [stream.Fold].
func (f *follower) Restore(saved []byte) (err error) {
	if f.followed, err = image.Read[followed](saved); err != nil {
		return err
	}
	for _, p := range f.recent {
		if p.key != 0 {
			f.byKey[p.key] = p
		}
		for _, each := range p.pieces {
			f.byTrade[each.ID] = p
		}
	}
	f.following = true
	return nil
}
