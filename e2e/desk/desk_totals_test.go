package desk

import (
	"archive/zip"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/e2e/harness"
)

func TestTotalsAgreeAcrossPagesToolsAndDownloads(t *testing.T) {
	owner := e2e.NewTeam(t, e2e.Shared)
	agent := e2e.Connect(t, e2e.NewAgent(t, owner).Client)
	trade := func(id, pnl, provenance, more string) json.RawMessage {
		return json.RawMessage(fmt.Sprintf(`{"trade_id": %q, "pnl": %s, "provenance": %q, "symbol": "ES", "direction": "long", "entry_price": 1, "exit_price": 2,
			"strategy_name": "Fade", "market_context": "Quiet", "timestamp": "2025-03-20T10:00:00Z"%s}`, id, pnl, provenance, more))
	}
	e2e.ImportFile(t, owner.Client, "timezone=UTC&strategy=Swing", []byte("symbol,direction,entry_time,exit_time,entry_price,exit_price,pnl\n"+
		"AAPL,long,2025-03-03T15:00:00Z,2025-03-04T15:00:00Z,200,204,1240.10\nMSFT,long,2025-03-05T15:00:00Z,2025-03-06T15:00:00Z,400,397,-30.20\n"))
	for _, c := range [][3]string{{"kept", "0.07", "live"}, {"wrong", "500", "live"}, {"void", "77", "live"}, {"pretend", "900", "paper"}} {
		e2e.Call[harness.None](t, agent, "remember_trade", trade(c[0], c[1], c[2], ""))
	}
	e2e.REST[harness.None](t, owner.Client, ledger.CorrectTrade.Method, "trades/wrong", trade("wrong", "-50", "live", `, "reason": "A slip"`))
	e2e.REST[harness.None](t, owner.Client, ledger.VoidTrade.Method, "trades/void/void", json.RawMessage(`{"reason": "A test order"}`))
	e2e.REST[harness.None](t, owner.Client, http.MethodPost, "cash-movements", json.RawMessage(`{"kind": "deposit", "amount": 2500, "reason": "A top-up"}`))
	// 1,240.10 - 30.20 + 0.07 - 50, on top of 10,000 and the deposit.
	const want, shown, equity = "4 1159.97", "+1,159.97", "13659.97"

	performance := e2e.Call[ledger.PerformanceOutput](t, agent, "get_strategy_performance", harness.None{})
	assert.Equal(t, want, fmt.Sprint(performance.TotalClosedTrades, performance.TotalPnL))
	assert.Equal(t, equity, e2e.Call[ledger.StateOutput](t, agent, "get_agent_state", harness.None{}).CurrentEquity.String())
	listed := e2e.REST[ledger.ListTradesOutput](t, owner.Client, http.MethodGet, "trades?provenance=live", nil)
	assert.Equal(t, want, fmt.Sprint(listed.Count, listed.NetPnL))

	b := e2e.NewTab(t)
	b.SignIn(owner)
	e2e.InTab(b, chromedp.EmulateViewport(1440, 900))
	for _, page := range []string{"Overview", "Reports/Calendar", "Reports/Strategies", "Reports/Replay", "Settings/Team"} {
		b.Go(page)
		require.Contains(t, b.Text("//main"), shown, page)
		b.Press(shown)
		assert.Contains(t, b.Text("//main"), "4 trades · net live P&L "+shown, page)
		assert.Contains(t, b.Text("//main"), "13,659.97", page)
	}

	b.Go("Audit/Exports")
	records := b.Download("Download records", "*.csv")
	assert.Equal(t, want, standingLiveTrades(t, os.DirFS(filepath.Dir(records)), filepath.Base(records)))
	bundle, err := zip.OpenReader(b.Download("Download bundle", "*.zip"))
	require.NoError(t, err)
	defer bundle.Close()
	assert.Equal(t, want, standingLiveTrades(t, bundle, "decisions.csv"))
}

// standingLiveTrades counts and sums a file of decision records as docs/audit.md says to: a trade's last row is the one that stands.
func standingLiveTrades(t *testing.T, folder fs.FS, name string) string {
	t.Helper()
	file, err := folder.Open(name)
	require.NoError(t, err)
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	require.NoError(t, err)
	cell := func(row []string, column string) string { return row[slices.Index(rows[0], column)] }
	last := map[string][]string{}
	for _, row := range rows[1:] {
		last[cell(row, "trade_id")] = row
	}
	count, net := 0, decimal.Zero
	for _, row := range last {
		if cell(row, "event") != "trade.voided" && cell(row, "provenance") == "live" {
			count, net = count+1, net.Add(decimal.RequireFromString(cell(row, "pnl")))
		}
	}
	return fmt.Sprint(count, net)
}
