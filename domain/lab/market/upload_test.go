package market_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/testenv"
)

func TestMillisecondsAndMicrosecondsMayShareAHeaderlessFile(t *testing.T) {
	stored := newDesk(t).upload("1735686000000,1,3,1,2,5,1735689599999,1,1,1,1,0\n1735689600000000,2,3,1,2,5,1735693199999999,1,1,1,1,0\n")
	assert.Equal(t, "2: 2024-12-31 23:00 to 2025-01-01 00:00", extent(stored.Summary))
	assert.Equal(t, bars.Hour, stored.Timeframe)
	assert.Empty(t, stored.Warnings)
}

func TestRealFilesGiveTheirKnownFigures(t *testing.T) {
	corpus := testenv.Corpus.Require(t)
	// Computed from the files with Python: symbol, timeframe, extent, first open, last close, highest high, lowest low, and gaps with their bars.
	for name, want := range map[string]string{
		"btcusdt_1h_2020_2025.csv":                  "BTCUSDT 1h 43776: 2020-09-13 15:00 to 2025-09-11 14:00 10323.89 114400.1 124545.6 10132.21 0 0",
		"BTCUSDT-1h-2021-Q1.csv":                    "BTCUSDT 1h 2158: 2021-01-01 00:00 to 2021-03-31 23:00 28923.63 58740.55 61844 28130 2 2",
		"BTCUSDT-1m-2022-05-05.csv":                 "BTCUSDT 1m 1440: 2022-05-05 00:00 to 2022-05-05 23:59 39684.1 36534.7 39845 35388 0 0",
		"coinbase_btcusd_1h_cryptodatadownload.csv": "BTCUSD 1h 20111: 2017-07-01 11:00 to 2019-10-17 09:00 2505.56 8035.88 19891.99 1758.2 0 0",
		"goog_daily_2004_2018.csv":                  "GOOG 1d 3379: 2004-08-19 00:00 to 2018-01-19 00:00 49.676899 1137.51001 1139.910034 47.669952 729 1523",
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			content, err := os.ReadFile(filepath.Join(corpus, name))
			require.NoError(t, err)
			stored, err := d.try(string(content), market.UploadInput{Filename: name})
			require.NoError(t, err)
			loaded, err := d.service.Load(t.Context(), d.Owner.TeamID, stored.Symbol, market.Window{Timeframe: string(stored.Timeframe), Start: "2000-01-01"})
			require.NoError(t, err)

			b := loaded.Bars
			assert.Equal(t, want, fmt.Sprintf("%s %s %s %v %v %v %v %d %d", b.Symbol, b.Timeframe, extent(loaded.Summary),
				b.Open[0], b.Close[b.Len()-1], slices.Max(b.High), slices.Min(b.Low), stored.Gaps, stored.MissingBars))
			assert.Equal(t, stored.Summary, loaded.Summary)
			assert.Zero(t, stored.SkippedCount)
			assert.NotRegexp(t, "swapped|jumps", joined(stored.Warnings))
		})
	}
}

func TestEachRowThatIsLeftOutHasItsLineAndReason(t *testing.T) {
	d := newDesk(t)
	stored := d.upload(headings +
		rows("2026-03-04 00:00", time.Hour, 4, 101) + // lines 2 to 5
		"2026-03-04T04:00:00Z,null,null,null,null,null\n" +
		"2026-03-04T05:00:00Z,100,95,90,101,5\n" +
		rows("2026-03-04 06:00", time.Hour, 2, 101) + // 8 and 9
		rows("2026-03-04 06:00", time.Hour, 1, 101) +
		rows("2026-03-04 07:00", time.Hour, 5, 102) + // 11 to 15, of which two end after 10:30
		"Total,,,,,70\n")

	assert.Equal(t, "8: 2026-03-04 00:00 to 2026-03-04 09:00", extent(stored.Summary))
	var skipped []string
	for _, run := range stored.Skipped {
		skipped = append(skipped, run.String())
	}
	assert.Equal(t, []string{
		`line 6: the open "null" is not a number`,
		"line 7: the high 95 and low 90 must enclose the open 100 and close 101",
		"line 8: a duplicate of another row",
		"line 9: a duplicate time: line 11 has other values, and replaces it",
		"lines 14 to 15: the bar has not finished yet",
		`line 16: "Total" is not a date`,
	}, skipped)
	assert.Equal(t, []int{7, 2, 1, 2}, []int{stored.SkippedCount, stored.Duplicates, stored.Gaps, stored.MissingBars})
	assert.Equal(t, []bars.Gap{{Start: at("2026-03-04 04:00"), End: at("2026-03-04 06:00"), Missing: 2}}, stored.GapList)
	assert.Regexp(t, `(?s)swapped columns.*2 duplicate times.*1 gap, with 2 bars absent`, joined(stored.Warnings))
	assert.Equal(t, []float64{101, 102, 102, 102}, d.load(market.Window{}).Bars.Close[4:])
}

func TestAFileThatCannotBeTrustedStoresNothing(t *testing.T) {
	d := newDesk(t)
	events := len(d.Chain())
	for says, c := range map[string]struct {
		file string
		in   market.UploadInput
	}{
		"suggests swapped columns":           {file: "time,open,low,high,close,volume\n" + rows("2025-01-01 00:00", time.Hour, 9, 101)},
		"is 1d, but the file's bars are 1h":  {hours("2025-01-01 00:00", 9), market.UploadInput{Timeframe: "1d"}},
		"is 1m, but the file's bars are 1h":  {hours("2025-01-01 00:00", 2), market.UploadInput{Timeframe: "1m"}},
		`"1M" is not a timeframe`:            {hours("2025-01-01 00:00", 9), market.UploadInput{Timeframe: "1M"}},
		"mostly 2h0m0s apart":                {file: headings + rows("2025-01-01 00:00", 2*time.Hour, 9, 101)},
		"mixes 1h bars with closer ones":     {file: hours("2025-01-01 00:00", 50) + rows("2025-02-01 00:00", time.Minute, 5, 101)},
		"timeframe is needed":                {file: hours("2025-01-01 00:00", 1)},
		"symbol is needed":                   {hours("2025-01-01 00:00", 9), market.UploadInput{Filename: "prices.csv"}},
		"symbol must be a ticker":            {hours("2025-01-01 00:00", 9), market.UploadInput{Symbol: "<b>"}},
		"duplicate times with different":     {file: hours("2025-01-01 00:00", 9) + rows("2025-01-01 00:00", time.Hour, 9, 102)},
		"no bar that has finished":           {file: hours("2027-01-01 00:00", 9)},
		"2 unsound bars of 2, such as line ": {file: headings + "2025-01-01,0,0,0,0,0\n2025-01-02,0,0,0,0,0\n"},
	} {
		_, err := d.try(c.file, c.in)
		assert.ErrorContains(t, err, says)
		assert.True(t, op.Is(err, op.InvalidArgument), says)
	}
	assert.Empty(t, d.list())
	assert.Len(t, d.Chain(), events)
}

func TestWhatMayBeWrongButIsPossibleGetsAWarning(t *testing.T) {
	d := newDesk(t)
	swapped := "time,close,high,low,open\n"
	for i := range 30 {
		swapped += fmt.Sprintf("2025-01-%02d,%d,200,90,%d\n", i+1, 100+i, 101+i)
	}
	assert.Contains(t, joined(d.upload(swapped).Warnings), "open and close columns may be swapped")
	split := hours("2025-01-01 00:00", 3) + "2025-01-01T03:00:00Z,50,51,49,50,9\n"
	assert.Contains(t, joined(d.upload(split).Warnings), "jumps from 101 to 50 at 2025-01-01 03:00Z")
}

func TestTimesThatMarkTheCloseAreMovedToTheOpen(t *testing.T) {
	d := newDesk(t)
	const file = "close_time,open,high,low,close\n1735693199999,2,3,1,2\n1735696799999,2,3,1,2\n"
	_, err := d.try(file, market.UploadInput{})
	require.ErrorContains(t, err, `time_is must be close, since the times are headed "close_time"`)
	stored, err := d.try(file, market.UploadInput{TimeIs: "close"})
	require.NoError(t, err)
	assert.Equal(t, "2: 2025-01-01 00:00 to 2025-01-01 01:00", extent(stored.Summary))

	again, err := d.try(file+"1735696800000,2,3,1,2\n", market.UploadInput{TimeIs: "close"})
	require.NoError(t, err, "59.999 seconds and the next minute are one close")
	assert.Equal(t, extent(stored.Summary), extent(again.Series.Summary))
}

func TestOverlappingUploadsMergeIntoWhatOneFileWouldGive(t *testing.T) {
	d := newDesk(t)
	// The series spans three blocks of storage, and the parts change its end, its start and its middle.
	d.upload(hours("2024-02-01 00:00", 5000))
	later := d.upload(hours("2024-08-01 00:00", 4000))
	assert.Equal(t, []int{4000, 3368, 0, 8368}, []int{later.BarsCount, later.New, later.Replaced, later.Series.BarsCount})
	assert.Equal(t, later.Series.Summary, d.load(market.Window{Days: 1000}).Summary)
	d.upload(hours("2024-01-01 00:00", 800))
	corrected := d.upload(headings + rows("2024-09-01 00:00", time.Hour, 24, 105))
	assert.Equal(t, []int{0, 24}, []int{corrected.New, corrected.Replaced})

	const beforeSeptember, total = 244 * 24, 31*24 + 8368
	whole := d.neighbour().upload(hours("2024-01-01 00:00", beforeSeptember) +
		rows("2024-09-01 00:00", time.Hour, 24, 105) + rows("2024-09-02 00:00", time.Hour, total-beforeSeptember-24, 101))
	assert.Equal(t, whole.Summary, d.load(market.Window{Days: 1000}).Summary)
	assert.Equal(t, []market.Series{corrected.Series}, d.list())

	events := len(d.Chain())
	again := d.upload(hours("2024-01-01 00:00", 800))
	assert.Equal(t, corrected.Series, again.Series)
	assert.Len(t, d.Chain(), events, "an upload that changes nothing is no event")
}

func TestUploadsAtTheSameTimeLoseNoBar(t *testing.T) {
	d := newDesk(t)
	var uploads sync.WaitGroup
	for i := range 6 {
		uploads.Go(func() {
			_, err := d.try(hours(fmt.Sprintf("2025-01-%02d 00:00", i+1), 24), market.UploadInput{})
			assert.NoError(t, err)
		})
	}
	uploads.Wait()
	assert.Equal(t, "144: 2025-01-01 00:00 to 2025-01-06 23:00", extent(d.load(market.Window{}).Summary))
}

func TestBarsThatDoNotBelongInASeriesLeaveItAsItWas(t *testing.T) {
	d := newDesk(t)
	first := d.upload(headings + rows("2025-01-01 00:00", day, 9, 101))
	_, err := d.try(headings+rows("2025-01-05 05:00", day, 9, 101), market.UploadInput{})
	require.ErrorContains(t, err, "fall between the stored ones, as at 2025-01-05 00:00Z and 2025-01-05 05:00Z")
	_, err = d.try(headings+rows("2025-02-01 00:00", day, 9, 101), market.UploadInput{Synthetic: true})
	require.ErrorContains(t, err, "synthetic and real bars cannot share")
	assert.Equal(t, first.Summary, d.load(market.Window{Timeframe: "1d"}).Summary)
}

func TestTheEventsKeepTheirBytes(t *testing.T) {
	d := newDesk(t)
	before := len(d.Chain())
	d.online(0).List("ETHUSDT", "1d", at("2026-01-01 00:00"), now)
	d.upload(hours("2025-01-01 00:00", 3))
	stored := d.upload(headings + rows("2025-01-01 02:00", time.Hour, 2, 102))
	for range 2 {
		_, err := d.fetch("ETHUSDT", market.Window{Timeframe: "1d", Days: 2})
		require.NoError(t, err)
	}
	_, err := market.Delete.Call(t.Context(), d.Runner, d.Owner, market.SeriesRef{SeriesID: stored.Series.SeriesID})
	require.NoError(t, err)
	d.AssertGolden(t, d.Chain()[before:], "events.jsonl")
}
