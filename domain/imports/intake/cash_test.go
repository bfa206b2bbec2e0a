package intake_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/imports/intake"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

func htmlReport(rows ...string) string {
	return "<html><table>\n<tr><td>" + strings.NewReplacer("||", "</td><td colspan=10>", "|", "</td><td>").Replace(strings.Join(rows, "</td></tr>\n<tr><td>")) + "</td></tr></table></html>"
}

func mt5Report(deals ...string) string {
	return htmlReport(append([]string{"Account:|1 (USD, Broker, real, Hedge)", "Time|Deal|Symbol|Type|Direction|Volume|Price|Order|Commission|Swap|Profit|Balance|Comment"}, deals...)...)
}

// The account is paid 200, loses 51, is paid out 49 and wins 10.
const (
	march = "2026.03.01 08:00:00|1| |balance| | | | |0.00|0.00|150.00|150.00| </td></tr>\n<tr><td>" +
		"2026.03.01 09:00:00|2| |balance| | | | |0.00|0.00|50.00|200.00| </td></tr>\n<tr><td>" +
		"2026.03.02 09:00:00|3|EURUSD|buy|in|0.1|1.1050|3|-1.00|0.00|0.00|199.00| </td></tr>\n<tr><td>" +
		"2026.03.02 10:00:00|4|EURUSD|sell|out|0.1|1.1000|4|0.00|0.00|-50.00|149.00| "
	april = "2026.04.01 08:00:00|5| |balance| | | | |0.00|0.00|-49.00|100.00| </td></tr>\n<tr><td>" +
		"2026.04.02 09:00:00|6|EURUSD|buy|in|0.1|1.1000|6|0.00|0.00|0.00|100.00| </td></tr>\n<tr><td>" +
		"2026.04.02 10:00:00|7|EURUSD|sell|out|0.1|1.1010|7|0.00|0.00|10.00|110.00| "
)

func (d desk) equity() string { return must(d, ledger.GetAgentState, "").CurrentEquity.String() }

func TestAStatementsCashIsOfferedRecordedOnceAndVoided(t *testing.T) {
	d := newDesk(t)
	plain := d.importFile(mt5Report(march))
	assert.Equal(t, "9949", d.equity())
	assert.Contains(t, strings.Join(plain.Warnings, " "), "balance of 149 USD, and the book's equity at that time differs: 9949 USD")
	assert.Equal(t, "2 200 0 149", fmt.Sprint(plain.Cash.New, plain.Cash.NewNet, plain.Cash.Opening, plain.Cash.WithCash))

	withCash := d.importFile(mt5Report(march), "cash=true")
	assert.NotContains(t, strings.Join(withCash.Warnings, " "), "differs")
	state := must(d, ledger.GetAgentState, "")
	assert.Equal(t, "149", state.CurrentEquity.String())
	assert.InDelta(t, 51.0/200, state.DrawdownPct, 1e-9)
	assert.Equal(t, ledger.StopTrading, state.RecommendedAction)
	assert.Equal(t, 3, must(d, intake.ListImports, "").Imports[0].CashEntries)

	for _, zone := range []string{"UTC", "Asia/Tokyo", "America/Denver"} {
		assert.Empty(t, d.importFile(mt5Report(march), "cash=true", "timezone="+zone).ImportID, zone)
	}
	_, err := try(d.as(d.Member(op.Trader)), intake.VoidImport, "reason=r&import_id="+withCash.ImportID, "")
	assert.True(t, op.Is(err, op.Forbidden), "a trader may not lift the stop: %v", err)
	assert.Equal(t, 3, d.void(withCash).VoidedCash)
	d.assertBook(1, -51)
}

func TestStatementsGiveTheAccountsBalanceInAnyOrder(t *testing.T) {
	for name, files := range map[string][]string{
		"in order":       {mt5Report(march), mt5Report(april)},
		"newest first":   {mt5Report(april), mt5Report(march)},
		"then the whole": {mt5Report(april), mt5Report(march, april), mt5Report(march)},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			var last intake.Result
			for _, file := range files {
				last = d.importFile(file, "cash=true")
			}
			assert.Equal(t, "110", d.equity())
			assert.Equal(t, "110", last.Cash.WithCash.String())
		})
	}
}

func TestADepositThatAPersonRecordedIsNotAddedAgain(t *testing.T) {
	d := newDesk(t)
	must(d, ledger.RecordCashMovement, "kind=deposit&amount=50&timestamp=2026-03-02&reason=r")
	assert.Equal(t, 1, d.importFile(mt5Report(march), "cash=true").Cash.Duplicates)
	assert.Equal(t, "149", d.equity())
}

func TestAMetaTrader4StatementOpensAtWhatItsBalanceImplies(t *testing.T) {
	d := newDesk(t)
	file := htmlReport("Account: 1|Currency: USD", "Ticket|Open Time|Type|Size|Item|Price|S / L|T / P|Close Time|Price|Commission|Taxes|Swap|Profit",
		"100|2026.03.01 08:00:00|balance||Deposit|1 000.00",
		"101|2026.03.02 09:00:00|buy|0.10|eurusd|1.08500|0.00000|0.00000|2026.03.02 11:00:00|1.08620|-1.00|0.00|-0.50|12.00",
		"Closed P/L:|10.50", "Balance:|1 310.50|Equity:|1 310.50")
	assert.Nil(t, d.importFile(file, "cash=true", "provenance=paper").Cash, "paper moves no equity")
	assert.Equal(t, "300", d.importFile(file, "cash=true").Cash.Opening.String())
	assert.Equal(t, "1310.5", d.equity())
}

func TestAnImportGivesTheFiguresOfItsPreviewOrNothing(t *testing.T) {
	d := newDesk(t)
	file := fills + "2026-03-03 10:00,/XYM26,buy,1,10\n2026-03-04 10:00,/XYM26,sell,1,11\n"
	expect := "expect=" + d.importFile(file, "dry_run=true", "multiplier=5").Figures
	_, err := try(d, intake.ImportTrades, expect+"&multiplier=50", file)
	require.ErrorContains(t, err, "no longer those of the preview")
	d.assertBook(0, 0)
	d.importFile(file, expect, "multiplier=5", "strategy=Fade", "timezone=Asia/Tokyo")
	d.assertBook(1, 5)
}

func TestVoidingTheEarliestStatementLeavesWhatTheNextGivesAlone(t *testing.T) {
	for _, order := range [][]string{{march, april}, {april, march}} {
		d, results := newLoneDesk(t), map[string]intake.Result{}
		for _, month := range order {
			results[month] = d.importFile(mt5Report(month), "cash=true")
			assert.Empty(t, results[month].Cash.Mismatch)
		}
		d.void(results[march])
		assert.Equal(t, "110", d.equity())
		d.void(results[april])
		d.assertBook(0, 0)
	}
}

// MetaTrader 4 prints the balance of the day on which the statement was saved, whatever its period.
func TestAWholeHistoryMendsTheOpeningThatAPartOfItImplied(t *testing.T) {
	statement := func(rows ...string) string {
		head := []string{"Account: 1|Currency: USD", "Ticket|Open Time|Type|Size|Item|Price|S / L|T / P|Close Time|Price|Commission|Taxes|Swap|Profit"}
		return htmlReport(slices.Concat(head, rows, []string{"Balance:|240.00|Equity:|240.00"})...)
	}
	const (
		deposit = "100|2026.01.05 08:00:00|balance||Deposit|200.00"
		loss    = "101|2026.01.06 09:00:00|buy|0.10|eurusd|1.08500|0.00000|0.00000|2026.01.06 11:00:00|1.08300|0.00|0.00|0.00|-20.00"
		win     = "102|2026.02.06 09:00:00|buy|0.10|eurusd|1.08500|0.00000|0.00000|2026.02.06 11:00:00|1.09100|0.00|0.00|0.00|60.00"
	)
	part, whole := statement(deposit, loss), statement(deposit, loss, win)
	for _, files := range [][]string{{part, whole}, {whole, part}} {
		d := newLoneDesk(t)
		for _, file := range files {
			d.importFile(file, "cash=true")
		}
		assert.Equal(t, "240", d.equity())
	}
}

func TestALaterStatementDoesNotBringBackAVoidedDeposit(t *testing.T) {
	d := newDesk(t)
	d.importFile(mt5Report(march), "cash=true")
	latest := must(d, ledger.ListAdjustments, "").Adjustments[0]
	require.Equal(t, "50", latest.Amount.String())
	must(d, ledger.VoidCashMovement, "reason=r&adjustment_id="+latest.AdjustmentID)
	d.importFile(mt5Report(march, april), "cash=true")
	assert.Equal(t, "60", d.equity())
}

func TestADepositThatAPersonDatedEarlierDoesNotKeepTheOpeningOut(t *testing.T) {
	d := newDesk(t)
	must(d, ledger.RecordCashMovement, "kind=deposit&amount=150&timestamp=2026-03-01&reason=r")
	assert.Empty(t, d.importFile(mt5Report(march), "cash=true").Cash.Mismatch)
	assert.Equal(t, "149", d.equity())
}

func TestATraderCannotLiftAStopByImportingEarlierFills(t *testing.T) {
	d := newDesk(t)
	d.importFile(fills + "2026-03-03 10:00,ABC,buy,100,100\n2026-03-04 10:00,ABC,sell,100,70\n")
	earlier := fills + "2026-03-02 10:00,ABC,buy,100,70\n"
	_, err := try(d.as(d.Member(op.Trader)), intake.ImportTrades, "", earlier)
	require.ErrorContains(t, err, "only an admin or owner")
	d.assertBook(1, -3000)
	d.importFile(earlier)
	d.assertBook(1, 0)
}
