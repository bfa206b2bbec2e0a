package e2e

import (
	"encoding/hex"
	"net/http"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/e2e/harness"
	"github.com/ballast-desk/ballast/infra/tsa/tsatest"
)

// exerciseAudit checks a trade before and after its day has a root. The shared server has no authority.
func exerciseAudit(t *testing.T, c *strictClient) {
	stored := strictCall[memory.RememberTradeOutput](c, "remember_trade", plainTrade(5))
	ref := memory.TradeRef{TradeID: stored.MemoryID}
	require.NotEmpty(t, strictCall[trail.Export](c, "export_audit_trail", harness.None{}).Records)
	day := strictCall[trail.TradeVerdict](c, "verify_audit_hash", ref).ChainEntry.ChainedAt.Format(time.DateOnly)
	require.Nil(t, strictCall[trail.DailyRoot](c, "get_daily_root", trail.DailyRootInput{Date: "2020-01-01"}).StoredRoot)

	root := strictCall[trail.DailyRoot](c, "get_daily_root", trail.DailyRootInput{Date: day, Rebuild: true, RequestTSA: new(true)})
	require.Equal(t, "anchoring is off on this server", root.TSAError, "--offline drops the default authority")
	require.NotNil(t, strictCall[trail.TradeVerdict](c, "verify_audit_hash", ref).Events[0].Checkpoint)
	require.True(t, strictCall[trail.ChainVerdict](c, "verify_audit_chain", harness.None{}).Verified)
	require.False(t, strictCall[trail.ChainVerdict](c, "verify_audit_chain", trail.ChainRange{FromSeq: 1 << 40}).Verified)
}

func TestAnAgentAnchorsItsTradeAndTheProofOutlivesANewSecret(t *testing.T) {
	t.Parallel()
	const oldSecret, newSecret = "the first secret of this server", "the second secret of this server"
	identity := tsatest.NewIdentity(t, nil)
	options := harness.Options{
		DataDir: filepath.Join(t.TempDir(), "data"),
		Flags:   []string{"--tsa-url", tsatest.StartOpenSSL(t, identity, "sha256"), "--tsa-roots", identity.RootsFile},
		Env:     []string{"BALLAST_SECRET=" + oldSecret},
	}
	server := serve(t, options)
	owner := newTeam(t, server)
	session := connect(t, newAgent(t, owner).Client)

	stored := call[memory.RememberTradeOutput](t, session, "remember_trade", plainTrade(5))
	ref := memory.TradeRef{TradeID: stored.MemoryID}
	entry := call[trail.TradeVerdict](t, session, "verify_audit_hash", ref).ChainEntry
	require.Equal(t, stored.DataHash, entry.DataHash)
	root := call[trail.DailyRoot](t, session, "get_daily_root", trail.DailyRootInput{
		Date: entry.ChainedAt.Format(time.DateOnly), Rebuild: true, RequestTSA: new(true), IncludeToken: true,
	})
	require.True(t, root.Verified && root.HasTSAToken, root.TSAError)
	digest, err := hex.DecodeString(root.RootHash)
	require.NoError(t, err)
	assert.True(t, identity.OpenSSLAccepts(t, root.TSATokenB64, digest))
	require.NoError(t, server.Stop())

	options.Env = []string{"BALLAST_SECRET=" + newSecret, "BALLAST_RETIRED_SECRET_2026=" + oldSecret, "BALLAST_SIGNING_KEY=2"}
	server = serve(t, options)
	owner, err = server.SignIn(t.Context(), harness.Account{Team: owner.Team, Email: owner.Email, Password: owner.Password})
	require.NoError(t, err)
	chain := call[trail.ChainVerdict](t, connect(t, newAgent(t, owner).Client), "verify_audit_chain", harness.None{})
	assert.True(t, chain.Verified)
	assert.Equal(t, stored.Seq, chain.TimestampedThrough)

	keys := rest[trail.KeyList](t, harness.Client{URL: server.URL}, http.MethodGet, "/api/v1/signing-keys", nil).Keys
	require.Len(t, keys, 2)
	assert.Equal(t, root.Checkpoint.KeyID, keys[0].KeyID)
	assert.True(t, keys[0].Trusted && !keys[0].Current && keys[1].Current)
	assert.Regexp(t, "^2-", keys[1].KeyID)
}
