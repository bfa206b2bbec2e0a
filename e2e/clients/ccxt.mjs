// Fetches an account's fills with ccxt, posts them to a feed as they are, and prints the feed's answer.
//
//   node ccxt.mjs EXCHANGE_URL FEED_URL SYMBOL...
import ccxt from "ccxt";

const [standIn, feed, ...symbols] = process.argv.slice(2);
const exchange = new ccxt.binance({
  apiKey: "stand-in",
  secret: "stand-in",
  options: { fetchCurrencies: false, fetchMargins: false, fetchMarkets: { types: ["spot", "linear"] } },
});
for (const [api, address] of Object.entries(exchange.urls.api)) {
  exchange.urls.api[api] = standIn + new URL(address).pathname;
}

const trades = [];
for (const symbol of symbols) trades.push(...(await exchange.fetchMyTrades(symbol)));
const reply = await fetch(feed, { method: "POST", body: JSON.stringify(trades) });
console.log(await reply.text());
process.exitCode = reply.ok ? 0 : 1;
