package recall_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/ledger"
)

func TestEverySpellingAndEveryInstrumentOfAnUnderlyingIsRecalled(t *testing.T) {
	d := newDesk(t)
	for range 14 {
		d.remember(`"symbol":"BTC/USDT"`)
	}
	d.remember(`"symbol":"SPY 260320P00471000"`)

	for symbol, trades := range map[string]int{"BTCUSDT": 14, "BTC/USDT:USDT": 14, "ETHUSDT": 0, "SPY   260320P00471000": 1, "SPY": 1} {
		assert.Equal(t, trades, d.recall(`"symbol":"`+symbol+`"`).TradesSearched, symbol)
	}
	beliefs := d.recall(`"symbol":"BTC-PERP","memory_types":["semantic"]`).Memories
	require.Len(t, beliefs, 1)
	assert.Equal(t, "BTCUSDT", beliefs[0].Symbol, "a belief names what was traded, not what was asked")
	assert.Equal(t, "BTC/USDT", d.recall(`"symbol":"BTC","memory_types":["episodic"]`).Memories[0].Symbol)
}

func TestFiltersAndCitationsMatchEverySpellingOfAnInstrument(t *testing.T) {
	d := newDesk(t)
	asked := d.recall(`"symbol":"btc-usdt"`)
	d.recall(`"symbol":"ETHUSDT"`)
	d.remember(`"symbol":"BTC/USDT","trade_id":"slash"`)
	d.remember(`"symbol":"BINANCE:BTCUSDT"`)
	d.remember(`"symbol":"BTCUSDT.P"`)

	listed := must(d, ledger.ListTrades, `"symbol":"btcusdt","outcome":"win"`)
	assert.Len(t, listed.Trades, 2, "the perpetual is another instrument")
	assert.Equal(t, 2, listed.Count)
	assert.Empty(t, must(d, ledger.ListTrades, `"symbol":"SOL"`).Trades)
	assert.Len(t, must(d, ledger.ListDecisions, `"symbol":"BTC_USDT"`).Decisions, 1)
	cited := must(d, ledger.GetTrade, `"trade_id":"slash"`).Record.Decision
	require.NotNil(t, cited)
	assert.Equal(t, asked.DecisionID, cited.DecisionID)
}
