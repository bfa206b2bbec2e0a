package gate

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/stream"
	"github.com/ballast-desk/ballast/domain/op"
)

// past is the projection behind as_of: a follower that never settles, so that its folds can stop at any position.
// Questions in order of time, as a replay asks them, fold each position once.
type past struct {
	*follower
	// dated has the ids of the trades that have only a date.
	dated map[string]bool
}

func newPast(book op.Book) past { return past{newFollower(book), map[string]bool{}} }

// Bytes allows for map entries and slack.
func (p past) Bytes() int64 {
	const entryBytes = 50
	return p.follower.Bytes() + entryBytes*int64(len(p.dated))
}

// Apply never gives up, since nothing is settled.
func (p past) Apply(trades iter.Seq[ledger.Trade]) bool {
	for trade := range trades {
		if delete(p.dated, trade.ID); trade.HasOnlyDates(p.book.Zone) {
			p.dated[trade.ID] = true
		}
		if p.forget(trade.ID); isEvidence(trade) {
			p.take(trade.EvidenceKey(p.book), trade)
		}
	}
	p.current = p.extend(p.current, fold{record: newRecord()}, 0) // Bytes reads it
	return true
}

// recordBefore folds the positions that had certainly and wholly closed strictly before a moment, as the Replay report does.
func (p past) recordBefore(moment time.Time) *record {
	mayBeOpen := func(o *observation) bool {
		return slices.ContainsFunc(o.pieces, func(each piece) bool {
			return p.dated[each.ID] && !ledger.EndOfDate(each.At, p.book.Zone).Before(moment)
		})
	}
	from, to := p.countBefore(ledger.SettledBefore(moment)), p.countBefore(moment)
	first := slices.IndexFunc(p.recent[from:to], mayBeOpen)
	if first < 0 {
		return p.recordOf(to)
	}
	// The kept folds have no gaps, so the rest of the day goes into a copy.
	known := p.recordOf(from + first).clone()
	for _, o := range p.recent[from+first : to] {
		if !mayBeOpen(o) {
			known.observe(o.whole)
		}
	}
	return known
}

func (p past) countBefore(moment time.Time) int {
	n, _ := slices.BinarySearchFunc(p.recent, moment, func(o *observation, at time.Time) int { return o.last().At.Compare(at) })
	return n
}

// recordOf folds the first n positions.
func (p past) recordOf(n int) *record {
	p.dropFoldsPast(n)
	p.near = p.extend(p.near, fold{record: newRecord()}, n-leastRecent)
	if p.current.n < p.near.n {
		p.current = fold{}
	}
	p.current = p.extend(p.current, p.near, n)
	return p.current.record
}

// occasion is when a check is judged.
type occasion struct {
	// Call is the caller's own or, for a replay, a copy that is only read with, whose Now is the as_of.
	*op.Call
	replay bool
	// derived is what the bars added to the question, or nil.
	derived *stream.Derived
}

func occasionOf(call *op.Call, asOf string) (occasion, error) {
	at, err := op.ParseOptionalTime("as_of", asOf, call.Book.Zone)
	switch {
	case at == nil:
		return occasion{Call: call}, err
	case at.After(call.Now):
		return occasion{}, op.Invalid("as_of", "is in the future: leave it out to ask about now")
	}
	return occasion{Call: &op.Call{Actor: call.Actor, Book: call.Book, Now: *at}, replay: true}, nil
}

// asOf is nil unless the check is a replay.
func (o occasion) asOf() *time.Time {
	if !o.replay {
		return nil
	}
	return new(o.Now.UTC())
}

// lastKnown is the latest close that a replay sees. A trade that closed at the very time may really have closed after it.
func (o occasion) lastKnown() time.Time { return o.Now.Add(-time.Microsecond) }

// mark labels advice that comes from a replay, or that uses a regime or ATR derived from bars, so that the reader can tell.
func (o occasion) mark(advice Advice) Advice {
	if advice.Derived = o.derived; o.derived != nil {
		advice.Reasons = append(advice.Reasons, tellDerived(*o.derived))
	}
	if o.replay {
		advice.AsOf = o.asOf()
		advice.Recommendation = o.preface() + advice.Recommendation
		advice.Reasons = append(advice.Reasons, o.preface()+"it leaves out halts, the policy, open positions, plans and lessons.")
	}
	return advice
}

func (o occasion) preface() string {
	if !o.replay {
		return ""
	}
	return fmt.Sprintf("A replay as of %s, which clears no order: ", o.Now.In(o.Book.Zone).Format(time.RFC3339))
}

// judgingOn is [Service.judging] on an occasion. A replay knows of no halt.
func (s *Service) judgingOn(ctx context.Context, on occasion, p Proposal, body func(judge)) error {
	if !on.replay {
		return s.judging(ctx, on.Call, p, body)
	}
	state, err := s.ports.Ledger.StateKnownAt(ctx, on.Book, on.lastKnown())
	if err != nil {
		return err
	}
	return s.pasts.Read(ctx, on.Call, func(history past) {
		body(judge{record: history.recordBefore(on.Now), book: on.Book, state: state, now: on.Now})
	})
}
