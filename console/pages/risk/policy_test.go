package risk_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/console/consoletest"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
)

func TestAPresetFillsTheFormAndIsPreviewedBeforeItIsSaved(t *testing.T) {
	d := consoletest.NewDesk(t)
	b := d.SignIn()
	filled := b.Get(d.Home + "/overview").Follow("5% a day, 10% in all")
	d.Remember("pnl", "-600", "timestamp", "2026-03-09T10:00")
	d.Remember("pnl", "-150", "timestamp", "2026-03-09T11:00")

	action, values := filled.Form("/policy")
	previewed := b.Do(http.MethodPost, action, consoletest.With(values, "_preview", "true")).MustBeOK()
	assert.Contains(t, previewed.Text(), "Daily loss: none → 500")
	assert.Regexp(t, `Net P&L ?.750.00 ?.750.00 ?.600.00`, previewed.Text())
	assert.Zero(t, d.CountEvents(risk.PolicySet))

	saved := previewed.Send("/policy").MustBeOK()
	assert.Contains(t, saved.Text(), "The day's zone: the book's → Europe/Prague")
	assert.Regexp(t, "Maximum loss ?1000", d.Guest(op.Auditor).Get(d.Home+"/policy").Text())
}

func TestEachKindOfSettingIsSetChangedAndRemoved(t *testing.T) {
	d := consoletest.NewDesk(t)
	page := d.SignIn().Get(d.Home+"/policy").Send("/policy", "max_loss", "900", "approval_value", "50", "blocked_hours", "16, 15",
		"allowed_strategies", `["a, b"]`, "_pause_after_losses_losses", "3", "_pause_after_losses_minutes", "60").MustBeOK()
	_, values := page.Form("/policy")
	assert.Equal(t, []string{"15, 16", `["a, b"]`}, []string{values.Get("blocked_hours"), values.Get("allowed_strategies")})

	assert.Equal(t, http.StatusBadRequest, page.Send("/policy", "_pause_after_losses_minutes", "").Status)
	page = page.Send("/policy", "_pause_after_losses_minutes", "90").MustBeOK()
	assert.Contains(t, page.Text(), "60 min after 3 losses in a row → 90 min after 3 losses in a row")

	page = page.Send("/policy", "max_loss", "", "approval_value", "", "blocked_hours", "", "_pause_after_losses_losses", "", "_pause_after_losses_minutes", "").MustBeOK()
	for _, change := range []string{"Maximum loss: 900 → none", "Ask a person above: 50 → never", "Blocked hours: 15, 16 → none", "in a row → none"} {
		assert.Contains(t, page.Text(), change)
	}
}
