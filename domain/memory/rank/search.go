package rank

import (
	"cmp"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat/distuv"
)

// Result gathers the searches of one or more books.
type Result struct {
	Memories, Warnings []Hit
	Searched           int
	Similar            Sample
}

// Sample sums the similar trades.
type Sample struct {
	N, WithR, Wins, Losses int
	ByProvenance           map[string]int
	mean, squares          float64
}

func (s *Sample) add(r *row) {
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

// belief gathers a group's trades during a scan.
type belief struct {
	n, similar           int
	pro, con, sim, words float64
	shared               bool
	// latest holds the slots of the last trades to close, the last first.
	latest []int
}

// Search ranks the book's trades into the result, and returns the revision that it saw.
func (x *Index) Search(q *Query, book int, into *Result) int64 {
	x.mu.RLock()
	defer x.mu.RUnlock()
	if s := x.shelves[q.Symbol]; s != nil {
		s.search(q, book, into)
	}
	return x.revision
}

// survey marks the visible rows, and finds for each group the amount that stands
// in for 1R: the mean loss of its provenance or, with no loss, the mean win.
func (s *shelf) survey(q *Query) (visible []bool, n int, units []float64) {
	type sums struct{ lost, losses, won, wins float64 }
	byProvenance, of := map[string]*sums{}, make([]*sums, len(s.groups))
	for i, group := range s.groups {
		if q.Strategy == "" || group.Strategy == q.Strategy {
			of[i] = cmp.Or(byProvenance[group.Provenance], &sums{})
			byProvenance[group.Provenance] = of[i]
		}
	}
	visible = make([]bool, len(s.rows))
	now := q.Now.UnixMicro()
	for i := range s.rows {
		r := &s.rows[i]
		total := of[r.group]
		if r.replaced || total == nil || q.HideLater && r.closedAt > now {
			continue
		}
		visible[i] = true
		n++
		if r.pnl < 0 {
			total.lost, total.losses = total.lost-r.pnl, total.losses+1
		} else if r.pnl > 0 {
			total.won, total.wins = total.won+r.pnl, total.wins+1
		}
	}
	units = slices.Repeat([]float64{1}, len(of))
	for i, total := range of {
		if total != nil && total.losses > 0 {
			units[i] = total.lost / total.losses
		} else if total != nil && total.wins > 0 {
			units[i] = total.won / total.wins
		}
	}
	return visible, n, units
}

func (s *shelf) search(q *Query, book int, into *Result) {
	visible, n, units := s.survey(q)
	into.Searched += n
	dots := make([]float64, len(s.rows))
	scale := s.match(q.Text+" "+q.Regime, visible, n, dots)
	beliefs := make([]belief, len(s.groups))
	regime, now := s.regimes[q.Regime], q.Now.UnixMicro()
	age := func(closedAt int64) float64 { return float64(max(0, now-closedAt)) / microsPerDay }

	// Later rows are mostly newer and score higher, so going backwards lets few into the lists.
	for i := len(s.rows) - 1; i >= 0; i-- {
		if !visible[i] {
			continue
		}
		r := &s.rows[i]
		multiple, outcome := r.r, r.quality
		if math.IsNaN(multiple) {
			multiple = r.pnl / units[r.group]
			outcome = quality(multiple)
		}
		sim, shared := q.similarity(r, regime)
		words := min(1, dots[i]*r.scale*scale)
		weight, rec, aff := q.weight(outcome), 1/math.Sqrt(1+age(r.closedAt)/30), q.affect(multiple)
		score := q.blend(weight*sim*rec*r.conf*aff, words)
		hit := func(key float64) Hit {
			return Hit{
				Book: book, TradeID: s.ids[i], Group: s.groups[r.group], ClosedAt: time.UnixMicro(r.closedAt).UTC(),
				Weight: weight, Sim: sim, Rec: rec, Conf: r.conf, Aff: aff, Words: words, Score: score,
				Distance: distance(sim, words, shared, scale > 0), Key: key,
			}
		}
		if q.Trades && admits(into.Memories, q.Limit, score, r.closedAt) {
			into.Memories = keep(into.Memories, q.Limit, hit(score))
		}
		if s.groups[r.group].Invented {
			continue
		}
		b := &beliefs[r.group]
		s.feed(b, i)
		b.sim, b.words, b.shared = b.sim+sim, b.words+words, b.shared || shared
		if sim < neutralSim {
			continue
		}
		b.similar++
		into.Similar.add(r)
		if severity := -multiple * q.blend(sim, words); r.pnl < 0 && admits(into.Warnings, q.Warnings, severity, r.closedAt) {
			into.Warnings = keep(into.Warnings, q.Warnings, hit(severity))
		}
	}

	if into.Similar.ByProvenance == nil {
		into.Similar.ByProvenance = map[string]int{}
	}
	for g, b := range beliefs {
		into.Similar.ByProvenance[s.groups[g].Provenance] += b.similar
		if b.n == 0 || !q.Beliefs {
			continue
		}
		confidence, last := b.confidence(), s.rows[b.latest[0]].closedAt
		hit := Hit{
			Book: book, Group: s.groups[g], ClosedAt: time.UnixMicro(last).UTC(), Confidence: confidence, SampleSize: b.n, Drifting: s.drifting(b),
			Weight: q.weight(confidence), Sim: b.sim / float64(b.n), Rec: math.Pow(1+age(last)/180, -0.3), Conf: conf(confidence), Aff: 1,
		}
		if hit.Drifting {
			hit.Weight *= driftDiscount
		}
		// A belief has no words of its own. Lent those of its trades, it would outrank the one that matches, since it ages more slowly.
		hit.Score = q.blend(hit.Product(), 0)
		hit.Distance = distance(hit.Sim, b.words/float64(b.n), b.shared, scale > 0)
		hit.Key = hit.Score
		into.Memories = keep(into.Memories, q.Limit, hit)
	}
}

func (b *belief) weigh(r *row) {
	evidence := Evidence(nil)
	if !math.IsNaN(r.r) {
		evidence = Evidence(&r.r)
	}
	if r.pnl > 0 {
		b.pro += evidence
	} else {
		b.con += evidence
	}
}

func (b *belief) confidence() float64 { return (Prior + b.pro) / (2*Prior + b.pro + b.con) }

func (s *shelf) feed(b *belief, slot int) {
	r := &s.rows[slot]
	b.n++
	b.weigh(r)
	if len(b.latest) == driftWindow && r.closedAt < s.rows[b.latest[driftWindow-1]].closedAt {
		return
	}
	i, _ := slices.BinarySearchFunc(b.latest, slot, func(a, b int) int {
		return cmp.Or(cmp.Compare(s.rows[b].closedAt, s.rows[a].closedAt), cmp.Compare(s.ids[b], s.ids[a]))
	})
	b.latest = slices.Insert(b.latest, i, slot)
	b.latest = b.latest[:min(len(b.latest), driftWindow)]
}

// drifting reports whether the last trades alone would give a belief well on the other side of even.
func (s *shelf) drifting(b belief) bool {
	var recent belief
	for _, slot := range b.latest {
		recent.weigh(&s.rows[slot])
	}
	whole, lately := b.confidence(), recent.confidence()
	return (whole-0.5)*(lately-0.5) < 0 && math.Abs(whole-lately) > driftGap
}
