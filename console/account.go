package console

import (
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
)

// setupParam carries an authenticator's address through a wrong first code, since the server never tells a secret twice.
const setupParam = "_setup"

func (c *console) mountAccounts(e *echo.Echo) {
	c.mount(e, "", anyone, []route{
		get("/forgot", showForgot), post("/forgot", requestReset),
		get("/reset", showReset), post("/reset", resetPassword),
	})
	c.mount(e, "", signedIn, []route{
		get("/account", showAccount),
		post("/account/password", changePassword),
		post("/account/totp", startTOTP),
		post("/account/totp/confirm", confirmTOTP),
		post("/account/totp/disable", disableTOTP),
		post("/account/recovery-codes", renewRecoveryCodes),
		post("/account/logout", logoutEverywhere),
		post("/account/erase", eraseAccount),
	})
	c.mount(e, "/t/:team", member, []route{
		post("/team/erase", eraseMember),
		post("/team/delete", deleteTeam),
		post("/team/keep", cancelTeamDeletion),
	})
}

func showAccount(v *visit) error {
	security, err := call(v, team.GetSecurity, op.None{})
	if err != nil {
		return err
	}
	return v.render("Account", accountPage(v, security))
}

func changePassword(v *visit) error {
	if _, err := submit(v, team.ChangePassword); err != nil {
		return v.refuse(err, showAccount)
	}
	return v.done("/account", "Your password is changed, and your other sessions have ended.")
}

// startTOTP answers with the secret itself, which must never pass through an address or a cookie.
func startTOTP(v *visit) error {
	setup, err := submit(v, team.StartTOTP)
	if err != nil {
		return v.refuse(err, showAccount)
	}
	return renderTOTPSetup(v, setup.URI)
}

func renderTOTPSetup(v *visit, uri string) error {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "otpauth" {
		return showAccount(v)
	}
	code, err := newQRCode(uri)
	if err != nil {
		return errUnreadableForm
	}
	return v.render("Set up two-step sign-in", totpSetupPage(v.form("/account/totp/confirm", setupParam, uri), code, parsed.Query().Get("secret")))
}

func confirmTOTP(v *visit) error {
	codes, err := submit(v, team.ConfirmTOTP)
	switch {
	case op.Is(err, op.Conflict):
		return v.refuse(err, showAccount)
	case err != nil:
		return v.refuse(err, func(v *visit) error { return renderTOTPSetup(v, v.request().PostForm.Get(setupParam)) })
	}
	return v.render("Recovery codes", recoveryCodesPage("Two-step sign-in is on, and your other sessions have ended.", codes))
}

func disableTOTP(v *visit) error {
	if _, err := submit(v, team.DisableTOTP); err != nil {
		return v.refuse(err, showAccount)
	}
	return v.done("/account", "Two-step sign-in is off.")
}

func renewRecoveryCodes(v *visit) error {
	codes, err := submit(v, team.RenewRecoveryCodes)
	if err != nil {
		return v.refuse(err, showAccount)
	}
	return v.render("Recovery codes", recoveryCodesPage("Your old recovery codes no longer work.", codes))
}

func logoutEverywhere(v *visit) error {
	if _, err := call(v, team.SignOutEverywhere, op.None{}); err != nil {
		return err
	}
	return v.leave("You are signed out everywhere.")
}

func eraseAccount(v *visit) error {
	if _, err := submit(v, team.EraseAccount); err != nil {
		return v.refuse(err, showAccount)
	}
	return v.leave("Your account is erased.")
}
