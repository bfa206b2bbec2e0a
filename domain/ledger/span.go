package ledger

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"github.com/shopspring/decimal"
)

// Span summarises consecutive entries, so that they can be applied to a state in one step. It does not depend on the equity or the peak
// before it, so it can stay valid when earlier entries change. Spans are only a cache: entries with no span are read one by one.
type Span struct {
	// follows is the [State.seam] of the states that the span can be applied to.
	follows         uint64
	last            Place
	entries, trades int
	legs            []leg
	// holds is what the span adds to [State.Holds].
	holds Holds
	// settled summarises the outcomes that dropped out of the recent window during the span. recent is that window at the span's end.
	settled run
	recent  window
}

// leg is one adjustment, or all the trades between two. An adjustment stays a step of its own, since it scales the peak.
type leg struct {
	adjustment AdjustmentKind
	// amount is the adjustment's, or the trades' net result. high and low bound their running total.
	amount, high, low decimal.Decimal
}

// Last is the place of the span's last entry.
func (s Span) Last() Place { return s.last }

// seam hashes the parts of the state that the next span depends on: the last entry, and the recent outcomes that the span may retract.
func (s *State) seam() uint64 {
	data := binary.BigEndian.AppendUint64(make([]byte, 0, 320), uint64(s.Last.At.UnixMicro()))
	before := s.Recent.before
	data = append(data, byte(min(before.ConsecutiveWins, 1)), byte(min(before.ConsecutiveLosses, 1)), byte(s.Recent.n))
	sum := sha256.Sum256(append(s.Recent.appendTo(data), s.Last.ID...))
	return binary.BigEndian.Uint64(sum[:])
}

// pass folds in the span that follows Last, and returns the lowest equity on the way.
func (s *State) pass(span *Span) (low decimal.Decimal) {
	low = s.Equity
	for _, l := range span.legs {
		if l.adjustment != "" {
			s.move(l.adjustment, l.amount)
			low = decimal.Min(low, s.Equity)
			continue
		}
		low = decimal.Min(low, s.Equity.Add(l.low))
		s.Peak, s.Equity = decimal.Max(s.Peak, s.Equity.Add(l.high)), s.Equity.Add(l.amount)
	}
	s.Last, s.Entries, s.Trades = span.last, s.Entries+span.entries, s.Trades+span.trades
	s.Holds.merge(span.holds)
	s.Recent = Recent{s.Recent.before.after(span.settled), span.recent}
	s.Mood = s.Recent.mood()
	return low
}

// extend adds the span that follows.
func (s *Span) extend(next *Span) {
	s.legs = slices.Clone(s.legs) // they may be those of the span that this one was copied from
	for _, l := range next.legs {
		s.addLeg(l)
	}
	s.last, s.entries, s.trades = next.last, s.entries+next.entries, s.trades+next.trades
	s.holds.merge(next.holds)
	s.settled, s.recent = run{s.settled.after(next.settled), s.settled.n + next.settled.n}, next.recent
}

func (s *Span) addLeg(next leg) {
	if len(s.legs) == 0 || next.adjustment != "" || s.legs[len(s.legs)-1].adjustment != "" {
		s.legs = append(s.legs, next)
		return
	}
	l := &s.legs[len(s.legs)-1]
	l.high, l.low = decimal.Max(l.high, l.amount.Add(next.high)), decimal.Min(l.low, l.amount.Add(next.low))
	l.amount = l.amount.Add(next.amount)
}
