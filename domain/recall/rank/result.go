package rank

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// mostElsewhere caps the warnings from other instruments or strategies, so that most are about the one that was asked for.
const mostElsewhere = 2

// Result gathers the searches of one or more books.
type Result struct {
	Searched int
	// Similar has the positions in a like market, and Bearing those of them that bear on the question's words.
	Similar, Bearing Sample

	// scored is in order of score, and severe of severity.
	scored, severe []Hit
	// These hold the hits that are relevant to the question's words: trades of any result, losses, and losses in
	// other instruments or strategies.
	matches, losses, elsewhere shortlist
}

// Memories returns the best hits, in order of score. Half of the places go first to trades that are relevant to the question's words,
// since an old loss would not win a place by its score alone.
func (r *Result) Memories(q *Query) []Hit {
	memories := fill(r.matches.first(q.places()), r.scored, q.Limit)
	for i := range memories {
		memories[i].Key = memories[i].Score
	}
	slices.SortFunc(memories, compareHits)
	return memories
}

// Warnings returns the losses that are relevant to the question's words, then the worst losses in a similar market. One place is
// always kept for the second kind.
func (r *Result) Warnings(q *Query) []Hit {
	losses := shortlist{slices.Clone(r.losses.best), slices.Clone(r.losses.byTopic)}
	for _, h := range r.elsewhere.first(mostElsewhere) {
		losses.offer(q.Warnings, h.Topic, h.Key, h.ClosedAt.UnixMicro(), func() Hit { return h })
	}
	return fill(fill(losses.first(max(0, q.Warnings-1)), r.severe, q.Warnings), losses.best, q.Warnings)
}

func (q *Query) places() int { return (q.Limit + 1) / 2 }

// fill adds hits that the list lacks, up to a limit.
func fill(list, more []Hit, limit int) []Hit {
	first := list
	for _, hit := range more {
		if len(list) < limit && !slices.ContainsFunc(first, func(h Hit) bool { return h.TradeID == hit.TradeID && h.Book == hit.Book }) {
			list = append(list, hit)
		}
	}
	return list
}

// Sample sums some positions.
type Sample struct {
	N, WithR, Wins, Losses int
	ByProvenance           map[string]int
	mean, squares          float64
}

func (s *Sample) add(r outcome) {
	s.N++
	if r.pnl > 0 {
		s.Wins++
	} else if r.pnl < 0 {
		s.Losses++
	}
	if !math.IsNaN(r.r) {
		s.WithR++
		delta := r.r - s.mean
		s.mean += delta / float64(s.WithR)
		s.squares += delta * (r.r - s.mean)
	}
}

// merge adds a sample of one provenance, by Chan's formula.
func (s *Sample) merge(o Sample, provenance string) {
	if s.ByProvenance == nil {
		s.ByProvenance = map[string]int{}
	}
	s.ByProvenance[provenance] += o.N
	s.N, s.Wins, s.Losses = s.N+o.N, s.Wins+o.Wins, s.Losses+o.Losses
	if o.WithR > 0 {
		delta, share := o.mean-s.mean, float64(o.WithR)/float64(s.WithR+o.WithR)
		s.squares += o.squares + delta*delta*float64(s.WithR)*share
		s.mean, s.WithR = s.mean+delta*share, s.WithR+o.WithR
	}
}

// MeanR is the mean with its Student-t 95% interval. Results that are all alike give no interval, rather than a certain one.
func (s Sample) MeanR() (mean, low, high *float64) {
	if s.WithR == 0 {
		return nil, nil, nil
	}
	if s.squares == 0 {
		return &s.mean, nil, nil
	}
	n := float64(s.WithR)
	margin := distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.975) * math.Sqrt(s.squares/(n-1)/n)
	return &s.mean, new(s.mean - margin), new(s.mean + margin)
}
