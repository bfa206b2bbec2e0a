package recall_test

import (
	"fmt"
	"maps"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/e2e/apptest"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	proposal = `"symbol":"AAPL","direction":"long","strategy_name":"Fade"`
	full     = `"detail":"full"`
)

var today = time.Date(2026, 3, 11, 12, 0, 0, 0, time.UTC)

// desk is a team of the whole product, whose clock stands at today.
type desk struct {
	*pgtest.Desk
	app apptest.App
	t   *testing.T
}

func newDesk(t *testing.T) desk {
	t.Parallel()
	replica := pgtest.NewReplica(t)
	replica.SetTime(today)
	whole := apptest.NewWith(t, apptest.Options{Clock: replica.Clock})
	replica.Runner, replica.Teams = whole.Runner, whole.Teams
	return desk{replica.NewDesk(t), whole, t}
}

// try calls an operation with the members of a JSON object. A later member replaces an earlier one.
func try[In, Out any](d desk, actor op.Actor, o *op.Operation[In, Out], members ...string) (out Out, err error) {
	args := op.Args{}
	for _, some := range members {
		more, err := op.ParseArgs([]byte("{" + some + "}"))
		require.NoError(d.t, err)
		maps.Copy(args, more)
	}
	in, err := op.Bind[In](args)
	if err != nil {
		return out, err
	}
	return o.Call(d.t.Context(), d.Runner, actor, in)
}

func must[In, Out any](d desk, actor op.Actor, o *op.Operation[In, Out], members ...string) Out {
	d.t.Helper()
	out, err := try(d, actor, o, members...)
	require.NoError(d.t, err)
	return out
}

// remember records a trade of r, with 1R = 10, that closed a month ago unless the members say otherwise.
func (d desk) remember(id string, r float64, market string, members ...string) {
	d.t.Helper()
	trade := fmt.Sprintf(`%s,"trade_id":%q,"entry_price":100,"exit_price":101,"pnl":%g,"pnl_r":%g,"market_context":%q,"timestamp":"2026-02-11"`, proposal, id, 10*r, r, market)
	must(d, d.Owner, ledger.RememberTrade, append([]string{trade}, members...)...)
}

// routine records trades that are newer and larger than those of [desk.remember], half of them losses.
func (d desk) routine(n int) {
	for i := range n {
		market := []string{"Pullback in the London session", "Breakout on good volume", "Range fade, report due next week"}[i%3]
		d.remember(fmt.Sprint("routine-", i), []float64{3, -2}[i%2], market, `"timestamp":"2026-03-10"`)
	}
}

func (d desk) brief(market string, members ...string) gate.Brief {
	d.t.Helper()
	return must(d, d.Owner, gate.PreTradeBrief, append([]string{proposal, fmt.Sprintf(`"market_context":%q`, market)}, members...)...)
}
