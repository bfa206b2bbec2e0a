package hosting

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
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/tradememory"
	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/e2e/harness"
)

// sealedTrade stores a trade, and has its day's root signed.
func sealedTrade(t *testing.T, agent harness.Agent) {
	t.Helper()
	session := e2e.Connect(t, agent.Client)
	stored := e2e.Call[ledger.RememberTradeOutput](t, session, "remember_trade", e2e.PlainTrade(5))
	day := e2e.Call[tradememory.TradeVerdict](t, session, "verify_audit_hash", ledger.TradeRef{TradeID: stored.TradeID}).ChainEntry.ChainedAt
	e2e.Call[harness.None](t, session, "get_daily_root", trail.DailyRootInput{Date: day.Format(time.DateOnly), Rebuild: true})
}

func TestARunningServersBackupIsRestoredElsewhereWithItsKeys(t *testing.T) {
	t.Parallel()
	const former = "the first secret of this server"
	folder := t.TempDir()
	here, elsewhere := filepath.Join(folder, "here"), filepath.Join(folder, "elsewhere")
	server := e2e.Serve(t, harness.Options{DataDir: here, Env: []string{"BALLAST_SECRET=" + former}})
	owner := e2e.NewTeam(t, server)
	sealedTrade(t, e2e.NewAgent(t, owner))
	require.NoError(t, server.Stop())

	rotated := []string{"BALLAST_RETIRED_SECRET=" + former, "BALLAST_OFFLINE=true"}
	server = e2e.Serve(t, harness.Options{DataDir: here, Env: rotated})
	owner, err := server.SignIn(t.Context(), harness.Account{Team: owner.Team, Email: owner.Email, Password: owner.Password})
	require.NoError(t, err)
	agent := e2e.NewAgent(t, owner)
	sealedTrade(t, agent)
	e2e.Shell{T: t, Folder: folder, Env: []string{"BALLAST_URL=" + server.URL, "BALLAST_TOKEN=" + owner.Token}}.Exits(0, "export", "--out", "before.zip")
	state := e2e.REST[ledger.StateOutput](t, agent.Client, http.MethodGet, "state", nil)

	operator, stranger := e2e.Shell{T: t, Folder: folder, Env: []string{"BALLAST_OFFLINE=true"}}, e2e.Shell{T: t, Folder: folder, Env: []string{"BALLAST_OFFLINE=true", "BALLAST_SECRET=some other server's secret"}}
	assert.Contains(t, stranger.Exits(2, "backup", "--data-dir", here), "no server has used this secret")
	assert.Contains(t, operator.Exits(0, "backup", "--data-dir", here), "warning: the backup lacks the secret of the signing key 1-")
	assert.NotContains(t, e2e.Shell{T: t, Folder: folder, Env: rotated}.Exits(0, "backup", "--data-dir", here, "--out", "backup.zip"), "warning")
	assert.Contains(t, operator.Exits(2, "restore", "backup.zip", "--data-dir", here), "the database is not empty")
	assert.Contains(t, stranger.Exits(2, "restore", "backup.zip", "--data-dir", elsewhere), "the secret here is not the backup's")
	assert.Contains(t, operator.Exits(2, "restore", "before.zip", "--data-dir", elsewhere), "not a backup of Ballast")
	assert.NoDirExists(t, elsewhere)
	require.NoError(t, server.Stop())

	// With the server stopped, and through a pipe.
	piped, err := e2e.Binary.Command(rotated, "backup", "--data-dir", here, "--out", "-").Output()
	require.NoError(t, err)
	restore := e2e.Binary.Command(nil, "restore", "-", "--offline", "--data-dir", elsewhere)
	restore.Stdin = bytes.NewReader(piped)
	printed, err := restore.CombinedOutput()
	require.NoError(t, err, "%s", printed)
	assert.NotContains(t, string(printed), former)
	info, err := os.Stat(filepath.Join(elsewhere, "secret"))
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())

	server = e2e.Serve(t, harness.Options{DataDir: elsewhere})
	assert.Equal(t, state, e2e.REST[ledger.StateOutput](t, agent.On(server), http.MethodGet, "state", nil), "read with the old token")
	e2e.REST[harness.None](t, agent.On(server), http.MethodPost, "trades", e2e.PlainTrade(9))
	chain := e2e.REST[trail.ChainVerdict](t, agent.On(server), http.MethodGet, "audit/verification", nil)
	assert.True(t, chain.Verified, chain.Reason)
	assert.GreaterOrEqual(t, chain.CheckpointsChecked, 2, "one under each secret")
	auditor := e2e.Shell{T: t, Folder: folder, Env: []string{"BALLAST_URL=" + server.URL, "BALLAST_TOKEN=" + owner.Token}}
	auditor.Exits(0, "export", "--out", "after.zip")
	auditor.Exits(0, "verify", "after.zip", "--checkpoint", "before.zip")
}

func TestBackupCreatesNothingInAFolderThatNoServerHasUsed(t *testing.T) {
	t.Parallel()
	operator := e2e.Shell{T: t, Folder: t.TempDir(), Env: []string{"BALLAST_OFFLINE=true", "BALLAST_DATA_DIR=data"}}
	assert.Contains(t, operator.Exits(2, "backup"), "data holds no database")
	assert.NoDirExists(t, filepath.Join(operator.Folder, "data"))

	migrations, err := filepath.Glob("../../migrations/*.sql")
	require.NoError(t, err)
	last, _, _ := strings.Cut(strings.TrimLeft(filepath.Base(migrations[len(migrations)-1]), "0"), "_")
	assert.Contains(t, operator.Exits(0, "version"), "\nschema "+last+", ")
	require.NoError(t, os.Mkdir(filepath.Join(operator.Folder, "data"), 0o700))
	assert.Equal(t, "Migrated the schema from version 0 to "+last+".\n", operator.Exits(0, "migrate"))
	assert.Equal(t, "The schema is already at version "+last+".\n", operator.Exits(0, "migrate"))

	assert.Contains(t, operator.Exits(2, "backup"), "data holds no secret")
	assert.NoFileExists(t, filepath.Join(operator.Folder, "data", "secret"))
}
