package console_test

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"github.com/ballast-desk/ballast/console"
	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/limit"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/plan"
	"github.com/ballast-desk/ballast/domain/report"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// storageBytes is the limit that a desk shows. Nothing holds it to that.
const storageBytes = 10_000

// desk is a fresh team behind a running console.
type desk struct {
	*pgtest.Desk
	t      *testing.T
	server *httptest.Server
	trail  *trail.Service
	// home is the path of the team's pages.
	home string
}

func newDesk(t *testing.T, options ...func(*console.Config)) *desk {
	t.Helper()
	t.Parallel()
	memories := memory.NewService(postgres.Memory{}, postgres.Chain{})
	replica := pgtest.NewReplica(t, func(_ *team.Config, ports *team.Ports) { ports.Ledger = memories })
	memories.Register(replica.Runner)
	lessons := constitution.NewService(postgres.Constitution{})
	lessons.Register(replica.Runner)
	plans := plan.NewService(postgres.Plans{})
	plans.Register(replica.Runner)
	gate.NewService(gate.Ports{Store: postgres.Checks{}, Decisions: postgres.Memory{}, Memory: memories, Plans: plans, Lessons: lessons}).Register(replica.Runner)
	report.NewService(postgres.Reports{}).Register(replica.Runner)

	limit.NewService(limit.Ports{Store: postgres.Usage{}, Clock: replica.Clock}, limit.Limits{StorageBytes: storageBytes}, limit.Policy{}).Register(replica.Runner)

	proofs := newTrail(replica)
	addOverview(t, replica, memories, proofs)

	config := console.Config{Runner: replica.Runner, Auth: replica.Teams, PublicURL: "http://ballast.test", OpenSignup: true, Clock: replica.Clock}
	for _, option := range options {
		option(&config)
	}
	e := echo.New()
	console.Mount(e, config)
	d := &desk{Desk: replica.NewDesk(t), t: t, trail: proofs, server: httptest.NewUnstartedServer(e)}
	if strings.HasPrefix(config.PublicURL, "https") {
		d.server.StartTLS()
	} else {
		d.server.Start()
	}
	t.Cleanup(d.server.Close)
	d.home = "/t/" + d.Owner.TeamSlug
	return d
}

// browser keeps cookies, follows redirects and sends forms as they are drawn.
type browser struct {
	*desk
	client http.Client
	header http.Header
}

func (d *desk) stranger() *browser {
	jar, err := cookiejar.New(nil)
	require.NoError(d.t, err)
	return &browser{desk: d, client: http.Client{Jar: jar, Transport: d.server.Client().Transport}, header: http.Header{}}
}

func (d *desk) ownerEmail() string { return d.Owner.TeamSlug + "@example.com" }

func (d *desk) owner() *browser {
	b := d.stranger()
	b.get("/login").send("/login", "email", d.ownerEmail(), "password", pgtest.Password).mustBeOK()
	return b
}

// guest joins through an invitation's link.
func (d *desk) guest(role op.Role) *browser {
	invitation, err := team.CreateInvitation.Call(d.t.Context(), d.Runner, d.Owner, team.CreateInvitationInput{Role: role})
	require.NoError(d.t, err)
	b := d.stranger()
	b.get("/join?code="+invitation.Code).send("/join", "email", pgtest.UniqueName()+"@example.com", "password", pgtest.Password).mustBeOK()
	return b
}

// remember stores a trade as an agent would, with some arguments replaced.
func (d *desk) remember(pairs ...string) {
	d.t.Helper()
	arguments := with(with(url.Values{}, goldTrade...), pairs...)
	_, err := d.Runner.Invoke(d.t.Context(), d.Owner, memory.RememberTrade.Name, op.FormArgs(arguments))
	require.NoError(d.t, err)
}

var goldTrade = []string{
	"symbol", "XAUUSD", "direction", "long", "entry_price", "2650.5", "exit_price", "2662", "pnl", "115",
	"strategy_name", "Breakout", "market_context", "London open",
}

func (d *desk) events(eventType string) (n int) {
	for _, link := range d.Chain() {
		if link.Type == eventType {
			n++
		}
	}
	return n
}

func with(values url.Values, pairs ...string) url.Values {
	for pair := range slices.Chunk(pairs, 2) {
		values.Set(pair[0], pair[1])
	}
	return values
}

// page is where a request ended up.
type page struct {
	browser *browser
	status  int
	header  http.Header
	address string
	source  string
	root    *html.Node
}

func (b *browser) get(address string) page { return b.do(http.MethodGet, address, nil) }

func (b *browser) do(method, address string, form url.Values) page {
	b.t.Helper()
	request, err := http.NewRequestWithContext(b.t.Context(), method, b.server.URL+address, strings.NewReader(form.Encode()))
	require.NoError(b.t, err)
	request.Header = b.header.Clone()
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := b.client.Do(request)
	require.NoError(b.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(b.t, err)
	root, err := html.Parse(strings.NewReader(string(body)))
	require.NoError(b.t, err)
	return page{b, response.StatusCode, response.Header, response.Request.URL.RequestURI(), string(body), root}
}

func (p page) mustBeOK() page {
	p.browser.t.Helper()
	require.Equal(p.browser.t, http.StatusOK, p.status, p.text())
	return p
}

// form returns the first form whose action holds the text, with the values that a browser would send.
func (p page) form(actionPart string) (action string, values url.Values) {
	p.browser.t.Helper()
	forms := find(p.root, "form")
	i := slices.IndexFunc(forms, func(n *html.Node) bool { return strings.Contains(attribute(n, "action"), actionPart) })
	require.GreaterOrEqual(p.browser.t, i, 0, "no form for %s in: %s", actionPart, p.text())
	values = url.Values{}
	for _, n := range find(forms[i], "input") {
		if attribute(n, "type") != "checkbox" || has(n, "checked") {
			values.Add(attribute(n, "name"), attribute(n, "value"))
		}
	}
	for _, n := range find(forms[i], "textarea") {
		values.Set(attribute(n, "name"), strings.ReplaceAll(rawText(n), "\n", "\r\n"))
	}
	for _, n := range find(forms[i], "select") {
		options := find(n, "option")
		selected := slices.IndexFunc(options, func(o *html.Node) bool { return has(o, "selected") })
		values.Set(attribute(n, "name"), attribute(options[max(0, selected)], "value"))
	}
	return attribute(forms[i], "action"), values
}

// send fills some fields of a form in and sends it.
func (p page) send(actionPart string, pairs ...string) page {
	p.browser.t.Helper()
	action, values := p.form(actionPart)
	for pair := range slices.Chunk(pairs, 2) {
		require.Contains(p.browser.t, values, pair[0], "the form has no such field")
	}
	return p.browser.do(http.MethodPost, action, with(values, pairs...))
}

// follow takes the first link with the text.
func (p page) follow(text string) page {
	p.browser.t.Helper()
	links := find(p.root, "a")
	i := slices.IndexFunc(links, func(n *html.Node) bool { return strings.TrimSpace(rawText(n)) == text })
	require.GreaterOrEqual(p.browser.t, i, 0, "no link %q in: %s", text, p.text())
	return p.browser.get(attribute(links[i], "href"))
}

// problemAt is the message that an invalid field points to.
func (p page) problemAt(name string) string {
	for field := range p.root.Descendants() {
		if attribute(field, "name") != name || !has(field, "aria-invalid") {
			continue
		}
		for _, note := range find(p.root, "p") {
			if attribute(note, "id") == attribute(field, "aria-describedby") {
				return rawText(note)
			}
		}
	}
	return ""
}

func (p page) text() string { return strings.Join(strings.Fields(rawText(p.root)), " ") }

func find(root *html.Node, tag string) (found []*html.Node) {
	for n := range root.Descendants() {
		if n.Type == html.ElementNode && n.Data == tag {
			found = append(found, n)
		}
	}
	return found
}

func rawText(root *html.Node) string {
	var text strings.Builder
	for n := range root.Descendants() {
		if n.Type == html.TextNode {
			text.WriteString(n.Data)
		}
	}
	return text.String()
}

func has(n *html.Node, name string) bool {
	return slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name })
}

func attribute(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}
