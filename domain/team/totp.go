package team

import (
	"context"
	"encoding/base32"
	"fmt"
	"net/http"

	"github.com/pquerna/otp/totp"

	"github.com/ballast-desk/ballast/domain/op"
)

// TOTPSetup is what an authenticator needs.
type TOTPSetup struct {
	Secret string `json:"secret" doc:"Base 32, for RFC 6238 with SHA-1, 6 digits and 30 seconds."`
	URI    string `json:"uri" doc:"The same as an otpauth address, for a QR code."`
}

// StartTOTP makes a secret, which binds nothing until it is confirmed. Until then the same session gets the same
// one, which it may have scanned already. Another session gets a new one, so that nobody can plant a secret.
var StartTOTP = op.Define[Proof, TOTPSetup](op.Definition{
	Name: "start_totp", Title: "Set up an authenticator", Description: "Get a secret for an authenticator. Sign-in asks for its codes after confirm_totp.",
	Audience: op.SignedIn, Effect: op.Writes, Staged: true,
	Method: http.MethodPost, Path: "/account/totp", Status: http.StatusCreated,
})

var errFactorIsOn = op.Errorf(op.Conflict, "you have an authenticator already: turn it off before you set another up")

func (s *Service) startTOTP(ctx context.Context, call *op.Call, in Proof) (TOTPSetup, error) {
	return withProof(ctx, s, call, in, func(ctx context.Context, user User) (TOTPSetup, error) {
		factor, err := s.Accounts.FactorOf(ctx, user.ID)
		if err != nil {
			return TOTPSetup{}, err
		} else if factor.isOn() {
			return TOTPSetup{}, errFactorIsOn
		}
		options := totp.GenerateOpts{Issuer: "Ballast", AccountName: user.Email}
		if secret, _, err := s.config.Vault.Open(factor.Secret, []byte(user.ID)); err == nil && factor.StartedIn == call.Actor.TokenID {
			if options.Secret, err = base32.StdEncoding.DecodeString(string(secret)); err != nil {
				return TOTPSetup{}, fmt.Errorf("read an authenticator's secret: %w", err)
			}
		}
		key, err := totp.Generate(options)
		if err != nil {
			return TOTPSetup{}, fmt.Errorf("make an authenticator's secret: %w", err)
		}
		factor = Factor{UserID: user.ID, StartedIn: call.Actor.TokenID, Secret: s.config.Vault.Seal([]byte(key.Secret()), []byte(user.ID))}
		return TOTPSetup{Secret: key.Secret(), URI: key.URL()}, s.Accounts.SaveFactor(ctx, factor)
	})
}

// ConfirmTOTPInput shows that the authenticator has the secret.
type ConfirmTOTPInput struct {
	OTP string `json:"otp" maxLength:"40" doc:"The code that the authenticator shows."`
}

// ConfirmTOTP turns the second factor on.
var ConfirmTOTP = op.Define[ConfirmTOTPInput, RecoveryCodes](op.Definition{
	Name: "confirm_totp", Title: "Turn the authenticator on", Description: "Give a first code, and get recovery codes. Your other sessions end.",
	Audience: op.SignedIn, Effect: op.Writes, Staged: true,
	Method: http.MethodPost, Path: "/account/totp/confirm",
})

func (s *Service) confirmTOTP(ctx context.Context, call *op.Call, in ConfirmTOTPInput) (RecoveryCodes, error) {
	userID, code := call.Actor.UserID, readOneTimeCode(in.OTP)
	if !code.isAuthenticators() {
		return RecoveryCodes{}, op.Invalid("otp", "must be the %d digits that the authenticator shows", totpDigits)
	}
	if err := s.countAttempt(ctx, call, userID, code, Factor.isPending); err != nil {
		return RecoveryCodes{}, err
	}
	return op.Answer(ctx, call, func(ctx context.Context) (RecoveryCodes, error) {
		factor, err := s.lockFactor(ctx, userID)
		switch {
		case err != nil:
			return RecoveryCodes{}, err
		case factor.isOn():
			return RecoveryCodes{}, errFactorIsOn
		case !factor.isPending():
			return RecoveryCodes{}, op.Errorf(op.Conflict, "there is no authenticator to turn on: set one up first")
		}
		factor.ConfirmedAt = &call.Now
		if err := s.spendCode(ctx, call, factor, code); err != nil {
			return RecoveryCodes{}, err
		}
		if err := s.Accounts.EndSessions(ctx, userID, call.Actor.TokenID); err != nil {
			return RecoveryCodes{}, err
		}
		return s.issueRecoveryCodes(ctx, userID)
	})
}

// DisableTOTP removes the second factor. It is a POST to keep the proof out of access logs.
var DisableTOTP = op.Define[Proof, op.None](op.Definition{
	Name: "disable_totp", Title: "Turn the authenticator off", Description: "Remove your authenticator and its recovery codes.",
	Audience: op.SignedIn, Effect: op.Writes, Staged: true,
	Method: http.MethodPost, Path: "/account/totp/disable", Status: http.StatusNoContent,
})

func (s *Service) disableTOTP(ctx context.Context, call *op.Call, in Proof) (op.None, error) {
	return withProof(ctx, s, call, in, func(ctx context.Context, user User) (op.None, error) {
		return op.None{}, s.Accounts.RemoveFactor(ctx, user.ID)
	})
}

// RenewRecoveryCodes replaces the recovery codes.
var RenewRecoveryCodes = op.Define[Proof, RecoveryCodes](op.Definition{
	Name: "renew_recovery_codes", Title: "Renew your recovery codes", Description: "Get new recovery codes. The old ones stop working.",
	Audience: op.SignedIn, Effect: op.Writes, Staged: true,
	Method: http.MethodPost, Path: "/account/recovery-codes", Status: http.StatusCreated,
})

func (s *Service) renewRecoveryCodes(ctx context.Context, call *op.Call, in Proof) (RecoveryCodes, error) {
	return withProof(ctx, s, call, in, func(ctx context.Context, user User) (RecoveryCodes, error) {
		if factor, err := s.Accounts.FactorOf(ctx, user.ID); err != nil {
			return RecoveryCodes{}, err
		} else if !factor.isOn() {
			return RecoveryCodes{}, op.Errorf(op.Conflict, "recovery codes stand in for an authenticator: set one up first")
		}
		return s.issueRecoveryCodes(ctx, user.ID)
	})
}
