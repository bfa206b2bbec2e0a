package prices

import (
	"slices"

	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/lab/indicator"
)

const (
	// warmUp is the bars that the slowest indicator needs.
	warmUp = 60
	// stopATRs is the distance to every stop, and so 1R.
	stopATRs = 2
	// trendingADX is Wilder's threshold for a trend.
	trendingADX = 25
)

// chart is bars with their indicators.
type chart struct {
	bars                  []bars.Bar
	high, low, closes     []float64
	atr, adx, rsi2, rsi14 []float64
	sma10, sma50, ema20   []float64
	macd, macdSignal      []float64
	bollinger             indicator.Bands
}

func chartOf(series []bars.Bar) *chart {
	c := &chart{bars: series}
	for _, b := range series {
		c.high, c.low, c.closes = append(c.high, b.High), append(c.low, b.Low), append(c.closes, b.Close)
	}
	c.atr, c.adx = indicator.ATR(c.high, c.low, c.closes, 14), indicator.ADX(c.high, c.low, 14)
	c.rsi2, c.rsi14 = indicator.RSI(c.closes, 2), indicator.RSI(c.closes, 14)
	c.sma10, c.sma50, c.ema20 = indicator.SMA(c.closes, 10), indicator.SMA(c.closes, 50), indicator.EMA(c.closes, 20)
	c.bollinger = indicator.Bollinger(c.closes, 20, 2)
	const slow = 26
	c.macd = indicator.EMA(c.closes, 12)
	for i, average := range indicator.EMA(c.closes, slow) {
		c.macd[i] -= average
	}
	c.macdSignal = append(indicator.Missing(slow), indicator.EMA(c.macd[slow:], 9)...)
	return c
}

func (c *chart) regime(i int) string {
	switch {
	case c.adx[i] < trendingADX:
		return "ranging"
	case c.closes[i] > c.sma50[i]:
		return "trending_up"
	default:
		return "trending_down"
	}
}

// channel is the lowest low and the highest high of the bars before i.
func (c *chart) channel(i, length int) (low, high float64) {
	return slices.Min(c.low[i-length : i]), slices.Max(c.high[i-length : i])
}

// beyond is 1 above a band, -1 below it and 0 within it.
func beyond(x, low, high float64) int {
	switch {
	case x > high:
		return 1
	case x < low:
		return -1
	default:
		return 0
	}
}

func sign(x float64) int { return beyond(x, 0, 0) }

// exit ends a trade that its stop has not: at a target in R, or after so many bars.
type exit struct {
	target float64
	bars   int
}

var trend, reversion = exit{3, 50}, exit{1, 10}

// strategy enters at the next open when its side, which it reads from closed bars, changes to long (1) or short (-1).
type strategy struct {
	name string
	exit
	side func(c *chart, i int) int
}

func donchian(length int) func(*chart, int) int {
	return func(c *chart, i int) int {
		low, high := c.channel(i, length)
		return beyond(c.closes[i], low, high)
	}
}

func outsideBollinger(c *chart, i int) int {
	return beyond(c.closes[i], c.bollinger.Lower[i], c.bollinger.Upper[i])
}

var strategies = []strategy{
	{"SMA cross", trend, func(c *chart, i int) int { return sign(c.sma10[i] - c.sma50[i]) }},
	{"MACD cross", trend, func(c *chart, i int) int { return sign(c.macd[i] - c.macdSignal[i]) }},
	{"Momentum", trend, func(c *chart, i int) int { return sign(c.closes[i] - c.closes[i-20]) }},
	{"Donchian 20", trend, donchian(20)},
	{"Donchian 55", trend, donchian(55)},
	{"Bollinger breakout", trend, outsideBollinger},
	{"Keltner breakout", trend, func(c *chart, i int) int { return beyond(c.closes[i]-c.ema20[i], -2*c.atr[i], 2*c.atr[i]) }},
	{"Bollinger fade", reversion, func(c *chart, i int) int { return -outsideBollinger(c, i) }},
	{"RSI 14", reversion, func(c *chart, i int) int { return -beyond(c.rsi14[i], 30, 70) }},
	{"RSI 2", reversion, func(c *chart, i int) int { return -beyond(c.rsi2[i], 10, 90) }},
	{"Stochastic", reversion, func(c *chart, i int) int {
		low, high := c.channel(i+1, 14)
		return -beyond(c.closes[i]-low, 0.2*(high-low), 0.8*(high-low))
	}},
	{"Three-bar fade", reversion, func(c *chart, i int) int {
		return -(sign(c.closes[i]-c.closes[i-1]) + sign(c.closes[i-1]-c.closes[i-2]) + sign(c.closes[i-2]-c.closes[i-3])) / 3
	}},
}

// trade is what a signal would come to at full size. It opens as the bar entry does, and is known once the bar exit has closed.
type trade struct {
	strategy, regime string
	side             int
	entry, exit      int
	// r is net of fees.
	r       float64
	stopped bool
}

// trades holds one position at a time, whether or not a rule takes it, so that every rule is offered the same trades.
func (s strategy) trades(c *chart, fee float64) (trades []trade) {
	for i := warmUp; i < len(c.bars)-s.bars; i++ {
		if side := s.side(c, i); side != 0 && side != s.side(c, i-1) && c.atr[i] > 0 {
			t := s.hold(c.bars, i+1, side, stopATRs*c.atr[i], fee)
			t.strategy, t.regime = s.name, c.regime(i)
			trades, i = append(trades, t), t.exit-1
		}
	}
	return trades
}

// hold fills a gap at the open. Of a stop and a target within one bar, it takes the stop.
func (e exit) hold(series []bars.Bar, entry, side int, risk, fee float64) trade {
	t, price := trade{side: side, entry: entry}, series[entry].Open
	inR := func(at float64) float64 { return float64(side) * (at - price) / risk }
	for t.exit = entry; ; t.exit++ {
		b := series[t.exit]
		switch open := inR(b.Open); {
		case open <= -1 || open >= e.target:
			t.r, t.stopped = open, open < 0
		case min(inR(b.Low), inR(b.High)) <= -1:
			t.r, t.stopped = -1, true
		case max(inR(b.Low), inR(b.High)) >= e.target:
			t.r = e.target
		case t.exit == entry+e.bars-1:
			t.r = inR(b.Close)
		default:
			continue
		}
		t.r -= fee * (2*price/risk + float64(side)*t.r)
		return t
	}
}
