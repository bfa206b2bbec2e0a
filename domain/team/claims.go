package team

import (
	"errors"
	"fmt"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/ballast-desk/ballast/domain/op"
)

const issuer = "ballast"

// purpose keeps one kind of signed string from being used as another.
type purpose string

const (
	forPerson     purpose = "person"
	forAgent      purpose = "agent"
	forGrant      purpose = "grant"
	forInvitation purpose = "invitation"
	forFirstOwner purpose = "first_owner"
)

// claims name a row, which holds the rights and can be revoked.
type claims struct {
	jwt.RegisteredClaims
	Purpose purpose `json:"kind"`
	// Team is the slug, by which client commands find their team.
	Team   string `json:"team,omitempty"`
	TeamID string `json:"team_id,omitempty"`
}

func (s *Service) sign(kind purpose, id string, team Team, now, expires time.Time) (string, error) {
	signed, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims{
		RegisteredClaims: jwt.RegisteredClaims{
			Issuer: issuer, ID: id, IssuedAt: jwt.NewNumericDate(now), ExpiresAt: jwt.NewNumericDate(expires),
		},
		Purpose: kind, Team: team.Slug, TeamID: team.ID,
	}).SignedString(s.config.SigningKey)
	if err != nil {
		return "", fmt.Errorf("sign a token: %w", err)
	}
	return signed, nil
}

func (s *Service) verify(signed string, now time.Time) (claims, error) {
	keys := jwt.VerificationKeySet{Keys: []jwt.VerificationKey{s.config.SigningKey}}
	for _, retired := range s.config.RetiredKeys {
		keys.Keys = append(keys.Keys, retired)
	}
	var parsed claims
	_, err := jwt.ParseWithClaims(signed, &parsed,
		func(*jwt.Token) (any, error) { return keys, nil },
		jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Alg()}),
		jwt.WithIssuer(issuer),
		jwt.WithExpirationRequired(),
		jwt.WithStrictDecoding(),
		jwt.WithTimeFunc(func() time.Time { return now }))
	switch {
	case errors.Is(err, jwt.ErrTokenExpired):
		return claims{}, op.Errorf(op.Unauthenticated, "the token has expired: sign in again, or make a new one")
	case err != nil:
		return claims{}, errNotAToken
	}
	return parsed, nil
}

var errNotAToken = op.Errorf(op.Unauthenticated,
	"the token is not one that this server issued, or is from before a change of its secret: send it whole, as Authorization: Bearer TOKEN, or get a new one")

// SlugOf reads the team that a token names, without checking the token.
func SlugOf(token string) (string, error) {
	var parsed claims
	if _, _, err := jwt.NewParser().ParseUnverified(token, &parsed); err != nil {
		return "", errors.New("the token is not a Ballast token: copy it whole from the Agents page")
	}
	if parsed.Team == "" {
		return "", errors.New("the token names no team: use an agent's token from the Agents page")
	}
	return parsed.Team, nil
}
