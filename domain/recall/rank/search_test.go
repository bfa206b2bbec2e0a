package rank

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/recall/lexicon"
)

var epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

// randomText has common words, rare ones, repeated ones and events.
func randomText(random *rand.Rand) string {
	text := pick(random, "", "", "", "", "", "", "CPI ", "payrolls ", "inflation ", "breakout ")
	for range random.IntN(10) {
		text += fmt.Sprintf("w%d ", int(math.Pow(500, random.Float64())))
	}
	return text
}

// randomTrade closes about i hours after the epoch. One in five shares a position with others of its group and day.
func randomTrade(random *rand.Rand, i int) Trade {
	r, kind, provenance := random.NormFloat64(), random.IntN(6), pick(random, "live", "live", "live", "paper", "mock")
	symbol := []string{"X", "X", "Y"}[kind/2]
	t := Trade{
		ID: fmt.Sprint(i), Underlying: symbol, Text: randomText(random), Regime: pick(random, "", "up", "down", "down"),
		Group:    Group{Strategy: []string{"a", "b"}[kind%2], Symbol: symbol, Provenance: provenance, Invented: provenance == "mock"},
		ClosedAt: epoch.Add(time.Duration(i+random.IntN(50)) * time.Hour), Confidence: random.Float64(), ATR: pick(random, 0.0, 1, 1, 1) * (10 + 10*random.Float64()),
		Piece: ledger.Piece{PnL: 10 * r, R: pick(random, r, r, r, math.NaN())},
	}
	if provenance == "live" && random.IntN(3) == 0 {
		t.Position = ledger.PositionKey(i/24*6+kind+1) << 28 // neighbours' keys collide in the index
	}
	return t
}

// naiveTrade is a trade with all that the formulas of docs/reference/memory.md say of it for one query.
type naiveTrade struct {
	Trade
	terms                       map[string]int
	hit                         Hit
	own, event, named           bool
	dot, heaviest, unit, rawest float64
}

// naiveWords gives each trade its cosine, topic and, in rawest, its relevance before any bar.
func naiveWords(trades []*naiveTrade, q *Query) {
	n := float64(len(trades))
	var sum, squares float64
	for i, clue := range q.Clues {
		holders := slices.DeleteFunc(slices.Clone(trades), func(t *naiveTrade) bool {
			return !slices.ContainsFunc(clue.Forms, func(form []string) bool {
				return !slices.ContainsFunc(form, func(term string) bool { return t.terms[term] == 0 })
			})
		})
		weight := clue.Weight * math.Log((n+1)/(float64(len(holders))+0.5))
		sum, squares = sum+weight, squares+weight*weight
		for _, t := range holders {
			if t.dot += weight; len(clue.Forms) == 1 {
				t.dot += weight * math.Log(float64(t.terms[clue.Forms[0][0]]))
			}
			t.event, t.named = t.event || clue.Event && !clue.Wider, t.named || clue.Event || clue.Name && 50*len(holders) <= len(trades)
			if weight > t.heaviest {
				t.heaviest, t.hit.Topic = weight, i+1
			}
		}
	}
	for _, t := range trades {
		var length float64
		for _, count := range slices.Sorted(maps.Values(t.terms)) {
			length += math.Pow(1+math.Log(float64(count)), 2)
		}
		if t.dot > 0 {
			t.hit.Words = t.dot / math.Sqrt(length*squares)
		}
		if q.Alpha > 0 && (t.event || t.dot >= min(0.15*sum, 1.5*math.Log((n+1)/1.5))) {
			t.rawest = t.dot * math.Pow(1+float64(len(t.terms))/20, -0.3)
		}
	}
}

func (t *naiveTrade) multiple(pnl, r float64) float64 {
	if math.IsNaN(r) {
		return pnl / t.unit
	}
	return r
}

func (t *naiveTrade) score(q *Query) {
	var values, weights []float64
	if t.Regime != "" && q.Regime != "" {
		values, weights = append(values, map[bool]float64{true: 1}[t.Regime == q.Regime]), append(weights, 0.25)
	}
	if z := (q.ATR - t.ATR) / (0.3 * t.ATR); t.ATR > 0 && q.ATR > 0 && t.own {
		values, weights = append(values, math.Exp(-z*z/2)), append(weights, 0.15)
	}
	if t.hit.Sim = 0.5; values != nil {
		t.hit.Sim = stat.Mean(values, weights)
	}
	r, days := t.multiple(t.PnL, t.R), max(0, q.Now.Sub(t.ClosedAt).Hours()/24)
	t.hit.Score = q.blend(q.weight(quality(r))*t.hit.Sim*math.Pow(1+days/30, -0.5)*conf(t.Confidence)*q.affect(r), t.hit.Words)
}

// naiveSearch scores every trade, and offers every one to lists that have no floors.
func naiveSearch(book map[string]naiveTrade, q *Query) (r Result, similar, bearing []float64) {
	var trades []*naiveTrade
	for _, t := range book {
		if t.hit, t.own = (Hit{TradeID: t.ID, ClosedAt: t.ClosedAt}), t.Underlying == q.Underlying && q.wants(t.Group); !q.HideLater || !t.ClosedAt.After(q.Now) {
			trades = append(trades, &t)
		}
	}
	slices.SortFunc(trades, func(a, b *naiveTrade) int { return cmp.Or(a.ClosedAt.Compare(b.ClosedAt), cmp.Compare(a.ID, b.ID)) })
	naiveWords(trades, q)
	trades = slices.DeleteFunc(trades, func(t *naiveTrade) bool {
		return !t.own && (t.Group.Invented || !q.OtherStrategies && !q.wants(t.Group))
	})

	best, worst, losses := 0.0, math.Inf(1), map[string][]float64{}
	pool := func(t *naiveTrade) string { return fmt.Sprint(t.own, t.Underlying, t.Group.Provenance) }
	for _, t := range trades {
		if t.own {
			best, worst, r.Searched = max(best, t.rawest), min(worst, t.rawest), r.Searched+1
		}
		if t.PnL < 0 {
			losses[pool(t)] = append(losses[pool(t)], -t.PnL)
		}
	}
	for _, t := range trades {
		t.unit = stat.Mean(losses[pool(t)], nil)
		if t.score(q); t.own && worst < best/2 && (t.event || t.rawest >= best/2) {
			t.hit.Relevance = t.rawest
		} else if !t.own && (t.event || t.named && 0.8*t.rawest >= best/2) {
			t.hit.Relevance = 0.8 * t.rawest
		}
		if t.hit.Key = t.hit.Score; t.own && q.Trades {
			r.scored = keep(r.scored, q.Limit, t.hit)
			if t.hit.Relevance > 0 {
				r.matches.offer(q.places(), t.hit.Topic, t.hit.Relevance*(1+0.1*t.hit.Score), t.ClosedAt.UnixMicro(), func() Hit { return t.hit })
			}
		}
	}

	beliefs, sims := map[Group]*belief{}, map[Group][]float64{}
	last := map[Group]time.Time{}
	for _, pieces := range ledger.Group(trades, func(t *naiveTrade) ledger.PositionKey { return t.Position }) {
		first, sum := trades[pieces[0]], ledger.Position{}
		worst, worded := first, first
		for _, i := range pieces {
			if sum = sum.With(trades[i].Piece); trades[i].PnL < worst.PnL {
				worst = trades[i]
			}
			if trades[i].hit.Relevance > worded.hit.Relevance {
				worded = trades[i]
			}
		}
		if first.Group.Invented {
			continue
		}
		loss, hit := -first.multiple(sum.Net(), sum.R()), worst.hit
		hit.Relevance, hit.Severity = worded.hit.Relevance, max(0, loss)*q.blend(first.hit.Sim, first.hit.Words)
		if list, limit := map[bool]*shortlist{true: &r.losses, false: &r.elsewhere}[first.own], map[bool]int{true: q.Warnings, false: 2}[first.own]; sum.Net() < 0 && hit.Relevance > 0 {
			list.offer(limit, worded.hit.Topic, hit.Relevance*(1+0.4*max(0, loss)/(1+max(0, loss))), hit.ClosedAt.UnixMicro(), func() Hit { return hit })
		}
		if !first.own {
			continue
		}
		b, position := cmp.Or(beliefs[first.Group], &belief{}), whole{outcome: outcome{sum.Net(), sum.R()}}
		b.weigh(position.outcome, 1)
		b.latest = append(b.latest[max(0, len(b.latest)-19):], position)
		beliefs[first.Group], sims[first.Group], last[first.Group] = b, append(sims[first.Group], first.hit.Sim), trades[pieces[len(pieces)-1]].ClosedAt
		if first.hit.Sim < 0.5 {
			continue
		}
		if similar = append(similar, sum.R()); hit.Relevance > 0 {
			bearing = append(bearing, sum.R())
		}
		if hit.Severity = loss * q.blend(first.hit.Sim, first.hit.Words); sum.Net() < 0 {
			hit.Key = hit.Severity
			r.severe = keep(r.severe, q.Warnings, hit)
		}
	}
	for g, b := range beliefs {
		weight := q.weight(b.confidence()) * map[bool]float64{true: 0.7, false: 1}[b.drifting()]
		score := q.blend(weight*stat.Mean(sims[g], nil)*math.Pow(1+max(0, q.Now.Sub(last[g]).Hours()/24)/180, -0.3)*conf(b.confidence()), 0)
		r.scored = keep(r.scored, q.Limit, Hit{Group: g, ClosedAt: last[g], Score: score, Key: score, SampleSize: len(sims[g])})
	}
	return r, similar, bearing
}

func describe(hits []Hit) string {
	var lines []string
	for _, h := range hits {
		lines = append(lines, fmt.Sprintf("%s of %d: score %.8f, relevance %.8f, severity %.8f", h.TradeID, h.SampleSize, h.Score, h.Relevance, h.Severity))
	}
	return strings.Join(lines, "\n")
}

func requireSample(t *testing.T, multiples []float64, got Sample) {
	require.Len(t, multiples, got.N)
	multiples = slices.DeleteFunc(multiples, math.IsNaN)
	if require.Len(t, multiples, got.WithR); len(multiples) > 1 {
		mean, variance := stat.MeanVariance(multiples, nil)
		require.InDeltaSlice(t, []float64{mean, variance}, []float64{got.mean, got.squares / float64(got.WithR-1)}, 1e-9)
	}
}

func TestSkippingChangesNoAnswer(t *testing.T) {
	for seed := range uint64(3) {
		random, index, book := rand.New(rand.NewPCG(seed, 0)), NewIndex(), map[string]naiveTrade{}
		for i := range 4 * blockRows {
			trade := randomTrade(random, i)
			if seed > 0 && random.IntN(50) == 0 {
				trade = randomTrade(random, random.IntN(i+1))
				trade.Voided = random.IntN(3) == 0
			}
			index.Add(trade)
			if book[trade.ID] = (naiveTrade{Trade: trade, terms: lexicon.Terms(trade.Text)}); trade.Voided {
				delete(book, trade.ID)
			}
			if i < 2*blockRows || i%200 > 0 {
				continue
			}
			q := &Query{
				Underlying: "X", Strategy: pick(random, "", "a"), Regime: pick(random, "", "up", "down"), ATR: pick(random, 0.0, 12, 25),
				Clues: lexicon.Clues(randomText(random), [][]string{{"w2", "w30 w1", "CPI"}}), Now: epoch.Add(time.Duration(pick(random, i, i, i/2, 3*i, 200*i)) * time.Hour),
				HideLater: pick(random, true, false), Trades: random.IntN(8) > 0, Beliefs: true, LossesFirst: pick(random, true, false), OtherStrategies: pick(random, true, false),
				Alpha: pick(random, 0, 0.3, 0.3, 0.9), Limit: pick(random, 1, 5, 10, 60), Warnings: 5, Drawdown: pick(random, 0, 0.6), ConsecutiveLosses: pick(random, 0, 3),
			}
			var got Result
			index.Search(q, 0, &got)
			want, similar, bearing := naiveSearch(book, q)
			require.Equal(t, want.Searched, got.Searched)
			require.Equal(t, describe(want.scored), describe(got.scored), "%+v", q)
			require.Equal(t, describe(want.severe), describe(got.severe), "%+v", q)
			require.Equal(t, describe(want.Memories(q)), describe(got.Memories(q)), "%+v", q)
			require.Equal(t, describe(want.Warnings(q)), describe(got.Warnings(q)), "%+v", q)
			requireSample(t, similar, got.Similar)
			requireSample(t, bearing, got.Bearing)
		}
	}
}
