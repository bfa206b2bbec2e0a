// Package feeds tests feeds through the whole product: their addresses, their formats, and what they mean for the brakes.
package feeds

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/e2e/apptest"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// desk is a team with 10,000 USD, a daily loss of 500, an agent, and a clock that moves a second with each request.
type desk struct {
	apptest.App
	apptest.Tenant
	t       *testing.T
	agent   string
	seconds *atomic.Int64
	// id and url are those of its latest feed.
	id, url string
}

var opening = time.Date(2026, time.March, 2, 15, 0, 0, 0, time.UTC)

func newDesk(t *testing.T, options ...func(*apptest.Options)) *desk {
	d := &desk{t: t, seconds: new(atomic.Int64)}
	o := apptest.Options{Clock: d.now}
	for _, option := range options {
		option(&o)
	}
	d.App = apptest.NewWith(t, o)
	d.Tenant = d.NewTenant(t)
	d.agent = d.NewToken(t, d.Tenant, team.CreateTokenInput{})
	d.must(d.Bearer, http.MethodPatch, "policy", `{"max_daily_loss": 500, "max_position_pct": 1000, "max_symbol_pct": 1000, "max_exposure_pct": 1000,
		"max_orders_per_day": 100, "max_open_risk_pct": 100, "max_trade_risk_pct": 10, "reason": "Only the daily loss binds."}`)
	return d
}

// witnessed is a desk with a feed of a format.
func witnessed(t *testing.T, format string) *desk {
	t.Parallel()
	return newDesk(t).addFeed(`"format": "` + format + `"`)
}

func (d *desk) addFeed(settings string) *desk {
	made := d.post("feeds", `{"name": "Broker", `+settings+`}`)
	d.id, d.url = made.Get("id").Str, made.Get("url").Str
	return d
}

func (d *desk) now() time.Time { return opening.Add(time.Duration(d.seconds.Load()) * time.Second) }

func (d *desk) wait(long time.Duration) { d.seconds.Add(int64(long.Seconds())) }

func (d *desk) try(bearer, method, path, body string) (int, gjson.Result) {
	d.t.Helper()
	d.wait(time.Second)
	status, reply := d.Send(d.t, method, "/api/v1/teams/"+d.Owner.TeamSlug+"/"+path, bearer, body)
	return status, gjson.Parse(reply)
}

func (d *desk) must(bearer, method, path, body string) gjson.Result {
	d.t.Helper()
	status, reply := d.try(bearer, method, path, body)
	require.Less(d.t, status, 300, "%s %s: %s", method, path, reply.Raw)
	return reply
}

func (d *desk) get(path string) gjson.Result {
	d.t.Helper()
	return d.must(d.Bearer, http.MethodGet, path, "")
}

func (d *desk) post(path, body string) gjson.Result {
	d.t.Helper()
	return d.must(d.Bearer, http.MethodPost, path, body)
}

// say posts as the agent.
func (d *desk) say(path, body string) gjson.Result {
	d.t.Helper()
	return d.must(d.agent, http.MethodPost, path, body)
}

func (d *desk) offer(body string) (int, gjson.Result) {
	d.t.Helper()
	d.wait(time.Second)
	status, reply := d.Send(d.t, http.MethodPost, d.url, "", body)
	return status, gjson.Parse(reply)
}

func (d *desk) deliver(body string) gjson.Result {
	d.t.Helper()
	status, reply := d.offer(body)
	require.Equal(d.t, http.StatusOK, status, reply.Raw)
	return reply
}

// fill is the body of record_fills for one fill of AAPL.
func fill(id, side string, quantity, price float64, more string) string {
	return fmt.Sprintf(`{"fills": [{"fill_id": %q, "symbol": "AAPL", "side": %q, "quantity": %v, "price": %v%s}]}`, id, side, quantity, price, more)
}

const entry = `{"symbol": "AAPL", "side": "buy", "quantity": 100, "price": 50, "stop_loss": 48, "strategy_name": "Swing"}`

func (d *desk) whatIf() gjson.Result {
	return d.say("orders", `{"symbol": "MSFT", "side": "buy", "price": 50, "stop_loss": 48, "what_if": true}`)
}

func (d *desk) assertRoom(want float64, why string) {
	d.t.Helper()
	assert.InDelta(d.t, want, d.whatIf().Get("room.daily_loss").Num, 1e-9, why)
}

func (d *desk) assertBlind(want bool) {
	d.t.Helper()
	answer := d.whatIf()
	assert.Equal(d.t, want, answer.Get("limited_by.0").Str == "feed_down" && answer.Get("decision").Str == "deny", answer.Raw)
}

func (d *desk) equity() float64 { return d.get("room").Get("equity").Num }

func (d *desk) feed() gjson.Result { return d.get("feeds").Get(`feeds.#(id=="` + d.id + `")`) }

// held lists the open positions' symbols, sides and quantities.
func (d *desk) held(query string) string {
	return d.get("positions" + query).Get("positions.#.[symbol,side,quantity]").Raw
}
