package source

import (
	"cmp"
	"slices"
	"sort"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// These bounds keep matching linear in the number of trades, however many of them are alike.
const (
	// neighbours is how many candidates are compared on each side of a trade's time.
	neighbours = 32
	// maxSearch is the most trades that are searched in order, for one that fits or for the parts of a position.
	maxSearch = 256
)

// match is some followers and the leaders that tell of the same thing. At least one side is a single entry.
type match struct{ leaders, followers []*entry }

func (m *match) oneToOne() bool { return len(m.leaders) == 1 && len(m.followers) == 1 }

// matchAll matches the entries of each rank, in turn, with the leaders of the better ranks. Those left over lead.
func matchAll(book op.Book, entries []*entry) {
	var byRank [ranks][]*entry
	for _, e := range entries {
		if e.matches, e.follows, e.group = nil, false, nil; e.stands() {
			byRank[e.rank] = append(byRank[e.rank], e)
		}
	}
	var leaders []*entry
	for rank, followers := range byRank {
		if len(followers) > 0 && len(leaders) > 0 {
			free := slices.DeleteFunc(slices.Clone(leaders), func(e *entry) bool { return !rivals(e.rank, Rank(rank)) })
			free, followers = matchRank(book, free, followers, func(e *entry) *ledger.Facts { return e.reported })
			// A person may have corrected the very figure that kept two entries apart.
			if slices.ContainsFunc(slices.Concat(free, followers), func(e *entry) bool { return e.corrected != e.reported }) {
				_, followers = matchRank(book, free, followers, func(e *entry) *ledger.Facts { return e.corrected })
			}
		}
		leaders = append(leaders, followers...)
	}
}

// sides are the entries that are still free in one round of matching, each side in closing order.
type sides struct{ leaders, followers []*likeness }

func newSides(book op.Book, leaders, followers []*entry, facts func(*entry) *ledger.Facts) *sides {
	liken := func(entries []*entry) []*likeness {
		side := make([]*likeness, len(entries))
		for i, e := range entries {
			side[i] = e.likeness(book, facts(e))
		}
		slices.SortFunc(side, byClosing)
		return side
	}
	return &sides{liken(leaders), liken(followers)}
}

// matchRank tries the surest evidence first, and returns the entries that are left.
func matchRank(book op.Book, leaders, followers []*entry, facts func(*entry) *ledger.Facts) (freeLeaders, freeFollowers []*entry) {
	s := newSides(book, leaders, followers, facts)
	type figures struct {
		lane
		size, opening, closing float64
		at                     int64
	}
	type named struct {
		lane
		ref string
	}
	byRef := func(l *likeness) (named, bool) { return named{l.lane, l.ref}, l.ref != "" && reconciles(l.provenance) }
	byLane := func(l *likeness) (lane, bool) { return l.lane, reconciles(l.provenance) }
	byFigures := func(l *likeness) (figures, bool) {
		return figures{l.lane, l.size, l.opening, l.closing, 0}, reconciles(l.provenance)
	}
	byInstant := func(l *likeness) (figures, bool) {
		return figures{l.lane, l.size, l.opening, l.closing, l.closed.Unix()}, reconciles(l.provenance)
	}

	pairUp(s, func(l *likeness) (string, bool) { return l.ruling.Same, l.ruling.Same != "" }, func(_, _ *likeness) bool { return true }, joinPair)
	// A void holds when a file or an agent reports the trade later. It never spreads to a trade that stood beside the
	// voided one, nor to one that a person adds: they may have voided one of two copies, or be recording it again.
	for _, voidsAgree := range []func(leader, follower *likeness) bool{
		func(l, f *likeness) bool { return l.void() == f.void() },
		func(l, f *likeness) bool {
			return f.void() && (!l.stood || !f.ruling.Voided) || l.ruling.Voided && !f.stood && f.token != ""
		},
	} {
		mayLead := func(l, f *likeness) bool {
			return voidsAgree(l, f) && l.mayBe(f) && !improvesOn([]*likeness{l}, []*likeness{f})
		}
		sure := func(l, f *likeness) bool { return l.surely(f) && mayLead(l, f) }
		sameID := func(l, f *likeness) bool { return l.resembles(f) && mayLead(l, f) }
		pairUp(s, byRef, func(l, f *likeness) bool { return sameID(l, f) && l.sameSize(f) }, joinPair)
		pairUp(s, byInstant, sure, joinPair)
		pairUp(s, byFigures, sure, joinPair)
		pairUp(s, byLane, sure, joinPair)
		for _, each := range split(s, byLane) {
			each.matchParts()
		}
		pairUp(s, byRef, sameID, joinPair)
	}
	return entriesOf(untaken(s.leaders)), entriesOf(untaken(s.followers))
}

// improvesOn reports whether matching would put hearsay with a better result in the place of a trade that counts.
func improvesOn(leaders, followers []*likeness) bool {
	var hearsay, counted bool
	var claimed, known float64
	for _, l := range leaders {
		hearsay, claimed = hearsay || l.hearsay, claimed+l.net
	}
	for _, f := range followers {
		counted, known = counted || f.counted, known+f.net
	}
	return hearsay && counted && claimed > known && !within(nearResult, claimed, known)
}

func untaken(side []*likeness) []*likeness {
	return slices.DeleteFunc(side, func(l *likeness) bool { return l.taken })
}

func entriesOf(side []*likeness) []*entry {
	entries := make([]*entry, len(side))
	for i, l := range side {
		entries[i] = l.entry
	}
	return entries
}

// split groups the free entries by a key, and leaves out any group that has only one side.
func split[Key comparable](s *sides, keyOf func(*likeness) (Key, bool)) (groups []*sides) {
	s.leaders, s.followers = untaken(s.leaders), untaken(s.followers)
	byKey := map[Key]*sides{}
	for _, follower := range s.followers {
		if key, ok := keyOf(follower); ok {
			if byKey[key] == nil {
				byKey[key] = &sides{}
				groups = append(groups, byKey[key])
			}
			byKey[key].followers = append(byKey[key].followers, follower)
		}
	}
	for _, leader := range s.leaders {
		if key, ok := keyOf(leader); ok && byKey[key] != nil {
			byKey[key].leaders = append(byKey[key].leaders, leader)
		}
	}
	return slices.DeleteFunc(groups, func(g *sides) bool { return len(g.leaders) == 0 })
}

// pairUp takes pairs that have the same key and fit, the closest first.
func pairUp[Key comparable](s *sides, keyOf func(*likeness) (Key, bool), fits func(leader, follower *likeness) bool, take func(leader, follower *likeness)) {
	for _, group := range split(s, keyOf) {
		group.pairNearest(fits, take)
		group.pairInOrder(fits, take)
	}
}

// pairInOrder takes what is left when many trades share an instant, as in a file that gives only dates.
func (s *sides) pairInOrder(fits func(leader, follower *likeness) bool, take func(leader, follower *likeness)) {
	leaders := untaken(s.leaders)
	for _, follower := range untaken(s.followers) {
		for len(leaders) > 0 && (leaders[0].taken || leaders[0].when.To.Before(follower.when.From)) {
			leaders = leaders[1:]
		}
		for _, leader := range leaders[:min(len(leaders), maxSearch)] {
			if leader.when.From.After(follower.when.To) {
				break
			}
			if !leader.taken && fits(leader, follower) {
				leader.taken, follower.taken = true, true
				take(leader, follower)
				break
			}
		}
	}
}

func (s *sides) pairNearest(fits func(leader, follower *likeness) bool, take func(leader, follower *likeness)) {
	type candidate struct {
		leader, follower *likeness
		distance         float64
	}
	var candidates []candidate
	for _, follower := range s.followers {
		at := sort.Search(len(s.leaders), func(j int) bool { return !s.leaders[j].closed.Before(follower.closed) })
		for _, leader := range s.leaders[max(at-neighbours, 0):min(at+neighbours, len(s.leaders))] {
			if fits(leader, follower) {
				candidates = append(candidates, candidate{leader, follower, leader.distance(follower)})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.distance, b.distance) })
	for _, c := range candidates {
		if !c.leader.taken && !c.follower.taken {
			c.leader.taken, c.follower.taken = true, true
			take(c.leader, c.follower)
		}
	}
}

func joinPair(leader, follower *likeness) { join([]*likeness{leader}, []*likeness{follower}) }

func join(leaders, followers []*likeness) {
	m := &match{entriesOf(leaders), entriesOf(followers)}
	root := leaders[0].root()
	for _, l := range slices.Concat(leaders, followers) {
		l.taken, l.root().group = true, root
	}
	for _, leader := range m.leaders {
		leader.matches = append(leader.matches, m)
	}
	for _, follower := range m.followers {
		follower.follows = true
	}
}
