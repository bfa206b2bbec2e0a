package accounts

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/e2e/harness"
)

// holdings are one of each thing that depends on the secret.
type holdings struct {
	owner         harness.Person
	agent         team.NewToken
	invitation    team.InvitationCode
	authenticator string
	// formToken is the CSRF token of a page that was left open.
	formToken string
}

// issueOnce asks for an agent's token under one idempotency key.
func issueOnce(t *testing.T, owner harness.Client) (status int, token team.NewToken) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, owner.URL+"/api/v1/teams/"+owner.Team+"/tokens", strings.NewReader(`{"name":"An agent"}`))
	require.NoError(t, err)
	request.Header.Set("Idempotency-Key", "once")
	reply, err := owner.HTTP().Do(request)
	require.NoError(t, err)
	defer reply.Body.Close()
	if reply.StatusCode == http.StatusCreated {
		require.NoError(t, json.NewDecoder(reply.Body).Decode(&token))
	}
	return reply.StatusCode, token
}

// inConsole gets a page with the session's cookie, or posts the form if there is one.
func inConsole(t *testing.T, session harness.Client, path string, form url.Values) string {
	t.Helper()
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(t.Context(), method, session.URL+path, strings.NewReader(form.Encode()))
	require.NoError(t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	jar.SetCookies(request.URL, []*http.Cookie{{Name: "ballast_session", Value: session.Token, Path: "/"}})
	reply, err := (&http.Client{Jar: jar}).Do(request)
	require.NoError(t, err)
	defer reply.Body.Close()
	page, err := io.ReadAll(reply.Body)
	require.NoError(t, err)
	return string(page)
}

func acquire(t *testing.T, server *harness.Server) holdings {
	t.Helper()
	h := holdings{owner: e2e.NewTeam(t, server)}
	_, h.agent = issueOnce(t, h.owner.Client)
	require.NotEmpty(t, h.agent.Token)
	h.invitation.Code = e2e.REST[team.NewInvitation](t, h.owner.Client, http.MethodPost, "invitations", team.CreateInvitationInput{Role: op.Trader}).Code
	h.authenticator = turnTOTPOn(t, h.owner)
	h.formToken = regexp.MustCompile(`name="_csrf" value="([^"]+)"`).FindStringSubmatch(inConsole(t, h.owner.Client, "/account", nil))[1]
	return h
}

func (h holdings) agentOn(server *harness.Server) harness.Client {
	return harness.Client{URL: server.URL, Team: h.owner.Team, Token: h.agent.Token}
}

// signIn works once in a period.
func (h holdings) signIn(t *testing.T, server *harness.Server) harness.Client {
	t.Helper()
	credentials := team.Credentials{Email: h.owner.Email, Password: h.owner.Password, OTP: codeAt(t, h.authenticator, time.Now().Add(30*time.Second))}
	signedIn := e2e.REST[team.SignedIn](t, harness.Client{URL: server.URL}, http.MethodPost, "/api/v1/sessions", credentials)
	return harness.Client{URL: server.URL, Team: h.owner.Team, Token: signedIn.Token}
}

func (h holdings) mustWorkOn(t *testing.T, server *harness.Server) {
	t.Helper()
	e2e.REST[harness.None](t, h.agentOn(server), http.MethodGet, "trades", nil)
	e2e.REST[team.InvitationPreview](t, harness.Client{URL: server.URL}, http.MethodPost, "/api/v1/invitations/preview", h.invitation)
	_, again := issueOnce(t, h.owner.On(server))
	assert.Equal(t, h.agent.Token, again.Token)
	assert.Contains(t, inConsole(t, h.owner.On(server), "/t/"+h.owner.Team+"/team/invite", url.Values{"_csrf": {h.formToken}, "role": {"trader"}}), "Send this link")
	h.signIn(t, server)
}

func TestARollingRotationOfTheSecretBreaksNothingUntilTheOldOneIsDropped(t *testing.T) {
	const oldSecret, newSecret = "the old secret of this test", "the new secret of this test"
	databaseURL, _ := e2e.NewPostgres(t)
	settings := func(current string, others ...string) []string {
		return append([]string{"DATABASE_URL=" + databaseURL, "BALLAST_SECRET=" + current}, others...)
	}
	replica := func(env []string) *harness.Server {
		return e2e.Serve(t, harness.Options{Flags: []string{"--rate-limit", "0"}, Env: env})
	}

	// Half way through: both replicas know both secrets, and one has gone over to the new.
	behind := replica(settings(oldSecret, "BALLAST_RETIRED_SECRET="+newSecret))
	ahead := replica(settings(newSecret, "BALLAST_RETIRED_SECRET="+oldSecret))
	acquire(t, behind).mustWorkOn(t, ahead)
	acquire(t, ahead).mustWorkOn(t, behind)
	require.NoError(t, ahead.Stop())
	old := acquire(t, behind)
	require.NoError(t, behind.Stop())

	after := replica(settings(newSecret, "BALLAST_ARCHIVED_SECRET="+oldSecret))
	operator := e2e.Shell{T: t, Folder: t.TempDir(), Env: settings(newSecret)}
	assert.Contains(t, operator.Exits(1, "rekey"), "0 moved")
	operator.Env = settings(newSecret, "BALLAST_RETIRED_SECRET="+oldSecret)
	assert.Contains(t, operator.Exits(0, "rekey"), "0 unreadable")

	for _, client := range []harness.Client{old.owner.On(after), old.agentOn(after)} {
		assert.Equal(t, http.StatusUnauthorized, e2e.Refusal(t, client, http.MethodGet, "trades", nil).Status)
	}
	assert.Equal(t, http.StatusNotFound, e2e.Refusal(t, harness.Client{URL: after.URL}, http.MethodPost, "/api/v1/invitations/preview", old.invitation).Status)
	owner := old.signIn(t, after)
	status, _ := issueOnce(t, owner)
	assert.Equal(t, http.StatusConflict, status, "a retry must not act again")
	keys := e2e.REST[trail.KeyList](t, owner, http.MethodGet, "/api/v1/signing-keys", nil).Keys
	require.Len(t, keys, 2)
	assert.True(t, keys[0].Trusted && keys[1].Trusted)
}
