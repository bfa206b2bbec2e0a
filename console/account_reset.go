package console

import (
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
)

func showForgot(v *visit) error {
	options, err := call(v, team.GetResetOptions, op.None{})
	if err != nil {
		return err
	}
	return v.render("Reset your password", forgotPage(v.form("/forgot"), options))
}

func requestReset(v *visit) error {
	if _, err := submit(v, team.RequestPasswordReset); err != nil {
		return v.refuse(err, showForgot)
	}
	return v.done("/login", "If that address has an account, a link is on its way. It works for an hour.")
}

func showReset(v *visit) error {
	form := v.form("/reset", "code", v.query("code"))
	if form.Values.Get("code") == "" {
		return op.Errorf(op.NotFound, "this link has lost its code: copy the whole of it")
	}
	preview, err := call(v, team.PreviewPasswordReset, team.ResetCode{Code: form.Values.Get("code")})
	if err != nil {
		return err
	}
	return v.render("Choose a new password", resetPage(form, preview))
}

func resetPassword(v *visit) error {
	if _, err := submit(v, team.ResetPassword); err != nil {
		return v.refuse(err, showReset)
	}
	return v.leave("Your password is changed. Sign in with it.")
}
