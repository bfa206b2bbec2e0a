// Package consoletest runs the console on a real database, and drives its pages as a browser without scripts would.
package consoletest

import (
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/console"
	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/gate/gatetest"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/habits"
	"github.com/ballast-desk/ballast/domain/limit"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/pause"
	"github.com/ballast-desk/ballast/domain/plan"
	"github.com/ballast-desk/ballast/domain/recall"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/auditstore"
	"github.com/ballast-desk/ballast/infra/postgres/constitutionstore"
	"github.com/ballast-desk/ballast/infra/postgres/ledgerstore"
	"github.com/ballast-desk/ballast/infra/postgres/limitstore"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
	"github.com/ballast-desk/ballast/infra/postgres/planstore"
)

// StorageBytes is the limit that a desk shows. Nothing holds it to that.
const StorageBytes = 10_000

// Desk is a fresh team behind a running console.
type Desk struct {
	*pgtest.Desk
	t      *testing.T
	Server *httptest.Server
	Trail  *trail.Service
	// Home is the path of the team's pages.
	Home string

	bars *market.Service
}

// NewDesk starts a console with a new team, and makes the test parallel.
func NewDesk(t *testing.T, options ...func(*console.Config)) *Desk {
	t.Helper()
	t.Parallel()
	ledgers := ledger.NewService(ledgerstore.Store{}, auditstore.Chain{})
	replica := pgtest.NewReplica(t, func(_ *team.Config, ports *team.Ports) { ports.Ledger = ledgers })
	ledgers.Register(replica.Runner)
	habits.Register(replica.Runner, ledgers, replica.Stream)
	recalls := recall.NewService(ledgerstore.Store{}, ledgers, replica.Stream)
	recalls.Register(replica.Runner)
	lessons := constitution.NewService(constitutionstore.Store{})
	lessons.Register(replica.Runner)
	plans := plan.NewService(planstore.Store{})
	plans.Register(replica.Runner)
	orders := addBrakes(replica, ledgers, recalls)
	addImports(replica, orders.Positions, plans)
	checks := gatetest.NewService(gate.Ports{
		Stream: replica.Stream, Decisions: ledgerstore.Store{}, Ledger: ledgers, Recall: recalls, Plans: plans, Lessons: lessons,
	})
	checks.Register(replica.Runner)
	orders.Earned = checks.Earned
	addReports(replica, orders)

	limit.NewService(limit.Ports{Store: limitstore.Store{}, Clock: replica.Clock}, limit.Limits{StorageBytes: StorageBytes}).Register(replica.Runner)

	addAlerts(t, replica)
	proofs := newTrail(replica)
	addOverview(t, replica, ledgers, orders, proofs)

	config := console.Config{Runner: replica.Runner, Auth: replica.Teams, PublicURL: "http://ballast.test", OpenSignup: true, Clock: replica.Clock}
	for _, option := range options {
		option(&config)
	}
	e := echo.New()
	console.Mount(e, config)
	d := &Desk{Desk: replica.NewDesk(t), t: t, Trail: proofs, bars: addBars(replica), Server: httptest.NewUnstartedServer(e)}
	if strings.HasPrefix(config.PublicURL, "https") {
		d.Server.StartTLS()
	} else {
		d.Server.Start()
	}
	t.Cleanup(d.Server.Close)
	d.Home = "/t/" + d.Owner.TeamSlug
	return d
}

// Remember stores a trade as an agent would, with some arguments replaced.
func (d *Desk) Remember(pairs ...string) {
	d.t.Helper()
	arguments := With(With(url.Values{}, GoldTrade...), pairs...)
	_, err := d.Runner.Invoke(d.t.Context(), d.Owner, ledger.RememberTrade.Name, op.FormArgs(arguments))
	require.NoError(d.t, err)
}

// GoldTrade has the fields of a winning trade, as names and values in turn.
var GoldTrade = []string{
	"symbol", "XAUUSD", "direction", "long", "entry_price", "2650.5", "exit_price", "2662", "pnl", "115",
	"strategy_name", "Breakout", "market_context", "London open",
}

// CountEvents counts the team's events of a type.
func (d *Desk) CountEvents(eventType string) (n int) {
	for _, link := range d.Chain() {
		if link.Type == eventType {
			n++
		}
	}
	return n
}

// With sets values, which are given with their names in turn.
func With(values url.Values, pairs ...string) url.Values {
	for pair := range slices.Chunk(pairs, 2) {
		values.Set(pair[0], pair[1])
	}
	return values
}

// Invoke runs an operation as the owner, with arguments given as names and values in turn.
func (d *Desk) Invoke(name string, pairs ...string) any {
	d.t.Helper()
	out, err := d.Runner.Invoke(d.t.Context(), d.Owner, name, op.FormArgs(With(url.Values{}, pairs...)))
	require.NoError(d.t, err)
	return out
}

// ArmPlan creates a plan that skips trades in the regime.
func (d *Desk) ArmPlan(regime, reasoning string) {
	d.t.Helper()
	d.Invoke("create_trading_plan", "trigger_type", "market", "trigger_condition", `{"regime": "`+regime+`"}`, "planned_action", `{"type": "skip"}`, "reasoning", reasoning)
}

// StopTomorrow keeps a test's events within one day, and returns that day's page.
func (d *Desk) StopTomorrow() string {
	day := audit.DayOf(time.Now().AddDate(0, 0, 1))
	d.SetTime(day.Start())
	return d.Home + "/audit/day?date=" + string(day)
}

// Tamper runs SQL behind the server's back, with the team's id as $1.
func (d *Desk) Tamper(statement string) {
	_, err := pgtest.DB().Pool().ExecContext(d.t.Context(), statement, d.Owner.TeamID)
	require.NoError(d.t, err)
}

// HoldForAnAgent returns an agent's intent that failed its preflight and has no cooldown yet.
func (d *Desk) HoldForAnAgent(reasoning string) (intentID string) {
	d.t.Helper()
	agent := d.Agent(team.CreateTokenInput{})
	captured, err := pause.Capture.Call(d.t.Context(), d.Runner, agent, pause.CaptureInput{Text: RashOrder, Reasoning: reasoning})
	require.NoError(d.t, err)
	_, err = pause.RunPreflight.Call(d.t.Context(), d.Runner, agent, pause.PreflightInput{IntentRef: pause.IntentRef{IntentID: captured.IntentID}})
	require.NoError(d.t, err)
	return captured.IntentID
}

// WaitOutCooldown moves the clock past an order's cooldown.
func (d *Desk) WaitOutCooldown() { d.SetTime(d.Clock.Now().Add(time.Second)) }

// PaperFills lists the fills of the paper account.
func (d *Desk) PaperFills() []pause.FillView {
	list, err := pause.ListFills.Call(d.t.Context(), d.Runner, d.Owner, pause.PageInput{})
	require.NoError(d.t, err)
	return list.Fills
}
