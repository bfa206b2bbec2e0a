package main

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/recall"
)

const (
	// tradeSpacing spreads 100,000 trades over about three years.
	tradeSpacing = 15 * time.Minute
	// regimeLength is the trades in one regime: about two days.
	regimeLength = 200
	// mainShare of the trades are in mainMarket, so that a recall has most of the book to rank.
	mainShare = 0.8
	winRate   = 0.42
)

type instrument struct {
	symbol     string
	price, atr float64
}

var (
	mainMarket   = instrument{"XAUUSD", 2400, 32}
	otherMarkets = []instrument{{"BTCUSDT", 64000, 2100}, {"ETHUSDT", 3100, 140}, {"ES", 5400, 58}, {"CL", 78, 2.1}, {"EURUSD", 1.08, 0.007}}
	regimes      = []string{"trending_up", "trending_down", "ranging", "volatile"}
	strategies   = strings.Fields("VolBreakout RangeFade TrendPullback OpeningDrive NewsReversal GapFill VWAPReclaim SqueezeRelease CarryDrift StopRun")

	sessions = strings.Split("London open,New York open,Asian session,London fix,New York lunch,the US close,Sunday reopen,month end", ",")
	setups   = strings.Split("breakout above,failed breakout at,pullback to,double bottom at,double top at,liquidity sweep under,inside bar at,"+
		"bull flag over,bear flag under,retest of,rejection wick at,slow grind into,gap through,tight coil below", ",")
	landmarks = strings.Split("the overnight high,yesterday's low,the weekly pivot,VWAP,the 50 day average,the 200 day average,value area high,"+
		"value area low,a falling trendline,the round number,last month's range", ",")
	colour = strings.Split("volume rising,volume drying up,spreads wide,thin order book,RSI divergence,RSI overbought,MACD crossing down,dollar firm,"+
		"dollar offered,yields climbing,yields slipping,equities risk off,CPI due in an hour,payrolls beat forecasts,FOMC minutes hawkish,"+
		"options expiry pinning price,funding stretched,open interest building,ETF outflows,central bank buying,headline on tariffs,"+
		"implied volatility crushed,large bids absorbing,momentum fading,shorts covering,correlations breaking down", ",")
	lessons = strings.Split("Entered before the close confirmed it.,Followed the plan.,The stop sat inside the noise.,Took profit too soon.,"+
		"Size was too large for the spread.,Waiting for the retest paid.,Should have stood aside for the news.,Chased after missing the first move.", ",")
)

// history is an invented book whose trades close up to end. A trade depends
// only on the seed and its index, so that any client can send it, and send it again.
type history struct {
	seed   uint64
	trades int
	end    time.Time
}

func tradeID(index int) string { return fmt.Sprintf("T-%07d", index) }

func (h history) trade(index int) ledger.RememberTradeInput {
	regime := pick(rand.New(rand.NewPCG(^h.seed, uint64(index/regimeLength))), regimes)
	closed := h.end.Add(-time.Duration(h.trades-index) * tradeSpacing)
	trade := inventTrade(rand.New(rand.NewPCG(h.seed, uint64(index))), regime, closed)
	return ledger.RememberTradeInput{TradeID: tradeID(index), TradeInput: trade}
}

// file has the trades from one index up to another.
func (h history) file(from, to int) tradeFile {
	file := tradeFile{trades: to - from}
	rows := [][]string{{"symbol", "side", "strategy", "entry time", "exit time", "entry price", "exit price", "quantity", "net pnl", "pnl_r", "notes"}}
	for i := from; i < to; i++ {
		t := h.trade(i)
		rows = append(rows, []string{
			t.Symbol, string(t.Direction), t.StrategyName, t.EntryTimestamp, t.ExitTimestamp, t.EntryPrice.String(), t.ExitPrice.String(),
			t.LotSize.String(), t.PnL.String(), strconv.FormatFloat(*t.PnLR, 'f', 2, 64), t.MarketContext,
		})
		file.net = file.net.Add(t.PnL.Decimal)
	}
	var content bytes.Buffer
	_ = csv.NewWriter(&content).WriteAll(rows) // a buffer takes every write
	file.content = content.Bytes()
	return file
}

func inventTrade(random *rand.Rand, regime string, closed time.Time) ledger.TradeInput {
	traded := mainMarket
	if random.Float64() >= mainShare {
		traded = pick(random, otherMarkets)
	}
	r := -math.Abs(0.9 + 0.25*random.NormFloat64())
	if random.Float64() < winRate {
		r = 1.3 * random.ExpFloat64()
	}
	direction, sign := ledger.Long, 1.0
	if random.IntN(2) == 0 {
		direction, sign = ledger.Short, -1
	}
	entry, atr := around(random, traded.price, 0.1), around(random, traded.atr, 0.3)
	risk, stop := around(random, 25, 0.2), atr/4
	held := time.Duration(around(random, float64(time.Hour), 1))
	return ledger.TradeInput{
		Symbol: traded.symbol, Direction: direction, StrategyName: pick(random, strategies),
		EntryPrice: amount(entry, 5), ExitPrice: amount(entry+sign*r*stop, 5), LotSize: new(amount(risk/stop, 4)),
		PnL: amount(r*risk, 2), PnLR: &r, Confidence: new(float64(30+random.IntN(61)) / 100),
		MarketContext: describe(random, entry), ContextRegime: regime, ContextATRD1: &atr,
		Reflection:     pick(random, lessons) + " " + pick(random, lessons),
		EntryTimestamp: closed.Add(-held).Format(time.RFC3339Nano), ExitTimestamp: closed.Format(time.RFC3339Nano),
	}
}

// inventRecall asks about the main market, with no filter: the most work that one book can give.
func inventRecall(random *rand.Rand) recall.RecallInput {
	return recall.RecallInput{
		Symbol: mainMarket.symbol, MarketContext: describe(random, around(random, mainMarket.price, 0.1)),
		ContextRegime: pick(random, regimes), ContextATRD1: new(around(random, mainMarket.atr, 0.3)),
	}
}

// describe writes about 20 words, with a price among them so that hardly two texts are alike.
func describe(random *rand.Rand, price float64) string {
	parts := []string{fmt.Sprintf("%s: %s %s near %.5g", pick(random, sessions), pick(random, setups), pick(random, landmarks), price)}
	for range 2 + random.IntN(4) {
		parts = append(parts, pick(random, colour))
	}
	return strings.Join(parts, ", ")
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

// around draws from a log-normal distribution with the given median.
func around(random *rand.Rand, median, spread float64) float64 {
	return median * math.Exp(spread*random.NormFloat64())
}

func amount(value float64, places int32) op.Decimal {
	return op.Dec(decimal.NewFromFloat(value).Round(places))
}
