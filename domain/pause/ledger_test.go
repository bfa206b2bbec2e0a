package pause_test

import (
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/pause"
)

func TestEachSaleOfAPositionIsAMockTradeOfIt(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	quoted := run(d, pause.GetQuote, d.agent, pause.QuoteInput{Symbol: "apple"})
	opened := d.trade("buy 4 AAPL stop 180")
	assert.Equal(t, []string{"mock", opened.Price.String()}, []string{quoted.Source, quoted.Price.String()})
	d.wait(time.Hour)
	half := d.trade("sell half my apple")
	d.wait(time.Hour)
	closed := d.trade("close AAPL")

	two, four := decimal.NewFromInt(2), decimal.NewFromInt(4)
	pnl := half.Price.Mul(two).Add(closed.Price.Mul(two)).Sub(opened.Price.Mul(four))
	require.False(t, pnl.IsZero())
	trade := run(d, ledger.GetTrade, d.Owner, ledger.TradeRef{TradeID: closed.TradeID})
	first := run(d, ledger.GetTrade, d.Owner, ledger.TradeRef{TradeID: half.TradeID})
	assert.Equal(t, []string{"mock", "long", pnl.String(), "2"},
		[]string{string(trade.Provenance), string(trade.Direction), trade.PnL.Add(first.PnL.Decimal).String(), trade.LotSize.String()})
	assert.Equal(t, []string{opened.IntentID, closed.IntentID}, trade.Tags)
	assert.Equal(t, first.PositionID, trade.PositionID)
	assert.InDelta(t, trade.PnL.InexactFloat64()/(2*(opened.Price.InexactFloat64()-180)), *trade.PnLR, 1e-4)
	assert.InDelta(t, 7200, *trade.HoldSeconds, 0)

	account := run(d, pause.GetPaperAccount, d.agent, op.InBook{})
	assert.Empty(t, account.Positions)
	assert.Equal(t, pnl.Add(decimal.NewFromInt(10_000)).String(), account.Cash.String())
	assert.Equal(t, pnl.String(), account.RealizedPnL.String())
}

func TestASaleThroughFlatOpensAShort(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.trade("buy 2 AAPL stop 180")
	flip := d.trade("sell 5 AAPL stop 220")
	assert.NotEmpty(t, flip.TradeID)
	account := run(d, pause.GetPaperAccount, d.agent, op.InBook{})
	require.Len(t, account.Positions, 1)
	short := account.Positions[0]
	assert.Equal(t, []string{"short", "3", flip.IntentID, "10000"}, []string{short.Direction, short.Quantity.String(), short.IntentID, account.Equity.String()})

	d.wait(time.Hour)
	covered := d.trade("cover my AAPL short")
	trade := run(d, ledger.GetTrade, d.Owner, ledger.TradeRef{TradeID: covered.TradeID})
	assert.Equal(t, ledger.Short, trade.Direction)
	assert.Equal(t, flip.Price.Sub(covered.Price.Decimal).Mul(decimal.NewFromInt(3)).String(), trade.PnL.String())
}

func TestAnOrderToCloseNeverOpens(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.trade("buy 2 AAPL stop 180")
	twin, _ := d.checked("sell all my AAPL stop 220")
	d.trade("sell all my AAPL")
	d.assertRejected(pause.PositionChanged, d.confirm(d.Owner, twin).Result)
}

func TestSellingAnAssetClosesThePositionThatIsHeldInIt(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.trade("buy 0.01 BTCUSD stop 55000")
	closed := d.trade("sell my bitcoin")
	assert.Equal(t, []string{"BTCUSD", "0.01"}, []string{closed.Symbol, closed.Quantity.String()})
	assert.Empty(t, run(d, pause.GetPaperAccount, d.agent, op.InBook{}).Positions)

	d.trade("buy 0.005 BTCUSD stop 55000")
	d.trade("buy 0.005 BTCUSDT stop 55000")
	asked := run(d, pause.Capture, d.agent, pause.CaptureInput{Text: "sell my bitcoin"})
	assert.Equal(t, "The paper account holds BTCUSD and BTCUSDT. Which one do you mean?", asked.Question)
}

func TestPaperFillsPairFirstInFirstOutByInstrumentAndByTheUnit(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	first := d.trade("buy 2 USD/JPY stop 140")
	d.wait(time.Hour)
	second := d.trade("buy 2 USDJPY stop 140")
	d.wait(time.Hour)
	sale := d.trade("sell 2 USDJPY")

	require.NotEqual(t, first.Price, second.Price)
	assert.Equal(t, sale.Price.Sub(first.Price.Decimal).Mul(decimal.NewFromInt(2)).String(), sale.RealizedPnL.String())
	account := run(d, pause.GetPaperAccount, d.agent, op.InBook{})
	require.Len(t, account.Positions, 1)
	left := account.Positions[0]
	assert.Equal(t, []string{"USDJPY", second.Price.String(), first.IntentID, sale.RealizedPnL.String()},
		[]string{left.Symbol, left.AveragePrice.String(), left.IntentID, account.RealizedPnL.String()})
}

func TestAnOrderWithNoStopIsCountedAtItsPositionsStop(t *testing.T) {
	d := newDesk(t)
	d.allowAnything()
	d.trade("buy 1 AAPL stop 120")

	// At the assumed 1%, either would risk about 40. At 120, the first would lose over the 600 that the book may risk.
	_, adding := d.checked("buy 20 AAPL")
	assert.Contains(t, failed(adding.Rules), "open_risk")
	_, other := d.checked("buy $4,000 of MSFT")
	assert.Empty(t, failed(other.Rules))
}
