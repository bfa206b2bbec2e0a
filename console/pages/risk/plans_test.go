package risk_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/console/consoletest"
)

func TestAPlanIsArmedAndCancelled(t *testing.T) {
	d := consoletest.NewDesk(t)
	refused := d.SignIn().Get(d.Home+"/plans/new").Send("/plans/new", "reasoning", "Spreads widen")
	assert.Contains(t, refused.Text(), "The trigger has nothing to check.")
	mistyped := refused.Send("/plans/new", "trigger_condition.atr_d1_max", "4,5")
	assert.Contains(t, mistyped.ProblemAt("trigger_condition.atr_d1_max"), "Daily ATR at most must be a finite number")
	plans := refused.Send("/plans/new", "trigger_condition.regime", "volatile", "trigger_condition.atr_d1_min", "40").MustBeOK()
	assert.Contains(t, plans.Text(), "Skip trade when regime is volatile and ATR ≥ 40")
	assert.Contains(t, plans.Send("/plans/cancel").Follow("Active").Text(), "No active plans")
}
