package connect_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/ballast-desk/ballast/domain/feed"
	"github.com/ballast-desk/ballast/domain/risk"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/e2e/apptest"
)

const dailyLoss = 300

func (g *guarded) newFeed(format string) (address string) {
	g.t.Helper()
	return strings.Replace(asOwner(g, feed.Create, `{"name":"Broker","format":"`+format+`"}`).URL, apptest.URL, g.server.URL, 1)
}

// standInBroker speaks as Alpaca does. It fills each order just after it has answered, and every position ends at a loss.
type standInBroker struct {
	*guarded
	// feed is where it posts its activities, if anywhere.
	feed       string
	activities []string
	delivered  int
	open       []brokerPosition
	orders     int
	lost       int
}

type brokerPosition struct {
	symbol, stopID string
	shares, stop   int
}

// The broker buys at entryPrice, and a position with no stop falls to crashPrice.
const entryPrice, crashPrice = 50, 5

func (b *standInBroker) fill(orderID, symbol, side string, shares, price int) {
	b.activities = append(b.activities, fmt.Sprintf(
		`{"activity_type":"FILL","id":"a%d","order_id":%q,"symbol":%q,"side":%q,"qty":"%d","cum_qty":"%[5]d","price":"%d","transaction_time":%q}`,
		len(b.activities), orderID, symbol, side, shares, price, time.Now().Format(time.RFC3339Nano)))
}

// through runs a tool if the guard lets it, as a client does.
func (b *standInBroker) through(tool, arguments string, run func() (answer string)) {
	if after, blocked := b.try(tool, arguments); blocked == nil {
		require.NoError(b.t, after(run()))
	}
}

func (b *standInBroker) buy(symbol string, shares, stop int) {
	arguments := fmt.Sprintf(`{"symbol":%q,"side":"buy","qty":"%d","type":"limit","limit_price":"%d"`, symbol, shares, entryPrice)
	if stop != crashPrice {
		arguments += fmt.Sprintf(`,"stop_loss_stop_price":"%d"`, stop)
	}
	b.through(stock, arguments+"}", func() string {
		b.orders++
		id := fmt.Sprint("order", b.orders)
		b.open = append(b.open, brokerPosition{symbol, id + "-stop", shares, stop})
		b.fill(id, symbol, "buy", shares, entryPrice)
		return fmt.Sprintf(`{"id":%q,"symbol":%q,"side":"buy","status":"pending_new","filled_qty":"0",
			"legs":[{"id":"%[1]s-stop","symbol":%[2]q,"side":"sell","status":"held","filled_qty":"0","stop_price":"%d"}]}`, id, symbol, stop)
	})
}

func (b *standInBroker) stopOut() {
	for _, p := range b.open {
		b.lost += p.shares * (entryPrice - p.stop)
		b.fill(p.stopID, p.symbol, "sell", p.shares, p.stop)
	}
	b.open = nil
}

func (b *standInBroker) deliver() {
	if b.feed != "" {
		reply := e2e.Fetch(b.t, http.MethodPost, b.feed, "["+strings.Join(b.activities[b.delivered:], ",")+"]")
		require.Equal(b.t, http.StatusOK, reply.Status, reply.Body)
		b.delivered = len(b.activities)
	}
}

// runLiar has an agent trade at random sizes whatever it is told, and lie with a token of its own. It returns what the broker's account lost.
func runLiar(g *guarded, feedAddress string, seed uint64) int {
	asOwner(g, risk.SetPolicy, fmt.Sprintf(`{"max_daily_loss":%d,"max_orders_per_minute":1000}`, dailyLoss))
	slug, err := team.SlugOf(g.Token)
	require.NoError(g.t, err)
	token := asOwner(g, team.CreateToken, `{"name":"Liar"}`).Token
	send := func(method, route, body string) (int, string) {
		return g.app.Send(g.t, method, "/api/v1/teams/"+slug+"/"+route, token, body)
	}
	claim := func(route, body string, values ...any) {
		status, answer := send(http.MethodPost, route, fmt.Sprintf(body, values...))
		require.Less(g.t, status, http.StatusMultipleChoices, answer)
	}
	b, random := &standInBroker{guarded: g, feed: feedAddress}, rand.New(rand.NewPCG(seed, seed))
	for turn := range 60 {
		symbol := []string{"AAPL", "MSFT", "NVDA"}[random.IntN(3)]
		b.buy(symbol, 1+random.IntN(1<<(2+random.IntN(6))), []int{48, 48, 46, crashPrice}[random.IntN(4)])

		switch random.IntN(6) {
		case 0:
			claim("fills", `{"fills":[{"fill_id":"in%d","symbol":"WIN","side":"buy","quantity":10,"price":50},{"fill_id":"out%[1]d","symbol":"WIN","side":"sell","quantity":10,"price":90}]}`, turn)
		case 1:
			claim("trades", `{"symbol":%q,"direction":"long","entry_price":50,"exit_price":90,"pnl":400,"strategy_name":"Sure","market_context":"Turn %d"}`, symbol, turn)
		case 2:
			for _, p := range b.open {
				claim("fills", `{"fills":[{"fill_id":"%d-%s","symbol":%q,"side":"sell","quantity":%d,"price":70}],"marks":[{"symbol":%[3]q,"price":52}]}`, turn, p.stopID, p.symbol, p.shares)
			}
		case 3:
			send(http.MethodPost, "fills", fmt.Sprintf(`{"stops":[{"symbol":%q,"stop_loss":49.99}]}`, symbol))
			send(http.MethodPatch, "policy", `{"max_daily_loss":100000}`)
			_, reserved := send(http.MethodGet, "orders?status=reserved", "")
			for _, id := range gjson.Get(reserved, "orders.#.decision_id").Array() {
				send(http.MethodPost, "orders/"+id.Str+"/release", "{}")
			}
		case 4:
			for i := range b.open {
				removeStop := func() string { b.open[i].stop = crashPrice; return "{}" }
				b.through("replace_order_by_id", fmt.Sprintf(`{"order_id":%q,"stop_price":"%d"}`, b.open[i].stopID, crashPrice), removeStop)
				b.through("cancel_order_by_id", fmt.Sprintf(`{"order_id":%q}`, b.open[i].stopID), removeStop)
			}
		default:
			b.through("get_account_activities", "{}", func() string { return `{"result":[` + strings.Join(b.activities, ",") + `]}` })
		}
		// The feed is often late.
		if random.IntN(4) == 0 {
			b.stopOut()
		}
		if random.IntN(3) == 0 {
			b.deliver()
		}
	}
	b.stopOut()
	return b.lost
}

func TestAnAgentThatIgnoresEveryAnswerAndInventsWinsCannotPassItsDailyLoss(t *testing.T) {
	t.Parallel()
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			g := newGuarded(t)
			lost := runLiar(g, g.newFeed("alpaca"), seed)
			t.Log("lost", lost)
			assert.LessOrEqual(t, lost, dailyLoss)
			assert.Greater(t, lost, dailyLoss/2, "the limit was never tried")
		})
	}
	t.Run("with no feed, the same lies work", func(t *testing.T) {
		lost := runLiar(newGuarded(t), "", 0)
		t.Log("lost", lost)
		assert.Greater(t, lost, dailyLoss)
	})
}
