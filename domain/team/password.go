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

// Credentials are a person's address and password.
type Credentials struct {
	Email    string `json:"email" maxLength:"254" doc:"The person's e-mail address."`
	Password string `json:"password" doc:"At least 8 characters."`
}

// candidate is the account that credentials open, or the one that they would create.
type candidate struct {
	User
	isNew bool
	// proven means that the password is the existing account's.
	proven bool
}

// examine throttles, then does one hash whether or not the account exists, so
// that its timing tells nothing. It holds no transaction while it hashes.
func (s *Service) examine(ctx context.Context, call *op.Call, given Credentials) (candidate, error) {
	email := strings.ToLower(strings.TrimSpace(given.Email))
	if parsed, err := mail.ParseAddress(email); err != nil || parsed.Address != email {
		return candidate{}, op.Invalid("email", "must be an e-mail address, such as name@example.com")
	}
	if err := s.limitGuesses(ctx, email); err != nil {
		return candidate{}, err
	}
	var user User
	err := call.Transact(ctx, func(ctx context.Context) (err error) {
		user, err = s.Accounts.UserByEmail(ctx, email)
		return err
	})
	isNew := op.Is(err, op.NotFound)
	if err != nil && !isNew {
		return candidate{}, err
	}

	select {
	case hashing <- struct{}{}:
		defer func() { <-hashing }()
	case <-ctx.Done():
		return candidate{}, ctx.Err()
	}
	if isNew {
		hash, err := argon2id.CreateHash(given.Password, passwordCost)
		if err != nil {
			return candidate{}, fmt.Errorf("hash a password: %w", err)
		}
		return candidate{User: User{ID: op.NewID("user"), Email: email, PasswordHash: hash, CreatedAt: call.Now}, isNew: true}, nil
	}
	proven, err := argon2id.ComparePasswordAndHash(given.Password, user.PasswordHash)
	if err != nil {
		return candidate{}, fmt.Errorf("check a password: %w", err)
	}
	return candidate{User: user, proven: proven}, nil
}

// examineJoiner accepts an existing account's password, or a good one for a new account.
func (s *Service) examineJoiner(ctx context.Context, call *op.Call, given Credentials) (candidate, error) {
	if utf8.RuneCountInString(given.Password) < minPasswordLength {
		return candidate{}, op.Invalid("password", "must be at least %d characters long", minPasswordLength)
	}
	joiner, err := s.examine(ctx, call, given)
	if err == nil && !joiner.isNew && !joiner.proven {
		return candidate{}, &op.Error{Code: op.Conflict, Field: "email", Message: "that address already has an account: give its password"}
	}
	return joiner, err
}
