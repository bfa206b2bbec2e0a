package research

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/e2e/harness"
	"github.com/ballast-desk/ballast/infra/binance/binancetest"
	"github.com/ballast-desk/ballast/testenv"
)

func TestBarsPostedOverRESTAreListedChartedAndDeleted(t *testing.T) {
	owner := e2e.NewTeam(t, e2e.Shared)
	reply := e2e.PostBars(t, owner.Client, "symbol=BTCUSDT&timeframe=1h&filename=bars.csv", e2e.ThreeBars)
	for member, want := range map[string]string{"bars_count": "3", "start_date": `"2024-12-31T23:00:00Z"`, "end_date": `"2025-01-01T02:00:00Z"`, "gaps": "1"} {
		assert.Equal(t, want, string(reply[member]))
	}
	assert.Contains(t, string(reply["warnings"]), "1 gap")

	assert.Len(t, e2e.REST[market.Candles](t, owner.Client, http.MethodGet, "bars/candles?symbol=btcusdt&start=2025-01-01", nil).Candles, 2)
	listed := e2e.REST[market.Listing](t, owner.Client, http.MethodGet, "bars", nil).Series
	require.Len(t, listed, 1)
	e2e.REST[harness.None](t, owner.Client, http.MethodDelete, "bars/"+listed[0].SeriesID, nil)
	problem := e2e.Refusal(t, owner.Client, http.MethodGet, "bars/candles?symbol=BTCUSDT", nil)
	assert.Equal(t, http.StatusServiceUnavailable, problem.Status)
	assert.Contains(t, problem.Detail, "upload_bars")
}

func TestTheBarsCommandStoresAFileOrSaysWhyNot(t *testing.T) {
	w := e2e.NewShellWith(t, e2e.NewAgent(t, e2e.NewTeam(t, e2e.Shared)).Client, map[string]string{
		"ETHUSDT-1h-2025.csv": e2e.ThreeBars + "1735700400000,2,3\n", "swapped.csv": "1735686000000,2,1,3,2,5\n1735689600000,2,1,3,2,5\n",
	})
	assert.Regexp(t, `(?s)Stored ETHUSDT 1h: 3 new.*Skipped line 4: the low is blank`, w.Exits(0, "bars", "ETHUSDT-1h-2025.csv"))
	assert.Contains(t, w.Exits(0, "bars", "ETHUSDT-1h-2025.csv", "--json"), `"new": 0`)
	assert.Contains(t, w.Exits(2, "bars", "swapped.csv", "--symbol", "X"), "swapped columns")
}

func TestAnAgentFetchesUploadedRealBarsWithNoNetwork(t *testing.T) {
	agent := e2e.NewAgent(t, e2e.NewTeam(t, e2e.Shared))
	e2e.PostBars(t, agent.Client, "symbol=BTCUSDT&timeframe=1h", string(testenv.CorpusFile(t, "btcusdt_1h_2020_2025.csv")))
	fetched := e2e.Call[market.Fetched](t, e2e.Connect(t, agent.Client), "evolution_fetch_market_data", market.FetchInput{Symbol: "BTCUSDT"})
	assert.Equal(t, 90*24, fetched.BarsCount)
	assert.Equal(t, time.Date(2025, 9, 11, 14, 0, 0, 0, time.UTC), fetched.EndDate)
}

func TestOfflineStillUsesTheBinanceThatIsNamed(t *testing.T) {
	exchange := binancetest.New(t, time.Now)
	exchange.List("BTCUSDT", "4h", time.Now().Truncate(24*time.Hour).AddDate(0, 0, -200), time.Now().AddDate(0, 0, 1))
	server := e2e.Serve(t, harness.Options{Flags: []string{"--binance-url", exchange.URL}})
	in := market.FetchInput{Symbol: "BTCUSDT", Window: market.Window{Timeframe: "4h", Days: 180}}
	fetched := e2e.Call[market.Fetched](t, e2e.Connect(t, e2e.NewAgent(t, e2e.NewTeam(t, server)).Client), "evolution_fetch_market_data", in)
	assert.Equal(t, market.Binance, fetched.Source)
	assert.Equal(t, 180*6, fetched.BarsCount)
}
