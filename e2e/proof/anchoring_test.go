package proof

import (
	"encoding/hex"
	"net/http"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/tradememory"
	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/e2e/harness"
	"github.com/ballast-desk/ballast/infra/tsa/tsatest"
)

func TestAnAgentAnchorsItsTradeAndTheProofOutlivesANewSecret(t *testing.T) {
	t.Parallel()
	const oldSecret, newSecret = "the first secret of this server", "the second secret of this server"
	identity := tsatest.NewIdentity(t, nil)
	options := harness.Options{
		DataDir: filepath.Join(t.TempDir(), "data"),
		Flags:   []string{"--tsa-url", tsatest.StartOpenSSL(t, identity, "sha256"), "--tsa-roots", identity.RootsFile},
		Env:     []string{"BALLAST_SECRET=" + oldSecret},
	}
	server := e2e.Serve(t, options)
	owner := e2e.NewTeam(t, server)
	session := e2e.Connect(t, e2e.NewAgent(t, owner).Client)

	stored := e2e.Call[ledger.RememberTradeOutput](t, session, "remember_trade", e2e.PlainTrade(5))
	ref := ledger.TradeRef{TradeID: stored.TradeID}
	entry := e2e.Call[tradememory.TradeVerdict](t, session, "verify_audit_hash", ref).ChainEntry
	require.Equal(t, stored.DataHash, entry.DataHash)
	root := e2e.Call[tradememory.DailyRoot](t, session, "get_daily_root", trail.DailyRootInput{
		Date: entry.ChainedAt.Format(time.DateOnly), Rebuild: true, RequestTSA: new(true), IncludeToken: true,
	})
	require.True(t, root.Verified && root.HasTSAToken, root.TSAError)
	digest, err := hex.DecodeString(root.RootHash)
	require.NoError(t, err)
	assert.True(t, identity.OpenSSLAccepts(t, root.TSATokenB64, digest))
	require.NoError(t, server.Stop())

	options.Env = []string{"BALLAST_SECRET=" + newSecret, "BALLAST_RETIRED_SECRET_2026=" + oldSecret, "BALLAST_SIGNING_KEY=2"}
	server = e2e.Serve(t, options)
	owner, err = server.SignIn(t.Context(), harness.Account{Team: owner.Team, Email: owner.Email, Password: owner.Password})
	require.NoError(t, err)
	chain := e2e.Call[trail.ChainVerdict](t, e2e.Connect(t, e2e.NewAgent(t, owner).Client), "verify_audit_chain", harness.None{})
	assert.True(t, chain.Verified)
	assert.Equal(t, stored.Seq, chain.TimestampedThrough)

	keys := e2e.REST[trail.KeyList](t, harness.Client{URL: server.URL}, http.MethodGet, "/api/v1/signing-keys", nil).Keys
	require.Len(t, keys, 2)
	assert.Equal(t, root.Checkpoint.KeyID, keys[0].KeyID)
	assert.True(t, keys[0].Trusted && !keys[0].Current && keys[1].Current)
	assert.Regexp(t, "^2-", keys[1].KeyID)
}
