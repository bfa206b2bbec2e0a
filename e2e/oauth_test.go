package e2e

import (
	"encoding/base64"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/oauth"
	"github.com/ballast-desk/ballast/e2e/harness"
)

const publicClient = `{"client_name": "Scout", "redirect_uris": ["` + oauthCallback + `"], "token_endpoint_auth_method": "none"}`

func TestDiscoveryLeadsToTheServerAndIsTheSameForATeamThatDoesNotExist(t *testing.T) {
	for _, slug := range []string{newTeam(t, shared).Team, "no-such-team"} {
		endpoint, metadata := shared.URL+"/t/"+slug+"/mcp", shared.URL+"/.well-known/oauth-protected-resource/t/"+slug+"/mcp"
		challenge := `Bearer resource_metadata="` + metadata + `", scope="memory gate constitution lab audit"`
		for bearer, want := range map[string]string{"": challenge, "stale": challenge + `, error="invalid_token"`} {
			refused := callToolOverHTTP(t, endpoint, bearer, "get_agent_state")
			assert.Equal(t, http.StatusUnauthorized, refused.status)
			assert.Equal(t, want, refused.header.Get("WWW-Authenticate"))
		}
		assert.JSONEq(t, `{
			"resource": "`+endpoint+`", "resource_name": "Ballast", "authorization_servers": ["`+shared.URL+`"],
			"scopes_supported": ["memory", "gate", "constitution", "lab", "audit"], "bearer_methods_supported": ["header"]}`,
			fetch(t, http.MethodGet, metadata, "").body)
	}
	assert.Equal(t, http.StatusNotFound, fetch(t, http.MethodGet, shared.URL+"/.well-known/oauth-protected-resource", "").status)

	assert.JSONEq(t, strings.ReplaceAll(`{
		"issuer": "URL", "authorization_endpoint": "URL/oauth/authorize", "token_endpoint": "URL/oauth/token",
		"registration_endpoint": "URL/oauth/register", "revocation_endpoint": "URL/oauth/revoke",
		"scopes_supported": ["memory", "gate", "constitution", "lab", "audit", "confirm", "team"],
		"response_types_supported": ["code"], "response_modes_supported": ["query"],
		"grant_types_supported": ["authorization_code", "refresh_token"], "code_challenge_methods_supported": ["S256"],
		"token_endpoint_auth_methods_supported": ["none", "client_secret_basic", "client_secret_post"],
		"revocation_endpoint_auth_methods_supported": ["none", "client_secret_basic", "client_secret_post"],
		"authorization_response_iss_parameter_supported": true, "client_id_metadata_document_supported": false}`, "URL", shared.URL),
		fetch(t, http.MethodGet, shared.URL+"/.well-known/oauth-authorization-server", "").body)
}

func TestAClientRegistersIsAllowedCallsRefreshesAndRevokes(t *testing.T) {
	owner := newTeam(t, shared)
	client := registerClient(t, shared, `{"redirect_uris": ["`+oauthCallback+`"]}`)
	basic := "Basic " + base64.StdEncoding.EncodeToString([]byte(client.ClientID+":"+client.Secret))
	// The query is the client's, so its book and scopes count for nothing.
	answer := allow(t, owner, authorizeURL(owner, client.ClientID, "book", "other", "scopes", "confirm"), "memory")

	reply := fetch(t, http.MethodPost, shared.URL+"/oauth/token", redemption(t, answer).Encode(), "Authorization", basic)
	tokens := fetchedAs[oauth.Tokens](t, reply, http.StatusOK)
	assert.Equal(t, []string{"no-store", "Bearer", "memory"}, []string{reply.header.Get("Cache-Control"), tokens.TokenType, tokens.Scope})
	assert.Contains(t, callToolOverHTTP(t, owner.MCPURL(), tokens.AccessToken, "get_agent_state").body, `"structuredContent"`)

	granted := harness.Client{URL: shared.URL, Team: owner.Team, Token: tokens.AccessToken}
	assert.Equal(t, http.StatusUnauthorized, refusal(t, granted, http.MethodGet, "trades", nil).Status, "REST is another audience")
	assert.Equal(t, http.StatusUnauthorized, callToolOverHTTP(t, newTeam(t, shared).MCPURL(), tokens.AccessToken, "get_agent_state").status)

	beyond := callToolOverHTTP(t, owner.MCPURL(), tokens.AccessToken, "evolution_get_log")
	assert.Equal(t, http.StatusForbidden, beyond.status)
	assert.Contains(t, beyond.header.Get("WWW-Authenticate"), `/mcp", scope="lab memory", error="insufficient_scope"`)

	form := url.Values{"grant_type": {"refresh_token"}, "refresh_token": {tokens.RefreshToken}, "client_id": {client.ClientID}, "client_secret": {client.Secret}}
	next := fetchedAs[oauth.Tokens](t, fetch(t, http.MethodPost, shared.URL+"/oauth/token", form.Encode()), http.StatusOK)
	assert.Equal(t, http.StatusOK, callToolOverHTTP(t, owner.MCPURL(), next.AccessToken, "get_agent_state").status)

	assert.Equal(t, http.StatusOK, fetch(t, http.MethodPost, shared.URL+"/oauth/revoke", "token="+next.RefreshToken, "Authorization", basic).status)
	assert.Equal(t, http.StatusUnauthorized, callToolOverHTTP(t, owner.MCPURL(), next.AccessToken, "get_agent_state").status)
	assert.True(t, call[struct{ Verified bool }](t, connect(t, owner.Client), "verify_audit_chain", harness.None{}).Verified)
	for _, secret := range []string{client.Secret, redemption(t, answer).Get("code"), tokens.RefreshToken, tokens.AccessToken} {
		assert.NotContains(t, shared.Log(), secret)
	}
}

func TestAGrantIsNotToldToAskForAScopeThatWouldNotHelp(t *testing.T) {
	owner, client := newTeam(t, shared), registerClient(t, shared, publicClient)
	_, request, _ := strings.Cut(authorizeURL(owner, client.ClientID), "?")
	grant := rest[oauth.NewGrant](t, owner.Client, http.MethodPost, "grants", map[string]string{"request": request, "scopes": `["lab"]`, "read_only": "true"})
	reply := fetch(t, http.MethodPost, shared.URL+"/oauth/token", redemption(t, grant.RedirectURL).Encode()+"&client_id="+client.ClientID)

	refused := callToolOverHTTP(t, owner.MCPURL(), fetchedAs[oauth.Tokens](t, reply, http.StatusOK).AccessToken, "remember_trade")
	assert.Equal(t, http.StatusOK, refused.status)
	assert.Contains(t, refused.body, `"isError":true`)
}

func TestTheOAuthEndpointsRefuseInTheProtocolsFormAndToAnyOrigin(t *testing.T) {
	id := "client_id=" + registerClient(t, shared, publicClient).ClientID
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
		reply := fetch(t, test.method, shared.URL+test.path, test.body, test.headers...)
		assert.Equal(t, test.code, fetchedAs[oauth.Error](t, reply, test.status).Code, reply.body)
		assert.Equal(t, "*", reply.header.Get("Access-Control-Allow-Origin"))
		assert.Equal(t, test.status == http.StatusUnauthorized, reply.header.Get("WWW-Authenticate") != "", reply.body)
	}
}

func TestAFaultyRequestIsShownAndNeverRedirected(t *testing.T) {
	owner, id := newTeam(t, shared), registerClient(t, shared, publicClient).ClientID
	for _, test := range []struct {
		name, value, shown string
		offersWayBack      bool
	}{
		{"client_id", "unknown", "does not know the client", false},
		{"client_id", "https://app.example.com/client.json", "offline", false},
		{"redirect_uri", oauthCallback + "/other", "not one that its client registered", false},
		{"code_challenge_method", "plain", "PKCE is required", true},
		{"resource", newTeam(t, shared).MCPURL(), "You are not in a team named", true},
		{"resource", shared.URL + "/t/no-such-team/mcp", "You are not in a team named", true},
	} {
		address := authorizeURL(owner, id, test.name, test.value)
		require.True(t, strings.HasPrefix(fetch(t, http.MethodGet, address, "").header.Get("Location"), "/login?"), "a stranger only signs in")

		page := fetchSignedIn(t, owner, http.MethodGet, address, "")
		assert.Equal(t, http.StatusBadRequest, page.status, test.value)
		assert.Empty(t, page.header.Get("Location")+page.header.Get("Refresh"), test.value)
		assert.Contains(t, page.body, test.shown)
		assert.Equal(t, test.offersWayBack, strings.Contains(page.body, `href="`+oauthCallback), test.value)
	}
}

func TestConsentNeedsThePagesOwnFormAndAScopeAndCannotBeFramed(t *testing.T) {
	owner := newTeam(t, shared)
	address := authorizeURL(owner, registerClient(t, shared, publicClient).ClientID)
	assert.Contains(t, fetchSignedIn(t, owner, http.MethodGet, address, "").header.Get("Content-Security-Policy"), "form-action 'self'; frame-ancestors 'none'")
	assert.Equal(t, http.StatusForbidden, fetchSignedIn(t, owner, http.MethodPost, address, "scopes=memory").status)
	assert.Contains(t, sendConsent(t, owner, address).body, "at least one box ticked")
	assert.Empty(t, rest[struct{ Tokens []harness.None }](t, owner.Client, http.MethodGet, "tokens", nil).Tokens)
}
