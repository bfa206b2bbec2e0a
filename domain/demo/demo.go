// Package demo makes a team of synthetic data, through the real operations.
// Its trades claim past dates; the chain records them at the true time.
package demo

import (
	"context"
	"fmt"
	"time"

	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
)

// The demo team and its owner's address.
const (
	Team  = "demo"
	Email = "demo@example.com"
)

type seeder struct {
	runner *op.Runner
	auth   op.Authenticator
	owner  op.Actor
}

// Ensure adds whatever the demo team still lacks, so a start that was cut off is
// finished by the next. It returns a working token for the team's agent.
func Ensure(ctx context.Context, runner *op.Runner, auth op.Authenticator, password string) (team.NewToken, error) {
	s := &seeder{runner: runner, auth: auth}
	if err := s.signIn(ctx, password); err != nil {
		return team.NewToken{}, err
	}
	token, agent, err := s.agent(ctx)
	if err != nil {
		return team.NewToken{}, err
	}
	book, err := team.GetBook.Call(ctx, s.runner, agent, op.InBook{})
	if err != nil {
		return team.NewToken{}, err
	}
	if err := s.addTrades(ctx, agent, book.CreatedAt); err != nil {
		return team.NewToken{}, err
	}
	if err := s.addStatement(ctx, agent, book.CreatedAt); err != nil {
		return team.NewToken{}, err
	}
	if err := s.addDecisions(ctx, agent); err != nil {
		return team.NewToken{}, err
	}
	if err := s.addPositions(ctx, agent, book.CreatedAt); err != nil {
		return team.NewToken{}, err
	}
	if err := s.addHeldIntent(ctx, agent); err != nil {
		return team.NewToken{}, err
	}
	if err := s.addBars(ctx, agent); err != nil {
		return team.NewToken{}, err
	}
	if err := s.addRun(ctx, agent); err != nil {
		return team.NewToken{}, err
	}
	if err := s.addPlans(ctx, agent); err != nil {
		return team.NewToken{}, err
	}
	if err := s.addConstitution(ctx, agent); err != nil {
		return team.NewToken{}, err
	}
	if err := s.addBrakes(ctx); err != nil {
		return team.NewToken{}, err
	}
	if err := s.addConduct(ctx); err != nil {
		return team.NewToken{}, err
	}
	if err := s.addHabits(ctx, book.CreatedAt); err != nil {
		return team.NewToken{}, err
	}
	_, err = team.SignOut.Call(ctx, runner, s.owner, op.None{})
	return token, err
}

func (s *seeder) signIn(ctx context.Context, password string) error {
	credentials := team.Credentials{Email: Email, Password: password}
	signedIn, err := team.SignIn.Call(ctx, s.runner, op.Actor{}, credentials)
	if op.Is(err, op.Unauthenticated) {
		signedIn, err = team.SignUp.Call(ctx, s.runner, op.Actor{}, team.SignUpInput{Team: Team, Credentials: credentials, Demo: true})
	}
	if op.Is(err, op.Conflict) {
		return fmt.Errorf("the team %q or the address %s belongs to someone else, has a new password, or was made under another secret: start without --demo", Team, Email)
	} else if err != nil {
		return err
	}
	s.owner, err = s.auth.Authenticate(ctx, signedIn.Token, Team)
	return err
}

// agent gives the token of the last start again, while its idempotency key lasts and nobody has revoked it.
func (s *seeder) agent(ctx context.Context) (token team.NewToken, agent op.Actor, err error) {
	for _, key := range []string{"demo agent", ""} {
		keyed := op.WithRequest(ctx, op.Request{Channel: op.ChannelServer, IdempotencyKey: key})
		if token, err = team.CreateToken.Call(keyed, s.runner, s.owner, team.CreateTokenInput{Name: "Demo agent"}); err != nil {
			break
		}
		if agent, err = s.auth.Authenticate(ctx, token.Token, Team); !op.Is(err, op.Unauthenticated) {
			break
		}
	}
	return token, agent, err
}

func (s *seeder) addTrades(ctx context.Context, agent op.Actor, start time.Time) error {
	trades := syntheticTrades(start)
	if has, err := s.hasTrade(ctx, agent, trades[len(trades)-1].TradeID); has || err != nil {
		return err
	}
	for _, trade := range trades {
		if _, err := ledger.RememberTrade.Call(ctx, s.runner, agent, trade); err != nil {
			return fmt.Errorf("remember %s: %w", trade.TradeID, err)
		}
	}
	return nil
}

func (s *seeder) hasTrade(ctx context.Context, agent op.Actor, id string) (bool, error) {
	_, err := ledger.GetTradeReflection.Call(ctx, s.runner, agent, ledger.TradeRef{TradeID: id})
	if op.Is(err, op.NotFound) {
		return false, nil
	}
	return err == nil, err
}

// isTaken reports whether a person, and not the seeder, made the book of this name. That can happen in a demo that was seeded by a
// version without this book. Such a book is left alone.
func (s *seeder) isTaken(ctx context.Context, book string) (bool, error) {
	created, err := trail.ListAuditEvents.Call(ctx, s.runner, s.owner, trail.EventsInput{Type: "book.created", OnlyBook: book})
	if op.Is(err, op.NotFound) {
		return false, nil
	}
	return len(created.Events) > 0 && created.Events[0].Channel != op.ChannelServer, err
}
