package positions_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/console/consoletest"
	"github.com/ballast-desk/ballast/domain/imports/intake"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/recall"
)

func TestAnImportedOptionIsRecalledWithItsSpaces(t *testing.T) {
	d := consoletest.NewDesk(t)
	file := "time,symbol,side,quantity,price\n2026-03-02T15:00Z,SPY   260320P00471000,buy,1,2\n2026-03-02T16:00Z,SPY   260320P00471000,sell,1,2.5\n"
	_, err := intake.ImportTrades.Call(t.Context(), d.Runner, d.Owner, intake.ImportInput{Upload: intake.Upload{File: []byte(file)}})
	require.NoError(t, err)

	found := d.Invoke("recall_memories", "symbol", "SPY   260320P00471000", "market_context", "a hedge", "memory_types", "episodic").(recall.RecallOutput)
	require.Len(t, found.Memories, 1)
	assert.Equal(t, "50", found.Memories[0].PnL.String())
}

func TestBarsAreFoundUnderAnySpellingAndVenuesStayApart(t *testing.T) {
	d := consoletest.NewLabDesk(t)
	for _, symbol := range []string{"BINANCE:ETHUSDT", "BYBIT:ETHUSDT"} {
		file := "time,open,high,low,close,volume\n2024-01-01T00:00Z,1,2,1,2,1\n2024-01-01T01:00Z,2,3,2,3,1\n2024-01-01T02:00Z,3,4,3,4,1\n"
		_, err := market.Upload.Call(t.Context(), d.Runner, d.Owner, market.UploadInput{File: []byte(file), Symbol: symbol})
		require.NoError(t, err)
	}
	for asked, want := range map[string]string{"eth-usdt": "BINANCE:ETHUSDT", "bybit:ethusdt": "BYBIT:ETHUSDT"} {
		assert.Equal(t, want, d.Invoke("evolution_fetch_market_data", "symbol", asked).(market.Fetched).Symbol)
	}
}
