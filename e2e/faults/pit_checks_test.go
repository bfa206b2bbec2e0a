//go:build linux

package faults

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk/halt"
	"github.com/ballast-desk/ballast/domain/risk/order"
	"github.com/ballast-desk/ballast/e2e/harness"
)

// pitChecks are the checks of a pit's own record.
type pitChecks struct {
	*deployment
	*pit
}

func (c pitChecks) all() []check {
	return []check{c.checkOrders, c.checkFills, c.checkHalts, c.checkRoom, c.checkBrakes, c.checkAlerts, c.checkChain, c.checkBundle}
}

// checkOrders leaves out the refusals, since each attempt at an order that is refused is stored.
func (c pitChecks) checkOrders(findings assert.TestingT, k *desk) {
	var want []string
	for _, w := range c.dealers {
		for id, stage := range w.stages {
			want = append(want, id+" "+string(stage))
		}
	}
	compare(findings, "orders", want, c.storedLines(k, `SELECT id || ' ' || stage FROM orders`+ofTeam+` AND stage <> 'answered'`))
}

func (c pitChecks) checkFills(findings assert.TestingT, k *desk) {
	var want, chained []string
	receipts := map[op.Receipt]bool{}
	for _, event := range c.storedEvents(k) {
		if event.Type != audit.FillsRecorded {
			continue
		}
		receipts[op.Receipt{Seq: event.Seq, DataHash: event.DataHash}] = true
		for _, fill := range gjson.GetBytes(event.Body, "value.fills").Array() {
			side := map[string]string{"1": "buy", "-1": "sell"}[fill.Get("quantity").Str]
			chained = append(chained, fill.Get("fill_id").Str+" "+side+" "+fill.Get("price").Str)
		}
	}
	for _, w := range c.dealers {
		want = append(want, w.fills...)
		assert.Empty(findings, slices.DeleteFunc(slices.Clone(w.receipts), func(r op.Receipt) bool { return receipts[r] }), "receipts that are not in the chain")
	}
	compare(findings, "fills in the chain", want, chained)
	compare(findings, "fills", want,
		c.storedLines(k, `SELECT concat_ws(' ', key, CASE quantity WHEN 1 THEN 'buy' WHEN -1 THEN 'sell' END, trim_scale(price)) FROM fills`+ofTeam))
}

func (c pitChecks) checkHalts(findings assert.TestingT, k *desk) {
	c.checkEvents(findings, k)
	var want []string
	for i, id := range c.halts {
		want = append(want, fmt.Sprint(id, " ", c.halted && i == len(c.halts)-1))
	}
	compare(findings, "halts", want, c.storedLines(k, `SELECT id || ' ' || (lifted_at IS NULL) FROM halts`+ofTeam))
}

func (c pitChecks) checkRoom(findings assert.TestingT, k *desk) {
	var equity, reserved, open, trades int64 = startingEquity, 0, 0, 0
	for _, w := range c.dealers {
		equity, trades = equity+w.net, trades+int64(len(w.fills)/2)
		if w.reserved != "" {
			reserved += orderRisk
		} else if w.holds {
			open += orderRisk
		}
	}
	for _, r := range c.replicas {
		room := ask[order.BookRoom](c.t, r, rest(k.agent.Client, http.MethodGet, "room", nil))
		state := ask[ledger.StateOutput](c.t, r, rest(k.agent.Client, http.MethodGet, "state", nil))
		assert.Equal(findings, fmt.Sprintln(equity, reserved, open, trades), fmt.Sprintln(room.Equity, room.ReservedRisk, room.PositionRisk, state.TradeCount),
			"equity, reserved risk, the positions' risk and the count of trades")
	}
}

// checkBrakes replays the chain, in which no entry may be allowed during a halt or beyond the room.
func (c pitChecks) checkBrakes(findings assert.TestingT, k *desk) {
	halted, atRisk := false, map[string]bool{}
	for _, event := range c.storedEvents(k) {
		switch value := gjson.GetBytes(event.Body, "value"); {
		case event.Type == halt.Raised || event.Type == halt.Lifted:
			halted = event.Type == halt.Raised
		case event.Type == order.Checked && value.Get("side").Str == "buy" && value.Get("answer.decision").Str == "allow":
			atRisk[value.Get("symbol").Str] = true
			if !assert.False(findings, halted, "event %d allows an entry during a halt", event.Seq) ||
				!assert.LessOrEqual(findings, len(atRisk), ordersThatFit, "event %d allows an entry beyond the room", event.Seq) {
				return
			}
		case event.Type == order.OrderReleased:
			delete(atRisk, value.Get("symbol").Str)
		case event.Type == audit.FillsRecorded && value.Get("fills.0.quantity").Str == "-1":
			delete(atRisk, value.Get("fills.0.symbol").Str)
		}
	}
}

// dueAlerts are the alerts that the chain calls for, in its order.
func (c pitChecks) dueAlerts() (due []string) {
	held := map[string]bool{}
	for _, event := range c.storedEvents(c.desk) {
		switch subject := gjson.GetBytes(event.Body, "subject_id").Str; {
		case event.Type == halt.Raised || event.Type == halt.Lifted:
			due = append(due, event.Type+" "+subject)
		case event.Type == order.Checked && gjson.GetBytes(event.Body, "value.answer.decision").Str == "hold" && !held[subject]:
			due, held[subject] = append(due, "order.held "+subject), true
		}
	}
	return due
}

func (c pitChecks) awaitAlerts() {
	due := c.dueAlerts()
	await(c.t, "the last alert arrives", func() bool {
		alerts, _ := c.hook.received()
		return slices.Contains(alerts, due[len(due)-1])
	})
}

func (c pitChecks) checkAlerts(findings assert.TestingT, _ *desk) {
	due := c.dueAlerts()
	alerts, _ := c.hook.received()
	if compare(findings, "alerts", due, alerts) {
		assert.True(findings, slices.Equal(due, alerts), "the alerts came in the chain's order")
	}
}

// report logs how much work the checks covered, and fails if the dealers never met a brake.
func (c pitChecks) report() {
	var orders, fills, held int
	for _, w := range c.dealers {
		orders, fills, held = orders+len(w.stages), fills+len(w.fills), held+w.held
	}
	alerts, repeats := c.hook.received()
	c.t.Logf("%d orders (%d held), %d fills and %d halts were acknowledged; %d alerts arrived, and %d messages came again under the same id",
		orders, held, fills, len(c.halts), len(alerts), repeats)
	assert.Positive(c.t, held)
	for code, count := range c.refusedBy {
		c.t.Logf("%d entries were refused by %s", count.Load(), code)
		assert.Positive(c.t, count.Load(), code)
	}
}

// showThatTheChecksCanFail does the damage that the faults must not. Each check has passed, and nothing before its own damage upsets it.
func (c pitChecks) showThatTheChecksCanFail() {
	k, team := c.desk, c.owner.Team
	damages := func(check check, what string) { assert.True(c.t, finds(check, k), what) }

	alerts, _ := c.hook.received()
	eventType, subject, _ := strings.Cut(alerts[0], " ")
	c.hook.receive("another id", gjson.Parse(fmt.Sprintf(`{"type": %q, "data": {"halt_id": %q}}`, eventType, subject)))
	damages(c.checkAlerts, "an alert that came twice under different ids")

	ask[harness.None](c.t, c.replicas[0], rest(k.agent.Client, http.MethodPost, "fills", map[string]any{"fills": []map[string]any{
		{"fill_id": "a retry", "symbol": "ZZZ", "side": "buy", "quantity": 1, "price": cheapPrice},
	}}))
	damages(c.checkFills, "a doubled fill")
	damages(c.checkRoom, "a room that counts it")

	c.postgres.execute(`UPDATE orders SET stage = 'answered'`+ofTeam+` AND stage = 'released'`, team)
	damages(c.checkOrders, "a lost order")

	c.postgres.execute(`DELETE FROM halts`+ofTeam+` AND id = $2`, team, c.halts[0])
	damages(c.checkHalts, "a lost halt")

	c.postgres.execute(`UPDATE events SET type = 'x' || type`+ofTeam+` AND type = $2`, team, halt.Lifted)
	damages(c.checkBrakes, "an entry during a halt")
	c.postgres.execute(`DELETE FROM events`+ofTeam+` AND type IN ($2, $3)`, team, halt.Raised, audit.FillsRecorded)
	damages(c.checkBrakes, "an entry beyond the room")
}
