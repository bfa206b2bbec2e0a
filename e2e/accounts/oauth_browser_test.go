package accounts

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
	"github.com/ballast-desk/ballast/e2e"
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
func (c connector) choose(b e2e.Tab, button string) url.Values {
	b.T.Helper()
	e2e.InTab(b, chromedp.Click(`(//a|//button)[normalize-space()="`+button+`"]`))
	assert.Equal(b.T, "The client's site", b.Text(`//*[@id="connector"]`))
	return <-c.answers
}

func TestAPersonSignsInAllowsTheGoSDKAndRevokesItOnTheAgentsPage(t *testing.T) {
	b, owner, site, axe := e2e.NewTab(t), e2e.NewTeam(t, e2e.Shared), newConnector(t), e2e.LoadAxe(t)
	e2e.REST[harness.None](t, owner.Client, http.MethodPost, "books", team.CreateBookInput{Name: "fx"})
	const name = "Scout <b>desk</b>"
	errAskedAgain := errors.New("the client asked for consent again")
	var asked bool
	consent := func(_ context.Context, request *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
		if asked {
			return nil, errAskedAgain
		}
		asked = true
		b.Open(request.URL)
		b.Fill("email", owner.Email, "password", owner.Password)
		b.Press("Sign in")
		for _, shown := range []string{"Connect " + name, strings.TrimPrefix(site.url, "http://"), "your own computer", owner.Team} {
			assert.Contains(t, b.Text("//main"), shown)
		}
		b.Inspect("consent")
		if axe != "" {
			assert.Empty(t, e2e.InTab(b, chromedp.Evaluate[[]string](axe+e2e.RunAxe, chromedp.EvalAwaitPromise)))
		}
		b.Fill("book", "fx")
		e2e.InTab(b, chromedp.Click(`//input[@value="lab"]`))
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
	e2e.Call[harness.None](t, session, "get_agent_state", harness.None{})

	b.Open(e2e.Shared.URL + "/t/" + owner.Team + "/agents")
	for _, shown := range []string{name, "by OAuth, to 127.0.0.1:", "fx", "audit, constitution, gate, memory"} {
		assert.Contains(t, b.Text("//tbody"), shown)
	}
	b.Inspect("agents-grant")
	e2e.InTab(b, chromedp.Click(`//button[@type="button"][.="Revoke"]`))
	b.Press("Revoke")
	_, err = harness.Call[harness.None](t.Context(), session, "get_agent_state", harness.None{})
	assert.ErrorIs(t, err, errAskedAgain)
}

func TestAPersonDeniesAClientThatAsksForMore(t *testing.T) {
	b, owner, site := e2e.NewTab(t), e2e.NewTeam(t, e2e.Shared), newConnector(t)
	client := registerClient(t, e2e.Shared, `{"redirect_uris": ["`+site.url+`/callback"]}`)
	b.SignIn(owner)
	b.Open(authorizeURL(owner, client.ClientID, "scope", "memory confirm", "state", "kept"))
	assert.Contains(t, b.Text("//main"), "Confirm (asked for)")
	assert.Equal(t, []string{"memory"}, e2e.InTab(b, chromedp.Evaluate[[]string](`[...document.querySelectorAll("input:checked")].map(box => box.value)`)))

	answer := site.choose(b, "Deny")
	assert.Equal(t, []string{"access_denied", "kept", e2e.Shared.URL}, []string{answer.Get("error"), answer.Get("state"), answer.Get("iss")})
	assert.Empty(t, e2e.REST[team.TokenList](t, owner.Client, http.MethodGet, "tokens", nil).Tokens)
}

func TestAClientsPageReadsTheEndpointsAndKeepsHoldOfItsPopup(t *testing.T) {
	b, owner, site := e2e.NewTab(t), e2e.NewTeam(t, e2e.Shared), newConnector(t)
	b.Open(site.url)
	// Both requests need a preflight.
	clientID := e2e.InTab(b, chromedp.Evaluate[string](fmt.Sprintf(`(async () => {
		const server = await (await fetch(%q, {headers: {"MCP-Protocol-Version": "2025-11-25"}})).json();
		const registered = await fetch(server.registration_endpoint, {method: "POST", headers: {"Content-Type": "application/json"}, body: %q});
		return (await registered.json()).client_id;
	})()`, e2e.Shared.URL+"/.well-known/oauth-authorization-server", publicClient), chromedp.EvalAwaitPromise))

	// Any page on the way that had an opener policy would make the popup look closed to its opener.
	address := authorizeURL(owner, clientID)
	toSignIn := e2e.Fetch(t, http.MethodGet, address, "")
	signIn := e2e.Fetch(t, http.MethodGet, e2e.Shared.URL+toSignIn.Header.Get("Location"), "")
	for _, step := range []e2e.Fetched{toSignIn, signIn, fetchSignedIn(t, owner, http.MethodGet, address, ""), sendConsent(t, owner, address, "memory")} {
		assert.Less(t, step.Status, http.StatusBadRequest)
		assert.Empty(t, step.Header.Get("Cross-Origin-Opener-Policy"))
	}
	assert.Equal(t, "same-origin", fetchSignedIn(t, owner, http.MethodGet, e2e.Shared.URL+"/t/"+owner.Team+"/agents", "").Header.Get("Cross-Origin-Opener-Policy"))
}
