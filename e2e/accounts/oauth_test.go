package accounts

import (
	"encoding/base64"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/oauth"
	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/e2e/harness"
)

const publicClient = `{"client_name": "Scout", "redirect_uris": ["` + oauthCallback + `"], "token_endpoint_auth_method": "none"}`

func TestDiscoveryLeadsToTheServerAndIsTheSameForATeamThatDoesNotExist(t *testing.T) {
	for _, slug := range []string{e2e.NewTeam(t, e2e.Shared).Team, "no-such-team"} {
		endpoint, metadata := e2e.Shared.URL+"/t/"+slug+"/mcp", e2e.Shared.URL+"/.well-known/oauth-protected-resource/t/"+slug+"/mcp"
		challenge := `Bearer resource_metadata="` + metadata + `", scope="memory gate constitution lab audit"`
		for bearer, want := range map[string]string{"": challenge, "stale": challenge + `, error="invalid_token"`} {
			refused := callToolOverHTTP(t, endpoint, bearer, "get_agent_state")
			assert.Equal(t, http.StatusUnauthorized, refused.Status)
			assert.Equal(t, want, refused.Header.Get("WWW-Authenticate"))
		}
		assert.JSONEq(t, `{
			"resource": "`+endpoint+`", "resource_name": "Ballast", "authorization_servers": ["`+e2e.Shared.URL+`"],
			"scopes_supported": ["memory", "gate", "constitution", "lab", "audit"], "bearer_methods_supported": ["header"]}`,
			e2e.Fetch(t, http.MethodGet, metadata, "").Body)
	}
	assert.Equal(t, http.StatusNotFound, e2e.Fetch(t, http.MethodGet, e2e.Shared.URL+"/.well-known/oauth-protected-resource", "").Status)

	assert.JSONEq(t, strings.ReplaceAll(`{
		"issuer": "URL", "authorization_endpoint": "URL/oauth/authorize", "token_endpoint": "URL/oauth/token",
		"registration_endpoint": "URL/oauth/register", "revocation_endpoint": "URL/oauth/revoke",
		"scopes_supported": ["memory", "gate", "constitution", "lab", "audit", "confirm", "team"],
		"response_types_supported": ["code"], "response_modes_supported": ["query"],
		"grant_types_supported": ["authorization_code", "refresh_token"], "code_challenge_methods_supported": ["S256"],
		"token_endpoint_auth_methods_supported": ["none", "client_secret_basic", "client_secret_post"],
		"revocation_endpoint_auth_methods_supported": ["none", "client_secret_basic", "client_secret_post"],
		"authorization_response_iss_parameter_supported": true, "client_id_metadata_document_supported": false}`, "URL", e2e.Shared.URL),
		e2e.Fetch(t, http.MethodGet, e2e.Shared.URL+"/.well-known/oauth-authorization-server", "").Body)
}

func TestAClientRegistersIsAllowedCallsRefreshesAndRevokes(t *testing.T) {
	owner := e2e.NewTeam(t, e2e.Shared)
	client := registerClient(t, e2e.Shared, `{"redirect_uris": ["`+oauthCallback+`"]}`)
	basic := "Basic " + base64.StdEncoding.EncodeToString([]byte(client.ClientID+":"+client.Secret))
	// The query is the client's, so its book and scopes count for nothing.
	answer := allow(t, owner, authorizeURL(owner, client.ClientID, "book", "other", "scopes", "confirm"), "memory")

	reply := e2e.Fetch(t, http.MethodPost, e2e.Shared.URL+"/oauth/token", redemption(t, answer).Encode(), "Authorization", basic)
	tokens := fetchedAs[oauth.Tokens](t, reply, http.StatusOK)
	assert.Equal(t, []string{"no-store", "Bearer", "memory"}, []string{reply.Header.Get("Cache-Control"), tokens.TokenType, tokens.Scope})
	assert.Contains(t, callToolOverHTTP(t, owner.MCPURL(), tokens.AccessToken, "get_agent_state").Body, `"structuredContent"`)

	granted := harness.Client{URL: e2e.Shared.URL, Team: owner.Team, Token: tokens.AccessToken}
	assert.Equal(t, http.StatusUnauthorized, e2e.Refusal(t, granted, http.MethodGet, "trades", nil).Status, "REST is another audience")
	assert.Equal(t, http.StatusUnauthorized, callToolOverHTTP(t, e2e.NewTeam(t, e2e.Shared).MCPURL(), tokens.AccessToken, "get_agent_state").Status)

	beyond := callToolOverHTTP(t, owner.MCPURL(), tokens.AccessToken, "evolution_get_log")
	assert.Equal(t, http.StatusForbidden, beyond.Status)
	assert.Contains(t, beyond.Header.Get("WWW-Authenticate"), `/mcp", scope="lab memory", error="insufficient_scope"`)

	form := url.Values{"grant_type": {"refresh_token"}, "refresh_token": {tokens.RefreshToken}, "client_id": {client.ClientID}, "client_secret": {client.Secret}}
	next := fetchedAs[oauth.Tokens](t, e2e.Fetch(t, http.MethodPost, e2e.Shared.URL+"/oauth/token", form.Encode()), http.StatusOK)
	assert.Equal(t, http.StatusOK, callToolOverHTTP(t, owner.MCPURL(), next.AccessToken, "get_agent_state").Status)

	assert.Equal(t, http.StatusOK, e2e.Fetch(t, http.MethodPost, e2e.Shared.URL+"/oauth/revoke", "token="+next.RefreshToken, "Authorization", basic).Status)
	assert.Equal(t, http.StatusUnauthorized, callToolOverHTTP(t, owner.MCPURL(), next.AccessToken, "get_agent_state").Status)
	assert.True(t, e2e.Call[struct{ Verified bool }](t, e2e.Connect(t, owner.Client), "verify_audit_chain", harness.None{}).Verified)
	for _, secret := range []string{client.Secret, redemption(t, answer).Get("code"), tokens.RefreshToken, tokens.AccessToken} {
		assert.NotContains(t, e2e.Shared.Log(), secret)
	}
}

func TestAGrantIsNotToldToAskForAScopeThatWouldNotHelp(t *testing.T) {
	owner, client := e2e.NewTeam(t, e2e.Shared), registerClient(t, e2e.Shared, publicClient)
	_, request, _ := strings.Cut(authorizeURL(owner, client.ClientID), "?")
	grant := e2e.REST[oauth.NewGrant](t, owner.Client, http.MethodPost, "grants", map[string]string{"request": request, "scopes": `["lab"]`, "read_only": "true"})
	reply := e2e.Fetch(t, http.MethodPost, e2e.Shared.URL+"/oauth/token", redemption(t, grant.RedirectURL).Encode()+"&client_id="+client.ClientID)

	refused := callToolOverHTTP(t, owner.MCPURL(), fetchedAs[oauth.Tokens](t, reply, http.StatusOK).AccessToken, "remember_trade")
	assert.Equal(t, http.StatusOK, refused.Status)
	assert.Contains(t, refused.Body, `"isError":true`)
}

func TestTheOAuthEndpointsRefuseInTheProtocolsFormAndToAnyOrigin(t *testing.T) {
	id := "client_id=" + registerClient(t, e2e.Shared, publicClient).ClientID
	for _, test := range []struct {
		method, path, body string
		headers            []string
		status             int
		code               string
	}{
		{http.MethodGet, "/oauth/token", "", nil, 405, "invalid_request"},
		{http.MethodPost, "/oauth/token", "{}", []string{"Content-Type", "application/json"}, 400, "invalid_request"},
		{http.MethodPost, "/oauth/token", id + "&%zz", nil, 400, "invalid_request"},
		{http.MethodPost, "/oauth/token", id + "&grant_type=" + strings.Repeat("a", 16<<10), nil, 400, "invalid_request"},
		{http.MethodPost, "/oauth/token", id, []string{"Authorization", "Basic b3RoZXI6"}, 400, "invalid_request"},
		{http.MethodPost, "/oauth/token?" + id, "grant_type=password", nil, 401, "invalid_client"},
		{http.MethodPost, "/oauth/token", id + "&grant_type=password", nil, 400, "unsupported_grant_type"},
		{http.MethodPost, "/oauth/token", id + "&grant_type=refresh_token&refresh_token=x", nil, 400, "invalid_grant"},
		{http.MethodPost, "/oauth/revoke", "token=x", nil, 401, "invalid_client"},
		{http.MethodPost, "/oauth/register", "[]", nil, 400, "invalid_client_metadata"},
		{http.MethodPost, "/oauth/register", publicClient + strings.Repeat(" ", 5<<10), nil, 400, "invalid_client_metadata"},
		{http.MethodPost, "/oauth/register", "{}", nil, 400, "invalid_redirect_uri"},
	} {
		reply := e2e.Fetch(t, test.method, e2e.Shared.URL+test.path, test.body, test.headers...)
		assert.Equal(t, test.code, fetchedAs[oauth.Error](t, reply, test.status).Code, reply.Body)
		assert.Equal(t, "*", reply.Header.Get("Access-Control-Allow-Origin"))
		assert.Equal(t, test.status == http.StatusUnauthorized, reply.Header.Get("WWW-Authenticate") != "", reply.Body)
	}
}

func TestAFaultyRequestIsShownAndNeverRedirected(t *testing.T) {
	owner, id := e2e.NewTeam(t, e2e.Shared), registerClient(t, e2e.Shared, publicClient).ClientID
	for _, test := range []struct {
		name, value, shown string
		offersWayBack      bool
	}{
		{"client_id", "unknown", "does not know the client", false},
		{"client_id", "https://app.example.com/client.json", "offline", false},
		{"redirect_uri", oauthCallback + "/other", "not one that its client registered", false},
		{"code_challenge_method", "plain", "PKCE is required", true},
		{"resource", e2e.NewTeam(t, e2e.Shared).MCPURL(), "You are not in a team named", true},
		{"resource", e2e.Shared.URL + "/t/no-such-team/mcp", "You are not in a team named", true},
	} {
		address := authorizeURL(owner, id, test.name, test.value)
		require.True(t, strings.HasPrefix(e2e.Fetch(t, http.MethodGet, address, "").Header.Get("Location"), "/login?"), "a stranger only signs in")

		page := fetchSignedIn(t, owner, http.MethodGet, address, "")
		assert.Equal(t, http.StatusBadRequest, page.Status, test.value)
		assert.Empty(t, page.Header.Get("Location")+page.Header.Get("Refresh"), test.value)
		assert.Contains(t, page.Body, test.shown)
		assert.Equal(t, test.offersWayBack, strings.Contains(page.Body, `href="`+oauthCallback), test.value)
	}
}

func TestConsentNeedsThePagesOwnFormAndAScopeAndCannotBeFramed(t *testing.T) {
	owner := e2e.NewTeam(t, e2e.Shared)
	address := authorizeURL(owner, registerClient(t, e2e.Shared, publicClient).ClientID)
	assert.Contains(t, fetchSignedIn(t, owner, http.MethodGet, address, "").Header.Get("Content-Security-Policy"), "form-action 'self'; frame-ancestors 'none'")
	assert.Equal(t, http.StatusForbidden, fetchSignedIn(t, owner, http.MethodPost, address, "scopes=memory").Status)
	assert.Contains(t, sendConsent(t, owner, address).Body, "at least one box ticked")
	assert.Empty(t, e2e.REST[struct{ Tokens []harness.None }](t, owner.Client, http.MethodGet, "tokens", nil).Tokens)
}
