package team

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"net/http"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

// ResetLifetime is long enough for slow mail, and no longer: the link sits in a mailbox.
const ResetLifetime = time.Hour

// ResetLink lets whoever holds its code choose an account's password, once.
type ResetLink struct {
	CodeHash []byte
	UserID   string
	// ClearsSecondFactor is set only by an operator.
	ClearsSecondFactor bool
	ExpiresAt          time.Time
}

// ResetStore holds reset links and the requests for them. Its finders fail with NotFound, also for what has expired.
type ResetStore interface {
	AddResetLink(ctx context.Context, link ResetLink) error
	ResetLinkByHash(ctx context.Context, hash []byte, now time.Time) (ResetLink, error)
	CountResetLinks(ctx context.Context, userID string, now time.Time) (int, error)
	RemoveResetLink(ctx context.Context, hash []byte) error
	RemoveResetLinks(ctx context.Context, userID string) error

	AddResetRequest(ctx context.Context, request ResetRequest) error
	ResetRequestByID(ctx context.Context, id string, now time.Time) (ResetRequest, error)
	RemoveResetRequest(ctx context.Context, id string) error

	DropExpiredResets(ctx context.Context, now time.Time) error
}

func hashLinkCode(code string) []byte {
	sum := sha256.Sum256([]byte(code))
	return sum[:]
}

// NewResetLink is a link's address, which is never stored.
type NewResetLink struct {
	URL                string    `json:"url"`
	ExpiresAt          time.Time `json:"expires_at"`
	ClearsSecondFactor bool      `json:"clears_second_factor"`

	codeHash []byte
}

func (s *Service) addResetLink(ctx context.Context, userID string, clearSecondFactor bool) (NewResetLink, error) {
	code := rand.Text()
	link := ResetLink{CodeHash: hashLinkCode(code), UserID: userID, ClearsSecondFactor: clearSecondFactor, ExpiresAt: s.Clock.Now().Add(ResetLifetime)}
	made := NewResetLink{
		URL: s.config.PublicURL + "/reset?code=" + code, ExpiresAt: link.ExpiresAt, ClearsSecondFactor: clearSecondFactor, codeHash: link.CodeHash,
	}
	return made, s.Accounts.AddResetLink(ctx, link)
}

// IssueResetLink is for the server's operator. Nothing about the account changes until the link is used.
func (s *Service) IssueResetLink(ctx context.Context, address string, clearSecondFactor bool) (link NewResetLink, err error) {
	email, err := cleanEmail("email", address)
	if err != nil {
		return link, err
	}
	err = s.inDirectory(ctx, func(ctx context.Context) error {
		user, err := s.Accounts.UserByEmail(ctx, email)
		if op.Is(err, op.NotFound) {
			return op.Errorf(op.NotFound, "no account has the address %s", email)
		} else if err != nil {
			return err
		}
		link, err = s.addResetLink(ctx, user.ID, clearSecondFactor)
		return err
	})
	return link, err
}

// DropExpiredResets removes the links and requests that have run out.
func (s *Service) DropExpiredResets(ctx context.Context) error {
	return s.inDirectory(ctx, func(ctx context.Context) error { return s.Accounts.DropExpiredResets(ctx, s.Clock.Now()) })
}

// ResetCode is the secret part of a reset link.
type ResetCode struct {
	Code string `json:"code" doc:"The code in the reset link."`
}

// ResetPreview is what a link would reset.
type ResetPreview struct {
	Email              string `json:"email"`
	ClearsSecondFactor bool   `json:"clears_second_factor"`
}

// PreviewPasswordReset reads a link without using it. It is a POST to keep the code out of access logs.
var PreviewPasswordReset = op.Define[ResetCode, ResetPreview](op.Definition{
	Name: "preview_password_reset", Title: "Preview a password reset", Description: "The account that a reset link is for, if it still works.",
	Audience: op.Anyone,
	Method:   http.MethodPost, Path: "/password-resets/preview",
})

func (s *Service) previewPasswordReset(ctx context.Context, call *op.Call, in ResetCode) (ResetPreview, error) {
	link, err := s.openResetLink(ctx, call, in.Code)
	if err != nil {
		return ResetPreview{}, err
	}
	user, err := s.Accounts.UserByID(ctx, link.UserID)
	return ResetPreview{Email: user.Email, ClearsSecondFactor: link.ClearsSecondFactor}, err
}

func (s *Service) openResetLink(ctx context.Context, call *op.Call, code string) (ResetLink, error) {
	link, err := s.Accounts.ResetLinkByHash(ctx, hashLinkCode(code), call.Now)
	if op.Is(err, op.NotFound) {
		return link, op.Errorf(op.NotFound, "the reset link is mistyped, used or expired: ask for a new one")
	}
	return link, err
}

// ResetPasswordInput replaces a password that is forgotten.
type ResetPasswordInput struct {
	ResetCode
	NewPassword string `json:"new_password" doc:"At least 8 characters."`
}

// ResetPassword uses a link up. It opens no session, so a mailbox alone does not get past a second factor.
var ResetPassword = op.Define[ResetPasswordInput, op.None](op.Definition{
	Name: "reset_password", Title: "Reset a password", Description: "Choose a new password by a reset link's code. Every session ends: sign in afterwards.",
	Audience: op.Anyone, Effect: op.Writes, Staged: true,
	Method: http.MethodPost, Path: "/password-resets/complete", Status: http.StatusNoContent,
})

func (s *Service) resetPassword(ctx context.Context, call *op.Call, in ResetPasswordInput) (op.None, error) {
	if err := checkNewPassword("new_password", in.NewPassword); err != nil {
		return op.None{}, err
	}
	// The link is checked before the hash too, so that a stranger cannot make the server do that work.
	var link ResetLink
	err := call.Transact(ctx, func(ctx context.Context) (err error) {
		link, err = s.openResetLink(ctx, call, in.Code)
		return err
	})
	if err != nil {
		return op.None{}, err
	}
	hash, err := hashPassword(ctx, in.NewPassword)
	if err != nil {
		return op.None{}, err
	}
	return op.Answer(ctx, call, func(ctx context.Context) (op.None, error) {
		if _, err := s.Accounts.LockUser(ctx, link.UserID); err != nil {
			return op.None{}, err
		}
		if _, err := s.openResetLink(ctx, call, in.Code); err != nil {
			return op.None{}, err
		}
		if link.ClearsSecondFactor {
			if err := s.Accounts.RemoveFactor(ctx, link.UserID); err != nil {
				return op.None{}, err
			}
		}
		return op.None{}, s.replacePassword(ctx, link.UserID, hash, "")
	})
}
