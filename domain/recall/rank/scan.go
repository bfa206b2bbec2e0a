package rank

import (
	"math"
	"slices"
	"time"
)

// scan holds the state of one query's search of an index.
type scan struct {
	*Index
	q    *Query
	book int
	into *Result
	now  int64

	// tags has each block's tags, with trades that closed after the query's time hidden. n is the number of visible rows.
	tags [][]tag
	n    int
	// views has one for each cell, and groupViews one for each group.
	views      []view
	groupViews []groupView
	wording
}

// role is what a search wants of a group.
type role uint8

const (
	ignored role = iota
	// asked is what the query names.
	asked
	// elsewhere is another instrument or strategy, of which only a loss on the question's event counts.
	elsewhere
	roles
)

// groupView is a group as one search sees it.
type groupView struct {
	Group
	role role
	// evidence is true if its positions count.
	evidence bool
	unit     float64
	weighed  evidence
	latest   int64
	// The group's positions in a similar market are split between bearing, if they are relevant to the question, and others.
	bearing, others Sample
	// belief is nil unless it could win a place.
	belief *belief
}

// view is a cell as one search sees it.
type view struct {
	group  *groupView
	role   role
	parted bool
	// regimes is true if both the cell and the query have one, and sameRegime if those are equal.
	regimes, sameRegime bool
	// sampled is true if its rows are positions by themselves, and may be in a like market.
	sampled bool
}

func (x *Index) scan(q *Query, book int, into *Result) *scan {
	s := &scan{Index: x, q: q, book: book, into: into, now: q.Now.UnixMicro(), tags: make([][]tag, len(x.blocks))}
	s.assign(s.hideLater())
	s.views = make([]view, len(x.cells.all))
	s.views[0].group = &groupView{}
	for i, c := range x.cells.all[1:] {
		g := &s.groupViews[c.group]
		v := view{group: g, role: g.role, parted: c.parted, regimes: q.Regime != "" && c.regime != "", sameRegime: q.Regime == c.regime}
		v.sampled = g.role == asked && g.evidence && !c.parted && (v.sameRegime || !v.regimes)
		s.views[i+1] = v
	}
	return s
}

// hideLater sets the tags, and returns the tallies of what they leave visible.
func (s *scan) hideLater() []tally {
	hid := false
	for n, b := range s.blocks {
		if s.tags[n] = b.tags; s.q.HideLater && b.closedBy > s.now {
			s.tags[n], hid = slices.Clone(b.tags), true
			for i := range b.details {
				if d := &b.details[i]; d.closedAt > s.now || d.closedBy > s.now && !s.q.ByDate {
					s.tags[n][i].cell = 0
				}
			}
		}
	}
	if hid {
		return s.recount(s.tags)
	}
	if s.stale {
		s.tallies, s.stale = s.recount(s.tags), false
	}
	return s.tallies
}

// assign gives each group its role and its unit, the amount that stands in for 1R. The unit is computed over all groups with the same
// role, underlying and provenance.
func (s *scan) assign(tallies []tally) {
	type pool struct {
		role                   role
		underlying, provenance string
	}
	q, pools := s.q, map[pool]money{}
	s.groupViews = make([]groupView, len(tallies))
	for i, g := range s.groups.all {
		v := groupView{Group: g.Group, weighed: tallies[i].alone, latest: tallies[i].latest}
		if g.underlying == q.Underlying && q.wants(g.Group) {
			v.role = asked
			s.into.Searched += tallies[i].n
		} else if !g.Invented && (q.OtherStrategies || q.wants(g.Group)) {
			v.role = elsewhere
		}
		v.evidence = v.role != ignored && !g.Invented
		p := pool{v.role, g.underlying, g.Provenance}
		s.groupViews[i], s.n, pools[p] = v, s.n+tallies[i].n, pools[p].plus(tallies[i].money)
	}
	for i, g := range s.groups.all {
		s.groupViews[i].unit = pools[pool{s.groupViews[i].role, g.underlying, g.Provenance}].unit()
	}
}

func (s *scan) viewOf(slot int32) *view { return &s.views[s.tags[slot/blockRows][slot%blockRows].cell] }

// measures are a row's score and its parts.
type measures struct {
	weight, sim, rec, aff, words, score float64
	shared                              bool
}

func (s *scan) age(closedAt int64) float64 { return float64(max(0, s.now-closedAt)) / microsPerDay }

func (s *scan) recency(closedAt int64) float64 { return 1 / math.Sqrt(1+s.age(closedAt)/30) }

func (s *scan) beliefRecency(closedAt int64) float64 { return math.Pow(1+s.age(closedAt)/180, -0.3) }

// multiple is a result in R, or else in the group's stand-in for 1R.
func (g *groupView) multiple(o outcome) float64 {
	if math.IsNaN(o.r) {
		return o.pnl / g.unit
	}
	return o.r
}

// similarity is a weighted mean over the fields that both the query and the row have. It compares ATRs only for the groups that were
// asked about, since another instrument's ATR may be on a different scale.
func (s *scan) similarity(slot int32) (sim float64, shared bool) {
	var sum, weight float64
	v := s.viewOf(slot)
	if v.regimes {
		if weight = regimeWeight; v.sameRegime {
			sum = regimeWeight
		}
	}
	if atr := s.figures(slot).atr; s.q.ATR > 0 && atr > 0 && v.role == asked {
		z := s.q.atrGap(atr)
		sum, weight = sum+atrWeight*math.Exp(-z*z/2), weight+atrWeight
	}
	if weight == 0 {
		return neutralSim, false
	}
	return sum / weight, true
}

// alike reports whether the similarity is at least neutralSim. The regime outweighs the ATR, so it decides where it is known.
func (s *scan) alike(v *view, atr float64) bool {
	if v.regimes {
		return v.sameRegime
	}
	return s.q.ATR <= 0 || atr <= 0 || math.Abs(s.q.atrGap(atr)) <= neutralGap
}

func (s *scan) measure(slot int32) (m measures) {
	q, d := s.q, s.details(slot)
	multiple := s.viewOf(slot).group.multiple(s.figures(slot).outcome)
	m.sim, m.shared = s.similarity(slot)
	m.weight, m.rec, m.aff, m.words = q.weight(quality(multiple)), s.recency(d.closedAt), q.affect(multiple), s.cosine(slot)
	m.score = q.blend(m.weight*m.sim*m.rec*d.conf*m.aff, m.words)
	return m
}

func (s *scan) hit(slot int32, key float64) Hit {
	m, d := s.measure(slot), s.details(slot)
	return Hit{
		Book: s.book, TradeID: string(s.id(slot)), ChangeID: d.changeID, Group: s.viewOf(slot).group.Group, ClosedAt: time.UnixMicro(d.closedAt).UTC(),
		Weight: m.weight, Sim: m.sim, Rec: m.rec, Conf: d.conf, Aff: m.aff, Words: m.words, Score: m.score,
		Distance: distance(m.sim, m.words, m.shared, s.scale > 0), Relevance: s.bearing(slot), Topic: s.topic(slot), Key: key,
	}
}
