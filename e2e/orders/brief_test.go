package orders_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
)

const inFull = `"detail":"full"`

// proposal risks 2 a share, as buy does.
const proposal = `"symbol":"AAPL","direction":"long","entry_price":50,"stop_loss":48,"strategy_name":"Fade"`

// brief is the verdict and what set it, as in "skip cooling_list".
func (d desk) brief(members ...string) string {
	d.t.Helper()
	brief := must(d, d.agent, gate.PreTradeBrief, append([]string{inFull}, members...)...)
	return strings.TrimSpace(fmt.Sprint(brief.Verdict, " ", strings.Trim(fmt.Sprint(brief.LimitedBy), "[]")))
}

// proven gives Fade a record that earns full size, and brings equity to 11,000.
func (d desk) proven() {
	for i := range 20 {
		for _, r := range []int{-1, 2} {
			must(d, d.agent, ledger.RememberTrade, fmt.Sprintf(`"trade_id":"t%02d%+d","symbol":"AAPL","direction":"long","strategy_name":"Fade","market_context":"",`+
				`"entry_price":50,"stop_loss":48,"exit_price":%d,"lot_size":25,"pnl":%d`, i, r, 50+2*r, 50*r))
		}
	}
}

func TestTheChecksSkipWhatThePolicyWouldRefuseAtAnySize(t *testing.T) {
	d := newDesk(t)
	d.proven()
	const bare = `"symbol":"AAPL","direction":"long","strategy_name":"Fade"`
	d.policy(`"max_orders_per_day":1`)
	d.ask(buy, `"quantity":1`)
	require.Equal(t, "full", d.brief(bare), "counts of orders bind only orders")

	d.policy(`"cooling_list":["aapl"]`)
	assert.Equal(t, "skip cooling_list", d.brief(bare))
	assert.Equal(t, gate.Skip, must(d, d.agent, gate.PreTradeBrief, inFull, bare).Legitimacy.Tier)
	assert.Equal(t, gate.QualitySkip, must(d, d.agent, gate.ComputeQuality, bare).Tier)
	assert.Equal(t, gate.Skip, must(d, d.agent, gate.CheckLegitimacy, bare).Tier)
	assert.Equal(t, gate.Full, must(d, d.agent, gate.CheckLegitimacy, `"strategy_name":"Fade"`).Tier)

	assert.Equal(t, gate.Skip, must(d, d.agent, gate.ListStandings, `"symbol":"AAPL"`).Strategies[0].Tier)
	assert.Equal(t, gate.Full, must(d, d.agent, gate.ListStandings).Strategies[0].Tier)

	d.policy(`"cooling_list":[],"max_exposure_pct":0.1`)
	assert.Equal(t, "skip exposure", d.brief(bare), "the reserved order has used it up")
}

func TestTheSizeThatABriefAdvisesIsOneThatAnOrderWouldBeAllowed(t *testing.T) {
	d := newDesk(t)
	d.proven()
	d.policy(`"max_trade_risk_pct":0.5`) // 55, which is 27.5 shares
	assert.Equal(t, "full", d.brief(proposal, `"proposed_lot_size":27`))
	assert.Equal(t, "reduced trade_risk", d.brief(proposal, `"proposed_lot_size":54`))
	assert.Equal(t, "skip trade_risk", d.brief(proposal, `"proposed_lot_size":56`))
	assert.Contains(t, must(d, d.agent, gate.PreTradeBrief, inFull, proposal, `"proposed_lot_size":56`).WouldChange, "a size of 27.5 at most")
	assert.Contains(t, must(d, d.agent, gate.PreTradeBrief, inFull, proposal, `"proposed_lot_size":56,"strategy_name":"New"`).Recommendation, "Even at half of the proposed size")
	assert.Equal(t, "reduce 27.5 trade_risk", says(d.ask(buy, `"quantity":28`)))
	assert.Equal(t, "0 + 0", d.risks(), "a brief reserves nothing")
}

func TestABriefAndAnOrderAgreeOnWhatALotIs(t *testing.T) {
	d := newDesk(t)
	must(d, d.agent, position.RecordFills, `"fills":[{"fill_id":"1","symbol":"EURUSD","side":"buy","quantity":0.1,"price":1.1,"multiplier":100000,"strategy_name":"Fade"},
		{"fill_id":"2","symbol":"EURUSD","side":"sell","quantity":0.1,"price":1.101}]`)
	const euros = `"symbol":"EURUSD","entry_price":1.1,"stop_loss":1.095`
	assert.NotContains(t, d.brief(proposal, euros, `"proposed_lot_size":0.1`), "skip")
	assert.Contains(t, must(d, d.agent, gate.PreTradeBrief, inFull, proposal, euros, `"proposed_lot_size":0.5`).WouldChange, "a size of 0.2002 at most")
	assert.Equal(t, "allow 0.2002 trade_risk", says(d.ask(buy, `"symbol":"EURUSD","price":1.1,"stop_loss":1.095`)))
}

func TestABriefGivesTheRoomAndTheOpenPositions(t *testing.T) {
	d := newDesk(t)
	d.policy(`"max_daily_loss":500`)
	d.report("Other", -440)
	d.fill("buy", 10, 50, `,"stop_loss":48`)

	brief := must(d, d.agent, gate.PreTradeBrief, inFull, proposal)
	assert.Equal(t, "40", brief.Room.DailyLoss.String())
	assert.Nil(t, brief.Room.MaxLoss)
	require.Len(t, brief.Positions, 1)
	assert.Equal(t, "AAPL 10 20", fmt.Sprint(brief.Positions[0].Symbol, " ", brief.Positions[0].Quantity, " ", brief.Positions[0].OpenRisk))
	assert.Contains(t, brief.Reasons, "The book already holds AAPL: see positions.")
	assert.Len(t, must(d, d.agent, gate.PreTradeBrief, inFull, proposal, `"symbol":"MSFT"`).Positions, 1)
	assert.Empty(t, must(d, d.Agent(team.CreateTokenInput{Scopes: []op.Scope{op.ScopeGate}}), gate.PreTradeBrief, inFull, proposal).Positions)

	d.report("Other", -100)
	assert.Equal(t, "skip halted", d.brief(proposal))
	assert.Equal(t, ledger.StopTrading, must(d, d.agent, ledger.GetAgentState).RecommendedAction)
}

func TestWinnersSoldInThirdsByFillsAreOneObservationEach(t *testing.T) {
	d := newDesk(t)
	const entry = `,"stop_loss":48,"strategy_name":"Fade"`
	for range 12 {
		d.fill("buy", 30, 50, entry)
		for range 3 {
			d.wait(time.Second)
			d.fill("sell", 10, 52, "")
		}
		d.wait(time.Second)
		d.fill("buy", 30, 50, entry)
		d.wait(time.Second)
		d.fill("sell", 30, 48, "")
		d.wait(time.Second)
	}
	brief := must(d, d.agent, gate.PreTradeBrief, inFull, proposal)
	assert.Equal(t, []gate.Finding{gate.UncertainEdge}, brief.LimitedBy)
	assert.Equal(t, []int{24, 24, 1}, []int{brief.Evidence.Live.StrategyTrades, brief.Recall.BaseRate.N, brief.State.ConsecutiveLosses})
	assert.Equal(t, 0.0, *brief.Recall.BaseRate.MeanR)
}
