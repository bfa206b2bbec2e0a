package e2e

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/e2e/harness"
	"github.com/ballast-desk/ballast/infra/binance/binancetest"
)

const threeBars = "1735686000000,1,3,1,2,5\n1735689600000000,2,3,1,2,5\n1735696800000000,2,4,1,3,5\n"

// postBars sends a file as curl would, and returns the reply's members as text.
func postBars(t *testing.T, client harness.Client, query, file string) map[string]json.RawMessage {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, client.URL+"/api/v1/teams/"+client.Team+"/bars?"+query, strings.NewReader(file))
	require.NoError(t, err)
	response, err := client.HTTP().Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	var reply map[string]json.RawMessage
	require.NoError(t, json.NewDecoder(response.Body).Decode(&reply))
	require.Equal(t, http.StatusOK, response.StatusCode, "%s", reply)
	return reply
}

func TestBarsPostedOverRESTAreListedChartedAndDeleted(t *testing.T) {
	owner := newTeam(t, shared)
	reply := postBars(t, owner.Client, "symbol=BTCUSDT&timeframe=1h&filename=bars.csv", threeBars)
	for member, want := range map[string]string{"bars_count": "3", "start_date": `"2024-12-31T23:00:00Z"`, "end_date": `"2025-01-01T02:00:00Z"`, "gaps": "1"} {
		assert.Equal(t, want, string(reply[member]))
	}
	assert.Contains(t, string(reply["warnings"]), "1 gap")

	assert.Len(t, rest[market.Candles](t, owner.Client, http.MethodGet, "bars/candles?symbol=btcusdt&start=2025-01-01", nil).Candles, 2)
	listed := rest[market.Listing](t, owner.Client, http.MethodGet, "bars", nil).Series
	require.Len(t, listed, 1)
	rest[harness.None](t, owner.Client, http.MethodDelete, "bars/"+listed[0].SeriesID, nil)
	problem := refusal(t, owner.Client, http.MethodGet, "bars/candles?symbol=BTCUSDT", nil)
	assert.Equal(t, http.StatusServiceUnavailable, problem.Status)
	assert.Contains(t, problem.Detail, "ballast bars FILE")
}

func TestTheBarsCommandStoresAFileOrSaysWhyNot(t *testing.T) {
	w := newWorkspace(t, newAgent(t, newTeam(t, shared)).Client, map[string]string{
		"ETHUSDT-1h-2025.csv": threeBars + "1735700400000,2,3\n", "swapped.csv": "1735686000000,2,1,3,2,5\n1735689600000,2,1,3,2,5\n",
	})
	assert.Regexp(t, `(?s)Stored ETHUSDT 1h: 3 new.*Skipped line 4: the low is blank`, w.run(0, "bars", "ETHUSDT-1h-2025.csv"))
	assert.Contains(t, w.run(0, "bars", "ETHUSDT-1h-2025.csv", "--json"), `"new": 0`)
	assert.Contains(t, w.run(2, "bars", "swapped.csv", "--symbol", "X"), "swapped columns")
}

func TestAnAgentFetchesUploadedRealBarsWithNoNetwork(t *testing.T) {
	agent := newAgent(t, newTeam(t, shared))
	postBars(t, agent.Client, "symbol=BTCUSDT&timeframe=1h", string(corpusFile(t, "btcusdt_1h_2020_2025.csv")))
	fetched := call[market.Fetched](t, connect(t, agent.Client), "evolution_fetch_market_data", market.FetchInput{Symbol: "BTCUSDT"})
	assert.Equal(t, 90*24, fetched.BarsCount)
	assert.Equal(t, time.Date(2025, 9, 11, 14, 0, 0, 0, time.UTC), fetched.EndDate)
}

func TestOfflineStillUsesTheBinanceThatIsNamed(t *testing.T) {
	exchange := binancetest.New(t, time.Now)
	exchange.List("BTCUSDT", "4h", time.Now().Truncate(24*time.Hour).AddDate(0, 0, -200), time.Now().AddDate(0, 0, 1))
	server := serve(t, harness.Options{Flags: []string{"--binance-url", exchange.URL}})
	in := market.FetchInput{Symbol: "BTCUSDT", Window: market.Window{Timeframe: "4h", Days: 180}}
	fetched := call[market.Fetched](t, connect(t, newAgent(t, newTeam(t, server)).Client), "evolution_fetch_market_data", in)
	assert.Equal(t, market.Binance, fetched.Source)
	assert.Equal(t, 180*6, fetched.BarsCount)
}

func exerciseBars(t *testing.T, c *strictClient) {
	postBars(t, c.client, "symbol=BTCUSDT", threeBars)
	fetched := strictCall[market.Fetched](c, "evolution_fetch_market_data", market.FetchInput{Symbol: "BTCUSDT"})
	require.Equal(t, 3, fetched.BarsCount)
}
