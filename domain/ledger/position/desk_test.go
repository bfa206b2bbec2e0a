package position_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/ledger/source"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/auditstore"
	"github.com/ballast-desk/ballast/infra/postgres/ledgerstore"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
	"github.com/ballast-desk/ballast/infra/postgres/positionstore"
	"github.com/ballast-desk/ballast/infra/postgres/sourcestore"
	"github.com/ballast-desk/ballast/infra/postgres/teamstore"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

var (
	opening    = time.Date(2026, 3, 2, 14, 30, 0, 0, time.UTC)
	assumedPct = decimal.NewFromInt(10)
)

// desk is a team with one agent, on a replica that has the ledger and nothing else.
type desk struct {
	*pgtest.Desk
	t         *testing.T
	agent     op.Actor
	positions *position.Service
}

func newReplica(t *testing.T) (*pgtest.Replica, *position.Service) {
	replica := pgtest.NewReplica(t)
	trades := ledger.NewService(ledgerstore.Store{}, auditstore.Chain{})
	trades.Register(replica.Runner)
	sources := source.NewService(sourcestore.Store{}, auditstore.Chain{}, trades)
	positions := position.NewService(position.Ports{
		Store: positionstore.Store{}, Sources: sources, Ledger: trades, Decisions: ledgerstore.Store{},
		AssumedStop: func(context.Context, op.Book) (decimal.Decimal, error) { return assumedPct, nil },
	})
	positions.Register(replica.Runner)
	return replica, positions
}

func newDesk(t *testing.T) *desk {
	replica, positions := newReplica(t)
	d := &desk{Desk: replica.NewDesk(t), t: t, positions: positions}
	d.agent = d.Agent(team.CreateTokenInput{})
	return d
}

func call[In, Out any](d *desk, actor op.Actor, operation *op.Operation[In, Out], in In) Out {
	d.t.Helper()
	out, err := operation.Call(d.t.Context(), d.Runner, actor, in)
	require.NoError(d.t, err)
	return out
}

func dec(text string) op.Decimal { return op.Dec(decimal.RequireFromString(text)) }

// fill is an execution of AAPL so many minutes after the opening, which also give its id. A sale's quantity is negative.
func fill(minute int, quantity, price string, changes ...func(*position.FillInput)) position.FillInput {
	in := position.FillInput{
		FillID: fmt.Sprint("f", minute), Symbol: "AAPL", Side: "buy", Quantity: op.Dec(dec(quantity).Abs()), Price: dec(price),
		Time: opening.Add(time.Duration(minute) * time.Minute).Format(time.RFC3339),
	}
	if dec(quantity).IsNegative() {
		in.Side = "sell"
	}
	for _, change := range changes {
		change(&in)
	}
	return in
}

func stop(price string) func(*position.FillInput) {
	return func(in *position.FillInput) { in.StopLoss = new(dec(price)) }
}

func fee(amount string) func(*position.FillInput) {
	return func(in *position.FillInput) { in.Fee = new(dec(amount)) }
}

func of(symbol string) func(*position.FillInput) {
	return func(in *position.FillInput) { in.Symbol = symbol }
}

func (d *desk) record(fills ...position.FillInput) position.Recorded {
	d.t.Helper()
	return call(d, d.agent, position.RecordFills, position.RecordFillsInput{Fills: fills})
}

func (d *desk) open() position.Positions {
	d.t.Helper()
	return call(d, d.agent, position.GetPositions, position.GetPositionsInput{})
}

// held describes the open positions, and checks that the running totals are their sums.
func (d *desk) held() (lines []string) {
	d.t.Helper()
	open := d.open()
	for _, p := range open.Positions {
		lines = append(lines, fmt.Sprintf("%s %s %s at %s", p.Side, p.Quantity, p.Symbol, p.AveragePrice))
	}
	totals := d.totals()
	require.Equal(d.t, fmt.Sprint(open.Count, open.OpenRisk, open.UnrealizedPnL), fmt.Sprint(totals.Count, totals.OpenRisk, totals.Unrealized))
	return lines
}

func (d *desk) inBook(body func(context.Context, op.Book) error) {
	d.t.Helper()
	require.NoError(d.t, d.InTeam(func(ctx context.Context) error {
		book, err := teamstore.Books{}.BookByName(ctx, op.DefaultBook, true)
		if err != nil {
			return err
		}
		return body(ctx, book)
	}))
}

func (d *desk) totals() (totals position.Totals) {
	d.inBook(func(ctx context.Context, book op.Book) (err error) {
		totals, err = d.positions.Totals(ctx, book, ledger.Live, assumedPct)()
		return err
	})
	return totals
}

// trades lists those that stand, in closing order.
func (d *desk) trades() (trades []ledger.Trade) {
	d.inBook(func(ctx context.Context, book op.Book) error {
		return ledgerstore.Store{}.EachTrade(ctx, book.ID, ledger.TradeFilter{}, func(t ledger.Trade) { trades = append(trades, t) })
	})
	return trades
}

func (d *desk) results() (lines []string) {
	for _, t := range d.trades() {
		lines = append(lines, fmt.Sprintf("%s %s = %s", t.Direction, t.LotSize, t.PnL))
	}
	return lines
}
