package rank

import "slices"

// shortlist keeps the hits that bear most on a question. A question often has several
// topics, so the best hit on each comes before the second best on any.
type shortlist struct {
	best []Hit
	// byTopic is indexed by [Hit.Topic]. A zero Key marks a topic with no hit.
	byTopic []Hit
}

// offer calls hit only if the list might take it.
func (l *shortlist) offer(limit, topic int, key float64, closedAt int64, hit func() Hit) {
	if topic >= len(l.byTopic) {
		l.byTopic = append(l.byTopic, make([]Hit, topic+1-len(l.byTopic))...)
	}
	if !admits(l.best, limit, key, closedAt) && !admits(l.byTopic[topic:topic+1], 1, key, closedAt) {
		return
	}
	h := hit()
	h.Key, h.Topic = key, topic
	if l.best = keep(l.best, limit, h); compareHits(h, l.byTopic[topic]) < 0 {
		l.byTopic[topic] = h
	}
}

// floor is a little under the least key that the list could take on a topic.
func (l *shortlist) floor(limit, topic int) float64 {
	if topic >= len(l.byTopic) {
		return 0
	}
	return min(floor(l.best, limit), floor(l.byTopic[topic:topic+1], 1))
}

func (l *shortlist) first(limit int) []Hit {
	leaders := slices.DeleteFunc(slices.Clone(l.byTopic), func(h Hit) bool { return h.Key == 0 })
	slices.SortFunc(leaders, compareHits)
	return fill(leaders[:min(len(leaders), limit)], l.best, limit)
}
