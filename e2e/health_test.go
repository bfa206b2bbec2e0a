package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/domain/plan"
	"github.com/ballast-desk/ballast/e2e/harness"
)

func TestHealthChecksNeedNoToken(t *testing.T) {
	for _, path := range []string{"/healthz", "/readyz"} {
		health := rest[struct{ Status string }](t, harness.Client{URL: shared.URL}, http.MethodGet, path, nil)
		assert.Equal(t, "ok", health.Status, path)
	}
}

func TestANewTeamsAgentCanCallATool(t *testing.T) {
	session := connect(t, newAgent(t, newTeam(t, shared)).Client)
	checked := call[plan.Checked](t, session, "check_active_plans", plan.CheckInput{})
	assert.Equal(t, plan.Checked{Triggered: []plan.View{}, Pending: []plan.View{}}, checked)
}

func TestAServerStartsAgainAfterStopping(t *testing.T) {
	server := serve(t, harness.Options{})
	owner := newTeam(t, server)
	assert.NoError(t, server.Restart())
	rest[harness.None](t, owner.On(server), http.MethodGet, "books/main", nil)
}
