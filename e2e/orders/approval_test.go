package orders_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
	"github.com/ballast-desk/ballast/domain/risk/order"
)

// large is worth 2,000, which is over the approval value.
const large = buy + `,"quantity":40,"client_order_id":"a"`

func newHeldOrder(t *testing.T, members ...string) (desk, order.Answer) {
	d := newDesk(t)
	d.policy(`"approval_value":1000`)
	held := d.ask(append([]string{large}, members...)...)
	require.Equal(t, risk.Hold, held.Decision)
	return d, held
}

func TestAHeldOrderWaitsWithItsReasoningItsRiskAndTheLossesLikeIt(t *testing.T) {
	d, held := newHeldOrder(t, `"reasoning":"A gap before earnings."`)
	assert.Equal(t, "hold 50 approval", says(held))
	assert.Equal(t, risk.Allow, d.ask(buy, `"quantity":20,"what_if":true`).Decision, "exactly the approval value needs none")
	assert.Equal(t, held.DecisionID, d.ask(large).DecisionID)
	assert.Equal(t, "0 + 0", d.risks())
	_, err := try(d, d.agent, order.Approve, ref(held))
	assert.True(t, op.Is(err, op.Forbidden), err)

	d.report("Other", -80, 30)
	require.Len(t, must(d, d.Owner, order.List, `"status":"held"`).Orders, 1)
	shown := must(d, d.Owner, order.Get, ref(held))
	assert.Equal(t, "A gap before earnings. 2000 80", fmt.Sprint(shown.Reasoning, " ", shown.Value, shown.Risk))
	require.Len(t, shown.SimilarLosses, 1)
	assert.Nil(t, shown.SimilarLosses[0].ContextDrift.Warning)
}

func TestAnApprovalIsUsedOnce(t *testing.T) {
	d, held := newHeldOrder(t)
	must(d, d.Member(op.Trader), order.Approve, ref(held))
	assert.Equal(t, risk.Hold, d.ask(large, `"client_order_id":"b"`).Decision)
	for range 2 {
		assert.Equal(t, "allow 50 trade_risk", says(d.ask(large)))
		assert.Equal(t, "0 + 80", d.risks())
	}
	must(d, d.agent, order.Release, ref(held))
	assert.Equal(t, risk.Hold, d.ask(large).Decision)
	_, err := try(d, d.Owner, order.Approve, ref(held))
	assert.True(t, op.Is(err, op.Conflict), err)
}

func TestAnApprovalCoversExactlyItsTerms(t *testing.T) {
	d, _ := newHeldOrder(t)
	for _, other := range []string{`"quantity":39`, `"price":50.01`, `"stop_loss":48.5`, `"symbol":"MSFT"`, `"strategy_name":"Other"`, `"multiplier":1.1`} {
		approved := d.ask(large)
		must(d, d.Owner, order.Approve, ref(approved))
		assert.Equal(t, risk.Hold, d.ask(large, other).Decision, other)
		assert.Equal(t, order.Released, d.status(approved))
	}
	assert.Len(t, must(d, d.Owner, order.List, `"status":"held"`).Orders, 1)
}

func TestAnApprovalRunsOutAndASecondPressDoesNotRenewIt(t *testing.T) {
	d, held := newHeldOrder(t)
	must(d, d.Owner, order.Approve, ref(held))
	d.wait(14 * time.Minute)
	must(d, d.Owner, order.Approve, ref(held))
	d.wait(time.Minute)
	assert.Equal(t, risk.Hold, d.ask(large).Decision)
	assert.Equal(t, order.Expired, d.status(held))
}

func TestTheLimitsAreJudgedAgainWhenAnApprovalIsUsed(t *testing.T) {
	d, held := newHeldOrder(t)
	must(d, d.Owner, order.Approve, ref(held))
	d.policy(`"max_daily_loss":60`)
	assert.Equal(t, "reduce 30 daily_loss", says(d.ask(large)))
	d.halt()
	assert.Equal(t, "deny 0 halted", says(d.ask(large)))
	assert.Equal(t, "0 + 0", d.risks())
}

func TestAnApprovalDoesNotGrowWithTheRoomOrTheMark(t *testing.T) {
	const most = `"quantity":null,"client_order_id":null`
	d, held := newHeldOrder(t, most)
	must(d, d.Owner, order.Approve, ref(held))
	d.policy(`"max_trade_risk_pct":4`)
	assert.Equal(t, "allow 50 trade_risk", says(d.ask(large, most)))

	mark := func(price int) {
		must(d, d.agent, position.RecordFills, fmt.Sprintf(`"marks":[{"symbol":"AAPL","price":%d}]`, price))
	}
	mark(50)
	must(d, d.Owner, order.Approve, ref(d.ask(large, `"price":null`)))
	d.wait(time.Second)
	mark(52)
	again := d.ask(large, `"price":null`)
	assert.Equal(t, risk.Hold, again.Decision)
	assert.Equal(t, "2080", must(d, d.Owner, order.Get, ref(again)).Value.String())
}

func TestARejectionReachesTheAgentAndTakesBackAnApproval(t *testing.T) {
	d, held := newHeldOrder(t)
	must(d, d.Owner, order.Approve, ref(held))
	must(d, d.Owner, order.Reject, ref(held), `"reason":"Not before earnings."`)
	assert.Equal(t, order.Rejected, must(d, d.agent, order.Release, ref(held)).Status)
	answer := d.ask(large)
	assert.Equal(t, "deny 0 approval", says(answer))
	assert.Contains(t, answer.Reasons[0], "Not before earnings.")
}

func TestOneAgentCannotBuryTheInbox(t *testing.T) {
	d, _ := newHeldOrder(t)
	for id := range 19 {
		d.ask(large, fmt.Sprintf(`"client_order_id":"%d"`, id))
	}
	assert.Equal(t, "deny 0 approval", says(d.ask(large, `"client_order_id":"more"`)))
	assert.Equal(t, risk.Hold, d.ask(large).Decision)
}
