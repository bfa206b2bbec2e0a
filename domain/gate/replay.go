package gate

import (
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// Replay gives the verdicts that a book's record and state would have earned at any point of a history. It knows nothing of
// halts or the policy. Feed it trades and adjustments in order of closing time, then id, and ask in between.
// Each step takes constant time. It is not safe for concurrent use.
type Replay struct {
	book   op.Book
	state  ledger.State
	record *record
	open   map[ledger.PositionKey]openPosition
}

// openPosition is a position that has more pieces to come.
type openPosition struct {
	*observation
	seen ledger.Observation
}

// NewReplay starts before the book's first trade.
func NewReplay(book op.Book) *Replay {
	return &Replay{book: book, state: ledger.OpeningState(book), record: newRecord(), open: map[ledger.PositionKey]openPosition{}}
}

// Clone returns a Replay that goes on independently from the same point.
func (r *Replay) Clone() *Replay {
	clone := &Replay{book: r.book, state: r.state, record: r.record.clone(), open: make(map[ledger.PositionKey]openPosition, len(r.open))}
	for key, p := range r.open {
		copied := *p.observation
		copied.pieces = slices.Clone(copied.pieces)
		clone.open[key] = openPosition{&copied, p.seen}
	}
	return clone
}

// Part takes in a trade that is not its position's last. It moves the state at once, and joins the record with the last.
func (r *Replay) Part(trade ledger.Trade) {
	if isEvidence(trade) {
		p := r.add(trade)
		r.open[p.key] = p
	}
}

// Trade takes in a trade of any provenance that is the last of its position, or all of it. A voided one changes nothing.
func (r *Replay) Trade(trade ledger.Trade) {
	if isEvidence(trade) {
		p := r.add(trade)
		delete(r.open, p.key)
		r.record.observe(p.whole)
	}
}

func (r *Replay) add(trade ledger.Trade) openPosition {
	key := trade.EvidenceKey(r.book)
	was, continued := r.open[key]
	if !continued {
		was = openPosition{newObservation(r.book, key, trade), ledger.Observation{Key: key}}
	}
	is := openPosition{was.observation, was.seen.With(trade)}
	if is.add(trade); trade.Provenance == ledger.Live {
		r.state.Observe(was.seen, is.seen)
		r.state.Apply(trade.Entry())
	}
	return is
}

// Adjust takes in a deposit, a withdrawal or a reset of the peak.
func (r *Replay) Adjust(adjustment ledger.Adjustment) { r.state.Apply(adjustment.Entry()) }

// Legitimacy is the verdict of check_trade_legitimacy.
func (r *Replay) Legitimacy(setup Setup, now time.Time) Verdict {
	return r.judgeAt(now).legitimacy(setup).Verdict
}

// Quality is the verdict of compute_dqs and of pre_trade_brief.
func (r *Replay) Quality(proposal Proposal, now time.Time) Verdict {
	return r.judgeAt(now).quality(proposal).Verdict
}

func (r *Replay) judgeAt(now time.Time) judge {
	return judge{record: r.record, book: r.book, state: r.state, now: now}
}
