package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ballast-desk/ballast/api/cli"
	"github.com/ballast-desk/ballast/domain/lab"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/recall"
	"github.com/ballast-desk/ballast/e2e/harness"
)

// noisyTeam does all that the limits let it, and goes on asking for more.
type noisyTeam struct {
	*bench
	owner  harness.Person
	agents []harness.Client
	file   tradeFile

	books, answered, refused atomic.Int64
}

func (b *bench) newNoisyTeam(ctx context.Context, server *harness.Server) (*noisyTeam, error) {
	owner, err := server.SignUp(ctx, harness.NewAccount())
	if err != nil {
		return nil, err
	}
	n := &noisyTeam{bench: b, owner: owner, file: b.inventFile(max(b.Trades/noisyAtOnce, 1))}
	for range floodTokens {
		agent, err := owner.NewAgent(ctx, harness.TokenRequest{Name: "Flood"})
		if err != nil {
			return nil, err
		}
		n.agents = append(n.agents, agent.Client)
	}
	if err := b.fill(ctx, owner.Client, max(b.Trades/10, 1)); err != nil {
		return nil, err
	}
	bars := minuteBars(rand.New(rand.NewPCG(b.Seed, b.Seed)), max(b.Bars/10, 10_000))
	_, err = cli.Call(ctx, targetOf(owner.Client), market.Upload, market.UploadInput{File: bars, Symbol: "BENCH"})
	return n, err
}

func targetOf(client harness.Client) cli.Target {
	return cli.Target{Server: client.URL, Team: client.Team, Token: client.Token}
}

// together runs work in so many clients at once.
func together(ctx context.Context, clients int, work func(ctx context.Context, client int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for client := range clients {
		group.Go(func() error { return work(ctx, client) })
	}
	return group.Wait()
}

// flood writes and recalls with no pause, and no heed to Retry-After.
func (n *noisyTeam) flood(ctx context.Context) error {
	started := time.Now()
	return together(ctx, floodClients, func(ctx context.Context, client int) error {
		random := rand.New(rand.NewPCG(n.Seed, uint64(client)))
		for time.Since(started) < floodTime {
			path, body := ledger.RememberTrade.Path, any(inventTrade(random, pick(random, regimes), time.Now()))
			if random.IntN(2) == 0 {
				path, body = recall.RecallMemories.Path, inventRecall(random)
			}
			_, err := harness.REST[harness.None](ctx, n.agents[client%floodTokens], http.MethodPost, path[1:], body)
			switch {
			case err == nil:
				n.answered.Add(1)
			case isThrottled(err):
				n.refused.Add(1)
			default:
				return err
			}
		}
		return nil
	})
}

func isThrottled(err error) bool {
	problem, ok := errors.AsType[*harness.Problem](err)
	return ok && problem.Status == http.StatusTooManyRequests
}

// importFiles fills new books.
func (n *noisyTeam) importFiles(ctx context.Context) error {
	return together(ctx, noisyAtOnce, func(ctx context.Context, _ int) error {
		name := fmt.Sprint("book-", n.books.Add(1))
		if _, err := harness.REST[harness.None](ctx, n.owner.Client, http.MethodPost, "books", map[string]string{"name": name}); err != nil {
			return err
		}
		for {
			imported, err := harness.Upload[struct{ New int }](ctx, n.owner.Client, "imports?currency=USD&book="+name, n.file.content)
			if !isThrottled(err) {
				return errors.Join(err, atLeast("the trades imported", imported.New, n.file.trades))
			}
		}
	})
}

// evolve waits for runs of as many trials as one may have.
func (n *noisyTeam) evolve(ctx context.Context) error {
	return together(ctx, noisyAtOnce, func(ctx context.Context, client int) error {
		in := lab.EvolveInput{Generations: 20, Population: 250}
		in.Symbol, in.Window, in.Seed = "BENCH", market.Window{Timeframe: "1m", Start: "2000-01-01"}, new(int64(client))
		run, err := cli.Call(ctx, targetOf(n.owner.Client), lab.Evolve, in)
		for err == nil && run.Status == lab.Running {
			time.Sleep(time.Second)
			var log lab.Log
			if log, err = harness.REST[lab.Log](ctx, n.owner.Client, http.MethodGet, "lab/runs?run_id="+run.RunID, nil); err == nil {
				run = log.Runs[0]
			}
		}
		if err == nil && run.Status != lab.Completed {
			err = fmt.Errorf("the run has %s", run.Status)
		}
		return err
	})
}
