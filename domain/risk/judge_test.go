package risk_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
)

var (
	dec  = decimal.RequireFromString
	noon = time.Date(2026, 3, 11, 12, 0, 0, 0, time.UTC)
)

// atTheLimit buys exactly 10% of equity, with a stop that risks 50. The strategy is unproven.
func atTheLimit() risk.Case {
	c := risk.Case{Book: op.Book{Currency: "USD", Zone: time.UTC}, Now: noon, Order: orderOf("BTCUSDT", "10", "100", "95")}
	c.Equity, c.Realized, c.Multiplier = dec("10000"), dec("10000"), dec("0.5")
	return c
}

func orderOf(symbol, quantity, price, stop string) risk.Order {
	return risk.Order{Symbol: symbol, Instrument: instrument.Of(symbol), Quantity: dec(quantity), Price: dec(price), Stop: new(dec(stop)), Strategy: "Fade"}
}

func holding(c *risk.Case, value string) { c.Exposure, c.SymbolExposure = dec(value), dec(value) }

func wide() risk.Limits {
	l := risk.Default()
	l.MaxPositionPct, l.MaxSymbolPct, l.MaxExposurePct = dec("100000"), dec("100000"), dec("100000")
	return l
}

func TestEachRuleFailsJustPastItsLimit(t *testing.T) {
	type change = func(*risk.Case, *risk.Limits)
	for name, c := range map[string]struct {
		change change
		failed []string
	}{
		"on every limit": {func(c *risk.Case, l *risk.Limits) {
			holding(c, "1500")
			c.Exposure, c.OrdersToday, c.OrdersThisMinute, c.OpenRisk, c.Mark = dec("9000"), 4, 19, dec("550"), new(dec("125"))
			c.Floors = risk.Floors{DailyLoss: new(dec("9400")), MaxLoss: new(dec("9400")), Drawdown: new(dec("9400"))}
			l.MaxTradeRiskPct, l.PriceBandPct, l.MaxOrderValue = dec("1"), dec("20"), new(dec("1000"))
			l.AllowedSymbols, l.AllowedStrategies, l.BlockedHours = []string{"XBTEUR"}, []string{"fade"}, []int{11, 13}
		}, nil},
		"a satoshi too large":  {func(c *risk.Case, _ *risk.Limits) { c.Order.Quantity = dec("10.00000001") }, []string{"position_size"}},
		"too much of a symbol": {func(c *risk.Case, _ *risk.Limits) { holding(c, "1501") }, []string{"concentration"}},
		"borrowing":            {func(c *risk.Case, _ *risk.Limits) { c.Exposure = dec("9000.01") }, []string{"exposure"}},
		"no stop":              {func(c *risk.Case, _ *risk.Limits) { c.Order.Stop = nil }, []string{"stop_loss"}},
		"no stop, none asked":  {func(c *risk.Case, l *risk.Limits) { c.Order.Stop, l.RequireStop = nil, false }, nil},
		"a wider assumed stop": {func(c *risk.Case, l *risk.Limits) {
			c.Order.Stop, l.RequireStop, l.AssumedStopPct = nil, false, dec("10.1")
		}, []string{"trade_risk"}},
		"a stop at the price":   {func(c *risk.Case, _ *risk.Limits) { c.Order.Stop = new(dec("100")) }, []string{"stop_loss"}},
		"a short's stop below":  {func(c *risk.Case, l *risk.Limits) { c.Order.Sell, l.RequireStop = true, false }, []string{"stop_loss"}},
		"a stop at almost zero": {func(c *risk.Case, _ *risk.Limits) { c.Order.Stop = new(dec("0.00000001")) }, []string{"trade_risk", "open_risk"}},
		"a mark past the stop":  {func(c *risk.Case, l *risk.Limits) { c.Mark, l.PriceBandPct = new(dec("89")), dec("50") }, []string{"trade_risk"}},
		"a price off the mark":  {func(c *risk.Case, _ *risk.Limits) { c.Mark = new(dec("111.12")) }, []string{"price_band"}},
		"the sixth order":       {func(c *risk.Case, _ *risk.Limits) { c.OrdersToday = 5 }, []string{"daily_frequency"}},
		"the 21st in a minute":  {func(c *risk.Case, _ *risk.Limits) { c.OrdersThisMinute = 20 }, []string{"order_rate"}},
		"too much at risk":      {func(c *risk.Case, _ *risk.Limits) { c.OpenRisk = dec("550.01") }, []string{"open_risk"}},
		"the day's floor":       {func(c *risk.Case, _ *risk.Limits) { c.Floors.DailyLoss = new(dec("9950.01")) }, []string{"daily_loss"}},
		"the book's floor":      {func(c *risk.Case, _ *risk.Limits) { c.Floors.MaxLoss, c.OpenRisk = new(dec("9900")), dec("50.01") }, []string{"max_loss"}},
		"gains give no room":    {func(c *risk.Case, _ *risk.Limits) { c.Floors.Drawdown, c.Equity = new(dec("9951")), dec("20000") }, []string{"drawdown"}},
		"too much value":        {func(_ *risk.Case, l *risk.Limits) { l.MaxOrderValue = new(dec("999.99")) }, []string{"order_value"}},
		"another symbol":        {func(_ *risk.Case, l *risk.Limits) { l.AllowedSymbols = []string{"ETH"} }, []string{"allowed_symbols"}},
		"no strategy":           {func(c *risk.Case, l *risk.Limits) { c.Order.Strategy, l.AllowedStrategies = "", []string{"Fade"} }, []string{"allowed_strategies"}},
		"a skipped strategy":    {func(c *risk.Case, _ *risk.Limits) { c.Multiplier = decimal.Zero }, []string{"trade_risk"}},
		"a cooling underlying":  {func(_ *risk.Case, l *risk.Limits) { l.CoolingList = []string{"BTC"} }, []string{"cooling_list"}},
		"a blocked hour": {func(c *risk.Case, l *risk.Limits) {
			c.Book.Zone, l.BlockedHours = time.FixedZone("east", 3*3600), []int{15}
		}, []string{"blocked_hours"}},
		"an earlier hold":      {func(c *risk.Case, _ *risk.Limits) { c.HoldSeconds = 1 }, []string{"restated_order"}},
		"an unvalued position": {func(c *risk.Case, _ *risk.Limits) { c.Unvalued = 1 }, []string{"unvalued"}},
		"no price":             {func(c *risk.Case, _ *risk.Limits) { c.Order.Price = decimal.Zero }, []string{"unvalued"}},
		"an unknown size":      {func(c *risk.Case, _ *risk.Limits) { c.Order = orderOf("US30", "1", "100", "99") }, []string{"unvalued"}},
		"lots or units":        {func(c *risk.Case, _ *risk.Limits) { c.Order = orderOf("EURUSD", "1", "1.1", "1") }, []string{"unvalued"}},
		"a pause after losses": {func(c *risk.Case, l *risk.Limits) {
			c.Losses, c.LastLoss, l.PauseAfterLosses = 3, noon.Add(-59*time.Minute), risk.LossPause{Losses: 3, Minutes: 60}
		}, []string{"pause_after_losses"}},
		"a pause that is over": {func(c *risk.Case, l *risk.Limits) {
			c.Losses, c.LastLoss, l.PauseAfterLosses = 3, noon.Add(-time.Hour), risk.LossPause{Losses: 3, Minutes: 60}
		}, nil},
		"a cap after losses": {func(c *risk.Case, l *risk.Limits) {
			c.Losses, l.MaxSizeAfterLosses = 2, risk.LossCap{Losses: 2, RiskPct: op.Dec(dec("0.49"))}
		}, []string{"max_size_after_losses"}},
		"no equity": {func(c *risk.Case, _ *risk.Limits) { c.Equity = decimal.Zero }, []string{"position_size", "concentration", "exposure", "trade_risk", "open_risk"}},
		"a flip to the limit": {func(c *risk.Case, _ *risk.Limits) {
			holding(c, "9000")
			c.Closable, c.Order.Quantity = dec("90"), dec("100")
		}, nil},
		"a flip past it": {func(c *risk.Case, _ *risk.Limits) {
			holding(c, "9000")
			c.Closable, c.Order.Quantity = dec("90"), dec("101")
		}, []string{"position_size"}},
		"an exit under every bar": {func(c *risk.Case, l *risk.Limits) {
			c.Closable, c.Order.Stop, c.Order.Price, c.Equity, c.OrdersToday, c.HoldSeconds = dec("10"), nil, decimal.Zero, decimal.Zero, 99, 9
			c.Obstacles, l.CoolingList = []risk.Obstacle{{Code: risk.Halted}}, []string{"BTC"}
		}, nil},
	} {
		judged, limits := atTheLimit(), risk.Default()
		c.change(&judged, &limits)
		verdict := limits.Judge(judged)
		assert.ElementsMatch(t, c.failed, risk.Failed(verdict.Rules), name)
		assert.Equal(t, len(c.failed) == 0, verdict.Decision == risk.Allow, name)
	}
}

func TestTheLargestSizeRisksExactlyWhatIsAllowed(t *testing.T) {
	lots := orderOf("EURUSD", "0", "1.1", "1.095")
	lots.Instrument = lots.Instrument.WithMultiplier(dec("100000"))
	inverse := orderOf("BTC/USD:BTC", "0", "50000", "40000")
	inverse.Instrument = inverse.Instrument.WithMultiplier(dec("100"))
	for most, order := range map[string]risk.Order{
		"50":    orderOf("AAPL", "0", "50", "48"),
		"0.2":   lots,                                    // 500 a lot
		"14900": orderOf("USDJPY", "0", "150", "149"),    // 1 yen each, at 149 to the dollar
		"1":     orderOf("ESM6", "0", "5000", "4998.75"), // 62.50 a contract, and no part of one
		"5":     inverse,                                 // 0.0005 BTC a contract, at 40,000
		"0":     orderOf("ESM6", "0", "5000", "4997.75"), // 112.50 a contract
	} {
		c := atTheLimit()
		c.Order, c.Order.Instrument.InLots = order, false
		verdict := wide().Judge(c)
		assert.InDelta(t, dec(most).InexactFloat64(), verdict.MaxQuantity.InexactFloat64(), 2e-8, order.Symbol)
		assert.True(t, verdict.Risk.LessThanOrEqual(dec("100")), order.Symbol)
		assert.Equal(t, risk.TradeRisk, verdict.LimitedBy[0].Code, order.Symbol)
	}
}

func TestAWiderStopCountsForThePositionThatItWouldMove(t *testing.T) {
	c := atTheLimit()
	c.Held, c.OpenRisk, c.Floors.DailyLoss = []risk.Holding{{Quantity: dec("20"), Price: dec("100"), Risk: dec("20")}}, dec("20"), new(dec("9880"))
	// The 20 that are held go from risking 1 each to 5, which leaves 20 of the room of 100.
	verdict := wide().Judge(c)
	assert.Equal(t, "4", verdict.MaxQuantity.String())
	assert.Contains(t, verdict.LimitedBy[0].Message, "wider than the open position's, which accounts for 80")
}

func TestTheLargestSizeIsTheSameWhateverIsAskedAndIsTheEdgeOfWhatPasses(t *testing.T) {
	random := rand.New(rand.NewPCG(16, 1))
	upTo := func(most int) decimal.Decimal { return decimal.New(random.Int64N(int64(most)*100), -2) }
	decisions := map[risk.Decision]int{}
	for range 2000 {
		c, limits := atTheLimit(), risk.Default()
		c.Order.Price = upTo(500).Add(dec("20"))
		c.Order.Stop, c.Order.Quantity = new(c.Order.Price.Sub(upTo(15))), upTo(8).Add(dec("0.01"))
		c.OpenRisk, c.SymbolExposure, c.Floors.DailyLoss = upTo(700), upTo(2700), new(dec("9000").Add(upTo(600)))
		if random.IntN(3) == 0 {
			c.Closable = upTo(4)
		}
		verdict := limits.Judge(c)
		decisions[verdict.Decision]++
		for extra, want := range map[string]risk.Decision{"0": risk.Allow, "0.00000001": risk.Reduce} {
			c.Order.Quantity = verdict.MaxQuantity.Add(dec(extra))
			if verdict.MaxQuantity.IsZero() {
				want = risk.Deny
			}
			edge := limits.Judge(c)
			require.Equal(t, want, edge.Decision)
			require.True(t, edge.MaxQuantity.Equal(verdict.MaxQuantity))
		}
		loss := verdict.MaxQuantity.Sub(c.Closable).Mul(c.Order.Price.Sub(*c.Order.Stop))
		require.True(t, loss.IsZero() || c.WorstCase().Sub(loss).GreaterThanOrEqual(*c.Floors.DailyLoss) && c.OpenRisk.Add(loss).LessThanOrEqual(dec("600")))
	}
	assert.Len(t, decisions, 3)
}

func TestAShareOverItsLimitNeverReadsAsOnIt(t *testing.T) {
	c := atTheLimit()
	c.Order.Quantity = dec("10.00000001")
	assert.Equal(t, "The order opens 10.01% of equity; the limit is 10%.", risk.Default().Judge(c).Rules[0].Message)
}
