package tabular_test

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

var spelledNumbers = map[string]string{
	"1,234.5": "1234.5", "(12.50)": "-12.5", "$(41.25)": "-41.25 $", "($70.56)": "-70.56 $", "-$5": "-5 $", "12.5-": "-12.5",
	"−3": "-3", "+.50": "0.5", "10 000.00": "10000", "1\u202f234": "1234", "1'234.50": "1234.5", "1,23,456.00": "123456",
	"1.5e-3": "0.0015", "１２": "12", "12 %": "12 %", "0.0012BTC": "0.0012 BTC", "1ETH": "1 ETH", "EUR 5": "5 EUR", "5 €": "5 EUR",
}

func TestNumbersAreReadAsPeopleWriteThem(t *testing.T) {
	for cell, want := range spelledNumbers {
		number, err := tabular.ParseNumber(cell, imports.Point)
		require.NoError(t, err, cell)
		assert.Equal(t, want, strings.TrimSpace(number.Value.String()+" "+number.Unit), cell)
	}
	for _, cell := range []string{"", "n/a", "NaN", "Inf", "#DIV/0!", "about 5", "1.5K", "5 DR", "12,5", "1 2", "1.2.3", "110'165", "(5", "--5", "1e999999999", "2026-03-01", "5 / 10", "0,123"} {
		_, err := tabular.ParseNumber(cell, imports.Point)
		assert.Error(t, err, cell)
	}
}

func TestTheDecimalMarkComesFromTheWholeFileOrIsAsked(t *testing.T) {
	for content, want := range map[string]string{
		"1,234;x\n12,5;y":      "1.234",
		"1,234;x\n1,234.5;y":   "1234",
		"1.234;0,5\n2.000;1,5": "1234",
		"1.234;0.5\n2.000;1.5": "1.234",
		"\"-1,000\",x\n6,y":    "-1000",
		"1,234;x\n2,345;y":     "?",
		"1,5;x\n2.5;y":         "?",
	} {
		section := open(t, content).Tables[0].Headless()
		numbers, err := section.Numbers("", 0)
		if want == "?" {
			assert.Equal(t, imports.AskDecimalMark, op.AsError(err).Questions[0].Parameter, content)
			_, err = section.Numbers(imports.Comma, 0)
			assert.NoError(t, err)
			continue
		}
		require.NoError(t, err, content)
		number, err := numbers.Read(section.Rows[0], 0)
		require.NoError(t, err, content)
		assert.Equal(t, want, number.Value.String(), content)
	}
}

var spelledDates = map[string]string{
	"2026-03-14T09:30:00Z":                    "2026-03-14T09:30:00Z",
	"2026-03-14T09:30:00.1234567-0500":        "2026-03-14T14:30:00.123456Z",
	"2026-03-14 15:00:00+05:30":               "2026-03-14T09:30:00Z",
	"2026-07-15 00:30":                        "2026-07-14T22:30:00Z",
	"2026.03.14 10:30":                        "2026-03-14T09:30:00Z",
	"14.03.2026 10.30.00":                     "2026-03-14T09:30:00Z",
	"3/14/26 1:05:09 PM":                      "2026-03-14T12:05:09Z",
	"3/14/2026 12:05 a.m. EST":                "2026-03-14T05:05:00Z",
	"2019-10-17 09-AM":                        "2019-10-17T07:00:00Z",
	"20190212;031052":                         "2019-02-12T02:10:52Z",
	"20190212":                                "2019-02-11T23:00:00Z",
	"14-Mar-26":                               "2026-03-13T23:00:00Z",
	"March 4th, 2026 at 10:30 UTC+2":          "2026-03-04T08:30:00Z",
	"4. März 2026":                            "2026-03-03T23:00:00Z",
	"2026年3月4日 下午3:00":                        "2026-03-04T14:00:00Z",
	"Sat Mar 14 2026 10:30:00 GMT+0100 (CET)": "2026-03-14T09:30:00Z",
	"1735689600":                              "2025-01-01T00:00:00Z",
	"1735686000000":                           "2024-12-31T23:00:00Z",
	"1735689600000000":                        "2025-01-01T00:00:00Z",
	"1735689600.25":                           "2025-01-01T00:00:00.25Z",
	"46082.5":                                 "2026-03-01T11:00:00Z",
}

func firstDate(section tabular.Section, rules tabular.DateRules, clock int) (string, error) {
	rules.Zone, _ = time.LoadLocation("Europe/Berlin")
	dates, err := section.Dates(rules, 0)
	if err != nil {
		return "", err
	}
	at, err := dates.Read(section.Rows[0], 0, clock)
	return at.Format(time.RFC3339Nano), err
}

func oneCell(cell string) tabular.Section {
	return (&tabular.Table{Rows: []tabular.Row{{Line: 1, Cells: []string{cell}}}}).Headless()
}

func TestDatesAreReadInAnyUsualSpelling(t *testing.T) {
	for cell, want := range spelledDates {
		got, err := firstDate(oneCell(cell), tabular.DateRules{}, tabular.None)
		assert.NoError(t, err, cell)
		assert.Equal(t, want, got, cell)
	}
	for _, cell := range []string{"", "12", "10:30", "2026-02-30", "2026-03-14 25:00", "0026-03-14", "2026-03-14 10:30 CST", "March 2026", "1.73569E+12", "soon"} {
		_, err := firstDate(oneCell(cell), tabular.DateRules{}, tabular.None)
		assert.Error(t, err, cell)
	}
}

func TestTheDateOrderComesFromTheWholeFileOrIsAsked(t *testing.T) {
	const april, march = "2026-04-02T22:00:00Z", "2026-03-03T23:00:00Z"
	for _, c := range []struct {
		content string
		rules   tabular.DateRules
		want    string
	}{
		{content: "03/04/2026,x\n13/04/2026,y", want: april},
		{content: "03/04/26,x\n03/14/26,y", want: march},
		{content: "03/04/2026,x\n03/05/2026,03/20/2026", want: march},
		{content: "03/04/2026,2026-04-03\n05/04/2026,2026-04-06", rules: tabular.DateRules{Usual: imports.MonthFirst}, want: april},
		{content: "03.04.2026,x\n05.04.2026,y", want: april},
		{content: "03/04/2026,x", rules: tabular.DateRules{Usual: imports.MonthFirst}, want: march},
		{content: "03/04/2026,x", rules: tabular.DateRules{Usual: imports.MonthFirst, Given: imports.DayFirst}, want: april},
		{content: "26-03-04,x", rules: tabular.DateRules{Usual: imports.YearFirst}, want: march},
		{content: "03/04/2026,x", want: "dmy for 3 April 2026, or mdy for 4 March 2026"},
		{content: "26-03-04,x", want: "dmy for 26 March 2004, or ymd for 4 March 2026"},
		{content: "13/04/2026,x\n04/13/2026,y", want: "make them all alike"},
		{content: "13/04/2026,x", rules: tabular.DateRules{Given: imports.MonthFirst}, want: "date_order cannot be mdy"},
	} {
		got, err := firstDate(open(t, c.content).Tables[0].Headless(), c.rules, tabular.None)
		if err != nil {
			got = err.Error()
		}
		assert.Contains(t, got, c.want, c.content)
	}
}

func TestATimeMayHaveItsOwnColumnAndItsHeadingsZone(t *testing.T) {
	for content, want := range map[string]string{
		"date,time\n2026-03-14,10:30":          "2026-03-14T09:30:00Z",
		"date,time\n20260314,93000":            "2026-03-14T08:30:00Z",
		"Date(UTC+8),time\n2026-03-14,9:30 pm": "2026-03-14T13:30:00Z",
	} {
		section := open(t, content).Tables[0].Sections(func(h tabular.Header) bool { return h.Has("date") })[0]
		got, err := firstDate(section, tabular.DateRules{}, 1)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestADateWhoseMidnightWasSkippedStaysOnItsDay(t *testing.T) {
	zone, err := time.LoadLocation("America/Santiago")
	require.NoError(t, err)
	section := oneCell("2025-09-07")
	dates, err := section.Dates(tabular.DateRules{Zone: zone}, 0)
	require.NoError(t, err)
	read, err := dates.Read(section.Rows[0], 0, tabular.None)
	require.NoError(t, err)
	assert.Equal(t, "2025-09-07 01:00:00", read.In(zone).Format(time.DateTime))
}

func FuzzNumber(f *testing.F) {
	for cell := range spelledNumbers {
		f.Add(cell)
	}
	swap := strings.NewReplacer(".", ",", ",", ".")
	f.Fuzz(func(t *testing.T, cell string) {
		comma, err := tabular.ParseNumber(cell, imports.Comma)
		if err != nil || strings.ContainsFunc(cell, func(r rune) bool { return r > '~' }) {
			return
		}
		point, err := tabular.ParseNumber(swap.Replace(cell), imports.Point)
		require.NoError(t, err)
		require.True(t, point.Value.Equal(comma.Value))
	})
}

func FuzzDate(f *testing.F) {
	for cell := range spelledDates {
		f.Add(cell)
	}
	f.Fuzz(func(t *testing.T, cell string) {
		if got, err := firstDate(oneCell(cell), tabular.DateRules{Given: imports.DayFirst}, tabular.None); err == nil {
			require.True(t, got > "1899" && got < "2202", got)
		}
	})
}
