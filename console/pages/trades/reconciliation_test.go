package trades_test

import (
	"net/http"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/console/consoletest"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
)

// disputedStatement confirms the claim "true", lacks "invented", has "late" at another hour, and has a loss that nobody recorded.
const disputedStatement = "symbol,side,exit_time,entry_price,exit_price,quantity,fees,net_pnl\n" +
	"ABC,long,2025-03-03 11:00,100,102,10,2,18\nABC,long,2025-03-04 13:00,100,104,10,2,38\nXYZ,short,2025-03-05 11:00,50,53,10,2,-32\n"

func newDisputedDesk(t *testing.T) *consoletest.Desk {
	d := consoletest.NewDesk(t)
	for _, claim := range [][]string{{"true", "2025-03-03T11:01", "102", "20"}, {"late", "2025-03-04T11:00", "104", "40"}, {"invented", "2025-03-04T18:00", "150", "500"}} {
		d.Remember("trade_id", claim[0], "exit_timestamp", claim[1], "exit_price", claim[2], "pnl", claim[3], "symbol", "ABC", "direction", "long", "entry_price", "100", "lot_size", "10")
	}
	return d
}

func TestAPersonSettlesWhatAStatementDisputes(t *testing.T) {
	d := newDisputedDesk(t)
	b := d.SignIn()
	assert.Contains(t, b.Get(d.Home+"/reconciliation").Text(), "There is no statement to compare with")
	preview := b.Preview(disputedStatement).MustBeOK()
	for _, text := range []string{"1 matched with claims", "Unconfirmed (1)", "The broker's, with another time"} {
		assert.Contains(t, preview.Text(), text)
	}
	assert.Contains(t, preview.Send("/import/confirm").ProblemAt("doubtful"), "Are they the same trades?")

	page := preview.Send("/import/confirm", "doubtful", "later").MustBeOK()
	assert.Contains(t, page.Text(), "Imported 2 trades and confirmed 1.")
	assert.Contains(t, b.Get(d.Home+"/overview").Text(), "1 claimed trade is unconfirmed")
	assert.NotContains(t, d.Guest("auditor").Get(d.Home+"/reconciliation").MustBeOK().Source, "/reconciliation/settle")

	page = page.Send("decision=reject", "reason", "Invented").MustBeOK()
	assert.Contains(t, page.Text(), "1 trade is rejected.")
	page = page.Send("decision=same").MustBeOK().Send("decision=accept").MustBeOK()
	assert.Contains(t, page.Text(), "Nothing disagrees")
	assert.NotContains(t, b.Get(d.Home+"/overview").Text(), "disagree")
	assert.Contains(t, b.Get(d.Home+"/trades").Text(), "+24.00")
	assert.Contains(t, b.Get(d.Home+"/trades/view?trade_id=late").Text(), "Confirmed")
}

func TestAPersonKeepsAnOpenFillThatNeedsThemInAnotherBook(t *testing.T) {
	d := consoletest.NewDesk(t)
	_, err := position.RecordFills.Call(t.Context(), d.Runner, d.Owner, position.RecordFillsInput{Fills: []position.FillInput{
		{FillID: "a", Symbol: "ABC", Side: "buy", Quantity: op.Dec(decimal.NewFromInt(3)), Price: op.Dec(decimal.NewFromInt(20)), Time: "2025-03-03T12:00"},
	}})
	require.NoError(t, err)
	_, err = team.CreateBook.Call(t.Context(), d.Runner, d.Owner, team.CreateBookInput{Name: "other"})
	require.NoError(t, err)
	b := d.SignIn()
	b.Preview("time,symbol,side,quantity,price\n2025-03-03 10:00,XYZ,buy,1,10\n").Send("/import/confirm").MustBeOK()
	assert.Contains(t, b.Get(d.Home+"/overview?book=other").Text(), "The broker's statement and the book main disagree")

	page := b.Get(d.Home + "/reconciliation").Send("decision=accept").MustBeOK()
	assert.Contains(t, page.Text(), "The fill is kept")
	assert.Contains(t, page.Text(), "Nothing disagrees")
}

func TestThePreviewShowsANewReadingUntilAPersonAcceptsIt(t *testing.T) {
	b := consoletest.NewDesk(t).SignIn()
	preview := b.Preview("time,symbol,side,quantity,price\n2025-03-03 10:00,ABC,buy,1,10\n2025-03-04 10:00,ABC,sell,1,11\n")
	preview.Send("/import/confirm").MustBeOK()

	again := b.Get(preview.Address + "&multiplier=ABC%3D50").MustBeOK()
	assert.Contains(t, again.Text(), "What is read differently")
	assert.Contains(t, again.Text(), "Equity moves by +49.00 USD")
	assert.Contains(t, again.Send("/import/confirm").Text(), "must be ticked")
	action, values := again.Form("/import/confirm")
	done := b.Do(http.MethodPost, action, consoletest.With(values, "accept_changes", "true")).MustBeOK()
	assert.Contains(t, done.Text(), "The book now has the new reading of the file.")
	assert.Contains(t, done.Text(), "Read again")
}
