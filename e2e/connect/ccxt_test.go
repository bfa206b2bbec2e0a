package connect_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/ballast-desk/ballast/domain/risk/order"
	"github.com/ballast-desk/ballast/e2e/harness"
	"github.com/ballast-desk/ballast/testenv"
)

// standInBinance answers in Binance's own shapes. Its two markets number their trades alike.
func standInBinance(t *testing.T) string {
	t.Helper()
	const market = `{"symbols":[{"symbol":"%sUSDT","status":"TRADING","baseAsset":%[1]q,"quoteAsset":"USDT","filters":[]%s}]}`
	at := time.Now().Add(-time.Hour).UnixMilli()
	replies := map[string]string{
		"/api/v3/exchangeInfo":  fmt.Sprintf(market, "ETH", `,"isSpotTradingAllowed":true`),
		"/fapi/v1/exchangeInfo": fmt.Sprintf(market, "BTC", `,"marginAsset":"USDT","contractType":"PERPETUAL","deliveryDate":4133404800000`),
		"/api/v3/myTrades": fmt.Sprintf(`[
			{"symbol":"ETHUSDT","id":1,"orderId":11,"price":"2000","qty":"1","quoteQty":"2000","commission":"0.001","commissionAsset":"ETH","time":%d,"isBuyer":true,"isMaker":false},
			{"symbol":"ETHUSDT","id":2,"orderId":12,"price":"2100","qty":"0.999","quoteQty":"2097.9","commission":"2.1","commissionAsset":"USDT","time":%d,"isBuyer":false,"isMaker":true}]`, at, at+1000),
		"/fapi/v1/userTrades": fmt.Sprintf(`[
			{"symbol":"BTCUSDT","id":1,"orderId":11,"side":"SELL","positionSide":"BOTH","price":"60000","qty":"0.03","quoteQty":"1800","commission":"0.9","commissionAsset":"USDT","marginAsset":"USDT","time":%d,"buyer":false,"maker":false},
			{"symbol":"BTCUSDT","id":2,"orderId":12,"side":"BUY","positionSide":"BOTH","price":"61000","qty":"0.01","quoteQty":"610","commission":"0.3","commissionAsset":"USDT","marginAsset":"USDT","time":%d,"buyer":true,"maker":false}]`, at, at+1000),
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Contains(t, replies, r.URL.Path)
		if r.URL.Query().Has("endTime") {
			_, _ = io.WriteString(w, "[]") // no page comes before the first
			return
		}
		_, _ = io.WriteString(w, replies[r.URL.Path])
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestCcxtsTradesArePostedUnchanged(t *testing.T) {
	modules, folder := testenv.NodeModules.Require(t), t.TempDir()
	g := newGuarded(t)
	// Node looks for packages beside the script.
	script, err := os.ReadFile("../clients/ccxt.mjs")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(folder, "ccxt.mjs"), script, 0o600))
	require.NoError(t, os.Symlink(modules, filepath.Join(folder, "node_modules")))

	exchange, address := standInBinance(t), g.newFeed("ccxt")
	for _, recordedAndDuplicates := range []string{"[4,0]", "[0,4]"} {
		output, err := harness.Command("node", nil, filepath.Join(folder, "ccxt.mjs"), exchange, address, "ETH/USDT", "BTC/USDT:USDT").CombinedOutput()
		require.NoError(t, err, "%s", output)
		assert.Equal(t, recordedAndDuplicates, gjson.GetBytes(output, "[recorded,duplicates]").Raw)
		assert.Equal(t, "short 0.02 BTCUSDT.P at 60000", g.held())
		// Spot paid 2,000 and got 2,095.80. A third of the short lost 10, and 0.30 of fees each way.
		assert.Equal(t, "10085.2", asOwner(g, order.GetRoom, "{}").Equity.String())
	}
}
