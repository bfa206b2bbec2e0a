package web

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/domain/oauth"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
)

// anyone admits every visitor. There is no session, so it derives the CSRF token from a browser cookie.
func anyone(v *Visit) error {
	secret := v.Cookie(browserCookie)
	if secret == "" {
		secret = rand.Text()
		v.SetCookie(browserCookie, secret, untilClosed)
	}
	v.CSRF = csrfToken(secret)
	return nil
}

// SignedIn admits a person with a session.
func SignedIn(v *Visit) error { return v.Authenticate("") }

// Member admits a member of the team in the address, and opens the book that the address names.
func Member(v *Visit) error {
	slug := v.TeamSlug()
	err := v.Authenticate(slug)
	i := slices.IndexFunc(v.Account.Teams, func(t team.AccountTeam) bool { return t.Team == slug })
	if op.Is(err, op.Forbidden) || err == nil && i < 0 {
		return op.Errorf(op.NotFound, "you are not in a team of this name: check the address, or ask the team for an invitation")
	}
	if err != nil {
		return err
	}
	v.Team = v.Account.Teams[i]
	return v.openBook(cmp.Or(v.Query("book"), op.DefaultBook))
}

// Authenticate finds the person behind the session, in the team with the slug if that is not empty.
func (v *Visit) Authenticate(slug string) error {
	session := v.Cookie(SessionCookie)
	actor, err := v.Auth.Authenticate(v.Ctx, session, slug)
	if err != nil {
		return err
	}
	if actor.Kind != op.Person {
		return op.Errorf(op.Unauthenticated, "the console is for people: sign in")
	}
	v.Actor, v.CSRF = actor, csrfToken(session)
	v.Account, err = Call(v, team.GetAccount, op.None{})
	return err
}

func (v *Visit) openBook(name string) error {
	list, err := Call(v, team.ListBooks, op.None{})
	if err != nil {
		return err
	}
	i := slices.IndexFunc(list.Books, func(b team.BookView) bool { return b.Name == name })
	if i < 0 {
		return op.Errorf(op.NotFound, "this team has no book of the name in the address")
	}
	if v.Zone, err = op.LoadZone(list.Books[i].Timezone); err != nil {
		return fmt.Errorf("load the book's zone: %w", err)
	}
	v.Books, v.Book = list.Books, list.Books[i]
	v.Ctx = format.WithCurrency(v.Ctx, v.Book.Currency)
	return nil
}

// NextParam names the page to return to after signing in.
const NextParam = "_next"

// LocalPath returns an address if no browser could take it for another host's, else "".
func LocalPath(address string) string {
	// Parse refuses control characters, which browsers drop; they read a backslash as a slash.
	if _, err := url.Parse(address); err != nil || !strings.HasPrefix(address, "/") ||
		strings.HasPrefix(address, "//") || strings.Contains(address, `\`) {
		return ""
	}
	return address
}

// mayBeInPopup reports whether a page is on the way to consent. Web clients open
// that in a popup, and give up if the opener policy cuts them off from it.
func mayBeInPopup(path string) bool {
	return path == oauth.AuthorizationPath || strings.HasPrefix(path, "/login")
}
