package agents

import (
	"slices"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/feed/format"
)

// feedWay is one kind of feed, with what to do at its other end.
type feedWay struct {
	format           format.Format
	name, about      string
	how, title, text string
	// quietMinutes suits a script that reports even when nothing has happened.
	quietMinutes string
}

var feedWays = []feedWay{{
	format: format.CCXT, name: "ccxt", about: "A small script reads your exchange's trades, and posts them unchanged. Your key stays with it.",
	how:   "Run npm install ccxt. Name your exchange and markets, give the script a read-only key, and keep it running where the agent cannot read it.",
	title: "feed.mjs", text: ccxtScript, quietMinutes: "5",
}, {
	format: format.TradingView, name: "TradingView", about: "A strategy's alerts. Their fills are simulated, so they are paper unless you say otherwise.",
	how:   "Make an alert on your strategy, for order fills only. Give it the address as its webhook URL, and this message. TradingView calls only ports 80 and 443 of a public host.",
	title: "Alert message", text: format.TradingViewMessage,
}, {
	format: format.Alpaca, name: "Alpaca", about: "A small script reads your account's activities, and posts them unchanged. Your key stays with it.",
	how:   "Set APCA_API_KEY_ID and APCA_API_SECRET_KEY, and keep this running where the agent cannot read it. For a paper account, the host is paper-api.alpaca.markets.",
	title: "feed.py", text: alpacaScript, quietMinutes: "5",
}, {
	format: format.Hyperliquid, name: "Hyperliquid", about: "Ballast polls the account's public address for its perpetuals' fills, funding and prices. It needs no key.",
}, {
	format: format.Fills, name: "Your own program", about: "Anything that can post JSON, in the shape that record_fills takes.",
	how: "Post each fill as it happens. An empty list says that nothing has.", title: "Terminal",
	text: `curl FEED_URL -d '{"fills": [{"fill_id": "1", "symbol": "AAPL", "side": "buy", "quantity": 10, "price": 190.5}]}'`,
}}

func wayOf(f format.Format) feedWay {
	return feedWays[slices.IndexFunc(feedWays, func(way feedWay) bool { return way.format == f })]
}

func (way feedWay) isPolled() bool { return way.format == format.Hyperliquid }

// setup is the way's text for an address, reading from a time on.
func (way feedWay) setup(url string, since time.Time) string {
	return strings.NewReplacer("FEED_URL", url, "FIRST_TIME", since.UTC().Format(time.RFC3339)).Replace(way.text)
}

func (way feedWay) provenance() string {
	if way.format == format.TradingView {
		return "paper"
	}
	return "live"
}

const ccxtScript = `import ccxt from "ccxt";

const exchange = new ccxt.binance({ apiKey: process.env.API_KEY, secret: process.env.API_SECRET });
const symbols = ["BTC/USDT"];
let since = Date.parse("FIRST_TIME"); // from when the book lacks fills

for (;;) {
  try {
    const next = Date.now() - 600_000, trades = [];
    for (const symbol of symbols) trades.push(...await exchange.fetchMyTrades(symbol, since, undefined, { paginate: true }));
    do {
      const reply = await fetch("FEED_URL", { method: "POST", body: JSON.stringify(trades.splice(0, 500)) });
      if (!reply.ok) throw new Error(await reply.text());
    } while (trades.length > 0);
    since = Math.max(since, next);
  } catch (error) {
    console.error(error.message);
  }
  await exchange.sleep(30_000);
}`

const alpacaScript = `import json, os, time
from urllib.error import HTTPError
from urllib.request import Request, urlopen

ACTIVITIES = "https://api.alpaca.markets/v2/account/activities?direction=asc&page_size=100&activity_types=` + format.AlpacaActivities + `"
KEYS = {"APCA-API-KEY-ID": os.environ["APCA_API_KEY_ID"], "APCA-API-SECRET-KEY": os.environ["APCA_API_SECRET_KEY"]}
since = "FIRST_TIME"  # from when the book lacks fills

while True:
    try:
        token = ""
        while True:
            page = urlopen(Request(f"{ACTIVITIES}&after={since}{token}", headers=KEYS), timeout=20).read()
            urlopen("FEED_URL", data=page, timeout=60).read()
            if len(items := json.loads(page)) < 100:
                break
            token = "&page_token=" + items[-1]["id"]
        # Fees and expiries are posted days late.
        since = max(since, time.strftime("%Y-%m-%dT00:00:00Z", time.gmtime(time.time() - 4 * 86400)))
    except Exception as error:
        print(error, error.read().decode() if isinstance(error, HTTPError) else "", flush=True)
    time.sleep(30)`
