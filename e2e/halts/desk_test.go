package halts_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/app"
	"github.com/ballast-desk/ballast/domain/imports/intake"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk/halt"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/e2e/apptest"
	"github.com/ballast-desk/ballast/infra/postgres/haltstore"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// desk is a team of the whole product, with one agent. Its clock stands at noon UTC on Wednesday 11 March 2026 until it is set.
type desk struct {
	*pgtest.Desk
	app   apptest.App
	t     *testing.T
	agent op.Actor
}

var readStanding = op.Define[op.InBook, halt.Standing](op.Definition{Name: "read_standing", Method: http.MethodGet, Path: "/standing"})

func newDesk(t *testing.T, settings ...app.Settings) desk {
	t.Parallel()
	replica := pgtest.NewReplica(t)
	replica.SetTime(time.Date(2026, 3, 11, 12, 0, 0, 0, time.UTC))
	whole := apptest.NewWith(t, apptest.Options{Clock: replica.Clock, Settings: append(settings, app.Settings{})[0]})
	replica.Runner, replica.Teams = whole.Runner, whole.Teams
	op.Handle(whole.Runner, readStanding, func(ctx context.Context, call *op.Call, _ op.InBook) (halt.Standing, error) {
		return halt.NewService(halt.Ports{Store: haltstore.Store{}}).Standing(ctx, call)
	})
	d := desk{Desk: replica.NewDesk(t), app: whole, t: t}
	d.agent = d.Agent(team.CreateTokenInput{})
	return d
}

// try calls an operation with the members of a JSON object.
func try[In, Out any](d desk, actor op.Actor, o *op.Operation[In, Out], members string) (out Out, err error) {
	args, err := op.ParseArgs([]byte("{" + members + "}"))
	require.NoError(d.t, err)
	reply, err := d.Runner.Invoke(d.t.Context(), actor, o.Name, args)
	if err != nil {
		return out, err
	}
	return reply.(Out), nil
}

func must[In, Out any](d desk, actor op.Actor, o *op.Operation[In, Out], members string) Out {
	d.t.Helper()
	out, err := try(d, actor, o, members)
	require.NoError(d.t, err)
	return out
}

func (d desk) at(instant string) {
	now, err := time.Parse(time.RFC3339, instant)
	require.NoError(d.t, err)
	d.SetTime(now)
}

// report has the agent remember trades with these results. With no date, each closed now. It returns the last one's id.
func (d desk) report(date string, results ...int) (id string) {
	d.t.Helper()
	for _, pnl := range results {
		out, err := ledger.RememberTrade.Call(d.t.Context(), d.Runner, d.agent, bind[ledger.RememberTradeInput](d, fmt.Sprintf(
			`{"symbol":"AAPL","direction":"long","entry_price":100,"exit_price":101,"pnl":%d,"strategy_name":"s","market_context":"quiet","timestamp":%q}`, pnl, date)))
		require.NoError(d.t, err)
		id = out.TradeID
	}
	return id
}

func bind[In any](d desk, document string) In {
	args, err := op.ParseArgs([]byte(document))
	require.NoError(d.t, err)
	in, err := op.Bind[In](args)
	require.NoError(d.t, err)
	return in
}

// upload imports trades, each given as its closing time, a space and its result.
func (d desk) upload(actor op.Actor, trades ...string) (importID string) {
	d.t.Helper()
	file := "symbol,side,exit_date,entry_price,exit_price,quantity,net_pnl\n"
	for _, trade := range trades {
		var date string
		var pnl int
		_, err := fmt.Sscan(trade, &date, &pnl)
		require.NoError(d.t, err)
		file += fmt.Sprintf("MSFT,long,%s:00Z,100000,%d,1,%d\n", date, 100000+pnl, pnl)
	}
	out, err := d.Runner.InvokeWithFile(d.t.Context(), actor, intake.ImportTrades.Name, op.FormArgs(nil), strings.NewReader(file))
	require.NoError(d.t, err)
	return out.(intake.Result).ImportID
}

func (d desk) standing() halt.Standing { return must(d, d.Owner, readStanding, "") }

// halted names the limits whose halts are in force.
func (d desk) halted() string {
	var limits []string
	for _, h := range d.standing().Halts {
		limits = append(limits, string(h.Limit))
	}
	return strings.Join(limits, " ")
}

func (d desk) floor(limit halt.Limit) string { return d.standing().Floors.Of(limit).String() }
