package research

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/e2e/harness"
	"github.com/ballast-desk/ballast/infra/claude/claudetest"
)

func TestAPersonTakesBarsThroughTheLabToALesson(t *testing.T) {
	b, model := e2e.NewTab(t), claudetest.New(t)
	owner := e2e.NewTeam(t, e2e.Serve(t, withModel(harness.Options{}, model)))
	file := filepath.Join(t.TempDir(), "PLANTED-1h.csv")
	require.NoError(t, os.WriteFile(file, []byte(e2e.PlantedBars()), 0o600))
	b.SignIn(owner)
	e2e.InTab(b, chromedp.EmulateViewport(1440, 900))
	b.Go("Research/Series")
	b.Press("Add bars")
	b.Inspect("lab-upload")
	e2e.InTab(b, chromedp.SetUploadFiles(`//input[@type="file"]`, []string{file}))
	e2e.InTab(b, chromedp.Click(`//input[@name="synthetic"]`))
	b.Fill("symbol", "PLANTED")
	sendFile(b, "Upload")
	assert.Contains(t, b.Text("//main"), "4,800")
	b.Press("Open the series")
	b.Inspect("lab-series")

	b.Press("Backtest a pattern")
	b.Set("_field0", "hour_utc", "_op0", "in", "_value0", "12, 13", "_field2", "rsi_14", "_op2", "between", "_value2", "10, 90", "_max_holding_bars", "3")
	b.Press("Run backtest")
	assert.Contains(t, b.Text("//main"), "long when hour_utc in [12, 13] and rsi_14 between [10, 90]; stop 1.5 ATR, target 3 ATR, at most 3 bars")
	b.Inspect("lab-backtest")

	// The model holds each generation back until the page has shown the one before.
	next := make(chan claudetest.Reply)
	held := func(w http.ResponseWriter, r *http.Request) {
		select {
		case reply := <-next:
			reply(w, r)
		case <-r.Context().Done():
		}
	}
	start := func(generations string) {
		b.Open(owner.URL + "/t/" + owner.Team + "/lab/runs/new")
		b.Set("generator", "claude", "generations", generations, "population_size", "4")
		b.Press("Start run")
	}
	model.Queue(held, held, held, held)
	start("2")
	next <- proposing(12, 3, 13, 20)
	b.Text(`//p[.="Running: 1 of 2 generations done."]`)
	b.Inspect("lab-running")
	b.Load(func(ctx context.Context, _ *chromedp.Target) (chromedp.Void, error) {
		next <- proposing(11, 7)
		return chromedp.Void{}, nil
	})
	assert.Contains(t, b.Text(`//*[@aria-label="Graduates"]`), "hour_utc = 12")
	b.Inspect("lab-run")

	b.Press("long when hour_utc = 3; at most 3 bars")
	b.Inspect("lab-pattern")
	b.Press("Add lesson")
	assert.Contains(t, b.Text("//main"), "On synthetic PLANTED 1h bars, this pattern was eliminated")
	b.Press("A pattern in the lab")
	b.Press("Open in the editor")
	b.Press("Run backtest")
	assert.Contains(t, b.Text("//main"), "long when hour_utc = 3; at most 3 bars")

	start("3")
	next <- proposing(12)
	b.Text(`//p[.="Running: 1 of 3 generations done."]`)
	e2e.InTab(b, chromedp.Click(`//button[@type="button" and normalize-space()="Stop run"]`))
	b.Press("Stop run")
	assert.Contains(t, b.Text("//main"), "Cancelled after 1 of 3 generations")
	b.Press("All runs")
	b.Inspect("lab-runs")
	b.Press("Series")
	b.Inspect("lab")
}
