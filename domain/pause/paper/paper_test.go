package paper_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/domain/pause/paper"
)

var noon = time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC)

func TestAMockPriceStandsForItsHourAndStaysNearItsAnchor(t *testing.T) {
	seen := map[string]bool{}
	for hour := range 200 {
		at := noon.Add(time.Duration(hour) * time.Hour)
		price := paper.Price("BTC", at)
		seen[price.String()] = true
		assert.Equal(t, price, paper.Price("BTC/USDT", at.Add(59*time.Minute)))
		assert.InDelta(t, 60_000, price.InexactFloat64(), 1_200)
		assert.InDelta(t, 0.1, paper.Price("DOGE", at).InexactFloat64(), 0.0020001)
		assert.InDelta(t, 260, paper.Price("NEVERHEARDOF", at).InexactFloat64(), 251)
	}
	assert.Greater(t, len(seen), 100)
}
