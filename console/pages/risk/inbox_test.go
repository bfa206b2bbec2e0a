package risk_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/console/consoletest"
)

func TestAPersonReadsAnAgentsHeldOrderWaitsAndConfirmsIt(t *testing.T) {
	d := consoletest.NewPauseDesk(t)
	b, id := d.SignIn(), d.HoldForAnAgent("It is going up")
	assert.Contains(t, b.Get(d.Home+"/inbox").Text(), "It is going up5,000.00Position size, concentration, stop loss Held")

	held := b.Get(d.Home + "/inbox/view?intent_id=" + id)
	assert.Contains(t, held.Text(), "Stated by test agent, an agent of "+d.OwnerEmail())
	assert.Contains(t, held.Text(), "50%10% Failed")
	cooling := held.Send("/inbox/cooldown").MustBeOK()
	early := cooling.Send("/inbox/confirm", "phrase", consoletest.PaperPhrase)
	assert.Equal(t, http.StatusConflict, early.Status)
	assert.Contains(t, early.Text(), "The cooldown has 1 s left")

	d.WaitOutCooldown()
	mistyped := early.Send("/inbox/confirm", "phrase", "confirm")
	assert.Equal(t, "Phrase must be exactly CONFIRM PAPER ORDER", mistyped.ProblemAt("phrase"))
	assert.Contains(t, mistyped.Text(), "You would override: position size, concentration, stop loss.")
	assert.Empty(t, d.PaperFills())

	filled := mistyped.Send("/inbox/confirm", "phrase", consoletest.PaperPhrase).MustBeOK()
	assert.NotContains(t, filled.Source, "/inbox/confirm")
	assert.Contains(t, filled.Follow("Inbox").Text(), "Nothing is waiting")
	assert.Contains(t, filled.Follow("Positions").Follow("Paper").Text(), "Overrode position size, concentration, stop loss")
}

func TestAChangedPolicyIsReadBeforeAConfirmationAndAnOrderCanBeAbandoned(t *testing.T) {
	d := consoletest.NewPauseDesk(t)
	b, address := d.SignIn(), d.Home+"/inbox/view?intent_id="+d.HoldForAnAgent("")
	b.Get(address).Send("/inbox/cooldown").MustBeOK()
	b.Get(d.Home+"/policy").Send("/policy", "max_symbol_pct", "60").MustBeOK()
	stale := b.Get(address)
	assert.NotContains(t, stale.Source, "/inbox/confirm")

	fresh := stale.Send("/inbox/preflight").MustBeOK()
	assert.Contains(t, fresh.Text(), "You would override: position size, stop loss.")
	assert.Contains(t, fresh.Send("/inbox/abandon", "reason", "Too large").Text(), "Abandoned. Too large")
	assert.Contains(t, b.Get(d.Home+"/inbox").Follow("All").Text(), "BTC")
}

func TestThePolicyIsEditedAndItsHistorySaysWhatWasLoosened(t *testing.T) {
	d := consoletest.NewPauseDesk(t)
	first := d.SignIn().Get(d.Home + "/policy")
	refused := first.Send("/policy", "max_position_pct", "ten")
	assert.Contains(t, refused.ProblemAt("max_position_pct"), "must be a finite number")
	_, kept := refused.Form("/policy")
	assert.Empty(t, kept.Get("cooling_list"))

	second := first.Send("/policy", "cooling_list", "tsla, doge", "max_orders_per_day", "0").MustBeOK()
	assert.Contains(t, second.Text(), "Cooling list: empty → DOGE, TSLA")
	assert.Contains(t, second.Text(), "Orders a day: 5 → 0")
	assert.NotContains(t, second.Text(), "Loosened")

	third := second.Send("/policy", "cooling_list", "", "require_stop", "false", "reason", "Calmer now").MustBeOK()
	assert.Regexp(t, `Stop: required → optional Loosened ?Cooling list: DOGE, TSLA → empty Loosened ?Calmer now`, third.Text())
	assert.Equal(t, http.StatusConflict, first.Send("/policy", "max_symbol_pct", "30").Status, "an old form must not undo newer versions")
}

func TestThePaperPageShowsAPositionAndThenTheTradeThatClosedIt(t *testing.T) {
	d := consoletest.NewPauseDesk(t)
	b := d.SignIn()
	assert.Contains(t, b.Get(d.Home+"/paper").Text(), "No paper fills")
	opened := b.Get(d.Home + "/pause").Say(consoletest.ModestOrder).Say(consoletest.PaperPhrase)
	for _, shown := range []string{"Paper · mock prices", "Paper equity10,000.00", "Paper cash9,100.00", "9% of equity"} {
		assert.Contains(t, opened.Follow("Positions").Follow("Paper").Text(), shown)
	}
	closed := opened.Say("Close my ETH").Say(consoletest.PaperPhrase).Follow("Positions").Follow("Paper")
	assert.Contains(t, closed.Text(), "None is open")
	assert.Contains(t, closed.Follow("Mock trade").MustBeOK().Text(), "ETH")
}
