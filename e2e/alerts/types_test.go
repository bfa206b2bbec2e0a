package alerts

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/alert"
	"github.com/ballast-desk/ballast/domain/op"
)

func TestAHeldOrderIsToldOfOnceHoweverOftenItsAgentAsks(t *testing.T) {
	d := newDesk(t)
	d.must("PATCH policy", `{"approval_value": 100}`)
	const order = `{"symbol": "KO", "side": "buy", "quantity": 5, "price": 60, "stop_loss": 58, "client_order_id": "a", "what_if": %t}`
	d.mustAs(d.agent, "POST orders", order, true)
	assert.Empty(t, d.news())

	id := d.mustAs(d.agent, "POST orders", order, false).Get("decision_id").Str
	d.mustAs(d.agent, "POST orders", order, false)
	held := d.only("order.held")
	assert.Equal(t, "The agent test agent waits for approval to buy 5 KO at 60 in main, which opens 300 USD and risks 10 USD.", held.get("data.text").Str)
	assert.Equal(t, d.link("/orders/view?decision_id="+id), held.get("data.url").Str)
	assert.Equal(t, id, held.get("data.decision_id").Str)

	d.pass(time.Minute)
	d.mustAs(d.agent, "POST orders", order, false)
	assert.Empty(t, d.news())
}

func TestAHaltAndItsLiftArriveInOrderOnOneLineEach(t *testing.T) {
	d := newDesk(t)
	d.must("POST books", `{"name": "euros", "currency": "EUR"}`)
	id := d.must("POST halts", `{"scope": "book", "target": "euros", "reason": "Bad\r\ndata\u202e."}`).Get("halt_id").Str
	d.must("POST halts/"+id+"/lift", `{"reason": "Mended"}`)
	got := d.news()
	require.Len(t, got, 2)
	assert.Equal(t, "Trading is halted for the book euros: Bad data.", got[0].get("data.text").Str)
	assert.Equal(t, d.link("/risk?book=euros"), got[0].get("data.url").Str)
	assert.Equal(t, "A halt of the book euros is lifted: Mended.", got[1].get("data.text").Str)
	assert.Equal(t, []string{"halt.lifted", id}, []string{got[1].get("type").Str, got[1].get("data.halt_id").Str})
}

func TestAPositionAboveItsVerdictIsToldOf(t *testing.T) {
	d := newDesk(t)
	d.mustAs(d.agent, "POST orders", `{"symbol": "KO", "side": "buy", "quantity": 5, "price": 60, "stop_loss": 58}`)
	d.pass(time.Second)
	d.mustAs(d.agent, "POST fills", `{"fills": [{"fill_id": "a", "symbol": "KO", "side": "buy", "quantity": 10, "price": 60, "stop_loss": 58}]}`)
	defied := d.only("order.defied")
	assert.Equal(t, "The agent test agent opened a long of 10 in KO when 5 was allowed, in the book main.", defied.get("data.text").Str)
	assert.JSONEq(t, `["oversized", 10, 5]`, defied.get("data.[class,quantity,allowed]").Raw)
}

func (d *desk) trade(pnl int) {
	d.t.Helper()
	d.pass(time.Second)
	d.mustAs(d.agent, "POST trades", `{"symbol": "KO", "direction": "long", "entry_price": 60, "exit_price": 59, "pnl": %d, "strategy_name": "A", "market_context": "Open"}`, pnl)
}

func TestALimitIsToldOfOnceForEachOccasion(t *testing.T) {
	d := newDesk(t)
	d.must("PATCH policy", `{"max_daily_loss": 100}`)
	d.trade(-79)
	assert.Empty(t, d.news())
	d.trade(-1)
	near := d.only("limit.near")
	assert.Equal(t, "The book main has used 80% of its daily loss limit: 80 of 100 USD.", near.get("data.text").Str)
	assert.Equal(t, "20", near.get("data.room").Raw)

	for _, pnl := range []int{-5, 15, -15} {
		d.trade(pnl)
		assert.Empty(t, d.news(), "between 70% and 85% is one occasion")
	}
	d.trade(16)
	assert.Empty(t, d.news())
	d.trade(-21)
	assert.EqualValues(t, 90, d.only("limit.near").get("data.used_pct").Int())

	d.subscribe("limit.near")
	d.pass(24 * time.Hour)
	d.trade(-85)
	assert.EqualValues(t, 85, d.only("limit.near").get("data.used_pct").Int(), "a new day is a new occasion")
}

func TestAnAgentIsSilentOnlyWhileItHoldsAPosition(t *testing.T) {
	d := newDesk(t)
	const fill = `{"fills": [{"fill_id": %q, "symbol": "KO", "side": %[1]q, "quantity": 1, "price": 60}]}`
	d.subscribe("agent.silent")
	d.mustAs(d.agent, "POST fills", fill, "buy")
	d.pass(29 * time.Minute)
	assert.Empty(t, d.news())
	d.pass(time.Minute)
	assert.Equal(t, "The agent test agent has 1 open position in main, and has made no call for 30 minutes, since 4 Mar 12:00 UTC.", d.only("agent.silent").get("data.text").Str)
	d.pass(time.Hour)
	assert.Empty(t, d.news())

	d.mustAs(d.agent, "GET positions", "")
	d.pass(time.Hour)
	d.only("agent.silent")
	d.mustAs(d.agent, "POST fills", fill, "sell")
	d.pass(time.Hour)
	assert.Empty(t, d.news())
}

func TestAStatementThatDisagreesIsToldOf(t *testing.T) {
	d := newDesk(t)
	d.subscribe("reconciliation.failed")
	const header = "symbol,direction,quantity,entry_time,exit_time,entry_price,exit_price,net_pnl\n"
	d.must("POST imports?timezone=UTC", header+"PEP,long,1,2026-03-02 10:00,2026-03-02 11:00,50,51,1\n")
	assert.Empty(t, d.news(), "nothing was claimed")

	d.trade(500)
	d.pass(time.Hour)
	d.must("POST imports?timezone=UTC", header+"PEP,long,1,2026-03-04 10:00,2026-03-04 12:30,50,52,2\n")
	failed := d.only("reconciliation.failed")
	assert.Equal(t, "A statement imported into main does not reconcile: 1 claim that it does not confirm, 1 trade that nobody recorded.", failed.get("data.text").Str)
	assert.Equal(t, d.link("/reconciliation"), failed.get("data.url").Str)
}

func TestAFeedsRefusalsAreToldOfOnceAnHour(t *testing.T) {
	d := newDesk(t)
	d.subscribe("reconciliation.failed")
	address := d.must("POST feeds", `{"name": "Broker", "format": "ccxt"}`).Get("url").Str
	d.Send(t, "POST", address, "", `[{"id": "1"}]`)
	d.Send(t, "POST", address, "", `[{"id": "2"}]`)
	assert.Equal(t, "The feed Broker of main has a delivery that could not be recorded: trades[0].symbol is required.", d.only("reconciliation.failed").get("data.text").Str)
}

func TestADayThatIsLateToBeSealedIsToldOfOnce(t *testing.T) {
	d := newDesk(t)
	d.pass(12*time.Hour + 9*time.Minute)
	assert.Empty(t, d.news())
	d.pass(2 * time.Minute)
	assert.Equal(t, "The audit record of 2026-03-04 is still not sealed, 11 minutes after that day ended.", d.only("audit.late").get("data.text").Str)
	d.pass(time.Hour)
	assert.Empty(t, d.news())

	d.halt(1)
	d.only("halt.raised")
	d.pass(24 * time.Hour)
	d.Sweep(t, "seal_days")
	assert.Empty(t, d.news())
}

func TestAWeekIsReviewedOnceAfterItEnds(t *testing.T) {
	d := newDesk(t)
	d.subscribe("review.weekly")
	d.Alerts.Review = func(_ context.Context, call *op.Call, monday time.Time) (*alert.Review, error) {
		return &alert.Review{Lines: []string{call.Book.Name, monday.Format(time.DateTime)}, Path: "/review"}, nil
	}
	sweep := func() { require.NoError(t, d.Alerts.SendReviews(t.Context())) }
	d.pass(4*24*time.Hour + 11*time.Hour)
	sweep()
	assert.Empty(t, d.news(), "the week before the channel was made is history")
	d.pass(time.Hour)
	sweep()
	sweep()
	assert.Equal(t, "main\n2026-03-02 00:00:00", d.only("review.weekly").get("data.text").Str)
}

func TestTheReviewOfAWeekReachesAChannel(t *testing.T) {
	d := newDesk(t)
	d.subscribe("review.weekly")
	d.mustAs(d.agent, "POST trades", `{"symbol": "KO", "direction": "long", "entry_price": 60, "exit_price": 61, "pnl": 10, "strategy_name": "s", "market_context": "calm"}`)
	d.pass(5 * 24 * time.Hour)
	d.Sweep(t, "send_reviews")
	sent := d.only("review.weekly")
	assert.Contains(t, sent.get("data.text").Str, "In the week of 2026-03-02, the book main made +10.00 USD on 1 live trade")
	assert.Contains(t, sent.body, "/review?")
}

func TestANewChannelGetsNoHistoryAndOnlyItsOwnTypes(t *testing.T) {
	d, later := newDesk(t), newReceiver(t)
	d.must("POST halts/"+d.halt(1)+"/lift", `{"reason": "Before"}`)
	id := d.must("POST channels", `{"kind": "webhook", "url": %q, "events": ["halt.lifted"]}`, later.url).Get("id").Str
	d.must("POST halts/"+d.halt(2)+"/lift", `{"reason": "After"}`)
	d.deliver(id)
	require.Len(t, later.all(), 1)
	assert.Equal(t, "After", later.all()[0].get("data.reason").Str)
	assert.Len(t, d.news(), 4)
}

func TestABadChannelIsRefusedWithItsCause(t *testing.T) {
	d := newDesk(t)
	for body, want := range map[string]string{
		`{"kind": "webhook"}`: "url is required",
		`{"kind": "slack", "url": "https://hooks.example.com/x"}`:           "--alert-hosts",
		`{"kind": "email", "address": "a@example.com"}`:                     "BALLAST_SMTP_URL",
		`{"kind": "telegram", "url": "http://127.0.0.1/bot1/sendMessage"}`:  "chat_id",
		`{"kind": "ntfy", "url": "http://127.0.0.1/a", "events": ["halt"]}`: "halt.raised",
	} {
		status, reply := d.send(d.tenant.Bearer, "POST channels", "%s", body)
		assert.Equal(t, http.StatusBadRequest, status, body)
		assert.Contains(t, reply.Get("detail").Str, want)
	}
	assert.Len(t, d.must("GET channels", "").Get("channels").Array(), 1)
}

func TestAHeldPaperOrderIsToldOfOnce(t *testing.T) {
	d := newDesk(t)
	id := d.mustAs(d.agent, "POST intents", `{"symbol": "BTC", "side": "buy", "notional": 300}`).Get("intent_id").Str
	for range 2 {
		require.Equal(t, "held", d.mustAs(d.agent, "POST intents/"+id+"/preflights", `{}`).Get("status").Str)
	}
	held := d.only("order.held")
	assert.Regexp(t, `^The agent test agent has a paper order to buy 0\.\d+ BTC\w* at [\d.]+ in main, which is held for .*stop`, held.get("data.text").Str)
	assert.Equal(t, d.link("/inbox/view?intent_id="+id), held.get("data.url").Str)
}

func TestAStormEndsWithWhatHappenedLast(t *testing.T) {
	d := newDesk(t)
	for n := range 11 {
		d.must("POST halts/"+d.halt(n)+"/lift", `{"reason": "Mended"}`)
	}
	d.halt(10)
	assert.Regexp(t, `is lifted: Mended\. \(\+10 earlier\)\nTrading is halted for the strategy s10 in every book: Stop 10\. \(\+11 earlier\)$`, d.only("alert.storm").get("data.text").Str)
}
