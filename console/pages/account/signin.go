package account

import (
	"cmp"

	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
)

func showLogin(v *web.Visit) error {
	next := web.LocalPath(cmp.Or(v.Request().PostForm.Get(web.NextParam), v.Query(web.NextParam)))
	return v.Render("Sign in", loginPage(v, v.Form("/login", web.NextParam, next)))
}

func login(v *web.Visit) error {
	session, err := web.Submit(v, team.SignIn)
	if err != nil {
		return v.Refuse(err, showLogin)
	}
	return startSession(v, session, cmp.Or(web.LocalPath(v.Request().PostForm.Get(web.NextParam)), "/"))
}

func logout(v *web.Visit) error {
	if _, err := web.Call(v, team.SignOut, op.None{}); err != nil {
		return err
	}
	return endSession(v, "You are signed out.")
}

func showSignup(v *web.Visit) error {
	form := v.Form("/signup", "code", v.Query("code"))
	if !v.OpenSignup && form.Values.Get("code") == "" {
		return v.Render("Sign-up is by invitation", invitationOnlyPage())
	}
	return v.Render("Create a team", signupPage(form))
}

func signup(v *web.Visit) error {
	session, err := web.Submit(v, team.SignUp)
	if err != nil {
		return v.Refuse(err, showSignup)
	}
	return startSession(v, session, web.TeamURL(session.Team))
}

func showJoin(v *web.Visit) error {
	form := v.Form("/join", "code", v.Query("code"))
	if form.Values.Get("code") == "" {
		return op.Errorf(op.NotFound, "this link has lost its code: copy the whole of it from your invitation")
	}
	offer, err := web.Call(v, team.PreviewInvitation, team.InvitationCode{Code: form.Values.Get("code")})
	if err != nil {
		return err
	}
	return v.Render("Join "+offer.Team, joinPage(form, offer))
}

func join(v *web.Visit) error {
	session, err := web.Submit(v, team.AcceptInvitation)
	if err != nil {
		return v.Refuse(err, showJoin)
	}
	return startSession(v, session, web.TeamURL(session.Team))
}

func showNewTeam(v *web.Visit) error { return v.Render("New team", newTeamPage(v)) }

func createTeam(v *web.Visit) error {
	made, err := web.Submit(v, team.CreateTeam)
	if err != nil {
		return v.Refuse(err, showNewTeam)
	}
	return v.Redirect(web.TeamURL(made.Team))
}

func startSession(v *web.Visit, session team.SignedIn, url string) error {
	v.SetCookie(web.SessionCookie, session.Token, session.ExpiresAt.Sub(v.Clock.Now()))
	return v.Redirect(url)
}

// endSession clears the cookie of a session that has ended, and redirects to the sign-in page.
func endSession(v *web.Visit, message string) error {
	v.SetCookie(web.SessionCookie, "", web.Expired)
	return v.Done("/login", message)
}

// endsSession admits a form that ends the session. Its second press finds no session, exactly as
// a press after the session expired does, so the message for the sign-in page must be true of both.
func endsSession(message string) web.Handler {
	return func(v *web.Visit) error {
		err := web.SignedIn(v)
		if op.Is(err, op.Unauthenticated) && v.IsPost() {
			return endSession(v, message)
		}
		return err
	}
}
