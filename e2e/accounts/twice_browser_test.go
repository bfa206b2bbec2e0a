package accounts

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/e2e/harness"
)

// slowLink stands between the browser and the server, and can keep an answer back until the browser gives up on it.
type slowLink struct {
	URL  string
	hold atomic.Bool
}

func newSlowLink(t *testing.T, serverURL string) *slowLink {
	link, proxy := &slowLink{}, proxyTo(t, serverURL, http.DefaultTransport)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost || !link.hold.Swap(false) {
			proxy.ServeHTTP(w, r)
			return
		}
		proxy.ServeHTTP(httptest.NewRecorder(), r.WithContext(t.Context()))
		<-r.Context().Done()
	}))
	t.Cleanup(server.Close)
	link.URL = server.URL
	return link
}

// pressTwice sends a form, hears nothing for 4 s, and sends it again. It waits for the text on the next page.
func (l *slowLink) pressTwice(b e2e.Tab, action, then string) {
	b.T.Helper()
	l.hold.Store(true)
	e2e.InTab(b, chromedp.Evaluate[chromedp.Void](`{
		const button = document.querySelector('form[action="`+action+`"] [type=submit]');
		button.click();
		void setTimeout(() => button.click(), 4000);
	}`))
	awaitText(b, then)
}

func awaitText(b e2e.Tab, text string) {
	b.T.Helper()
	e2e.InTab(b, chromedp.WaitVisible(`//main[contains(., "`+text+`")]`))
}

func fillForm(b e2e.Tab, action string, pairs ...string) {
	b.T.Helper()
	for i := 0; i < len(pairs); i += 2 {
		e2e.InTab(b, chromedp.SendKeys(`//form[contains(@action, "`+action+`")]//*[@name="`+pairs[i]+`"]`, pairs[i+1]))
	}
}

// assertGone leaves the page that shows a secret, comes back and reloads.
func assertGone(b e2e.Tab, secret, elsewhere string) {
	b.T.Helper()
	b.Open(elsewhere)
	b.Load(chromedp.Evaluate[chromedp.Void]("history.back()"))
	assert.NotContains(b.T, e2e.InTab(b, chromedp.OuterHTML("//html")), secret)
	b.Load(chromedp.Reload())
	assert.NotContains(b.T, e2e.InTab(b, chromedp.OuterHTML("//html")), secret)
}

func TestAnAccountsFormsSurviveASecondPressAndItsSecretsShowOnce(t *testing.T) {
	server, relay := serveWithMail(t, harness.Options{})
	link := newSlowLink(t, server.URL)
	b, home := e2e.NewTab(t), link.URL+"/t/twice"
	b.Open(link.URL + "/signup")
	b.Fill("team", "twice", "email", "ada@example.com", "password", "a first password")
	link.pressTwice(b, "/signup", "Overview")

	b.Open(link.URL + "/account")
	fillForm(b, "/account/password", "password", "a first password", "new_password", "a second password")
	link.pressTwice(b, "/account/password", "Your password is changed")
	fillForm(b, "/account/email", "password", "a second password", "new_email", "ada@example.org")
	b.Press("Change address")
	b.Open(link.URL + regexp.MustCompile(`/account/email/confirm\S+`).FindString(awaitMail(t, relay).Text))
	b.Inspect("confirm-address")
	b.Press("Change address")
	awaitText(b, "Your address is now ada@example.org")

	fillForm(b, "/account/totp", "password", "a second password")
	b.Press("Set up")
	key := b.Text(`//*[@id="totp-key"]//code`)
	b.Load(chromedp.Reload())
	require.Equal(t, key, b.Text(`//*[@id="totp-key"]//code`))
	b.Fill("otp", codeAt(t, key, time.Now()))
	link.pressTwice(b, "/account/totp/confirm", "Keep these somewhere safe")
	assertGone(b, strings.Fields(b.Text(`//*[@id="recovery-codes"]//code`))[9], home+"/trades")

	b.Open(home + "/agents/new")
	b.Fill("name", "Scout")
	b.Press("Create token")
	assertGone(b, b.Text(`//*[@id="token"]//code`), home+"/trades")
	assert.Equal(t, 1, strings.Count(b.Text("//tbody"), "Scout"))

	b.Open(home + "/team")
	b.Press("Create link")
	invitation := b.Text(`//*[@data-once]//code`)
	b.Inspect("team-with-invitation")
	assertGone(b, invitation, home+"/trades")

	b.Open(strings.Replace(invitation, server.URL, link.URL, 1))
	b.Fill("email", "bo@example.com", "password", "a guest's password")
	link.pressTwice(b, "/join", "Overview")
}

func TestAnOwnerNeitherRevivesAnInvitationNorStrandsTheTeam(t *testing.T) {
	owner, b := e2e.NewTeam(t, e2e.Shared), e2e.NewTab(t)
	routes, home := "/api/v1/teams/"+owner.Team, owner.URL+"/t/"+owner.Team
	invitation := e2e.REST[team.NewInvitation](t, owner.Client, http.MethodPost, routes+"/invitations", team.CreateInvitationInput{Role: op.Admin})
	admin := harness.Client{URL: owner.URL}
	admin.Token = e2e.REST[team.SignedIn](t, admin, http.MethodPost, "/api/v1/invitations/accept", team.AcceptInvitationInput{
		InvitationCode: team.InvitationCode{Code: invitation.Code}, Credentials: team.Credentials{Email: "admin-" + owner.Email, Password: owner.Password},
	}).Token
	e2e.REST[team.NewInvitation](t, admin, http.MethodPost, routes+"/invitations", team.CreateInvitationInput{})
	click := func(within, kind, text string) {
		e2e.InTab(b, chromedp.Click(within+`//button[@type="`+kind+`"][.="`+text+`"]`))
	}

	b.SignIn(owner)
	b.Open(home + "/team")
	const row = `//tr[td[1][contains(., "admin-")]]`
	for _, role := range []string{"trader", "admin"} {
		click(row, "button", "Change role")
		e2e.InTab(b, chromedp.SetValue(row+`//select`, role))
		b.Snap("role-dialog")
		click(row, "submit", "Change role")
		awaitText(b, "now has the role "+role)
	}
	assert.Contains(t, b.Text(`//tr[td[1]="Trader"]`), "Revoked")

	click("", "button", "Delete team")
	b.Fill("confirm", owner.Team, "password", owner.Password)
	b.Press("Delete team")
	b.Open(owner.URL + "/account")
	click("", "button", "Erase account")
	fillForm(b, "/account/erase", "password", owner.Password)
	assert.Contains(t, b.PressRefused("Erase account"), "which has other members")

	b.Open(home + "/exports")
	e2e.InTab(b, chromedp.SetValue(`//form[contains(@action, "bundle")]//*[@name="end"]`, "2001-01-01"))
	require.NotEmpty(t, b.PressRefused("Download bundle"))
	e2e.InTab(b, chromedp.Evaluate[chromedp.Void](`void (document.querySelector("[name=end]").value = "")`))
	b.Download("Download bundle", "*.zip")
	assert.Zero(t, e2e.InTab(b, chromedp.Evaluate[int](`document.querySelectorAll("[role=alert]").length`)), "the refusal outlived the download")
}
