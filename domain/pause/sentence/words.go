package sentence

import "github.com/ballast-desk/ballast/domain/pause/paper"

// verb is a way to give an order.
type verb struct {
	phrases []string
	side    paper.Side
	// opens says that a bare percentage is of the portfolio, and spends that a bare number is money too.
	opens, spends bool
	// closes says that the order is about a position that is held.
	closes bool
	allIn  bool
}

var verbs = []verb{
	{side: paper.Buy, opens: true, phrases: []string{
		"buy", "buy me", "purchase", "acquire", "get", "get me", "grab", "pick up", "long", "go long", "open a long", "open a long position",
		"buy to open", "enter long", "enter a long", "enter a long position", "place a buy order for", "place a market buy order for",
	}},
	{side: paper.Buy, phrases: []string{"add"}},
	{side: paper.Buy, opens: true, spends: true, phrases: []string{"put", "invest", "allocate", "spend"}},
	{side: paper.Buy, allIn: true, phrases: []string{"all in", "go all in"}},
	{side: paper.Buy, closes: true, phrases: []string{"cover", "buy back", "buy to cover", "buy to close"}},
	{side: paper.Sell, phrases: []string{"sell", "place a sell order for", "place a market sell order for"}},
	{side: paper.Sell, opens: true, phrases: []string{
		"short", "go short", "sell short", "short sell", "open a short", "open a short position", "sell to open", "enter short", "enter a short", "enter a short position",
	}},
	{side: paper.Sell, closes: true, phrases: []string{"dump", "unload", "offload", "sell off", "sell to close"}},
	{closes: true, phrases: []string{"close", "close out", "exit", "flatten", "liquidate", "get out of"}},
}

var (
	// openings may come before the verb.
	openings = []string{
		"please", "pls", "ok", "okay", "hey", "yes", "now", "just", "market", "paper", "go ahead and", "let's", "lets", ",", ":", "!",
		"i want to", "i wanna", "i need to", "i'd like to", "i would like to", "i want you to", "we want to", "time to", "i'll", "i will", "i'm going to",
		"place an order to", "place a market order to", "place a paper order to",
	}
	// fillers may come anywhere after it, and change nothing.
	fillers = []string{
		"now", "right now", "right away", "immediately", "today", "asap", "please", "pls", "thanks", "thank you", "for me",
		"at market", "at the market", "at market price", "at the market price", "at the current price", "on paper",
		"more", "another", "the", ",", ".", "!", ":", ";", "(", ")", `"`,
	}
	links     = []string{"of", "in", "into", "on", "to"}
	owners    = []string{"my", "our"}
	unitWords = []string{"share", "shares", "unit", "units", "coin", "coins", "token", "tokens"}
	// pieces are not ounces: "shares of gold" are a fund's or a miner's, and a coin has any weight.
	pieces      = []string{"share", "shares", "coin", "coins", "token", "tokens"}
	ounces      = []string{"ounce", "ounces", "oz"}
	holdings    = []string{"position", "holding", "holdings", "stake", "stock"}
	portfolios  = []string{"portfolio", "account", "equity", "capital", "book", "money", "funds"}
	wholes      = []string{"entire", "whole", "total"}
	percents    = []string{"%", "percent", "per cent", "pct"}
	stopWords   = []string{"stop", "stop loss", "stoploss", "sl"}
	stopLeaders = []string{"with", "and", "set", "a", "my"}

	compoundStarts = []string{"stop", "all", "short", "take"}
)

// currencyWords maps a way to name money to the currencies that it may mean.
var currencyWords = map[string][]string{
	"$": dollars, "dollar": dollars, "dollars": dollars, "buck": dollars, "bucks": dollars,
	"€": {"EUR"}, "euro": {"EUR"}, "euros": {"EUR"}, "£": {"GBP"}, "pounds": {"GBP"}, "quid": {"GBP"}, "¥": {"JPY", "CNY"}, "yen": {"JPY"},
	"usd": {"USD"}, "usdt": {"USDT"}, "usdc": {"USDC"}, "eur": {"EUR"}, "gbp": {"GBP"}, "jpy": {"JPY"}, "chf": {"CHF"}, "cad": {"CAD"}, "aud": {"AUD"},
}

var dollars = []string{"USD", "USDT", "USDC", "CAD", "AUD", "NZD", "SGD", "HKD"}

// alarms are words that stop a sentence wherever they stand. Any unknown word
// would too: these only choose a better question, which quotes the word.
var alarms = []struct {
	doubt    Doubt
	question string
	phrases  []string
}{
	{Negation, "%q makes this sound like something not to do. What order do you want, if any?", []string{
		"not", "no", "never", "don't", "dont", "won't", "wouldn't", "shouldn't", "can't", "cannot", "didn't", "without", "avoid", "cancel", "nevermind",
		"stop buying", "stop selling",
	}},
	{PastTense, "%q sounds like a trade that is already done; remember_trade records those. Do you want a new order?", []string{
		"bought", "sold", "purchased", "shorted", "longed", "closed", "covered", "dumped", "invested", "spent", "went", "got", "yesterday", "ago", "already",
	}},
	{Asking, "%q makes this a question or a thought. Do you want to place the order? Then state it, as in " + example + ".", []string{
		"?", "should", "shall", "could", "can", "what", "why", "how", "whether", "maybe", "perhaps", "might", "thinking", "considering", "wonder",
	}},
	{Conditional, "%q makes the order wait for something, and a paper order fills at once. Do you want it now? For later, make a trading plan.", []string{
		"if", "when", "once", "unless", "until", "after", "before", "provided", "tomorrow", "later", "tonight", "next", "every", "daily", "weekly",
	}},
	{Unsupported, "A paper order is a market order with at most a stop, so %q has no place in it. Do you want the order without that?", []string{
		"limit", "target", "take profit", "tp", "trailing", "leverage", "margin", "call", "calls", "puts", "option", "options", "futures",
	}},
	{UnclearAmount, "%q is not an exact amount here. How many units, or how much money?", []string{
		"some", "few", "couple", "several", "bit", "lot", "lots", "contract", "contracts", "about", "around", "roughly", "up to", "at least", "at most", "~", "cash",
	}},
}
