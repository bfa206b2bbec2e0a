package account_test

import (
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/console"
	"github.com/ballast-desk/ballast/console/consoletest"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func stayPut(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

func TestTheSessionCookieIsGuardedAsThePublicAddressAllows(t *testing.T) {
	for publicURL, name := range map[string]string{"http://ballast.test": "ballast_session", "https://ballast.test": "__Host-ballast_session"} {
		t.Run(name, func(t *testing.T) {
			d := consoletest.NewDesk(t, func(c *console.Config) { c.PublicURL = publicURL })
			b := d.Stranger()
			b.Client.CheckRedirect = stayPut
			reply := b.Get("/login").Send("/login", "email", d.OwnerEmail(), "password", pgtest.Password)

			cookie, err := http.ParseSetCookie(reply.Header.Get("Set-Cookie"))
			require.NoError(t, err)
			assert.Equal(t, name, cookie.Name)
			assert.Equal(t, publicURL == "https://ballast.test", cookie.Secure)
			assert.True(t, cookie.HttpOnly)
			assert.Equal(t, http.SameSiteLaxMode, cookie.SameSite)
			assert.Equal(t, "/", cookie.Path)
			b.Get(d.Home + "/trades").MustBeOK()
		})
	}
}

func TestAWrongPasswordKeepsTheAddressAndNeverEchoesThePassword(t *testing.T) {
	d := consoletest.NewDesk(t)
	refused := d.Stranger().Get("/login").Send("/login", "email", d.OwnerEmail(), "password", "not the password")
	_, values := refused.Form("/login")
	assert.Equal(t, http.StatusUnauthorized, refused.Status)
	assert.Contains(t, refused.Text(), "The address or the password is wrong.")
	assert.Equal(t, d.OwnerEmail(), values.Get("email"))
	assert.NotContains(t, refused.Source, "not the password")
}

func TestSigningOutEndsTheSessionOnTheServer(t *testing.T) {
	d := consoletest.NewDesk(t)
	b, copied := d.SignIn(), d.Stranger()
	site, err := url.Parse(d.Server.URL)
	require.NoError(t, err)
	copied.Client.Jar.SetCookies(site, b.Client.Jar.Cookies(site))

	b.Get("/logout")
	assert.Equal(t, d.Home+"/overview", copied.Get("/").Address, "a link must not sign anyone out")
	assert.Contains(t, b.Get("/").Send("/logout").Text(), "You are signed out.")
	assert.Equal(t, "/login", copied.Get("/").Address)
}

func TestAnAgentsTokenOpensNoPage(t *testing.T) {
	d := consoletest.NewDesk(t)
	b := d.Stranger()
	b.Header.Set("Cookie", "ballast_session="+d.Token(team.CreateTokenInput{}))
	assert.Contains(t, b.Get(d.Home+"/trades").Address, "/login")
}

func TestAnExpiredSignInReturnsToWhereThePersonWas(t *testing.T) {
	d := consoletest.NewDesk(t)
	b := d.SignIn()
	d.SetTime(time.Now().AddDate(0, 1, 0))
	here := d.Home + "/trades?symbol=XAUUSD&outcome=loss"

	retry := b.Get(here).Send("/login", "email", d.OwnerEmail(), "password", "a slip")
	assert.Equal(t, here, retry.Send("/login", "password", pgtest.Password).MustBeOK().Address)
}

func TestAFormSentAfterExpiryChangesNothingAndReturnsToItsPage(t *testing.T) {
	d := consoletest.NewDesk(t)
	settings := d.SignIn().Get(d.Home + "/settings")
	d.SetTime(time.Now().AddDate(0, 1, 0))

	back := settings.Send("/settings/book", "timezone", "Asia/Tokyo").Send("/login", "email", d.OwnerEmail(), "password", pgtest.Password)
	assert.Equal(t, d.Home+"/settings", back.Address)
	assert.Zero(t, d.CountEvents("book.updated"))
}

func TestSignInReturnsOnlyToLocalPaths(t *testing.T) {
	d := consoletest.NewDesk(t)
	b := d.Stranger()
	b.Client.CheckRedirect = stayPut
	for _, next := range []string{"https://other.test/", "//other.test", `/\other.test`, "/\t/other.test", "javascript:void(0)"} {
		action, values := b.Get("/login").Form("/login")
		reply := b.Do(http.MethodPost, action, consoletest.With(values, "email", d.OwnerEmail(), "password", pgtest.Password, "_next", next))
		assert.Equal(t, "/", reply.Header.Get("Location"), next)
	}
}

func TestAFormNeedsItsOwnSessionsToken(t *testing.T) {
	d := consoletest.NewDesk(t)
	b := d.SignIn()
	action, values := b.Get(d.Home + "/trades/new").Form("/trades/new")
	_, others := d.SignIn().Get(d.Home + "/trades/new").Form("/trades/new")
	for _, token := range []string{"", others.Get("_csrf")} {
		assert.Equal(t, http.StatusForbidden, b.Do(http.MethodPost, action, consoletest.With(consoletest.With(values, consoletest.GoldTrade...), "_csrf", token)).Status)
	}
	assert.Zero(t, d.CountEvents("trade.recorded"))
}

func TestTheFormsBeforeASessionNeedATokenToo(t *testing.T) {
	d := consoletest.NewDesk(t)
	for _, action := range []string{"/login", "/signup", "/join"} {
		reply := d.Stranger().Do(http.MethodPost, action, consoletest.With(url.Values{}, "email", d.OwnerEmail(), "password", pgtest.Password))
		assert.Equal(t, http.StatusForbidden, reply.Status, action)
	}
}

func TestAFormFromAnotherSiteIsRefusedEvenWithTheToken(t *testing.T) {
	d := consoletest.NewDesk(t)
	b := d.SignIn()
	form := b.Get(d.Home + "/trades/new")
	for name, value := range map[string]string{"Sec-Fetch-Site": "cross-site", "Origin": "http://other.test"} {
		b.Header = http.Header{name: {value}}
		assert.Equal(t, http.StatusForbidden, form.Send("/trades/new", consoletest.GoldTrade...).Status, name)
	}
	assert.Zero(t, d.CountEvents("trade.recorded"))

	b.Header = http.Header{"Origin": {"http://ballast.test"}}
	form.Send("/trades/new", consoletest.GoldTrade...).MustBeOK()
}

func TestClosedSignUpSaysSoUnlessTheLinkHasACode(t *testing.T) {
	b := consoletest.NewDesk(t, func(c *console.Config) { c.OpenSignup = false }).Stranger()
	assert.Contains(t, b.Get("/signup").Text(), "Sign-up is by invitation")
	_, values := b.Get("/signup?code=first").Form("/signup")
	assert.Equal(t, "first", values.Get("code"))
}

func TestPagesAreNeverStoredAndAssetsAreKeptForGood(t *testing.T) {
	b := consoletest.NewDesk(t).Stranger()
	lost := b.Get("/no/such/page")
	assert.Equal(t, http.StatusNotFound, lost.Status)
	assert.Equal(t, "no-store", lost.Header.Get("Cache-Control"))
	assert.Equal(t, "nosniff", lost.Header.Get("X-Content-Type-Options"))
	assert.Equal(t, "same-origin", lost.Header.Get("Referrer-Policy"))
	assert.Contains(t, lost.Header.Get("Content-Security-Policy"), "default-src 'none'")
	assert.NotContains(t, lost.Header.Get("Content-Security-Policy"), "unsafe-")

	script := b.Get(consoletest.Attribute(consoletest.Find(lost.Root, "script")[0], "src")).MustBeOK()
	assert.Contains(t, script.Header.Get("Cache-Control"), "immutable")
	assert.Equal(t, http.StatusNotFound, b.Get("/assets/000000000000-console.js").Status)
}
