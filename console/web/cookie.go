package web

import (
	"encoding/base64"
	"net/http"
	"strings"
	"time"
)

const (
	// SessionCookie holds the person's token.
	SessionCookie = "ballast_session"
	// browserCookie holds the secret behind the CSRF token of the forms that come before a session.
	browserCookie = "ballast_browser"
	// flashCookie carries a message across a redirect.
	flashCookie = "ballast_flash"

	untilClosed time.Duration = 0
	// Expired makes the browser drop a cookie.
	Expired = -time.Second

	// flashLifetime outlasts a slow redirect, and no more.
	flashLifetime = time.Minute
	// maxFlashBytes keeps the encoded message under the 4096 bytes that a cookie may have.
	maxFlashBytes = 2500
)

// cookieName has the __Host- prefix under https, so that no other subdomain can set the cookie.
func (c *server) cookieName(name string) string {
	if c.secure {
		return "__Host-" + name
	}
	return name
}

// Cookie returns a cookie's value, or "".
func (v *Visit) Cookie(name string) string {
	cookie, err := v.Request().Cookie(v.cookieName(name))
	if err != nil {
		return ""
	}
	return cookie.Value
}

// SetCookie sets a cookie that no script can read.
func (v *Visit) SetCookie(name, value string, lifetime time.Duration) {
	v.echo.SetCookie(&http.Cookie{
		Name: v.cookieName(name), Value: value, Path: "/", MaxAge: int(lifetime.Seconds()),
		HttpOnly: true, Secure: v.secure, SameSite: http.SameSiteLaxMode,
	})
}

// Done answers a form that worked: it leads to a page, which shows the message and any warnings once.
func (v *Visit) Done(url, message string, warnings ...string) error {
	text := strings.Join(append([]string{message}, warnings...), "\x00")
	text = strings.ToValidUTF8(text[:min(len(text), maxFlashBytes)], "")
	v.SetCookie(flashCookie, base64.RawURLEncoding.EncodeToString([]byte(text)), flashLifetime)
	return v.Redirect(url)
}

// takeFlash returns the message and warnings that [Visit.Done] left for this page, and clears them.
func (v *Visit) takeFlash() (message string, warnings []string) {
	text, err := base64.RawURLEncoding.DecodeString(v.Cookie(flashCookie))
	if err != nil || len(text) == 0 {
		return "", nil
	}
	v.SetCookie(flashCookie, "", Expired)
	lines := strings.Split(string(text), "\x00")
	return lines[0], lines[1:]
}
