package connect_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"github.com/ballast-desk/ballast/console/consoletest"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/feed"
	"github.com/ballast-desk/ballast/domain/risk/order"
	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/e2e/harness"
	"github.com/ballast-desk/ballast/testenv"
)

// saveScript makes a feed, and saves the script that its page shows, reading from yesterday and with each of some texts replaced.
func (g *guarded) saveScript(format, path string, pairs ...string) {
	g.t.Helper()
	pairs = append(pairs, "YOUR_FEED_ADDRESS", g.newFeed(format))
	address := fmt.Sprintf("%s/t/%s/connect/feed?feed_id=%s", g.server.URL, g.owner.TeamSlug, asOwner(g, feed.List, "{}").Feeds[0].ID)
	page, err := html.Parse(strings.NewReader(e2e.Fetch(g.t, http.MethodGet, address, "", "Cookie", web.SessionCookie+"="+g.session).Body))
	require.NoError(g.t, err)
	blocks := consoletest.Find(page, "pre")
	require.Len(g.t, blocks, 1)
	script := regexp.MustCompile(`\d{4}-[\d-]+T[\d:]+Z`).ReplaceAllString(consoletest.RawText(blocks[0]), time.Now().UTC().AddDate(0, 0, -1).Format(time.RFC3339))
	for i := 0; i < len(pairs); i += 2 {
		// A script that has changed must not reach the real broker.
		require.Contains(g.t, script, pairs[i])
		script = strings.ReplaceAll(script, pairs[i], pairs[i+1])
	}
	require.NoError(g.t, os.WriteFile(path, []byte(script), 0o600))
}

func TestThePagesCcxtScriptDeliversAnAccountsTrades(t *testing.T) {
	modules, folder := testenv.NodeModules.Require(t), t.TempDir()
	g, script := newGuarded(t), filepath.Join(folder, "feed.mjs")
	require.NoError(t, os.Symlink(modules, filepath.Join(folder, "node_modules")))
	g.saveScript("ccxt", script, "await exchange.sleep(30_000);", "break;", `const symbols = ["BTC/USDT"];`, `const symbols = ["ETH/USDT", "BTC/USDT:USDT"];
		Object.assign(exchange.options, { fetchCurrencies: false, fetchMargins: false, fetchMarkets: { types: ["spot", "linear"] } });
		for (const [api, address] of Object.entries(exchange.urls.api)) exchange.urls.api[api] = "`+standInBinance(t)+`" + new URL(address).pathname;`)
	output, err := harness.Command("node", []string{"API_KEY=stand-in", "API_SECRET=stand-in"}, script).CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Empty(t, string(output))
	assert.Equal(t, "short 0.02 BTCUSDT.P at 60000", g.held())
	assert.Equal(t, "10085.2", asOwner(g, order.GetRoom, "{}").Equity.String())
}

func TestThePagesAlpacaScriptPagesAndOutlastsACutReply(t *testing.T) {
	testenv.Python.Require(t)
	g, script, at := newGuarded(t), filepath.Join(t.TempDir(), "feed.py"), time.Now().Add(-time.Hour).Format(time.RFC3339)
	alpaca := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "stand-in", r.Header.Get("APCA-API-SECRET-KEY"))
		if g.calls.Add(1) == 2 {
			w.Header().Set("Content-Length", "1000000")
		}
		last, _ := strconv.Atoi(r.URL.Query().Get("page_token"))
		var page []string
		for id := last + 1; id <= min(last+100, 130); id++ {
			page = append(page, fmt.Sprintf(`{"activity_type":"FILL","id":"%d","symbol":"KO","side":"buy","qty":"1","price":"50","transaction_time":%q}`, id, at))
		}
		_, _ = fmt.Fprintf(w, "[%s]", strings.Join(page, ","))
	}))
	t.Cleanup(alpaca.Close)
	g.saveScript("alpaca", script, "https://api.alpaca.markets", alpaca.URL, "\nwhile True:", "\nfor _ in range(2):", "time.sleep(30)", "pass")
	output, err := harness.Command("python3", []string{"APCA_API_KEY_ID=stand-in", "APCA_API_SECRET_KEY=stand-in"}, script).CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Contains(t, string(output), "IncompleteRead")
	assert.Equal(t, "long 130 KO at 50", g.held())
}
