package bars_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/lab/bars"
)

func hour(h float64) time.Time {
	return time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(h * float64(time.Hour)))
}

func barAt(h float64) bars.Bar {
	return bars.Bar{Time: hour(h), Open: 100, High: 102, Low: 99, Close: 101, Volume: 5}
}

func seriesAt(t *testing.T, timeframe bars.Timeframe, hours ...float64) *bars.Series {
	t.Helper()
	series := bars.New("BTCUSDT", timeframe, 0)
	for _, h := range hours {
		require.NoError(t, series.Append(barAt(h)))
	}
	require.NoError(t, series.Check())
	return series
}

func TestTheHashFollowsItsDocumentedFormat(t *testing.T) {
	// From Python's hashlib and struct.pack(">q5d").
	assert.Equal(t, "6a23ffcce919aa1a2fa79d4d180a8aea261cc0880b7550b49a0ddc529d940218", seriesAt(t, bars.Hour, 0, 1).Hash())
}

func TestABadBarIsRefusedAndNothingIsAdded(t *testing.T) {
	for cause, spoil := range map[string]func(*bars.Bar){
		"got NaN":         func(b *bars.Bar) { b.Close = math.NaN() },
		"got 0":           func(b *bars.Bar) { b.Low = 0 },
		"must enclose":    func(b *bars.Bar) { b.High = 100.5 },
		"the volume":      func(b *bars.Bar) { b.Volume = -1 },
		"must open after": func(b *bars.Bar) { b.Time = hour(0) },
	} {
		series, bar := seriesAt(t, bars.Hour, 0), barAt(1)
		spoil(&bar)
		require.ErrorContains(t, series.Append(bar), cause)
		assert.Equal(t, seriesAt(t, bars.Hour, 0), series)
	}
}

func TestColumnsFilledDirectlyAreChecked(t *testing.T) {
	for cause, spoil := range map[string]func(*bars.Series){
		"not a timeframe": func(s *bars.Series) { s.Timeframe = "2h" },
		"equally long":    func(s *bars.Series) { s.Volume = nil },
		"must enclose":    func(s *bars.Series) { s.Low[1] = 200 },
		"must open after": func(s *bars.Series) { s.Time[1] = s.Time[0] },
	} {
		series := seriesAt(t, bars.Hour, 0, 1)
		spoil(series)
		assert.ErrorContains(t, series.Check(), cause)
	}
}

func TestMissingBarsAreAGapButALateOneIsNot(t *testing.T) {
	assert.Equal(t, []bars.Gap{{Start: hour(2), End: hour(5), Missing: 3}}, seriesAt(t, bars.Hour, 0, 1, 5, 6.5, 7.5).Gaps())
	assert.Empty(t, seriesAt(t, bars.Day, 0, 25, 48).Gaps())
}

func TestAYearHoldsAsManyBarsAsTheMarketTrades(t *testing.T) {
	assert.InDelta(t, 8760, seriesAt(t, bars.Hour, 0, 1, 2).PerYear(), 1e-9)
	assert.InDelta(t, 365.0*5/7, seriesAt(t, bars.Day, 0, 24, 48, 72, 96, 168).PerYear(), 1e-9)
}

func TestAppendingToASliceLeavesItsParentAlone(t *testing.T) {
	series := seriesAt(t, bars.Hour, 0, 1, 2, 3)
	part := series.Slice(series.Index(hour(0.5)), series.Index(hour(3)))
	assert.Equal(t, seriesAt(t, bars.Hour, 1, 2), part)
	require.NoError(t, part.Append(barAt(9)))
	assert.Equal(t, barAt(3), series.At(3))
}

func TestAMonthIsNotTakenForAMinute(t *testing.T) {
	timeframe, err := bars.ParseTimeframe(" 4H")
	require.NoError(t, err)
	assert.Equal(t, 4*time.Hour, timeframe.Duration())
	_, err = bars.ParseTimeframe("1M")
	assert.ErrorContains(t, err, "1m 5m 15m 30m 1h 4h 1d 1w")
}
