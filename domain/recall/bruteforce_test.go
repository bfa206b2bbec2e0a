package recall_test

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

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/recall"
)

// modelTrade is a trade, or the market asked about, as the formulas of docs/reference/memory.md see it. A zero r or atr is absent.
type modelTrade struct {
	id, symbol, strategy, provenance, regime, text string
	pnl, r, atr, confidence                        float64
	at                                             time.Time
}

func drawTrade(random *rand.Rand, id string) modelTrade {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	m := modelTrade{
		id: id, symbol: pick("XAUUSD", "XAUUSD", "XAUUSD", "EURUSD"), strategy: pick("a", "b"), regime: pick("", "up", "down"),
		provenance: pick("live", "live", "live", "paper", "backtest", "mock"), confidence: random.Float64(),
		pnl: float64(random.IntN(3000) - 1600), at: time.Date(2025, 1, 1, 0, 0, random.IntN(3e7), 0, time.UTC),
	}
	for range random.IntN(6) {
		m.text += pick("oak", "elm", "ash", "fir", "yew", "birch", "larch", "beech") + " "
	}
	if random.IntN(4) > 0 {
		m.r = m.pnl / (300 + 500*random.Float64())
	}
	if random.IntN(4) > 0 {
		m.atr = 10 + 10*random.Float64()
	}
	return m
}

func (m modelTrade) market() string {
	return fmt.Sprintf(`"market_context":%q,"context_regime":%q,"context_atr_d1":%g`, m.text, m.regime, m.atr)
}

func (m modelTrade) members() string {
	members := fmt.Sprintf(`%s%s,"trade_id":%q,"symbol":%q,"strategy_name":%q,"provenance":%q,"pnl":%g,"confidence":%g,"timestamp":%q`,
		usual, m.market(), m.id, m.symbol, m.strategy, m.provenance, m.pnl, m.confidence, m.at.Format(time.RFC3339))
	if m.r != 0 {
		members += fmt.Sprintf(`,"pnl_r":%g`, m.r)
	}
	return members
}

// cleared is the member with which a correction empties what the trade lacks.
func (m modelTrade) cleared() string {
	var names []string
	for name, absent := range map[string]bool{"market_context": m.text == "", "context_regime": m.regime == "", "pnl_r": m.r == 0} {
		if absent {
			names = append(names, name)
		}
	}
	return fmt.Sprintf(`,"clear":%q`, strings.Join(names, ","))
}

func (m modelTrade) vector() map[string]float64 {
	v := map[string]float64{}
	for _, word := range strings.Fields(m.text) {
		v[word]++
	}
	for word, n := range v {
		v[word] = 1 + math.Log(n)
	}
	return v
}

func (m modelTrade) sim(asked modelTrade) float64 {
	var values, weights []float64
	if m.regime != "" && asked.regime != "" {
		values, weights = append(values, map[bool]float64{true: 1}[m.regime == asked.regime]), append(weights, 0.25)
	}
	if m.atr > 0 && asked.atr > 0 {
		z := (asked.atr - m.atr) / (0.3 * m.atr)
		values, weights = append(values, math.Exp(-z*z/2)), append(weights, 0.15)
	}
	if values == nil {
		return 0.5
	}
	return stat.Mean(values, weights)
}

// words gives the cosine and the relevance. The texts' words are in no thesaurus, and the regimes are stop words.
func (m modelTrade) words(asked modelTrade, among []modelTrade) (cosine, relevance float64) {
	var dot, a, b, sum float64
	own := m.vector()
	for _, word := range slices.Sorted(maps.Keys(asked.vector())) {
		holders := 0.5
		for _, other := range among {
			holders += min(1, other.vector()[word])
		}
		weight := math.Log(float64(len(among)+1) / holders)
		dot, a, sum = dot+weight*own[word], a+weight*weight, sum+weight
	}
	for _, weight := range own {
		b += weight * weight
	}
	if dot == 0 {
		return 0, 0
	}
	if dot >= min(0.15*sum, 1.5*math.Log(float64(len(among)+1)/1.5)) {
		relevance = dot * math.Pow(1+float64(len(own))/20, -0.3)
	}
	return dot / math.Sqrt(a*b), relevance
}

// multiple is R or, without one, the P&L over the mean loss (else win) of the same provenance.
func (m modelTrade) multiple(among []modelTrade) float64 {
	if m.r != 0 || m.pnl == 0 {
		return m.r
	}
	var losses, wins []float64
	for _, other := range among {
		if other.provenance == m.provenance && other.pnl < 0 {
			losses = append(losses, -other.pnl)
		} else if other.provenance == m.provenance && other.pnl > 0 {
			wins = append(wins, other.pnl)
		}
	}
	if losses == nil {
		losses = wins
	}
	return m.pnl / stat.Mean(losses, nil)
}

// modelAffect folds the live trades, oldest first, and returns Aff as a function of R.
func modelAffect(known []modelTrade) func(r float64) float64 {
	equity, peak, streak := 10000.0, 10000.0, 0
	for _, m := range known {
		if m.provenance == "live" && m.pnl != 0 {
			equity += m.pnl
			peak = max(peak, equity)
			if streak++; m.pnl > 0 {
				streak = 0
			}
		}
	}
	return func(r float64) float64 {
		switch deep := equity < peak/2; {
		case deep && r < -1.5:
			return 1.15
		case deep && r > 2, !deep && streak >= 3 && r > 0:
			return 1.09
		case !deep && streak >= 3:
			return 0.94
		}
		return 1
	}
}

func posterior(trades []modelTrade) float64 {
	alpha, beta := 1.0, 1.0
	for _, m := range trades {
		if evidence := min(2, math.Abs(cmp.Or(m.r, 1))); m.pnl > 0 {
			alpha += evidence
		} else {
			beta += evidence
		}
	}
	return alpha / (alpha + beta)
}

// bruteForce scores everything known at asked.at. It returns the scores, severities and bearing trades' relevances by id, and the similar trades.
func bruteForce(book map[string]modelTrade, asked modelTrade, alpha float64, lossesFirst bool) (scores, severities, bearing map[string]float64, similar []modelTrade) {
	known := slices.SortedFunc(maps.Values(book), func(a, b modelTrade) int { return a.at.Compare(b.at) })
	known = slices.DeleteFunc(known, func(m modelTrade) bool { return m.at.After(asked.at) })
	affect, wholeBook := modelAffect(known), slices.Clone(known)
	known = slices.DeleteFunc(known, func(m modelTrade) bool {
		return m.symbol != "XAUUSD" || asked.strategy != "" && m.strategy != asked.strategy
	})
	weight := func(q float64) float64 { return map[bool]float64{false: q, true: 1 - q}[lossesFirst] }
	days := func(m modelTrade) float64 { return asked.at.Sub(m.at).Hours() / 24 }

	scores, severities = map[string]float64{}, map[string]float64{}
	beliefs, bearing := map[string][]modelTrade{}, map[string]float64{}
	best := 0.0
	for _, m := range known {
		r, sim := m.multiple(known), m.sim(asked)
		words, relevance := m.words(asked, wholeBook)
		bearing[m.id], best = relevance, max(best, relevance)
		scores[m.id] = (1-alpha)*weight(1/(1+math.Exp(-2*r/1.5)))*sim*math.Pow(1+days(m)/30, -0.5)*(1+m.confidence)/2*affect(r) + alpha*words
		if m.provenance == "mock" {
			continue
		}
		id := "belief:main:" + m.provenance + ":XAUUSD:" + m.strategy
		beliefs[id] = append(beliefs[id], m)
		if sim >= 0.5 {
			similar = append(similar, m)
		}
		if sim >= 0.5 && m.pnl < 0 {
			severities[m.id] = -r * ((1-alpha)*sim + alpha*words)
		}
	}
	for id, trades := range beliefs {
		var sim float64
		for _, m := range trades {
			sim += m.sim(asked) / float64(len(trades))
		}
		whole, lately := posterior(trades), posterior(trades[max(0, len(trades)-20):])
		q := weight(whole)
		if (whole-0.5)*(lately-0.5) < 0 && math.Abs(whole-lately) > 0.15 {
			q *= 0.7
		}
		scores[id] = (1 - alpha) * q * sim * math.Pow(1+days(trades[len(trades)-1])/180, -0.3) * (1 + whole) / 2
	}
	if maps.DeleteFunc(bearing, func(_ string, relevance float64) bool { return relevance < best/2 }); len(bearing) == len(known) {
		clear(bearing)
	}
	if narrowed := slices.DeleteFunc(slices.Clone(similar), func(m modelTrade) bool { return bearing[m.id] == 0 }); len(narrowed) > 0 {
		similar = narrowed
	}
	return scores, severities, bearing, similar
}

// assertBest checks that got holds the highest values of want, in order, each under its own id, beside the trades that bear on the words.
func assertBest(t *testing.T, want, bearing map[string]float64, limit int, got []recall.Memory, value func(recall.Memory) float64) {
	t.Helper()
	require.GreaterOrEqual(t, len(got), min(limit, len(want)))
	require.LessOrEqual(t, len(got), limit)
	got = slices.DeleteFunc(got, func(m recall.Memory) bool {
		assert.InDelta(t, bearing[m.MemoryID], m.Relevance, 1e-6, m.MemoryID)
		if expected, known := want[m.MemoryID]; known {
			assert.InDelta(t, expected, value(m), 1e-6, m.MemoryID)
		}
		return m.Relevance > 0
	})
	maps.DeleteFunc(want, func(id string, _ float64) bool { return bearing[id] > 0 })
	best := slices.Sorted(maps.Values(want))
	slices.Reverse(best)
	for i, m := range got {
		require.Contains(t, want, m.MemoryID)
		assert.InDelta(t, best[i], value(m), 1e-6, "place %d", i)
	}
}

func assertBaseRate(t *testing.T, similar []modelTrade, got recall.BaseRate) {
	t.Helper()
	var multiples []float64
	for _, m := range similar {
		if m.r != 0 {
			multiples = append(multiples, m.r)
		}
	}
	assert.Len(t, similar, got.N)
	require.Len(t, multiples, got.NWithR)
	if n := float64(len(multiples)); n > 1 {
		mean, deviation := stat.MeanStdDev(multiples, nil)
		interval := distuv.StudentsT{Mu: mean, Sigma: deviation / math.Sqrt(n), Nu: n - 1}
		assert.InDeltaSlice(t, []float64{mean, interval.Quantile(0.025), interval.Quantile(0.975)}, []float64{*got.MeanR, *got.Low, *got.High}, 1e-6)
	}
}

func TestRecallAgreesWithBruteForceAsTheHistoryIsWrittenAndAmended(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random, d, book := rand.New(rand.NewPCG(seed, 0)), newDesk(t), map[string]modelTrade{}
			for step := range 120 {
				switch standing, roll := slices.Sorted(maps.Keys(book)), random.IntN(10); {
				case roll == 0 && len(book) > 0:
					id := standing[random.IntN(len(standing))]
					delete(book, id)
					must(d, ledger.VoidTrade, fmt.Sprintf(`"trade_id":%q,"reason":"r"`, id))
				case roll <= 2 && len(book) > 0:
					m := drawTrade(random, standing[random.IntN(len(standing))])
					book[m.id] = m
					must(d, ledger.CorrectTrade, m.members()+m.cleared()+`,"reason":"r"`)
				default:
					m := drawTrade(random, fmt.Sprint("t", step))
					book[m.id] = m
					must(d, ledger.RememberTrade, m.members())
				}
				if step%6 != 5 {
					continue
				}
				asked, alpha, order, limit := drawTrade(random, ""), random.Float64(), []string{"outcome", "losses_first"}[random.IntN(2)], 1+random.IntN(30)
				asked.strategy = []string{"", "", "a"}[random.IntN(3)]
				out := d.recall(fmt.Sprintf(`%s,"strategy_name":%q,"as_of":%q,"hybrid_alpha":%g,"order":%q,"limit":%d`,
					asked.market(), asked.strategy, asked.at.Format(time.RFC3339), alpha, order, limit))
				scores, severities, bearing, similar := bruteForce(book, asked, alpha, order == "losses_first")
				assertBest(t, scores, bearing, limit, out.Memories, func(m recall.Memory) float64 { return m.Score })
				assertBest(t, severities, bearing, 5, out.Warnings, func(m recall.Memory) float64 { return m.Severity })
				assertBaseRate(t, similar, out.BaseRate)
			}
		})
	}
}
