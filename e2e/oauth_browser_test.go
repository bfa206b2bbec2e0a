package e2e

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/modelcontextprotocol/go-sdk/auth"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/e2e/harness"
)

// connector is a client's site. Like many, its callback leads on to another origin.
type connector struct {
	url     string
	answers chan url.Values
}

func newConnector(t *testing.T) connector {
	page := func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!DOCTYPE html><link rel="icon" href="data:,"><p id="connector">The client's site</p>`)
	}
	onward := httptest.NewServer(http.HandlerFunc(page))
	t.Cleanup(onward.Close)
	c := connector{answers: make(chan url.Values, 1)}
	routes := http.NewServeMux()
	routes.HandleFunc("/", page)
	routes.HandleFunc("/callback", func(w http.ResponseWriter, r *http.Request) {
		c.answers <- r.URL.Query()
		http.Redirect(w, r, onward.URL, http.StatusFound)
	})
	site := httptest.NewServer(routes)
	t.Cleanup(site.Close)
	c.url = site.URL
	return c
}

// choose presses a button that leads back to the client, and returns what the client was told.
func (c connector) choose(b tab, button string) url.Values {
	b.t.Helper()
	inTab(b, chromedp.Click(`(//a|//button)[normalize-space()="`+button+`"]`))
	assert.Equal(b.t, "The client's site", b.text(`//*[@id="connector"]`))
	return <-c.answers
}

func TestAPersonSignsInAllowsTheGoSDKAndRevokesItOnTheAgentsPage(t *testing.T) {
	b, owner, site, axe := newTab(t), newTeam(t, shared), newConnector(t), loadAxe(t)
	rest[harness.None](t, owner.Client, http.MethodPost, "books", team.CreateBookInput{Name: "fx"})
	const name = "Scout <b>desk</b>"
	errAskedAgain := errors.New("the client asked for consent again")
	var asked bool
	consent := func(_ context.Context, request *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
		if asked {
			return nil, errAskedAgain
		}
		asked = true
		b.open(request.URL)
		b.fill("email", owner.Email, "password", owner.Password)
		b.press("Sign in")
		for _, shown := range []string{"Connect " + name, strings.TrimPrefix(site.url, "http://"), "your own computer", owner.Team} {
			assert.Contains(t, b.text("//main"), shown)
		}
		b.inspect("consent")
		if axe != "" {
			assert.Empty(t, inTab(b, chromedp.Evaluate[[]string](axe+runAxe, chromedp.EvalAwaitPromise)))
		}
		b.fill("book", "fx")
		inTab(b, chromedp.Click(`//input[@value="lab"]`))
		answer := site.choose(b, "Allow")
		return &auth.AuthorizationResult{Code: answer.Get("code"), State: answer.Get("state"), Iss: answer.Get("iss")}, nil
	}
	handler, err := auth.NewAuthorizationCodeHandler(&auth.AuthorizationCodeHandlerConfig{
		DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{
			Metadata: &oauthex.ClientRegistrationMetadata{ClientName: name, RedirectURIs: []string{site.url + "/callback"}},
		},
		AuthorizationCodeFetcher: consent,
	})
	require.NoError(t, err)
	client := sdk.NewClient(&sdk.Implementation{Name: harness.ClientName, Version: "1"}, nil)
	session, err := client.Connect(t.Context(), &sdk.StreamableClientTransport{Endpoint: owner.MCPURL(), OAuthHandler: handler}, nil)
	require.NoError(t, err)
	defer session.Close()
	call[harness.None](t, session, "get_agent_state", harness.None{})

	b.open(shared.URL + "/t/" + owner.Team + "/agents")
	for _, shown := range []string{name, "by OAuth, to 127.0.0.1:", "fx", "audit, constitution, gate, memory"} {
		assert.Contains(t, b.text("//tbody"), shown)
	}
	b.inspect("agents-grant")
	inTab(b, chromedp.Click(`//button[@type="button"][.="Revoke"]`))
	b.press("Revoke")
	_, err = harness.Call[harness.None](t.Context(), session, "get_agent_state", harness.None{})
	assert.ErrorIs(t, err, errAskedAgain)
}

func TestAPersonDeniesAClientThatAsksForMore(t *testing.T) {
	b, owner, site := newTab(t), newTeam(t, shared), newConnector(t)
	client := registerClient(t, shared, `{"redirect_uris": ["`+site.url+`/callback"]}`)
	b.signIn(owner)
	b.open(authorizeURL(owner, client.ClientID, "scope", "memory confirm", "state", "kept"))
	assert.Contains(t, b.text("//main"), "Confirm (asked for)")
	assert.Equal(t, []string{"memory"}, inTab(b, chromedp.Evaluate[[]string](`[...document.querySelectorAll("input:checked")].map(box => box.value)`)))

	answer := site.choose(b, "Deny")
	assert.Equal(t, []string{"access_denied", "kept", shared.URL}, []string{answer.Get("error"), answer.Get("state"), answer.Get("iss")})
	assert.Empty(t, rest[team.TokenList](t, owner.Client, http.MethodGet, "tokens", nil).Tokens)
}

func TestAClientsPageReadsTheEndpointsAndKeepsHoldOfItsPopup(t *testing.T) {
	b, owner, site := newTab(t), newTeam(t, shared), newConnector(t)
	b.open(site.url)
	// Both requests need a preflight.
	clientID := inTab(b, chromedp.Evaluate[string](fmt.Sprintf(`(async () => {
		const server = await (await fetch(%q, {headers: {"MCP-Protocol-Version": "2025-11-25"}})).json();
		const registered = await fetch(server.registration_endpoint, {method: "POST", headers: {"Content-Type": "application/json"}, body: %q});
		return (await registered.json()).client_id;
	})()`, shared.URL+"/.well-known/oauth-authorization-server", publicClient), chromedp.EvalAwaitPromise))

	// Any page on the way that had an opener policy would make the popup look closed to its opener.
	address := authorizeURL(owner, clientID)
	toSignIn := fetch(t, http.MethodGet, address, "")
	signIn := fetch(t, http.MethodGet, shared.URL+toSignIn.header.Get("Location"), "")
	for _, step := range []fetched{toSignIn, signIn, fetchSignedIn(t, owner, http.MethodGet, address, ""), sendConsent(t, owner, address, "memory")} {
		assert.Less(t, step.status, http.StatusBadRequest)
		assert.Empty(t, step.header.Get("Cross-Origin-Opener-Policy"))
	}
	assert.Equal(t, "same-origin", fetchSignedIn(t, owner, http.MethodGet, shared.URL+"/t/"+owner.Team+"/agents", "").header.Get("Cross-Origin-Opener-Policy"))
}
