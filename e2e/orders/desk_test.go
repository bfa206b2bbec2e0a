package orders_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/app"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
	"github.com/ballast-desk/ballast/domain/risk/halt"
	"github.com/ballast-desk/ballast/domain/risk/order"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/e2e/apptest"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	// buy risks 2 a share.
	buy = `"symbol":"AAPL","side":"buy","price":50,"stop_loss":48,"strategy_name":"Fade"`
	// wide takes the limits on value and on counts out of the way.
	wide = `"max_position_pct":1000,"max_symbol_pct":1000,"max_exposure_pct":1000,"max_orders_per_day":1000`
)

// desk is a team of the whole product with 10,000 USD, wide limits and one agent. Its clock stands at noon UTC until it is set.
type desk struct {
	*pgtest.Desk
	app   apptest.App
	t     *testing.T
	agent op.Actor
}

func newDesk(t *testing.T, settings ...app.Settings) desk {
	t.Parallel()
	replica := pgtest.NewReplica(t)
	replica.SetTime(time.Date(2026, 3, 11, 12, 0, 0, 0, time.UTC))
	whole := apptest.NewWith(t, apptest.Options{Clock: replica.Clock, Settings: append(settings, app.Settings{})[0]})
	replica.Runner, replica.Teams = whole.Runner, whole.Teams
	d := desk{Desk: replica.NewDesk(t), app: whole, t: t}
	d.agent = d.Agent(team.CreateTokenInput{})
	d.policy(wide)
	return d
}

// try calls an operation with the members of a JSON object. A later member replaces an earlier one.
func try[In, Out any](d desk, actor op.Actor, o *op.Operation[In, Out], members ...string) (out Out, err error) {
	args := op.Args{}
	for _, some := range members {
		more, err := op.ParseArgs([]byte("{" + some + "}"))
		if err != nil {
			return out, err
		}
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

func (d desk) wait(length time.Duration) { d.SetTime(d.Clock.Now().Add(length)) }

func (d desk) policy(members string) { must(d, d.Owner, risk.SetPolicy, members) }

func (d desk) halt() { must(d, d.Owner, halt.Raise, `"scope":"book","reason":"Enough for today."`) }

func (d desk) ask(members ...string) order.Answer {
	d.t.Helper()
	return must(d, d.agent, order.Check, members...)
}

// says is an answer's decision, largest size and binding rules, as in "reduce 50 trade_risk".
func says(a order.Answer) string {
	return strings.TrimSpace(fmt.Sprint(a.Decision, " ", a.MaxQuantity, " ", strings.Join(a.LimitedBy, " ")))
}

func ref(a order.Answer) string { return `"decision_id":"` + a.DecisionID + `"` }

func (d desk) status(a order.Answer) order.Status { return must(d, d.Owner, order.Get, ref(a)).Status }

// fill has the agent record one fill of AAPL.
func (d desk) fill(side string, quantity, price float64, more string) {
	d.t.Helper()
	must(d, d.agent, position.RecordFills, fmt.Sprintf(
		`"fills":[{"fill_id":%q,"symbol":"AAPL","side":%q,"quantity":%v,"price":%v%s}]`, op.NewID("f"), side, quantity, price, more))
}

// report has the agent remember closed trades of a strategy with these results.
func (d desk) report(strategy string, results ...int) {
	d.t.Helper()
	for _, pnl := range results {
		must(d, d.agent, ledger.RememberTrade, fmt.Sprintf(
			`"symbol":"AAPL","direction":"long","entry_price":100,"exit_price":99,"pnl":%d,"strategy_name":%q,"market_context":"gap before earnings"`, pnl, strategy))
	}
}

// risks are those of the open positions and of the reserved orders.
func (d desk) risks() string {
	room := must(d, d.agent, order.GetRoom)
	return room.PositionRisk.String() + " + " + room.ReservedRisk.String()
}
