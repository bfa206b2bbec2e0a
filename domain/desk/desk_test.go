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
	"github.com/ballast-desk/ballast/domain/gate/gatetest"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/pause"
	"github.com/ballast-desk/ballast/domain/plan"
	"github.com/ballast-desk/ballast/domain/recall"
	"github.com/ballast-desk/ballast/domain/risk"
	"github.com/ballast-desk/ballast/domain/risk/halt"
	"github.com/ballast-desk/ballast/domain/risk/order"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/auditstore"
	"github.com/ballast-desk/ballast/infra/postgres/constitutionstore"
	"github.com/ballast-desk/ballast/infra/postgres/deskstore"
	"github.com/ballast-desk/ballast/infra/postgres/haltstore"
	"github.com/ballast-desk/ballast/infra/postgres/ledgerstore"
	"github.com/ballast-desk/ballast/infra/postgres/pausestore"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
	"github.com/ballast-desk/ballast/infra/postgres/planstore"
	"github.com/ballast-desk/ballast/infra/postgres/positionstore/positiontest"
	"github.com/ballast-desk/ballast/infra/postgres/riskstore"
	"github.com/ballast-desk/ballast/infra/postgres/teamstore"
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
	ledgers := ledger.NewService(ledgerstore.Store{}, auditstore.Chain{})
	replica := pgtest.NewReplica(t, func(_ *team.Config, ports *team.Ports) { ports.Ledger = ledgers })
	replica.SetTime(time.Date(2026, 3, 10, 9, 0, 0, 0, time.UTC))
	lessons, plans := constitution.NewService(constitutionstore.Store{}), plan.NewService(planstore.Store{})
	proofs := trail.NewService(trail.Ports{
		Transactor: pgtest.DB(), Clock: replica.Clock, Store: auditstore.Chain{}, Trades: ledgerstore.Store{}, Books: teamstore.Books{},
		Keys: audit.NewKeyring(1, []byte("a secret")), Checker: tsa.Checker{},
	})
	halts := halt.NewService(halt.Ports{Store: haltstore.Store{}, Books: teamstore.Books{}})
	ledgers.Honour(halts.Stopping)
	recalls := recall.NewService(ledgerstore.Store{}, ledgers, replica.Stream)
	for _, service := range []interface{ Register(*op.Runner) }{
		ledgers, halts, recalls, lessons, plans, proofs,
		gatetest.NewService(gate.Ports{
			Stream: replica.Stream, Decisions: ledgerstore.Store{}, Ledger: ledgers, Recall: recalls, Plans: plans, Lessons: lessons,
		}),
		&pause.Service{
			Live:  order.Live{Halts: halts, Ledger: ledgers},
			Store: pausestore.Store{}, Policies: risk.Policies{Store: riskstore.Policies{}}, Timers: redistest.New(t), Positions: positiontest.NewService(ledgers), History: auditstore.Chain{}, Logger: slog.New(slog.DiscardHandler),
		},
		&desk.Service{Stream: replica.Stream, Links: deskstore.Store{}, Index: deskstore.Store{}, Ledger: ledgerstore.Store{}, States: ledgers, History: auditstore.Chain{}, Prover: proofs},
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
	do(f, actor, ledger.RememberTrade, slices.Concat(goldTrade, []string{"trade_id", id}, pairs)...)
}

func TestEachBookStandsAloneInItsOwnCurrency(t *testing.T) {
	f := newFixture(t)
	do(f, f.Owner, team.CreateBook, "name", "yen", "currency", "JPY", "starting_equity", "1000000")
	do(f, f.Owner, team.CreateBook, "name", "zero")
	f.remember(f.Owner, "win", "pnl", "100.10")
	f.remember(f.Owner, "loss", "pnl", "-40.05", "symbol", "EURUSD")
	f.remember(f.Owner, "paper", "pnl", "999", "provenance", "paper")
	f.remember(f.Owner, "void", "pnl", "777")
	do(f, f.Owner, ledger.VoidTrade, "trade_id", "void", "reason", "A test order")
	do(f, f.Owner, ledger.RecordCashMovement, "kind", "deposit", "amount", "500", "reason", "A top-up")
	f.remember(f.Owner, "crash", "book", "yen", "pnl", "-250000")

	type row struct {
		currency, equity, net string
		action                ledger.Action
		winRate               *float64
	}
	rows := map[string]row{}
	for _, b := range do(f, f.Owner, desk.CompareBooks).Books {
		rows[b.Book] = row{b.State.Currency, b.State.CurrentEquity.String(), b.NetPnL.String(), b.State.RecommendedAction, b.WinRate}
	}
	assert.Equal(t, map[string]row{
		"main": {"USD", "10560.05", "60.05", ledger.Normal, new(0.5)},
		"yen":  {"JPY", "750000", "-250000", ledger.StopTrading, new(0.0)},
		"zero": {"USD", "10000", "0", ledger.Normal, nil},
	}, rows)
}

func TestAHaltedBookIsNotComparedAsNormal(t *testing.T) {
	f := newFixture(t)
	do(f, f.Owner, team.CreateBook, "name", "swing")
	do(f, f.Owner, halt.Raise, "scope", "book", "target", "swing", "reason", "An outage")

	actions := map[string]ledger.Action{}
	for _, b := range do(f, f.Owner, desk.CompareBooks).Books {
		actions[b.Book] = b.State.RecommendedAction
	}
	assert.Equal(t, map[string]ledger.Action{"main": ledger.Normal, "swing": ledger.StopTrading}, actions)
}
