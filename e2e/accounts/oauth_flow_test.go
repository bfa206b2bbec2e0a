package accounts

import (
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/oauth"
	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/e2e/harness"
)

const (
	oauthCallback = "https://app.example.com/callback"
	// The verifier and its challenge are those of RFC 7636, appendix B.
	pkceVerifier  = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk"
	pkceChallenge = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM"
)

func fetchedAs[T any](t *testing.T, reply e2e.Fetched, status int) (value T) {
	t.Helper()
	require.Equal(t, status, reply.Status, reply.Body)
	require.NoError(t, json.Unmarshal([]byte(reply.Body), &value), reply.Body)
	return value
}

func registerClient(t *testing.T, server *harness.Server, metadata string) oauth.Registration {
	t.Helper()
	reply := e2e.Fetch(t, http.MethodPost, server.URL+"/oauth/register", metadata, "Content-Type", "application/json")
	return fetchedAs[oauth.Registration](t, reply, http.StatusCreated)
}

// authorizeURL is a good request, with changes given as names and values in turn.
func authorizeURL(person harness.Person, clientID string, changes ...string) string {
	query := url.Values{
		"response_type": {"code"}, "client_id": {clientID}, "resource": {person.MCPURL()},
		"code_challenge": {pkceChallenge}, "code_challenge_method": {"S256"},
	}
	for pair := range slices.Chunk(changes, 2) {
		query.Set(pair[0], pair[1])
	}
	return person.URL + "/oauth/authorize?" + query.Encode()
}

func fetchSignedIn(t *testing.T, person harness.Person, method, address, form string) e2e.Fetched {
	t.Helper()
	return e2e.Fetch(t, method, address, form, "Cookie", "ballast_session="+person.Token)
}

var csrfField = regexp.MustCompile(`name="_csrf" value="([^"]+)"`)

// sendConsent opens the consent page and sends its form, with the scopes ticked.
func sendConsent(t *testing.T, person harness.Person, address string, scopes ...string) e2e.Fetched {
	t.Helper()
	page := fetchSignedIn(t, person, http.MethodGet, address, "")
	require.Equal(t, http.StatusOK, page.Status, page.Body)
	form := url.Values{"_csrf": {csrfField.FindStringSubmatch(page.Body)[1]}, "scopes": scopes}
	return fetchSignedIn(t, person, http.MethodPost, address, form.Encode())
}

// allow consents, and returns the address that a browser would then open.
func allow(t *testing.T, person harness.Person, address string, scopes ...string) string {
	t.Helper()
	reply := sendConsent(t, person, address, scopes...)
	back, ok := strings.CutPrefix(reply.Header.Get("Refresh"), "0; url=")
	require.True(t, ok, reply.Body)
	return back
}

// redemption is the token request for the code in an answer.
func redemption(t *testing.T, answer string) url.Values {
	t.Helper()
	address, err := url.Parse(answer)
	require.NoError(t, err)
	return url.Values{"grant_type": {"authorization_code"}, "code": {address.Query().Get("code")}, "code_verifier": {pkceVerifier}}
}

func callToolOverHTTP(t *testing.T, endpoint, bearer, tool string) e2e.Fetched {
	t.Helper()
	return e2e.Fetch(t, http.MethodPost, endpoint, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"`+tool+`"}}`,
		"Content-Type", "application/json", "Accept", "application/json, text/event-stream", "Authorization", "Bearer "+bearer)
}
