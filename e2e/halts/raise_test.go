package halts_test

import (
	"context"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/app"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk/halt"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/haltstore"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func TestAnotherSpellingDoesNotEscapeAHalt(t *testing.T) {
	t.Parallel()
	strategy, symbol := halt.Halt{Scope: halt.Strategy, Target: "Mean Revert"}, halt.Halt{Scope: halt.Symbol, Target: "btc/usdt"}
	for _, name := range []string{"mean revert", " MEAN-REVERT ", "mean_revert.", "Méan\u200bRevert", "ＭｅａｎRevert"} {
		assert.True(t, strategy.Binds(op.Book{}, halt.Subject{Strategy: name}), name)
	}
	for _, name := range []string{"BTC", "BINANCE:BTCUSDT", "BTC/USDT:USDT", "BTC-PERP", "XBTUSD", "BTCFDUSD"} {
		assert.True(t, symbol.Binds(op.Book{}, halt.Subject{Symbol: name}), name)
	}
	other := halt.Subject{Strategy: "Mean Revert 2", Symbol: "ETH/USDT"}
	assert.False(t, strategy.Binds(op.Book{}, other))
	assert.False(t, symbol.Binds(op.Book{}, other))
}

func TestEachScopeBindsWhatItNames(t *testing.T) {
	d := newDesk(t)
	must(d, d.Owner, team.CreateBook, `"name":"fx"`)
	asker := halt.Subject{TokenID: d.agent.TokenID, Strategy: "fade", Symbol: "TSLA"}
	for _, c := range []struct {
		raise    string
		main, fx int
	}{
		{`"scope":"team"`, 1, 1},
		{`"scope":"book"`, 1, 0},
		{`"scope":"book","target":"FX"`, 0, 1},
		{`"scope":"agent","target":"` + d.agent.TokenID + `"`, 1, 0},
		{`"scope":"agent","target":"` + d.Agent(team.CreateTokenInput{}).TokenID + `"`, 0, 0},
		{`"scope":"strategy","target":"Fade"`, 1, 1},
		{`"scope":"symbol","target":"tsla","book":"fx"`, 0, 1},
	} {
		raised := must(d, d.Owner, halt.Raise, c.raise+`,"reason":"news"`)
		assert.Len(t, d.standing().Binding(op.Book{}, asker), c.main, c.raise)
		assert.Len(t, must(d, d.Owner, readStanding, `"book":"fx"`).Binding(op.Book{}, asker), c.fx, c.raise)
		assert.Len(t, must(d, d.Owner, halt.List, "").Halts, 1)
		d.report(now, 1)
		must(d, d.Owner, halt.Lift, `"halt_id":"`+raised.HaltID+`","reason":"calm"`)
		assert.Empty(t, must(d, d.Owner, halt.List, "").Halts)
	}
}

func TestWhoMayRaiseAndLift(t *testing.T) {
	d := newDesk(t)
	must(d, d.Owner, team.CreateBook, `"name":"fx"`)
	author, colleague := d.Member(op.Trader), d.Member(op.Trader)
	for _, c := range []struct {
		actor op.Actor
		raise string
		code  op.Code
	}{
		{d.Member(op.Auditor), `"scope":"book"`, op.Forbidden},
		{d.agent, `"scope":"team"`, op.Forbidden},
		{d.agent, `"scope":"book","target":"fx"`, op.Forbidden},
		{d.agent, `"scope":"symbol","target":"TSLA","book":"fx"`, op.Forbidden},
		{author, `"scope":"symbol"`, op.InvalidArgument},
		{author, `"scope":"agent","target":"nobody"`, op.InvalidArgument},
		{author, `"scope":"book","target":"none"`, op.NotFound},
	} {
		_, err := try(d, c.actor, halt.Raise, c.raise+`,"reason":"r"`)
		assert.True(t, op.Is(err, c.code), "%s: %v", c.raise, err)
	}

	const book = `"scope":"book","reason":"news"`
	first := must(d, author, halt.Raise, book)
	assert.Equal(t, first.HaltID, must(d, author, halt.Raise, book).HaltID, "a second press")
	agents := must(d, d.agent, halt.Raise, book)
	lift := func(actor op.Actor, h halt.Result) error {
		_, err := try(d, actor, halt.Lift, `"halt_id":"`+h.HaltID+`","reason":"calm"`)
		return err
	}
	assert.True(t, op.Is(lift(colleague, first), op.Forbidden))
	assert.True(t, op.Is(lift(d.agent, agents), op.Forbidden))
	require.NoError(t, lift(author, first))
	assert.True(t, op.Is(lift(author, first), op.Conflict))
	assert.Len(t, d.standing().Halts, 1, "the agent's own halt stands")
	require.NoError(t, lift(d.Member(op.Admin), agents))
}

func TestAHaltIsTakenPastEveryRateWithStorageFullAndTheBookLocked(t *testing.T) {
	d := newDesk(t, app.Settings{RateLimit: 1, StorageLimit: 1})
	bearer, root := d.Token(team.CreateTokenInput{}), "/api/v1/teams/"+d.Owner.TeamSlug
	_, err := pgtest.DB().Pool().ExecContext(t.Context(), "UPDATE chain_heads SET event_bytes = 1e9 WHERE team_id = $1", d.Owner.TeamID)
	require.NoError(t, err)
	d.at("2026-03-11T13:00:00Z")
	writer, err := pgtest.DB().Pool().BeginTx(t.Context(), nil)
	require.NoError(t, err)
	defer func() { require.NoError(t, writer.Rollback()) }()
	_, err = writer.ExecContext(t.Context(), "SELECT FROM books WHERE team_id = $1 FOR NO KEY UPDATE", d.Owner.TeamID)
	require.NoError(t, err)

	for status := 0; status != http.StatusTooManyRequests; {
		status, _ = d.app.Send(t, http.MethodGet, root+"/halts", bearer, "")
	}
	for i := range 10 {
		status, body := d.app.Send(t, http.MethodPost, root+"/halts", bearer, fmt.Sprintf(`{"scope":"strategy","target":"s%d","reason":"r"}`, i))
		require.Equal(t, http.StatusCreated, status, body)
	}
}

func TestAHaltWaitsForAnOrderThatIsBeingJudged(t *testing.T) {
	d := newDesk(t)
	raised := make(chan error, 1)
	require.NoError(t, d.InTeam(func(ctx context.Context) error {
		if _, err := (haltstore.Store{}).Load(ctx, op.Book{}, d.Clock.Now(), true); err != nil {
			return err
		}
		go func() {
			_, err := halt.Raise.Call(t.Context(), d.Runner, d.Owner, halt.RaiseInput{Scope: halt.Team, Reason: "news"})
			raised <- err
		}()
		require.Eventually(t, func() (waits bool) {
			const query = "SELECT EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND NOT granted)"
			return pgtest.DB().Pool().QueryRowContext(t.Context(), query).Scan(&waits) == nil && waits
		}, time.Minute, 10*time.Millisecond)
		assert.Empty(t, raised)
		return nil
	}))
	require.NoError(t, <-raised)
}
