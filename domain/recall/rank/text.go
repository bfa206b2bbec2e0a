package rank

import (
	"cmp"
	"math"
	"slices"

	"github.com/ballast-desk/ballast/domain/recall/lexicon"
	"github.com/ballast-desk/ballast/domain/wordindex"
)

const (
	// A trade bears on (is relevant to) a question if it has an event that the question names, or if both of these hold. Its relevance
	// is at least bestShare of the best trade's. Its clues weigh at least leastShare of the question's total, or at least as much as
	// leastWords words that no other trade has.
	bestShare, leastShare, leastWords = 0.5, 0.15, 1.5
	// A word that at most one trade in nameRarity has is taken for the name of an event.
	nameRarity = 50
	// Relevance falls gently with a text's length, since a long text matches more by chance.
	usualTerms, lengthPower = 20, -0.3
)

// shape holds the factors that adjust a text's matches for its length. Many texts share one shape.
type shape struct {
	// scale is the inverse length of the text's vector. brevity multiplies its relevance, and is lower for a longer text.
	scale, brevity float64
}

func termWeight(count int) float64 { return 1 + math.Log(float64(count)) }

// addText indexes the words of the next slot, and returns the number of their shape.
func (x *Index) addText(words string) int32 {
	terms, repeats := lexicon.Terms(words), make([]int, 0, 16)
	for term, count := range terms {
		if x.words.Add(x.size, term, count); count > 1 {
			repeats = append(repeats, count)
		}
	}
	slices.Sort(repeats) // equal texts must get equal scales, to the last bit
	squares := float64(len(terms) - len(repeats))
	for _, count := range repeats {
		squares += termWeight(count) * termWeight(count)
	}
	return x.shapes.number(shape{scale: 1 / math.Sqrt(max(squares, 1)), brevity: math.Pow(1+float64(len(terms))/usualTerms, lengthPower)})
}

// wording is what a search knows of the question's words.
type wording struct {
	// scale is the inverse length of the question's vector, or 0 if it has no words. least is the lowest dot product with which a text
	// that lacks the question's events can still be relevant.
	scale, least float64
	// topics is the number of clues plus one, since topic 0 is for texts that have no clue.
	topics int
	// bars has, for each kind of mark and each role, the relevance from which a row bears on the question.
	bars [markKinds][roles]float64
}

// mark is what a text shares with a question: its topic times markKinds, plus its kind. The topic is its weightiest clue, numbered from 1.
type mark uint32

const (
	// These are the bits of a mark's kind. hasEvent is set if the text has an event that the question names. hasName is set in that
	// case too, and also if it matches a wider event or a rare word.
	hasEvent, hasName mark = 1, 2
	markKinds              = 4
)

// trail is a cursor over one posting list, with what each text in the list adds to its dot product and its mark.
type trail struct {
	wordindex.Cursor
	// weight is the clue's, and share what this list adds to a dot.
	weight, share float64
	mark          mark
}

// match finds how each text answers the question.
func (s *scan) match() {
	trails, best := s.weighClues(), 0.0
	for n, b := range s.blocks {
		b.dots, b.marks = zeroed(b.dots, len(b.tags)), zeroed(b.marks, len(b.tags))
		for i := range trails {
			trails[i].follow(n*blockRows, b.dots, b.marks)
		}
		for i, t := range s.tags[n] {
			if relevance := b.dots[i] * s.shapes.all[t.shape].brevity; relevance > best && s.views[t.cell].role == asked && s.enough(b.dots[i], b.marks[i]) {
				best = relevance
			}
		}
	}
	s.setBars(bestShare * best)
}

func (t *trail) follow(first int, dots []float64, marks []mark) {
	share, m := t.share, t.mark
	for text := range t.Before(first + len(dots)) {
		dots[text-first] += share
		marks[text-first] = marks[text-first]%markKinds | m
	}
}

// weighClues weighs the question's clues by their rarity among the book's visible trades. The texts are not so weighted (SMART lnc.ltc).
// The weightiest clue comes last, so that its mark stays.
func (s *scan) weighClues() (trails []trail) {
	rarity := func(holders int) float64 { return math.Log(float64(s.n+1) / (float64(holders) + 0.5)) }
	lists := make([]wordindex.Postings, len(s.q.Clues))
	for i, clue := range s.q.Clues {
		lists[i] = s.holdersOf(clue)
	}
	var sum, squares float64
	for i, holders := range s.countVisible(lists) {
		clue := s.q.Clues[i]
		weight, m := clue.Weight*rarity(holders), mark(i+1)*markKinds
		sum, squares = sum+weight, squares+weight*weight
		if clue.Event && !clue.Wider {
			m |= hasEvent
		}
		if clue.Event || clue.Name && holders*nameRarity <= s.n {
			m |= hasName
		}
		for p, count, before := &lists[i], 1, 0.0; p != nil && holders > 0; p, count, before = p.Again, count+1, termWeight(count) {
			trails = append(trails, trail{p.Cursor(), weight, weight * (termWeight(count) - before), m})
		}
	}
	if s.least, s.topics = min(leastShare*sum, leastWords*rarity(1)), len(s.q.Clues)+1; squares > 0 {
		s.scale = 1 / math.Sqrt(squares)
	}
	slices.SortStableFunc(trails, func(a, b trail) int { return cmp.Or(cmp.Compare(a.weight, b.weight), cmp.Compare(b.mark, a.mark)) })
	return trails
}

func zeroed[T any](old []T, n int) []T {
	fresh := slices.Grow(old[:0], n)[:n]
	clear(fresh)
	return fresh
}

// holdersOf finds the texts that have any form of a clue.
func (x *Index) holdersOf(clue lexicon.Clue) (holders wordindex.Postings) {
	if len(clue.Forms) == 1 && len(clue.Forms[0]) == 1 {
		return x.words.Find(clue.Forms[0][0])
	}
	has, terms := make([]bool, x.size), make([]uint8, x.size)
	for _, form := range clue.Forms {
		clear(terms)
		for _, term := range form {
			postings := x.words.Find(term)
			for text := range postings.All() {
				terms[text]++
				has[text] = has[text] || int(terms[text]) == len(form)
			}
		}
	}
	for text, holds := range has {
		if holds {
			holders.Add(text)
		}
	}
	return holders
}

// countVisible counts the visible texts of each list. It takes all the lists through one block at a time, so that its tags are read once.
func (s *scan) countVisible(lists []wordindex.Postings) []int {
	counts, cursors := make([]int, len(lists)), make([]wordindex.Cursor, len(lists))
	for i := range lists {
		counts[i], cursors[i] = lists[i].Len(), lists[i].Cursor()
	}
	for n, tags := range s.tags {
		if s.n == s.size || !slices.ContainsFunc(tags, func(t tag) bool { return t.cell == 0 }) {
			continue
		}
		for i := range cursors {
			for text := range cursors[i].Before((n + 1) * blockRows) {
				if text -= n * blockRows; text >= 0 && tags[text].cell == 0 {
					counts[i]--
				}
			}
		}
	}
	return counts
}

// setBars fills in s.bars. bar is the least relevance that a trade needs if it has the role asked and lacks the question's events.
func (s *scan) setBars(bar float64) {
	for kind := range s.bars {
		s.bars[kind] = [roles]float64{math.Inf(1), math.Inf(1), math.Inf(1)}
	}
	if s.q.Alpha == 0 {
		return
	}
	s.bars[hasName][elsewhere], s.bars[hasName|hasEvent][elsewhere] = bar/elsewhereShare, 0
	if s.singlesOut(bar) {
		s.bars[0][asked], s.bars[hasName][asked], s.bars[hasName|hasEvent][asked] = bar, bar, 0
	}
}

// singlesOut reports whether any asked trade is under the bar. Words that fit every trade single none out.
func (s *scan) singlesOut(bar float64) bool {
	for n, b := range s.blocks {
		for i, t := range s.tags[n] {
			if bar > 0 && s.views[t.cell].role == asked && (!s.enough(b.dots[i], b.marks[i]) || b.dots[i]*s.shapes.all[t.shape].brevity < bar) {
				return true
			}
		}
	}
	return false
}

// enough reports whether a text has enough of the question to bear on it.
func (w *wording) enough(dot float64, m mark) bool { return dot >= w.least || m&hasEvent != 0 }

// relevance is 0 unless a text bears on the question.
func (w *wording) relevance(dot float64, shape *shape, m mark, r role) float64 {
	if relevance := dot * shape.brevity; relevance >= w.bars[m%markKinds][r] && w.enough(dot, m) {
		return relevance
	}
	return 0
}

// bearing is a row's relevance.
func (s *scan) bearing(slot int32) float64 {
	b, i := s.locate(slot)
	return s.relevance(b.dots[i], &s.shapes.all[b.tags[i].shape], b.marks[i], s.viewOf(slot).role)
}

func (s *scan) cosine(slot int32) float64 {
	b, i := s.locate(slot)
	return min(1, b.dots[i]*s.shapes.all[b.tags[i].shape].scale*s.scale)
}

func (s *scan) topic(slot int32) int {
	b, i := s.locate(slot)
	return int(b.marks[i] / markKinds)
}
