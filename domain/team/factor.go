package team

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"strings"
	"time"

	"github.com/pquerna/otp/totp"

	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// totpPeriod and totpDigits are RFC 6238's defaults, which every authenticator supports.
	totpPeriod = 30 * time.Second
	totpDigits = 6

	// After freeAttempts wrong codes, the wait doubles with each from firstWait to longestWait.
	// That leaves one who has the password 24 guesses a day.
	freeAttempts = 5
	firstWait    = time.Minute
	longestWait  = time.Hour

	recoveryCodeCount = 10
)

// Factor is a person's authenticator. The zero Factor is none.
type Factor struct {
	UserID string
	// Secret is sealed by the vault.
	Secret []byte
	// StartedIn is the session that set it up.
	StartedIn string
	// ConfirmedAt is nil until the person has given a first code.
	ConfirmedAt *time.Time
	// LastStep is the period of the last code that was accepted. No code up to it is accepted again.
	LastStep int64
	// Attempts counts the wrong codes since the last one that was spent.
	Attempts    int
	LockedUntil *time.Time
}

func (f Factor) isOn() bool { return f.ConfirmedAt != nil }

// isPending means that it was set up, but never confirmed.
func (f Factor) isPending() bool { return f.UserID != "" && !f.isOn() }

// FactorStore holds second factors. Whoever changes one holds its account's lock.
type FactorStore interface {
	// FactorOf returns the zero Factor if the person has none.
	FactorOf(ctx context.Context, userID string) (Factor, error)
	Factors(ctx context.Context) ([]Factor, error)
	SaveFactor(ctx context.Context, factor Factor) error
	// RemoveFactor removes its recovery codes too.
	RemoveFactor(ctx context.Context, userID string) error
	ReplaceRecoveryCodes(ctx context.Context, userID string, hashes [][]byte) error
	// SpendRecoveryCode reports whether the code was there.
	SpendRecoveryCode(ctx context.Context, userID string, hash []byte) (bool, error)
	CountRecoveryCodes(ctx context.Context, userID string) (int, error)
}

// oneTimeCode is an authenticator's code or a recovery code, without its spacing.
type oneTimeCode string

func readOneTimeCode(typed string) oneTimeCode {
	return oneTimeCode(strings.ToLower(strings.Join(strings.Fields(strings.ReplaceAll(typed, "-", " ")), "")))
}

func (c oneTimeCode) isAuthenticators() bool { return len(c) == totpDigits }

// hash needs no key and no stretching, since a recovery code has 80 random bits. So the codes outlive the server's secret.
func (c oneTimeCode) hash(userID string) []byte {
	sum := sha256.Sum256([]byte(userID + ":" + string(c)))
	return sum[:]
}

// countAttempt counts a wrong code in a transaction of its own, under the account's lock, so that neither a refusal's rollback nor
// guessing in parallel escapes the count. No setting turns it off. Recovery codes are too long to guess and are not throttled, so they
// still let the owner in while someone else is guessing. A code counts only if isChecked says that it will be checked against the
// factor, since only a spent code clears the count.
func (s *Service) countAttempt(ctx context.Context, call *op.Call, userID string, code oneTimeCode, isChecked func(Factor) bool) error {
	if !code.isAuthenticators() {
		return nil
	}
	var wait time.Duration
	err := call.Transact(ctx, func(ctx context.Context) error {
		factor, err := s.lockFactor(ctx, userID)
		if err != nil || !isChecked(factor) {
			return err
		}
		if factor.LockedUntil != nil && call.Now.Before(*factor.LockedUntil) {
			wait = factor.LockedUntil.Sub(call.Now)
			return nil
		}
		if _, err := s.stepOf(factor, code, call.Now); err == nil {
			return nil
		}
		if factor.Attempts++; factor.Attempts >= freeAttempts {
			factor.LockedUntil = new(call.Now.Add(waitAfter(factor.Attempts)))
		}
		return s.Accounts.SaveFactor(ctx, factor)
	})
	if err == nil && wait > 0 {
		return op.Throttle(ctx, wait, "there have been too many wrong codes")
	}
	return err
}

func waitAfter(attempts int) time.Duration {
	wait := firstWait
	for n := freeAttempts; n < attempts && wait < longestWait; n++ {
		wait *= 2
	}
	return min(wait, longestWait)
}

func (s *Service) lockFactor(ctx context.Context, userID string) (Factor, error) {
	if _, err := s.Accounts.LockUser(ctx, userID); err != nil {
		return Factor{}, err
	}
	return s.Accounts.FactorOf(ctx, userID)
}

var errWrongCode = op.Invalid("otp", "is wrong or was used already: give the authenticator's next code, or a recovery code")

// spendCode accepts a code once, and saves the factor. Its caller has counted the attempt, and holds the account's lock.
func (s *Service) spendCode(ctx context.Context, call *op.Call, factor Factor, code oneTimeCode) (err error) {
	switch {
	case code == "":
		return op.Invalid("otp", "is required, since this account has a second factor: give the authenticator's code, or a recovery code")
	case code.isAuthenticators():
		if factor.LastStep, err = s.stepOf(factor, code, call.Now); err != nil {
			return err
		}
	default:
		if found, err := s.Accounts.SpendRecoveryCode(ctx, factor.UserID, code.hash(factor.UserID)); err != nil {
			return err
		} else if !found {
			return errWrongCode
		}
	}
	factor.Attempts, factor.LockedUntil = 0, nil
	return s.Accounts.SaveFactor(ctx, factor)
}

// stepOf finds the unused period whose code this is, allowing one either way for clocks and typing.
func (s *Service) stepOf(factor Factor, code oneTimeCode, now time.Time) (int64, error) {
	secret, _, err := s.config.Vault.Open(factor.Secret, []byte(factor.UserID))
	if err != nil {
		return 0, op.Invalid("otp", "cannot be checked, since the server's secret has changed: give a recovery code, then set the authenticator up again")
	}
	// The latest goes first, so that a code which two periods share is spent for both.
	for _, at := range []time.Time{now.Add(totpPeriod), now, now.Add(-totpPeriod)} {
		expected, err := totp.GenerateCode(string(secret), at)
		if err != nil {
			return 0, fmt.Errorf("compute a one-time code: %w", err)
		}
		step := at.Unix() / int64(totpPeriod.Seconds())
		if subtle.ConstantTimeCompare([]byte(expected), []byte(code)) == 1 && step > factor.LastStep {
			return step, nil
		}
	}
	return 0, errWrongCode
}

// RecoveryCodes stand in for a lost authenticator.
type RecoveryCodes struct {
	Codes []string `json:"recovery_codes" doc:"Each works once in place of a code. They cannot be shown again."`
}

func (s *Service) issueRecoveryCodes(ctx context.Context, userID string) (RecoveryCodes, error) {
	var issued RecoveryCodes
	var hashes [][]byte
	for range recoveryCodeCount {
		text := strings.ToLower(rand.Text())
		code := strings.Join([]string{text[0:4], text[4:8], text[8:12], text[12:16]}, "-")
		issued.Codes, hashes = append(issued.Codes, code), append(hashes, readOneTimeCode(code).hash(userID))
	}
	return issued, s.Accounts.ReplaceRecoveryCodes(ctx, userID, hashes)
}
