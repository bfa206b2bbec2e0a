package ledger_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/habits"
	"github.com/ballast-desk/ballast/domain/ledger/source"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/recall"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/auditstore"
	"github.com/ballast-desk/ballast/infra/postgres/ledgerstore"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
	"github.com/ballast-desk/ballast/infra/postgres/sourcestore"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func newReplica(t testing.TB) *pgtest.Replica {
	service := ledger.NewService(ledgerstore.Store{}, auditstore.Chain{})
	source.NewService(sourcestore.Store{}, auditstore.Chain{}, service)
	replica := pgtest.NewReplica(t, func(_ *team.Config, ports *team.Ports) { ports.Ledger = service })
	service.Register(replica.Runner)
	habits.Register(replica.Runner, service, replica.Stream)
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

func (d desk) remember(format string, args ...any) ledger.RememberTradeOutput {
	d.t.Helper()
	return must(d, ledger.RememberTrade, usual+fmt.Sprintf(format, args...))
}

func (d desk) recall(members string) recall.RecallOutput {
	d.t.Helper()
	return must(d, recall.RecallMemories, `"symbol":"XAUUSD","market_context":"",`+members)
}

// onAnotherReplica is the same team, served by a process that shares only the database.
func (d desk) onAnotherReplica() desk {
	other := *d.Desk
	other.Replica = newReplica(d.t)
	return desk{&other, d.t}
}

func TestDerivedFiguresIgnoreArrivalOrderAndAmendments(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { compareOrderlyAndMessyBooks(t, rand.New(rand.NewPCG(seed, 2))) })
	}
}

func compareOrderlyAndMessyBooks(t *testing.T, random *rand.Rand) {
	const n = 150
	trades, equity := make([]string, n), 10000
	for i := range trades {
		pnl := random.IntN(200) - 95
		equity += pnl
		trades[i] = fmt.Sprintf(`"trade_id":"t%03d","pnl":%d,"pnl_r":%g,"lot_size":%d,"tags":["a"],"entry_timestamp":"2026-01-01T00:%02d","exit_timestamp":"2026-03-01T%02d:00"`,
			i, pnl, float64(pnl)/50, 1+i%3, i%60, i/10)
	}
	const deposit = `"kind":"deposit","amount":777,"reason":"r","timestamp":"2026-03-01T05:30"`
	plain, messy := newDesk(t), newDesk(t)
	must(plain, ledger.RecordCashMovement, deposit)
	for _, trade := range trades {
		plain.remember("%s", trade)
	}
	messy.remember(`"trade_id":"extra","pnl":5000,"strategy_name":"other","timestamp":"2026-03-01T02:00"`)
	messy.remember(`"trade_id":"t007","pnl":-900`)
	for _, i := range random.Perm(n) {
		if i != 7 {
			messy.remember("%s", trades[i])
		}
	}
	assert.Equal(t, n+1, messy.recall(`"limit":1`).TradesSearched)
	must(messy, ledger.RecordCashMovement, deposit)
	must(messy, ledger.CorrectTrade, usual+trades[7]+`,"reason":"typo"`)
	must(messy, ledger.VoidTrade, `"trade_id":"extra","reason":"not ours"`)

	state := must(plain, ledger.GetAgentState, "")
	assert.Equal(t, fmt.Sprint(equity+777), state.CurrentEquity.String())
	assert.Equal(t, fmt.Sprint(state), fmt.Sprint(must(messy, ledger.GetAgentState, "")))
	assert.Equal(t, must(plain, ledger.GetStrategyPerformance, ""), must(messy, ledger.GetStrategyPerformance, ""))
	assert.Equal(t, must(plain, ledger.GetBehavioralAnalysis, ""), must(messy, ledger.GetBehavioralAnalysis, ""))
	a, b := plain.recall(`"as_of":"2026-03-01T13:30"`), messy.recall(`"as_of":"2026-03-01T13:30"`)
	assert.Equal(t, 139, b.TradesSearched, "t000 has only dates, and its day has not ended")
	assert.Equal(t, a.Memories, b.Memories)
	assert.Equal(t, a.AffectiveState, b.AffectiveState)

	page := must(messy, ledger.ListTrades, `"limit":100,"tag":"a","text":"QUIET","end":"2026-03-01"`)
	assert.Equal(t, n, page.Count)
	assert.Equal(t, fmt.Sprint(equity-10000), page.NetPnL.String())
	assert.Equal(t, "t049", must(messy, ledger.ListTrades, `"cursor":"`+page.NextCursor+`"`).Trades[0].TradeID)
	assert.Len(t, must(messy, ledger.ListAdjustments, "").Adjustments, 1)
	assert.Len(t, must(messy, ledger.GetTrade, `"trade_id":"t007"`).History, 2)
}

func TestARetryGetsTheFirstAnswerAndOtherContentConflicts(t *testing.T) {
	d := newDesk(t)
	decision := d.recall(`"limit":1`).DecisionID
	first := d.remember(`"trade_id":"a"`)
	must(d, ledger.CorrectTrade, usual+`"trade_id":"a","pnl":3,"reason":"typo"`)
	assert.Equal(t, first, d.remember(`"trade_id":"a"`))
	_, err := try(d, ledger.RememberTrade, usual+`"trade_id":"a","pnl":2`)
	assert.True(t, op.Is(err, op.Conflict), err)

	trade := must(d, ledger.GetTrade, `"trade_id":"a"`)
	assert.Equal(t, []ledger.Change{{Field: "pnl", From: "1", To: "3"}}, trade.History[1].Changes)
	assert.Equal(t, decision, trade.Record.Decision.DecisionID)
	assert.True(t, trade.Record.Decision.Inferred)
}

func TestSplittingATagAtItsCommaIsACorrection(t *testing.T) {
	d := newDesk(t)
	d.remember(`"trade_id":"t","pnl":1,"tags":["a, b"]`)
	must(d, ledger.CorrectTrade, usual+`"trade_id":"t","pnl":1,"tags":["a","b"],"reason":"two tags"`)
	assert.Equal(t, []string{"a", "b"}, must(d, ledger.GetTradeReflection, `"trade_id":"t"`).Tags)
}

func TestABooksSettingsReachItsTradesAndState(t *testing.T) {
	d := newDesk(t)
	must(d, team.UpdateBook, `"timezone":"Europe/Berlin","reason":"r"`)
	d.remember(`"trade_id":"a","timestamp":"2026-07-15 00:30"`)
	assert.Equal(t, "2026-07-14 22:30:00 +0000 UTC", must(d, ledger.GetTradeReflection, `"trade_id":"a"`).Timestamp.String())
	must(d, team.UpdateBook, `"starting_equity":500,"reason":"r"`)
	assert.Equal(t, "501", must(d, ledger.GetAgentState, "").CurrentEquity.String())
}
