package clientdoc

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/infra/dialguard"
)

// host is a client's site on loopback, with a fetcher whose address check admits it alone.
type host struct {
	*Fetcher
	url      string
	requests atomic.Int32
}

func newHost(t *testing.T, answer http.HandlerFunc) *host {
	h := &host{Fetcher: New()}
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.requests.Add(1)
		answer(w, r)
	}))
	t.Cleanup(server.Close)
	h.url, h.patience = server.URL+"/client.json", time.Minute
	h.transport.TLSClientConfig = server.Client().Transport.(*http.Transport).TLSClientConfig
	h.dialer.Control = func(_, address string, _ syscall.RawConn) error {
		if address != server.Listener.Addr().String() {
			return dialguard.ErrNotPublic
		}
		return nil
	}
	return h
}

func (h *host) fetch(t *testing.T) error {
	_, _, err := h.Fetch(t.Context(), h.url)
	return err
}

func serving(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }
}

func TestADocumentComesWithTheLifetimeThatItsHostGives(t *testing.T) {
	h := newHost(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", r.URL.RawQuery)
		serving("{}")(w, r)
	})
	for header, want := range map[string]time.Duration{"": 5 * time.Minute, "public,Max-Age=90": 90 * time.Second, "max-age=90,no-store": 0, "max-age=-1": 0} {
		document, freshFor, err := h.Fetch(t.Context(), h.url+"?"+header)
		require.NoError(t, err)
		assert.Equal(t, "{}", string(document))
		assert.Equal(t, want, freshFor, header)
	}
}

func TestADocumentMayHaveFiveKilobytes(t *testing.T) {
	assert.NoError(t, newHost(t, serving(strings.Repeat(" ", 5120))).fetch(t))
	assert.ErrorContains(t, newHost(t, serving(strings.Repeat(" ", 5121))).fetch(t), "longer than 5120 bytes")
}

func TestARedirectIsNotFollowed(t *testing.T) {
	h := newHost(t, http.RedirectHandler("/elsewhere", http.StatusFound).ServeHTTP)
	assert.ErrorContains(t, h.fetch(t), "answered 302")
	assert.EqualValues(t, 1, h.requests.Load())
}

func TestAHostThatStallsIsGivenUp(t *testing.T) {
	h := newHost(t, func(w http.ResponseWriter, r *http.Request) {
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	h.patience = 200 * time.Millisecond
	assert.ErrorContains(t, h.fetch(t), "did not answer in 200ms")
}

func TestNoRequestIsMadeOfAHostThatIsRefusedUnlistedOrUntrusted(t *testing.T) {
	h := newHost(t, serving("{}"))
	h.hosts = []string{"maker.example.com"}
	assert.ErrorContains(t, h.fetch(t), "--oauth-client-hosts")

	h.hosts, h.transport.TLSClientConfig = []string{"127.0.0.1"}, nil
	assert.ErrorContains(t, h.fetch(t), "valid certificate")

	h.dialer.Control = func(string, string, syscall.RawConn) error { return dialguard.ErrNotPublic }
	assert.ErrorContains(t, h.fetch(t), "no public address")
	assert.Zero(t, h.requests.Load())
}
