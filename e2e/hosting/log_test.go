package hosting

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/e2e/harness"
)

func TestTheLogIsJSONWithRequestIDsAndNoSecrets(t *testing.T) {
	const rootSecret = "a-root-secret-for-this-test"
	server := e2e.Serve(t, harness.Options{Flags: []string{"--demo", "--log-level", "debug"}, Env: []string{"BALLAST_SECRET=" + rootSecret}})
	anyone := harness.Client{URL: server.URL}
	demoOwner, demoAgent := e2e.FollowDemoBanner(t, server)
	owner := e2e.NewTeam(t, server)
	agent := e2e.NewAgent(t, owner)
	e2e.Call[harness.None](t, e2e.Connect(t, agent.Client), "remember_trade", e2e.PlainTrade(1))

	invitation := e2e.REST[team.NewInvitation](t, owner.Client, http.MethodPost, "invitations", nil)
	page, err := anyone.HTTP().Get(invitation.URL)
	require.NoError(t, err)
	require.NoError(t, page.Body.Close())
	guest := harness.Account{Email: "guest@example.com", Password: "the guest's password", Code: invitation.Code}
	joined := e2e.REST[team.SignedIn](t, anyone, http.MethodPost, "/api/v1/invitations/accept", guest)
	guess := harness.Account{Email: owner.Email, Password: "a mistyped password"}
	refused := e2e.Refusal(t, anyone, http.MethodPost, "/api/v1/sessions", guess)
	require.NoError(t, server.Stop())

	log := server.Log()
	for _, secret := range []string{
		rootSecret, demoOwner.Password, demoOwner.Token, demoAgent.Token, owner.Email, owner.Password, owner.Token,
		agent.Token, invitation.Code, guest.Password, joined.Token, guess.Password,
	} {
		assert.NotContains(t, log, secret)
	}

	var ofRefusal []string
	for line := range strings.Lines(log) {
		var entry struct {
			Time       time.Time
			Level, Msg string
			RequestID  string `json:"request_id"`
		}
		require.NoError(t, json.Unmarshal([]byte(line), &entry), line)
		assert.NotZero(t, entry.Time, line)
		assert.NotEqual(t, "ERROR", entry.Level, line)
		if entry.Msg == "request" {
			assert.NotEmpty(t, entry.RequestID, line)
		}
		if entry.RequestID == refused.Header.Get("X-Request-Id") {
			ofRefusal = append(ofRefusal, entry.Msg)
		}
	}
	assert.Equal(t, []string{"operation", "request"}, ofRefusal, "the id in a reply finds its lines")
}
