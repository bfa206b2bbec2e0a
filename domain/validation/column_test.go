package validation_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/stats"
	"github.com/ballast-desk/ballast/domain/validation"
)

var monday = time.Date(2021, 1, 4, 0, 0, 0, 0, time.UTC)

func undated(values ...float64) (column validation.Column) {
	for i, value := range values {
		column.Rows = append(column.Rows, validation.Row{Line: i + 2, Value: value})
	}
	return column
}

// daily dates the values on every day from monday.
func daily(values []float64) validation.Column {
	column := undated(values...)
	column.Dated = true
	for i := range column.Rows {
		column.Rows[i].Time = monday.AddDate(0, 0, i)
	}
	return column
}

func seriesOf(t *testing.T, column validation.Column) *validation.Series {
	t.Helper()
	series, err := validation.FromColumn(column, "", 0)
	require.NoError(t, err)
	return series
}

func TestEveryKindOfColumnGivesTheSameReturns(t *testing.T) {
	t.Parallel()
	inPercent := func(column validation.Column) validation.Column { column.InPercent = true; return column }
	for _, c := range []struct {
		values validation.Values
		column validation.Column
	}{
		{validation.Fractions, undated(0.10, -0.05)},
		{validation.Percents, undated(10, -5)},
		{validation.Percents, inPercent(undated(10, -5))},
		{"", inPercent(undated(10, -5))},
		{validation.Logs, undated(math.Log(1.1), math.Log(0.95))},
		{validation.Equity, undated(200, 220, 209)},
		{validation.Cumulative, undated(0.10, 0.045)},
		{validation.Cumulative, inPercent(undated(0, 10, 4.5))},
	} {
		series, err := validation.FromColumn(c.column, c.values, 0)
		require.NoError(t, err)
		assert.InDeltaSlice(t, []float64{0.10, -0.05}, series.Values, 1e-12, "%+v", c)
	}
}

func TestWhatCannotBeFractionalReturnsIsRefused(t *testing.T) {
	t.Parallel()
	walk := stats.Accumulate(noise(rand.New(rand.NewPCG(5, 6)), 1000, 0.5))
	for i := range walk {
		walk[i] /= 10
	}
	for says, values := range map[string][]float64{
		"line 3 has -1.4":                        {0.8, -1.4, 0.3},
		"line 2 has -1, ":                        {-1, 0.01},
		"line 2 would be a gain of 10150%":       {101.5, 102, 101.2},
		"the usual row would be a move of 100%":  {1.002, 0.999, 1.001},
		"the usual row would be a move of 40%":   zigzag(100, 0, 0.4),
		"each row is nearly the one before it":   walk,
		"line 102 would be a gain of 25000% in ": append(zigzag(100, 0, 0.01), 250),
	} {
		_, err := validation.FromColumn(undated(values...), "", 0)
		assert.True(t, op.Is(err, op.InvalidArgument))
		assert.ErrorContains(t, err, says)
	}
}

func TestAShortRunningTotalOfNoiseSeldomPasses(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(7, 8))
	for _, rows := range []int{60, 120, 250} {
		passes := 0
		for range 500 {
			steps := noise(random, rows, 0)
			_, err := validation.FromColumn(undated(steps...), "", 0)
			require.NoError(t, err, "the steps themselves are returns")
			series, err := validation.FromColumn(undated(stats.Accumulate(steps)...), "", 0)
			if err == nil && validation.Judge(series, 1, nil).Verdict == validation.Pass {
				passes++
			}
		}
		assert.LessOrEqual(t, passes, 30, "of 500 with %d rows", rows)
	}
}

func TestStatingTheValuesAllowsTheUnlikelyAndNeverTheImpossible(t *testing.T) {
	t.Parallel()
	_, err := validation.FromColumn(undated(zigzag(100, 0, 0.4)...), validation.Fractions, 0)
	require.NoError(t, err)

	_, err = validation.FromColumn(undated(0.1, -1.4), validation.Fractions, 0)
	assert.ErrorContains(t, err, "loses everything or more")
	_, err = validation.FromColumn(undated(100, 0, 50), validation.Equity, 0)
	assert.ErrorContains(t, err, "line 3 puts equity at or below zero")
	_, err = validation.FromColumn(undated(slices.Repeat([]float64{500}, 400)...), validation.Fractions, 0)
	assert.ErrorContains(t, err, "beyond any amount of money")
	_, err = validation.FromColumn(undated(100), validation.Equity, 0)
	assert.ErrorContains(t, err, "at least two rows")
}

func TestRowsAreSortedAndADateMayNotRepeat(t *testing.T) {
	t.Parallel()
	column := daily([]float64{100, 110, 99})
	column.Values = validation.Equity
	slices.Reverse(column.Rows)
	series := seriesOf(t, column)
	assert.InDeltaSlice(t, []float64{0.1, -0.1}, series.Values, 1e-12)
	assert.Equal(t, monday.AddDate(0, 0, 1), series.Times[0])

	column.Rows[0].Time = monday
	_, err := validation.FromColumn(column, "", 0)
	assert.ErrorContains(t, err, "lines 4 and 2 have the same date, 2021-01-04")
}

func TestTheDatesGiveTheLengthOfAYear(t *testing.T) {
	t.Parallel()
	always := func(time.Time) bool { return true }
	weekday := func(at time.Time) bool { return at.Weekday() != time.Saturday && at.Weekday() != time.Sunday }
	const day = 24 * time.Hour
	for name, c := range map[string]struct {
		step time.Duration
		open func(time.Time) bool
		want float64
	}{
		"weekdays":            {day, weekday, 252},
		"Sunday to Thursday":  {day, func(at time.Time) bool { return weekday(at.Add(day)) }, 252},
		"six days":            {day, func(at time.Time) bool { return at.Weekday() != time.Saturday }, 312},
		"every day":           {day, always, 365},
		"weeks":               {7 * day, always, 52},
		"months":              {day, func(at time.Time) bool { return at.Day() == 1 }, 12},
		"quarters":            {day, func(at time.Time) bool { return at.Day() == 1 && at.Month()%3 == 0 }, 4},
		"hours":               {time.Hour, always, 8760},
		"an exchange's hours": {time.Hour, func(at time.Time) bool { return weekday(at) && at.Hour() >= 9 && at.Hour() < 16 }, 7 * 252},
		"every third day":     {3 * day, always, 365.25 / 3},
	} {
		column := validation.Column{Dated: true}
		for at := monday; at.Year() < 2024; at = at.Add(c.step) {
			if c.open(at) {
				column.Rows = append(column.Rows, validation.Row{Time: at, Value: 0.01 * float64(len(column.Rows)%3-1)})
			}
		}
		assert.InDelta(t, c.want, seriesOf(t, column).PeriodsPerYear, 1e-9, name)
	}
}

func TestListingOnlyActiveDaysDoesNotInflateTheAnnualRatio(t *testing.T) {
	t.Parallel()
	full := daily(slices.Repeat([]float64{0.011, 0, 0, 0, 0, -0.009, 0, 0, 0, 0}, 100))
	sparse := full
	sparse.Rows = slices.DeleteFunc(slices.Clone(full.Rows), func(row validation.Row) bool { return row.Value == 0 })
	want, got := validation.Judge(seriesOf(t, full), 1, nil), validation.Judge(seriesOf(t, sparse), 1, nil)
	assert.InEpsilon(t, *want.Stats.SharpeAnnual, *got.Stats.SharpeAnnual, 0.01)
	assert.Contains(t, got.Warnings[0], "irregular")
}
