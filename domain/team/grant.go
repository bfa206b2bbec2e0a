package team

import (
	"context"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

// A grant is a token whose secret is never shown. Its OAuth client holds
// short-lived access tokens that name it, and package oauth hands those out.

// AddGrant stores the token that the caller grants to an OAuth client.
func (s *Service) AddGrant(ctx context.Context, call *op.Call, in CreateTokenInput, clientID, redirectHost string) (TokenView, error) {
	token, err := newToken(call, in)
	if err != nil {
		return TokenView{}, err
	}
	token.ClientID, token.RedirectHost = clientID, redirectHost
	return s.viewToken(call, token), s.addToken(ctx, call, token)
}

// SignAccess returns an access token for a grant, which only the team's MCP endpoint accepts.
func (s *Service) SignAccess(in Team, grantID string, now, expires time.Time) (string, error) {
	return s.sign(forGrant, grantID, in, now, expires)
}

// ReadAccess returns the grant behind an access token that is ours and has not expired.
func (s *Service) ReadAccess(accessToken string, now time.Time) (teamID, grantID string, ok bool) {
	claimed, err := s.verify(accessToken, now)
	return claimed.TeamID, claimed.ID, err == nil && claimed.Purpose == forGrant
}

// Revoke stops a token or a grant in the open transaction. It returns the
// event for the caller to append, or none if it was revoked before.
func (s *Service) Revoke(ctx context.Context, token Token, now time.Time) ([]op.Event, error) {
	revoked, err := s.Tokens.RevokeToken(ctx, token.ID, now)
	if err != nil || !revoked {
		return nil, err
	}
	token.RevokedAt = &now
	return []op.Event{tokenEvent("token.revoked", token)}, nil
}
