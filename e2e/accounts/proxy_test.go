package accounts

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"
)

// proxyTo relays requests to a server, and reads each one whole before it sends it on.
//
// A proxy that streams the request races with itself. Its server closes the request's body when the reply
// begins, and its transport reads that body once more after the last byte. If the read comes second, it
// fails, and the transport closes the connection in the middle of the reply.
func proxyTo(t *testing.T, serverURL string, transport http.RoundTripper) http.Handler {
	t.Helper()
	target, err := url.Parse(serverURL)
	require.NoError(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport = transport
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		r = r.Clone(r.Context())
		r.Body = io.NopCloser(bytes.NewReader(body))
		proxy.ServeHTTP(w, r)
	})
}
