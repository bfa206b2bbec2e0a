package pause_test

import (
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/gate/pause"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/op"
)

func TestAClosedPositionBecomesAMockTradeLinkedToItsIntents(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	quoted := run(d, pause.GetQuote, d.agent, pause.QuoteInput{Symbol: "apple"})
	opened := d.trade("buy 4 AAPL stop 150")
	assert.Equal(t, []string{"mock", opened.Price.String()}, []string{quoted.Source, quoted.Price.String()})
	d.wait(time.Hour)
	half := d.trade("sell half my apple")
	assert.Empty(t, half.TradeID)
	d.wait(time.Hour)
	closed := d.trade("close AAPL")

	two, four := decimal.NewFromInt(2), decimal.NewFromInt(4)
	pnl := half.Price.Mul(two).Add(closed.Price.Mul(two)).Sub(opened.Price.Mul(four))
	require.False(t, pnl.IsZero())
	trade := run(d, memory.GetTrade, d.Owner, memory.TradeRef{TradeID: closed.TradeID})
	assert.Equal(t, []string{"mock", "long", pnl.String(), "4"}, []string{string(trade.Provenance), string(trade.Direction), trade.PnL.String(), trade.LotSize.String()})
	assert.Equal(t, []string{opened.IntentID, closed.IntentID}, trade.Tags)
	assert.InDelta(t, pnl.InexactFloat64()/(4*(opened.Price.InexactFloat64()-150)), *trade.PnLR, 1e-4)
	assert.InDelta(t, 7200, *trade.HoldSeconds, 0)

	account := run(d, pause.GetPaperAccount, d.agent, op.InBook{})
	assert.Empty(t, account.Positions)
	assert.Equal(t, pnl.Add(decimal.NewFromInt(10_000)).String(), account.Cash.String())
	assert.Equal(t, pnl.String(), account.RealizedPnL.String())
}

func TestASaleThroughFlatOpensAShort(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.trade("buy 2 AAPL stop 150")
	flip := d.trade("sell 5 AAPL stop 250")
	assert.NotEmpty(t, flip.TradeID)
	account := run(d, pause.GetPaperAccount, d.agent, op.InBook{})
	require.Len(t, account.Positions, 1)
	short := account.Positions[0]
	assert.Equal(t, []string{"short", "3", flip.IntentID, "10000"}, []string{short.Direction, short.Quantity.String(), short.IntentID, account.Equity.String()})

	d.wait(time.Hour)
	covered := d.trade("cover my AAPL short")
	trade := run(d, memory.GetTrade, d.Owner, memory.TradeRef{TradeID: covered.TradeID})
	assert.Equal(t, memory.Short, trade.Direction)
	assert.Equal(t, flip.Price.Sub(covered.Price.Decimal).Mul(decimal.NewFromInt(3)).String(), trade.PnL.String())
}

func TestAnOrderToCloseNeverOpens(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.trade("buy 2 AAPL stop 150")
	twin, _ := d.checked("sell all my AAPL stop 250")
	d.trade("sell all my AAPL")
	d.assertRejected(pause.PositionChanged, d.confirm(d.Owner, twin).Result)
}
