package report_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/report"
)

func bins(all []report.Bin) (lines []string) {
	for _, bin := range all {
		if bin.TradeCount > 0 {
			lines = append(lines, line(bin.From, bin.To, bin.TradeCount))
		}
	}
	return lines
}

func TestAStrategysExpectancyHasStudentsInterval(t *testing.T) {
	d := newDesk(t)
	for range 5 {
		d.remember(`"pnl":200,"pnl_r":2,"context_regime":"Trending Up"`)
		d.remember(`"pnl":-100,"pnl_r":-1,"context_regime":"ranging"`)
	}
	d.remember(`"strategy_name":"Imported","pnl":1000`)
	d.remember(`"strategy_name":"Imported","pnl":-60,"pnl_r":1`)

	out := must(d, report.GetStrategies, "")
	require.Len(t, out.Strategies, 2)
	imported, breakout := out.Strategies[0], out.Strategies[1]
	// Each result lies 1.5R from the mean, so the standard error is 1.5 / 3, and t(0.975, 9) is 2.262157.
	assert.Equal(t, "Breakout 500 50 2 10 0.5 -0.631079 1.631079",
		line(breakout.Name, breakout.NetPnL, breakout.AvgPnL, *breakout.ProfitFactor, breakout.TradesWithR, *breakout.AvgR, *breakout.AvgRLow, *breakout.AvgRHigh))
	assert.Equal(t, "-63.11 163.11", line(breakout.AvgPnLLow.Round(2), breakout.AvgPnLHigh.Round(2)))
	trending := breakout.Regimes[1]
	assert.Equal(t, "trending_up 1000 <nil> <nil>", line(trending.Regime, trending.NetPnL, trending.ProfitFactor, trending.AvgRLow))
	assert.Equal(t, "940 0 <nil> <nil>", line(imported.NetPnL, imported.TradesWithR, imported.AvgR, imported.AvgPnLLow), "an R of the wrong sign is no R")

	assert.Equal(t, []string{"ranging", "trending_up"}, out.Regimes)
	assert.Equal(t, []string{"-1 -0.5 5", "2 2.5 5"}, bins(out.RDistribution))
	assert.Equal(t, []string{"-100 0 6", "200 300 5", "800 <nil> 1"}, bins(out.PnLDistribution))
	assert.Equal(t, 2, must(d, report.GetStrategies, `"strategy_name":"Imported","symbol":"xauusd"`).All.TradeCount)
}

func TestResultsThatNeverVaryGetNoInterval(t *testing.T) {
	d := newDesk(t)
	for range 10 {
		d.remember(`"pnl":0.1,"pnl_r":0.1`)
	}
	all := must(d, report.GetStrategies, "").All
	assert.Equal(t, "1 <nil> <nil>", line(all.NetPnL, all.AvgPnLLow, all.AvgRLow))
}
