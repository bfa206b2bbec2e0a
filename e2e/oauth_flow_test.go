package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/oauth"
	"github.com/ballast-desk/ballast/e2e/harness"
)

const (
	oauthCallback = "https://app.example.com/callback"
	// The verifier and its challenge are those of RFC 7636, appendix B.
	pkceVerifier  = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk"
	pkceChallenge = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM"
)

type fetched struct {
	status int
	header http.Header
	body   string
}

// fetch makes one request, and follows no redirect. The body is a form unless
// the headers, given as names and values in turn, say otherwise.
func fetch(t *testing.T, method, address, body string, headers ...string) fetched {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(body))
	require.NoError(t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return fetched{response.StatusCode, response.Header, string(text)}
}

func fetchedAs[T any](t *testing.T, reply fetched, status int) (value T) {
	t.Helper()
	require.Equal(t, status, reply.status, reply.body)
	require.NoError(t, json.Unmarshal([]byte(reply.body), &value), reply.body)
	return value
}

func registerClient(t *testing.T, server *harness.Server, metadata string) oauth.Registration {
	t.Helper()
	reply := fetch(t, http.MethodPost, server.URL+"/oauth/register", metadata, "Content-Type", "application/json")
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

func fetchSignedIn(t *testing.T, person harness.Person, method, address, form string) fetched {
	t.Helper()
	return fetch(t, method, address, form, "Cookie", "ballast_session="+person.Token)
}

var csrfField = regexp.MustCompile(`name="_csrf" value="([^"]+)"`)

// sendConsent opens the consent page and sends its form, with the scopes ticked.
func sendConsent(t *testing.T, person harness.Person, address string, scopes ...string) fetched {
	t.Helper()
	page := fetchSignedIn(t, person, http.MethodGet, address, "")
	require.Equal(t, http.StatusOK, page.status, page.body)
	form := url.Values{"_csrf": {csrfField.FindStringSubmatch(page.body)[1]}, "scopes": scopes}
	return fetchSignedIn(t, person, http.MethodPost, address, form.Encode())
}

// allow consents, and returns the address that a browser would then open.
func allow(t *testing.T, person harness.Person, address string, scopes ...string) string {
	t.Helper()
	reply := sendConsent(t, person, address, scopes...)
	back, ok := strings.CutPrefix(reply.header.Get("Refresh"), "0; url=")
	require.True(t, ok, reply.body)
	return back
}

// redemption is the token request for the code in an answer.
func redemption(t *testing.T, answer string) url.Values {
	t.Helper()
	address, err := url.Parse(answer)
	require.NoError(t, err)
	return url.Values{"grant_type": {"authorization_code"}, "code": {address.Query().Get("code")}, "code_verifier": {pkceVerifier}}
}

func callToolOverHTTP(t *testing.T, endpoint, bearer, tool string) fetched {
	t.Helper()
	return fetch(t, http.MethodPost, endpoint, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"`+tool+`"}}`,
		"Content-Type", "application/json", "Accept", "application/json, text/event-stream", "Authorization", "Bearer "+bearer)
}
