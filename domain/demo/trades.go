package demo

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// riskPerTrade is a quarter of a percent of the book's starting equity.
	riskPerTrade = 25
	// regimeLength is how many of a strategy's trades share a regime.
	regimeLength = 10
)

// strategy is an invented way of trading one symbol, once a day.
type strategy struct {
	name, symbol string
	price, atr   float64
	trades       int
	weekends     bool
	// winRate holds for the first half of the trades, and lateWinRate for the second.
	winRate, lateWinRate float64
	// confidence is the middle of what its agent states, whatever the results.
	confidence float64
	// fades trades against a trend.
	fades bool
	// chases raises the risk by half after two losses.
	chases   bool
	contexts map[string]string // by regime
}

var regimes = []string{"trending_up", "ranging", "trending_down", "volatile"}

var trendPullback = strategy{
	name: "TrendPullback", symbol: "XAUUSD", price: 2400, atr: 28, trades: 90, winRate: 0.62, lateWinRate: 0.62, confidence: 0.6,
	contexts: map[string]string{
		"trending_up":   "Pullback to the 20-day average in a steady uptrend, London open",
		"ranging":       "Shallow dip inside last week's range, quiet session",
		"trending_down": "Bounce into resistance in a downtrend, dollar firm",
		"volatile":      "FOMC spike, thin book, wide spreads",
	},
}

var rangeFade = strategy{
	name: "RangeFade", symbol: "BTCUSDT", price: 64000, atr: 2100, trades: 126, weekends: true, winRate: 0.5, lateWinRate: 0.1, confidence: 0.8,
	fades: true, chases: true,
	contexts: map[string]string{
		"trending_up":   "Fading a new high on falling volume, funding elevated",
		"ranging":       "Fading the edge of a three-day range, Asian session",
		"trending_down": "Fading a flush below support after liquidations",
		"volatile":      "Fading a CPI wick, order book thin",
	},
}

// syntheticTrades has the same results every time, in closing order, up to the day before end.
func syntheticTrades(end time.Time) []ledger.RememberTradeInput {
	all := slices.Concat(trendPullback.history(end), rangeFade.history(end))
	slices.SortStableFunc(all, func(a, b ledger.TradeInput) int { return cmp.Compare(a.ExitTimestamp, b.ExitTimestamp) })
	trades := make([]ledger.RememberTradeInput, len(all))
	for i, trade := range all {
		trades[i] = ledger.RememberTradeInput{TradeID: fmt.Sprintf("synthetic-%03d", i+1), TradeInput: trade}
	}
	return trades
}

func (s strategy) history(end time.Time) (trades []ledger.TradeInput) {
	random := rand.New(rand.NewPCG(7, uint64(s.trades)))
	outcomes := slices.Concat(shuffledWins(random, s.trades/2, s.winRate), shuffledWins(random, s.trades-s.trades/2, s.lateWinRate))
	for i, day := range s.days(end) {
		risk := float64(riskPerTrade)
		if s.chases && i >= 2 && !outcomes[i-1] && !outcomes[i-2] {
			risk *= 1.5
		}
		trades = append(trades, s.trade(random, day, regimes[i/regimeLength%len(regimes)], outcomes[i], risk))
	}
	return trades
}

// shuffledWins has just the rate's share of wins, so that the story does not hang on the seed.
func shuffledWins(random *rand.Rand, n int, rate float64) []bool {
	wins := make([]bool, n)
	for i, place := range random.Perm(n) {
		wins[i] = float64(place) < rate*float64(n)
	}
	return wins
}

// days are the midnights of the strategy's last trading days before end, in order.
func (s strategy) days(end time.Time) (days []time.Time) {
	for day := end.Truncate(24*time.Hour).AddDate(0, 0, -1); len(days) < s.trades; day = day.AddDate(0, 0, -1) {
		if s.weekends || day.Weekday() != time.Saturday && day.Weekday() != time.Sunday {
			days = append(days, day)
		}
	}
	slices.Reverse(days)
	return days
}

// trade holds a loser far longer than a winner: the habit that the behaviour report should find.
func (s strategy) trade(random *rand.Rand, day time.Time, regime string, wins bool, risk float64) ledger.TradeInput {
	r, held, reflection := -0.7-0.4*random.Float64(), 120+random.IntN(300), "Hoped for too long before taking the stop."
	worstR := r - 0.15*random.Float64()
	if wins {
		r, held, reflection = 0.8+1.2*random.Float64(), 20+random.IntN(90), "Took the profit early; the move went on."
		worstR = -0.6 * random.Float64()
	}
	direction := ledger.Long
	if falling := regime == "trending_down" || regime != "trending_up" && random.IntN(2) == 0; falling != s.fades {
		direction = ledger.Short
	}
	opened := day.Add(time.Duration(7*60+random.IntN(9*60)) * time.Minute)

	trade := s.closed(regime, direction, s.price*(0.95+0.1*random.Float64()), r, risk)
	trade.Reflection, trade.MaxAdverseExcursion = reflection, new(rounded(-worstR*s.stop(), 2))
	trade.Confidence = new(rounded(s.confidence-0.15+0.3*random.Float64(), 2).InexactFloat64())
	trade.EntryTimestamp, trade.ExitTimestamp = opened.Format(time.RFC3339), opened.Add(time.Duration(held)*time.Minute).Format(time.RFC3339)
	return trade
}

// stop is the distance in price that 1R stands for.
func (s strategy) stop() float64 { return s.atr / 2 }

// closed is a trade whose prices, size and P&L agree with its R.
func (s strategy) closed(regime string, direction ledger.Direction, entry, r, risk float64) ledger.TradeInput {
	r = rounded(r, 2).InexactFloat64()
	move := r * s.stop()
	if direction == ledger.Short {
		move = -move
	}
	return ledger.TradeInput{
		Symbol: s.symbol, Direction: direction, StrategyName: s.name, EntryPrice: rounded(entry, 2), ExitPrice: rounded(entry+move, 2),
		PnL: rounded(r*risk, 2), PnLR: &r, LotSize: new(rounded(risk/s.stop(), 4)),
		MarketContext: s.contexts[regime], ContextRegime: regime, ContextATRD1: new(s.atr), Tags: []string{"synthetic"},
	}
}

func rounded(x float64, places int32) op.Decimal {
	return op.Dec(decimal.NewFromFloat(x).Round(places))
}
