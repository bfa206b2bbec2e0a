package oauth_test

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/oauth"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
)

func TestAGrantIsAListedAgentWithTheBookAndScopesThatThePersonChose(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	require.Empty(t, codeOf(team.CreateBook.Call(t.Context(), d.Runner, d.Owner, team.CreateBookInput{Name: "fx"})))
	request := d.request("scope", "lab confirm offline_access")
	review, err := d.review(request)
	require.NoError(t, err)
	assert.Equal(t, []op.Scope{op.ScopeLab, op.ScopeConfirm}, review.Scopes)
	assert.Equal(t, []string{"Scout", "app.example.com", d.Owner.TeamSlug, ""}, []string{review.ClientName, review.RedirectHost, review.Team, review.Publisher})

	id, code := d.allow(d.Owner, oauth.CreateGrantInput{RequestInput: request, InBook: op.InBook{Book: "fx"}, Scopes: []op.Scope{op.ScopeMemory, op.ScopeGate}})
	tokens := d.must(d.redeem(code))
	assert.Equal(t, "gate memory", tokens.Scope)
	agent, err := d.agent(tokens)
	require.NoError(t, err)
	assert.Equal(t, []string{"agent", "fx", id, d.Owner.MemberID}, []string{string(agent.Kind), agent.BookName, agent.TokenID, agent.MemberID})
	assert.Equal(t, []op.Scope{op.ScopeGate, op.ScopeMemory}, agent.Scopes)

	list, err := team.ListTokens.Call(t.Context(), d.Runner, d.Owner, op.Paging{})
	require.NoError(t, err)
	require.Len(t, list.Tokens, 1)
	listed := list.Tokens[0]
	assert.Equal(t, []string{id, "Scout", d.client.ID, "app.example.com"}, []string{listed.ID, listed.Name, listed.ClientID, listed.RedirectHost})
}

func TestAGrantWhoseCodeWasNeverRedeemedIsListedAsExpired(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.connect()
	d.allow(d.Owner, oauth.CreateGrantInput{})
	listed := func(after time.Duration) (lines []string) {
		d.SetTime(start.Add(after))
		list, err := team.ListTokens.Call(t.Context(), d.Runner, d.Owner, op.Paging{})
		require.NoError(t, err)
		for _, token := range list.Tokens {
			lines = append(lines, token.Status+" "+token.ExpiresAt.Format(time.DateTime))
		}
		return lines
	}
	assert.Equal(t, []string{"active 2026-06-08 14:30:00", "active 2026-06-08 14:30:00"}, listed(4*time.Minute))
	assert.ElementsMatch(t, []string{"active 2026-06-08 14:30:00", "expired 2026-03-10 14:35:00"}, listed(5*time.Minute))
}

func TestAGrantNeverExceedsItsMembersRole(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	auditor := d.Member(op.Auditor)
	_, code := d.allow(auditor, oauth.CreateGrantInput{})
	agent, err := d.agent(d.must(d.redeem(code)))
	require.NoError(t, err)
	assert.True(t, agent.ReadOnly)
	assert.Equal(t, op.Auditor, agent.Role)

	in := oauth.CreateGrantInput{RequestInput: d.request(), Scopes: []op.Scope{op.ScopeConfirm}}
	assert.Equal(t, "forbidden", codeOf(oauth.CreateGrant.Call(t.Context(), d.Runner, auditor, in)))
	assert.Equal(t, "forbidden", codeOf(oauth.CreateGrant.Call(t.Context(), d.Runner, d.Agent(team.CreateTokenInput{}), in)), "an agent cannot consent")
	assert.Equal(t, "invalid_argument", codeOf(oauth.CreateGrant.Call(t.Context(), d.Runner, d.NewDesk(t).Owner, in)), "nor can another team")
}

func TestARedirectMatchesExactlyButForALoopbackPort(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.client = d.register("none", callback, "http://127.0.0.1/cb", "http://localhost:3000/local?x=1", "http://[::1]/six", "https://localhost:8443/tls")
	for redirect, allowed := range map[string]bool{
		callback:                          true,
		"http://127.0.0.1:51763/cb":       true,
		"http://localhost/local?x=1":      true,
		"http://localhost:4000/local?x=1": true,
		"http://[::1]:9/six":              true,

		"":                                     false,
		callback + "/":                         false,
		callback + "?next=1":                   false,
		callback + "#part":                     false,
		callback + "/../callback":              false,
		"https://APP.example.com/callback":     false,
		"https://app.example.com:443/callback": false,
		"http://app.example.com/callback":      false,
		"https://localhost:9443/tls":           false,
		"http://localhost:51763/cb":            false,
		"http://127.0.0.1:51763/cb/":           false,
		"http://localhost:3000/local":          false,
		"http://127.0.0.1:80@example.com/cb":   false,
		"http://127.0.0.1.example.com/cb":      false,
		"http://127.0.0.1:1/cb\n":              false,
	} {
		review, err := d.review(d.request("redirect_uri", redirect))
		if allowed {
			assert.NoError(t, err, redirect)
			assert.True(t, strings.HasPrefix(review.RefusalURL, redirect), review.RefusalURL)
			assert.Equal(t, redirect != callback, review.Loopback, redirect)
		} else {
			assert.ErrorContains(t, err, "redirect_uri", "%q", redirect)
		}
	}
}

func TestAClientThatAlsoListsItsOwnSchemeConnectsByLoopbackAndIsToldWhyNotByThat(t *testing.T) {
	t.Parallel()
	const ownScheme, loopback = "cursor://anysphere.cursor-mcp/oauth/callback", "http://localhost:8787/callback"
	d := newDesk(t)
	d.client = d.register("none", ownScheme, "https://www.cursor.com/agents/mcp/oauth/callback", loopback)
	_, code := d.allow(d.Owner, oauth.CreateGrantInput{RequestInput: d.request("redirect_uri", loopback)})
	assert.True(t, d.works(d.must(d.redeem(code, "redirect_uri", loopback))))

	_, err := d.review(d.request("redirect_uri", ownScheme))
	assert.ErrorContains(t, err, "give it a token from the Agents page")
}

func TestAnAnswerKeepsTheRedirectsQueryAndNamesTheStateAndTheIssuer(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.client = d.register("none", callback+"?tenant=a%20b")
	request := d.request("redirect_uri", "", "resource", strings.ToUpper(d.resource()))
	grant, err := oauth.CreateGrant.Call(t.Context(), d.Runner, d.Owner, oauth.CreateGrantInput{RequestInput: request})
	require.NoError(t, err)
	assert.Regexp(t, `^https://app\.example\.com/callback\?tenant=a%20b&code=[\w.]+&iss=http%3A%2F%2Fballast\.test&state=a\+b%26c$`, grant.RedirectURL)

	review, err := d.review(request)
	require.NoError(t, err)
	assert.Equal(t, url.Values{"tenant": {"a b"}, "error": {"access_denied"}, "iss": {issuer}, "state": {"a b&c"}},
		with(queryOf(t, review.RefusalURL), "error_description", ""))
}

func TestARequestWithNoTrustedRedirectGetsNoAddressToAnswerAt(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	for _, request := range []string{
		d.request("client_id", "").Request,
		d.request("client_id", op.NewID("client")).Request,
		d.request("client_id", "\x00\xff").Request,
		d.request().Request + "&redirect_uri=" + callback,
		d.request().Request + "&%zz",
	} {
		assert.Equal(t, "invalid_argument", codeOf(d.review(oauth.RequestInput{Request: request})), request)
	}
}

func TestAFaultyRequestCannotBeGrantedAndItsClientCanBeToldWhy(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	for request, want := range map[oauth.RequestInput]string{
		d.request("response_type", ""):                                           "invalid_request",
		d.request("response_type", "token"):                                      "unsupported_response_type",
		d.request("code_challenge", ""):                                          "invalid_request",
		d.request("code_challenge", challenge+"="):                               "invalid_request",
		d.request("code_challenge_method", ""):                                   "invalid_request",
		d.request("code_challenge_method", "plain"):                              "invalid_request",
		{Request: d.request().Request + "&state=again"}:                          "invalid_request",
		d.request("resource", ""):                                                "invalid_target",
		d.request("resource", issuer):                                            "invalid_target",
		d.request("resource", "/t/"+d.Owner.TeamSlug+"/mcp"):                     "invalid_target",
		d.request("resource", issuer+".example.com/t/"+d.Owner.TeamSlug+"/mcp"):  "invalid_target",
		d.request("resource", d.resource()+"#part"):                              "invalid_target",
		{Request: d.request().Request + "&resource=" + issuer + "/t/second/mcp"}: "invalid_target",
	} {
		review, err := d.review(request)
		require.NoError(t, err, request)
		assert.NotEmpty(t, review.Problem, request)
		assert.Equal(t, want, queryOf(t, review.RefusalURL).Get("error"), request)
		assert.Equal(t, "invalid_argument", codeOf(oauth.CreateGrant.Call(t.Context(), d.Runner, d.Owner, oauth.CreateGrantInput{RequestInput: request})), request)
	}
}
