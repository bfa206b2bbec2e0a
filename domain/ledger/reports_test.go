package ledger_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

func TestOnlyLiveTradesMoveTheStateOrEnterReportsUnasked(t *testing.T) {
	d := newDesk(t)
	d.remember(`"trade_id":"live","pnl":7`)
	reports := func() string {
		return fmt.Sprint(must(d, ledger.GetAgentState, ""), must(d, ledger.GetStrategyPerformance, ""),
			must(d, ledger.GetBehavioralAnalysis, ""), must(d, ledger.ListTrades, "").NetPnL)
	}
	before := reports()
	for _, provenance := range []string{"paper", "backtest", "mock"} {
		d.remember(`"trade_id":%[1]q,"provenance":%[1]q,"pnl":-5000`, provenance)
		assert.Equal(t, before, reports(), provenance)
		assert.Equal(t, "-5000", must(d, ledger.GetStrategyPerformance, `"provenance":"`+provenance+`"`).TotalPnL.String())
	}
	must(d, ledger.CorrectTrade, usual+`"trade_id":"paper","provenance":"live","pnl":-5000,"reason":"it was real"`)
	assert.Equal(t, "5007", must(d, ledger.GetAgentState, "").CurrentEquity.String())
	must(d, ledger.CorrectTrade, usual+`"trade_id":"paper","provenance":"paper","pnl":-5000,"reason":"it was not"`)
	assert.Equal(t, before, reports())
}

func TestMockTradesAreRecalledWithTheirLabelButAreNeverEvidence(t *testing.T) {
	d := newDesk(t)
	d.remember(`"provenance":"mock","pnl":-9,"pnl_r":-9`)
	d.remember(`"trade_id":"second","provenance":"mock","pnl":9,"pnl_r":9`)
	out := d.recall(`"limit":10`)
	require.Len(t, out.Memories, 2, "no belief")
	assert.Equal(t, ledger.Mock, out.Memories[0].Provenance)
	assert.Empty(t, out.Warnings)
	assert.Zero(t, out.BaseRate)
	assert.Nil(t, must(d, ledger.GetTrade, `"trade_id":"second"`).Record.Belief)
}

func TestRiskIsComparedWithAQuarterOfKelly(t *testing.T) {
	d := newDesk(t)
	behavior := func(members string) ledger.Behavior {
		return must(d, ledger.GetBehavioralAnalysis, members).Behaviors[0]
	}
	equity := decimal.NewFromInt(10_000)
	for i := range 30 {
		r := []int64{2, 2, -1, -1, -1}[i%5]
		if i == 29 {
			assert.Nil(t, behavior("").LotVsKellyRatio, "29 trades")
		}
		if i == 10 {
			d.move(90_000, "")
			equity = equity.Add(decimal.NewFromInt(90_000))
		}
		pnl := equity.Mul(decimal.New(r, -2)).Round(6)
		equity = equity.Add(pnl)
		d.remember(`"pnl":%s,"pnl_r":%d`, pnl, r)
		d.remember(`"pnl":%d,"pnl_r":%d,"provenance":"paper"`, 100*r, r)
	}
	d.move(-100_000, "")
	// Kelly is p - q/b = 0.4 - 0.6/2. Each trade risked 1% of the equity of its time, whatever was paid in or out since.
	assert.Equal(t, new(0.025), behavior("").KellyFractionSuggested)
	assert.InDelta(t, 0.01/0.025, *behavior("").LotVsKellyRatio, 1e-6)
	assert.Nil(t, behavior(`"provenance":"paper"`).LotVsKellyRatio, "paper trades risked none of this equity")
}

func TestAnRThatDisagreesWithItsPnLIsNotedAndUnused(t *testing.T) {
	for _, members := range []string{`"pnl":-500,"pnl_r":1`, `"pnl":-500,"pnl_r":0`, `"pnl":0,"pnl_r":2`} {
		d := newDesk(t)
		assert.Len(t, d.remember("%s", members).Notes, 1, members)
		out := d.recall(`"memory_types":["semantic"]`)
		assert.Nil(t, out.BaseRate.MeanR, members)
		assert.InDelta(t, 1.0/3, out.Memories[0].Confidence, 1e-6, members)
	}
}

func TestAResetOfThePeakNeverCoversLossesStillToCome(t *testing.T) {
	d := newDesk(t)
	now := time.Now()
	d.SetTime(now)
	d.remember(`"pnl":-2000,"timestamp":%q`, now.Add(3*time.Hour).Format(time.RFC3339))
	_, err := try(d, ledger.ResetPeak, `"reason":"r"`)
	assert.True(t, op.Is(err, op.Conflict), err)

	d.SetTime(now.Add(3*time.Hour - 5*time.Second))
	assert.Equal(t, ledger.Normal, must(d, ledger.ResetPeak, `"reason":"r"`).State.RecommendedAction, "clocks differ by seconds")
}

func TestALotSizeOfZeroIsUnknownAndAddsNoVariance(t *testing.T) {
	d := newDesk(t)
	for _, lot := range []int{4, 0, 6} {
		d.remember(`"lot_size":%d`, lot)
	}
	// 4 and 6 each lie 1 from their mean: (1 + 1) / (2 - 1).
	assert.Equal(t, new(2.0), must(d, ledger.GetBehavioralAnalysis, "").Behaviors[0].LotSizingVariance)
}

func TestAProfitAgainstThePriceIsNoted(t *testing.T) {
	d := newDesk(t)
	for members, notes := range map[string]int{
		`"direction":"long","exit_price":99,"pnl":5`:   1,
		`"direction":"short","exit_price":101,"pnl":5`: 1,
		`"direction":"short","exit_price":99,"pnl":5`:  0,
		`"direction":"long","exit_price":99,"pnl":-5`:  0,
		`"direction":"long","exit_price":101,"pnl":-5`: 0, // fees do this every day
	} {
		assert.Len(t, d.remember(`"entry_price":100,%s`, members).Notes, notes, members)
	}
}
