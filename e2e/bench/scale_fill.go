package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"time"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/e2e/harness"
)

const (
	// tradesOfFile is large, since each import checks its ids against the whole book, and well within a file's limits.
	tradesOfFile = 200_000
	// teamsOfOwner spares most teams the hashing of a password.
	teamsOfOwner = 10
)

// fillTeams brings so many teams up to so many trades each, and keeps what an earlier run imported.
func (b *bench) fillTeams(ctx context.Context, server *harness.Server, prefix string, teams, trades int) ([]book, error) {
	started, books := time.Now(), make([]book, teams)
	owners := (teams + teamsOfOwner - 1) / teamsOfOwner
	err := together(ctx, b.Clients, func(ctx context.Context, client int) error {
		for n := client; n < owners; n += b.Clients {
			first := n * teamsOfOwner
			owner, err := signInOrUp(ctx, server, accountOf(prefix, first))
			if err != nil {
				return err
			}
			for i := first; i < min(first+teamsOfOwner, teams); i++ {
				owner.Team = fmt.Sprintf("%s-%d", prefix, i)
				if books[i], err = b.fillTeam(ctx, owner, trades); err != nil {
					return err
				}
			}
		}
		return nil
	})
	fmt.Fprintf(os.Stderr, "%d x %d trades were ready after %s\n", teams, trades, time.Since(started).Round(time.Second))
	return books, err
}

func accountOf(prefix string, team int) harness.Account {
	name := fmt.Sprintf("%s-%d", prefix, team)
	return harness.Account{Team: name, Email: name + "@example.com", Password: "invented trades only"}
}

func (b *bench) fillTeam(ctx context.Context, owner harness.Person, trades int) (book, error) {
	_, err := harness.REST[harness.None](ctx, owner.Client, http.MethodPost, "/api/v1/teams", team.CreateTeamInput{Team: owner.Team})
	if problem, ok := errors.AsType[*harness.Problem](err); err != nil && (!ok || problem.Status != http.StatusConflict) {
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
	past := history{seed: b.Seed, trades: trades, end: opened.CreatedAt}
	// An import is all or nothing, so the count says which file is next.
	for from := state.TradeCount; err == nil && from < trades; from += tradesOfFile {
		err = past.importInto(ctx, agent.Client, from, min(from+tradesOfFile, trades))
	}
	return book{agent: agent.Client, trades: trades}, err
}
