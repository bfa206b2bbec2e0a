package scan

import "fmt"

// Matcher is a set of bans, ready to scan with. It is an Aho-Corasick automaton
// whose alphabet is tokens. It is safe for concurrent use.
type Matcher struct {
	patterns []string
	symbols  map[string]symbol // every token that some ban has
	edges    map[edge]*state
	root     *state
}

type symbol int

type edge struct {
	from *state
	on   symbol
}

// state stands for a run of tokens that begins some ban.
type state struct {
	length   int    // tokens in the run
	ban      int    // the ban that the run completes, or noBan
	fallback *state // the longest proper suffix of the run that is a state too
	shorter  *state // the longest proper suffix that completes a ban
	matches  int    // how many bans end here, counting suffixes
}

const noBan = -1

// NewMatcher prepares bans as people wrote them. Of bans with one canonical
// form, the first is the one reported. It fails on a ban that Normalize refuses.
func NewMatcher(bans []string) (*Matcher, error) {
	m := &Matcher{symbols: map[string]symbol{}, edges: map[edge]*state{}, root: &state{ban: noBan}}
	var levels [maxBanTokens][]edge
	for i, ban := range bans {
		tokens, err := banTokens(ban)
		if err != nil {
			return nil, fmt.Errorf("ban %q: %w", ban, err)
		}
		at := m.root
		for depth, token := range tokens {
			step := edge{from: at, on: m.intern(token)}
			if m.edges[step] == nil {
				m.edges[step] = &state{length: depth + 1, ban: noBan}
				levels[depth] = append(levels[depth], step)
			}
			at = m.edges[step]
		}
		if at.ban == noBan {
			at.ban, at.matches = i, 1
		}
		m.patterns = append(m.patterns, ban)
	}
	for _, level := range levels {
		for _, step := range level {
			m.link(step)
		}
	}
	return m, nil
}

func (m *Matcher) intern(token string) symbol {
	if _, known := m.symbols[token]; !known {
		m.symbols[token] = symbol(len(m.symbols))
	}
	return m.symbols[token]
}

// link finds the suffixes of the state that step leads to. Every shorter state
// must have been linked.
func (m *Matcher) link(step edge) {
	s := m.edges[step]
	s.fallback = m.next(step.from.fallback, step.on)
	s.matches += s.fallback.matches
	s.shorter = s.fallback.shorter
	if s.fallback.ban != noBan {
		s.shorter = s.fallback
	}
}

func (m *Matcher) next(from *state, on symbol) *state {
	for ; from != nil; from = from.fallback {
		if to := m.edges[edge{from: from, on: on}]; to != nil {
			return to
		}
	}
	return m.root
}

// search is one pass of a Matcher over a stream of tokens.
type search struct {
	matcher *Matcher
	at      *state
	starts  [maxBanTokens]int // a ring of where the latest tokens began
	taken   int
	found   []Violation
	total   int
}

func (s *search) take(token []byte, start, end int) {
	m := s.matcher
	on, known := m.symbols[string(token)]
	if !known {
		s.at = m.root
		return
	}
	s.starts[s.taken%maxBanTokens] = start
	s.taken++
	s.at = m.next(s.at, on)
	s.total += s.at.matches

	for hit := s.at; hit != nil && len(s.found) < MaxListed; hit = hit.shorter {
		if hit.ban != noBan {
			first := s.starts[(s.taken-hit.length)%maxBanTokens]
			s.found = append(s.found, Violation{Pattern: m.patterns[hit.ban], Ban: hit.ban, Start: first, End: end})
		}
	}
}
