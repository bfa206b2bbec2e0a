package recall_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/recall"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/auditstore"
	"github.com/ballast-desk/ballast/infra/postgres/ledgerstore"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func newReplica(t testing.TB) *pgtest.Replica {
	service := ledger.NewService(ledgerstore.Store{}, auditstore.Chain{})
	replica := pgtest.NewReplica(t, func(_ *team.Config, ports *team.Ports) { ports.Ledger = service })
	service.Register(replica.Runner)
	recall.NewService(ledgerstore.Store{}, service, replica.Stream).Register(replica.Runner)
	return replica
}

type desk struct {
	*pgtest.Desk
	t testing.TB
}

func newDesk(t testing.TB) desk { return desk{newReplica(t).NewDesk(t), t} }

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

const usual = `"symbol":"XAUUSD","direction":"long","entry_price":100,"exit_price":101,"pnl":1,"strategy_name":"s","market_context":"quiet",`

func (d desk) remember(format string, args ...any) {
	d.t.Helper()
	must(d, ledger.RememberTrade, usual+fmt.Sprintf(format, args...))
}

func (d desk) recall(members string) recall.RecallOutput {
	d.t.Helper()
	return must(d, recall.RecallMemories, `"symbol":"XAUUSD","market_context":"",`+members)
}
