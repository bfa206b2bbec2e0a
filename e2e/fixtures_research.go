package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/lab"
	"github.com/ballast-desk/ballast/domain/lab/synthetic"
	"github.com/ballast-desk/ballast/e2e/harness"
)

// ThreeBars is a file in Binance's layout, with a gap of one hour.
const ThreeBars = "1735686000000,1,3,1,2,5\n1735689600000000,2,3,1,2,5\n1735696800000000,2,4,1,3,5\n"

// PostBars sends a file as curl would, and returns the reply's members as text.
func PostBars(t *testing.T, client harness.Client, query, file string) map[string]json.RawMessage {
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

// PlantedBars is a CSV of 200 days whose price drifts up from 13:00 to 16:00.
func PlantedBars() string {
	series := synthetic.Market{Drift: synthetic.InHours(0.004, 13, 14, 15)}.Bars(1, 200*24)
	var file strings.Builder
	file.WriteString("time,open,high,low,close,volume\n")
	for i := range series.Len() {
		bar := series.At(i)
		fmt.Fprintf(&file, "%d,%.4f,%.4f,%.4f,%.4f,%.0f\n", bar.Time.Unix(), bar.Open, bar.High, bar.Low, bar.Close, bar.Volume)
	}
	return file.String()
}

// AfterHour is a pattern that enters at the hour.
func AfterHour(hour int) string {
	return fmt.Sprintf(`{"name": "After %d", "entry_condition": {"direction": "long", "conditions": [{"field": "hour_utc", "op": "eq", "value": %[1]d}]},
		"exit_condition": {"max_holding_bars": 3}}`, hour)
}

// Evolving is the input of an evolution run of the given size.
func Evolving(symbol string, days, generations, population int) lab.EvolveInput {
	in := lab.EvolveInput{Generations: generations, Population: population}
	in.Symbol, in.Days, in.Seed = symbol, days, new(int64(1))
	return in
}

// InventedReturns is a file of daily returns with a standard deviation of 1%.
func InventedReturns(seed uint64, days int, mean float64) string {
	random := rand.New(rand.NewPCG(seed, 0))
	var file strings.Builder
	file.WriteString("date,return\n")
	for day := range days {
		fmt.Fprintf(&file, "%s,%.6f\n", time.Date(2019, 1, 1+day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly), mean+0.01*random.NormFloat64())
	}
	return file.String()
}

// CostlyQuantConnectLog wins 40 times before fees, and never after them.
func CostlyQuantConnectLog() string {
	var file strings.Builder
	file.WriteString("Entry Time,Symbols,Exit Time,Direction,Entry Price,Exit Price,Quantity,P&L,Fees,Drawdown,IsWin,Order Ids\n")
	for i := range 41 {
		day, outcome := time.Date(2024, 1, 1+2*i, 0, 0, 0, 0, time.UTC).Format(time.DateOnly), `106,1,6,10,0,1`
		if i == 40 {
			outcome = `90,100,"-1,000",10,0,0`
		}
		fmt.Fprintf(&file, "%[1]sT14:31:00Z,SPY,%[1]sT20:00:00Z,Buy,100,%s,\"%d,%d\"\n", day, outcome, 2*i+1, 2*i+2)
	}
	return file.String()
}
