package account

import (
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
)

func showForgot(v *web.Visit) error {
	options, err := web.Call(v, team.GetResetOptions, op.None{})
	if err != nil {
		return err
	}
	return v.Render("Reset your password", forgotPage(v.Form("/forgot"), options))
}

func requestReset(v *web.Visit) error {
	if _, err := web.Submit(v, team.RequestPasswordReset); err != nil {
		return v.Refuse(err, showForgot)
	}
	return v.Done("/login", "If that address has an account, a link is on its way. It works for an hour.")
}

func showReset(v *web.Visit) error {
	form := v.Form("/reset", "code", v.Query("code"))
	if form.Values.Get("code") == "" {
		return op.Errorf(op.NotFound, "this link has lost its code: copy the whole of it")
	}
	preview, err := web.Call(v, team.PreviewPasswordReset, team.ResetCode{Code: form.Values.Get("code")})
	if err != nil {
		return err
	}
	return v.Render("Choose a new password", resetPage(form, preview))
}

func resetPassword(v *web.Visit) error {
	if _, err := web.Submit(v, team.ResetPassword); err != nil {
		return v.Refuse(err, showReset)
	}
	return endSession(v, "Your password is changed. Sign in with it.")
}
