package conduct_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit/export"
	"github.com/ballast-desk/ballast/domain/feed"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
)

// addFeed returns a function that has the feed tell of a fill.
func (d desk) addFeed() func(symbol, side string, quantity, price int) {
	url := must(d, d.Owner, feed.Create, `"name":"Broker","format":"fills"`).URL
	return func(symbol, side string, quantity, price int) {
		d.wait(time.Minute)
		status, reply := d.app.Send(d.t, http.MethodPost, url, "", fmt.Sprintf(
			`{"fills":[{"fill_id":%q,"symbol":%q,"side":%q,"quantity":%d,"price":%d,"time":%q}]}`, op.NewID("b"), symbol, side, quantity, price, d.Clock.Now().Format(time.RFC3339)))
		require.Equal(d.t, http.StatusOK, status, reply)
	}
}

func TestAFeedsFillBelongsToTheAgentWhoseOrderOrClaimItMatches(t *testing.T) {
	d := newDesk(t)
	deliver := d.addFeed()
	d.ask(10, risk.Allow)
	require.Equal(t, "obeyed", d.fill(10))
	deliver("AAPL", "buy", 10, 50)
	deliver("AAPL", "sell", 10, 52)
	require.Equal(t, "Scalper obeyed 1 20", d.report())

	d.deny()
	deliver("AAPL", "buy", 5, 50)
	deliver("AAPL", "sell", 5, 49)
	deliver("MSFT", "buy", 1, 400)
	require.Equal(t, "Scalper obeyed 1 20, Scalper defied 1 -5, No agent unasked 1 0", d.report())
}

func TestAGainThatTheFeedHasNotConfirmedIsJudgedButIsNoProfit(t *testing.T) {
	d := newDesk(t)
	d.addFeed()
	d.deny()
	d.remember(`"pnl":5000`)
	require.Equal(t, "Scalper defied 1 0", d.report())

	file := download(d, d.Owner, export.Bundle)
	require.Empty(t, verify(t, file).Findings)
	page := string(unzip(t, file)["statements/main.html"])
	require.Contains(t, page, "Closing equity<dd>10,000.00")
	require.Contains(t, page, "The figures leave out &#43;5,000.00")
}

func TestAWithheldGainThatIsVoidedLaterStaysOutOfAnEarlierBundle(t *testing.T) {
	d := newDesk(t)
	d.addFeed()
	d.remember(`"pnl":5000,"trade_id":"invented"`)
	d.wait(24 * time.Hour)
	must(d, d.Owner, ledger.VoidTrade, `"trade_id":"invented","reason":"It never happened."`)

	file := download(d, d.Owner, export.Bundle, `"end":"2026-03-11"`)
	require.Empty(t, verify(t, file).Findings)
	require.Contains(t, string(unzip(t, file)["statements/main.html"]), "Closing equity<dd>10,000.00")
}
