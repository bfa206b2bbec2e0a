package statement_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/op"
)

func roundTripOf(symbol string) string {
	return fillHeader + "2026-03-02," + symbol + ",buy,1,5\n2026-03-03," + symbol + ",sell,1,6\n"
}

func TestAGuessThatTheRowsDoNotBearOutIsAQuestion(t *testing.T) {
	for name, c := range map[string]struct{ file, asked string }{
		"an amount that is the money before fees": {
			"date,symbol,side,held,price,amount,net amount\n2026-03-02,ABC,buy,10,50,500,501\n2026-03-03,ABC,sell,10,52,520,519\n", "columns quantity",
		},
		"a round stake in a coin": {
			"time,symbol,side,amount,price\n2026-03-02,ETHUSDT,buy,100,3000\n2026-03-03,ETHUSDT,sell,100,3100\n", "columns quantity",
		},
		"amounts of which only two happen to cancel": {
			"time,symbol,side,amount,price\n2026-03-02,ABC,buy,500,50\n2026-03-03,ABC,sell,500,52\n2026-03-04,ABC,buy,510,51\n2026-03-05,ABC,sell,530,53\n2026-03-06,ABC,buy,490,49\n",
			"columns quantity",
		},
		"no headings, and a part sold at the price paid": {"2026-03-02,ABC,buy,100,50\n2026-03-03,ABC,sell,40,50\n", "columns quantity"},
		"no headings, and closed trades with their P&L":  {"2026-03-02,ABC,long,10,25\n2026-03-03,ABC,short,10,30\n", "columns quantity"},
		"no headings, and a loss among the prices":       {"2026-03-02,ABC,buy,10,25\n2026-03-03,ABC,sell,10,-24\n", "columns quantity"},
		"a US future's root in another currency": {
			"date,symbol,side,qty,price,currency\n2026-03-02,SiZ6,buy,1,80000,RUB\n2026-03-03,SiZ6,sell,1,80100,RUB\n", "multiplier /SI",
		},
		"a swap that is traded in contracts": {roundTripOf("BTC-USDT-SWAP"), "multiplier BTC-USDT-SWAP"},
		"MetaTrader's time or Denver's":      {inJuly("Time (MT)", ""), "columns time"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := tryRead(t, c.file, "", imports.Answers{})
			questions := op.AsError(err).Questions
			require.NotEmpty(t, questions, "%v", err)
			assert.Equal(t, c.asked, string(questions[0].Parameter)+" "+questions[0].Subject)
		})
	}
}

func TestAPairsPnLIsInWhatItIsPricedIn(t *testing.T) {
	for _, c := range []struct{ symbol, book, want string }{
		{"BTCUSDT", "USD", "USD"}, {"BTCUSDT", "USDT", "USDT"}, {"BTCUSDT", "EUR", "USDT"}, {"SOL/USDC", "EUR", "USDC"},
		{"SOL-USD", "EUR", "USD"}, {"SOL-TRY", "USD", "TRY"}, {"SOLBNB", "USD", "BNB"}, {"SUSD", "EUR", "EUR"}, {"HYUNDAI", "INR", "INR"},
	} {
		s, err := tryRead(t, roundTripOf(c.symbol), c.book, imports.Answers{})
		require.NoError(t, err)
		assert.Equal(t, c.want, s.Currency, "%s in a book of %s", c.symbol, c.book)
	}
}
