package e2e

import (
	"crypto/rand"
	"encoding/json"
	"log/slog"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/e2e/harness"
	"github.com/ballast-desk/ballast/infra/localdb"
	"github.com/ballast-desk/ballast/infra/redis/redistest"
)

// Printed finds the pattern's group in the banner.
func Printed(t *testing.T, server *harness.Server, pattern string) string {
	t.Helper()
	found := regexp.MustCompile(pattern).FindStringSubmatch(server.Stdout())
	require.NotNil(t, found, "%s is not in:\n%s", pattern, server.Stdout())
	return found[1]
}

// FollowDemoBanner signs in and configures an agent with what the server printed.
func FollowDemoBanner(t *testing.T, server *harness.Server) (harness.Person, harness.Client) {
	t.Helper()
	owner, err := server.SignIn(t.Context(), harness.Account{
		Team: "demo", Email: Printed(t, server, `email: +(\S+)`), Password: Printed(t, server, `password: +(\S+)`),
	})
	require.NoError(t, err)

	var configuration struct {
		MCPServers map[string]struct {
			Type, URL string
			Headers   struct{ Authorization string }
		}
	}
	require.NoError(t, json.Unmarshal([]byte(Printed(t, server, `(?s)\n(\{.*\})`)), &configuration))
	entry := configuration.MCPServers["ballast"]
	token, isBearer := strings.CutPrefix(entry.Headers.Authorization, "Bearer ")
	agent := harness.Client{URL: server.URL, Team: "demo", Token: token}
	require.True(t, isBearer)
	require.Equal(t, "http", entry.Type)
	require.Equal(t, agent.MCPURL(), entry.URL)
	return owner, agent
}

// Serve starts a server of the test's own, which must stop cleanly when the test ends.
func Serve(t *testing.T, options harness.Options) *harness.Server {
	t.Helper()
	require.NoError(t, dependOnSource())
	server, err := Binary.Serve(options)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, server.Close()) })
	return server
}

// NewPostgres starts a database server outside Ballast, and returns a superuser's URL and connection.
func NewPostgres(t *testing.T) (string, *pgx.Conn) {
	t.Helper()
	postgres, err := localdb.Start(t.Context(), localdb.Options{Dir: t.TempDir(), Offline: true, Throwaway: true, Logger: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, postgres.Stop()) })
	superuser, err := pgx.Connect(t.Context(), postgres.URL())
	require.NoError(t, err)
	t.Cleanup(func() { _ = superuser.Close(t.Context()) }) // its server is about to stop
	return postgres.URL(), superuser
}

// ReplicaOptions are the same for each server of one deployment.
func ReplicaOptions(databaseURL string) harness.Options {
	return harness.Options{
		Flags: []string{"--rate-limit", "1000"},
		Env:   []string{"DATABASE_URL=" + databaseURL, "REDIS_URL=" + redistest.URL(), "BALLAST_SECRET=" + rand.Text()},
	}
}
