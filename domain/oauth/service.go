// Package oauth is the OAuth 2.1 authorization server of the MCP endpoint.
//
// A grant is one of package team's tokens, so it is bounded, listed, audited and
// revoked like any agent. This package adds the clients, the consent that makes
// a grant, and the codes and refresh tokens that lead to its access tokens.
package oauth

import (
	"context"
	"fmt"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
)

// Service is the authorization server.
type Service struct {
	// Issuer is the server's public address, with no slash at the end.
	Issuer string
	// RateLimit is the server's calls a second per token. The throttles scale from it; 0 turns them off.
	RateLimit int

	Transactor op.Transactor
	Chain      op.Chain
	Clock      op.Clock
	Limiter    team.Limiter
	Teams      *team.Service
	Clients    ClientStore
	Grants     GrantStore
	// Documents is nil if the server may fetch none.
	Documents DocumentFetcher
}

// Register attaches the operations behind the consent page.
func (s *Service) Register(r *op.Runner) {
	op.Handle(r, ReviewRequest, s.reviewRequest)
	op.Handle(r, CreateGrant, s.createGrant)
}

// Error is a refusal in the protocol's terms. Its description never quotes the
// request, since RFC 6749 allows it only ASCII with no quote or backslash.
type Error struct {
	Code        string `json:"error"`
	Description string `json:"error_description"`
}

func (e *Error) Error() string { return e.Code + ": " + e.Description }

// The codes of RFC 6749, 7591 and 8707.
const (
	AccessDenied            = "access_denied"
	InvalidClient           = "invalid_client"
	InvalidClientMetadata   = "invalid_client_metadata"
	InvalidGrant            = "invalid_grant"
	InvalidRedirectURI      = "invalid_redirect_uri"
	InvalidRequest          = "invalid_request"
	InvalidTarget           = "invalid_target"
	UnsupportedGrantType    = "unsupported_grant_type"
	UnsupportedResponseType = "unsupported_response_type"
)

func refusal(code, format string, args ...any) *Error {
	return &Error{Code: code, Description: fmt.Sprintf(format, args...)}
}

// leastInMinute is the floor of each throttle, so that a client can still connect under a low rate limit.
const leastInMinute = 10

// throttle lets the attempt through when the limiter is down: it guards capacity, not secrets, which are too long to guess.
func (s *Service) throttle(ctx context.Context, what, who string, inMinute int) error {
	if s.RateLimit == 0 {
		return nil
	}
	inMinute = max(inMinute, leastInMinute)
	wait, err := s.Limiter.Allow(ctx, "oauth:"+what+":"+who, inMinute, inMinute, time.Minute)
	if err == nil && wait > 0 {
		return op.Throttle(ctx, wait, "there have been too many "+what)
	}
	return nil
}

func (s *Service) inDirectory(ctx context.Context, body func(context.Context) error) error {
	return s.Transactor.Transact(ctx, op.Access{Directory: true}, body)
}
