package schemas

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/lab"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/validation"
	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/e2e/harness"
)

func exerciseBars(t *testing.T, c *strictClient) {
	e2e.PostBars(t, c.client, "symbol=BTCUSDT", e2e.ThreeBars)
	fetched := strictCall[market.Fetched](c, "evolution_fetch_market_data", market.FetchInput{Symbol: "BTCUSDT"})
	require.Equal(t, 3, fetched.BarsCount)
}

// exerciseConstitution reads an empty constitution, then one with every kind of entry.
func exerciseConstitution(t *testing.T, c *strictClient) {
	readAll := func() constitution.Scanned {
		strictCall[harness.None](c, "get_context", harness.None{})
		strictCall[harness.None](c, "list_lessons", harness.None{})
		return strictCall[constitution.Scanned](c, "scan_code", constitution.ScanInput{Code: "SetHoldings(1)\ns = '", Language: "python"})
	}
	require.Empty(t, readAll().Violations)

	strictCall[harness.None](c, "add_lesson", e2e.WeightsLesson)
	for _, report := range []string{"Max Drawdown: -62.5 %", "All is well."} {
		strictCall[harness.None](c, "add_lesson_from_diagnosis", constitution.DiagnosisInput{StrategyName: "Momentum", Report: report})
	}
	for _, outcome := range []string{`"status": "failed", "drawdown": 0.55`, `"status": "success"`} {
		strictCall[harness.None](c, "record_iteration", json.RawMessage(`{"name": "a", "blueprint": "b", "dimension": "c", "hypothesis": "d", `+outcome+`}`))
	}
	require.Len(t, readAll().Violations, 1)
}

func exerciseLab(t *testing.T, c *strictClient) {
	require.Empty(t, strictCall[lab.Log](c, "evolution_get_log", harness.None{}).Runs)
	e2e.PostBars(t, c.client, "symbol=PLANTED&synthetic=true", e2e.PlantedBars())
	for _, document := range []string{e2e.AfterHour(12), `{"name": "Idle", "entry_condition": {}}`} {
		in := lab.BacktestInput{Pattern: json.RawMessage(document), Symbol: "PLANTED", IncludeTrades: true, IncludeCurve: true}
		require.NotNil(t, strictCall[lab.Backtested](c, "evolution_run_backtest", in).Trades)
	}
	in := e2e.Evolving("PLANTED", 200, 3, 60)
	require.Len(t, strictCall[lab.Discovered](c, "evolution_discover_patterns", lab.DiscoverInput{SearchInput: in.SearchInput}).Patterns, 5)
	run := strictCall[lab.RunView](c, "evolution_evolve_strategy", in)
	require.Positive(t, run.Finalists)
	in.WaitSeconds = new(0)
	strictCall[harness.None](c, "evolution_evolve_strategy", in)
	require.Len(t, strictCall[lab.Log](c, "evolution_get_log", harness.None{}).Runs, 2)
	strictCall[harness.None](c, "evolution_get_log", lab.LogInput{RunID: run.RunID})
}

func exerciseValidation(t *testing.T, c *strictClient) {
	validate := func(in validation.StrategyInput) validation.Result {
		return strictCall[validation.Result](c, "validate_strategy", in)
	}
	require.Equal(t, validation.Insufficient, validate(validation.StrategyInput{CSV: "0.01"}).Verdict)
	full := validate(validation.StrategyInput{CSV: e2e.InventedReturns(1, 900, 0.002), BenchmarkCSV: e2e.InventedReturns(2, 900, 0)})
	require.Equal(t, validation.Pass, full.Verdict)
	require.NotNil(t, validate(validation.StrategyInput{CSV: e2e.CostlyQuantConnectLog()}).Stats.TradeStats)
}
