package team

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// ResetMailTask names the job that [Service.SendResetMail] does. It is stored with each job.
	ResetMailTask = "reset_mail"
	// maxResetLinks is how many links an account may have before no more are mailed, so that a stranger cannot flood a mailbox.
	maxResetLinks = 3

	resetSubject = "Reset your Ballast password"
	resetText    = `Someone asked to reset the password of your account at %s.

This link lets you choose a new one. It works once, within an hour:

%s

If it was not you, do nothing: your password stays as it is.
`
)

// Mailer sends plain text. Its errors do not name the recipient.
type Mailer interface {
	Send(ctx context.Context, to, subject, text string) error
}

// Queue adds a job in the open transaction.
type Queue interface {
	Enqueue(ctx context.Context, task, teamID, subjectID string) error
}

// ResetRequest is an address that asked for a link, whether or not it has an account.
type ResetRequest struct {
	ID        string
	Email     string
	ExpiresAt time.Time
}

// ResetOptions say how a forgotten password can be reset.
type ResetOptions struct {
	ByMail bool `json:"by_mail" doc:"If false, only the server's operator can make a reset link."`
}

// GetResetOptions tells a client what to offer.
var GetResetOptions = op.Define[op.None, ResetOptions](op.Definition{
	Name: "get_password_reset_options", Title: "Get the ways to reset a password", Description: "Whether this server mails reset links.",
	Audience: op.Anyone,
	Method:   http.MethodGet, Path: "/password-resets/options",
})

func (s *Service) getResetOptions(context.Context, *op.Call, op.None) (ResetOptions, error) {
	return ResetOptions{ByMail: s.Mailer != nil}, nil
}

// RequestResetInput names the account.
type RequestResetInput struct {
	Email string `json:"email" maxLength:"254"`
}

// RequestPasswordReset never looks the address up, so neither its answer nor its timing can depend on it.
var RequestPasswordReset = op.Define[RequestResetInput, op.None](op.Definition{
	Name: "request_password_reset", Title: "Ask for a reset link", Description: "Mail a reset link, if the address has an account. The answer is the same if it has none.",
	Audience: op.Anyone, Effect: op.Writes, Staged: true,
	Method: http.MethodPost, Path: "/password-resets", Status: http.StatusAccepted,
})

func (s *Service) requestPasswordReset(ctx context.Context, call *op.Call, in RequestResetInput) (op.None, error) {
	if s.Mailer == nil {
		return op.None{}, op.Errorf(op.Forbidden, "this server sends no mail: ask its operator for a reset link")
	}
	email, err := cleanEmail("email", in.Email)
	if err != nil {
		return op.None{}, err
	}
	if err := s.limitGuesses(ctx, email); err != nil {
		return op.None{}, err
	}
	return op.Answer(ctx, call, func(ctx context.Context) (op.None, error) {
		request := ResetRequest{ID: op.NewID("reset"), Email: email, ExpiresAt: call.Now.Add(ResetLifetime)}
		if err := s.Accounts.AddResetRequest(ctx, request); err != nil {
			return op.None{}, err
		}
		return op.None{}, s.Queue.Enqueue(ctx, ResetMailTask, "", request.ID)
	})
}

// SendResetMail answers a request. After a failure it can be run again, until the request expires.
func (s *Service) SendResetMail(ctx context.Context, requestID string) error {
	var to string
	var link NewResetLink
	err := s.inDirectory(ctx, func(ctx context.Context) (err error) {
		to, link, err = s.linkFor(ctx, requestID)
		return err
	})
	if err != nil && !op.Is(err, op.NotFound) {
		return err
	}
	if err == nil {
		if err := s.Mailer.Send(ctx, to, resetSubject, fmt.Sprintf(resetText, s.config.PublicURL, link.URL)); err != nil {
			// A link that nobody got must not count against the next attempt.
			return errors.Join(err, s.inDirectory(context.WithoutCancel(ctx), func(ctx context.Context) error {
				return s.Accounts.RemoveResetLink(ctx, link.codeHash)
			}))
		}
	}
	return s.inDirectory(ctx, func(ctx context.Context) error { return s.Accounts.RemoveResetRequest(ctx, requestID) })
}

// linkFor fails with NotFound if there is nothing to send.
func (s *Service) linkFor(ctx context.Context, requestID string) (to string, link NewResetLink, err error) {
	now := s.Clock.Now()
	request, err := s.Accounts.ResetRequestByID(ctx, requestID, now)
	if err != nil {
		return "", link, err
	}
	user, err := s.Accounts.UserByEmail(ctx, request.Email)
	if err != nil {
		return "", link, err
	}
	if locked, err := s.Accounts.LockUser(ctx, user.ID); err != nil {
		return "", link, err
	} else if locked.Email != request.Email {
		return "", link, op.Errorf(op.NotFound, "the account has moved to another address")
	}
	if links, err := s.Accounts.CountResetLinks(ctx, user.ID, now); err != nil {
		return "", link, err
	} else if links >= maxResetLinks {
		return "", link, op.Errorf(op.NotFound, "the account has enough links")
	}
	link, err = s.addResetLink(ctx, user.ID, false)
	return user.Email, link, err
}
