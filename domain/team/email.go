package team

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"net/http"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// EmailChangeTask names the job that [Service.SendEmailChangeMail] does. It is stored with each job.
	EmailChangeTask = "email_change_mail"

	emailLinkSubject = "Confirm your new address for Ballast"
	emailLinkText    = `Someone asked to move their account at %s to this address.

If that was you, open this link within an hour, and sign in with your old address if you are asked to:

%s

If it was not you, do nothing.
`
	emailNoticeSubject = "Your Ballast address is being changed"
	emailNoticeText    = `Someone who knows your password asked to move your account at %s to the address %s.

If it was not you, change your password now, which calls the move off. If you can no longer sign in, tell the server's operator.
`
)

// EmailChange is a new address that awaits its link. The zero EmailChange is none.
type EmailChange struct {
	UserID string
	Email  string
	// CodeHash is nil until the link is mailed.
	CodeHash  []byte
	ExpiresAt time.Time
}

// EmailStore holds accounts' addresses, and one awaited change for each. Whoever changes either holds the account's lock.
type EmailStore interface {
	// SetEmail fails with Conflict if another account has the address.
	SetEmail(ctx context.Context, userID, email string) error
	// EmailChangeOf returns the zero EmailChange if there is none, or it has expired.
	EmailChangeOf(ctx context.Context, userID string, now time.Time) (EmailChange, error)
	SaveEmailChange(ctx context.Context, change EmailChange) error
	RemoveEmailChange(ctx context.Context, userID string) error
}

// ChangeEmailInput names the account's new address.
type ChangeEmailInput struct {
	Proof
	NewEmail string `json:"new_email" maxLength:"254" doc:"The address to sign in with from now on."`
}

// Addresses are an account's address, and the one that is to replace it.
type Addresses struct {
	Email        string `json:"email"`
	PendingEmail string `json:"pending_email,omitempty" doc:"The address that was mailed a link, for confirm_email."`
}

// ChangeEmail moves the account to another address. Where reset links are mailed, the mailbox is a way into
// the account, so a mistyped address must not take effect: it has to be confirmed first.
var ChangeEmail = op.Define[ChangeEmailInput, Addresses](op.Definition{
	Name: "change_email", Title: "Change your address",
	Description: "Replace your e-mail address: at once if the server sends no mail, else by a link that is mailed to the new one. Your other sessions and any reset links then end.",
	Audience:    op.SignedIn, Effect: op.Writes, Staged: true,
	Method: http.MethodPost, Path: "/account/email",
})

func (s *Service) changeEmail(ctx context.Context, call *op.Call, in ChangeEmailInput) (Addresses, error) {
	email, err := cleanEmail("new_email", in.NewEmail)
	if err != nil {
		return Addresses{}, err
	}
	return withProof(ctx, s, call, in.Proof, func(ctx context.Context, user User) (Addresses, error) {
		switch {
		case email == user.Email:
			return Addresses{}, op.Invalid("new_email", "is your address already")
		case s.Mailer == nil:
			return Addresses{Email: email}, s.replaceEmail(ctx, call, email)
		}
		if err := s.Accounts.SaveEmailChange(ctx, EmailChange{UserID: user.ID, Email: email, ExpiresAt: call.Now.Add(ResetLifetime)}); err != nil {
			return Addresses{}, err
		}
		return Addresses{Email: user.Email, PendingEmail: email}, s.Queue.Enqueue(ctx, EmailChangeTask, "", user.ID)
	})
}

// replaceEmail ends the links that the old mailbox holds, and the caller's other sessions. Its caller holds the account's lock.
func (s *Service) replaceEmail(ctx context.Context, call *op.Call, email string) error {
	if err := s.Accounts.SetEmail(ctx, call.Actor.UserID, email); err != nil {
		return err
	}
	return s.endOtherWaysIn(ctx, call.Actor.UserID, call.Actor.TokenID)
}

// EmailCode is the secret part of the link that a new address is mailed.
type EmailCode struct {
	Code string `json:"code" doc:"The code in the link."`
}

// ConfirmEmail needs the account's session as well as the link, so a stranger who gets the mail gains nothing.
var ConfirmEmail = op.Define[EmailCode, Addresses](op.Definition{
	Name: "confirm_email", Title: "Confirm your new address", Description: "Finish change_email with the code that was mailed. Your other sessions and any reset links end.",
	Audience: op.SignedIn, Effect: op.Writes, Staged: true,
	Method: http.MethodPost, Path: "/account/email/confirm",
})

func (s *Service) confirmEmail(ctx context.Context, call *op.Call, in EmailCode) (Addresses, error) {
	return op.Answer(ctx, call, func(ctx context.Context) (Addresses, error) {
		_, change, err := s.lockEmailChange(ctx, call.Actor.UserID, call.Now)
		if err != nil {
			return Addresses{}, err
		}
		if subtle.ConstantTimeCompare(change.CodeHash, hashLinkCode(in.Code)) != 1 {
			return Addresses{}, op.Errorf(op.NotFound, "the link is mistyped, used, expired or another account's: ask for the change again")
		}
		return Addresses{Email: change.Email}, s.replaceEmail(ctx, call, change.Email)
	})
}

func (s *Service) lockEmailChange(ctx context.Context, userID string, now time.Time) (User, EmailChange, error) {
	user, err := s.Accounts.LockUser(ctx, userID)
	if err != nil {
		return User{}, EmailChange{}, err
	}
	change, err := s.Accounts.EmailChangeOf(ctx, userID, now)
	return user, change, err
}

// SendEmailChangeMail mails the new address its link, and tells the old one. After a failure it can be run again, until the change expires.
func (s *Service) SendEmailChangeMail(ctx context.Context, userID string) error {
	var user User
	var change EmailChange
	code := rand.Text()
	err := s.inDirectory(ctx, func(ctx context.Context) (err error) {
		if user, change, err = s.lockEmailChange(ctx, userID, s.Clock.Now()); err != nil || change.Email == "" {
			return err
		}
		change.CodeHash = hashLinkCode(code)
		return s.Accounts.SaveEmailChange(ctx, change)
	})
	switch {
	case op.Is(err, op.NotFound):
		return nil
	case err != nil || change.Email == "":
		return err
	}
	link := s.config.PublicURL + "/account/email/confirm?code=" + code
	if err := s.Mailer.Send(ctx, change.Email, emailLinkSubject, fmt.Sprintf(emailLinkText, s.config.PublicURL, link)); err != nil {
		return err
	}
	// The error is ignored. The old mailbox may be gone, which is a usual reason for the change, and a retry of
	// the job would replace the link that was just sent.
	_ = s.Mailer.Send(ctx, user.Email, emailNoticeSubject, fmt.Sprintf(emailNoticeText, s.config.PublicURL, change.Email))
	return nil
}
