// Package account has the pages outside a team: signing in and up, the person's own account, and OAuth consent.
package account

import (
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/oauth"
)

// Public are open to anyone.
var Public = []web.Route{
	web.Get("/login", showLogin),
	web.Post("/login", login),
	web.Get("/signup", showSignup),
	web.Post("/signup", signup),
	web.Get("/join", showJoin),
	web.Post("/join", join),
	web.Get("/forgot", showForgot),
	web.Post("/forgot", requestReset),
	web.Get("/reset", showReset),
	web.Post("/reset", resetPassword),
}

// Personal need a session.
var Personal = []web.Route{
	web.Post("/logout", logout).AdmittedBy(endsSession("You are signed out.")),
	web.Get("/teams/new", showNewTeam),
	web.Post("/teams/new", createTeam),
	web.Get(oauth.AuthorizationPath, showConsent),
	web.Post(oauth.AuthorizationPath, consent),
	web.Get("/account", showAccount),
	web.Post("/account/password", changePassword),
	web.Post("/account/email", changeEmail),
	web.Get("/account/email/confirm", showEmailLink),
	web.Post("/account/email/confirm", confirmEmail),
	web.Post("/account/totp", startTOTP),
	web.Post("/account/totp/confirm", confirmTOTP),
	web.Post("/account/totp/disable", disableTOTP),
	web.Post("/account/recovery-codes", renewRecoveryCodes),
	web.Post("/account/logout", logoutEverywhere).AdmittedBy(endsSession(
		"You are signed out. If you pressed the button twice, the first press signed you out everywhere. If not, sign in and press it again.")),
	web.Post("/account/erase", eraseAccount).AdmittedBy(endsSession(
		"You are signed out. If you pressed the button twice, the first press erased your account. If not, sign in and press it again.")),
}
