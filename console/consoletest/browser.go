package consoletest

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

// Browser keeps cookies, follows redirects and sends forms as they are drawn.
type Browser struct {
	*Desk
	Client http.Client
	Header http.Header
}

// Stranger returns a browser that is not signed in.
func (d *Desk) Stranger() *Browser {
	jar, err := cookiejar.New(nil)
	require.NoError(d.t, err)
	return &Browser{Desk: d, Client: http.Client{Jar: jar, Transport: d.Server.Client().Transport}, Header: http.Header{}}
}

// OwnerEmail is the address that the owner signs in with.
func (d *Desk) OwnerEmail() string { return d.Owner.TeamSlug + "@example.com" }

// SignIn returns a browser that is signed in as the owner.
func (d *Desk) SignIn() *Browser {
	b := d.Stranger()
	b.Get("/login").Send("/login", "email", d.OwnerEmail(), "password", pgtest.Password).MustBeOK()
	return b
}

// Guest joins through an invitation's link.
func (d *Desk) Guest(role op.Role) *Browser {
	invitation, err := team.CreateInvitation.Call(d.t.Context(), d.Runner, d.Owner, team.CreateInvitationInput{Role: role})
	require.NoError(d.t, err)
	b := d.Stranger()
	b.Get("/join?code="+invitation.Code).Send("/join", "email", pgtest.UniqueName()+"@example.com", "password", pgtest.Password).MustBeOK()
	return b
}

// Get opens an address.
func (b *Browser) Get(address string) Page { return b.Do(http.MethodGet, address, nil) }

// Do sends a request with a form, and follows its redirects.
func (b *Browser) Do(method, address string, form url.Values) Page {
	b.t.Helper()
	request, err := http.NewRequestWithContext(b.t.Context(), method, b.Server.URL+address, strings.NewReader(form.Encode()))
	require.NoError(b.t, err)
	request.Header = b.Header.Clone()
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := b.Client.Do(request)
	require.NoError(b.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(b.t, err)
	root, err := html.Parse(strings.NewReader(string(body)))
	require.NoError(b.t, err)
	return Page{b, response.StatusCode, response.Header, response.Request.URL.RequestURI(), string(body), root}
}

// Load sends a request as it is, and parses the page that answers it.
func (b *Browser) Load(request *http.Request) Page {
	b.t.Helper()
	response, err := b.Client.Do(request)
	require.NoError(b.t, err)
	defer response.Body.Close()
	source, err := io.ReadAll(response.Body)
	require.NoError(b.t, err)
	root, err := html.Parse(strings.NewReader(string(source)))
	require.NoError(b.t, err)
	return Page{b, response.StatusCode, response.Header, response.Request.URL.RequestURI(), string(source), root}
}

// SendUnheard sends a form whose answer never reaches the browser, as when a second press overtakes it.
func (p Page) SendUnheard(actionPart string, pairs ...string) Page {
	p.Browser.t.Helper()
	site, err := url.Parse(p.Browser.Server.URL)
	require.NoError(p.Browser.t, err)
	twin := p.Browser.Stranger()
	twin.Client.Jar.SetCookies(site, p.Browser.Client.Jar.Cookies(site))
	p.Browser = twin
	return p.Send(actionPart, pairs...).MustBeOK()
}
