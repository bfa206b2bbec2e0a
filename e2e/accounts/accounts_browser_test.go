package accounts

import (
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/e2e/harness"
)

func TestAPersonResetsGuardsAndErasesTheirAccountInABrowser(t *testing.T) {
	b := e2e.NewTab(t)
	server, relay := serveWithMail(t, harness.Options{})
	owner := e2e.NewTeam(t, server)
	b.Open(server.URL + "/login")
	b.Inspect("sign-in")
	b.Press("Forgot your password?")
	b.Fill("email", owner.Email)
	b.Press("Send link")
	b.Open(resetLink.FindString(awaitMail(t, relay).Text))
	b.Inspect("reset")
	owner.Password = "a new password"
	b.Fill("new_password", owner.Password)
	b.Press("Change password")
	b.SignIn(owner)

	b.Press(owner.Email)
	b.Inspect("account")
	e2e.InTab(b, chromedp.SendKeys(`//form[@action="/account/totp"]//*[@name="password"]`, owner.Password))
	b.Press("Set up")
	b.Inspect("totp-setup")
	b.Fill("otp", codeAt(t, b.Text(`//*[@id="totp-key"]//code`), time.Now()))
	b.Press("Turn on")
	b.Inspect("recovery-codes")
	recovery := strings.Fields(b.Text(`//*[@id="recovery-codes"]//code`))
	b.Press("Done")
	b.Inspect("account-with-totp")
	b.Press("Sign out everywhere")
	b.Fill("email", owner.Email, "password", owner.Password, "otp", recovery[0])
	b.Press("Sign in")

	b.Open(server.URL + "/t/" + owner.Team + "/team")
	e2e.InTab(b, chromedp.Click(`//button[@popovertarget][normalize-space()="Delete team"]`))
	b.Fill("confirm", owner.Team, "password", owner.Password, "otp", recovery[2])
	b.Press("Delete team")
	assert.Contains(t, b.Text("//main"), "This team will be deleted on")
	b.Inspect("team-deletion")

	b.Press(owner.Email)
	const erase = `//form[@action="/account/erase"]`
	e2e.InTab(b, chromedp.Click(`//button[@popovertarget][normalize-space()="Erase account"]`))
	e2e.InTab(b, chromedp.SendKeys(erase+`//*[@name="password"]`, owner.Password))
	e2e.InTab(b, chromedp.SendKeys(erase+`//*[@name="otp"]`, recovery[1]))
	b.Press("Erase account")
	assert.Contains(t, b.Text("//main"), "Your account is erased.")
}
