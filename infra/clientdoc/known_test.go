package clientdoc

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const claude = "https://claude.ai/oauth/mcp-oauth-client-metadata"

// answering returns a fetcher whose every connection goes to a site on loopback.
func answering(t *testing.T, status int, body string) *Fetcher {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}))
	t.Cleanup(server.Close)
	dialer := tls.Dialer{Config: server.Client().Transport.(*http.Transport).TLSClientConfig}
	return &Fetcher{patience: time.Minute, transport: &http.Transport{DialTLSContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return dialer.DialContext(ctx, network, server.Listener.Addr().String())
	}}}
}

func TestClaudeIsKnownWhenItsHostAnswersWithAChallenge(t *testing.T) {
	for address, want := range map[string][]string{
		claude: {"https://claude.ai/api/mcp/auth_callback"},
		"https://claude.ai/oauth/claude-code-client-metadata": {"http://localhost/callback", "http://127.0.0.1/callback"},
	} {
		for _, status := range []int{http.StatusForbidden, http.StatusServiceUnavailable, http.StatusOK} {
			body, _, err := answering(t, status, "<title>Just a moment...</title>").Fetch(t.Context(), address)
			require.NoError(t, err)
			var document struct {
				ID        string   `json:"client_id"`
				Redirects []string `json:"redirect_uris"`
			}
			require.NoError(t, json.Unmarshal(body, &document))
			assert.Equal(t, address, document.ID)
			assert.Equal(t, want, document.Redirects)
		}
	}
}

func TestTheBuiltInCopyOverrulesNeitherTheHostNorTheOperator(t *testing.T) {
	body, _, err := answering(t, http.StatusOK, `{"newer":true}`).Fetch(t.Context(), claude)
	require.NoError(t, err)
	assert.JSONEq(t, `{"newer":true}`, string(body))

	_, _, err = answering(t, http.StatusGone, "").Fetch(t.Context(), claude)
	require.ErrorIs(t, err, errWithdrawn)

	blocked := answering(t, http.StatusForbidden, "")
	_, _, err = blocked.Fetch(t.Context(), claude+"?other")
	require.ErrorContains(t, err, "answered 403")
	blocked.hosts = []string{"maker.example.com"}
	_, _, err = blocked.Fetch(t.Context(), claude)
	assert.ErrorContains(t, err, "--oauth-client-hosts")
}
