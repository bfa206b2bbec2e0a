package research

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/ballast-desk/ballast/api/cli"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/validation"
	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/e2e/harness"
	"github.com/ballast-desk/ballast/testenv"
)

func savedAs(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func uploadToValidate(t *testing.T, client harness.Client, in validation.FileInput) validation.Result {
	t.Helper()
	result, err := cli.Call(t.Context(), cli.Target{Server: client.URL, Team: client.Team, Token: client.Token}, validation.ValidateFile, in)
	require.NoError(t, err)
	return result
}

func refusedValidation(t *testing.T, session *harness.Session, in validation.StrategyInput) *harness.ToolError {
	t.Helper()
	_, err := harness.Call[harness.None](t.Context(), session, "validate_strategy", in)
	var refused *harness.ToolError
	require.ErrorAs(t, err, &refused)
	return refused
}

func TestAQuantConnectLogIsJudgedNetOfFees(t *testing.T) {
	session := e2e.Connect(t, e2e.NewAgent(t, e2e.NewTeam(t, e2e.Shared)).Client)
	result := e2e.Call[validation.Result](t, session, "validate_strategy", validation.StrategyInput{CSV: e2e.CostlyQuantConnectLog()})
	assert.Equal(t, "quantconnect", result.Format)
	assert.Equal(t, 41, result.Stats.TotalTrades)
	assert.Equal(t, "-1170", result.Stats.TotalPnL.String())
	assert.Zero(t, result.Stats.Wins)
	assert.Equal(t, 81, result.Stats.DailyObservations)
	assert.Equal(t, validation.Fail, result.Verdict)
}

func TestAColumnOfMoneyIsRefusedAsReturnsAndTakenAsPnL(t *testing.T) {
	session := e2e.Connect(t, e2e.NewAgent(t, e2e.NewTeam(t, e2e.Shared)).Client)
	in := validation.StrategyInput{CSV: "date,return\n2025-03-03,120.50\n2025-03-03,-20\n2025-03-06,-45.25\n"}
	assert.Equal(t, "invalid_argument", refusedValidation(t, session, in).Code)
	in.Values = validation.Amounts
	result := e2e.Call[validation.Result](t, session, "validate_strategy", in)
	assert.Equal(t, "55.25", result.Stats.TotalPnL.String())
	assert.Equal(t, 4, result.Stats.DailyObservations)
}

func TestCurrencyChoosesAmongALogsTrades(t *testing.T) {
	session := e2e.Connect(t, e2e.NewAgent(t, e2e.NewTeam(t, e2e.Shared)).Client)
	in := validation.StrategyInput{CSV: "symbol,side,quantity,entry time,exit time,entry price,exit price,net pnl,currency\n" +
		"IBM,long,1,2025-03-13 10:00,2025-03-13 11:00,10,12,2,USD\nSAP,long,1,2025-03-14 10:00,2025-03-14 11:00,10,40,30,EUR\n"}
	assert.Equal(t, "rows", refusedValidation(t, session, in).Field)
	in.Currency = "usd"
	assert.Equal(t, "2", e2e.Call[validation.Result](t, session, "validate_strategy", in).Stats.TotalPnL.String())
	in.Currency = "eur"
	assert.Equal(t, "30", e2e.Call[validation.Result](t, session, "validate_strategy", in).Stats.TotalPnL.String())
	in.Currency = "GBP"
	assert.Equal(t, "currency", refusedValidation(t, session, in).Field)
}

func TestABooksTradesAreJudgedByTheirBestEvidence(t *testing.T) {
	session := e2e.Connect(t, e2e.NewAgent(t, e2e.NewTeam(t, e2e.Shared)).Client)
	name := e2e.PlainTrade(1).StrategyName
	in := validation.StrategyInput{Options: validation.Options{StrategyName: name}}
	for _, c := range []struct {
		provenance ledger.Provenance
		pnl        int64
	}{{ledger.Mock, 1}, {ledger.Backtest, 20}, {ledger.Live, 300}} {
		trade := e2e.PlainTrade(c.pnl)
		trade.Provenance = c.provenance
		e2e.Call[harness.None](t, session, "remember_trade", trade)
		if c.provenance == ledger.Mock {
			assert.Equal(t, "not_found", refusedValidation(t, session, in).Code, "mock trades are never evidence")
			continue
		}
		result := e2e.Call[validation.Result](t, session, "validate_strategy", in)
		assert.Equal(t, c.provenance, result.Provenance)
		assert.Equal(t, c.pnl, result.Stats.TotalPnL.IntPart())
	}
	in.Provenance = ledger.Backtest
	assert.Equal(t, "20", e2e.Call[validation.Result](t, session, "validate_strategy", in).Stats.TotalPnL.String())
	assert.Equal(t, "not_found", refusedValidation(t, e2e.Connect(t, e2e.NewAgent(t, e2e.NewTeam(t, e2e.Shared)).Client), in).Code, "another team has none")
}

func TestOnlyTheBridgeOpensAPath(t *testing.T) {
	agent := e2e.NewAgent(t, e2e.NewTeam(t, e2e.Shared))
	direct, plain := e2e.Connect(t, agent.Client), e2e.InventedReturns(1, 900, 0.002)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	require.NoError(t, err)
	in := validation.StrategyInput{FilePath: savedAs(t, "wide.csv", wide), BenchmarkPath: savedAs(t, "market.csv", e2e.InventedReturns(2, 900, 0))}
	assert.Contains(t, refusedValidation(t, direct, in).Message, "The server opens no path")

	bridged, err := e2e.Binary.Bridge(t.Context(), agent.Client)
	require.NoError(t, err)
	defer bridged.Close()
	want := e2e.Call[validation.Result](t, direct, "validate_strategy", validation.StrategyInput{CSV: plain, BenchmarkCSV: e2e.InventedReturns(2, 900, 0)})
	assert.Equal(t, want, e2e.Call[validation.Result](t, bridged, "validate_strategy", in))

	disguised := filepath.Join(t.TempDir(), "returns.csv")
	require.NoError(t, os.Symlink(savedAs(t, "notes", plain), disguised))
	for path, says := range map[string]string{
		filepath.Join(t.TempDir(), "gone.csv"): "there is no file", t.TempDir(): "is not a data file",
		disguised: "is not a data file", savedAs(t, "empty.csv", ""): "is empty",
	} {
		refused := refusedValidation(t, bridged, validation.StrategyInput{FilePath: path})
		assert.Equal(t, "file_path", refused.Field)
		assert.Contains(t, refused.Message, says)
	}
}

func TestTheValidateCommandExitsWithItsFinding(t *testing.T) {
	agent := e2e.NewAgent(t, e2e.NewTeam(t, e2e.Shared))
	run := func(args ...string) (string, int) {
		command := e2e.Binary.Command([]string{"BALLAST_URL=" + agent.URL, "BALLAST_TOKEN=" + agent.Token}, append([]string{"validate"}, args...)...)
		output, _ := command.CombinedOutput() // the status is checked
		return string(output), command.ProcessState.ExitCode()
	}
	good := savedAs(t, "good.csv", e2e.InventedReturns(1, 900, 0.002))
	output, status := run(good, "--json", "--benchmark", savedAs(t, "market.csv", e2e.InventedReturns(2, 900, 0)))
	require.Zero(t, status, output)
	var result validation.Result
	require.NoError(t, json.Unmarshal([]byte(output), &result))
	assert.Equal(t, validation.ByBenchmark, result.Tests.Regime.Basis)

	output, status = run(savedAs(t, "trades.csv", e2e.CostlyQuantConnectLog()))
	assert.Equal(t, 1, status)
	assert.Regexp(t, `(?s)^FAIL\n.*Net P&L +-1170 USD.*not financial advice`, output)

	output, status = run(savedAs(t, "prices.csv", "101\n102\n"))
	assert.Equal(t, 2, status)
	assert.Contains(t, output, "cannot be fractional returns")
}

func TestTheScipyVectorsHoldThroughTheServer(t *testing.T) {
	document, err := os.ReadFile("../../domain/stats/testdata/sharpe.json")
	require.NoError(t, err)
	var vectors struct {
		Series []struct {
			Returns        []json.Number
			PeriodsPerYear float64 `json:"periods_per_year"`
			SharpeAnnual   float64 `json:"sharpe_annual"`
			DSR            map[int]struct{ DSR float64 }
		}
	}
	require.NoError(t, json.Unmarshal(document, &vectors))
	require.NotEmpty(t, vectors.Series)
	owner := e2e.NewTeam(t, e2e.Shared)
	for _, v := range vectors.Series {
		var file []byte
		for _, r := range v.Returns {
			file = fmt.Appendln(file, r)
		}
		for trials, want := range v.DSR {
			result := uploadToValidate(t, owner.Client, validation.FileInput{File: file, Options: validation.Options{NumStrategies: trials, PeriodsPerYear: v.PeriodsPerYear}})
			assert.InDelta(t, want.DSR, *result.Tests.DSR.DSR, 1e-9)
			assert.InDelta(t, v.SharpeAnnual, *result.Stats.SharpeAnnual, 1e-9)
		}
	}
}

// The expected figures are those of the corpus's manifest, which were computed with Python.
func TestRealReturnsGiveTheirKnownFigures(t *testing.T) {
	spy, owner := testenv.CorpusFile(t, "returns_spy_1993_2018.csv"), e2e.NewTeam(t, e2e.Shared)
	got := uploadToValidate(t, owner.Client, validation.FileInput{File: spy}).Stats
	assert.Equal(t, 6357, got.Observations)
	assert.Equal(t, 59, got.Observations-got.PositiveDays-got.NegativeDays)
	assert.Equal(t, []string{"1993-02-01", "2018-04-27"}, []string{*got.FirstDate, *got.LastDate})
	assert.InDeltaSlice(t, []float64{5.930646, 0.509173, 0.553316, 0.079765}, []float64{got.TotalReturn, *got.SharpeAnnual, got.MaxDrawdown, *got.CAGR}, 1e-6)
	assert.InDeltaSlice(t, []float64{0.0717, 14.0313, -0.0984, 0.1452}, []float64{*got.Skew, *got.Kurtosis, got.MinReturn, got.MaxReturn}, 1e-4)

	hourly := uploadToValidate(t, owner.Client, validation.FileInput{File: testenv.CorpusFile(t, "btcusdt_1h_2020_2025.csv")}).Stats
	assert.Equal(t, 43775, hourly.Observations)
	assert.InDelta(t, 8760, hourly.PeriodsPerYear, 0)

	in := validation.StrategyInput{CSV: string(testenv.CorpusFile(t, "goog_daily_2004_2018.csv")), BenchmarkCSV: string(spy)}
	regimes := e2e.Call[validation.Result](t, e2e.Connect(t, owner.Client), "validate_strategy", in).Tests.Regime.Regimes
	for _, name := range []string{"bull", "bear", "range", "crisis"} {
		assert.Greater(t, regimes[name].Observations, 100, name)
	}
}

func TestRealStatementsGiveTheirKnownTotals(t *testing.T) {
	owner := e2e.NewTeam(t, e2e.Shared)
	for name, want := range map[string]struct {
		trades, wins int
		net          float64
	}{
		"tradingview_futures.csv": {294, 108, 7662.5}, "mt5_history_en.html": {658, 364, -50.84}, "mt5_tester_2MAAOS.xlsx": {206, 144, 1151871.33},
		"freqtrade_spot.json": {26, 1, -3.584288}, "tradovate_performance.csv": {10, 3, -50},
	} {
		got := uploadToValidate(t, owner.Client, validation.FileInput{File: testenv.CorpusFile(t, name)}).Stats
		require.NotNil(t, got.TradeStats, name)
		assert.Equal(t, []int{want.trades, want.wins}, []int{got.TotalTrades, got.Wins}, name)
		assert.InDelta(t, want.net, got.TotalPnL.InexactFloat64(), 1e-6, name)
	}
}

func TestAPersonValidatesAFileInTheBrowser(t *testing.T) {
	b, owner := e2e.NewTab(t), e2e.NewTeam(t, e2e.Shared)
	b.SignIn(owner)
	b.Open(owner.URL + "/t/" + owner.Team + "/validate")
	b.Inspect("validate-empty")
	b.Press("Validate a file")
	b.Inspect("validate-file")
	e2e.InTab(b, chromedp.SetUploadFiles(`//*[@name="file"]`, []string{savedAs(t, "momentum.csv", e2e.InventedReturns(1, 1500, 0.001))}))
	e2e.InTab(b, chromedp.SetUploadFiles(`//*[@name="benchmark_csv"]`, []string{savedAs(t, "market.csv", e2e.InventedReturns(2, 1500, 0))}))
	sendFile(b, "Validate")
	for _, shown := range []string{"momentum.csv", "hard to explain by luck", "the benchmark's state"} {
		assert.Contains(t, b.Text("//main"), shown)
	}
	b.Inspect("validate-returns")

	b.Press("A file")
	e2e.InTab(b, chromedp.SetUploadFiles(`//*[@name="file"]`, []string{savedAs(t, "trades.csv", e2e.CostlyQuantConnectLog())}))
	sendFile(b, "Validate")
	assert.Contains(t, b.Text("//main"), "-1,170.00")
	b.Inspect("validate-trades")
}
