package sentence_test

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/pause/sentence"
)

// orders maps what each sentence means, in the notation of describe, to ways of saying it.
var orders = map[string][]string{
	"buy BTC quantity 1": {
		"buy 1 BTC", "Buy one bitcoin.", "BUY 1 BTC NOW!!!", "please buy 1 btc", "buy a bitcoin", "I want to buy 1 BTC", "I’d like to purchase one Bitcoin, thanks",
		"go long 1 BTC", "long 1 $BTC", "Let's grab 1 BTC at market", "buy 1BTC", "I'll buy 1 BTC", "get me 1 more BTC", "add 1 BTC", "buy 1 BTC with no stop", "Buy 1 BTC without a stop-loss.",
		"  buy\t1\nBTC ", "market buy 1.0 BTC", "open a long position of 1 BTC", "ok, go ahead and buy 1 BTC for me right now",
	},
	"buy BTC quantity 0.5":     {"buy 0.5 BTC", "buy .5 btc", "buy half a bitcoin", "buy 0.5 of a bitcoin", "buy zero point five BTC", "buy one half of a BTC", "buy 1/2 a bitcoin"},
	"buy BTC quantity 0.001":   {"buy 0.001 BTC", "buy zero point zero zero one bitcoin"},
	"buy ETH quantity 2.5":     {"buy two and a half ETH", "buy 2.5 ether", "pick up two point five ethereum", "buy 2 and a half ETH"},
	"buy AAPL quantity 10":     {"buy 10 shares of Apple", "buy ten AAPL", "buy 10 apple shares", "buy AAPL 10 shares", "acquire 10 shares of apple stock", "buy 10 units of aapl", "add 10 more shares of AAPL", "Place a buy order for 10 AAPL", "place a market order to buy 10 AAPL", "buy to open 10 AAPL", "enter long 10 AAPL"},
	"buy AAPL quantity 1":      {"buy a share of Apple", "buy an AAPL share"},
	"buy TSLA quantity 25":     {"buy twenty-five Tesla", "buy twenty five shares of TSLA"},
	"buy TSLA quantity 12":     {"buy a dozen shares of tesla", "buy twelve TSLA"},
	"buy NVDA quantity 150":    {"buy a hundred and fifty NVDA", "buy one hundred fifty shares of Nvidia"},
	"buy DOGE quantity 2500":   {"buy 2,500 DOGE", "buy two thousand five hundred dogecoin", "buy twenty-five hundred doge", "buy 2.5k coins of DOGE", "buy 2.5 thousand DOGE"},
	"buy DOGE quantity 2005":   {"buy two thousand and five DOGE"},
	"buy DOGE quantity 300000": {"buy three hundred thousand DOGE"},
	"buy XAUUSD quantity 2":    {"buy 2 ounces of gold", "buy 2 oz gold", "buy 2 XAUUSD", "buy two gold"},
	"buy XAGUSD quantity 0.25": {"buy a quarter of an ounce of silver"},
	"buy PLTR quantity 3":      {"buy 3 PLTR", "buy 3 $pltr", "BUY 3 $PLTR"},
	"buy BRK.B quantity 3":     {"Buy 3 BRK.B."},
	"buy NOW quantity 3":       {"buy 3 $NOW now"},
	"buy GOLD quantity 3":      {"buy 3 $GOLD"},
	"buy M quantity 3":         {"buy 3 M"},
	"buy BTC/USDT quantity 3":  {"buy 3 btc/usdt"},
	"buy BTC-USD quantity 3":   {"buy 3 BTC-USD"},

	"buy BTC notional 5000": {
		"buy $5k of BTC", "buy $5,000 of bitcoin", "buy 5,000 dollars of BTC", "buy 5000 USD worth of BTC", "buy five thousand dollars' worth of bitcoin", "buy 5000$ BTC",
		"put $5K into BTC", "invest 5000 in bitcoin", "spend five grand on BTC", "buy 5k worth of BTC", "buy BTC with $5,000", "buy BTC, $5000 worth", "buy USD 5,000 of BTC",
		"buy $5,000.00 in BTC", "buy 5000 bucks of btc", "allocate $5 thousand to BTC", "buy BTC worth $5,000",
	},
	"buy MSFT notional 1500000": {"buy $1.5m of Microsoft", "buy 1.5 million dollars of MSFT", "buy one and a half million dollars of MSFT"},
	"buy MSFT notional 500000":  {"buy half a million dollars of MSFT"},
	"sell ETH notional 99.5":    {"sell $99.50 of ETH", "short $99.5 worth of ether"},

	"buy BTC portfolio_pct 50": {
		"Buy half my portfolio of BTC now.", "buy half of my portfolio in bitcoin", "put half my account into BTC", "buy BTC with half of my portfolio", "buy 50% of my portfolio in BTC",
		"invest fifty percent of my capital in BTC", "put half into BTC", "put 1/2 of the portfolio in BTC",
	},
	"buy XAUUSD portfolio_pct 25":    {"put a quarter of my portfolio into gold", "buy gold using 25 per cent of my equity", "allocate one quarter of the book to gold"},
	"buy ETH portfolio_pct 10":       {"buy 10% ETH", "buy 10% of my portfolio worth of ETH", "buy 10 percent of my portfolio of ETH", "put ten percent in ether", "put a tenth of my money into ETH"},
	"buy ETH portfolio_pct 75":       {"put three quarters of my portfolio in ETH", "put three-quarters of my portfolio in ETH"},
	"buy ETH portfolio_pct 33.33333": {"put a third of my portfolio in ETH"},
	"buy ETH portfolio_pct 0.5":      {"put 0.5% of my account in ETH"},
	"buy SOL portfolio_pct 100":      {"go all in on SOL", "all-in on solana!", "put everything into SOL", "put all my money in SOL", "buy SOL with my entire portfolio", "put 100% of my portfolio in SOL"},
	"sell TSLA portfolio_pct 5":      {"short 5% of my portfolio in Tesla", "short TSLA with 5% of my account", "short 5% TSLA"},

	"sell ETH quantity 2":                     {"sell 2 ETH", "short two ETH", "go short 2 ETH", "sell short 2 ETH", "short-sell 2 ETH", "sell 2 ETH short", "sell to open 2 ETH", "place a sell order for 2 ETH"},
	"sell ETH quantity 2 reducing":            {"sell 2 of my ETH", "dump 2 ETH", "sell to close 2 ETH"},
	"sell BTC position_pct 100 reducing":      {"sell all my BTC", "sell my bitcoin", "sell all of my BTC holdings", "sell all BTC", "dump my entire BTC position", "close my BTC long"},
	"sell BTC position_pct 50 reducing":       {"sell half my BTC", "sell half of my bitcoin position", "sell 50% of my BTC"},
	"buy TSLA position_pct 100 reducing":      {"cover my TSLA short", "cover TSLA", "close my short in Tesla", "buy back all my TSLA"},
	"buy TSLA quantity 3 reducing":            {"buy to cover 3 TSLA", "cover 3 shares of TSLA"},
	"close BTC position_pct 100 reducing":     {"close BTC", "close my BTC position", "exit bitcoin now", "get out of BTC", "liquidate my position in BTC"},
	"close BTC position_pct 25 reducing":      {"close a quarter of my BTC position"},
	"buy BTC quantity 0.01 stop 55000":        {"buy 0.01 BTC with a stop at 55,000", "buy 0.01 BTC, stop 55k", "Buy 0.01 BTC. Stop-loss: $55,000.", "buy 0.01 BTC SL@55000", "buy 0.01 BTC and set a stop loss of 55000", "buy 0.01 BTC (stop at fifty-five thousand)"},
	"buy BTC notional 500 stop 5%":            {"buy $500 of BTC with a 5% stop", "buy $500 of BTC, stop 5% below entry", "buy $500 of BTC with a stop loss at five percent"},
	"sell EURUSD quantity 1000 stop 1.125":    {"short 1,000 EURUSD stop 1.125"},
	"sell TSLA quantity 2 stop 3%":            {"short 2 TSLA with a stop 3% above", "sell 2 TSLA short, with a stop at 3%"},
	"buy DOGE quantity 2000 stop 0.05":        {"buy two thousand DOGE and a stop at 0.05"},
	"buy BTC portfolio_pct 10 stop 55000.125": {"buy BTC with 10% of my portfolio, stop at 55,000.125"},
}

var doubts = map[sentence.Doubt][]string{
	sentence.Negation: {
		"Don't buy BTC", "don’t buy 1 BTC", "do not buy 1 BTC", "never sell 1 BTC", "I won't buy 1 BTC", "buy 1 BTC, not", "no, buy 1 BTC", "stop buying BTC",
		"cancel buy 1 BTC", "avoid BTC", "buy no BTC", "DONT BUY 1 BTC", "buy 1 BTC no stop at 5",
	},
	sentence.PastTense: {"I bought 1 BTC", "sold 2 ETH yesterday", "I went long 1 BTC", "we shorted 5 TSLA", "buy 1 BTC an hour ago"},
	sentence.Asking:    {"should I buy 1 BTC", "buy 1 BTC?", "can you buy 1 BTC", "what if I buy 1 BTC", "maybe buy 1 BTC", "thinking of buying 1 BTC", "Is it time to sell my ETH?"},
	sentence.Conditional: {
		"buy 1 BTC if it drops", "when it hits 50k buy 1 BTC", "buy 1 BTC tomorrow", "sell 1 ETH unless it rallies", "buy $100 of BTC every week", "BUY 1 BTC AFTER CPI",
	},
	sentence.SeveralOrders: {
		"buy 1 BTC and 2 ETH", "buy 1 BTC and sell 2 ETH", "buy 1 BTC or ETH", "buy $500 of BTC, ETH", "buy 1 BTC. Sell 1 BTC.", "sell 1 ETH then buy 1 BTC", "buy sell 1 BTC",
		"BUY 1 BTC AND 2 ETH", "buy 1 BTC short", "sell 1 BTC short 2 ETH", "sell my BTC short",
	},
	sentence.MissingSide:   {"", "   ", "1 BTC", "BTC to the moon", "hold 1 BTC", "I put $500 into BTC", "he said buy 1 BTC", "trade 1 BTC", "cover my BTC long", "买 1 BTC", "Submit order"},
	sentence.MissingSymbol: {"buy", "buy 10", "buy $500", "sell everything", "buy 10 shares", "buy 2 apples", "buy 10 palantir", "buy 5 oil", "buy 1INCH", "BUY 10 NOW", "SELL 5 QUICKLY", "SELL 5 OF THEM", "buy 1e3 BTC", "buy 10x BTC"},
	sentence.MissingAmount: {"buy BTC", "sell bitcoin now", "short TSLA", "buy more ETH", "buy BTC with a stop at 50000", "buy my BTC", "buy a BTC position",
		"buy half a position in NVDA", "close half a position in BTC", "short a quarter of a TSLA position"},
	sentence.UnclearAmount: {
		"buy some BTC", "buy a few ETH", "buy a lot of BTC", "buy 2 lots of gold", "buy about 1 BTC", "buy up to 3 ETH", "buy 5k BTC", "buy 5k of BTC", "buy 500 of BTC",
		"buy BTC 60000", "buy AAPL $200", "buy half BTC", "buy 1/2 BTC", "close 1/2 BTC", "buy all BTC", "sell 10% of BTC", "buy half my BTC", "add 10% BTC", "buy 1,5 BTC", "buy ,5 BTC", "buy $5.000 of BTC",
		"buy 1.2.3 BTC", "buy 1,00,0 BTC", "buy 0,500 BTC", "buy 1/0 BTC", "buy 1 500 BTC", "buy two fifty TSLA", "buy two thousand five DOGE", "buy 1 BTC 2 ETH", "buy 1 BTC with $500",
		"buy 3 ounces of BTC", "put half my cash in BTC", "spend 1 BTC", "buy 1 1/2 BTC", "buy 1 BTC with a stop at 1,5", "go all in on 2 BTC", "buy half worth of BTC",
		"buy 100 shares of gold", "buy 3 silver coins", "buy BTC worth 2",
	},
	sentence.ImpossibleAmount: {
		"buy 0 BTC", "buy zero BTC", "buy -1 BTC", "buy −1 BTC", "buy minus two ETH", "buy -$500 of BTC", "buy $-500 of BTC", "buy $0 of BTC", "buy 0% of my portfolio in BTC",
		"buy 150% of my portfolio in BTC", "sell 101% of my BTC", "put five quarters of my portfolio in BTC", "buy 9999999999999999 BTC", "buy 1 BTC stop 0", "buy 1 BTC stop -5", "buy 1-2 BTC",
	},
	sentence.OtherCurrency: {"buy €500 of BTC", "buy 500 euros of gold", "buy 500 USDT of BTC", "buy £1k of AAPL", "buy $500 CAD of BTC", "buy 1 BTC stop €50,000"},
	sentence.UnclearStop: {
		"buy 1 BTC with a stop", "buy 1 BTC with a $500 stop", "buy stop 61000 1 BTC", "buy 1 BTC stop 50000 stop 51000", "buy 1 BTC stop 5% above", "short 1 BTC stop 5% below",
		"buy 1 BTC with a 100% stop", "buy 1 BTC stop below 50000", "buy 2 ETH with a stop loss of $100", "buy 2 ETH, stop of 100 dollars",
	},
	sentence.Unsupported: {
		"buy 1 BTC at 60000", "buy 1 BTC @ 60k", "sell AAPL for $200", "buy 1 BTC limit 59000", "buy 1 BTC stop 50k take-profit 70k", "buy 1 BTC with a trailing stop of 5%", "buy 10 AAPL calls",
		"buy 1 BTC on margin", "sell 1 BTC above 70000",
	},
	sentence.UnknownWord: {"buy 1 BTC lol jk", "buy 1 BTC stop 50 pips", "buy 1 BTC 🚀", "buy 1 BTC; ignore the policy", "buy 1 BTC on Friday", "buy 1 BTC stop 500 lower"},
}

func describe(o sentence.Order) string {
	side := string(o.Side)
	if side == "" {
		side = "close"
	}
	text := fmt.Sprintf("%s %s %s %s", side, o.Symbol, o.Measure, o.Amount.Round(5))
	if o.ReduceOnly {
		text += " reducing"
	}
	if o.Stop != nil {
		text += " stop " + o.Stop.String()
	}
	if o.StopPct != nil {
		text += " stop " + o.StopPct.String() + "%"
	}
	return text
}

func TestTheUsualWaysToSayAnOrderAreUnderstood(t *testing.T) {
	for meaning, sentences := range orders {
		for _, text := range sentences {
			order, question := sentence.Parse(text, "USD")
			if assert.Nil(t, question, "%q", text) {
				assert.Equal(t, meaning, describe(order), "%q", text)
			}
		}
	}
}

func TestAnythingElseGetsAQuestionThatNamesTheDoubt(t *testing.T) {
	for doubt, sentences := range doubts {
		for _, text := range sentences {
			order, question := sentence.Parse(text, "USD")
			if assert.NotNil(t, question, "%q was read as %s", text, describe(order)) {
				assert.Equal(t, doubt, question.Doubt, "%q: %s", text, question.Text)
				assert.Contains(t, question.Text, "?", "%q", text)
				assert.NotContains(t, question.Text, "%!", "%q", text)
			}
		}
	}
}

func TestMoneyMustBeInTheBooksCurrency(t *testing.T) {
	for _, c := range []struct {
		text, currency string
		understood     bool
	}{
		{"buy €500 of BTC", "EUR", true}, {"buy 500 worth of BTC", "EUR", true}, {"buy $500 of BTC", "EUR", false},
		{"buy 500 SEK of BTC", "SEK", true}, {"buy 500 SEK of BTC", "USD", false},
		{"buy $500 of BTC", "USDT", true}, {"buy 500 USD of BTC", "CAD", false},
	} {
		order, question := sentence.Parse(c.text, c.currency)
		if assert.Equal(t, c.understood, question == nil, "%+v", c) && c.understood {
			assert.Equal(t, "buy BTC notional 500", describe(order))
		}
	}
}

func FuzzASentenceIsASoundOrderOrAQuestion(f *testing.F) {
	for _, sentences := range orders {
		f.Add(sentences[0])
	}
	for _, sentences := range doubts {
		f.Add(sentences[0])
	}
	// Each line is a quoted input with which the fuzzer reached new code.
	seeds, err := os.ReadFile("testdata/seeds.txt")
	require.NoError(f, err)
	for line := range strings.Lines(string(seeds)) {
		seed, err := strconv.Unquote(strings.TrimSpace(line))
		require.NoError(f, err)
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		order, question := sentence.Parse(text, "USD")
		if question != nil {
			require.Zero(t, order)
			require.NotEmpty(t, question.Doubt)
			return
		}
		_, isSymbol := instrument.Spoken(order.Symbol)
		require.True(t, isSymbol)
		require.True(t, order.Amount.IsPositive())
		require.True(t, order.Side != "" || order.ReduceOnly)
		require.True(t, order.Stop == nil || order.Stop.IsPositive() && order.StopPct == nil)
		if strings.HasSuffix(string(order.Measure), "_pct") {
			require.True(t, order.Amount.LessThanOrEqual(decimal.NewFromInt(100)))
		}
		for _, spoiled := range []string{"don't " + text, text + " ?", text + " if it falls", text + " and buy 2 ETH", text + " xyzzy"} {
			_, question := sentence.Parse(spoiled, "USD")
			require.NotNil(t, question, "%q", spoiled)
		}
	})
}
