package lab_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/lab"
	"github.com/ballast-desk/ballast/domain/lab/backtest"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/lab/synthetic"
	"github.com/ballast-desk/ballast/domain/op"
)

func backtestOf(document string) lab.BacktestInput {
	return lab.BacktestInput{Pattern: json.RawMessage(document), Symbol: symbol}
}

func TestABacktestIsForOneUnitAfterFeesAndNamesItsBars(t *testing.T) {
	d := newDesk(t)
	in := backtestOf(atHour("LONG", 13))
	in.IncludeTrades, in.IncludeCurve = true, true
	out := must(d, lab.Backtest, in)

	// Each day buys at 978 and sells at 1,000. The first day's signal comes before there is an ATR.
	const trades, net = days - 1, 22 - 0.978 - 1
	assert.Equal(t, trades, out.TradeCount)
	assert.InDelta(t, trades*net, out.TotalPnL, 1e-6)
	assert.InDelta(t, 1, out.WinRate, 0)
	assert.InDelta(t, -2, out.BuyAndHold.TotalPnL, 1e-9, "flat, less 0.1% of 1,000 twice")
	assert.Equal(t, must(d, market.Fetch, market.FetchInput{Symbol: symbol}).BarsHash, out.BarsHash)
	require.Len(t, *out.Trades, trades)
	assert.InDelta(t, 978, (*out.Trades)[0].EntryPrice, 0)
	assert.InDelta(t, out.TotalReturnPct, out.Curve[len(out.Curve)-1].ReturnPct, 1e-6)

	in = backtestOf(atHour("long", 13))
	in.FeePct, in.Start, in.End = new(0.0), "2025-02-01", "2025-02-10"
	free := must(d, lab.Backtest, in)
	assert.InDelta(t, 10*22, free.TotalPnL, 1e-9)
	assert.Equal(t, 240, free.BarsCount)
	assert.NotEqual(t, out.BarsHash, free.BarsHash)
	assert.Nil(t, free.Trades)
}

func TestAPeriodsTradesDoNotDependOnWhereTheRequestStarts(t *testing.T) {
	d := newDesk(t)
	d.upload(synthetic.Market{Start: firstOpen}.Bars(1, 300*24))
	in := backtestOf(`{"name": "Slow", "exit_condition": {"stop_loss_atr": 1, "max_holding_bars": 1}, "entry_condition": {"conditions": [
		{"field": "price", "op": "gt", "value": "ema_200"}, {"field": "atr_ratio_h1_d1", "op": "gt", "value": 0.1}]}}`)
	in.Start, in.IncludeTrades = "2025-01-01", true
	whole := must(d, lab.Backtest, in)
	in.Start = "2025-08-01"
	part := must(d, lab.Backtest, in)

	want := slices.DeleteFunc(*whole.Trades, func(trade backtest.Trade) bool { return !trade.EntryTime.After(part.StartDate) })
	require.NotEmpty(t, want)
	require.Less(t, want[0].EntryTime.Sub(part.StartDate), 199*time.Hour, "a cold average would miss it")
	require.Len(t, *part.Trades, len(want))
	for i, trade := range *part.Trades {
		assert.Equal(t, want[i].EntryTime, trade.EntryTime)
		assert.InDelta(t, want[i].PnL, trade.PnL, 1e-9)
	}
	assert.NotContains(t, strings.Join(part.Warnings, " "), "has no value")
	fetched := must(d, market.Fetch, market.FetchInput{Symbol: symbol, Window: in.Window})
	assert.Equal(t, fetched.Summary, part.Summary)
}

func TestBuyAndHoldCoversThePeriodAlone(t *testing.T) {
	d := newDesk(t)
	in := backtestOf(atHour("long", 13))
	in.FeePct, in.Start = new(0.0), "2025-02-01T14:00"
	out := must(d, lab.Backtest, in)
	assert.Equal(t, 31*24+14, out.WarmUpBars)
	assert.InDelta(t, 1000-978, out.BuyAndHold.TotalPnL, 1e-9)
}

func TestARunOnALaterPeriodSplitsItAloneAndItsFiguresCanBeBacktested(t *testing.T) {
	d := newDesk(t)
	in := queued(1, 1)
	in.Start = "2025-01-11"
	model := d.withModel()
	slow := `{"name": "Slow", "exit_condition": {"max_holding_bars": 1}, "entry_condition": {"conditions": [
		{"field": "hour_utc", "op": "eq", "value": 13}, {"field": "price", "op": "lt", "value": "sma_200"}]}}`
	model.Queue(answer(slow), answer(slow))
	run := d.finish(must(d, lab.Evolve, in).RunID)

	assert.Equal(t, 240, run.WarmUpBars)
	assert.Equal(t, firstOpen.AddDate(0, 0, 10), run.Training.Start)
	require.Len(t, run.Graduated, 1)
	assert.Equal(t, 56, run.Graduated[0].Training.TradeCount, "one on each of 70% of 80 days")
	heldOut := backtestOf(slow)
	heldOut.Start = run.HoldOut.Start.Format(time.RFC3339)
	assert.Equal(t, *run.Graduated[0].HoldOut, must(d, lab.Backtest, heldOut).Metrics)
	found := must(d, lab.Discover, lab.DiscoverInput{SearchInput: in.SearchInput, Count: 1})
	assert.Equal(t, run.Graduated[0].Training, found.Fitness[0].Training)
}

func TestABadBacktestNamesItsFaultAndLeavesNoEvent(t *testing.T) {
	d := newDesk(t)
	before := len(d.Chain())
	for document, want := range map[string]struct{ field, message string }{
		strings.Replace(atHour("long", 1), "hour_utc", "moon", 1): {"pattern_dict.entry_condition.conditions[0].field", "rsi_14"},
		`{"name": "x"}`: {"pattern_dict.entry_condition", "is required"},
		`[1]`:           {"pattern_dict", "one JSON object"},
	} {
		_, err := try(d, lab.Backtest, backtestOf(document))
		require.True(t, op.Is(err, op.InvalidArgument), "%s: %v", document, err)
		assert.Equal(t, want.field, op.AsError(err).Field)
		assert.ErrorContains(t, err, want.message)
	}
	// More of these than the team has turns, which a failure must give back.
	for range 3 {
		_, err := try(d, lab.Backtest, lab.BacktestInput{Pattern: json.RawMessage(atHour("long", 1))})
		assert.ErrorContains(t, err, "upload")
	}
	assert.Len(t, d.Chain(), before)
}

func TestADiscoveredPatternCanBeBacktestedAsItIs(t *testing.T) {
	d := newDesk(t)
	found := must(d, lab.Discover, lab.DiscoverInput{SearchInput: search()})
	require.Len(t, found.Patterns, 5)
	assert.Equal(t, lab.Search, found.Generator)
	assert.Equal(t, lab.Completed, found.Status)
	assert.Greater(t, found.Trials, 100)
	assert.Equal(t, firstOpen.AddDate(0, 0, 63), found.Training.End)

	document, err := json.Marshal(found.Patterns[0])
	require.NoError(t, err)
	in := backtestOf(string(document))
	in.Start, in.End = "2025-01-01", "2025-03-04"
	assert.Equal(t, found.Fitness[0].Training, must(d, lab.Backtest, in).Metrics)

	changed := d.neighbour()
	changed.upload(clockwork(20))
	again := must(changed, lab.Discover, lab.DiscoverInput{SearchInput: search()})
	assert.NotEqual(t, found.BarsHash, again.BarsHash)
	assert.Equal(t, found.Patterns, again.Patterns, "the held-out bars play no part")
}
