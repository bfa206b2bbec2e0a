package market_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/op"
)

func TestAWindowCountsBackFromTheNewestBarUnlessItHasDates(t *testing.T) {
	d := newDesk(t)
	d.upload(hours("2025-01-01 00:00", 10*24))
	for want, c := range map[string]struct {
		window market.Window
		short  bool
	}{
		"48: 2025-01-09 00:00 to 2025-01-10 23:00":  {window: market.Window{Days: 2}},
		"240: 2025-01-01 00:00 to 2025-01-10 23:00": {short: true},
		"72: 2025-01-08 00:00 to 2025-01-10 23:00":  {window: market.Window{Start: "2025-01-08", Days: 1}},
		"24: 2025-01-03 00:00 to 2025-01-03 23:00":  {window: market.Window{End: "2025-01-03", Days: 1}},
		"2: 2025-01-02 01:00 to 2025-01-02 02:00":   {window: market.Window{Start: "2025-01-02T00:30", End: "2025-01-02T04:00+01:00"}},
		"24: 2025-01-10 00:00 to 2025-01-10 23:00":  {market.Window{Start: "2025-01-10", End: "2025-02-01"}, true},
	} {
		loaded := d.load(c.window)
		assert.Equal(t, want, extent(loaded.Summary))
		assert.Equal(t, c.short, len(loaded.Warnings) > 0, "%s: %v", want, loaded.Warnings)
	}
	_, err := d.fetch("btc/usdt", market.Window{Start: "2025-06-01"})
	assert.ErrorContains(t, err, "run from 2025-01-01 00:00Z to 2025-01-11 00:00Z, and none is in the period")
}

func TestAPeriodComesWithTheEarlierBarsThereAreAndItsHashCoversThem(t *testing.T) {
	d := newDesk(t)
	// 400 days of hours fill three blocks, and the month without any must not shorten the warm-up.
	d.upload(hours("2024-01-01 00:00", 366*24) + rows("2025-02-01 00:00", time.Hour, 34*24, 101))
	for start, want := range map[string]struct {
		bars  int
		first string
	}{
		"2024-01-01": {0, "2024-01-01 00:00"}, "2024-01-03": {48, "2024-01-01 00:00"},
		"2024-06-30": {3600, "2024-02-01 00:00"}, "2025-02-01": {3600, "2024-08-04 00:00"},
	} {
		loaded := d.load(market.Window{Start: start, End: start})
		assert.Equal(t, "24: "+start+" 00:00 to "+start+" 23:00", extent(loaded.Summary))
		assert.Equal(t, want.bars, loaded.WarmUpBars, start)
		assert.Equal(t, at(want.first), loaded.WithWarmUp.OpenTime(0))
		assert.Equal(t, start == "2025-02-01", len(loaded.Warnings) > 0, start)
	}

	window := market.Window{Start: "2024-06-30", End: "2024-06-30"}
	before := d.load(window).BarsHash
	d.upload(headings + rows("2024-01-31 22:00", time.Hour, 2, 105))
	assert.Equal(t, before, d.load(window).BarsHash, "bars before the warm-up")
	d.upload(headings + rows("2024-01-31 23:00", time.Hour, 2, 105))
	assert.NotEqual(t, before, d.load(window).BarsHash, "its first bar")
}

func TestAHoleBesideAPeriodIsWarnedOfButAWeekendIsNot(t *testing.T) {
	d := newDesk(t)
	d.upload(hours("2025-01-06 00:00", 5*24) + rows("2025-01-13 00:00", time.Hour, 5*24, 101) + rows("2025-06-02 00:00", time.Hour, 5*24, 101))
	assert.Empty(t, d.load(market.Window{Start: "2025-01-11", End: "2025-01-19"}).Warnings)

	assert.Regexp(t, "^The history is shorter than asked: it runs from 2025-01-13 00:00Z to 2025-01-18 00:00Z,",
		joined(d.load(market.Window{Start: "2025-01-13", End: "2025-03-01"}).Warnings))
	assert.Regexp(t, "^The history is shorter than asked: it runs from 2025-06-02.*\nThe warm-up has no bars from 2025-01-18 00:00Z to 2025-06-02 00:00Z",
		joined(d.load(market.Window{}).Warnings))
	assert.Regexp(t, "^The warm-up has no bars", joined(d.load(market.Window{Days: 2}).Warnings))
}

func TestASplitIsWarnedOfInEveryPeriodThatHoldsIt(t *testing.T) {
	d := newDesk(t)
	d.upload(hours("2025-01-01 00:00", 47) + "2025-01-02T23:00:00Z,50,51,49,50,5\n")
	assert.Contains(t, joined(d.load(market.Window{Days: 1}).Warnings), "jumps from 101 to 50 at 2025-01-02 23:00Z")
	assert.Empty(t, d.load(market.Window{End: "2025-01-01", Days: 1}).Warnings)
}

func TestAnUploadStandsInForBinanceOnlyInItsOwnTeamAndUntilItIsDeleted(t *testing.T) {
	d := newDesk(t)
	exchange := d.online(0)
	exchange.List("BTCUSDT", "1h", at("2026-03-01 00:00"), now)
	stored := d.upload(hours("2026-03-01 00:00", 9))
	assert.Equal(t, stored.Summary, d.load(market.Window{}).Summary)
	assert.Empty(t, exchange.Requests())

	other, ref := d.neighbour(), market.SeriesRef{SeriesID: stored.Series.SeriesID}
	public := other.load(market.Window{})
	assert.Equal(t, market.Binance, public.Source)
	assert.NotContains(t, public.Bars.Close, 101.0)
	assert.Empty(t, other.list())
	_, err := market.Delete.Call(t.Context(), d.Runner, other.Owner, ref)
	assert.True(t, op.Is(err, op.NotFound))

	_, err = market.Delete.Call(t.Context(), d.Runner, d.Owner, ref)
	require.NoError(t, err)
	assert.Equal(t, public.Summary, d.load(market.Window{}).Summary)
}

func TestOfflineTheErrorSaysHowToUploadAndWhatIsThere(t *testing.T) {
	d := newDesk(t)
	d.upload(hours("2025-01-01 00:00", 9))
	_, err := d.fetch("BTCUSDT", market.Window{Timeframe: "4h"})
	require.True(t, op.Is(err, op.Unavailable))
	assert.Regexp(t, "Binance cannot be reached.*--offline.*BTCUSDT 4h.*upload_bars.*include BTCUSDT 1h", err.Error())
}

func TestSyntheticBarsSaySoWhereverTheyAreUsed(t *testing.T) {
	d := newDesk(t)
	_, err := d.try(hours("2025-01-01 00:00", 24), market.UploadInput{Synthetic: true})
	require.NoError(t, err)
	loaded := d.load(market.Window{Days: 1})
	assert.Equal(t, market.Synthetic, loaded.Source)
	assert.Contains(t, joined(loaded.Warnings), "prices are invented")
}

func TestCandlesJoinNeighboursWithoutLosingAnExtreme(t *testing.T) {
	d := newDesk(t)
	d.upload(headings + "2025-01-01,10,12,9,11,1\n2025-01-02,11,15,10,14,2\n2025-01-03,14,14,8,12,3\n2025-01-04,12,13,11,13,4\n2025-01-05,13,16,12,15,5\n")
	in := market.CandlesInput{FetchInput: market.FetchInput{Symbol: "BTCUSDT", Window: market.Window{Timeframe: "1d"}}, MaxCandles: 2}
	out, err := market.GetCandles.Call(t.Context(), d.Runner, d.Owner, in)
	require.NoError(t, err)
	assert.Equal(t, 3, out.BarsPerCandle)
	assert.Equal(t, []market.Candle{
		{Time: at("2025-01-01 00:00"), Open: 10, High: 15, Low: 8, Close: 12, Volume: 6},
		{Time: at("2025-01-04 00:00"), Open: 12, High: 16, Low: 11, Close: 15, Volume: 9},
	}, out.Candles)
}
