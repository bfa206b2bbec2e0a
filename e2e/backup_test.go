package e2e

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/e2e/harness"
)

// sealedTrade stores a trade, and has its day's root signed.
func sealedTrade(t *testing.T, agent harness.Agent) {
	t.Helper()
	session := connect(t, agent.Client)
	stored := call[memory.RememberTradeOutput](t, session, "remember_trade", plainTrade(5))
	day := call[trail.TradeVerdict](t, session, "verify_audit_hash", memory.TradeRef{TradeID: stored.MemoryID}).ChainEntry.ChainedAt
	call[harness.None](t, session, "get_daily_root", trail.DailyRootInput{Date: day.Format(time.DateOnly), Rebuild: true})
}

func TestARunningServersBackupIsRestoredElsewhereWithItsKeys(t *testing.T) {
	t.Parallel()
	const former = "the first secret of this server"
	folder := t.TempDir()
	here, elsewhere := filepath.Join(folder, "here"), filepath.Join(folder, "elsewhere")
	server := serve(t, harness.Options{DataDir: here, Env: []string{"BALLAST_SECRET=" + former}})
	owner := newTeam(t, server)
	sealedTrade(t, newAgent(t, owner))
	require.NoError(t, server.Stop())

	rotated := []string{"BALLAST_RETIRED_SECRET=" + former, "BALLAST_OFFLINE=true"}
	server = serve(t, harness.Options{DataDir: here, Env: rotated})
	owner, err := server.SignIn(t.Context(), harness.Account{Team: owner.Team, Email: owner.Email, Password: owner.Password})
	require.NoError(t, err)
	agent := newAgent(t, owner)
	sealedTrade(t, agent)
	shell{t, folder, []string{"BALLAST_URL=" + server.URL, "BALLAST_TOKEN=" + owner.Token}}.exits(0, "export", "--out", "before.zip")
	state := rest[memory.StateOutput](t, agent.Client, http.MethodGet, "state", nil)

	operator, stranger := shell{t, folder, []string{"BALLAST_OFFLINE=true"}}, shell{t, folder, []string{"BALLAST_OFFLINE=true", "BALLAST_SECRET=some other server's secret"}}
	assert.Contains(t, stranger.exits(2, "backup", "--data-dir", here), "no server has used this secret")
	assert.Contains(t, operator.exits(0, "backup", "--data-dir", here), "warning: the backup lacks the secret of the signing key 1-")
	assert.NotContains(t, shell{t, folder, rotated}.exits(0, "backup", "--data-dir", here, "--out", "backup.zip"), "warning")
	assert.Contains(t, operator.exits(2, "restore", "backup.zip", "--data-dir", here), "the database is not empty")
	assert.Contains(t, stranger.exits(2, "restore", "backup.zip", "--data-dir", elsewhere), "the secret here is not the backup's")
	assert.Contains(t, operator.exits(2, "restore", "before.zip", "--data-dir", elsewhere), "not a backup of Ballast")
	assert.NoDirExists(t, elsewhere)
	require.NoError(t, server.Stop())

	// With the server stopped, and through a pipe.
	piped, err := binary.Command(rotated, "backup", "--data-dir", here, "--out", "-").Output()
	require.NoError(t, err)
	restore := binary.Command(nil, "restore", "-", "--offline", "--data-dir", elsewhere)
	restore.Stdin = bytes.NewReader(piped)
	printed, err := restore.CombinedOutput()
	require.NoError(t, err, "%s", printed)
	assert.NotContains(t, string(printed), former)
	info, err := os.Stat(filepath.Join(elsewhere, "secret"))
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())

	server = serve(t, harness.Options{DataDir: elsewhere})
	assert.Equal(t, state, rest[memory.StateOutput](t, agent.On(server), http.MethodGet, "state", nil), "read with the old token")
	rest[harness.None](t, agent.On(server), http.MethodPost, "trades", plainTrade(9))
	chain := rest[trail.ChainVerdict](t, agent.On(server), http.MethodGet, "audit/verification", nil)
	assert.True(t, chain.Verified, chain.Reason)
	assert.GreaterOrEqual(t, chain.CheckpointsChecked, 2, "one under each secret")
	auditor := shell{t, folder, []string{"BALLAST_URL=" + server.URL, "BALLAST_TOKEN=" + owner.Token}}
	auditor.exits(0, "export", "--out", "after.zip")
	auditor.exits(0, "verify", "after.zip", "--checkpoint", "before.zip")
}

func TestBackupCreatesNothingInAFolderThatNoServerHasUsed(t *testing.T) {
	t.Parallel()
	operator := shell{t, t.TempDir(), []string{"BALLAST_OFFLINE=true", "BALLAST_DATA_DIR=data"}}
	assert.Contains(t, operator.exits(2, "backup"), "data holds no database")
	assert.NoDirExists(t, filepath.Join(operator.folder, "data"))

	migrations, err := filepath.Glob("../migrations/*.sql")
	require.NoError(t, err)
	last, _, _ := strings.Cut(strings.TrimLeft(filepath.Base(migrations[len(migrations)-1]), "0"), "_")
	assert.Contains(t, operator.exits(0, "version"), "\nschema "+last+", ")
	assert.Equal(t, "Migrated the schema from version 0 to "+last+".\n", operator.exits(0, "migrate"))
	assert.Equal(t, "The schema is already at version "+last+".\n", operator.exits(0, "migrate"))

	assert.Contains(t, operator.exits(2, "backup"), "data holds no secret")
	assert.NoFileExists(t, filepath.Join(operator.folder, "data", "secret"))
}
