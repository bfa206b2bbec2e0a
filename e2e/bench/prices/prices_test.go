package prices

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/lab/bars"
)

func TestATradeFillsAGapAtTheOpenAndTakesAStopBeforeATarget(t *testing.T) {
	// Each buys at 100 with 1R = 10, and pays 1% of both prices.
	for want, next := range map[float64]bars.Bar{
		-2.18: {Open: 80, High: 120, Low: 80, Close: 100},
		-1.19: {Open: 100, High: 120, Low: 85, Close: 100},
		0.79:  {Open: 100, High: 120, Low: 95, Close: 100},
		0.295: {Open: 100, High: 106, Low: 95, Close: 105},
	} {
		series := []bars.Bar{{Open: 100, High: 101, Low: 99, Close: 100}, next}
		assert.InDelta(t, want, exit{target: 1, bars: 2}.hold(series, 0, 1, 10, 0.01).r, 1e-9)
	}
}

func TestLaterBarsChangeNoEarlierTrade(t *testing.T) {
	random, price := rand.New(rand.NewPCG(1, 1)), 100.0
	var series []bars.Bar
	for i := range 600 {
		next := price * (1 + 0.01*random.NormFloat64())
		series = append(series, bars.Bar{Time: time.Unix(int64(3600*i), 0), Open: price, High: max(price, next), Low: min(price, next), Close: next})
		price = next
	}
	for _, s := range strategies {
		early := s.trades(chartOf(series[:400]), 0)
		require.NotEmpty(t, early, s.name)
		assert.Equal(t, early, s.trades(chartOf(series), 0)[:len(early)], s.name)
	}
}

func TestARuleLearnsOnlyFromTradesThatItTookAndThatHaveClosed(t *testing.T) {
	p := Period{bars: make([]bars.Bar, 40)}
	for i := range 19 {
		p.trades = append(p.trades, trade{entry: i, exit: i, r: -1})
	}
	// The 21st opens before the 20th is known, so it is still at half size. The rest are skipped.
	p.trades = append(p.trades, trade{entry: 19, exit: 20, r: -1}, trade{entry: 20, exit: 21, r: 4}, trade{entry: 22, exit: 22, r: 100}, trade{entry: 23, exit: 23, r: 100})
	result := p.Follow(Rule{start: func(Period) agent { return runningTotal{} }})
	assert.Equal(t, []float64{-8, 10}, []float64{result.Net, result.Drawdown})
}
