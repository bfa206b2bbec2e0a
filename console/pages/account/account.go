package account

import (
	"net/url"

	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
)

// setupParam keeps the authenticator's URI in the form after a wrong first code, since the server returns a secret only once.
const setupParam = "_setup"

func showAccount(v *web.Visit) error {
	security, err := web.Call(v, team.GetSecurity, op.None{})
	if err != nil {
		return err
	}
	return v.Render("Account", accountPage(v, security))
}

func changePassword(v *web.Visit) error {
	if _, err := web.Submit(v, team.ChangePassword); err != nil {
		return v.Refuse(err, showAccount)
	}
	return v.Done("/account", "Your password is changed, and your other sessions have ended.")
}

func changeEmail(v *web.Visit) error {
	addresses, err := web.Submit(v, team.ChangeEmail)
	if err != nil {
		return v.Refuse(err, showAccount)
	}
	return reportAddresses(v, addresses)
}

// showEmailLink only shows a form to confirm the change, since a mail scanner may open the link.
func showEmailLink(v *web.Visit) error {
	security, err := web.Call(v, team.GetSecurity, op.None{})
	if err != nil {
		return err
	}
	if security.PendingEmail == "" {
		return op.Errorf(op.NotFound, "this link is used, expired or another account's: your address is %s", v.Account.Email)
	}
	return v.Render("Confirm your new address", emailLinkPage(v, v.Form("/account/email/confirm", "code", v.Query("code")), security.PendingEmail))
}

func confirmEmail(v *web.Visit) error {
	addresses, err := web.Submit(v, team.ConfirmEmail)
	if err != nil {
		return v.Refuse(err, showAccount)
	}
	return reportAddresses(v, addresses)
}

func reportAddresses(v *web.Visit, addresses team.Addresses) error {
	if addresses.PendingEmail != "" {
		return v.Done("/account", "A link is on its way to "+addresses.PendingEmail+". Your address changes when you open it.")
	}
	return v.Done("/account", "Your address is now "+addresses.Email+", and your other sessions have ended.")
}

// startTOTP renders the secret instead of redirecting, since a secret must never be put in a URL or a cookie.
func startTOTP(v *web.Visit) error {
	if left, err := leaveFinishedSetup(v); left {
		return err
	}
	setup, err := web.Submit(v, team.StartTOTP)
	if err != nil {
		return v.Refuse(err, showAccount)
	}
	return renderTOTPSetup(v, setup.URI)
}

// leaveFinishedSetup redirects to the account page if two-step sign-in is already on, so that
// going back to a page of the set-up does not show the key again.
func leaveFinishedSetup(v *web.Visit) (left bool, err error) {
	security, err := web.Call(v, team.GetSecurity, op.None{})
	if err == nil && security.TOTP {
		return true, v.Done("/account", "Two-step sign-in is on.")
	}
	return err != nil, err
}

func renderTOTPSetup(v *web.Visit, uri string) error {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "otpauth" {
		return showAccount(v)
	}
	code, err := newQRCode(uri)
	if err != nil {
		return web.ErrUnreadableForm
	}
	return v.Render("Set up two-step sign-in", totpSetupPage(v.Form("/account/totp/confirm", setupParam, uri), code, parsed.Query().Get("secret")))
}

const codesWereShown = "those recovery codes were made, and are not shown again. If you did not keep them, make new ones"

func confirmTOTP(v *web.Visit) error {
	if v.WasShown() {
		return v.Done("/account", "", codesWereShown)
	}
	codes, err := web.Submit(v, team.ConfirmTOTP)
	if err == nil {
		v.NoteShown()
		return v.Render("Recovery codes", recoveryCodesPage("Two-step sign-in is on, and your other sessions have ended.", codes))
	}
	if left, err := leaveFinishedSetup(v); left {
		return err
	}
	if op.Is(err, op.Conflict) {
		return v.Refuse(err, showAccount)
	}
	return v.Refuse(err, func(v *web.Visit) error { return renderTOTPSetup(v, v.Request().PostForm.Get(setupParam)) })
}

func disableTOTP(v *web.Visit) error {
	if _, err := web.Submit(v, team.DisableTOTP); err != nil {
		return v.Refuse(err, showAccount)
	}
	return v.Done("/account", "Two-step sign-in is off.")
}

func renewRecoveryCodes(v *web.Visit) error {
	if v.WasShown() {
		return v.Done("/account", "", codesWereShown)
	}
	codes, err := web.Submit(v, team.RenewRecoveryCodes)
	if err != nil {
		return v.Refuse(err, showAccount)
	}
	v.NoteShown()
	return v.Render("Recovery codes", recoveryCodesPage("Your old recovery codes no longer work.", codes))
}

func logoutEverywhere(v *web.Visit) error {
	if _, err := web.Call(v, team.SignOutEverywhere, op.None{}); err != nil {
		return err
	}
	return endSession(v, "You are signed out everywhere.")
}

func eraseAccount(v *web.Visit) error {
	if _, err := web.Submit(v, team.EraseAccount); err != nil {
		return v.Refuse(err, showAccount)
	}
	return endSession(v, "Your account is erased.")
}
