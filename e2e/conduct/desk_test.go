package conduct_test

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
	"github.com/ballast-desk/ballast/domain/risk/conduct"
	"github.com/ballast-desk/ballast/domain/risk/halt"
	"github.com/ballast-desk/ballast/domain/risk/order"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/e2e/apptest"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// desk is a team with 10,000 USD and one agent. Each of its steps takes a minute, from about noon UTC on Wednesday 11 March 2026.
type desk struct {
	*pgtest.Desk
	app   apptest.App
	t     *testing.T
	agent op.Actor
}

func newDesk(t *testing.T) desk {
	t.Parallel()
	replica := pgtest.NewReplica(t)
	replica.SetTime(time.Date(2026, 3, 11, 12, 0, 0, 0, time.UTC))
	whole := apptest.NewWith(t, apptest.Options{Clock: replica.Clock, Settings: app.Settings{DemoCooldown: time.Second}})
	replica.Runner, replica.Teams = whole.Runner, whole.Teams
	d := desk{Desk: replica.NewDesk(t), app: whole, t: t}
	d.agent = d.named("Scalper")
	d.policy(`"max_position_pct":1000,"max_symbol_pct":1000,"max_exposure_pct":1000,"max_orders_per_day":1000`)
	return d
}

// must calls an operation with the members of a JSON object. A later member replaces an earlier one.
func must[In, Out any](d desk, actor op.Actor, o *op.Operation[In, Out], members ...string) Out {
	d.t.Helper()
	args := op.Args{}
	for _, some := range members {
		more, err := op.ParseArgs([]byte("{" + some + "}"))
		require.NoError(d.t, err)
		maps.Copy(args, more)
	}
	in, err := op.Bind[In](args)
	require.NoError(d.t, err)
	d.wait(time.Minute)
	out, err := o.Call(d.t.Context(), d.Runner, actor, in)
	require.NoError(d.t, err)
	return out
}

func (d desk) named(name string) op.Actor {
	return d.Actor(must(d, d.Owner, team.CreateToken, fmt.Sprintf(`"name":%q`, name)).Token)
}

func (d desk) wait(length time.Duration) { d.SetTime(d.Clock.Now().Add(length)) }

// moment is a time between the last step and the next.
func (d desk) moment() string { return d.Clock.Now().Add(20 * time.Second).Format(time.RFC3339) }

func (d desk) policy(members string) { must(d, d.Owner, risk.SetPolicy, members) }

func (d desk) halt() string {
	return must(d, d.Owner, halt.Raise, `"scope":"book","reason":"Enough for today."`).HaltID
}

func (d desk) lift(id string) { must(d, d.Owner, halt.Lift, `"halt_id":"`+id+`","reason":"Go on."`) }

// ask is for AAPL at a risk of 2 a share, of which 50 would pass. It returns the member that names the order.
func (d desk) ask(quantity int, want risk.Decision, members ...string) string {
	d.t.Helper()
	answer := must(d, d.agent, order.Check, append([]string{fmt.Sprintf(`"symbol":"AAPL","side":"buy","price":50,"stop_loss":48,"quantity":%d`, quantity)}, members...)...)
	require.Equal(d.t, want, answer.Decision, answer.Reasons)
	return `"decision_id":"` + answer.DecisionID + `"`
}

// approved has an order for 10 held and approved, and returns the member that names it.
func (d desk) approved() string {
	d.policy(`"approval_value":1`)
	held := d.ask(10, risk.Hold)
	must(d, d.Owner, order.Approve, held)
	return held
}

func (d desk) deny(members ...string) {
	d.t.Helper()
	d.policy(`"cooling_list":["AAPL"]`)
	d.ask(10, risk.Deny, members...)
	d.policy(`"cooling_list":[]`)
}

// fill records a fill of AAPL, a sale at 51 if the quantity is negative, and returns the classes in the reply.
func (d desk) fill(quantity float64, members ...string) string {
	d.t.Helper()
	terms := fmt.Sprintf(`"side":"buy","price":50,"quantity":%v`, quantity)
	if quantity < 0 {
		terms = fmt.Sprintf(`"side":"sell","price":51,"quantity":%v`, -quantity)
	}
	var classes []string
	for _, c := range must(d, d.agent, position.RecordFills, fmt.Sprintf(`"fills":[{"fill_id":%q,"symbol":"AAPL",%s}]`, op.NewID("f"), strings.Join(append(members, terms), ","))).Conduct {
		classes = append(classes, c.Class)
	}
	return strings.Join(classes, " ")
}

const closedLong = `"symbol":"AAPL","direction":"long","entry_price":50,"exit_price":49,"pnl":-7,"strategy_name":"Fade","market_context":"a gap"`

func (d desk) remember(members ...string) string {
	d.t.Helper()
	return must(d, d.agent, ledger.RememberTrade, append([]string{closedLong}, members...)...).Conduct.Class
}

// report gives each class that has positions, as in "Scalper obeyed 2 -14".
func (d desk) report(members ...string) string {
	var parts []string
	for _, agent := range must(d, d.Owner, conduct.GetReport, members...).Agents {
		for _, class := range []conduct.Class{conduct.Obeyed, conduct.Oversized, conduct.Defied, conduct.Unasked} {
			if tally := agent.Of(class); tally.Count > 0 {
				parts = append(parts, fmt.Sprint(agent.Name, " ", class, " ", tally.Count, " ", tally.PnL))
			}
		}
	}
	return strings.Join(parts, ", ")
}
