package report_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/gate/gatetest"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/plan"
	"github.com/ballast-desk/ballast/domain/report"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/auditstore"
	"github.com/ballast-desk/ballast/infra/postgres/constitutionstore"
	"github.com/ballast-desk/ballast/infra/postgres/ledgerstore"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
	"github.com/ballast-desk/ballast/infra/postgres/planstore"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

var today = time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)

// desk is a fresh team whose clock stands at today.
type desk struct {
	*pgtest.Desk
	t *testing.T
}

func newDesk(t *testing.T) desk {
	t.Parallel()
	ledgers := ledger.NewService(ledgerstore.Store{}, auditstore.Chain{})
	replica := pgtest.NewReplica(t, func(_ *team.Config, ports *team.Ports) { ports.Ledger = ledgers })
	replica.SetTime(today)
	ledgers.Register(replica.Runner)
	gatetest.NewService(gate.Ports{
		Stream: replica.Stream, Decisions: ledgerstore.Store{}, Ledger: ledgers,
		Plans: plan.NewService(planstore.Store{}), Lessons: constitution.NewService(constitutionstore.Store{}),
	}).Register(replica.Runner)
	report.NewService(ledgerstore.Store{}, replica.Stream).Register(replica.Runner)
	return desk{replica.NewDesk(t), t}
}

// try calls an operation with the members of a JSON object. Of a repeated name, the last counts.
func try[In, Out any](d desk, o *op.Operation[In, Out], members string) (out Out, err error) {
	args, err := op.ParseArgs([]byte("{" + members + "}"))
	require.NoError(d.t, err)
	reply, err := d.Runner.Invoke(d.t.Context(), d.Owner, o.Name, args)
	if err != nil {
		return out, err
	}
	return reply.(Out), nil
}

func must[In, Out any](d desk, o *op.Operation[In, Out], members string) Out {
	d.t.Helper()
	out, err := try(d, o, members)
	require.NoError(d.t, err)
	return out
}

const usual = `"symbol":"XAUUSD","direction":"long","entry_price":100,"exit_price":101,"strategy_name":"Breakout","market_context":"quiet",`

func (d desk) remember(format string, args ...any) {
	d.t.Helper()
	must(d, ledger.RememberTrade, usual+fmt.Sprintf(format, args...))
}

// line writes values with spaces between, so that exact amounts compare as text.
func line(values ...any) string {
	text := fmt.Sprintln(values...)
	return text[:len(text)-1]
}
