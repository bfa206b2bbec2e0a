package e2e

import (
	"fmt"
	"net/http"
	"net/url"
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

// screens gives each role one screen in an empty team and the opposite one in a full team, so that every page is seen on all four.
var screens = map[op.Role]struct{ empty, full screen }{
	op.Owner:   {screen{390, "dark"}, screen{1440, "light"}},
	op.Admin:   {screen{1440, "dark"}, screen{390, "light"}},
	op.Trader:  {screen{390, "light"}, screen{1440, "dark"}},
	op.Auditor: {screen{1440, "light"}, screen{390, "dark"}},
}

// markup would be an element if any page took a user's text for HTML. A tour fails on a page that has that element.
const markup = `<i id="injected">"'&`

// TourEmptyTeam visits every page of a new team in a browser, once for each role.
func TourEmptyTeam(t *testing.T) {
	owner := NewTeam(t, Shared)
	for role, on := range screens {
		t.Run(string(role), func(t *testing.T) { visitPages(t, memberOf(t, owner, role), on.empty, "empty") })
	}
}

// memberOf returns the owner, or brings in a new member with the role.
func memberOf(t *testing.T, owner harness.Person, role op.Role) harness.Person {
	t.Helper()
	if role == op.Owner {
		return owner
	}
	invitation := REST[team.NewInvitation](t, owner.Client, http.MethodPost, "invitations", team.CreateInvitationInput{Role: role})
	account := harness.NewAccount()
	guest := harness.Person{Client: harness.Client{URL: owner.URL, Team: owner.Team}, Email: account.Email, Password: account.Password}
	REST[harness.None](t, guest.Client, http.MethodPost, "/api/v1"+team.AcceptInvitation.Path, team.AcceptInvitationInput{
		InvitationCode: team.InvitationCode{Code: invitation.Code},
		Credentials:    team.Credentials{Email: guest.Email, Password: guest.Password},
	})
	return guest
}

// visitPages follows every link that the person can reach, once for each path, so a new page needs no new test.
func visitPages(t *testing.T, person harness.Person, on screen, state string) {
	t.Helper()
	b, axe, home := NewTab(t), LoadAxe(t), person.URL+"/t/"+person.Team
	b.SignIn(person)
	InTab(b, chromedp.EmulateViewport(on.width, 900))
	b.Prefer(on.scheme)

	seen := map[string]bool{}
	for queue := []string{home}; len(queue) > 0; queue = queue[1:] {
		address, err := url.Parse(queue[0])
		require.NoError(t, err)
		if isFile := path.Ext(address.Path) != ""; isFile || seen[address.Path] || !strings.HasPrefix(queue[0], home) {
			continue
		}
		seen[address.Path] = true
		address.Fragment = ""
		b.Open(address.String())

		page := InTab(b, chromedp.Evaluate[pageFacts](readPageFacts))
		assert.LessOrEqual(t, page.Width, on.width, "%s is too wide", address.Path)
		assert.False(t, page.Injected, "%s took text for markup", address.Path)
		assert.Empty(t, page.Foreign, "%s asked another host", address.Path)
		if axe != "" {
			assert.Empty(t, InTab(b, chromedp.Evaluate[[]string](axe+RunAxe, chromedp.EvalAwaitPromise)), "%s is not accessible", address.Path)
		}
		b.Snap(fmt.Sprintf("%s%s-%d-%s", state, strings.ReplaceAll(strings.TrimPrefix(address.Path, "/t/"+person.Team), "/", "-"), on.width, on.scheme))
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
