package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/e2e/harness"
)

// screen is a width and a colour scheme.
type screen struct {
	width  int64
	scheme string
}

var (
	roles = []op.Role{op.Owner, op.Admin, op.Trader, op.Auditor}
	// Each role has one screen in an empty team and the opposite one in a full team, so every page is seen on all four.
	screens = []screen{{390, "dark"}, {1440, "dark"}, {390, "light"}, {1440, "light"}}
)

// markup would be an element if any page took a user's text for HTML.
const markup = `<i id="injected">"'&`

func TestEveryPageOfAnEmptyTeamIsSoundForEachRole(t *testing.T) {
	owner := newTeam(t, shared)
	for i, role := range roles {
		t.Run(string(role), func(t *testing.T) { tour(t, memberOf(t, owner, role), screens[i], "empty") })
	}
}

func TestEveryPageOfAFullTeamIsSoundForEachRole(t *testing.T) {
	server := serve(t, harness.Options{Flags: []string{"--demo", "--rate-limit", "0"}})
	owner, agent := followDemoBanner(t, server)
	writeMarkup(t, connect(t, agent))
	for i, role := range roles {
		t.Run(string(role), func(t *testing.T) { tour(t, memberOf(t, owner, role), screens[len(screens)-1-i], "full") })
	}
}

// memberOf returns the owner, or brings in a new member with the role.
func memberOf(t *testing.T, owner harness.Person, role op.Role) harness.Person {
	t.Helper()
	if role == op.Owner {
		return owner
	}
	invitation := rest[team.NewInvitation](t, owner.Client, http.MethodPost, "invitations", team.CreateInvitationInput{Role: role})
	account := harness.NewAccount()
	guest := harness.Person{Client: harness.Client{URL: owner.URL, Team: owner.Team}, Email: account.Email, Password: account.Password}
	rest[harness.None](t, guest.Client, http.MethodPost, "/api/v1"+team.AcceptInvitation.Path, team.AcceptInvitationInput{
		InvitationCode: team.InvitationCode{Code: invitation.Code},
		Credentials:    team.Credentials{Email: guest.Email, Password: guest.Password},
	})
	return guest
}

// writeMarkup makes the newest record of each kind one that has markup in all of its text.
func writeMarkup(t *testing.T, agent *harness.Session) {
	t.Helper()
	for _, c := range []struct{ tool, arguments string }{
		{"pre_trade_brief", `"symbol": "XAUUSD", "strategy_name": %[1]q, "direction": "long", "market_context": %[1]q`},
		{"remember_trade", `"trade_id": %[1]q, "symbol": "XAUUSD", "direction": "long", "entry_price": 2400, "exit_price": 2401, "pnl": 10,
			"strategy_name": %[1]q, "market_context": %[1]q, "reflection": %[1]q, "tags": [%[1]q]`},
		{"create_trading_plan", `"trigger_type": "market_condition", "trigger_condition": {"regime": %[1]q}, "planned_action": {"type": %[1]q}, "reasoning": %[1]q`},
		{"add_lesson", `"strategy_name": %[1]q, "category": "timing", "description": %[1]q, "evidence": %[1]q, "severity": "critical"`},
		{"record_iteration", `"name": %[1]q, "blueprint": %[1]q, "dimension": %[1]q, "hypothesis": %[1]q, "status": "failed"`},
		{"capture_trade_intent", `"symbol": "ETH", "side": "buy", "portfolio_pct": 50, "strategy_name": %[1]q, "reasoning": %[1]q`},
	} {
		call[harness.None](t, agent, c.tool, json.RawMessage("{"+fmt.Sprintf(c.arguments, markup)+"}"))
	}
}

// tour visits every page that the person can reach by links, once for each path, so a new page is covered unasked.
func tour(t *testing.T, person harness.Person, on screen, state string) {
	t.Helper()
	b, axe, home := newTab(t), loadAxe(t), person.URL+"/t/"+person.Team
	b.signIn(person)
	inTab(b, chromedp.EmulateViewport(on.width, 900))
	b.prefer(on.scheme)

	seen := map[string]bool{}
	for queue := []string{home}; len(queue) > 0; queue = queue[1:] {
		address, err := url.Parse(queue[0])
		require.NoError(t, err)
		if isFile := path.Ext(address.Path) != ""; isFile || seen[address.Path] || !strings.HasPrefix(queue[0], home) {
			continue
		}
		seen[address.Path] = true
		address.Fragment = ""
		b.open(address.String())

		page := inTab(b, chromedp.Evaluate[pageFacts](readPageFacts))
		assert.LessOrEqual(t, page.Width, on.width, "%s is too wide", address.Path)
		assert.False(t, page.Injected, "%s took text for markup", address.Path)
		assert.Empty(t, page.Foreign, "%s asked another host", address.Path)
		if axe != "" {
			assert.Empty(t, inTab(b, chromedp.Evaluate[[]string](axe+runAxe, chromedp.EvalAwaitPromise)), "%s is not accessible", address.Path)
		}
		b.snap(fmt.Sprintf("%s%s-%d-%s", state, strings.ReplaceAll(strings.TrimPrefix(address.Path, "/t/"+person.Team), "/", "-"), on.width, on.scheme))
		queue = append(queue, page.Links...)
	}
	assert.Contains(t, seen, "/t/"+person.Team+"/settings", "the tour did not follow the sidebar")
}

type pageFacts struct {
	Width          int64
	Injected       bool
	Foreign, Links []string
}

const readPageFacts = `({
	width: document.documentElement.scrollWidth,
	injected: document.getElementById("injected") !== null,
	foreign: performance.getEntriesByType("resource").map(entry => entry.name).filter(name => !name.startsWith(location.origin + "/")),
	links: [...document.links].map(link => link.href),
})`

// runAxe lists the serious and critical findings. It preloads nothing, since the page's policy would refuse that.
const runAxe = `
axe.run({resultTypes: ["violations"], preload: false}).then(({violations}) => violations
	.filter(({impact}) => impact === "serious" || impact === "critical")
	.map(({id, nodes}) => id + " at " + nodes[0].target + ": " + nodes[0].failureSummary))`

// loadAxe returns the source of axe-core, or "" where it is not at hand.
func loadAxe(t *testing.T) string {
	t.Helper()
	file := os.Getenv("BALLAST_TEST_AXE")
	if file == "" {
		t.Log("set BALLAST_TEST_AXE to the path of axe.min.js to check accessibility too")
		return ""
	}
	source, err := os.ReadFile(file)
	require.NoError(t, err)
	return string(source)
}
