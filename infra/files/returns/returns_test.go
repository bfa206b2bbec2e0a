package returns_test

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/validation"
	"github.com/ballast-desk/ballast/infra/files/returns"
)

func read(t *testing.T, file string, options validation.Options) (*validation.Series, validation.Column, error) {
	t.Helper()
	column, err := returns.Reader{}.ReadColumn(t.Context(), []byte(file), options)
	if err != nil {
		return nil, column, err
	}
	series, err := validation.FromColumn(column, options.Values, 0)
	return series, column, err
}

// Each of these gains 10% on 16 March 2026 and then loses 5%.
var datedFiles = map[string]string{
	"plain":                 "date,return\n2026-03-16,0.10\n2026-03-17,-0.05\n",
	"no header":             "2026-03-16,0.10\n2026-03-17,-0.05",
	"pandas":                ",0\n2026-03-13,\n2026-03-16,0.10\n2026-03-17,-0.05\n",
	"pandas with an index":  ",date,strategy\n0,2026-03-16,0.10\n1,2026-03-17,-0.05\n",
	"pct_change":            "date,pct_change\n2026-03-13,NaN\n2026-03-16,0.10\n2026-03-17,-0.05\n",
	"newest first":          "Return,Date\n-0.05,03/17/2026\n0.10,03/16/2026\n",
	"German":                "Datum;Rendite\r\n16.03.2026;10,0 %\r\n17.03.2026;-5,0 %\r\n",
	"headed as percent":     "Date,Return (%)\n2026-03-16,10\n2026-03-17,(5)\n",
	"titles and a footer":   "My strategy\nAccount,1234\nExported,2026-04-01\n\ndate,return\n2026-03-16,0.10\n2026-03-17,-0.05\nTotal,0.045\n",
	"beside a benchmark":    "date,benchmark_return,return,equity\n2026-03-16,0.2,0.10,110\n2026-03-17,0.2,-0.05,104.5\n",
	"named as the strategy": "date,benchmark,strategy\n2026-03-16,0.2,0.10\n2026-03-17,0.2,-0.05\n",
	"gross and net":         "date,gross_return,net_return\n2026-03-16,0.2,0.10\n2026-03-17,0.2,-0.05\n",
	"equity":                "Date,Portfolio Value\n2026-03-13,\"$10,000.00\"\n2026-03-16,\"$11,000.00\"\n2026-03-17,\"$10,450.00\"\n",
	"bars":                  "Date,Open,Close,Adj Close,Volume\n2026-03-13,1,7,200,5\n2026-03-16,1,8,220,9\n2026-03-17,1,9,209,4\n",
	"bars with no header":   "1773360000000,199,201,198,200,5\n1773619200000,200,221,200,220,9\n1773705600000,220,222,208,209,4\n",
	"yfinance":              "Price,Close,Volume\nTicker,SPY,SPY\nDate,,\n2026-03-13,200,5\n2026-03-16,220,9\n2026-03-17,209,4\n",
	"cumulative":            "date,cum_return\n2026-03-16,0.10\n2026-03-17,0.045\n",
	"growth of one":         "date,cumulative returns\n2026-03-13,1.0\n2026-03-16,1.1\n2026-03-17,1.045\n",
	"logs":                  "date,log_return\n2026-03-16,0.09531017980432\n2026-03-17,-0.05129329438755\n",
	"JSON keyed by date":    `{"2026-03-17": -0.05, "2026-03-16": 0.1}`,
	"JSON equity by date":   `{"name": "mine", "equity": {"2026-03-13": 200, "2026-03-16": 220, "2026-03-17": 209}}`,
	"JSON records by date":  `{"2026-03-16": {"return": 0.1, "cash": 5}, "2026-03-17": {"return": -0.05, "cash": 6}}`,
	"JSON from pandas":      `{"return": {"1773619200000": 0.1, "1773705600000": -0.05}, "cash": {"1773619200000": 5, "1773705600000": 6}}`,
	"JSON columns by index": `{"date": {"0": "2026-03-16", "1": "2026-03-17"}, "strategy": {"0": 0.1, "1": -0.05}}`,
	"a zone in the heading": "Date (Asia/Tokyo),return\n2026-03-16,0.10\n2026-03-17,-0.05\n",
	"compact dates":         "20260316,0.10\n20260317,-0.05\n",
	"epochs":                "timestamp,ret\n1773619200000,0.10\n1773705600000,-0.05\n",
	"a column of times":     "date,time,return\n2026-03-16,16:00,0.10\n2026-03-17,16:00,-0.05\n",
	"midnight in Tokyo":     "date,return\n2026-03-16 00:00:00+09:00,0.10\n2026-03-17 00:00:00+09:00,-0.05\n",
	"JSON":                  `[{"date":"2026-03-16","return":0.1},{"date":"2026-03-17","return":-0.05}]`,
}

func TestEverySpellingGivesTheSameReturnsAndDates(t *testing.T) {
	t.Parallel()
	for name, file := range datedFiles {
		t.Run(name, func(t *testing.T) {
			series, _, err := read(t, file, validation.Options{})
			require.NoError(t, err)
			assert.InDeltaSlice(t, []float64{0.10, -0.05}, series.Values, 1e-12)
			require.Len(t, series.Times, 2)
			assert.Equal(t, "2026-03-16", series.Times[0].Format(time.DateOnly))
		})
	}
}

func TestAFileNeedsNoDates(t *testing.T) {
	t.Parallel()
	for _, file := range []string{"0.10\n-0.05\n", "returns\n0.10\n-0.05", "0,10\n-0,05\n", "10%\n-5%\n", "day,r\n1,0.10\n2,-0.05\n", "NAV\n200\n220\n209\n"} {
		series, _, err := read(t, file, validation.Options{})
		require.NoError(t, err, file)
		assert.InDeltaSlice(t, []float64{0.10, -0.05}, series.Values, 1e-12, file)
		assert.Nil(t, series.Times, file)
	}
}

func TestAMonthIsADate(t *testing.T) {
	t.Parallel()
	for _, months := range [][2]string{{"2026-03", "2026-04"}, {"Mar 2026", "Apr 2026"}, {"3/2026", "4/2026"}, {"202603", "202604"}} {
		series, _, err := read(t, "month,return\n"+months[0]+",0.10\n"+months[1]+",-0.05\n", validation.Options{})
		require.NoError(t, err, months)
		assert.InDelta(t, 12, series.PeriodsPerYear, 0, months)
		assert.Equal(t, time.March, series.Times[0].Month())
	}
}

func TestNoRowIsDroppedUnseen(t *testing.T) {
	t.Parallel()
	_, column, err := read(t, "date,return\n2026-03-16,0.10\n2026-03-17,oops\n2026-03-32,0.2\n2026-03-19,\n2026-03-20,-0.05\n2026-03-23,0\n", validation.Options{})
	require.NoError(t, err)
	assert.Equal(t, []imports.Skipped{
		{Line: 3, Reason: `"oops" is not a number`}, {Line: 4, Reason: `"2026-03-32" is not a date`}, {Line: 5, Reason: `column "return" has no value`},
	}, column.Skipped)
}

func TestWhatIsOpenIsAskedAndTheAnswerIsTaken(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		file, asks string
		answer     validation.Options
		first      float64
	}{
		{"date,fast,slow\n2026-03-16,0.2,0.1\n", "column", validation.Options{Column: "Slow"}, 0.1},
		{"2026-03-16,0.2,0.1\n", "column", validation.Options{Column: "3"}, 0.1},
		{"date,Return %\n2026-03-16,0.01\n", "values", validation.Options{Values: validation.Fractions}, 0.01},
		{"date,Return %\n2026-03-16,0.01\n", "values", validation.Options{Values: validation.Percents}, 0.0001},
		{"date,return\n2026-03-16,0.8\n2026-03-17,-1.5\n", "values", validation.Options{Values: validation.Percents}, 0.008},
		{"date,P&L\n2026-03-16,0.01\n", "values", validation.Options{Values: validation.Fractions}, 0.01},
		{"2026-03-16,200\n2026-03-17,220\n", "values", validation.Options{Values: validation.Equity}, 0.1},
		{"2026-03-16,$0.20\n2026-03-17,$0.22\n", "values", validation.Options{Values: validation.Equity}, 0.1},
		{"01/02/2026,0.1\n02/01/2026,0.2\n", "date_order", validation.Options{Spelling: imports.Spelling{DateOrder: imports.DayFirst}}, 0.2},
	} {
		_, _, err := read(t, c.file, validation.Options{})
		require.Error(t, err, c.file)
		assert.Equal(t, c.asks, op.AsError(err).Field, c.file)
		series, _, err := read(t, c.file, c.answer)
		require.NoError(t, err, c.file)
		assert.InDelta(t, c.first, series.Values[0], 1e-12, c.file)
	}
}

func TestAFileThatWouldBeMisreadIsRefused(t *testing.T) {
	t.Parallel()
	for says, file := range map[string]string{
		`line 2: "week 11" is not a date`:                 "date,return\nweek 11,0.01\nweek 10,0.02\n",
		"has no column of numbers":                        "hello\nworld\n",
		"a percent sign on line 2 and none on line 3":     "return\n1.5%\n0.02\n",
		"a number under no heading on line 2":             "date,return\n2026-03-16,0,012\n2026-03-17,-0,004\n",
		"has 10 of 30 rows that cannot be read, such as ": "return\n" + strings.Repeat("0.01\n0.02\n0.0l\n", 10),
	} {
		_, _, err := read(t, file, validation.Options{})
		assert.ErrorContains(t, err, says)
	}
}

func TestAPartThatTheFileLacksIsRefused(t *testing.T) {
	t.Parallel()
	var archive strings.Builder
	members := zip.NewWriter(&archive)
	member, err := members.Create("fast.csv")
	require.NoError(t, err)
	_, err = io.WriteString(member, "return\n0.01\n0.02\n")
	require.NoError(t, errors.Join(err, members.Close()))

	var options validation.Options
	options.Part = "slow.csv"
	_, _, err = read(t, archive.String(), options)
	assert.ErrorContains(t, err, `must name the table to read: "fast.csv"`)
}

func TestARunningTotalOfMoneyIsNotTakenForEachTradesPnL(t *testing.T) {
	t.Parallel()
	for _, heading := range []string{"cum_pnl", "Cumulative P&L"} {
		_, _, err := read(t, "date,"+heading+"\n2026-03-16,120\n2026-03-17,95\n", validation.Options{Values: validation.Amounts})
		assert.ErrorContains(t, err, "is a running total", heading)
	}
}

func FuzzAnyFileIsJudgedOrRefused(f *testing.F) {
	for _, file := range datedFiles {
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file string) {
		series, _, err := read(t, file, validation.Options{})
		if err != nil {
			require.NotEqual(t, op.Internal, op.AsError(err).Code, "%v", err)
			return
		}
		_, err = json.Marshal(validation.Judge(series, 1, nil))
		require.NoError(t, err)
	})
}
