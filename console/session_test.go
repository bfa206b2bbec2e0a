package console_test

import (
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/console"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func stayPut(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

func TestTheSessionCookieIsGuardedAsThePublicAddressAllows(t *testing.T) {
	for publicURL, name := range map[string]string{"http://ballast.test": "ballast_session", "https://ballast.test": "__Host-ballast_session"} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, func(c *console.Config) { c.PublicURL = publicURL })
			b := d.stranger()
			b.client.CheckRedirect = stayPut
			reply := b.get("/login").send("/login", "email", d.ownerEmail(), "password", pgtest.Password)

			cookie, err := http.ParseSetCookie(reply.header.Get("Set-Cookie"))
			require.NoError(t, err)
			assert.Equal(t, name, cookie.Name)
			assert.Equal(t, publicURL == "https://ballast.test", cookie.Secure)
			assert.True(t, cookie.HttpOnly)
			assert.Equal(t, http.SameSiteLaxMode, cookie.SameSite)
			assert.Equal(t, "/", cookie.Path)
			b.get(d.home + "/trades").mustBeOK()
		})
	}
}

func TestAWrongPasswordKeepsTheAddressAndNeverEchoesThePassword(t *testing.T) {
	d := newDesk(t)
	refused := d.stranger().get("/login").send("/login", "email", d.ownerEmail(), "password", "not the password")
	_, values := refused.form("/login")
	assert.Equal(t, http.StatusUnauthorized, refused.status)
	assert.Contains(t, refused.text(), "The address or the password is wrong.")
	assert.Equal(t, d.ownerEmail(), values.Get("email"))
	assert.NotContains(t, refused.source, "not the password")
}

func TestSigningOutEndsTheSessionOnTheServer(t *testing.T) {
	d := newDesk(t)
	b, copied := d.owner(), d.stranger()
	site, err := url.Parse(d.server.URL)
	require.NoError(t, err)
	copied.client.Jar.SetCookies(site, b.client.Jar.Cookies(site))

	b.get("/logout")
	assert.Equal(t, d.home+"/overview", copied.get("/").address, "a link must not sign anyone out")
	assert.Contains(t, b.get("/").send("/logout").text(), "You are signed out.")
	assert.Equal(t, "/login", copied.get("/").address)
}

func TestAnAgentsTokenOpensNoPage(t *testing.T) {
	d := newDesk(t)
	b := d.stranger()
	b.header.Set("Cookie", "ballast_session="+d.Token(team.CreateTokenInput{}))
	assert.Contains(t, b.get(d.home+"/trades").address, "/login")
}

func TestAnExpiredSignInReturnsToWhereThePersonWas(t *testing.T) {
	d := newDesk(t)
	b := d.owner()
	d.SetTime(time.Now().AddDate(0, 1, 0))
	here := d.home + "/trades?symbol=XAUUSD&outcome=loss"

	retry := b.get(here).send("/login", "email", d.ownerEmail(), "password", "a slip")
	assert.Equal(t, here, retry.send("/login", "password", pgtest.Password).mustBeOK().address)
}

func TestAFormSentAfterExpiryChangesNothingAndReturnsToItsPage(t *testing.T) {
	d := newDesk(t)
	settings := d.owner().get(d.home + "/settings")
	d.SetTime(time.Now().AddDate(0, 1, 0))

	back := settings.send("/settings/book", "timezone", "Asia/Tokyo").send("/login", "email", d.ownerEmail(), "password", pgtest.Password)
	assert.Equal(t, d.home+"/settings", back.address)
	assert.Zero(t, d.events("book.updated"))
}

func TestSignInReturnsOnlyToLocalPaths(t *testing.T) {
	d := newDesk(t)
	b := d.stranger()
	b.client.CheckRedirect = stayPut
	for _, next := range []string{"https://other.test/", "//other.test", `/\other.test`, "/\t/other.test", "javascript:void(0)"} {
		action, values := b.get("/login").form("/login")
		reply := b.do(http.MethodPost, action, with(values, "email", d.ownerEmail(), "password", pgtest.Password, "_next", next))
		assert.Equal(t, "/", reply.header.Get("Location"), next)
	}
}

func TestAFormNeedsItsOwnSessionsToken(t *testing.T) {
	d := newDesk(t)
	b := d.owner()
	action, values := b.get(d.home + "/trades/new").form("/trades/new")
	_, others := d.owner().get(d.home + "/trades/new").form("/trades/new")
	for _, token := range []string{"", others.Get("_csrf")} {
		assert.Equal(t, http.StatusForbidden, b.do(http.MethodPost, action, with(with(values, goldTrade...), "_csrf", token)).status)
	}
	assert.Zero(t, d.events("trade.recorded"))
}

func TestTheFormsBeforeASessionNeedATokenToo(t *testing.T) {
	d := newDesk(t)
	for _, action := range []string{"/login", "/signup", "/join"} {
		reply := d.stranger().do(http.MethodPost, action, with(url.Values{}, "email", d.ownerEmail(), "password", pgtest.Password))
		assert.Equal(t, http.StatusForbidden, reply.status, action)
	}
}

func TestAFormFromAnotherSiteIsRefusedEvenWithTheToken(t *testing.T) {
	d := newDesk(t)
	b := d.owner()
	form := b.get(d.home + "/trades/new")
	for name, value := range map[string]string{"Sec-Fetch-Site": "cross-site", "Origin": "http://other.test"} {
		b.header = http.Header{name: {value}}
		assert.Equal(t, http.StatusForbidden, form.send("/trades/new", goldTrade...).status, name)
	}
	assert.Zero(t, d.events("trade.recorded"))

	b.header = http.Header{"Origin": {"http://ballast.test"}}
	form.send("/trades/new", goldTrade...).mustBeOK()
}

func TestClosedSignUpSaysSoUnlessTheLinkHasACode(t *testing.T) {
	b := newDesk(t, func(c *console.Config) { c.OpenSignup = false }).stranger()
	assert.Contains(t, b.get("/signup").text(), "Sign-up is by invitation")
	_, values := b.get("/signup?code=first").form("/signup")
	assert.Equal(t, "first", values.Get("code"))
}

func TestPagesAreNeverStoredAndAssetsAreKeptForGood(t *testing.T) {
	b := newDesk(t).stranger()
	lost := b.get("/no/such/page")
	assert.Equal(t, http.StatusNotFound, lost.status)
	assert.Equal(t, "no-store", lost.header.Get("Cache-Control"))
	assert.Equal(t, "nosniff", lost.header.Get("X-Content-Type-Options"))
	assert.Equal(t, "same-origin", lost.header.Get("Referrer-Policy"))
	assert.Contains(t, lost.header.Get("Content-Security-Policy"), "default-src 'none'")
	assert.NotContains(t, lost.header.Get("Content-Security-Policy"), "unsafe-")

	script := b.get(attribute(find(lost.root, "script")[0], "src")).mustBeOK()
	assert.Contains(t, script.header.Get("Cache-Control"), "immutable")
	assert.Equal(t, http.StatusNotFound, b.get("/assets/000000000000-console.js").status)
}
