package rank

import (
	"math"
	"slices"
	"time"
)

// belief gathers a group's positions.
type belief struct {
	evidence
	n               int
	net, sim, words float64
	shared          bool
	// latest holds the last positions to close, the last first.
	latest []whole
}

// believe ranks the beliefs that could win a place. Only their positions are read again.
func (s *scan) believe() {
	q, contenders := s.q, 0
	for i := range s.groupViews {
		g := &s.groupViews[i]
		confidence := g.weighed.confidence()
		if g.role == asked && g.evidence && q.blend(q.weight(confidence)*s.beliefRecency(g.latest)*conf(confidence), 0) >= floor(s.into.scored, q.Limit) {
			g.belief, contenders = &belief{}, contenders+1
		}
	}
	if contenders == 0 {
		return
	}
	for n, tags := range slices.Backward(s.tags) {
		for i, t := range slices.Backward(tags) {
			if v := &s.views[t.cell]; v.group.belief != nil && !v.parted {
				s.feed(v.group.belief, s.alone(int32(n*blockRows+i), 0))
			}
		}
	}
	for position := range s.wholes() {
		if b := s.viewOf(position.first).group.belief; b != nil {
			s.feed(b, position)
		}
	}
	for _, g := range s.groupViews {
		if g.belief != nil && g.belief.n > 0 {
			s.into.scored = keep(s.into.scored, q.Limit, s.beliefHit(g.Group, g.belief))
		}
	}
}

func (s *scan) feed(b *belief, position whole) {
	sim, shared := s.similarity(position.first)
	b.n, b.net, b.sim, b.words, b.shared = b.n+1, b.net+position.pnl, b.sim+sim, b.words+s.cosine(position.first), b.shared || shared
	b.weigh(position.outcome, 1)
	if len(b.latest) == driftWindow && s.compareClosing(position.last, b.latest[driftWindow-1].last) < 0 {
		return
	}
	i, _ := slices.BinarySearchFunc(b.latest, position, func(a, b whole) int { return s.compareClosing(b.last, a.last) })
	b.latest = slices.Insert(b.latest, i, position)
	b.latest = b.latest[:min(len(b.latest), driftWindow)]
}

func (s *scan) beliefHit(g Group, b *belief) Hit {
	q, confidence, last := s.q, b.confidence(), s.details(b.latest[0].last).closedAt
	hit := Hit{
		Book: s.book, Group: g, ClosedAt: time.UnixMicro(last).UTC(), Confidence: confidence, SampleSize: b.n, Net: b.net, Drifting: b.drifting(),
		Weight: q.weight(confidence), Sim: b.sim / float64(b.n), Rec: s.beliefRecency(last), Conf: conf(confidence), Aff: 1,
	}
	if hit.Drifting {
		hit.Weight *= driftDiscount
	}
	// A belief gets no score for words. It ages more slowly than a trade, so with its trades' words it would outrank the very trade that matches.
	hit.Score = q.blend(hit.Product(), 0)
	hit.Distance = distance(hit.Sim, b.words/float64(b.n), b.shared, s.scale > 0)
	hit.Key = hit.Score
	return hit
}

// drifting reports whether the confidence from the latest positions alone is on the other side of 0.5 from the overall confidence, and
// more than driftGap away from it.
func (b *belief) drifting() bool {
	var recent evidence
	for _, position := range b.latest {
		recent.weigh(position.outcome, 1)
	}
	always, lately := b.confidence(), recent.confidence()
	return (always-0.5)*(lately-0.5) < 0 && math.Abs(always-lately) > driftGap
}
