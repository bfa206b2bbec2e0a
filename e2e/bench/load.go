package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/e2e/harness"
)

const progressEvery = 10_000

// book is a team's main book, with an agent to work in it.
type book struct {
	agent  harness.Client
	trades int
}

// keptAccount is the same at each run, so that a kept data folder is found again.
func (b *bench) keptAccount() harness.Account {
	name := fmt.Sprintf("bench-%d-%d", b.Trades, b.Seed)
	return harness.Account{Team: name, Email: name + "@example.com", Password: "invented trades only"}
}

func signInOrUp(ctx context.Context, server *harness.Server, account harness.Account) (harness.Person, error) {
	owner, err := server.SignIn(ctx, account)
	if problem, ok := errors.AsType[*harness.Problem](err); ok && problem.Status == http.StatusUnauthorized {
		return server.SignUp(ctx, account)
	}
	return owner, err
}

// loadBook brings the account's book up to that many trades, through remember_trade.
func (b *bench) loadBook(ctx context.Context, server *harness.Server, account harness.Account, trades int) (book, error) {
	owner, err := signInOrUp(ctx, server, account)
	if err != nil {
		return book{}, err
	}
	agent, err := owner.NewAgent(ctx, harness.TokenRequest{Name: "Benchmark"})
	if err != nil {
		return book{}, err
	}
	opened, err := harness.REST[team.BookView](ctx, agent.Client, http.MethodGet, "books/main", nil)
	if err != nil {
		return book{}, err
	}
	state, err := harness.REST[ledger.StateOutput](ctx, agent.Client, http.MethodGet, "state", nil)
	if err == nil && state.TradeCount < trades {
		// A load that was cut off lacks at most one trade for each client, and a repeat is harmless.
		err = b.send(ctx, agent.Client, history{seed: b.Seed, trades: trades, end: opened.CreatedAt}, max(0, state.TradeCount-b.Clients))
	}
	return book{agent: agent.Client, trades: trades}, err
}

// send has each client take the next trade, so that they arrive nearly in order, as several agents' do.
func (b *bench) send(ctx context.Context, agent harness.Client, past history, from int) error {
	started := time.Now()
	var taken atomic.Int64
	next := func() int { return from + int(taken.Add(1)) - 1 }
	clients, ctx := errgroup.WithContext(ctx)
	for range b.Clients {
		clients.Go(func() error {
			session, err := agent.Connect(ctx)
			if err != nil {
				return err
			}
			defer session.Close()
			for index := next(); index < past.trades; index = next() {
				if _, err := harness.Call[harness.None](ctx, session, "remember_trade", past.trade(index)); err != nil {
					return err
				}
				if (index+1)%progressEvery == 0 {
					fmt.Fprintf(os.Stderr, "%d of %d trades after %s\n", index+1, past.trades, time.Since(started).Round(time.Second))
				}
			}
			return nil
		})
	}
	if err := clients.Wait(); err != nil {
		return err
	}
	sent, took := past.trades-from, time.Since(started).Seconds()
	fmt.Printf("\n%d clients loaded %d trades in %.0f s, %.0f a second.\n", b.Clients, sent, took, float64(sent)/took)
	return nil
}
