// Package lexicon turns what traders write into the terms that recall matches: the stems
// of its words, and the subjects that a thesaurus of markets finds in them.
package lexicon

import (
	_ "embed"
	"maps"
	"slices"
	"strings"
	"sync"
)

//go:embed markets.txt
var marketsFile string

// Subject is a line of the built-in thesaurus.
type Subject struct {
	// Terms start with the subject's name.
	Terms []string
	// Event is true of what happens to many instruments at once.
	Event bool
	Wider *Subject
	// key stands for the subject among stems, none of which has a #.
	key string
}

type thesaurus struct {
	subjects []*Subject
	root     phrase
}

// phrase is a node of a trie of stems, with the subjects of the term that ends at it.
type phrase struct {
	next     map[string]*phrase
	subjects []*Subject
	// pairs has, at a first word, the subjects of the terms that it makes with one other, in either order.
	pairs map[string][]*Subject
}

// then returns the node after a word, which it adds if need be.
func (p *phrase) then(word string) *phrase {
	if p.next == nil {
		p.next = map[string]*phrase{}
	}
	if p.next[word] == nil {
		p.next[word] = &phrase{}
	}
	return p.next[word]
}

var markets = sync.OnceValue(func() *thesaurus {
	t, byName, events := &thesaurus{}, map[string]*Subject{}, false
	for line := range strings.Lines(marketsFile) {
		line = strings.TrimSpace(line)
		head, terms, isSubject := strings.Cut(line, ": ")
		if events = events || line == "[events]"; !isSubject || line[0] == '#' {
			continue
		}
		name, wider, _ := strings.Cut(head, " < ")
		s := &Subject{Terms: append([]string{name}, strings.Split(terms, ", ")...), Event: events, Wider: byName[wider], key: "#" + name}
		byName[name], t.subjects = s, append(t.subjects, s)
		for _, term := range s.Terms {
			t.add(term, s)
		}
	}
	return t
})

func (t *thesaurus) add(term string, s *Subject) {
	p, words := &t.root, slices.DeleteFunc(split(term), isHanCharacter)
	if len(words) == 2 && saysSomething(words[0]) && saysSomething(words[1]) {
		for i, word := range words {
			first, other := p.then(word), words[1-i]
			if first.pairs == nil {
				first.pairs = map[string][]*Subject{}
			}
			first.pairs[other] = append(first.pairs[other], s)
		}
	}
	for _, word := range words {
		p = p.then(word)
	}
	if !slices.Contains(p.subjects, s) {
		p.subjects = append(p.subjects, s)
	}
}

// Subjects lists the built-in thesaurus, which must not be changed.
func Subjects() []*Subject { return markets().subjects }

// mostBetween is how many words may stand between the two of a term.
const mostBetween = 1

// eachMention visits the thesaurus terms in words, in two passes. The first visits the longest term that starts at each word, unless
// it lies within the previous term. The second looks among the words that no multi-word term took, for two-word terms that are
// reversed or have a word between, as in "the wall was fake".
func eachMention(words []string, visit func(from, to int, subjects []*Subject)) {
	root, reached, taken, starts := &markets().root, 0, make([]bool, len(words)), make([]*phrase, len(words))
	for from, word := range words {
		var subjects []*Subject
		starts[from] = root.next[word]
		for p, to := starts[from], from+1; p != nil; p, to = p.next[words[to]], to+1 {
			if p.subjects != nil && to > reached {
				subjects, reached = p.subjects, to
			}
			if to == len(words) {
				break
			}
		}
		if subjects != nil {
			visit(from, reached, subjects)
		}
		for i := from; subjects != nil && i < reached && reached-from > 1; i++ {
			taken[i] = true
		}
	}
	for from, first := range starts {
		for to := from + 1; first != nil && to < len(words) && to <= from+1+mostBetween && words[to] != pause && !taken[from]; to++ {
			if subjects := first.pairs[words[to]]; subjects != nil && !taken[to] {
				visit(from, to+1, subjects)
			}
		}
	}
}

// Terms counts the stems of a text. Each subject that it mentions counts once, and so do the wider ones.
func Terms(text string) map[string]int {
	words := split(text)
	counts := make(map[string]int, len(words))
	for _, word := range words {
		if saysSomething(word) {
			counts[word]++
		}
	}
	eachMention(words, func(_, _ int, subjects []*Subject) {
		for _, s := range subjects {
			for ; s != nil; s = s.Wider {
				counts[s.key] = 1
			}
		}
	})
	return counts
}

// What a clue weighs, before its rarity counts.
const (
	wordWeight, subjectWeight, eventWeight = 1, 1.5, 2
	// spellingWeight is shared by the words of a term, so that the very words count for a little more than a synonym.
	spellingWeight = 0.5
	// framingWeight is that of a word with which any question might be put.
	framingWeight = 0.25
	// widerShare is what a subject passes on to the wider one.
	widerShare = 0.5
)

// mostSynonyms bounds the team's sets that one question brings in, since each costs a pass over the book.
const mostSynonyms = 10

// Clue is one thing to look for in a trade.
type Clue struct {
	// Forms are the ways to write the clue. A trade matches a form if its [Terms] include all of the form's terms.
	Forms  [][]string
	Weight float64
	// Event is set for an event and for a team's synonyms. Name is set for a word that is not in the thesaurus,
	// and so may be the name of an event.
	Event, Name bool
	// Wider is true of a subject that the question only implies, by naming a narrower one.
	Wider bool
}

// Clues reads a question, with a team's sets of synonyms. The order is always the same.
func Clues(question string, synonyms [][]string) []Clue {
	words, found := split(question), map[string]Clue{}
	note := func(term string, c Clue) {
		if c.Weight > found[term].Weight {
			c.Forms = [][]string{{term}}
			found[term] = c
		}
	}
	inTerm := make([]int, len(words))
	eachMention(words, func(from, to int, subjects []*Subject) {
		for i := from; i < to; i++ {
			inTerm[i] = to - from
		}
		for _, s := range subjects {
			weight := subjectWeight
			if s.Event {
				weight = eventWeight
			}
			for wider := s; wider != nil; wider, weight = wider.Wider, weight*widerShare {
				note(wider.key, Clue{Weight: weight, Event: wider.Event, Wider: wider != s})
			}
		}
	})
	for i, word := range words {
		switch {
		case !saysSomething(word):
		case inTerm[i] > 0:
			note(word, Clue{Weight: spellingWeight / float64(inTerm[i])})
		case framing()[word]:
			note(word, Clue{Weight: framingWeight})
		default:
			note(word, Clue{Weight: wordWeight, Name: true})
		}
	}

	var clues []Clue
	for _, term := range slices.Sorted(maps.Keys(found)) {
		clues = append(clues, found[term])
	}
	asked := func(form []string) bool {
		return len(form) > 0 && !slices.ContainsFunc(form, func(term string) bool { return found[term].Weight == 0 })
	}
	most := len(clues) + mostSynonyms
	for _, set := range synonyms {
		forms := make([][]string, len(set))
		for i, term := range set {
			forms[i] = Form(term)
		}
		if len(clues) < most && slices.ContainsFunc(forms, asked) {
			clues = append(clues, Clue{Forms: forms, Weight: eventWeight, Event: true})
		}
	}
	return clues
}

// Form is what a text must have to mention a team's term: the subject, if it is a built-in term, or else all of its stems.
// It is empty for a term of stop words alone.
func Form(term string) (form []string) {
	words := split(term)
	eachMention(words, func(from, to int, subjects []*Subject) {
		if to-from == len(words) {
			for _, s := range subjects {
				form = append(form, s.key)
			}
		}
	})
	if form == nil {
		form = slices.DeleteFunc(words, func(word string) bool { return !saysSomething(word) })
	}
	slices.Sort(form)
	return slices.Compact(form)
}
