package team

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

// lastUsePrecision is how exactly a token's last use is recorded, so that most calls need no write.
const lastUsePrecision = time.Minute

// Authenticate returns the actor behind a bearer token, in the team with the
// slug, or outside any team if the slug is empty. It asks Postgres every time,
// so a revocation holds at once on every replica. Each call counts against the
// token's rate limit, and the team's.
func (s *Service) Authenticate(ctx context.Context, bearer, slug string) (op.Actor, error) {
	if bearer == "" {
		return op.Actor{}, op.Errorf(op.Unauthenticated, "send a token as Authorization: Bearer TOKEN")
	}
	slug = strings.ToLower(slug) // as it was when the team was made
	now := s.Clock.Now()
	claimed, err := s.verify(bearer, now)
	if err != nil {
		return op.Actor{}, err
	}
	if err := s.limitCalls(ctx, claimed); err != nil {
		return op.Actor{}, err
	}
	var actor op.Actor
	switch claimed.Purpose {
	case forAgent:
		actor, err = s.agentOf(ctx, claimed, now)
	case forGrant:
		if op.RequestFrom(ctx).Channel != op.ChannelMCP || claimed.Team != slug {
			return op.Actor{}, op.Errorf(op.Unauthenticated, "this token was granted for one team's MCP endpoint, and works nowhere else")
		}
		actor, err = s.agentOf(ctx, claimed, now)
		actor.Granted = true
	case forPerson:
		actor, err = s.personOf(ctx, claimed, slug)
	default:
		err = errNotAToken
	}
	if err != nil {
		return op.Actor{}, err
	}
	// The answer is the same whether or not such a team exists.
	if slug != "" && actor.TeamSlug != slug {
		return op.Actor{}, op.Errorf(op.Forbidden, "this token does not belong to the team in the address")
	}
	if err := s.limitTeam(ctx, actor); err != nil {
		return op.Actor{}, err
	}
	return actor, nil
}

func (s *Service) agentOf(ctx context.Context, claimed claims, now time.Time) (op.Actor, error) {
	var token Token
	err := s.Transactor.Transact(ctx, op.Access{TeamID: claimed.TeamID, Autocommit: true}, func(ctx context.Context) (err error) {
		token, err = s.Tokens.TokenByID(ctx, claimed.ID)
		switch {
		case op.Is(err, op.NotFound):
			return errNotAToken
		case err != nil:
			return err
		case !token.Works(now):
			return op.Errorf(op.Unauthenticated, "the token was revoked, or its member has left the team: make a new one")
		case token.LastUsedAt == nil || now.Sub(*token.LastUsedAt) >= lastUsePrecision:
			return s.Tokens.NoteUse(ctx, token.ID, now)
		}
		return nil
	})
	return op.Actor{
		Kind: op.Agent, UserID: token.UserID, TokenID: token.ID,
		TeamID: claimed.TeamID, TeamSlug: claimed.Team, MemberID: token.MemberID, Role: token.MemberRole,
		BookName: token.BookName, Scopes: token.Scopes, ReadOnly: token.ReadOnly, LastClient: token.LastClient,
	}, err
}

func (s *Service) personOf(ctx context.Context, claimed claims, slug string) (op.Actor, error) {
	actor := op.Actor{Kind: op.Person, TokenID: claimed.ID}
	err := s.Transactor.Transact(ctx, op.Access{Directory: true, ReadOnly: true}, func(ctx context.Context) error {
		session, err := s.Accounts.SessionByID(ctx, claimed.ID)
		if op.Is(err, op.NotFound) {
			return op.Errorf(op.Unauthenticated, "the session has ended: sign in again")
		}
		actor.UserID = session.UserID
		if err != nil || slug == "" {
			return err
		}
		memberships, err := s.Accounts.Memberships(ctx, session.UserID)
		if i := slices.IndexFunc(memberships, func(m Membership) bool { return m.Team.Slug == slug }); i >= 0 {
			memberships[i].admit(&actor)
		}
		return err
	})
	return actor, err
}

// NoteClient remembers the name that an agent gave in an MCP handshake. The
// endpoint keeps no sessions, so later calls take the name from the token.
func (s *Service) NoteClient(ctx context.Context, actor op.Actor, client string) error {
	if actor.Kind != op.Agent || actor.LastClient == client {
		return nil
	}
	return s.Transactor.Transact(ctx, op.Access{TeamID: actor.TeamID}, func(ctx context.Context) error {
		return s.Tokens.NoteClient(ctx, actor.TokenID, client)
	})
}
