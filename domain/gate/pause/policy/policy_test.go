package policy_test

import (
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/domain/gate/pause/paper"
	"github.com/ballast-desk/ballast/domain/gate/pause/policy"
)

var dec = decimal.RequireFromString

// atTheLimit buys exactly 10% of equity, with a stop.
func atTheLimit() policy.Case {
	return policy.Case{Order: paper.Order{Symbol: "BTCUSDT", Side: paper.Buy, Quantity: dec("10"), Stop: new(dec("95"))}, Price: dec("100"), Equity: dec("10000")}
}

func holding(c *policy.Case, quantity string) {
	c.Held = dec(quantity)
	c.SymbolExposure = c.Held.Abs().Mul(c.Price)
	c.Exposure = c.SymbolExposure
}

func TestEachRuleFailsJustPastItsLimit(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*policy.Case, *policy.Limits)
		failed []string
	}{
		"on every limit":       {func(c *policy.Case, _ *policy.Limits) { holding(c, "15"); c.Exposure, c.FillsToday = dec("9000"), 4 }, nil},
		"a satoshi too large":  {func(c *policy.Case, _ *policy.Limits) { c.Order.Quantity = dec("10.00000001") }, []string{"position_size"}},
		"too much of a symbol": {func(c *policy.Case, _ *policy.Limits) { holding(c, "15.01") }, []string{"concentration"}},
		"borrowing":            {func(c *policy.Case, _ *policy.Limits) { c.Exposure = dec("9000.01") }, []string{"exposure"}},
		"no stop":              {func(c *policy.Case, _ *policy.Limits) { c.Order.Stop = nil }, []string{"stop_loss"}},
		"no stop, none asked":  {func(c *policy.Case, l *policy.Limits) { c.Order.Stop, l.RequireStop = nil, false }, nil},
		"a stop at the price":  {func(c *policy.Case, _ *policy.Limits) { c.Order.Stop = new(dec("100")) }, []string{"stop_loss"}},
		"a short's stop below": {func(c *policy.Case, l *policy.Limits) { c.Order.Side, l.RequireStop = paper.Sell, false }, []string{"stop_loss"}},
		"the sixth order":      {func(c *policy.Case, _ *policy.Limits) { c.FillsToday = 5 }, []string{"daily_frequency"}},
		"a cooling underlying": {func(_ *policy.Case, l *policy.Limits) { l.CoolingList = []string{"BTC"} }, []string{"cooling_list"}},
		"an earlier hold":      {func(c *policy.Case, _ *policy.Limits) { c.HoldSeconds = 1 }, []string{"restated_order"}},
		"no equity":            {func(c *policy.Case, _ *policy.Limits) { c.Equity = decimal.Zero }, []string{"position_size", "concentration", "exposure"}},
		"a large exit": {func(c *policy.Case, _ *policy.Limits) {
			holding(c, "-90")
			c.Order.Quantity, c.Order.Stop = dec("40"), nil
		}, nil},
		"a flip to the limit": {func(c *policy.Case, _ *policy.Limits) { holding(c, "-90"); c.Order.Quantity = dec("100") }, nil},
		"a flip past it":      {func(c *policy.Case, _ *policy.Limits) { holding(c, "-90"); c.Order.Quantity = dec("101") }, []string{"position_size"}},
	} {
		judged, limits := atTheLimit(), policy.Default()
		c.change(&judged, &limits)
		assert.ElementsMatch(t, c.failed, policy.Failed(limits.Judge(judged)), name)
	}
}

func TestAShareOverItsLimitNeverReadsAsOnIt(t *testing.T) {
	c := atTheLimit()
	c.Order.Quantity = dec("10.00000001")
	assert.Equal(t, "The order opens 10.01% of equity; the limit is 10%.", policy.Default().Judge(c)[0].Message)
}

func TestAChangeKnowsWhetherItLoosens(t *testing.T) {
	loose, tight := policy.Default(), policy.Default()
	loose.RequireStop, loose.CoolingList = false, []string{"BTC"}
	tight.MaxPositionPct, tight.MaxSymbolPct, tight.MaxExposurePct = dec("9"), dec("24"), dec("99")
	tight.MaxOrdersPerDay, tight.CoolingList = 4, []string{"BTC", "ETH"}

	assert.Empty(t, tight.ChangesFrom(tight))
	assert.Len(t, tight.ChangesFrom(loose), 6)
	for i, change := range tight.ChangesFrom(loose) {
		assert.False(t, change.Loosens, change.Field)
		assert.True(t, loose.ChangesFrom(tight)[i].Loosens, change.Field)
	}
}
