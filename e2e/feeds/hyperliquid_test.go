package feeds

import (
	"cmp"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"

	"github.com/ballast-desk/ballast/e2e/apptest"
	"github.com/ballast-desk/ballast/testenv"
)

// exchange stands in for Hyperliquid. Its pages are short, so that they end within a millisecond.
type exchange struct {
	sync.Mutex
	fills, funding, positions string
	status, calls             int
}

const pageSize = 70

func (x *exchange) change(change func()) {
	x.Lock()
	defer x.Unlock()
	change()
}

func (x *exchange) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	x.Lock()
	defer x.Unlock()
	body, _ := io.ReadAll(r.Body)
	query := gjson.ParseBytes(body)
	all, paged := map[string]string{"userFillsByTime": x.fills, "userFunding": x.funding}[query.Get("type").Str]
	switch x.calls++; {
	case x.status != 0:
		w.WriteHeader(x.status)
	case !paged:
		_, _ = fmt.Fprintf(w, `{"assetPositions": [%s]}`, x.positions)
	default:
		items := gjson.Parse(all).Array()
		slices.SortStableFunc(items, func(a, b gjson.Result) int { return cmp.Compare(a.Get("time").Int(), b.Get("time").Int()) })
		var page []string
		for _, item := range items {
			if item.Get("time").Int() >= query.Get("startTime").Int() && len(page) < pageSize {
				page = append(page, item.Raw)
			}
		}
		_, _ = fmt.Fprintf(w, "[%s]", strings.Join(page, ","))
	}
}

// polling is not parallel, since a sweep polls every team's feeds.
func polling(t *testing.T, x *exchange) *desk {
	server := httptest.NewServer(x)
	t.Cleanup(server.Close)
	d := newDesk(t, func(o *apptest.Options) {
		o.Settings.HyperliquidURL, o.Logger = server.URL, slog.New(slog.DiscardHandler)
	})
	return d.addFeed(`"format": "hyperliquid", "address": "0xb7b6f3cea3f66bf525f5d8f965f6dbf6d9b017b2"`)
}

func (d *desk) sweep(after time.Duration) {
	d.wait(after)
	d.Sweep(d.t, "poll_feeds")
}

func (d *desk) revoke() { d.post("feeds/"+d.id+"/revoke", "") }

func TestARealHistoryEndsFlatAtTheExchangesOwnResultsAndFunding(t *testing.T) {
	d := polling(t, &exchange{fills: string(testenv.CorpusFile(t, "hyperliquid_user_fills.json")), funding: string(testenv.CorpusFile(t, "hyperliquid_user_funding.json"))})
	defer d.revoke()
	for range 2 {
		d.sweep(time.Minute)
		assert.JSONEq(t, `["working", 718]`, d.feed().Get("[status,recorded,failure]").Raw, "500 fills and 218 payments")
		assert.Equal(t, "[]", d.held(""))
		assert.InDelta(t, -152.586132+695.136103, d.equity()-10000, 1e-6, "the sums of closedPnl and of the funding")
	}
	d.assertRoom(500, "history is not today's")
}

func perpetual(coin, side string, size, price, before float64, at int64, more string) string {
	return fmt.Sprintf(`{"coin": %q, "side": %q, "sz": "%v", "px": "%v", "startPosition": "%v", "time": %d, "tid": %[6]d, "oid": 1%s}`, coin, side, size, price, before, at, more)
}

func TestRealFundingIsRealisedWithItsPositions(t *testing.T) {
	funding := testenv.CorpusFile(t, "hyperliquid_user_funding.json")
	var coins, fills []string
	for _, coin := range gjson.GetBytes(funding, "#.delta.coin").Array() {
		if !slices.Contains(coins, coin.Str) {
			coins = append(coins, coin.Str)
			fills = append(fills, perpetual(coin.Str, "B", 1, 10, 0, 1681900000000, ""), perpetual(coin.Str, "A", 1, 10, 1, 1683300000000, ""))
		}
	}
	d := polling(t, &exchange{fills: "[" + strings.Join(fills, ",") + "]", funding: string(funding)})
	defer d.revoke()
	for range 3 {
		d.sweep(time.Minute)
	}
	assert.InDelta(t, 695.136103, d.equity()-10000, 1e-9)
}

func TestPositionsFromBeforeTheHistoryHaveTheirOwnPrices(t *testing.T) {
	at := opening.Add(-time.Hour).UnixMilli()
	// 2 were bought at 1,900. With 2 more at 2,100 the mean is 2,000, so selling 1 at 2,200 makes 200.
	x := &exchange{
		fills: "[" + perpetual("ETH", "B", 2, 2100, 2, at, "") + "," + perpetual("ETH", "A", 1, 2200, 4, at+1, `, "closedPnl": "200", "fee": "3", "builderFee": "1", "feeToken": "USDC"`) +
			"," + perpetual("@107", "B", 1, 20, 0, at+2, "") + "]",
		positions: `{"position": {"coin": "kPEPE", "szi": "-1000", "entryPx": "0.01", "positionValue": "12"}}`,
	}
	d := polling(t, x)
	defer d.revoke()
	d.sweep(0)
	assert.InDelta(t, 10000+300-3, d.equity(), 1e-9, "first in, first out")
	assert.JSONEq(t, `[["KPEPEUSDC.P", "short", 1000], ["ETHUSDC.P", "long", 3]]`, d.held(""))
	assert.InDelta(t, -2, d.get("positions").Get("positions.0.unrealized_pnl").Num, 1e-9)
	assert.Contains(t, d.feed().Get("note").Str, "spot")

	x.change(func() { x.fills = "[" + perpetual("ETH", "A", 1, 2200, 9, d.now().UnixMilli(), "") + "]" })
	d.sweep(time.Minute)
	assert.Contains(t, d.feed().Get("kept.0.cause").Str, "some fills of ETH")
	d.assertBlind(true)
}

func TestFundingReachesAnEarlierPositionBackToWhenItsCoinWasFlat(t *testing.T) {
	at := func(hours int) int64 { return opening.Add(time.Duration(hours-48) * time.Hour).UnixMilli() }
	paid := func(coin string, hours, usdc int) string {
		return fmt.Sprintf(`{"time": %d, "delta": {"coin": %q, "usdc": "%d"}}`, at(hours), coin, usdc)
	}
	x := &exchange{
		fills: "[" + perpetual("BTC", "B", 1, 100, 0, at(0), "") + "," + perpetual("BTC", "A", 1, 100, 1, at(1), "") + "," + perpetual("ETH", "A", 1, 100, 1, at(9), "") + "]",
		// The first was an earlier position's, and so was the second, since the history finds BTC flat.
		funding:   "[" + strings.Join([]string{paid("ETH", -90, 1000), paid("BTC", -1, 2000), paid("ETH", -30, 1), paid("ETH", -6, 2), paid("ETH", 3, 4), paid("SOL", 3, 8)}, ",") + "]",
		positions: `{"position": {"coin": "SOL", "szi": "1", "entryPx": "100", "positionValue": "100"}}`,
	}
	d := polling(t, x)
	defer d.revoke()
	d.sweep(0)
	assert.InDelta(t, 10007, d.equity(), 1e-9)
	x.change(func() { x.fills, x.positions = "["+perpetual("SOL", "A", 1, 100, 1, d.now().UnixMilli(), "")+"]", "" })
	d.sweep(time.Minute)
	assert.InDelta(t, 10015, d.equity(), 1e-9)
}

func TestHyperliquidsFileAndItsFeedCountOnce(t *testing.T) {
	at := opening.Add(-time.Hour).UnixMilli()
	fills := "[" + perpetual("ETH", "A", 1, 2100, 2, at+9000, `, "dir": "Close Long", "closedPnl": "100", "fee": "0"`) + "," +
		perpetual("ETH", "B", 2, 2000, 0, at, `, "dir": "Open Long", "closedPnl": "0", "fee": "0"`) + "]"
	d := polling(t, &exchange{fills: fills})
	defer d.revoke()
	d.sweep(0)
	d.post("imports", fills)
	assert.InDelta(t, 10100, d.equity(), 1e-9)
	assert.JSONEq(t, `[["ETHUSDC.P", "long", 1]]`, d.held(""))
}

func TestAnAccountThatCannotBePolledBacksOffAndThenStopsNewRisk(t *testing.T) {
	x := &exchange{}
	d := polling(t, x)
	defer d.revoke()
	d.sweep(0)
	x.change(func() { x.status, x.calls = http.StatusTooManyRequests, 0 })
	for range 22 {
		d.sweep(15 * time.Second)
	}
	x.change(func() { assert.Equal(t, 4, x.calls, "after 30, 60, 120 and 240 seconds") })
	assert.Equal(t, "Hyperliquid answered 429", d.feed().Get("failure").Str)
	d.assertBlind(true)
	x.change(func() { x.status = 0 })
	assert.Equal(t, "working", d.post("feeds/"+d.id+"/replay", "").Get("feed.status").Str)
	d.assertBlind(false)
}

func TestOfflineThereIsNoHyperliquid(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	status, reply := d.try(d.Bearer, http.MethodPost, "feeds", `{"name": "Perps", "format": "hyperliquid", "address": "0xb7b6f3cea3f66bf525f5d8f965f6dbf6d9b017b2"}`)
	assert.Equal(t, http.StatusConflict, status)
	assert.Contains(t, reply.Get("detail").Str, "--hyperliquid-url")
}
