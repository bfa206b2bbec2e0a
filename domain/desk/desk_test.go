package desk_test

import (
	"log/slog"
	"net/url"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/desk"
	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/gate/pause"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/plan"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
	"github.com/ballast-desk/ballast/infra/redis/redistest"
	"github.com/ballast-desk/ballast/infra/tsa"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// fixture is a team with every feature that the package reads. Its clock moves a second with each call.
type fixture struct {
	*pgtest.Desk
	t     *testing.T
	agent op.Actor
}

func newFixture(t *testing.T) fixture {
	t.Parallel()
	memories := memory.NewService(postgres.Memory{}, postgres.Chain{})
	replica := pgtest.NewReplica(t, func(_ *team.Config, ports *team.Ports) { ports.Ledger = memories })
	replica.SetTime(time.Date(2026, 3, 10, 9, 0, 0, 0, time.UTC))
	lessons, plans := constitution.NewService(postgres.Constitution{}), plan.NewService(postgres.Plans{})
	proofs := trail.NewService(trail.Ports{
		Transactor: pgtest.DB(), Clock: replica.Clock, Store: postgres.Chain{}, Trades: postgres.Memory{}, Books: postgres.Books{},
		Keys: audit.NewKeyring(1, []byte("a secret")), Checker: tsa.Checker{},
	})
	for _, service := range []interface{ Register(*op.Runner) }{
		memories, lessons, plans, proofs,
		gate.NewService(gate.Ports{Store: postgres.Checks{}, Decisions: postgres.Memory{}, Memory: memories, Plans: plans, Lessons: lessons}),
		&pause.Service{Store: postgres.Pause{}, Timers: redistest.New(t), Trades: memories, History: postgres.Chain{}, Logger: slog.New(slog.DiscardHandler)},
		&desk.Service{Links: postgres.Desk{}, Index: postgres.Desk{}, Memory: postgres.Memory{}, States: memories, History: postgres.Chain{}, Prover: proofs},
	} {
		service.Register(replica.Runner)
	}
	f := fixture{Desk: replica.NewDesk(t), t: t}
	f.agent = f.Agent(team.CreateTokenInput{})
	return f
}

func (f fixture) wait(length time.Duration) { f.SetTime(f.Clock.Now().Add(length)) }

// do calls an operation with arguments given as names and values in turn. A later value replaces an earlier one.
func do[In, Out any](f fixture, actor op.Actor, operation *op.Operation[In, Out], pairs ...string) Out {
	f.t.Helper()
	f.wait(time.Second)
	arguments := url.Values{}
	for pair := range slices.Chunk(pairs, 2) {
		arguments.Set(pair[0], pair[1])
	}
	in, err := op.Bind[In](op.FormArgs(arguments))
	require.NoError(f.t, err)
	out, err := operation.Call(f.t.Context(), f.Runner, actor, in)
	require.NoError(f.t, err)
	return out
}

var goldTrade = []string{
	"symbol", "XAUUSD", "direction", "long", "entry_price", "2400", "exit_price", "2410", "pnl", "100", "strategy_name", "Breakout", "market_context", "London open",
}

func (f fixture) remember(actor op.Actor, id string, pairs ...string) {
	f.t.Helper()
	do(f, actor, memory.RememberTrade, slices.Concat(goldTrade, []string{"trade_id", id}, pairs)...)
}

func TestEachBookStandsAloneInItsOwnCurrency(t *testing.T) {
	f := newFixture(t)
	do(f, f.Owner, team.CreateBook, "name", "yen", "currency", "JPY", "starting_equity", "1000000")
	do(f, f.Owner, team.CreateBook, "name", "zero")
	f.remember(f.Owner, "win", "pnl", "100.10")
	f.remember(f.Owner, "loss", "pnl", "-40.05", "symbol", "EURUSD")
	f.remember(f.Owner, "paper", "pnl", "999", "provenance", "paper")
	f.remember(f.Owner, "void", "pnl", "777")
	do(f, f.Owner, memory.VoidTrade, "trade_id", "void", "reason", "A test order")
	do(f, f.Owner, memory.RecordCashMovement, "kind", "deposit", "amount", "500", "reason", "A top-up")
	f.remember(f.Owner, "crash", "book", "yen", "pnl", "-250000")

	type row struct {
		currency, equity, net string
		action                memory.Action
		winRate               *float64
	}
	rows := map[string]row{}
	for _, b := range do(f, f.Owner, desk.CompareBooks).Books {
		rows[b.Book] = row{b.State.Currency, b.State.CurrentEquity.String(), b.NetPnL.String(), b.State.RecommendedAction, b.WinRate}
	}
	assert.Equal(t, map[string]row{
		"main": {"USD", "10560.05", "60.05", memory.Normal, new(0.5)},
		"yen":  {"JPY", "750000", "-250000", memory.StopTrading, new(0.0)},
		"zero": {"USD", "10000", "0", memory.Normal, nil},
	}, rows)
}
