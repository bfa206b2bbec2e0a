// Package fills tests the ledger of fills through the whole product: claims, statements, voids and upgrades together.
package fills

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/imports/intake"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/e2e/apptest"
	"github.com/ballast-desk/ballast/infra/postgres/ledgerstore"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
	"github.com/ballast-desk/ballast/infra/postgres/teamstore"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const headings = "time,symbol,side,quantity,price,fee\n"

var opening = time.Date(2026, 3, 2, 14, 30, 0, 0, time.UTC)

// desk is a team with its owner and one agent.
type desk struct {
	apptest.App
	apptest.Tenant
	t     *testing.T
	agent op.Actor
}

func newDesk(t *testing.T, a apptest.App) *desk {
	t.Helper()
	d := &desk{App: a, Tenant: a.NewTenant(t), t: t}
	var err error
	d.agent, err = a.Teams.Authenticate(t.Context(), a.NewToken(t, d.Tenant, team.CreateTokenInput{}), d.Owner.TeamSlug)
	require.NoError(t, err)
	return d
}

func call[In, Out any](d *desk, actor op.Actor, operation *op.Operation[In, Out], in In) Out {
	d.t.Helper()
	out, err := operation.Call(d.t.Context(), d.Runner, actor, in)
	require.NoError(d.t, err)
	return out
}

// rest calls a team's route as the owner, and requires that it succeeds.
func (d *desk) rest(method, path, body string) string {
	d.t.Helper()
	status, reply := d.Send(d.t, method, "/api/v1/teams/"+d.Owner.TeamSlug+"/"+path, d.Bearer, body)
	require.Less(d.t, status, http.StatusMultipleChoices, reply)
	return reply
}

func dec(text string) op.Decimal { return op.Dec(decimal.RequireFromString(text)) }

func at(second int) string {
	return opening.Add(time.Duration(second) * time.Second).Format(time.RFC3339)
}

// claim is an agent's fill of AAPL, so many seconds after the opening.
func claim(second int, side, quantity, price string) position.FillInput {
	return position.FillInput{
		FillID: fmt.Sprint("claim-", second), Symbol: "AAPL", Side: side, Quantity: dec(quantity), Price: dec(price), Time: at(second),
		StrategyName: "Breakout", Reasoning: "Above the range",
	}
}

// row is a statement's fill of AAPL.
func row(second int, side, quantity, price, fee string) string {
	return strings.Join([]string{at(second), "AAPL", side, quantity, price, fee}, ",") + "\n"
}

func (d *desk) record(fills ...position.FillInput) position.Recorded {
	d.t.Helper()
	return call(d, d.agent, position.RecordFills, position.RecordFillsInput{Fills: fills})
}

// importFile imports as the owner, with answers in the form of a query.
func (d *desk) importFile(content string, answers ...string) intake.Result {
	d.t.Helper()
	return apptest.Decode[intake.Result](d.t, d.rest(http.MethodPost, "imports?"+strings.Join(answers, "&"), content))
}

func (d *desk) voidImport(id string) {
	d.t.Helper()
	call(d, d.Owner, intake.VoidImport, intake.VoidInput{ImportID: id, Reason: "The wrong file."})
}

func (d *desk) open() position.Positions {
	d.t.Helper()
	return call(d, d.agent, position.GetPositions, position.GetPositionsInput{})
}

func (d *desk) held() (lines []string) {
	d.t.Helper()
	for _, p := range d.open().Positions {
		lines = append(lines, fmt.Sprintf("%s %s %s at %s", p.Side, p.Quantity, p.Symbol, p.AveragePrice.Round(6)))
	}
	return lines
}

func (d *desk) inBook(body func(context.Context, op.Book) error) {
	d.t.Helper()
	require.NoError(d.t, d.DB.Transact(d.t.Context(), op.Access{TeamID: d.Owner.TeamID}, func(ctx context.Context) error {
		book, err := teamstore.Books{}.BookByName(ctx, op.DefaultBook, false)
		if err != nil {
			return err
		}
		return body(ctx, book)
	}))
}

// trades lists those that stand, in closing order.
func (d *desk) trades() (trades []ledger.Trade) {
	d.t.Helper()
	d.inBook(func(ctx context.Context, book op.Book) error {
		return ledgerstore.Store{}.EachTrade(ctx, book.ID, ledger.TradeFilter{}, func(t ledger.Trade) { trades = append(trades, t) })
	})
	return trades
}

func (d *desk) results() (lines []string) {
	d.t.Helper()
	for _, t := range d.trades() {
		lines = append(lines, fmt.Sprintf("%s %s = %s, %s, confirmed %t", t.Direction, t.LotSize, t.PnL, t.Strategy, t.Confirmed))
	}
	return lines
}
