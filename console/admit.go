package console

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
)

// anyone admits all. With no session to tie forms to, it ties them to the browser.
func anyone(v *visit) error {
	secret := v.cookie(browserCookie)
	if secret == "" {
		secret = rand.Text()
		v.setCookie(browserCookie, secret, untilClosed)
	}
	v.csrfToken = csrfToken(secret)
	return nil
}

// signedIn admits a person with a session.
func signedIn(v *visit) error { return v.authenticate("") }

// member admits a member of the team in the address, and opens the book that the address names.
func member(v *visit) error {
	slug := v.web.Param("team")
	err := v.authenticate(slug)
	i := slices.IndexFunc(v.account.Teams, func(t team.AccountTeam) bool { return t.Team == slug })
	if op.Is(err, op.Forbidden) || err == nil && i < 0 {
		return op.Errorf(op.NotFound, "you are not in a team of this name: check the address, or ask the team for an invitation")
	}
	if err != nil {
		return err
	}
	v.team = v.account.Teams[i]
	return v.openBook(cmp.Or(v.query("book"), op.DefaultBook))
}

func (v *visit) authenticate(slug string) error {
	session := v.cookie(sessionCookie)
	actor, err := v.Auth.Authenticate(v.ctx, session, slug)
	if err != nil {
		return err
	}
	if actor.Kind != op.Person {
		return op.Errorf(op.Unauthenticated, "the console is for people: sign in")
	}
	v.actor, v.csrfToken = actor, csrfToken(session)
	v.account, err = call(v, team.GetAccount, op.None{})
	return err
}

func (v *visit) openBook(name string) error {
	list, err := call(v, team.ListBooks, op.None{})
	if err != nil {
		return err
	}
	i := slices.IndexFunc(list.Books, func(b team.BookView) bool { return b.Name == name })
	if i < 0 {
		return op.Errorf(op.NotFound, "this team has no book of the name in the address")
	}
	if v.zone, err = time.LoadLocation(list.Books[i].Timezone); err != nil {
		return fmt.Errorf("load the book's zone: %w", err)
	}
	v.books, v.book = list.Books, list.Books[i]
	return nil
}
