package team

import (
	"context"

	"github.com/ballast-desk/ballast/domain/op"
)

// Credentials are what opens a person's account.
type Credentials struct {
	Email    string `json:"email" maxLength:"254" doc:"The person's e-mail address."`
	Password string `json:"password" doc:"At least 8 characters."`
	OTP      string `json:"otp,omitempty" maxLength:"40" doc:"If the account has a second factor: the authenticator's code, or a recovery code."`
}

// Proof is asked of a signed-in person before a change that a stolen session must not be enough for.
type Proof struct {
	Password string `json:"password" doc:"Your present password."`
	OTP      string `json:"otp,omitempty" maxLength:"40" doc:"If you have a second factor: the authenticator's code, or a recovery code."`
}

// candidate is the account that credentials open, or the one that they would create.
type candidate struct {
	User
	isNew bool
	// proven means that the password is the existing account's. [Service.settle] must still accept the code.
	proven bool
	code   oneTimeCode
}

var errWrongCredentials = op.Errorf(op.Unauthenticated, "the address or the password is wrong")

// examine throttles, then does one query and one hash whether or not the account
// exists, so that its timing tells nothing. It holds no transaction while it hashes.
func (s *Service) examine(ctx context.Context, call *op.Call, given Credentials) (candidate, error) {
	email, err := cleanEmail("email", given.Email)
	if err != nil {
		return candidate{}, err
	}
	if err := s.limitGuesses(ctx, email); err != nil {
		return candidate{}, err
	}
	person := candidate{code: readOneTimeCode(given.OTP)}
	err = call.Transact(ctx, func(ctx context.Context) (err error) {
		person.User, err = s.Accounts.UserByEmail(ctx, email)
		if person.isNew = op.Is(err, op.NotFound); person.isNew {
			return nil
		}
		return err
	})
	if err != nil {
		return candidate{}, err
	}
	if person.isNew {
		hash, err := hashPassword(ctx, given.Password)
		person.User = User{ID: op.NewID("user"), Email: email, PasswordHash: hash, CreatedAt: call.Now}
		return person, err
	}
	if person.proven, err = passwordMatches(ctx, given.Password, person.PasswordHash); err != nil || !person.proven {
		return person, err
	}
	return person, s.countAttempt(ctx, call, person.ID, person.code, Factor.isOn)
}

// examineJoiner accepts an existing account's password, or a good one for a new account.
func (s *Service) examineJoiner(ctx context.Context, call *op.Call, given Credentials) (candidate, error) {
	if err := checkNewPassword("password", given.Password); err != nil {
		return candidate{}, err
	}
	joiner, err := s.examine(ctx, call, given)
	if err == nil && !joiner.isNew && !joiner.proven {
		return candidate{}, &op.Error{Code: op.Conflict, Field: "email", Message: "that address already has an account: give its password"}
	}
	return joiner, err
}

// examineCaller checks a signed-in person's password, under the throttles of a sign-in.
func (s *Service) examineCaller(ctx context.Context, call *op.Call, given Proof) (candidate, error) {
	var user User
	err := call.Transact(ctx, func(ctx context.Context) (err error) {
		user, err = s.Accounts.UserByID(ctx, call.Actor.UserID)
		return err
	})
	if err != nil {
		return candidate{}, err
	}
	caller, err := s.examine(ctx, call, Credentials{Email: user.Email, Password: given.Password, OTP: given.OTP})
	if err == nil && !caller.proven {
		return candidate{}, op.Invalid("password", "is wrong")
	}
	return caller, err
}

// settle finishes checking credentials inside the transaction that acts on them, so that a one-time code is spent only if that
// transaction commits. It locks the account, and fails if the password or address has changed since it was checked.
func (s *Service) settle(ctx context.Context, call *op.Call, person candidate) error {
	user, err := s.Accounts.LockUser(ctx, person.ID)
	switch {
	case op.Is(err, op.NotFound), err == nil && (user.PasswordHash != person.PasswordHash || user.Email != person.Email):
		return errWrongCredentials
	case err != nil:
		return err
	}
	factor, err := s.Accounts.FactorOf(ctx, person.ID)
	if err != nil || !factor.isOn() {
		return err
	}
	return s.spendCode(ctx, call, factor, person.code)
}

// withProof runs the transaction that answers the call, once the caller has proved who they are.
func withProof[Out any](ctx context.Context, s *Service, call *op.Call, given Proof, step func(context.Context, User) (Out, error)) (Out, error) {
	var none Out
	caller, err := s.examineCaller(ctx, call, given)
	if err != nil {
		return none, err
	}
	return op.Answer(ctx, call, func(ctx context.Context) (Out, error) {
		if err := s.settle(ctx, call, caller); err != nil {
			return none, err
		}
		return step(ctx, caller.User)
	})
}
