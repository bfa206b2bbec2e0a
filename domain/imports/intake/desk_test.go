package intake_test

import (
	"bytes"
	"context"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/audit/bundle"
	"github.com/ballast-desk/ballast/domain/audit/export"
	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/gate/gatetest"
	"github.com/ballast-desk/ballast/domain/imports/intake"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/ledger/source"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/plan"
	"github.com/ballast-desk/ballast/domain/recall"
	"github.com/ballast-desk/ballast/infra/files/statement"
	"github.com/ballast-desk/ballast/infra/postgres/auditstore"
	"github.com/ballast-desk/ballast/infra/postgres/exportstore"
	"github.com/ballast-desk/ballast/infra/postgres/importstore"
	"github.com/ballast-desk/ballast/infra/postgres/ledgerstore"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
	"github.com/ballast-desk/ballast/infra/postgres/planstore"
	"github.com/ballast-desk/ballast/infra/postgres/positionstore"
	"github.com/ballast-desk/ballast/infra/postgres/sourcestore"
	"github.com/ballast-desk/ballast/infra/postgres/teamstore"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

var now = time.Date(2026, 8, 1, 12, 0, 0, 0, time.UTC)

const (
	fills  = "time,symbol,side,quantity,price\n"
	closed = "exit time,symbol,side,net pnl\n"
)

// closedTrades lists trades a minute apart, numbered from first to last, each with its number as its P&L.
func closedTrades(first, last int) string {
	var file strings.Builder
	file.WriteString(closed)
	for i := first; i <= last; i++ {
		fmt.Fprintf(&file, "%s,S%d,long,%d\n", now.AddDate(0, -1, 0).Add(time.Duration(i)*time.Minute).Format(time.RFC3339), i%7, i)
	}
	return file.String()
}

type desk struct {
	*pgtest.Desk
	t *testing.T
}

func newDesk(t *testing.T, options ...func(*intake.Ports)) desk {
	t.Parallel()
	return newLoneDesk(t, options...)
}

// newLoneDesk is for a test that runs before the parallel ones.
func newLoneDesk(t *testing.T, options ...func(*intake.Ports)) desk {
	replica := pgtest.NewReplica(t)
	replica.SetTime(now)
	ledgers, plans := ledger.NewService(ledgerstore.Store{}, auditstore.Chain{}), plan.NewService(planstore.Store{})
	sources := source.NewService(sourcestore.Store{}, auditstore.Chain{}, ledgers)
	positions := position.NewService(position.Ports{
		Store: positionstore.Store{}, Sources: sources, Ledger: ledgers, Decisions: ledgerstore.Store{},
		AssumedStop: func(context.Context, op.Book) (decimal.Decimal, error) { return decimal.NewFromInt(10), nil },
	})
	ports := intake.Ports{
		Reader: statement.Reader{}, Store: importstore.Store{}, History: auditstore.Chain{}, Ledger: ledgers, Sources: sources, Positions: positions, Plans: plans,
	}
	for _, option := range options {
		option(&ports)
	}
	keys := audit.NewKeyring(1, []byte("a secret"))
	for _, service := range []interface{ Register(*op.Runner) }{
		ledgers, positions, recall.NewService(ledgerstore.Store{}, ledgers, replica.Stream), plans, intake.NewService(ports), export.NewService(auditstore.Chain{}, exportstore.Facts{}, keys),
		gatetest.NewService(gate.Ports{
			Stream: replica.Stream, Decisions: ledgerstore.Store{}, Ledger: ledgers, Plans: plans,
		}),
		trail.NewService(trail.Ports{Transactor: pgtest.DB(), Clock: replica.Clock, Store: auditstore.Chain{}, Trades: ledgerstore.Store{}, Books: teamstore.Books{}, Keys: keys}),
	} {
		service.Register(replica.Runner)
	}
	return desk{Desk: replica.NewDesk(t), t: t}
}

// as is the same desk, with another caller.
func (d desk) as(actor op.Actor) desk {
	team := *d.Desk
	team.Owner, d.Desk = actor, &team
	return d
}

// try calls an operation with arguments written as a query, and a file if it takes one.
func try[In, Out any](d desk, o *op.Operation[In, Out], query, file string) (out Out, err error) {
	values, err := url.ParseQuery(query)
	if err != nil {
		return out, err
	}
	reply, err := d.Runner.InvokeWithFile(d.t.Context(), d.Owner, o.Name, op.FormArgs(values), strings.NewReader(file))
	if err != nil {
		return out, err
	}
	return reply.(Out), nil
}

func must[In, Out any](d desk, o *op.Operation[In, Out], query string) Out {
	d.t.Helper()
	out, err := try(d, o, query, "")
	require.NoError(d.t, err)
	return out
}

func (d desk) importFile(file string, query ...string) intake.Result {
	d.t.Helper()
	result, err := try(d, intake.ImportTrades, strings.Join(query, "&"), file)
	require.NoError(d.t, err)
	return result
}

func (d desk) void(imported intake.Result) intake.Voided {
	d.t.Helper()
	return must(d, intake.VoidImport, "reason=Wrong file&import_id="+imported.ImportID)
}

func figures(r intake.Result) string {
	return fmt.Sprintf("%d new, %d duplicates, net %s, open %v", r.New, r.Duplicates, r.NetPnL, r.Open)
}

// trades are those that stand, the latest first.
func (d desk) trades() []ledger.TradeView { return must(d, ledger.ListTrades, "limit=500").Trades }

// results are the sides and P&L of the trades that stand, the latest first.
func (d desk) results() (results []string) {
	for _, trade := range d.trades() {
		results = append(results, fmt.Sprint(trade.Direction, " ", trade.PnL))
	}
	return results
}

// assertBook checks the state and the tallies, which are derived apart, and that the chain and a bundle verify.
func (d desk) assertBook(trades, net int) {
	d.t.Helper()
	state, list := must(d, ledger.GetAgentState, ""), must(d, ledger.ListTrades, "limit=1")
	assert.Equal(d.t, fmt.Sprint(trades, 10_000+net), fmt.Sprint(state.TradeCount, state.CurrentEquity))
	assert.Equal(d.t, fmt.Sprint(trades, net), fmt.Sprint(list.Count, list.NetPnL))
	chain := must(d, trail.VerifyAuditChain, "")
	assert.True(d.t, chain.Verified, chain.Reason)
	assert.Empty(d.t, d.verifyBundle().Findings)
}

func (d desk) content(download op.Download) []byte {
	d.t.Helper()
	var file bytes.Buffer
	require.NoError(d.t, download.Write(d.t.Context(), &file))
	return file.Bytes()
}

func (d desk) verifyBundle() bundle.Verdict {
	d.t.Helper()
	file := d.content(must(d, export.Bundle, ""))
	verdict, err := bundle.Verify(bytes.NewReader(file), int64(len(file)), bundle.Trust{})
	require.NoError(d.t, err)
	return verdict
}

// tamper runs a statement as a superuser, with the team's id as $1.
func (d desk) tamper(statement string, args ...any) {
	d.t.Helper()
	result, err := pgtest.DB().Pool().ExecContext(d.t.Context(), statement, append([]any{d.Owner.TeamID}, args...)...)
	require.NoError(d.t, err)
	changed, err := result.RowsAffected()
	require.NoError(d.t, err)
	require.NotZero(d.t, changed, statement)
}

const agentsTrade = "symbol=S1&direction=long&entry_price=1&exit_price=2&strategy_name=imported&market_context=quiet&"

// note corrects a trade, changing only its reflection.
func (d desk) note(trade ledger.TradeView, text string) {
	d.t.Helper()
	must(d, ledger.CorrectTrade, url.Values{
		"trade_id": {trade.TradeID}, "symbol": {trade.Symbol}, "direction": {string(trade.Direction)}, "strategy_name": {trade.StrategyName},
		"entry_price": {trade.EntryPrice.String()}, "exit_price": {trade.ExitPrice.String()}, "pnl": {trade.PnL.String()}, "market_context": {"none"},
		"exit_timestamp": {trade.ClosedAt.Format(time.RFC3339)}, "reflection": {text}, "reason": {"A note"},
	}.Encode())
}
