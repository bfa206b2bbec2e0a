package journal

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/pause"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/e2e/harness"
)

// startRashCooldown takes the rash order as far as its cooldown.
func startRashCooldown(t *testing.T, session *harness.Session) (pause.ConfirmInput, pause.CooldownResult) {
	ref := pause.IntentRef{IntentID: e2e.Call[pause.Captured](t, session, "capture_trade_intent", pause.CaptureInput{Text: e2e.RashOrder}).IntentID}
	preflight := e2e.Call[pause.PreflightResult](t, session, "run_preflight", ref)
	require.False(t, preflight.Passed)
	cooldown := e2e.Call[pause.CooldownResult](t, session, "start_cooldown", pause.CooldownInput{IntentRef: ref, PreflightID: preflight.PreflightID})
	return pause.ConfirmInput{IntentRef: ref, Phrase: "CONFIRM PAPER ORDER"}, cooldown
}

func TestACooldownOutlastsARestart(t *testing.T) {
	server := e2e.Serve(t, harness.Options{})
	owner := e2e.NewTeam(t, server)
	order, cooldown := startRashCooldown(t, e2e.Connect(t, e2e.NewAgent(t, owner).Client))
	assert.Equal(t, 1200, *cooldown.RemainingSeconds)

	require.NoError(t, server.Restart()) // which empties the Redis in its process
	early := e2e.Call[pause.ConfirmResult](t, e2e.Connect(t, owner.On(server)), "confirm_paper_order", order)
	assert.Equal(t, pause.CooldownRunning, early.Reason)
}

func TestAHeldOrderFillsOverMCPOnlyForAPerson(t *testing.T) {
	server := e2e.Serve(t, harness.Options{Flags: []string{"--demo-cooldown", "1s"}})
	owner := e2e.NewTeam(t, server)
	agent, person := e2e.Connect(t, e2e.NewAgent(t, owner).Client), e2e.Connect(t, owner.Client)
	order, cooldown := startRashCooldown(t, agent)
	assert.True(t, cooldown.DemoCooldown)
	time.Sleep(time.Duration(*cooldown.RemainingSeconds) * time.Second)
	assert.Equal(t, pause.PersonRequired, e2e.Call[pause.ConfirmResult](t, agent, "confirm_paper_order", order).Reason)
	filled := e2e.Call[pause.ConfirmResult](t, person, "confirm_paper_order", order)
	require.Equal(t, pause.StatusFilled, filled.Status, filled.Message)

	review := e2e.Call[pause.Review](t, agent, "review_decision", harness.None{})
	assert.Len(t, review.EventIDs, 5)
	assert.Contains(t, review.EventIDs, filled.Seq)
	assert.Len(t, e2e.REST[pause.PaperAccount](t, owner.Client, http.MethodGet, "paper", nil).Positions, 1)
	assert.Equal(t, "currency", e2e.Refusal(t, owner.Client, http.MethodPatch, "books/main", team.BookSettings{Currency: "EUR"}).Field)
}
