package rank

import (
	"math"
	"slices"
)

const (
	// Relevant trades are ordered mainly by relevance. A score of 1 raises it by the fraction scorePull, and even the largest loss
	// raises it by no more than the fraction lossPull.
	scorePull, lossPull = 0.1, 0.4
	// elsewhereShare scales down the relevance of a loss in another instrument or strategy.
	elsewhereShare = 0.8
)

// Search ranks the book's trades into the result.
func (x *Index) Search(q *Query, book int, into *Result) {
	s := x.scan(q, book, into)
	s.match()
	// Later rows are mostly newer and score higher, so going backwards soon raises the floors.
	floors := make([][roles]float64, s.topics*markKinds)
	for n := range slices.Backward(x.blocks) {
		s.raise(floors)
		s.sift(n, floors)
	}
	for position := range s.wholes() {
		v := s.viewOf(position.first)
		v.group.weighed.weigh(position.outcome, 1)
		s.warn(position)
		if v.role == asked && s.alike(v, s.figures(position.first).atr) {
			v.group.sample(position.relevance).add(position.outcome)
			s.weighLoss(position)
		}
	}
	for _, g := range s.groupViews {
		into.Similar.merge(g.others, g.Provenance)
		into.Similar.merge(g.bearing, g.Provenance)
		into.Bearing.merge(g.bearing, g.Provenance)
	}
	if q.Beliefs {
		s.believe()
	}
}

// raise finds, for each mark and role, the least relevance with which a row could enter a shortlist.
func (s *scan) raise(floors [][roles]float64) {
	q, into := s.q, s.into
	for topic := range s.topics {
		own := into.losses.floor(q.Warnings, topic) / (1 + lossPull)
		if q.Trades {
			own = min(own, into.matches.floor(q.places(), topic)/(1+scorePull*mostAffect))
		}
		other := into.elsewhere.floor(mostElsewhere, topic) / (1 + lossPull) / elsewhereShare
		for kind := range markKinds {
			bars := &s.bars[kind]
			floors[topic*markKinds+kind] = [roles]float64{ignored: math.Inf(1), asked: max(own, bars[asked]), elsewhere: max(other, bars[elsewhere])}
		}
	}
}

// sift samples a block's rows, and scores those that could win a place. It is most of a search's time.
func (s *scan) sift(n int, floors [][roles]float64) {
	q, b, tags := s.q, s.blocks[n], s.tags[n]
	// A row needs fromWords from its words to reach the scores that are kept, even with the best context that the block allows.
	fromWords := math.Inf(1)
	if q.Trades {
		fromWords = floor(s.into.scored, q.Limit) - q.blend(mostAffect*s.recency(b.latest), 0)
	}
	leastSeverity, wordsWeight := floor(s.into.severe, q.Warnings), q.Alpha*s.scale
	if leastSeverity <= 0 {
		leastSeverity = math.Inf(-1) // the bound below holds only for a positive severity
	}
	for i, t := range slices.Backward(tags) {
		v, shape, dot, m, slot := &s.views[t.cell], &s.shapes.all[t.shape], b.dots[i], b.marks[i], int32(n*blockRows+i)
		words := wordsWeight * dot * shape.scale
		if dot*shape.brevity >= floors[m][v.role] || words >= fromWords && v.role == asked {
			s.offer(slot, v, words >= fromWords)
		}
		if !v.sampled {
			continue
		}
		if f := &b.figures[i]; s.alike(v, f.atr) {
			relevance := s.relevance(dot, shape, m, asked)
			v.group.sample(relevance).add(f.outcome)
			if -v.group.multiple(f.outcome)*(1-q.Alpha+words) >= leastSeverity {
				s.weighLoss(s.alone(slot, relevance))
			}
		}
	}
}

func (g *groupView) sample(relevance float64) *Sample {
	if relevance > 0 {
		return &g.bearing
	}
	return &g.others
}

// offer gives a row to the lists of memories and, if it is a position by itself, to those of warnings.
func (s *scan) offer(slot int32, v *view, mayScore bool) {
	q, into, relevance, topic := s.q, s.into, s.bearing(slot), s.topic(slot)
	if v.group.evidence && !v.parted {
		s.warn(s.alone(slot, relevance))
	}
	if v.role != asked || !q.Trades || !mayScore && relevance*(1+scorePull*mostAffect) < into.matches.floor(q.places(), topic) {
		return
	}
	score, closedAt := s.measure(slot).score, s.details(slot).closedAt
	if admits(into.scored, q.Limit, score, closedAt) {
		into.scored = keep(into.scored, q.Limit, s.hit(slot, score))
	}
	if key := relevance * (1 + scorePull*score); key > 0 {
		into.matches.offer(q.places(), topic, key, closedAt, func() Hit { return s.hit(slot, key) })
	}
}

// warn offers a loss that bears on the question. Of two that are about as relevant, the larger comes first.
func (s *scan) warn(position whole) {
	if position.pnl >= 0 || position.relevance == 0 {
		return
	}
	g, list, limit, relevance := s.viewOf(position.first).group, &s.into.losses, s.q.Warnings, position.relevance
	if g.role == elsewhere {
		list, limit, relevance = &s.into.elsewhere, mostElsewhere, elsewhereShare*relevance
	}
	loss, topic := max(0, -g.multiple(position.outcome)), s.topic(position.worded)
	if key := relevance * (1 + lossPull*loss/(1+loss)); key >= list.floor(limit, topic) {
		list.offer(limit, topic, key, s.details(position.worst).closedAt, func() Hit {
			hit := s.hit(position.worst, key)
			hit.Relevance, hit.Severity = relevance, loss*s.likeness(position)
			return hit
		})
	}
}

// weighLoss keeps a losing position if it ranks among the worst, by its loss weighted by its similarity to the query.
func (s *scan) weighLoss(position whole) {
	if position.pnl >= 0 {
		return
	}
	severity := -s.viewOf(position.first).group.multiple(position.outcome) * s.likeness(position)
	if admits(s.into.severe, s.q.Warnings, severity, s.details(position.worst).closedAt) {
		hit := s.hit(position.worst, severity)
		hit.Severity, hit.Relevance = severity, position.relevance
		s.into.severe = keep(s.into.severe, s.q.Warnings, hit)
	}
}

func (s *scan) likeness(position whole) float64 {
	sim, _ := s.similarity(position.first)
	return s.q.blend(sim, s.cosine(position.first))
}
