package ledger

import "github.com/shopspring/decimal"

// Level is the size of a [Span]. A long one is made of short ones.
type Level int

// The levels, from the shortest.
const (
	ShortSpans Level = iota
	LongSpans
	levels
)

// spanEntries is how many entries fill a span of each level. Late entries can make it up to twice as long before it is cut in two.
// A late write reads the entries of a short span or two, the short spans of one long span, and every long span.
var spanEntries = [levels]int{32, 1024}

// fold applies a book's entries to a state in order, and builds their spans as it goes.
type fold struct {
	State
	// growing has each level's spans that were begun since the fold last reused a stored span of that level. All but the last are full.
	growing [levels][]Span
	made    [levels][]Span
	// overdrawn means that equity was negative at some point on the way.
	overdrawn bool
}

// resume is a fold that goes on from a stored state.
func resume(state State) *fold {
	f := &fold{State: state}
	for level, span := range state.openSpans() {
		if span.entries > 0 {
			f.growing[level] = []Span{span}
		}
	}
	return f
}

// openSpans are empty if the state has none that can be read.
func (s State) openSpans() (open [levels]Span) {
	r := spanReader{data: s.Open}
	for level := range open {
		open[level] = r.span()
	}
	if !r.done() {
		clear(open[:])
	}
	return open
}

// add folds in the entry that follows Last. For a trade, was is its position before the trade, and is the position after it.
func (f *fold) add(entry Entry, was, is Observation) {
	if f.unfilled(ShortSpans) == nil {
		f.growing[ShortSpans] = append(f.growing[ShortSpans], Span{follows: f.seam()})
	}
	span := f.unfilled(ShortSpans)
	if entry.Adjustment == "" {
		span.trades++
		span.holds.count(was, -1)
		span.holds.count(is, 1)
		f.observe(was, is, &span.settled)
	}
	span.addLeg(leg{entry.Adjustment, entry.Amount, entry.Amount, entry.Amount})
	span.last, span.entries, span.recent = entry.Place, span.entries+1, f.Recent.window
	f.Apply(entry)
	f.note(f.Equity)
}

func (f *fold) note(equity decimal.Decimal) { f.overdrawn = f.overdrawn || equity.IsNegative() }

// unfilled is the level's last span, if it has room.
func (f *fold) unfilled(level Level) *Span {
	if spans := f.growing[level]; len(spans) > 0 && spans[len(spans)-1].entries < spanEntries[level] {
		return &spans[len(spans)-1]
	}
	return nil
}

// reuse folds in a stored span that follows Last. If it is open, later entries may join it.
func (f *fold) reuse(level Level, span *Span, open bool) {
	for shorter := range level + 1 {
		f.close(shorter)
	}
	f.note(f.pass(span))
	if open {
		f.growing[level] = []Span{*span}
	} else if level == ShortSpans {
		f.gather(span)
	}
}

// gather adds a short span to the long ones.
func (f *fold) gather(short *Span) {
	if long := f.unfilled(LongSpans); long != nil {
		long.extend(short)
	} else {
		f.growing[LongSpans] = append(f.growing[LongSpans], *short)
	}
}

// close ends the level's growing spans. A remainder joins the span before it, or each late entry would leave a span of its own.
func (f *fold) close(level Level) {
	spans := f.growing[level]
	if rest := f.unfilled(level); rest != nil && len(spans) > 1 {
		spans = spans[:len(spans)-1]
		spans[len(spans)-1].extend(rest)
	}
	if level == ShortSpans {
		for i := range spans {
			f.gather(&spans[i])
		}
	}
	f.made[level], f.growing[level] = append(f.made[level], spans...), nil
}

// finish keeps the last span of each level open in the state, and closes the others.
func (f *fold) finish() {
	f.Open = make([]byte, 0, 640)
	for level := range levels {
		var open Span
		if spans := f.growing[level]; len(spans) > 0 {
			open, f.growing[level] = spans[len(spans)-1], spans[:len(spans)-1]
		}
		f.Open = open.appendTo(f.Open)
		f.close(level)
	}
}
