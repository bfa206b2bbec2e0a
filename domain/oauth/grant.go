package oauth

import (
	"context"
	"errors"
	"net/url"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
)

// Grant is what OAuth adds to a token: the hashes of its code and of its newest refresh token.
type Grant struct {
	TokenID       string
	RedirectURI   string
	CodeChallenge string
	CodeHash      []byte
	CodeExpiresAt time.Time

	// These are set once the code is redeemed.
	FamilyHash  []byte
	RefreshHash []byte
	Salt        []byte
	RotatedAt   *time.Time

	// These are read from the team.
	TeamID   string
	TeamSlug string
}

// GrantStore holds the grants of the open transaction's team. Its finders lock the row, and fail with NotFound.
type GrantStore interface {
	AddGrant(ctx context.Context, grant Grant) error
	GrantByID(ctx context.Context, tokenID string) (Grant, error)
	GrantByCode(ctx context.Context, codeHash []byte) (Grant, error)
	GrantByFamily(ctx context.Context, familyHash []byte) (Grant, error)
	// SaveRotation stores the fields that redeeming and refreshing set.
	SaveRotation(ctx context.Context, grant Grant) error
}

// held is a grant whose row is locked, with its token.
type held struct {
	Grant
	token team.Token
	now   time.Time
}

// lookup is how a secret leads to its grant.
type lookup struct {
	teamID string
	find   func(context.Context) (Grant, error)
}

func (s *Service) byFamily(teamID, family string) lookup {
	return lookup{teamID, func(ctx context.Context) (Grant, error) { return s.Grants.GrantByFamily(ctx, hash(family)) }}
}

var errNoSuchGrant = refusal(InvalidGrant, "this server did not give that code or token to this client")

// withGrant runs use in the team's transaction, if the grant is the client's.
func (s *Service) withGrant(ctx context.Context, clientID string, by lookup, use func(context.Context, held) error) error {
	return s.Transactor.Transact(ctx, op.Access{TeamID: by.teamID}, func(ctx context.Context) error {
		grant, err := by.find(ctx)
		if op.Is(err, op.NotFound) {
			return errNoSuchGrant
		} else if err != nil {
			return err
		}
		token, err := s.Teams.Tokens.TokenByID(ctx, grant.TokenID)
		if err != nil {
			return err
		}
		if token.ClientID != clientID {
			return errNoSuchGrant
		}
		return use(ctx, held{Grant: grant, token: token, now: s.Clock.Now()})
	})
}

// ending is the value of grant.ended, which follows a token.revoked that no person asked for.
type ending struct {
	Reason string `json:"reason"`
}

// The reasons are part of the audit format.
var (
	endedByClient = ending{"revoked_by_client"}
	codeReused    = ending{"code_reused"}
	refreshReused = ending{"refresh_token_reused"}
)

// end revokes a grant, and records why, with the grant itself as the actor.
func (s *Service) end(ctx context.Context, grant held, why ending) error {
	token := grant.token
	events, err := s.Teams.Revoke(ctx, token, grant.now)
	if err != nil || len(events) == 0 {
		return err
	}
	events = append(events, op.Event{Type: "grant.ended", BookID: token.BookID, SubjectID: token.ID, Value: why})
	agent := op.Actor{Kind: op.Agent, TeamID: grant.TeamID, MemberID: token.MemberID, TokenID: token.ID}
	_, err = s.Chain.Append(ctx, agent, grant.now, events)
	return err
}

// Revoke is the revocation endpoint (RFC 7009). An access token or a refresh token ends its whole
// grant. One that is unknown, or another client's, changes nothing and gets the same answer.
func (s *Service) Revoke(ctx context.Context, client Credentials, form url.Values) error {
	if err := s.authenticate(ctx, client); err != nil {
		return err
	}
	token := form.Get("token")
	if token == "" || repeats(form, "token") {
		return refusal(InvalidRequest, "token is required, once")
	}
	var by lookup
	if teamID, family, ok := readRefresh(token); ok {
		by = s.byFamily(teamID, family)
	} else if teamID, id, ok := s.Teams.ReadAccess(token, s.Clock.Now()); ok {
		by = lookup{teamID, func(ctx context.Context) (Grant, error) { return s.Grants.GrantByID(ctx, id) }}
	} else {
		return nil
	}
	err := s.withGrant(ctx, client.ID, by, func(ctx context.Context, grant held) error { return s.end(ctx, grant, endedByClient) })
	if errors.Is(err, errNoSuchGrant) {
		return nil
	}
	return err
}
