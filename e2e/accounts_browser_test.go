package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/e2e/harness"
)

func TestAPersonResetsGuardsAndErasesTheirAccountInABrowser(t *testing.T) {
	b := newTab(t)
	server, relay := serveWithMail(t, harness.Options{})
	owner := newTeam(t, server)
	b.open(server.URL + "/login")
	b.inspect("sign-in")
	b.press("Forgot your password?")
	b.fill("email", owner.Email)
	b.press("Send link")
	b.open(resetLink.FindString(awaitMail(t, relay).Text))
	b.inspect("reset")
	owner.Password = "a new password"
	b.fill("new_password", owner.Password)
	b.press("Change password")
	b.signIn(owner)

	b.press(owner.Email)
	b.inspect("account")
	inTab(b, chromedp.SendKeys(`//form[@action="/account/totp"]//*[@name="password"]`, owner.Password))
	b.press("Set up")
	b.inspect("totp-setup")
	b.fill("otp", codeAt(t, b.text(`//*[@id="totp-key"]//code`), time.Now()))
	b.press("Turn on")
	b.inspect("recovery-codes")
	recovery := strings.Fields(b.text(`//*[@id="recovery-codes"]//code`))
	b.press("Done")
	b.inspect("account-with-totp")
	b.press("Sign out everywhere")
	b.fill("email", owner.Email, "password", owner.Password, "otp", recovery[0])
	b.press("Sign in")

	b.open(server.URL + "/t/" + owner.Team + "/team")
	inTab(b, chromedp.Click(`//button[@popovertarget][normalize-space()="Delete team"]`))
	b.fill("confirm", owner.Team)
	b.press("Delete team")
	assert.Contains(t, b.text("//main"), "This team will be deleted on")
	b.inspect("team-deletion")

	b.press(owner.Email)
	const erase = `//form[@action="/account/erase"]`
	inTab(b, chromedp.Click(`//button[@popovertarget][normalize-space()="Erase account"]`))
	inTab(b, chromedp.SendKeys(erase+`//*[@name="password"]`, owner.Password))
	inTab(b, chromedp.SendKeys(erase+`//*[@name="otp"]`, recovery[1]))
	b.press("Erase account")
	assert.Contains(t, b.text("//main"), "Your account is erased.")
}
