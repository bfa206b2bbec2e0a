package risk_test

import (
	"net/http"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/console/consoletest"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/op"
)

func TestACheckShowsItsVerdictIsRecordedOnceAndIsFoundFromTheTrade(t *testing.T) {
	d := consoletest.NewDesk(t)
	for range 10 {
		d.Remember("strategy_name", "<b>Fade", "pnl", "-10")
	}
	b := d.SignIn()
	form := b.Get(d.Home + "/check?symbol=XAUUSD&direction=long")
	assert.Contains(t, form.Text(), "No checks yet")

	question := []string{"strategy_name", "<b>Fade", "proposed_lot_size", "1", "entry_price", "2000", "stop_loss", "1990"}
	answer := form.Send("/check", question...).MustBeOK()
	assert.Contains(t, answer.Text(), "The edge of <b>Fade (long XAUUSD) is probably negative")
	assert.Contains(t, answer.Text(), "What would change it. Trade it on paper")
	form.Send("/check", question...).MustBeOK()
	assert.Equal(t, 1, d.CountEvents("check.answered"))

	recorded := d.Guest(op.Auditor).Get(d.Home + "/check").Follow("<b>Fade (long XAUUSD)").MustBeOK()
	assert.Contains(t, recorded.Text(), "Skip this trade")
	assert.Contains(t, recorded.Text(), "from 10 trades")
	_, values := recorded.Follow("Check again").Form("/check")
	assert.Equal(t, []string{"<b>Fade", "1", "1990"}, []string{values.Get("strategy_name"), values.Get("proposed_lot_size"), values.Get("stop_loss")})

	trade := b.Get(d.Home+"/trades/new").Send("/trades/new", consoletest.GoldTrade...).MustBeOK()
	assert.Contains(t, trade.Text(), "Skip for <b>Fade")
	assert.Equal(t, recorded.Address, trade.Follow("<b>Fade").Address)
}

func TestACheckWithABadSizeIsRefusedAtTheField(t *testing.T) {
	d := consoletest.NewDesk(t)
	refused := d.SignIn().Get(d.Home+"/check").Send("/check", "strategy_name", "Fade", "symbol", "ES", "direction", "long", "proposed_lot_size", "0")
	assert.Equal(t, http.StatusBadRequest, refused.Status)
	assert.Contains(t, refused.ProblemAt("proposed_lot_size"), "Size must be")
	assert.Zero(t, d.CountEvents("check.answered"))
}

func TestACheckShowsTheRoomAndTheOpenPositions(t *testing.T) {
	d := consoletest.NewDesk(t)
	amount := func(n int64) op.Decimal { return op.Dec(decimal.NewFromInt(n)) }
	_, err := position.RecordFills.Call(t.Context(), d.Runner, d.Owner, position.RecordFillsInput{Fills: []position.FillInput{
		{FillID: "a", Symbol: "AAPL", Side: "buy", Quantity: amount(10), Price: amount(50), StopLoss: new(amount(48))},
	}})
	require.NoError(t, err)
	answer := d.SignIn().Get(d.Home+"/check").Send("/check", "strategy_name", "Fade", "symbol", "MSFT", "direction", "long", "proposed_lot_size", "1").MustBeOK()
	assert.Regexp(t, `Open risk ?580`, answer.Text())
	assert.Regexp(t, `Long 10 AAPL ?48(\.00)? ?20`, answer.Text())
}
