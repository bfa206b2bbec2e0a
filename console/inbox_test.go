package console_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/gate/pause"
	"github.com/ballast-desk/ballast/domain/team"
)

// holdForAnAgent returns an agent's intent that failed its preflight and has no cooldown yet.
func (d *desk) holdForAnAgent(reasoning string) (intentID string) {
	d.t.Helper()
	agent := d.Agent(team.CreateTokenInput{})
	captured, err := pause.Capture.Call(d.t.Context(), d.Runner, agent, pause.CaptureInput{Text: rashOrder, Reasoning: reasoning})
	require.NoError(d.t, err)
	_, err = pause.RunPreflight.Call(d.t.Context(), d.Runner, agent, pause.PreflightInput{IntentRef: pause.IntentRef{IntentID: captured.IntentID}})
	require.NoError(d.t, err)
	return captured.IntentID
}

func TestAPersonReadsAnAgentsHeldOrderWaitsAndConfirmsIt(t *testing.T) {
	d := newPauseDesk(t)
	b, id := d.owner(), d.holdForAnAgent("It is going up")
	assert.Contains(t, b.get(d.home+"/inbox").text(), "It is going up5,000.00Position size, concentration, stop loss Held")

	held := b.get(d.home + "/inbox/view?intent_id=" + id)
	assert.Contains(t, held.text(), "Stated by an agent of "+d.ownerEmail())
	assert.Contains(t, held.text(), "50%10% Failed")
	cooling := held.send("/inbox/cooldown").mustBeOK()
	early := cooling.send("/inbox/confirm", "phrase", paperPhrase)
	assert.Equal(t, http.StatusConflict, early.status)
	assert.Contains(t, early.text(), "The cooldown has 1 s left")

	d.waitOutCooldown()
	mistyped := early.send("/inbox/confirm", "phrase", "confirm")
	assert.Equal(t, "Phrase must be exactly CONFIRM PAPER ORDER", mistyped.problemAt("phrase"))
	assert.Contains(t, mistyped.text(), "You would override: position size, concentration, stop loss.")
	assert.Empty(t, d.paperFills())

	filled := mistyped.send("/inbox/confirm", "phrase", paperPhrase).mustBeOK()
	assert.NotContains(t, filled.source, "/inbox/confirm")
	assert.Contains(t, filled.follow("Inbox").text(), "Nothing is waiting")
	assert.Contains(t, filled.follow("Paper").text(), "Overrode position size, concentration, stop loss")
}

func TestAChangedPolicyIsReadBeforeAConfirmationAndAnOrderCanBeAbandoned(t *testing.T) {
	d := newPauseDesk(t)
	b, address := d.owner(), d.home+"/inbox/view?intent_id="+d.holdForAnAgent("")
	b.get(address).send("/inbox/cooldown").mustBeOK()
	b.get(d.home+"/policy").send("/policy", "max_symbol_pct", "60").mustBeOK()
	stale := b.get(address)
	assert.NotContains(t, stale.source, "/inbox/confirm")

	fresh := stale.send("/inbox/preflight").mustBeOK()
	assert.Contains(t, fresh.text(), "You would override: position size, stop loss.")
	assert.Contains(t, fresh.send("/inbox/abandon", "reason", "Too large").text(), "Abandoned. Too large")
	assert.Contains(t, b.get(d.home+"/inbox").follow("All").text(), "BTC")
}

func TestThePolicyIsEditedAndItsHistorySaysWhatWasLoosened(t *testing.T) {
	d := newPauseDesk(t)
	first := d.owner().get(d.home + "/policy")
	refused := first.send("/policy", "max_position_pct", "ten")
	assert.Contains(t, refused.problemAt("max_position_pct"), "must be a finite number")
	_, kept := refused.form("/policy")
	assert.Empty(t, kept.Get("cooling_list"))

	second := first.send("/policy", "cooling_list", "tsla, doge", "max_orders_per_day", "0").mustBeOK()
	assert.Contains(t, second.text(), "Cooling list: empty → DOGE, TSLA")
	assert.Contains(t, second.text(), "Orders a day: 5 → 0")
	assert.NotContains(t, second.text(), "Loosened")

	third := second.send("/policy", "cooling_list", "", "require_stop", "false", "reason", "Calmer now").mustBeOK()
	assert.Regexp(t, `Stop: required → optional Loosened ?Cooling list: DOGE, TSLA → empty Loosened ?Calmer now`, third.text())
	assert.Equal(t, http.StatusConflict, first.send("/policy", "max_symbol_pct", "30").status, "an old form must not undo newer versions")
}

func TestThePaperPageShowsAPositionAndThenTheTradeThatClosedIt(t *testing.T) {
	d := newPauseDesk(t)
	b := d.owner()
	assert.Contains(t, b.get(d.home+"/paper").text(), "No paper fills")
	opened := b.get(d.home + "/pause").say(modestOrder).say(paperPhrase)
	for _, shown := range []string{"Paper · mock prices", "Paper equity10,000.00", "Paper cash9,100.00", "9% of equity"} {
		assert.Contains(t, opened.follow("Paper").text(), shown)
	}
	closed := opened.say("Close my ETH").say(paperPhrase).follow("Paper")
	assert.Contains(t, closed.text(), "None is open")
	assert.Contains(t, closed.follow("Mock trade").mustBeOK().text(), "ETH")
}
