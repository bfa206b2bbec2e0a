package trades_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/console/consoletest"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

func TestARefusedFieldHasTheMessageAndKeepsWhatWasTyped(t *testing.T) {
	d := consoletest.NewDesk(t)
	refused := d.SignIn().Get(d.Home+"/trades/new").Send("/trades/new", append(consoletest.GoldTrade, "pnl", "12,5", "direction", "short")...)
	_, values := refused.Form("/trades/new")
	assert.Equal(t, http.StatusBadRequest, refused.Status)
	assert.Contains(t, refused.ProblemAt("pnl"), "P&L must be a finite number")
	assert.Equal(t, []string{"12,5", "short", "London open"}, []string{values.Get("pnl"), values.Get("direction"), values.Get("market_context")})
	assert.Zero(t, d.CountEvents("trade.recorded"))
}

func TestACorrectionChangesOnlyWhatWasEdited(t *testing.T) {
	d := consoletest.NewDesk(t)
	const id = "../a b/?#&"
	d.Remember("trade_id", id, "reflection", "Two\nlines", "tags", `["a, b", "c"]`, "pnl_r", "1.23456789", "fees", "0", "lot_size", "0.10",
		"entry_timestamp", "2025-10-26T00:30:00.123456Z", "exit_timestamp", "2025-10-26T01:30:00Z", "context_atr_d1", "0.00001234", "provenance", "paper")
	b := d.SignIn()
	b.Get(d.Home+"/settings").Send("/settings/book", "timezone", "Europe/Berlin").MustBeOK()

	corrected := b.Get(d.Home+"/trades").Follow("XAUUSD").Follow("Correct").Send("/trades/correct", "pnl", "110", "reason", "Fees were left out").MustBeOK()
	trade, err := ledger.GetTrade.Call(t.Context(), d.Runner, d.Owner, ledger.TradeRef{TradeID: id})
	require.NoError(t, err)
	require.Len(t, trade.History, 2)
	assert.Equal(t, []ledger.Change{{Field: "pnl", From: "115", To: "110"}}, trade.History[1].Changes)
	assert.Equal(t, op.ChannelConsole, trade.History[1].Channel)

	assert.Contains(t, corrected.Send("/trades/void", "reason", "A test order").Text(), "This trade was voided")
}

func TestFiltersAndTheBookSurvivePaging(t *testing.T) {
	d := consoletest.NewDesk(t)
	b := d.SignIn()
	b.Get(d.Home+"/settings/books/new").Send("/books/new", "name", "fx", "currency", "EUR", "timezone", "Asia/Tokyo").MustBeOK()
	d.Remember("book", "fx", "symbol", "EURUSD", "timestamp", "2025-01-01T00:00:00Z")
	for i := range 51 {
		d.Remember("book", "fx", "pnl", "2", "timestamp", fmt.Sprintf("2025-03-01T20:%02d:00Z", i))
	}
	last := b.Get(d.Home + "/trades?book=fx&symbol=XAUUSD").Follow("Older").MustBeOK()
	assert.Len(t, consoletest.Find(consoletest.Find(last.Root, "tbody")[0], "tr"), 1)
	assert.Contains(t, last.Text(), "51 trades · net live P&L +102.00 EUR")
	assert.Contains(t, last.Text(), "2 Mar 2025, 05:00")
	assert.Contains(t, b.Get(d.Home+"/trades?start=soon").ProblemAt("start"), "ISO 8601")
}

func TestAListWhoseSumLeavesOutSomeTradesLeadsToTheirs(t *testing.T) {
	d := consoletest.NewDesk(t)
	d.Remember("provenance", "paper", "pnl", "-7")
	d.Remember("provenance", "paper", "symbol", "EURUSD")
	paper := d.SignIn().Get(d.Home + "/trades?symbol=XAUUSD").Follow("Sum the paper trades instead").MustBeOK().Text()
	assert.Contains(t, paper, "1 trade · net paper P&L -7.00 USD")
	assert.NotContains(t, paper, "instead")
}

func TestATradesBeliefIsNotToldAsAChanceOfProfit(t *testing.T) {
	d := consoletest.NewDesk(t)
	d.Remember("pnl_r", "2")
	d.Remember("trade_id", "second")
	assert.Contains(t, d.SignIn().Get(d.Home+"/trades/view?trade_id=second").Text(), "“Whether Breakout is profitable in XAUUSD”. Wins are 75% of the evidence, from 1 trade")
}

func TestOnlySendingTheFormRecordsARecall(t *testing.T) {
	d := consoletest.NewDesk(t)
	d.Remember("pnl", "-50", "pnl_r", "-1")
	d.Remember("pnl_r", "2")
	b, before := d.SignIn(), len(d.Chain())
	form := b.Get(d.Home + "/trades").Follow("XAUUSD").Follow("Recall similar")
	assert.Len(t, d.Chain(), before)

	form.Send("/recall")
	result := form.Send("/recall").MustBeOK().Text()
	assert.Len(t, d.Chain(), before+1)
	assert.Contains(t, result, "Mean result+0.50R")
	assert.Contains(t, result, "Warnings")
}

func TestAStaleCorrectionSentTwiceClearsOnlyWhatWasEmptied(t *testing.T) {
	d := consoletest.NewDesk(t)
	d.Remember("trade_id", "one", "fees", "2", "lot_size", "3", "reflection", "Two\nlines", "provenance", "paper")
	b := d.SignIn()
	stale := b.Get(d.Home + "/trades/correct?trade_id=one")
	stale.Send("/trades/correct", "pnl", "110", "reflection", "Newer", "reason", "First tab").MustBeOK()

	refused := stale.Send("/trades/correct", "fees", "", "symbol", " ", "reason", "Second tab")
	assert.Equal(t, "Symbol is required", refused.ProblemAt("symbol"))
	for range 2 {
		shown := refused.Send("/trades/correct", "symbol", "XAUUSD", "lot_size", "").MustBeOK()
		assert.Contains(t, shown.Text(), "Size: 3 → —")
	}
	trade, err := ledger.GetTrade.Call(t.Context(), d.Runner, d.Owner, ledger.TradeRef{TradeID: "one"})
	require.NoError(t, err)
	require.Len(t, trade.History, 3)
	assert.Equal(t, []ledger.Change{{Field: "lot_size", From: "3"}, {Field: "fees", From: "2"}}, trade.History[2].Changes)
}
