package e2e

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/e2e/harness"
)

func TestTheLogIsJSONWithRequestIDsAndNoSecrets(t *testing.T) {
	const rootSecret = "a-root-secret-for-this-test"
	server := serve(t, harness.Options{Flags: []string{"--demo", "--log-level", "debug"}, Env: []string{"BALLAST_SECRET=" + rootSecret}})
	anyone := harness.Client{URL: server.URL}
	demoOwner, demoAgent := followDemoBanner(t, server)
	owner := newTeam(t, server)
	agent := newAgent(t, owner)
	call[harness.None](t, connect(t, agent.Client), "remember_trade", plainTrade(1))

	invitation := rest[team.NewInvitation](t, owner.Client, http.MethodPost, "invitations", nil)
	page, err := anyone.HTTP().Get(invitation.URL)
	require.NoError(t, err)
	require.NoError(t, page.Body.Close())
	guest := harness.Account{Email: "guest@example.com", Password: "the guest's password", Code: invitation.Code}
	joined := rest[team.SignedIn](t, anyone, http.MethodPost, "/api/v1/invitations/accept", guest)
	guess := harness.Account{Email: owner.Email, Password: "a mistyped password"}
	refused := refusal(t, anyone, http.MethodPost, "/api/v1/sessions", guess)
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
