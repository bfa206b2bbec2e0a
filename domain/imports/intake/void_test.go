package intake_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/imports/intake"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
)

func TestAVoidedImportLeavesTheBookAsItWasAndCanBeMadeAgain(t *testing.T) {
	d := newDesk(t)
	must(d, ledger.RememberTrade, agentsTrade+"pnl=-7")
	state, performance := must(d, ledger.GetAgentState, ""), must(d, ledger.GetStrategyPerformance, "")

	imported := d.importFile(closedTrades(1, 100))
	d.note(d.trades()[1], "Kept")
	must(d, ledger.VoidTrade, "reason=A test order&trade_id="+d.trades()[2].TradeID)
	assert.Equal(t, 99, d.void(imported).VoidedTrades)
	assert.Equal(t, state, must(d, ledger.GetAgentState, ""))
	assert.Equal(t, performance, must(d, ledger.GetStrategyPerformance, ""))
	d.assertBook(1, -7)
	assert.Equal(t, "Wrong file", must(d, intake.ListImports, "").Imports[0].VoidReason)

	_, err := try(d, intake.VoidImport, "reason=Again&import_id="+imported.ImportID, "")
	assert.True(t, op.Is(err, op.Conflict), err)
	assert.Equal(t, 99, d.importFile(closedTrades(1, 100)).New, "the trade that a person voided stays so")
	assert.Equal(t, "Kept", d.trades()[1].Reflection)
	d.assertBook(100, 5050-99-7)
}

func TestVoidingTheClosingFileOpensItsLotsAgain(t *testing.T) {
	d := newDesk(t)
	d.importFile(sellsOptions)
	d.void(d.importFile(buysOneBack))
	d.assertBook(0, 0)
	assert.Equal(t, "0 new, 0 duplicates, net 0, open [{ABC 261218P50 -4}]", figures(d.importFile(sellsOptions)))
	assert.Equal(t, "1 new, 0 duplicates, net 58, open [{ABC 261218P50 -3}]", figures(d.importFile(buysOneBack)))
}

func TestVoidingTheOpeningFileVoidsWhatRestedOnIt(t *testing.T) {
	d := newDesk(t)
	opening := d.importFile(sellsOptions)
	d.importFile(buysOneBack)
	voided := d.void(opening)
	assert.Equal(t, 1, voided.VoidedTrades)
	assert.Equal(t, []string{"1 of the trades of other imports rested on its fills, and are voided too."}, voided.Warnings)
	d.assertBook(0, 0)

	assert.Equal(t, "1 new, 0 duplicates, net 58, open [{ABC 261218P50 -3}]", figures(d.importFile(sellsOptions)))
	d.assertBook(1, 58)
}

const (
	january = fills + "2026-01-20,ABC,buy,10,40\n"
	// By itself, February looks like a short.
	february = fills + "2026-02-16,ABC,sell,10,50\n2026-02-17,ABC,buy,10,53\n"
)

func TestAnOlderFileRepairsThePairingAndItsVoidUndoesThat(t *testing.T) {
	d := newDesk(t)
	later := d.importFile(february)
	require.Equal(t, []string{"short -30"}, d.results())

	older := d.importFile(january)
	assert.Equal(t, 1, older.Replaced)
	assert.Equal(t, "1 new, 0 duplicates, net 100, open [{ABC 10}]", figures(older))
	d.assertBook(1, 100)

	assert.Equal(t, 1, d.void(older).PairedAgain)
	assert.Equal(t, []string{"short -30"}, d.results())
	d.assertBook(1, -30)
	assert.Zero(t, d.importFile(february).New)

	d.void(later)
	d.assertBook(0, 0)
}

func TestAnAgentCannotVoidATradeByImporting(t *testing.T) {
	d := newDesk(t)
	agent := d.as(d.Agent(team.CreateTokenInput{}))
	imported := agent.importFile(february)
	assert.Equal(t, 1, agent.importFile(january, "dry_run=true").Replaced)
	_, err := try(agent, intake.ImportTrades, "", january)
	assert.True(t, op.Is(err, op.Forbidden), err)
	_, err = try(agent, intake.VoidImport, "reason=A loss&import_id="+imported.ImportID, "")
	assert.True(t, op.Is(err, op.Forbidden), err)
	d.assertBook(1, -30)
}

func TestAFileOfWhichAnEarlierReleaseLeftRowsOutCanBeImportedAgain(t *testing.T) {
	d := newDesk(t)
	first := d.importFile(closedTrades(1, 2))
	later := d.importFile(closedTrades(2, 3))
	d.tamper(`DELETE FROM trade_reports WHERE team_id = $1 AND source = $2 AND key IN (SELECT key FROM trade_reports WHERE source = $3)`, later.ImportID, first.ImportID)
	d.tamper(`UPDATE imports SET overlapping = true WHERE team_id = $1 AND id = $2`, later.ImportID)
	warnings := d.void(first).Warnings
	require.Len(t, warnings, 1)
	assert.Contains(t, warnings[0], "import the later files again")
	assert.Equal(t, "1 new, 1 duplicates, net 5, open []", figures(d.importFile(closedTrades(2, 3))))
	assert.Empty(t, d.importFile(closedTrades(2, 3)).ImportID)
}
