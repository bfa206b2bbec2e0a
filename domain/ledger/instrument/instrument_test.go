package instrument_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/ledger/instrument"
)

// describe gives an instrument's name, underlying, kind, multiplier and currency.
func describe(i instrument.Instrument) string {
	text := fmt.Sprintf("%s | %s %s %s %s", i.Name, i.Underlying, i.Kind, i.Multiplier, i.Currency)
	if i.Inverse {
		text += " inverse"
	}
	return strings.TrimSpace(text)
}

// spellings is model-labelled, from the venues' published symbols and contract sizes. A multiplier of 0 is a question.
var spellings = map[string][]string{
	"BTCUSDT | BTC pair 1 USDT":        {"BTC/USDT", "btc-usdt", "BINANCE:BTCUSDT", " BTC_USDT ", "XBT/USDT", "USDT-BTC", "BTC USDT"},
	"BTCUSD | BTC pair 1 USD":          {"BTC-USD", "XBT/USD", "XXBTZUSD", "BTCUSDm", "X:BTCUSD", "BTCUSD.", "BTCUSD#"},
	"BTCFDUSD | BTC pair 1 FDUSD":      {"BTC/FDUSD"},
	"BTCTUSD | BTC pair 1 TUSD":        {"BTC/TUSD"},
	"BTCEUR | BTC pair 1 EUR":          {"BTC/EUR", "XBTEUR"},
	"BTCKRW | BTC pair 1 KRW":          {"KRW-BTC"},
	"BTC | BTC pair 1":                 {"BTC.", "$btc", "XBT", "bitcoin", "BTC-", "BTC!", "BTC..", "#BTC", "CRYPTO:BTC", "KRAKEN:XBT"},
	"ETH | ETH pair 1":                 {"BINANCE:ETH"},
	"DOTUSD | DOT pair 1 USD":          {"DOT/USD"},
	"BNBUSD | BNB pair 1 USD":          {"BNB-USD"},
	"XYZ/BUSD | XYZ pair 1 BUSD":       {"XYZ-BUSD"},
	"PERPUSDT | PERP pair 1 USDT":      {"PERP/USDT"},
	"1000PEPEUSDT | PEPE pair 1 USDT":  {"1000PEPE/USDT"},
	"ETHBTC | ETHBTC pair 1 BTC":       {"ETH/BTC", "XETHXXBT"},
	"EURUSD | EUR pair 1 USD":          {"EUR/USD", "EUR_USD", "EUR.USD", "EURUSD=X", "EURUSD.pro", "EURUSDm", "EURUSD+", "FX:EURUSD", "EURUSD.p", "EURUSD-ECN", "EURUSDmicro", "EURUSD.t"},
	"USDJPY | USDJPY pair 1 JPY":       {"USD/JPY", "USDJPY.r"},
	"EURGBP | EURGBP pair 1 GBP":       {"EUR/GBP"},
	"XAUUSD | XAU pair 1 USD":          {"XAUUSD.PRO", "XAUUSDm", "OANDA:XAUUSD", "XAU_USD"},
	"BTCUSDT.P | BTC perpetual 1 USDT": {"BTC/USDT:USDT", "BTCUSDT:USDT", "BINANCE:BTCUSDT.P", "BTCUSDT Perpetual", "BTCUSDT-PERP", "BYBIT:BTC/USDT:USDT"},

	"BTC/USD:USD | BTC perpetual 1 USD":           {"BTC-PERP", "BTCPERP", "PF_XBTUSD", "BTC-USD-PERP"},
	"BTC-USDT-SWAP | BTC perpetual 0 USDT":        {"OKX:BTC-USDT-SWAP"},
	"XBTUSDTM | BTC perpetual 0 USDT":             {},
	"XBTUSD | BTC perpetual 0 USD inverse":        {"BITMEX:XBTUSD"},
	"BTC/USD:BTC | BTC perpetual 0 USD inverse":   {"XBT/USD:XBT"},
	"BTC-PERPETUAL | BTC perpetual 0 USD inverse": {},
	"BTCUSD_PERP | BTC perpetual 100 USD inverse": {},
	"ETHUSD_PERP | ETH perpetual 10 USD inverse":  {},
	"BTCUSDT_260327 | BTC future 0 USDT":          {},
	"BTC/USDT:USDT-260327 | BTC future 1 USDT":    {},
	"BTC-27MAR26 | BTC future 0 USD inverse":      {},
	"BTC-27MAR26-100000-C | BTC option 0":         {},
	"BTCUSDT_UMCBL | BTC other 0":                 {},

	"ESM6 | ES future 50 USD":                    {"/ESM26", "ESM2026", "ES 06-26", "ES JUN26", "ES 19JUN26", "CME_MINI:ESM2026", "/ESM26:XCME", "ESM6 Index", "ES19M26", "ES Jun'26", "ESM26.CME"},
	"MNQZ6 | NQ future 2 USD":                    {"F.US.MNQZ26", "MNQ 12-26"},
	"M2KH6 | RTY future 5 USD":                   {"M2KH26"},
	"6EH6 | EUR future 125000 USD":               {"/6EH26"},
	"GCG6 | XAU future 100 USD":                  {"GCG26"},
	"/ES | ES future 50 USD":                     {"ES1!", "ES=F", "@ES", "CME_MINI:ES1!"},
	"ES2! | ES future 50 USD":                    {},
	"FDAXZ5 | DAX future 25 EUR":                 {"FDAX 12-25"},
	"ZCZ6 | ZC future 0":                         {"/ZCZ26"},
	"XYZH26 | XYZH26 future 0":                   {},
	"/PAH3 | XPD future 100 USD":                 {"PAH23"},
	"CL | CL other 0":                            {},
	"CL.US | CL share 1":                         {"NYSE:CL", "CL US Equity"},
	"MES | ES other 0":                           {},
	"MET | MET other 0":                          {},
	"US30.CASH | US30 other 0":                   {},
	"US30CASH | US30 other 0":                    {},
	"USOILM | USOIL other 0":                     {"USOILm", "FX:USOILm"},
	"GOLDMICRO | GOLD other 0":                   {},
	"CL.CASH | CL other 0":                       {},
	"ESM6.F | ES other 0":                        {},
	"XBRUSD | XBR pair 1 USD":                    {"XBRUSDm", "XBRUSD.a"},
	"IT0000000001 | IT0000000001 other 0":        {},
	"XS1234567890 | XS1234567890 bond 0":         {},
	"T 4 1/4 11/15/34 | T 4 1/4 11/15/34 bond 0": {},

	"SPY260320P00471000 | SPY option 100": {
		"SPY   260320P00471000", ".SPY260320P471", "-SPY260320P471", "O:SPY260320P00471000", "SPY_032026P471", "SPY 20MAR26 471 P",
		"SPY 2026-03-20 471 PUT", "SPY 03/20/2026 471.00 P", "SPY 3/20/2026 Put $471.00", "SPY Mar 20 '26 $471 Put",
	},
	"SPXW260320C05002500 | SPX option 100":           {"SPXW 20MAR26 5002.5 C"},
	"AAPL1260320C00100000 | AAPL option 0":           {"AAPL1 260320C00100000"},
	"ES 20MAR26 5000 C | ES option 0":                {},
	"NIFTY26MAR22000CE | NIFTY26MAR22000CE option 0": {},

	"AAPL | AAPL share 1":                      {"NASDAQ:AAPL", "aapl.us", "$AAPL", "#AAPL", "AAPL:XNAS", "AAPL_US_EQ"},
	"BRK.B | BRK.B share 1":                    {"BRK-B", "BRK/B", "BRK B", "NYSE:BRK.B"},
	"VOD.L | VOD share 1 GBX":                  {"LSE:VOD", "LSE:VOD.L"},
	"BT-A.L | BT-A share 1 GBX":                {"LSE:BT.A", "BT.A.L"},
	"BBD-B.TO | BBD-B share 1 CAD":             {"BBD.B.TO", "BBD/B.TO", "TSX:BBD.B", "TSX:BBD.B.TO"},
	"NOVO-B.CO | NOVO-B share 1 DKK":           {"NOVO B.CO"},
	"RELIANCE-EQ.NS | RELIANCE-EQ share 1 INR": {"NSE:RELIANCE-EQ"},
	"M&M.NS | M&M share 1 INR":                 {"NSE:M&M"},
	"ETH.US | ETH share 1":                     {"NYSE:ETH", "AMEX:ETH", "ETH US Equity"},
	"7203.T | 7203 share 1 JPY":                {},
	"BP:LN | BP:LN share 1":                    {},
	"WIF | WIF share 1":                        {"BINANCE:WIF"},
	"JSE:SOL | SOL share 1":                    {},
	"PAH3 | PAH3 share 1":                      {},
	"GBTC | GBTC share 1":                      {},
	"PERP | PERP share 1":                      {},
	"SYM0001 | SYM0001 share 1":                {},
	"贵州茅台 | 贵州茅台 share 1":                      {},
}

func TestEverySpellingOfAnInstrumentHasItsNameAndTerms(t *testing.T) {
	for want, symbols := range spellings {
		name, _, _ := strings.Cut(want, " | ")
		for _, symbol := range append(symbols, name) {
			assert.Equal(t, want, describe(instrument.Of(symbol)), symbol)
		}
	}
	assert.Zero(t, instrument.Of("  "))
}

func TestWhatBrokersCountInLotsIsMarkedSo(t *testing.T) {
	for symbol, want := range map[string]bool{
		"EURUSD": true, "XTIUSD": true, "XAUUSDc": true, "EURUSDc": true,
		"BTCUSDC": false, "EURUSDT": false, "EUR/USDC": false, "EUR-USDC": false, "BINANCE:EURUSDC": false,
	} {
		assert.Equal(t, want, instrument.Of(symbol).InLots, symbol)
	}
}

func TestAnOptionKnowsItsExpiryStrikeAndRight(t *testing.T) {
	put := instrument.Of("SPY   260320P00471500")
	assert.Equal(t, "2026-03-20 471.5 true", fmt.Sprint(put.Expiry.Format("2006-01-02"), " ", put.Strike, " ", put.Put))
	assert.False(t, instrument.Of("SPY 261340P00471000").Known(), "there is no such day")
}

func TestAMoveIsWorthWhatTheTermsSay(t *testing.T) {
	d := decimal.RequireFromString
	for _, c := range []struct{ symbol, multiplier, quantity, entry, exit, book, rate, gain, value string }{
		{"AAPL", "0", "10", "100", "108", "USD", "0", "80", "1080"},
		{"ESM6", "0", "-2", "5000", "5001.25", "USD", "0", "-125", "-500125"},
		{"BTCUSDT", "0", "0.5", "100", "110", "USD", "0", "5", "55"},
		{"USDJPY", "0", "10000", "150", "151", "USD", "0", "66.225165562914", "10000"},
		{"EURGBP", "0", "10000", "0.85", "0.86", "USD", "1.25", "125", "10750"},
		{"XBTUSD", "1", "2000", "80000", "100000", "USD", "0", "500", "2000"},
		{"XBTUSD", "1", "2000", "80000", "100000", "BTC", "0", "0.005", "0.02"},
		{"CLK0", "0", "1", "10", "-37", "USD", "0", "-47000", "-37000"},
	} {
		found, money := instrument.Of(c.symbol).WithMultiplier(d(c.multiplier)), instrument.Money{Currency: c.book, Rate: d(c.rate)}
		gain, err := found.Gain(d(c.quantity), d(c.entry), d(c.exit), money)
		require.NoError(t, err, c.symbol)
		value, err := found.Value(d(c.quantity), d(c.exit), money)
		require.NoError(t, err, c.symbol)
		assert.Equal(t, []string{c.gain, c.value}, []string{gain.String(), value.String()}, c.symbol)
	}
}

func TestWhatCannotBeValuedIsAQuestion(t *testing.T) {
	for symbol, term := range map[string]string{"ZCZ6": "multiplier", "XBTUSD": "multiplier", "EURGBP": "rate", "VOD.L": "rate", "USDJPY": "price"} {
		_, err := instrument.Of(symbol).Gain(decimal.NewFromInt(1), decimal.NewFromInt(1), decimal.Zero, instrument.Money{Currency: "USD"})
		var question *instrument.Question
		require.ErrorAs(t, err, &question, symbol)
		assert.Equal(t, term, question.Term, symbol)
	}
}

func TestACatalogAddsAliasesAndTerms(t *testing.T) {
	catalog := &instrument.Catalog{
		Aliases: map[string]string{"GOLD": "XAUUSD", "FB": "META"},
		Terms: map[string]instrument.Terms{
			"XAUUSD": {Multiplier: decimal.NewFromInt(100)}, "/ZC": {Multiplier: decimal.NewFromInt(50)},
			"XBTUSD": {Multiplier: decimal.NewFromInt(1), Inverse: new(false), Kind: instrument.Pair},
		},
	}
	for symbol, want := range map[string]string{
		"gold#": "XAUUSD | XAU pair 100 USD", "ZCH27": "ZCH7 | ZC future 50", "XBTUSD": "XBTUSD | BTC pair 1 USD",
		"FB260320C00100000": "FB260320C00100000 | META option 100", "AAPL": "AAPL | AAPL share 1",
	} {
		assert.Equal(t, want, describe(catalog.Of(symbol)), symbol)
	}
}

// Names are stored and read again, so a name must mean what its spellings do.
func TestANameIsOneOfItsOwnSpellings(t *testing.T) {
	pieces := strings.Fields(`BTC XBT ETH USD USDT BUSD EUR XAU JPY ES PA CL SPY BRK XYZ B L M P C H 3 26 1! =F 260320 00471000 471 20MAR26 PERP SWAP US
		LSE: BINANCE: / / - - _ . . : $ # @`)
	pieces = append(pieces, " ", " ")
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		symbol := ""
		for range 1 + random.IntN(5) {
			symbol += pieces[random.IntN(len(pieces))]
		}
		found := instrument.Of(symbol)
		assert.Equal(t, describe(found), describe(instrument.Of(found.Name)), "%q", symbol)
	}
}

func TestPeopleSayATickerOrACommonName(t *testing.T) {
	for text, want := range map[string]string{
		"btc": "BTC", "Bitcoin": "BTC", "gold": "XAUUSD", "$GOLD": "GOLD", "7203.t": "7203.T", "^GSPC": "^GSPC", "ES=F": "ES=F",
		"spy  260320P00471000": "SPY 260320P00471000",
	} {
		symbol, ok := instrument.Spoken(text)
		assert.True(t, ok, text)
		assert.Equal(t, want, symbol)
	}
	for _, text := range []string{"", "$", "two words", "<b>", "-"} {
		_, ok := instrument.Spoken(text)
		assert.False(t, ok, text)
	}
}
