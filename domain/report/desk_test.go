package report_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/plan"
	"github.com/ballast-desk/ballast/domain/report"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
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
	memories := memory.NewService(postgres.Memory{}, postgres.Chain{})
	replica := pgtest.NewReplica(t, func(_ *team.Config, ports *team.Ports) { ports.Ledger = memories })
	replica.SetTime(today)
	memories.Register(replica.Runner)
	gate.NewService(gate.Ports{
		Store: postgres.Checks{}, Decisions: postgres.Memory{}, Memory: memories,
		Plans: plan.NewService(postgres.Plans{}), Lessons: constitution.NewService(postgres.Constitution{}),
	}).Register(replica.Runner)
	report.NewService(postgres.Reports{}).Register(replica.Runner)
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
	must(d, memory.RememberTrade, usual+fmt.Sprintf(format, args...))
}

// line writes values with spaces between, so that exact amounts compare as text.
func line(values ...any) string {
	text := fmt.Sprintln(values...)
	return text[:len(text)-1]
}
