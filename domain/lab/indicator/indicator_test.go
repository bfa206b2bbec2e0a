package indicator_test

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/lab/indicator"
)

func all(high, low, closes []float64) map[string][]float64 {
	bands := indicator.Bollinger(closes, 20, 2)
	return map[string][]float64{
		"atr14": indicator.ATR(high, low, closes, 14), "rsi14": indicator.RSI(closes, 14), "adx14": indicator.ADX(high, low, 14),
		"ema20": indicator.EMA(closes, 20), "sma50": indicator.SMA(closes, 50),
		"bb20_upper": bands.Upper, "bb20_middle": bands.Middle, "bb20_lower": bands.Lower,
	}
}

// testdata/indicators.json has synthetic bars, and what TA-Lib 0.6.4 computed from them.
func TestIndicatorsMatchTALibOnAHistoryOfAnyLength(t *testing.T) {
	document, err := os.ReadFile("testdata/indicators.json")
	require.NoError(t, err)
	var vectors struct {
		Bars       struct{ High, Low, Close []float64 }
		Indicators map[string][]*float64
	}
	require.NoError(t, json.Unmarshal(document, &vectors))
	b := vectors.Bars
	for _, n := range []int{0, 1, 14, 15, 20, 27, 28, 50, len(b.Close)} {
		computed := all(b.High[:n], b.Low[:n], b.Close[:n])
		require.Len(t, vectors.Indicators, len(computed))
		for name, want := range vectors.Indicators {
			require.Len(t, computed[name], n, name)
			for i, got := range computed[name] {
				if want[i] == nil {
					require.True(t, math.IsNaN(got), "%s has a value at %d", name, i)
				} else {
					require.InDelta(t, *want[i], got, 1e-8, "%s at %d", name, i)
				}
			}
		}
	}
}

func TestAFlatPriceIsExactlyItsOwnAverage(t *testing.T) {
	flat := slices.Repeat([]float64{100.1}, 300)
	for name, column := range all(flat, flat, flat) {
		want := 100.1
		if slices.Contains([]string{"atr14", "rsi14", "adx14"}, name) {
			want = 0
		}
		assert.Equal(t, slices.Repeat([]float64{want}, 250), column[50:], name)
	}
}

func TestAnAverageForgetsPricesThatWereFarLarger(t *testing.T) {
	prices := slices.Concat(slices.Repeat([]float64{1e12 / 3, 1e12 / 7}, 50), slices.Repeat([]float64{1e-6, 3e-6}, 50))
	assert.InEpsilon(t, 2e-6, indicator.SMA(prices, 20)[199], 1e-12)
}
