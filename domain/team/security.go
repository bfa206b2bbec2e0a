package team

import (
	"context"
	"net/http"

	"github.com/ballast-desk/ballast/domain/op"
)

// Security is how an account is guarded.
type Security struct {
	TOTP              bool   `json:"totp" doc:"Sign-in asks for an authenticator's code."`
	RecoveryCodesLeft int    `json:"recovery_codes_left"`
	Sessions          int    `json:"sessions" doc:"The sign-ins that still work, this one included."`
	PendingEmail      string `json:"pending_email,omitempty" doc:"A new address that was mailed a link, and awaits confirm_email."`
}

// GetSecurity describes the caller's second factor and sessions.
var GetSecurity = op.Define[op.None, Security](op.Definition{
	Name: "get_account_security", Title: "Get your account's security", Description: "Whether you have a second factor, and how many recovery codes and sessions.",
	Audience: op.SignedIn,
	Method:   http.MethodGet, Path: "/account/security",
})

func (s *Service) getSecurity(ctx context.Context, call *op.Call, _ op.None) (Security, error) {
	factor, err := s.Accounts.FactorOf(ctx, call.Actor.UserID)
	if err != nil {
		return Security{}, err
	}
	codes, err := s.Accounts.CountRecoveryCodes(ctx, call.Actor.UserID)
	if err != nil {
		return Security{}, err
	}
	change, err := s.Accounts.EmailChangeOf(ctx, call.Actor.UserID, call.Now)
	if err != nil {
		return Security{}, err
	}
	sessions, err := s.Accounts.CountSessions(ctx, call.Actor.UserID, call.Now)
	return Security{TOTP: factor.isOn(), RecoveryCodesLeft: codes, Sessions: sessions, PendingEmail: change.Email}, err
}

// ChangePasswordInput replaces a password that is known.
type ChangePasswordInput struct {
	Proof
	NewPassword string `json:"new_password" doc:"At least 8 characters."`
}

// ChangePassword replaces the caller's password.
var ChangePassword = op.Define[ChangePasswordInput, op.None](op.Definition{
	Name: "change_password", Title: "Change your password", Description: "Replace your password. Your other sessions and any reset links end; your agents' tokens go on.",
	Audience: op.SignedIn, Effect: op.Writes, Staged: true,
	Method: http.MethodPost, Path: "/account/password", Status: http.StatusNoContent,
})

func (s *Service) changePassword(ctx context.Context, call *op.Call, in ChangePasswordInput) (op.None, error) {
	if err := checkNewPassword("new_password", in.NewPassword); err != nil {
		return op.None{}, err
	}
	caller, err := s.examineCaller(ctx, call, in.Proof)
	if err != nil {
		return op.None{}, err
	}
	hash, err := hashPassword(ctx, in.NewPassword)
	if err != nil {
		return op.None{}, err
	}
	return op.Answer(ctx, call, func(ctx context.Context) (op.None, error) {
		if err := s.settle(ctx, call, caller); err != nil {
			return op.None{}, err
		}
		return op.None{}, s.replacePassword(ctx, caller.ID, hash, call.Actor.TokenID)
	})
}

// replacePassword sets the password, and then calls [Service.endOtherWaysIn]. Its caller holds the account's lock.
func (s *Service) replacePassword(ctx context.Context, userID, hash, keepSession string) error {
	if err := s.Accounts.SetPassword(ctx, userID, hash); err != nil {
		return err
	}
	return s.endOtherWaysIn(ctx, userID, keepSession)
}

// endOtherWaysIn removes an account's reset links, its pending email change, any unconfirmed authenticator, and
// all of its sessions except keepSession.
func (s *Service) endOtherWaysIn(ctx context.Context, userID, keepSession string) error {
	if err := s.Accounts.RemoveResetLinks(ctx, userID); err != nil {
		return err
	}
	if err := s.Accounts.RemoveEmailChange(ctx, userID); err != nil {
		return err
	}
	// A session alone can confirm an authenticator, so one that the old password set up must go.
	factor, err := s.Accounts.FactorOf(ctx, userID)
	if err == nil && factor.isPending() {
		err = s.Accounts.RemoveFactor(ctx, userID)
	}
	if err != nil {
		return err
	}
	return s.Accounts.EndSessions(ctx, userID, keepSession)
}

// SignOutEverywhere ends all of the caller's sessions.
var SignOutEverywhere = op.Define[op.None, op.None](op.Definition{
	Name: "sign_out_everywhere", Title: "Sign out everywhere", Description: "End all of your sessions, this one included. Your agents' tokens go on.",
	Audience: op.SignedIn, Effect: op.Writes,
	Method: http.MethodDelete, Path: "/sessions", Status: http.StatusNoContent,
})

func (s *Service) signOutEverywhere(ctx context.Context, call *op.Call, _ op.None) (op.None, error) {
	return op.None{}, s.Accounts.EndSessions(ctx, call.Actor.UserID, "")
}
