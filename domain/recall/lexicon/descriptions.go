package lexicon

import (
	_ "embed"
	"slices"
	"strings"
)

//go:embed descriptions.txt
var descriptionsFile string

// descriptionReach is how far apart the two words of a description may be, without the stop words.
const descriptionReach = 4

// half is one side of a description, which each of that side's words holds.
type half struct {
	subject *Subject
	other   *half
}

// describe adds the descriptions to a thesaurus that has its subjects.
func (t *thesaurus) describe(byName map[string]*Subject) {
	named := map[string]string{}
	for line := range strings.Lines(descriptionsFile) {
		name, words, found := strings.Cut(strings.TrimSpace(line), ": ")
		if !found || line[0] == '#' {
			continue
		}
		if line[0] == '@' {
			named[name] = words
			continue
		}
		halves := []half{{subject: byName[name]}, {subject: byName[name]}}
		for i, side := range strings.SplitN(words, " + ", len(halves)) {
			halves[i].other = &halves[1-i]
			for word := range strings.FieldsSeq(side) {
				if word[0] == '@' {
					word = named[word]
				}
				for _, stem := range split(word) {
					p := t.root.then(stem)
					p.halves = append(p.halves, &halves[i])
				}
			}
		}
	}
}

// eachDescribed visits the subjects that a text describes. starts has each word's node, or nil.
func eachDescribed(words []string, starts []*phrase, visit func(*Subject)) {
	for from, first := range starts {
		if first == nil || first.halves == nil {
			continue
		}
		for to := from + 1; to < len(words) && to <= from+descriptionReach && words[to] != pause; to++ {
			if starts[to] == nil {
				continue
			}
			for _, h := range starts[to].halves {
				if slices.Contains(first.halves, h.other) {
					visit(h.subject)
				}
			}
		}
	}
}
