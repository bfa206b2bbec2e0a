package research_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/console/consoletest"
	"github.com/ballast-desk/ballast/domain/lab"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/op"
)

func TestThePatternEditorPutsAFaultWhereItWasTyped(t *testing.T) {
	d := consoletest.NewLabDesk(t)
	editor := d.SignIn().Get(d.Home + "/lab").Follow("WALK 1h").Follow("Backtest a pattern").MustBeOK()
	for _, c := range []struct {
		field, want string
		typed       []string
	}{
		{"_value2", "Value must be [low, high]", []string{"_field2", "rsi_14", "_op2", "between", "_value2", "90, 10"}},
		{"_field1", "Field is required", []string{"_value1", "5"}},
		{"_stop_loss_atr", "must be a finite number", []string{"_stop_loss_atr", "1,5"}},
		{"_name", "Name is required", []string{"_name", ""}},
		{"_json", "entry_condition is required", []string{"_json", `{"name": "Pasted"}`}},
		{"fee_pct", "from 0 to 10", []string{"fee_pct", "50"}},
	} {
		refused := editor.Send("/lab/backtest", c.typed...)
		assert.Equal(t, http.StatusBadRequest, refused.Status, c.field)
		assert.Contains(t, refused.ProblemAt(c.field), c.want)
		_, kept := refused.Form("/lab/backtest")
		assert.Equal(t, c.typed[1], strings.TrimSpace(kept.Get(c.typed[0])))
	}

	result := editor.Send("/lab/backtest", "_session", "asia").MustBeOK().Text()
	assert.Contains(t, result, "long when rsi_14 < 30 and session = asia; stop 1.5 ATR")
	assert.Contains(t, result, "960 of WALK 1h, 1 Jan 2024 to 9 Feb 2024")
}

func TestThePatternEditorReadsGroupedDigits(t *testing.T) {
	d := consoletest.NewLabDesk(t)
	editor := d.SignIn().Get(d.Home + "/lab/backtest").MustBeOK()
	for _, c := range []struct{ op, typed, want string }{
		{"lt", "60,000", "60000"},
		{"gt", "1,234,567.5", "1234567.5"},
		{"between", "60,500, 70,500", "60500, 70500"},
		{"between", "60,000,70,000", "60000, 70000"},
		{"between", "100,200", "100, 200"},
	} {
		_, understood := editor.Send("/lab/backtest", "_field0", "price", "_op0", c.op, "_value0", c.typed).MustBeOK().Form("/lab/backtest")
		assert.Equal(t, c.want, understood.Get("_value0"))
	}
	assert.Contains(t, editor.Send("/lab/backtest", "_value0", "0,500").ProblemAt("_value0"), "must be a number")
}

func TestABacktestsAddressGivesTheSameResultAndRecordsNothing(t *testing.T) {
	d := consoletest.NewLabDesk(t)
	editor := d.SignIn().Get(d.Home + "/lab/backtest")
	editor.Send("/lab/backtest", "days", "30")
	result := editor.Send("/lab/backtest", "days", "30").MustBeOK()
	figures := regexp.MustCompile(`(?s)Return after costs.*of the time`)
	want := figures.FindString(result.Text())
	require.NotEmpty(t, want)

	upload := func(at string) {
		file := "time,open,high,low,close\n" + at + ",100,101,99,100\n"
		_, err := market.Upload.Call(t.Context(), d.Runner, d.Owner, market.UploadInput{File: []byte(file), Symbol: "WALK", Timeframe: "1h", DifferingBars: market.Replace})
		require.NoError(t, err)
	}
	upload("2024-03-01T00:00:00Z")
	shared := d.Guest(op.Auditor).Get(result.Address).MustBeOK()
	assert.Equal(t, want, figures.FindString(shared.Text()), "a newer bar does not move the period")
	assert.NotContains(t, shared.Text(), "The bars have changed")
	_, typed := shared.Form("/lab/backtest")
	assert.Equal(t, "30", typed.Get("days")+typed.Get("start"))
	assert.Equal(t, 1, d.CountEvents("pattern.backtested"))

	upload("2024-02-01T00:00:00Z")
	assert.Contains(t, result.Browser.Get(result.Address).Text(), "The bars have changed")
}

func TestAnAnswerAboutStoredBarsIsForItsFileAlone(t *testing.T) {
	d := consoletest.NewLabDesk(t)
	file := func(high string) map[string]string {
		return map[string]string{"file": "symbol,time,open,high,low,close\nWALK,2024-01-02T00:00Z,5," + high + ",4,5\nWALK,2024-01-02T01:00Z,5,6,4,5\n"}
	}
	const answer = "_answer.differing_bars."
	asked := d.SignIn().Get(d.Home+"/lab/bars/new").Upload("/lab/bars/upload", file("6"))
	assert.Contains(t, asked.Text(), "other values for 2 stored bars")
	assert.NotContains(t, asked.Text(), "differing")
	assert.Contains(t, asked.Upload("/lab/bars/upload", file("7"), answer, "replace").Text(), "other values for 2 stored bars")
	assert.Equal(t, 1, d.CountEvents("bars.uploaded"))
	for range 2 {
		assert.Regexp(t, `Replaced\s*2`, asked.Upload("/lab/bars/upload", file("6"), answer, "replace").MustBeOK().Text())
	}
	assert.Equal(t, 2, d.CountEvents("bars.uploaded"))
}

func TestAWindowsBoundsArePickedAsDatesUnlessTheyLieWithinADay(t *testing.T) {
	d := consoletest.NewLabDesk(t)
	editor := d.SignIn().Get(d.Home + "/lab/backtest?symbol=WALK&timeframe=1h&start=2024-01-05&end=2024-02-01T06:00:00Z").MustBeOK()
	assert.Regexp(t, `<input type="date"[^>]* value="2024-01-05"`, editor.Source)
	assert.Regexp(t, `<input type="text"[^>]* value="2024-02-01T06:00:00Z"`, editor.Source)
}

func TestAnAuditorPagesThroughAGraveyardAndChangesNothing(t *testing.T) {
	d := consoletest.NewLabDesk(t)
	in := lab.EvolveInput{}
	in.Symbol, in.Seed, in.FeePct = "WALK", new(int64(1)), new(5.0)
	run, err := lab.Evolve.Call(t.Context(), d.Runner, d.Owner, in)
	require.NoError(t, err)
	require.Len(t, run.Graveyard, 30)

	auditor := d.Guest(op.Auditor)
	runs := auditor.Get(d.Home + "/lab/runs").MustBeOK()
	assert.NotContains(t, runs.Text(), "New run")
	first := runs.Follow("WALK 1h").MustBeOK()
	assert.Contains(t, first.Text(), "Nothing survived")
	last := run.Graveyard[29]
	assert.NotContains(t, first.Text(), last.ID)
	pattern := auditor.Get(d.Home + "/lab/runs/view?offset=20&run_id=" + run.RunID).Follow(last.Pattern.Rules()).MustBeOK()
	assert.Contains(t, pattern.Text(), last.Reason)
	assert.NotContains(t, pattern.Text(), "Add lesson")
	assert.Contains(t, pattern.Follow("Open in the editor").Send("/lab/backtest").MustBeOK().Text(), last.Pattern.Rules())
	assert.Equal(t, http.StatusForbidden, auditor.Get(d.Home+"/lab/runs/new").Status)
}

func TestABacktestsAddressKeepsTheWarningThatTheHistoryWasShort(t *testing.T) {
	const warning = "The history is shorter than asked"
	b := consoletest.NewLabDesk(t).SignIn()
	editor := b.Get(b.Home + "/lab/backtest")
	assert.NotContains(t, editor.Send("/lab/backtest", "days", "30").MustBeOK().Text(), warning)
	short := editor.Send("/lab/backtest", "days", "365", "start", "", "end", "")
	assert.Contains(t, b.Get(short.Address).MustBeOK().Text(), warning)
}
