package console_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/lab"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/lab/synthetic"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/barfile"
	"github.com/ballast-desk/ballast/infra/jobs"
	"github.com/ballast-desk/ballast/infra/postgres"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
	"github.com/ballast-desk/ballast/infra/redis/redistest"
)

// newLabDesk has the series WALK: a random walk from 1 January to 9 February 2024.
func newLabDesk(t *testing.T) *desk {
	d := newDesk(t)
	prices := &market.Service{
		Transactor: pgtest.DB(), Clock: d.Clock, Books: postgres.Books{}, Store: postgres.Bars{}, Reader: barfile.Reader{}, Cache: postgres.Klines{},
	}
	prices.Register(d.Runner)
	queue, err := jobs.NewDispatcher(pgtest.DB().Pool(), pgtest.DB(), slog.Default())
	require.NoError(t, err)
	lab.NewService(lab.Ports{
		Transactor: pgtest.DB(), Chain: audit.Chain{Store: postgres.Chain{}}, Clock: d.Clock, Logger: slog.Default(),
		Store: postgres.Lab{}, Log: redistest.New(t), Queue: queue, Market: prices,
	}, lab.Limits{}).Register(d.Runner)

	series, file := synthetic.Market{}.Bars(1, 40*24), bytes.NewBufferString("time,open,high,low,close,volume\n")
	for i := range series.Len() {
		bar := series.At(i)
		fmt.Fprintf(file, "%d,%.4f,%.4f,%.4f,%.4f,1\n", bar.Time.Unix(), bar.Open, bar.High, bar.Low, bar.Close)
	}
	_, err = market.Upload.Call(t.Context(), d.Runner, d.Owner, market.UploadInput{File: file.Bytes(), Symbol: "WALK"})
	require.NoError(t, err)
	return d
}

func TestThePatternEditorPutsAFaultWhereItWasTyped(t *testing.T) {
	d := newLabDesk(t)
	editor := d.owner().get(d.home + "/lab").follow("WALK 1h").follow("Backtest a pattern").mustBeOK()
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
		refused := editor.send("/lab/backtest", c.typed...)
		assert.Equal(t, http.StatusBadRequest, refused.status, c.field)
		assert.Contains(t, refused.problemAt(c.field), c.want)
		_, kept := refused.form("/lab/backtest")
		assert.Equal(t, c.typed[1], strings.TrimSpace(kept.Get(c.typed[0])))
	}

	result := editor.send("/lab/backtest", "_session", "asia").mustBeOK().text()
	assert.Contains(t, result, "long when rsi_14 < 30 and session = asia; stop 1.5 ATR")
	assert.Contains(t, result, "960 of WALK 1h, 1 Jan 2024 to 9 Feb 2024")
}

func TestAWindowsBoundsArePickedAsDatesUnlessTheyLieWithinADay(t *testing.T) {
	d := newLabDesk(t)
	editor := d.owner().get(d.home + "/lab/backtest?symbol=WALK&timeframe=1h&start=2024-01-05&end=2024-02-01T06:00:00Z").mustBeOK()
	assert.Regexp(t, `<input type="date"[^>]* value="2024-01-05"`, editor.source)
	assert.Regexp(t, `<input type="text"[^>]* value="2024-02-01T06:00:00Z"`, editor.source)
}

func TestAnAuditorPagesThroughAGraveyardAndChangesNothing(t *testing.T) {
	d := newLabDesk(t)
	in := lab.EvolveInput{}
	in.Symbol, in.Seed, in.FeePct = "WALK", new(int64(1)), new(5.0)
	run, err := lab.Evolve.Call(t.Context(), d.Runner, d.Owner, in)
	require.NoError(t, err)
	require.Len(t, run.Graveyard, 30)

	auditor := d.guest(op.Auditor)
	runs := auditor.get(d.home + "/lab/runs").mustBeOK()
	assert.NotContains(t, runs.text(), "New run")
	first := runs.follow("WALK 1h").mustBeOK()
	assert.Contains(t, first.text(), "Nothing survived")
	last := run.Graveyard[29]
	assert.NotContains(t, first.text(), last.ID)
	pattern := auditor.get(d.home + "/lab/runs/view?offset=20&run_id=" + run.RunID).follow(last.Pattern.Rules()).mustBeOK()
	assert.Contains(t, pattern.text(), last.Reason)
	assert.NotContains(t, pattern.text(), "Add lesson")
	assert.Contains(t, pattern.follow("Open in the editor").send("/lab/backtest").mustBeOK().text(), last.Pattern.Rules())
	assert.Equal(t, http.StatusForbidden, auditor.get(d.home+"/lab/runs/new").status)
}
