package paper_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/domain/gate/pause/paper"
)

func TestAVenuesSpellingOfASymbolIsTheSameBet(t *testing.T) {
	for underlying, symbols := range map[string][]string{
		"BTC": {
			"BTC-PERP", "BTCPERP", "BTCUSD_PERP", "BTCUSDT.P", "BINANCE:BTCUSDT.P", "BTC/USDT:USDT", "BTCUSDT:USDT", "BTC-USDT-SWAP",
			"BTC/EUR", "XBTUSD", "XBTEUR", "BITCOIN",
		},
		"XAU": {"XAUUSD.PRO", "XAUUSDM", "OANDA:XAUUSD", "XAUEUR"}, "EUR": {"EURUSD=X"}, "AAPL": {"NASDAQ:AAPL"},
		"EURGBP": {"EUR/GBP"}, "USDJPY": {"USDJPY=X"}, "ETHBTC": {"ETH/BTC"}, "PERP": {"PERP", "PERPUSDT"}, "BRK.B": {"BRK.B"}, "GOLD": {"GOLD"},
	} {
		for _, symbol := range symbols {
			assert.Equal(t, underlying, paper.Underlying(symbol), symbol)
		}
	}
}
