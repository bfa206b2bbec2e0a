package oauth

import (
	"context"
	"crypto/rand"
	"errors"
	"net/url"
	"time"

	"github.com/ballast-desk/ballast/domain/team"
)

const (
	// accessLifetime bounds what a leaked access token is worth. Revocation does not wait for it.
	accessLifetime = time.Hour
	// retryWindow covers a lost answer, and two calls that meet an expired token together.
	retryWindow = 30 * time.Second
)

// Tokens is the token endpoint's answer.
type Tokens struct {
	AccessToken  string `json:"access_token"`
	TokenType    string `json:"token_type"`
	ExpiresIn    int    `json:"expires_in"`
	RefreshToken string `json:"refresh_token"`
	// Scope is always all that the person allowed, whatever the client asks for.
	Scope string `json:"scope"`
}

// errReused is returned by a rule to have the grant revoked.
var errReused = refusal(InvalidGrant, "that code or refresh token was used before, so the grant is revoked: ask for a new one")

// rule checks what a client presented against its grant, and returns the next refresh token.
type rule func(context.Context, held) (refreshToken string, err error)

// Exchange is the token endpoint: it redeems a code, or rotates a refresh token.
func (s *Service) Exchange(ctx context.Context, client Credentials, form url.Values) (Tokens, error) {
	if err := s.authenticate(ctx, client); err != nil {
		return Tokens{}, err
	}
	if repeats(form, "grant_type", "code", "code_verifier", "redirect_uri", "refresh_token", "resource") {
		return Tokens{}, errRepeated
	}
	switch form.Get("grant_type") {
	case grantCode:
		return s.redeem(ctx, client.ID, form)
	case grantRefresh:
		return s.refresh(ctx, client.ID, form)
	case "":
		return Tokens{}, refusal(InvalidRequest, "grant_type is required")
	default:
		return Tokens{}, refusal(UnsupportedGrantType, "grant_type must be authorization_code or refresh_token")
	}
}

func (s *Service) redeem(ctx context.Context, clientID string, form url.Values) (Tokens, error) {
	code, verifier, redirect := form.Get("code"), form.Get("code_verifier"), form.Get("redirect_uri")
	if code == "" || !verifierForm.MatchString(verifier) {
		return Tokens{}, refusal(InvalidRequest, "code is required, with a code_verifier of 43 to 128 letters, digits or - . _ ~")
	}
	parts := codeForm.FindStringSubmatch(code)
	if parts == nil {
		return Tokens{}, errNoSuchGrant
	}
	by := lookup{parts[1], func(ctx context.Context) (Grant, error) { return s.Grants.GrantByCode(ctx, hash(code)) }}
	return s.issue(ctx, clientID, form.Get("resource"), by, codeReused, func(ctx context.Context, grant held) (string, error) {
		// Check the verifier before reuse, so that someone who has only seen the code cannot get the grant revoked.
		switch {
		case !proves(verifier, grant.CodeChallenge):
			return "", refusal(InvalidGrant, "code_verifier does not match the code_challenge")
		case redirect != "" && redirect != grant.RedirectURI:
			return "", refusal(InvalidGrant, "redirect_uri is not the one that the code was sent to")
		case grant.RotatedAt != nil:
			return "", errReused
		case !grant.now.Before(grant.CodeExpiresAt):
			return "", refusal(InvalidGrant, "the code has expired: ask for a new one")
		}
		return s.rotate(ctx, grant, newSecret(grant.TeamID), code)
	})
}

func (s *Service) refresh(ctx context.Context, clientID string, form url.Values) (Tokens, error) {
	sent := form.Get("refresh_token")
	if sent == "" {
		return Tokens{}, refusal(InvalidRequest, "refresh_token is required")
	}
	teamID, family, ok := readRefresh(sent)
	if !ok {
		return Tokens{}, errNoSuchGrant
	}
	return s.issue(ctx, clientID, form.Get("resource"), s.byFamily(teamID, family), refreshReused, func(ctx context.Context, grant held) (string, error) {
		if matches(grant.RefreshHash, sent) {
			return s.rotate(ctx, grant, family, sent)
		}
		if next := successor(family, sent, grant.Salt); matches(grant.RefreshHash, next) && grant.now.Sub(*grant.RotatedAt) <= retryWindow {
			return next, nil
		}
		return "", errReused
	})
}

func (s *Service) rotate(ctx context.Context, grant held, family, spent string) (string, error) {
	grant.Salt = []byte(rand.Text())
	next := successor(family, spent, grant.Salt)
	grant.FamilyHash, grant.RefreshHash, grant.RotatedAt = hash(family), hash(next), &grant.now
	return next, s.Grants.SaveRotation(ctx, grant.Grant)
}

// issue returns tokens for a grant that still works and passes check. If check reports reuse, issue revokes the
// grant, commits that, and then refuses.
func (s *Service) issue(ctx context.Context, clientID, resource string, by lookup, ifReused ending, check rule) (Tokens, error) {
	var tokens Tokens
	var reused bool
	err := s.withGrant(ctx, clientID, by, func(ctx context.Context, grant held) error {
		if !grant.token.Works(grant.now) {
			return refusal(InvalidGrant, "the grant has expired or was revoked: ask for a new one")
		}
		if resource != "" && s.slugOf(resource) != grant.TeamSlug {
			return refusal(InvalidTarget, "resource is not the MCP address that the grant is for")
		}
		refreshToken, err := check(ctx, grant)
		if reused = errors.Is(err, errReused); reused {
			return s.end(ctx, grant, ifReused)
		} else if err != nil {
			return err
		}
		tokens, err = s.tokensFor(grant, refreshToken)
		return err
	})
	switch {
	case err != nil:
		return Tokens{}, err
	case reused:
		return Tokens{}, errReused
	}
	return tokens, nil
}

func (s *Service) tokensFor(grant held, refreshToken string) (Tokens, error) {
	lifetime := min(accessLifetime, grant.token.ExpiresAt.Sub(grant.now))
	access, err := s.Teams.SignAccess(team.Team{ID: grant.TeamID, Slug: grant.TeamSlug}, grant.TokenID, grant.now, grant.now.Add(lifetime))
	return Tokens{
		AccessToken: access, TokenType: "Bearer", ExpiresIn: int(lifetime.Seconds()), RefreshToken: refreshToken, Scope: JoinScopes(grant.token.Scopes),
	}, err
}
