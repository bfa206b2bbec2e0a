package team

import (
	"context"
	"fmt"
	"net/mail"
	"strings"
	"unicode/utf8"

	"github.com/alexedwards/argon2id"

	"github.com/ballast-desk/ballast/domain/op"
)

// minPasswordLength is the floor of NIST SP 800-63B.
const minPasswordLength = 8

// passwordCost is OWASP's recommendation for argon2id. Each hash names its own cost, so this can rise.
var passwordCost = &argon2id.Params{Memory: 19 * 1024, Iterations: 2, Parallelism: 1, SaltLength: 16, KeyLength: 32}

// hashing bounds the memory that a flood of sign-ins can take.
var hashing = make(chan struct{}, 2)

func inTurnToHash[T any](ctx context.Context, work func() (T, error)) (result T, err error) {
	select {
	case hashing <- struct{}{}:
		defer func() { <-hashing }()
	case <-ctx.Done():
		return result, ctx.Err()
	}
	if result, err = work(); err != nil {
		return result, fmt.Errorf("hash a password: %w", err)
	}
	return result, nil
}

func hashPassword(ctx context.Context, password string) (string, error) {
	return inTurnToHash(ctx, func() (string, error) { return argon2id.CreateHash(password, passwordCost) })
}

func passwordMatches(ctx context.Context, password, hash string) (bool, error) {
	return inTurnToHash(ctx, func() (bool, error) { return argon2id.ComparePasswordAndHash(password, hash) })
}

func checkNewPassword(field, password string) error {
	if utf8.RuneCountInString(password) < minPasswordLength {
		return op.Invalid(field, "must be at least %d characters long", minPasswordLength)
	}
	return nil
}

func cleanEmail(field, given string) (string, error) {
	email := strings.ToLower(strings.TrimSpace(given))
	if parsed, err := mail.ParseAddress(email); err != nil || parsed.Address != email {
		return "", op.Invalid(field, "must be an e-mail address, such as name@example.com")
	}
	return email, nil
}
