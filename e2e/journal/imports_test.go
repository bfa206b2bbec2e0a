package journal

import (
	byteorder "encoding/binary"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/imports/intake"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/recall"
	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/e2e/harness"
	"github.com/ballast-desk/ballast/testenv"
)

func importedFigures(r intake.Result) string {
	return fmt.Sprintf("%s %s %s: %d new, net %s, %d open, reconciled %t", r.Format, r.Currency, r.Provenance, r.New, r.NetPnL.Round(6), r.OpenPositions, r.Reconciled)
}

func TestRealStatementsAreImportedRecalledAndVerified(t *testing.T) {
	for name, want := range map[string]struct {
		figures string
		// outcomes are the wins and losses, where they are known.
		outcomes []int
	}{
		"tradingview_futures.csv":      {"tradingview USD backtest: 294 new, net 7662.5, 0 open, reconciled true", []int{108, 184}},
		"mt5_history_en.html":          {"mt5_statement EUR paper: 658 new, net -50.84, 85 open, reconciled true", []int{364, 288}},
		"mt5_tester_2MAAOS.xlsx":       {"mt5_tester USD backtest: 206 new, net 1151871.33, 0 open, reconciled true", []int{144, 62}},
		"freqtrade_spot.json":          {"freqtrade USDT backtest: 26 new, net -3.584288, 0 open, reconciled true", []int{1, 25}},
		"tradovate_performance.csv":    {"tradovate USD live: 10 new, net -50, 0 open, reconciled false", []int{3, 6}},
		"ibkr_flex_trade_confirms.xml": {"ibkr USD live: 0 new, net 0, 6 open, reconciled false", []int{0, 0}},
		"hyperliquid_user_fills.json":  {"table USD live: 290 new, net -152.586132, 0 open, reconciled false", nil},
		// A gross 4,780.00, less the 70.56 and 283.50 of fees that the file has.
		"thinkorswim_statement.csv": {"thinkorswim USD paper: 78 new, net 4425.94, 1 open, reconciled false", nil},
	} {
		t.Run(name, func(t *testing.T) {
			file, owner := testenv.CorpusFile(t, name), e2e.NewTeam(t, e2e.Shared)
			preview := e2e.ImportFile(t, owner.Client, "dry_run=true", file)
			assert.Equal(t, want.figures, importedFigures(preview))
			if want.outcomes != nil {
				assert.Equal(t, want.outcomes, []int{preview.Wins, preview.Losses})
			}

			e2e.REST[harness.None](t, owner.Client, http.MethodPost, "books", map[string]string{"name": "broker", "currency": preview.Currency})
			agent, err := owner.NewAgent(t.Context(), harness.TokenRequest{Name: "Importer", Book: "broker"})
			require.NoError(t, err)
			assert.Equal(t, want.figures, importedFigures(e2e.ImportFile(t, agent.Client, "filename="+name, file)))
			again := e2e.ImportFile(t, agent.Client, "", file)
			assert.Equal(t, []int{0, 0, preview.New}, []int{again.New, again.NewFills, again.Duplicates})

			stored := e2e.REST[ledger.ListTradesOutput](t, agent.Client, http.MethodGet, "trades?provenance="+string(preview.Provenance), nil)
			assert.Equal(t, fmt.Sprint(preview.New, preview.NetPnL), fmt.Sprint(stored.Count, stored.NetPnL))
			equity := decimal.NewFromInt(10_000)
			if preview.Provenance == ledger.Live {
				equity = equity.Add(preview.NetPnL.Decimal)
			}
			assert.Equal(t, equity.String(), e2e.REST[ledger.StateOutput](t, agent.Client, http.MethodGet, "state", nil).CurrentEquity.String())

			session, sh := e2e.Connect(t, agent.Client), e2e.NewShell(t, owner.Client)
			assert.True(t, e2e.Call[trail.ChainVerdict](t, session, "verify_audit_chain", struct{}{}).Verified)
			sh.Exits(0, "export", "--out", "all.zip")
			verdict := sh.Exits(0, "verify", "all.zip")
			if preview.New == 0 {
				return
			}
			assert.Contains(t, verdict, fmt.Sprintf("trades, %d in all", preview.New))
			recalled := e2e.Call[recall.RecallOutput](t, session, "recall_memories", recall.RecallInput{Symbol: stored.Trades[0].Symbol, MemoryTypes: []string{"episodic"}})
			require.NotEmpty(t, recalled.Memories)
			assert.Equal(t, preview.Provenance, recalled.Memories[0].Provenance)
			assert.True(t, e2e.Call[trail.TradeVerdict](t, session, "verify_audit_hash", ledger.TradeRef{TradeID: recalled.Memories[0].MemoryID}).Verified)

			sh.Repack("all.zip", "edited.zip", "imports.jsonl", `"pnl":"`, `"pnl":"1`)
			assert.Contains(t, sh.Exits(1, "verify", "edited.zip"), "records_root")
		})
	}
}

const ambiguousTable = "exit time,symbol,side,net pnl\n03/04/2025,ABC,long,12.5\n05/06/2025,ABC,short,-2\n"

func TestAShellIsAskedWhatAFileLeavesOpen(t *testing.T) {
	agent := e2e.NewAgent(t, e2e.NewTeam(t, e2e.Shared))
	sh := e2e.NewShell(t, agent.Client)
	sh.Write("journal.csv", []byte(ambiguousTable))
	assert.Contains(t, sh.Exits(2, "import", "journal.csv"), `--date-order "dmy"`)
	assert.Contains(t, sh.Exits(0, "import", "journal.csv", "--date-order", "dmy", "--dry-run"), "nothing was stored")

	var result intake.Result
	require.NoError(t, json.Unmarshal([]byte(sh.Exits(0, "import", "journal.csv", "--date-order", "dmy", "--json")), &result))
	assert.Equal(t, "table USD live: 2 new, net 10.5, 0 open, reconciled false", importedFigures(result))
	assert.Contains(t, sh.Exits(0, "import", "journal.csv", "--date-order", "dmy"), "0 new, 2 already in the book")
	assert.Equal(t, "journal.csv", e2e.REST[intake.Listing](t, agent.Client, http.MethodGet, "imports", nil).Imports[0].Filename)
}

// depositAndTrade is a MetaTrader 4 statement with a deposit of 1,000 and a trade that made 10.50.
func depositAndTrade() string {
	page := "<html><title>Statement</title><table>"
	for _, row := range []string{
		"Account: 1|Currency: USD", "Closed Transactions:",
		"Ticket|Open Time|Type|Size|Item|Price|S / L|T / P|Close Time|Price|Commission|Taxes|Swap|Profit",
		"100|2025.03.01 08:00:00|balance|Deposit||||||||||1 000.00",
		"101|2025.03.03 09:00:00|buy|0.10|eurusd|1.08500|0.00000|0.00000|2025.03.03 11:00:00|1.08620|-1.00|0.00|-0.50|12.00",
	} {
		page += "\n<tr><td>" + strings.ReplaceAll(row, "|", "</td><td>") + "</td></tr>"
	}
	return page + "</table></html>"
}

func TestAMetaTraderDepositInUTF16IsNoProfit(t *testing.T) {
	file, err := byteorder.Append(nil, byteorder.LittleEndian, utf16.Encode([]rune("\ufeff"+depositAndTrade())))
	require.NoError(t, err)

	owner := e2e.NewTeam(t, e2e.Shared)
	assert.Equal(t, 1, e2e.ImportFile(t, owner.Client, "", file).New)
	assert.Equal(t, "10010.5", e2e.REST[ledger.StateOutput](t, owner.Client, http.MethodGet, "state", nil).CurrentEquity.String())
}

func TestAShellIsToldWhatAStatementConfirmsAndDisputes(t *testing.T) {
	const header = "exit time,symbol,side,quantity,entry price,exit price,net pnl\n"
	owner := e2e.NewTeam(t, e2e.Shared)
	e2e.ImportFile(t, e2e.NewAgent(t, owner).Client, "", []byte(header+
		"2025-03-03 11:01,ABC,long,10,100,102,20\n2025-03-04 13:00,ABC,long,10,100,103,30\n2025-03-04 18:00,ABC,long,10,100,150,500\n"))
	sh := e2e.NewShell(t, owner.Client)
	sh.Write("broker.csv", []byte(header+"2025-03-03 11:00,ABC,long,10,100,102,18\n2025-03-04 11:00,ABC,long,10,100,103,28\n"))
	assert.Contains(t, sh.Exits(2, "import", "broker.csv"), `--doubtful "same"`)

	done := sh.Exits(0, "import", "broker.csv", "--doubtful", "same")
	assert.Contains(t, done, "Matched     2 trades and 0 fills that were claimed")
	assert.Contains(t, done, "Unconfirmed ABC long 100 to 150, 2025-03-04T18:00:00Z, P&L 500")

	assert.Contains(t, sh.Exits(0, "import", "broker.csv", "--timezone", "Etc/GMT+5"), "only a person may apply these, with --accept-changes")
	assert.Contains(t, sh.Exits(0, "import", "broker.csv", "--timezone", "Etc/GMT+5", "--accept-changes"), "Imported as")
}

func TestAnAgentsShellIsToldWhichFlagsNeedAPerson(t *testing.T) {
	sh := e2e.NewShell(t, e2e.NewAgent(t, e2e.NewTeam(t, e2e.Shared)).Client)
	sh.Write("statement.html", []byte(depositAndTrade()))
	assert.Contains(t, sh.Exits(0, "import", "statement.html"), "a person's import with --cash makes it 11010.5")

	again := sh.Exits(0, "import", "statement.html", "--timezone", "Etc/GMT+5", "--dry-run")
	assert.Contains(t, again, "only a person may apply these, with --accept-changes")
}
