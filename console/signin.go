package console

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
)

// nextParam names the page to return to after signing in.
const nextParam = "_next"

func showLogin(v *visit) error {
	next := localPath(cmp.Or(v.request().PostForm.Get(nextParam), v.query(nextParam)))
	return v.render("Sign in", loginPage(v, v.form("/login", nextParam, next)))
}

func login(v *visit) error {
	session, err := submit(v, team.SignIn)
	if err != nil {
		return v.refuse(err, showLogin)
	}
	return v.enter(session, cmp.Or(localPath(v.request().PostForm.Get(nextParam)), "/"))
}

func logout(v *visit) error {
	if _, err := call(v, team.SignOut, op.None{}); err != nil {
		return err
	}
	return v.leave("You are signed out.")
}

func showSignup(v *visit) error {
	form := v.form("/signup", "code", v.query("code"))
	if !v.OpenSignup && form.Values.Get("code") == "" {
		return v.render("Sign-up is by invitation", invitationOnlyPage())
	}
	return v.render("Create a team", signupPage(form))
}

func signup(v *visit) error {
	session, err := submit(v, team.SignUp)
	if err != nil {
		return v.refuse(err, showSignup)
	}
	return v.enter(session, teamURL(session.Team))
}

func showJoin(v *visit) error {
	form := v.form("/join", "code", v.query("code"))
	if form.Values.Get("code") == "" {
		return op.Errorf(op.NotFound, "this link has lost its code: copy the whole of it from your invitation")
	}
	offer, err := call(v, team.PreviewInvitation, team.InvitationCode{Code: form.Values.Get("code")})
	if err != nil {
		return err
	}
	return v.render("Join "+offer.Team, joinPage(form, offer))
}

func join(v *visit) error {
	session, err := submit(v, team.AcceptInvitation)
	if err != nil {
		return v.refuse(err, showJoin)
	}
	return v.enter(session, teamURL(session.Team))
}

func showNewTeam(v *visit) error { return v.render("New team", newTeamPage(v)) }

func createTeam(v *visit) error {
	made, err := submit(v, team.CreateTeam)
	if err != nil {
		return v.refuse(err, showNewTeam)
	}
	return v.redirect(teamURL(made.Team))
}

func (v *visit) enter(session team.SignedIn, url string) error {
	v.setCookie(sessionCookie, session.Token, session.ExpiresAt.Sub(v.Clock.Now()))
	return v.redirect(url)
}

// leave follows the end of the visitor's session.
func (v *visit) leave(message string) error {
	v.setCookie(sessionCookie, "", expired)
	return v.done("/login", message)
}

// localPath returns an address if no browser could take it for another host's, else "".
func localPath(address string) string {
	// Parse refuses control characters, which browsers drop; they read a backslash as a slash.
	if _, err := url.Parse(address); err != nil || !strings.HasPrefix(address, "/") ||
		strings.HasPrefix(address, "//") || strings.Contains(address, `\`) {
		return ""
	}
	return address
}
