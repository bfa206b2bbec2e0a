package feeds

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"path"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/e2e/apptest"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
	"github.com/ballast-desk/ballast/infra/postgres/teamstore"
)

func TestARepeatAddsNothingEvenThroughANewFeed(t *testing.T) {
	d := witnessed(t, "fills")
	body := fill("1", "buy", 10, 50, "")
	var senders sync.WaitGroup
	for range 4 {
		senders.Go(func() { d.offer(body) })
	}
	senders.Wait()
	assert.JSONEq(t, `{"recorded": 0, "duplicates": 1}`, d.deliver(body).Raw)
	assert.JSONEq(t, `{"recorded": 0, "duplicates": 1}`, d.addFeed(`"format": "fills"`).deliver(body).Raw)
	status, reply := d.offer(fill("1", "buy", 11, 50, ""))
	assert.Equal(t, http.StatusConflict, status, reply.Raw)
	assert.JSONEq(t, `[["AAPL", "long", 10]]`, d.held(""))
}

func TestTheSecretIsNeitherLoggedNorStoredAndCanBeReplaced(t *testing.T) {
	var log bytes.Buffer
	d := newDesk(t, func(o *apptest.Options) {
		o.Logger = slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	}).addFeed(`"format": "fills"`)
	secret := path.Base(d.url)
	d.deliver(fill("1", "buy", 10, 50, `, "reasoning": "`+d.url+`"`))
	d.offer(d.url)
	d.Send(t, http.MethodGet, d.url, "", "")
	d.Send(t, http.MethodPost, d.url+"/", "", "[]")
	stored := fmt.Sprint(pgtest.Database{Superuser: pgtest.DB()}.Contents(t))
	for _, text := range []string{log.String(), stored, d.get("feeds").Raw} {
		require.Contains(t, text, d.id)
		assert.False(t, strings.Contains(text, secret) || strings.Contains(text, fmt.Sprintf("%x", secret)))
	}

	rotated := d.post("feeds/"+d.id+"/rotate", "").Get("url").Str
	status, _ := d.offer(`[]`)
	assert.Equal(t, http.StatusNotFound, status)
	d.url = rotated
	d.deliver(`[]`)
	d.post("feeds/"+d.id+"/revoke", "")
	status, _ = d.offer(`[]`)
	assert.Equal(t, http.StatusNotFound, status)
}

func TestARotatedFeedIsDownUntilItsNewAddressIsUsed(t *testing.T) {
	d := witnessed(t, "fills")
	d.deliver(`[]`)
	d.post("feeds/"+d.id+"/rotate", "")
	rotated := d.post("feeds/"+d.id+"/rotate", "").Get("url").Str
	status, _ := d.offer(fill("1", "buy", 10, 50, ""))
	assert.Equal(t, http.StatusNotFound, status)
	d.post("feeds/"+d.id+"/replay", "")
	d.assertBlind(true)
	assert.JSONEq(t, `["down", 1]`, d.feed().Get("[status,kept.#]").Raw)

	d.url = rotated
	d.deliver(`[]`)
	d.assertBlind(false)
	assert.JSONEq(t, `["working", 0]`, d.feed().Get("[status,kept.#]").Raw)
}

func TestARefusedDeliveryStopsNewRiskUntilItIsReplayed(t *testing.T) {
	d := witnessed(t, "ccxt")
	const body = `[{"id": "1", "symbol": "ETH/USDT", "side": "buy", "amount": 1, "price": 2000, "timestamp": 1772463600000},
		{"id": "2", "symbol": "ETH/EUR", "side": "buy", "amount": 0.5, "price": 2000, "timestamp": 1772463601000}]`
	for range 2 {
		status, reply := d.offer(body)
		assert.Equal(t, http.StatusBadRequest, status)
		assert.Contains(t, reply.Get("detail").Str, "trades[1].price is in EUR")
	}
	assert.Equal(t, "[]", d.held(""), "nothing is half written")
	d.deliver(`[]`)
	d.assertBlind(true)
	assert.JSONEq(t, `["down", 1]`, d.feed().Get("[status,kept.#]").Raw)

	assert.Zero(t, d.post("feeds/"+d.id+"/replay", "").Get("recorded").Int())
	d.post("feeds/"+d.id+"/rates", `{"currency": "eur", "rate": 1.1}`)
	assert.JSONEq(t, `[2, "working", 0]`, d.post("feeds/"+d.id+"/replay", "").Get("[recorded,feed.status,feed.kept.#]").Raw)
	d.assertBlind(false)
	assert.InDelta(t, 1100, d.get("positions?symbol=ETH/EUR").Get("positions.0.value").Num, 1e-9)
}

// spot is a unified trade of ETH/USDT, whose id is also its second.
func spot(id int, side string, price float64, more string) string {
	return fmt.Sprintf(`{"id": "%d", "symbol": "ETH/USDT", "side": %q, "amount": 1, "price": %v, "timestamp": %d%s}`,
		id, side, price, opening.UnixMilli()+int64(id)*1000, more)
}

func TestAFeeWithNoRateHoldsBackNoFillAndIsChargedOnceItHasOne(t *testing.T) {
	d := witnessed(t, "ccxt")
	const fee = `, "fee": {"cost": 0.002, "currency": "BNB"}`
	buy, sell := spot(1, "buy", 2000, fee), spot(2, "sell", 2100, fee)
	for _, body := range []string{buy, buy, "[" + buy + "," + sell + "]", sell} {
		assert.Contains(t, d.deliver(body).Get("notes").Raw, "rate for BNB")
	}
	d.assertRoom(600, "the fills count")
	d.assertBlind(false)
	assert.JSONEq(t, `["working", 2]`, d.post("feeds/"+d.id+"/replay", "").Get("[feed.status,feed.kept.#]").Raw)

	d.post("feeds/"+d.id+"/rates", `{"currency": "bnb", "rate": 500}`)
	assert.Zero(t, d.post("feeds/"+d.id+"/replay", "").Get("feed.kept.#").Int())
	d.assertRoom(598, "each fee is 1")
	all := "[" + strings.Join([]string{buy, sell, spot(3, "buy", 2000, fee), spot(4, "sell", 2000, fee)}, ",") + "]"
	d.deliver(all)
	d.post("feeds/"+d.id+"/rates", `{"currency": "bnb", "rate": 900}`)
	d.deliver(all)
	d.assertRoom(596, "no fee is charged twice")
}

func TestALateFeeCountsOnceBesideAStatement(t *testing.T) {
	const fee = `, "fee": {"cost": 0.002, "currency": "BNB"}`
	const statement = "id,symbol,side,quantity,price,fee,time\n1,ETH/USDT,buy,1,2000,1.5,2026-03-02 15:00:01\n2,ETH/USDT,sell,1,2100,1.5,2026-03-02 15:00:02\n"
	for _, rateFirst := range []bool{true, false} {
		t.Run(fmt.Sprint(rateFirst), func(t *testing.T) {
			d := witnessed(t, "ccxt")
			d.deliver("[" + spot(1, "buy", 2000, fee) + "," + spot(2, "sell", 2100, fee) + "]")
			giveRate := func() {
				d.post("feeds/"+d.id+"/rates", `{"currency": "BNB", "rate": 500}`)
				d.post("feeds/"+d.id+"/replay", "")
			}
			if rateFirst {
				giveRate()
			}
			imported := d.post("imports?timezone=UTC", statement).Get("import_id").Str
			if !rateFirst {
				giveRate()
			}
			assert.InDelta(t, 10097, d.equity(), 1e-9, "only the statement's fees")
			d.post("imports/"+imported+"/void", `{"reason": "The wrong file."}`)
			assert.InDelta(t, 10098, d.equity(), 1e-9, "only the feed's")
		})
	}
}

func TestTooManyFeesWithNoRateStopNewRiskAndNoneIsLost(t *testing.T) {
	d := witnessed(t, "ccxt")
	for i := range 202 {
		d.deliver(spot(i, []string{"buy", "sell"}[i%2], 50, `, "fee": {"cost": 0.001, "currency": "BNB"}`))
	}
	d.assertBlind(true)
	d.post("feeds/"+d.id+"/rates", `{"currency": "BNB", "rate": 500}`)
	d.post("feeds/"+d.id+"/replay", "")
	d.assertRoom(399, "202 fees of 0.50")
}

func TestASaleOfWhatWasBoughtBeforeTheFeedOpensNoShort(t *testing.T) {
	activity := func(symbol, side string) string {
		return fmt.Sprintf(`[{"activity_type": "FILL", "id": "1", "symbol": %q, "side": %q, "qty": "1", "price": "50", "transaction_time": "2026-03-02T15:00:00Z"}]`, symbol, side)
	}
	for name, c := range map[string]struct{ format, order, body, held string }{
		"coins":          {"ccxt", "", spot(1, "sell", 50, `, "info": {"margin": "0.00"}`), `[]`},
		"one instant":    {"ccxt", "", "[" + spot(1, "sell", 50, "") + "," + spot(1, "buy", 50, "") + "]", `[]`},
		"on margin":      {"ccxt", "", spot(1, "sell", 50, `, "info": {"isIsolated": false}`), `["short"]`},
		"asked as short": {"ccxt", `{"symbol": "ETH/USDT", "side": "sell", "quantity": 1, "price": 50, "stop_loss": 52}`, spot(1, "sell", 50, ""), `["short"]`},
		"shares":         {"alpaca", "", activity("KO", "sell"), `[]`},
		"a short sale":   {"alpaca", "", activity("KO", "sell_short"), `["short"]`},
	} {
		t.Run(name, func(t *testing.T) {
			d := witnessed(t, c.format)
			if c.order != "" {
				d.say("orders", c.order)
			}
			d.deliver(c.body)
			assert.JSONEq(t, c.held, d.get("positions").Get("positions.#.side").Raw)
		})
	}
	t.Run("until its purchase comes", func(t *testing.T) {
		d := witnessed(t, "ccxt")
		assert.Contains(t, d.deliver(spot(2, "sell", 50, "")).Get("notes.0").Str, "no fill opened")
		d.deliver(spot(1, "buy", 60, ""))
		d.assertRoom(490, "the loss is known")
	})
}

func TestAFeedOfAnotherFormatAddsNoFillTwice(t *testing.T) {
	d := witnessed(t, "fills")
	d.deliver(`{"fills": [{"fill_id": "1", "symbol": "ETHUSDT", "side": "buy", "quantity": 1, "price": 50}]}`)
	reply := d.addFeed(`"format": "ccxt"`).deliver("[" + spot(1, "buy", 50, "") + "," + spot(2, "buy", 50, "") + "]")
	assert.JSONEq(t, `{"recorded": 1, "duplicates": 1}`, reply.Raw)
	assert.JSONEq(t, `[["ETHUSDT", "long", 2]]`, d.held(""))
}

func TestAStrayMessageIsKeptAndStopsNothing(t *testing.T) {
	d := witnessed(t, "fills")
	strays := []string{"", "hello", `{"test": true}`, `[1]`, `{"stops": [{"symbol": "KO", "stop_loss": 1}]}`}
	for _, body := range strays {
		status, reply := d.offer(body)
		assert.Equal(t, http.StatusBadRequest, status, reply.Raw)
	}
	d.assertBlind(false)
	assert.Len(t, d.feed().Get("kept").Array(), len(strays))
	d.offer("order buy @ 10 filled on AAPL")
	d.assertBlind(true)
}

func TestASenderMendsARefusalBySendingItsFillsAgain(t *testing.T) {
	d := witnessed(t, "fills")
	d.offer(fill("1", "long", 10, 50, ""))
	d.deliver(fill("2", "buy", 10, 50, ""))
	d.assertBlind(true)
	d.deliver(fill("1", "buy", 10, 50, ""))
	d.assertBlind(false)
}

func TestABlindBookStillAllowsAnExit(t *testing.T) {
	d := witnessed(t, "fills")
	d.deliver(fill("1", "buy", 10, 50, ""))
	d.offer(fill("2", "hold", 10, 50, ""))
	d.assertBlind(true)
	assert.Equal(t, "allow", d.say("orders", `{"symbol": "AAPL", "side": "sell", "quantity": 10, "price": 50}`).Get("decision").Str)
	status, _ := d.try(d.agent, http.MethodPost, "feeds/"+d.id+"/dismiss", "")
	assert.Equal(t, http.StatusForbidden, status)
	d.post("feeds/"+d.id+"/dismiss", "")
	d.assertBlind(false)
}

func TestGarbageAndSilenceStopNewRiskUntilTheFeedIsHeard(t *testing.T) {
	t.Parallel()
	d := newDesk(t).addFeed(`"format": "alpaca", "quiet_minutes": 5`)
	for body, want := range map[string]int{"buy 10": 400, "\xff\x00": 400, `[{"id": 1`: 400, strings.Repeat("[", 5000): 400, strings.Repeat(" ", op.MaxCallBytes+1): 413} {
		status, reply := d.offer(body)
		assert.Equal(t, want, status, reply.Raw)
		d.assertBlind(true)
		d.deliver(`[]`)
		d.assertBlind(false)
	}
	assert.Len(t, d.feed().Get("kept").Array(), 5, "they are still there to be seen")
	d.wait(5 * time.Minute)
	d.assertBlind(true)
	d.deliver(`[]`)
	d.assertBlind(false)
}

func TestDeliveriesAreLimitedInRate(t *testing.T) {
	t.Parallel()
	d := newDesk(t, func(o *apptest.Options) { o.Settings.RateLimit = 2 }).addFeed(`"format": "fills"`)
	statuses := make([]int, 20)
	var senders sync.WaitGroup
	for i := range statuses {
		senders.Go(func() { statuses[i], _ = d.offer(`[]`) })
	}
	senders.Wait()
	assert.Contains(t, statuses, http.StatusOK)
	assert.Contains(t, statuses, http.StatusTooManyRequests)
}

func alert(action string, contracts, price, after float64, second int) string {
	return fmt.Sprintf(`{"ticker": "AAPL", "exchange": "NASDAQ", "time": "2026-03-02T14:00:%02dZ", "action": %q, "contracts": "%v", "price": "%v", "id": "Long", "position_size": "%v"}`,
		second, action, contracts, price, after)
}

func TestTradingViewsLabelsAreNotIDsAndItsFillsArePaper(t *testing.T) {
	d := witnessed(t, "tradingview")
	d.deliver(alert("sell", 5, 49, 0, 0))
	assert.Equal(t, "[]", d.held("?provenance=paper"), "the exit of an earlier position opens no short")
	d.deliver(alert("buy", 10, 50, 10, 1))
	d.deliver(alert("buy", 10, 50, 20, 1))
	assert.JSONEq(t, `{"recorded": 0, "duplicates": 1}`, d.deliver(alert("buy", 10, 50, 20, 1)).Raw)
	assert.JSONEq(t, `{"recorded": 1, "duplicates": 0}`, d.deliver(alert("sell", 25, 52, -5, 2)).Raw)
	assert.JSONEq(t, `[["AAPL", "short", 5]]`, d.held("?provenance=paper"))
	assert.JSONEq(t, `[[40, "paper"]]`, d.get("trades").Get("trades.#.[pnl,provenance]").Raw)

	d.deliver(strings.NewReplacer("AAPL", "EURUSD", "NASDAQ", "OANDA").Replace(alert("buy", 1000, 1.1, 1000, 3)))
	assert.InDelta(t, 1100, d.get("positions?provenance=paper&symbol=EURUSD").Get("positions.0.value").Num, 1e-9, "currencies are in units")

	d.offer(`{"ticker": "AAPL"}`)
	d.say("trades", remembered(100))
	d.assertRoom(600, "a paper feed is no witness")
	d.assertBlind(false)
}

func TestTradingViewIsAnsweredWhileTheBookIsBusy(t *testing.T) {
	d := witnessed(t, "tradingview")
	require.NoError(t, d.DB.Transact(t.Context(), op.Access{TeamID: d.Owner.TeamID}, func(ctx context.Context) error {
		_, err := teamstore.Books{}.BookByName(ctx, op.DefaultBook, true)
		status, reply := d.offer(alert("buy", 10, 50, 10, 1))
		assert.Equal(t, http.StatusAccepted, status, reply.Raw)
		return err
	}))
	assert.Eventually(t, func() bool { return d.held("?provenance=paper") != "[]" }, 20*time.Second, 50*time.Millisecond)
}

func TestCCXTsContractsAndFeesComeToTheRightMoney(t *testing.T) {
	trade := func(id, symbol, side string, amount, price, cost float64, fees string) string {
		return fmt.Sprintf(`{"id": %q, "order": "9", "timestamp": 177246360%s000, "symbol": %q, "side": %q, "amount": %v, "price": %v, "cost": %v, %s, "info": {}}`,
			id, id, symbol, side, amount, price, cost, fees)
	}
	const free = `"fee": {"cost": null, "currency": null}, "fees": []`
	for name, c := range map[string]struct {
		buy, sell string
		pnl       float64
	}{
		"a fee in the coin": {
			trade("1", "BTC/USDT", "buy", 0.1, 50000, 5000, `"fee": {"cost": 0.0001, "currency": "BTC"}, "fees": [{"cost": 0.0001, "currency": "BTC"}]`),
			trade("2", "BTC/USDT", "sell", 0.0999, 51000, 5094.9, `"fee": {"cost": 5, "currency": "USDT"}`), 5094.9 - 5 - 5000,
		},
		"contracts of 0.01": {
			trade("1", "BTC/USDT:USDT", "buy", 5, 50000, 2500, `"fees": [{"cost": 1, "currency": "USDT"}, {"cost": -0.25, "currency": "USDC"}]`),
			trade("2", "BTC/USDT:USDT", "sell", 5, 51000.3, 2550.02, free), 0.05*1000.3 - 0.75,
		},
		// 1,000 USD of face value makes 1000/40000 - 1000/50000 = 0.005 BTC.
		"inverse contracts of 100": {
			trade("1", "BTC/USD:BTC", "buy", 10, 40000, 0.025, free),
			trade("2", "BTC/USD:BTC", "sell", 10, 50000, 0.02, `"fee": {"cost": 1e-5, "currency": "BTC"}`), 250 - 0.5,
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := witnessed(t, "ccxt")
			assert.JSONEq(t, `{"recorded": 2, "duplicates": 0}`, d.deliver("["+c.sell+","+c.buy+"]").Raw)
			assert.InDelta(t, 10000+c.pnl, d.equity(), 1e-6)
			assert.Equal(t, "[]", d.held(""))
		})
	}
	t.Run("a contract of no known size", func(t *testing.T) {
		_, reply := witnessed(t, "ccxt").offer(trade("1", "BTC/USDT:USDT", "buy", 5, 50000, 0, free))
		assert.Contains(t, reply.Get("detail").Str, "contractSize")
	})
}

func TestAlpacasActivitiesComeToTheRightMoney(t *testing.T) {
	d := witnessed(t, "alpaca")
	fill := func(id, symbol, side, quantity, price string) string {
		return fmt.Sprintf(`{"activity_type": "FILL", "id": "20260220::%s", "symbol": %q, "side": %q, "qty": %q, "price": %q, "transaction_time": "2026-02-20T15:00:0%[1]s.977Z", "type": "fill"},`,
			id, symbol, side, quantity, price)
	}
	body := "[" + fill("2", "CL", "buy", "10", "79") + fill("1", "CL", "sell_short", "10", "80") + fill("3", "KO260220P00060000", "sell", "1", "2") +
		fill("4", "BTC/USD", "buy", "0.1", "50000") + fill("5", "BTC/USD", "sell", "0.0999", "50000") + `
		{"activity_type": "CFEE", "id": "6", "date": "2026-02-20", "symbol": "BTCUSD", "qty": "-0.0001", "price": "50000", "net_amount": "0"},
		{"activity_type": "OPASN", "id": "7", "date": "2026-02-20", "symbol": "KO260220P00060000", "qty": "1", "net_amount": "0"},
		{"activity_type": "OPTRD", "id": "7", "date": "2026-02-20", "symbol": "KO", "qty": "100", "price": "60", "net_amount": "-6000"},
		{"activity_type": "DIV", "id": "8", "date": "2026-02-20", "symbol": "KO", "net_amount": "1.02"}]`
	assert.JSONEq(t, `[8, 1]`, d.deliver(body).Get("[recorded,notes.#]").Raw)
	assert.JSONEq(t, `[0, 8]`, d.deliver(body).Get("[recorded,duplicates]").Raw)
	assert.InDelta(t, 10000+10+200-5, d.equity(), 1e-9)
	assert.JSONEq(t, `[["KO", "long", 100]]`, d.held(""))
	status, _ := d.offer(`[{"activity_type": "SPLIT", "id": "9", "date": "2026-02-21", "symbol": "KO", "qty": "100"}]`)
	assert.Equal(t, http.StatusBadRequest, status)
}
