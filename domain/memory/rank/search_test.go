package rank

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func randomTrade(random *rand.Rand, i int) Trade {
	var text string
	for range 12 {
		text += fmt.Sprintf("w%d ", int(math.Pow(3000, random.Float64())))
	}
	r := random.NormFloat64()
	return Trade{
		ID: fmt.Sprint(i), Symbol: "X", Text: text, Regime: []string{"up", "down"}[random.IntN(2)], ClosedAt: epoch.Add(time.Duration(i) * time.Hour),
		PnL: 10 * r, R: &r, Confidence: random.Float64(), ATR: 10 + 10*random.Float64(),
	}
}

func indexOf(t testing.TB, random *rand.Rand, n int) (trades []Trade, index *Index) {
	index, err := NewCache(0).Current(Key{}, func(_ int64, add func(Trade)) error {
		for i := range n {
			trades = append(trades, randomTrade(random, i))
			add(trades[i])
		}
		return nil
	})
	require.NoError(t, err)
	return trades, index
}

func TestSearchAgreesWithBruteForce(t *testing.T) {
	vector := func(t Trade) map[string]float64 {
		v := map[string]float64{}
		for _, word := range strings.Fields(t.Text + t.Regime) {
			v[word]++
		}
		for word, n := range v {
			v[word] = 1 + math.Log(n)
		}
		return v
	}
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		trades, index := indexOf(t, random, 300)
		n := min(300, 20+random.IntN(400))
		asked, holders := randomTrade(random, n-1), map[string]float64{}
		for _, trade := range trades[:n] {
			for word := range vector(trade) {
				holders[word]++
			}
		}
		var want []float64
		for _, trade := range trades[:n] {
			var dot, a, b, sim float64
			words := vector(trade)
			for word, w := range vector(asked) {
				w *= math.Log(float64(n+1) / (holders[word] + 0.5))
				dot, a = dot+w*words[word], a+w*w
			}
			for _, w := range words {
				b += w * w
			}
			z := (asked.ATR - trade.ATR) / (0.3 * trade.ATR)
			if sim = 0.375 * math.Exp(-z*z/2); trade.Regime == asked.Regime {
				sim += 0.625
			}
			rec := math.Pow(1+asked.ClosedAt.Sub(trade.ClosedAt).Hours()/720, -0.5)
			want = append(want, 0.7*sim*rec*(1+trade.Confidence)/2/(1+math.Exp(-*trade.R/0.75))+0.3*dot/math.Sqrt(a*b))
		}
		slices.Sort(want)
		var got Result
		index.Search(&Query{Symbol: "X", Text: asked.Text, Regime: asked.Regime, ATR: asked.ATR, Now: asked.ClosedAt, HideLater: true, Trades: true, Alpha: 0.3, Limit: 10, Warnings: 5}, 0, &got)
		require.Len(t, got.Memories, 10)
		for i, hit := range got.Memories {
			require.InDelta(t, want[n-1-i], hit.Score, 1e-9)
		}
	}
}

func BenchmarkSearch100000(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 0))
	_, index := indexOf(b, random, 100_000)
	asked := randomTrade(random, 100_000)
	q := Query{Symbol: "X", Text: asked.Text, Regime: asked.Regime, ATR: asked.ATR, Now: asked.ClosedAt, Trades: true, Beliefs: true, Alpha: 0.3, Limit: 10, Warnings: 5}
	for b.Loop() {
		index.Search(&q, 0, &Result{})
	}
}
