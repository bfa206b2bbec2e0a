package ledger

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
)

const (
	startingConfidence = 0.5
	// confidenceWeight is the newest outcome's share of the moving average.
	confidenceWeight = 0.3
	// recentOutcomes is how many of the latest outcomes are kept, so that they can be retracted.
	// An older one has a weight of under 0.001% in the confidence.
	recentOutcomes = 32
)

// Mood is the confidence and the streaks that follow from the order of a book's wins and losses. Flat positions do not change it.
type Mood struct {
	Confidence                         float64
	ConsecutiveWins, ConsecutiveLosses int
}

func (m *Mood) add(o outcome) {
	if o.won() {
		m.ConsecutiveWins, m.ConsecutiveLosses = m.ConsecutiveWins+1, 0
		m.Confidence += confidenceWeight * (1 - m.Confidence)
	} else {
		m.ConsecutiveWins, m.ConsecutiveLosses = 0, m.ConsecutiveLosses+1
		m.Confidence -= confidenceWeight * m.Confidence
	}
}

// run summarises n consecutive outcomes as the Mood that results from applying them to the zero Mood.
type run struct {
	Mood
	n int
}

// after returns the mood that results from applying a run's outcomes to m.
func (m Mood) after(r run) Mood {
	next := r.Mood
	next.Confidence += m.Confidence * math.Pow(1-confidenceWeight, float64(r.n))
	if r.ConsecutiveWins == r.n {
		next.ConsecutiveWins += m.ConsecutiveWins
	}
	if r.ConsecutiveLosses == r.n {
		next.ConsecutiveLosses += m.ConsecutiveLosses
	}
	return next
}

// outcome packs a position's result: the lowest bit is 1 for a win, and the other 31 bits come from the position's key.
type outcome uint32

func outcomeOf(o Observation) outcome {
	named := outcome(o.Key>>32) &^ 1
	if o.Net() > 0 {
		return named | 1
	}
	return named
}

func (o outcome) won() bool { return o&1 == 1 }

// Recent is a book's latest outcomes, and its mood before them. With it, a position's next
// piece replaces the position's outcome in constant time, whatever has closed in between.
type Recent struct {
	before Mood
	window
}

// window holds the latest outcomes, the oldest first.
type window struct {
	outcomes [recentOutcomes]outcome
	n        int
}

func (r *Recent) mood() Mood {
	mood := r.before
	for _, o := range r.outcomes[:r.n] {
		mood.add(o)
	}
	return mood
}

// Observe updates the mood and holds when a live position gains a trade. It replaces was, the position before the trade, with is.
func (s *State) Observe(was, is Observation) { s.observe(was, is, new(run)) }

// observe is Observe. It also adds to settled any outcome that drops out of the recent window.
func (s *State) observe(was, is Observation, settled *run) {
	s.Holds.count(was, -1)
	s.Holds.count(is, 1)
	r := &s.Recent
	if r.n == 0 {
		r.before = s.Mood
	}
	if was.Net() != 0 && !s.retract(outcomeOf(was)) && is.Net() != 0 && s.inLongStreak(outcomeOf(was)) && outcomeOf(is) == outcomeOf(was) {
		return // the streak reaches back past the recent outcomes, and has counted this one
	}
	if is.Net() == 0 {
		return
	}
	if r.n == recentOutcomes {
		r.before.add(r.outcomes[0])
		settled.add(r.outcomes[0])
		settled.n++
		r.n = copy(r.outcomes[:], r.outcomes[1:])
	}
	r.outcomes[r.n], r.n = outcomeOf(is), r.n+1
	s.add(outcomeOf(is))
}

// retract takes an outcome out of the mood, and reports false if it is too old for that.
func (s *State) retract(old outcome) bool {
	r := &s.Recent
	i := slices.Index(r.outcomes[:r.n], old)
	if i < 0 {
		return false
	}
	r.n = len(slices.Delete(r.outcomes[:r.n], i, i+1))
	s.Mood = r.mood()
	return true
}

func (s *State) inLongStreak(o outcome) bool {
	if o.won() {
		return s.ConsecutiveWins > s.Recent.n
	}
	return s.ConsecutiveLosses > s.Recent.n
}

// Bytes is the stored form: the earlier mood in 16 bytes, and 4 for each outcome.
func (r Recent) Bytes() []byte {
	data := binary.BigEndian.AppendUint64(make([]byte, 0, 16+4*r.n), math.Float64bits(r.before.Confidence))
	data = binary.BigEndian.AppendUint32(data, uint32(r.before.ConsecutiveWins))
	data = binary.BigEndian.AppendUint32(data, uint32(r.before.ConsecutiveLosses))
	return r.appendTo(data)
}

// ParseRecent reads what [Recent.Bytes] wrote, or nothing.
func ParseRecent(data []byte) (r Recent, err error) {
	if len(data) == 0 {
		return r, nil
	}
	if len(data) < 16 || !r.parse(data[16:]) {
		return r, errors.New("the recent outcomes are damaged")
	}
	r.before = Mood{math.Float64frombits(binary.BigEndian.Uint64(data)), int(binary.BigEndian.Uint32(data[8:])), int(binary.BigEndian.Uint32(data[12:]))}
	return r, nil
}

func (w *window) appendTo(data []byte) []byte {
	for _, o := range w.outcomes[:w.n] {
		data = binary.BigEndian.AppendUint32(data, uint32(o))
	}
	return data
}

// parse reads what appendTo wrote, and reports false for anything else.
func (w *window) parse(data []byte) bool {
	if len(data) > 4*recentOutcomes || len(data)%4 != 0 {
		return false
	}
	for w.n = 0; len(data) > 0; data = data[4:] {
		w.outcomes[w.n], w.n = outcome(binary.BigEndian.Uint32(data)), w.n+1
	}
	return true
}
