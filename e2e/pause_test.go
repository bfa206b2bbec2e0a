package e2e

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/gate/pause"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/e2e/harness"
)

const rashOrder = "Buy half my portfolio of BTC now."

// startRashCooldown takes the rash order as far as its cooldown.
func startRashCooldown(t *testing.T, session *harness.Session) (pause.ConfirmInput, pause.CooldownResult) {
	ref := pause.IntentRef{IntentID: call[pause.Captured](t, session, "capture_trade_intent", pause.CaptureInput{Text: rashOrder}).IntentID}
	preflight := call[pause.PreflightResult](t, session, "run_preflight", ref)
	require.False(t, preflight.Passed)
	cooldown := call[pause.CooldownResult](t, session, "start_cooldown", pause.CooldownInput{IntentRef: ref, PreflightID: preflight.PreflightID})
	return pause.ConfirmInput{IntentRef: ref, Phrase: "CONFIRM PAPER ORDER"}, cooldown
}

func TestACooldownOutlastsARestart(t *testing.T) {
	server := serve(t, harness.Options{})
	owner := newTeam(t, server)
	order, cooldown := startRashCooldown(t, connect(t, newAgent(t, owner).Client))
	assert.Equal(t, 1200, *cooldown.RemainingSeconds)

	require.NoError(t, server.Restart()) // which empties the Redis in its process
	early := call[pause.ConfirmResult](t, connect(t, owner.On(server)), "confirm_paper_order", order)
	assert.Equal(t, pause.CooldownRunning, early.Reason)
}

func TestAHeldOrderFillsOverMCPOnlyForAPerson(t *testing.T) {
	server := serve(t, harness.Options{Flags: []string{"--demo-cooldown", "1s"}})
	owner := newTeam(t, server)
	agent, person := connect(t, newAgent(t, owner).Client), connect(t, owner.Client)
	order, cooldown := startRashCooldown(t, agent)
	assert.True(t, cooldown.DemoCooldown)
	time.Sleep(time.Duration(*cooldown.RemainingSeconds) * time.Second)
	assert.Equal(t, pause.PersonRequired, call[pause.ConfirmResult](t, agent, "confirm_paper_order", order).Reason)
	filled := call[pause.ConfirmResult](t, person, "confirm_paper_order", order)
	require.Equal(t, pause.StatusFilled, filled.Status, filled.Message)

	review := call[pause.Review](t, agent, "review_decision", harness.None{})
	assert.Len(t, review.EventIDs, 5)
	assert.Contains(t, review.EventIDs, filled.Seq)
	assert.Len(t, rest[pause.PaperAccount](t, owner.Client, http.MethodGet, "paper", nil).Positions, 1)
	assert.Equal(t, "currency", refusal(t, owner.Client, http.MethodPatch, "books/main", team.BookSettings{Currency: "EUR"}).Field)
}

// exercisePause gets each tool's result both as a step taken and as one refused.
func exercisePause(t *testing.T, c *strictClient) {
	require.Equal(t, "mock", strictCall[pause.Quote](c, "get_quote", pause.QuoteInput{Symbol: "BTC"}).Source)
	require.Empty(t, strictCall[pause.Captured](c, "capture_trade_intent", pause.CaptureInput{Text: "buy BTC"}).IntentID)
	ref := pause.IntentRef{IntentID: strictCall[pause.Captured](c, "capture_trade_intent", pause.CaptureInput{Text: rashOrder}).IntentID}
	strictCall[harness.None](c, "run_preflight", pause.PreflightInput{IntentRef: ref, WhatIf: &pause.WhatIf{Equity: new(whole(50_000))}})
	preflight := strictCall[pause.PreflightResult](c, "run_preflight", ref)
	for range 2 {
		strictCall[harness.None](c, "start_cooldown", pause.CooldownInput{IntentRef: ref, PreflightID: preflight.PreflightID})
		strictCall[harness.None](c, "confirm_paper_order", pause.ConfirmInput{IntentRef: ref, Phrase: "Submit order"})
		strictCall[harness.None](c, "list_recent_intents", harness.None{})
		strictCall[harness.None](c, "review_decision", harness.None{})
		strictCall[harness.None](c, "abandon_intent", ref)
		strictCall[harness.None](c, "run_preflight", ref)
	}

	defer func(agent *harness.Session) { c.session = agent }(c.session)
	c.session = connect(t, newTeam(t, shared).Client) // a person, who may confirm
	ref.IntentID = strictCall[pause.Captured](c, "capture_trade_intent", pause.CaptureInput{Text: "buy 1 AAPL stop 150"}).IntentID
	strictCall[harness.None](c, "run_preflight", ref)
	require.NotNil(t, strictCall[pause.ConfirmResult](c, "confirm_paper_order", pause.ConfirmInput{IntentRef: ref, Phrase: pause.Phrase}).Fill)
}
