package demo

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/op"
)

const (
	tradingDays = 120
	// riskPerTrade is half a percent of the book's starting equity.
	riskPerTrade = 50
)

// strategy is an invented way of trading one symbol.
type strategy struct {
	name, symbol string
	price, atr   float64
	// firstWinRate moves evenly to lastWinRate over the history.
	firstWinRate, lastWinRate float64
	contexts                  map[string]string // by regime
}

var regimes = []string{"trending_up", "ranging", "trending_down", "volatile"}

var strategies = []strategy{
	{
		name: "TrendPullback", symbol: "XAUUSD", price: 2400, atr: 28, firstWinRate: 0.56, lastWinRate: 0.56,
		contexts: map[string]string{
			"trending_up":   "Pullback to the 20-day average in a steady uptrend, London open",
			"ranging":       "Shallow dip inside last week's range, quiet session",
			"trending_down": "Bounce into resistance in a downtrend, dollar firm",
			"volatile":      "FOMC spike, thin book, wide spreads",
		},
	},
	{
		name: "RangeFade", symbol: "BTCUSDT", price: 64000, atr: 2100, firstWinRate: 0.6, lastWinRate: 0.1,
		contexts: map[string]string{
			"trending_up":   "Fading a new high on falling volume, funding elevated",
			"ranging":       "Fading the edge of a three-day range, Asian session",
			"trending_down": "Fading a flush below support after liquidations",
			"volatile":      "Fading a CPI wick, order book thin",
		},
	},
}

// syntheticTrades is the same history every time: a trade a day for each strategy, up to the day before end.
func syntheticTrades(end time.Time) []memory.RememberTradeInput {
	random := rand.New(rand.NewPCG(7, 11))
	first := end.Truncate(24*time.Hour).AddDate(0, 0, -tradingDays-1)
	var trades []memory.RememberTradeInput
	for day := range tradingDays {
		regime := regimes[day/10%len(regimes)]
		for _, s := range strategies {
			opened := first.AddDate(0, 0, day).Add(time.Duration(7*60+random.IntN(9*60)) * time.Minute)
			winRate := s.firstWinRate + (s.lastWinRate-s.firstWinRate)*float64(day)/tradingDays
			trades = append(trades, memory.RememberTradeInput{
				TradeID:    fmt.Sprintf("synthetic-%03d", len(trades)+1),
				TradeInput: s.trade(random, opened, regime, random.Float64() < winRate),
			})
		}
	}
	return trades
}

// trade holds a loser far longer than a winner: the habit that the behaviour report should find.
func (s strategy) trade(random *rand.Rand, opened time.Time, regime string, wins bool) memory.TradeInput {
	r, held, reflection := -0.7-0.4*random.Float64(), 120+random.IntN(300), "Hoped for too long before taking the stop."
	if wins {
		r, held, reflection = 0.8+1.2*random.Float64(), 20+random.IntN(90), "Took the profit early; the move went on."
	}
	direction, sign := memory.Long, 1.0
	if regime == "trending_down" || regime != "trending_up" && random.IntN(2) == 0 {
		direction, sign = memory.Short, -1
	}
	stop := s.atr / 2
	entry := s.price * (0.95 + 0.1*random.Float64())
	rounded := func(x float64, places int32) decimal.Decimal { return decimal.NewFromFloat(x).Round(places) }
	multiple := rounded(r, 2)
	return memory.TradeInput{
		Symbol: s.symbol, Direction: direction, StrategyName: s.name,
		EntryPrice: op.Dec(rounded(entry, 2)), ExitPrice: op.Dec(rounded(entry+sign*multiple.InexactFloat64()*stop, 2)),
		PnL: op.Dec(multiple.Mul(decimal.NewFromInt(riskPerTrade))), PnLR: new(multiple.InexactFloat64()),
		LotSize:       new(op.Dec(rounded(riskPerTrade/stop, 4))),
		MarketContext: s.contexts[regime], ContextRegime: regime, ContextATRD1: new(s.atr),
		Confidence: new(rounded(0.4+0.5*random.Float64(), 2).InexactFloat64()), Reflection: reflection,
		EntryTimestamp: opened.Format(time.RFC3339), ExitTimestamp: opened.Add(time.Duration(held) * time.Minute).Format(time.RFC3339),
		Tags: []string{"synthetic"},
	}
}
