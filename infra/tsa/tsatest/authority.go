// Package tsatest is an RFC 3161 timestamp authority on loopback, for tests.
package tsatest

import (
	"crypto"
	"crypto/x509"
	"encoding/asn1"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/digitorus/timestamp"
	"github.com/stretchr/testify/require"
)

// Authority answers timestamp requests until the test ends.
type Authority struct {
	// URL is for --tsa-url, and the Identity's RootsFile for --tsa-roots.
	URL string
	Identity
	// Down makes it answer 503.
	Down atomic.Bool
	// Requests counts the requests that it received.
	Requests atomic.Int64
}

// Start runs an authority with a root of its own, on the real clock.
func Start(t testing.TB) *Authority {
	t.Helper()
	authority := &Authority{Identity: NewIdentity(t, nil)}
	server := httptest.NewServer(authority)
	t.Cleanup(server.Close)
	authority.URL = server.URL
	return authority
}

// Token is the response that the authority would give for a SHA-256 digest at the given time.
func (a *Authority) Token(t testing.TB, digest []byte, at time.Time) []byte {
	t.Helper()
	token, err := a.reply(&timestamp.Request{HashAlgorithm: crypto.SHA256, HashedMessage: digest, Certificates: true}, at)
	require.NoError(t, err)
	return token
}

func (a *Authority) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	a.Requests.Add(1)
	if a.Down.Load() {
		http.Error(w, "down", http.StatusServiceUnavailable)
		return
	}
	query, _ := io.ReadAll(r.Body) // a short read fails to parse
	request, err := timestamp.ParseRequest(query)
	if err != nil || r.Header.Get("Content-Type") != "application/timestamp-query" {
		http.Error(w, "not a timestamp query", http.StatusBadRequest)
		return
	}
	token, err := a.reply(request, time.Now())
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/timestamp-reply")
	_, _ = w.Write(token)
}

func (a *Authority) reply(request *timestamp.Request, at time.Time) ([]byte, error) {
	stamp := timestamp.Timestamp{
		HashAlgorithm: request.HashAlgorithm, HashedMessage: request.HashedMessage, Nonce: request.Nonce,
		Time: at.UTC(), Policy: asn1.ObjectIdentifier{1, 2, 3, 4, 1}, AddTSACertificate: request.Certificates,
	}
	return stamp.CreateResponseWithOpts(a.Certificate, a.Key, crypto.SHA256)
}

// Roots holds the authority's root alone.
func (i Identity) Roots() *x509.CertPool {
	roots := x509.NewCertPool()
	roots.AddCert(i.Root)
	return roots
}
