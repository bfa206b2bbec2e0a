package memory_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/op"
)

func TestRecallFindsTheOneTradeThatFits(t *testing.T) {
	for name, c := range map[string]struct {
		target, others, query string
		n                     int
	}{
		"symbol": {`"pnl_r":2`, `"symbol":"BTCUSDT"`, `"limit":5`, 50},
		"regime": {`"pnl_r":3,"context_regime":"volatile"`, `"pnl_r":1,"context_regime":"ranging"`, `"context_regime":"Volatile"`, 500},
		"words":  {`"pnl_r":1,"market_context":"FOMC spike, thin book"`, `"pnl_r":1.1,"market_context":"quiet drift"`, `"market_context":"FOMC spike"`, 1},
		"words, years later": {
			`"pnl_r":1,"market_context":"FOMC spike, thin book","timestamp":"2022-03-01"`,
			`"pnl_r":1.1,"market_context":"quiet drift","timestamp":"2022-03-01"`, `"market_context":"FOMC spike"`, 1,
		},
		"Chinese": {`"pnl_r":1,"market_context":"非农数据公布后急涨"`, `"pnl_r":1.1,"market_context":"亚洲盘窄幅震荡"`, `"market_context":"非农数据"`, 1},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			d.remember(`"trade_id":"it",%s`, c.target)
			for range c.n {
				d.remember("%s", c.others)
			}
			assert.Equal(t, "it", d.recall(c.query).Memories[0].MemoryID)
			assert.Empty(t, desk{d.NewDesk(t), t}.recall(c.query).Memories, "another team")
		})
	}
}

func TestRecallWarnsOfTheLossThatRankingHides(t *testing.T) {
	d := newDesk(t)
	d.remember(`"trade_id":"win","pnl_r":2`)
	d.remember(`"trade_id":"loss","pnl":-1,"pnl_r":-0.05`)
	out := d.recall(`"limit":"1","strategy_name":null,"context_regime":"","memory_types":"[\"episodic\"]"`)
	assert.Equal(t, "win", out.Memories[0].MemoryID)
	assert.Equal(t, "loss", out.Warnings[0].MemoryID)
	assert.InDelta(t, 0.975+12.7062*1.025, *out.BaseRate.High, 1e-3)
}

func TestWithoutRTheWinnerHasTheHigherQ(t *testing.T) {
	d := newDesk(t)
	d.remember(`"pnl":500`)
	d.remember(`"pnl":-500,"confidence":0.9`)
	out := d.recall(`"memory_types":"episodic"`)
	assert.Greater(t, *out.Memories[0].Components.Q, *out.Warnings[0].Components.Q)
	assert.Nil(t, out.BaseRate.MeanR)
}

func TestAsOfHidesAnOpenTradeAndItsBelief(t *testing.T) {
	d := newDesk(t)
	d.remember(`"timestamp":"2026-03-01","exit_timestamp":"2026-03-10"`)
	assert.Empty(t, d.recall(`"as_of":"2026-03-05"`).Memories)
	assert.Len(t, d.recall(`"as_of":"2026-03-10"`).Memories, 2)
}

func TestOnlyCuttingWinnersEarlyIsFlagged(t *testing.T) {
	const held = `"pnl":%d,"entry_timestamp":"2026-03-01","exit_timestamp":"2026-03-01T%s"`
	for _, c := range []struct {
		winner, loser string
		appetite      float64
	}{{"00:10", "10:00", 0.8}, {"10:00", "00:10", 1}} {
		d := newDesk(t)
		for range 2 {
			d.remember(held, 1, c.winner)
			d.remember(held, -1, c.loser)
		}
		assert.InDelta(t, c.appetite, must(d, memory.GetAgentState, "").RiskAppetite, 1e-4)
		assert.Equal(t, c.appetite < 1, must(d, memory.GetBehavioralAnalysis, "").Behaviors[0].CutsWinnersEarly)
	}
	d := newDesk(t)
	for _, hold := range []string{"00:01:40", "00:03:20", "00:05:00", "00:06:40"} {
		d.remember(held, 1, hold)
	}
	behavior := must(d, memory.GetBehavioralAnalysis, "").Behaviors[0]
	assert.Equal(t, new(250.0), behavior.AvgHoldWinners)
	assert.Nil(t, behavior.AvgHoldLosers)
	assert.Nil(t, must(d, memory.GetStrategyPerformance, "").Strategies["s"].ProfitFactor)
}

func TestBadInputNamesItsFieldAndStoresNothing(t *testing.T) {
	d := newDesk(t)
	for field, value := range map[string]string{
		"timestamp": `"yesterday"`, "confidence": "75", "pnl": `"NaN"`, "decision_id": `"none"`, "symbol": `"XAU\nUSD"`,
		"exit_timestamp": `"2026-03-01","entry_timestamp":"2026-03-02"`,
	} {
		_, err := try(d, memory.RememberTrade, fmt.Sprintf("%s%q:%s", usual, field, value))
		require.Error(t, err)
		assert.Equal(t, field, op.AsError(err).Field)
	}
	assert.Empty(t, must(d, memory.ListTrades, "").Trades)
	out := d.remember(`"symbol":"xauusd","direction":"buy"`)
	assert.Equal(t, "XAUUSD long", out.Symbol+" "+string(out.Direction))
}

func TestBrakesTriggerExactlyAndCashDoesNotMoveThem(t *testing.T) {
	d := newDesk(t)
	const withdraw = `"kind":"withdrawal","reason":"r","amount":`
	assert.Zero(t, must(d, memory.RecordCashMovement, withdraw+"5000").State.DrawdownPct)
	d.remember(`"pnl":-500`)
	assert.Equal(t, memory.ReduceSize, must(d, memory.GetAgentState, "").RecommendedAction)
	d.remember(`"pnl":-500`)
	assert.Equal(t, memory.StopTrading, must(d, memory.RecordCashMovement, withdraw+"333.33").State.RecommendedAction)
	assert.Equal(t, memory.Normal, must(d, memory.ResetPeak, `"reason":"r"`).State.RecommendedAction)
}

func TestTwoServersLoseNoTrade(t *testing.T) {
	d := newDesk(t)
	var writers sync.WaitGroup
	for _, server := range []desk{d, d.onAnotherReplica()} {
		for range 100 {
			writers.Go(func() {
				_, err := try(server, memory.RememberTrade, usual+`"pnl":1`)
				assert.NoError(t, err)
			})
		}
		for range 10 {
			writers.Go(func() {
				_, err := try(server, memory.RecallMemories, `"symbol":"XAUUSD","market_context":"quiet"`)
				assert.NoError(t, err)
			})
		}
	}
	writers.Wait()
	state, chain := must(d, memory.GetAgentState, ""), d.Chain()
	assert.Equal(t, "10200", state.CurrentEquity.String())
	assert.Equal(t, 200, state.TradeCount)
	assert.Equal(t, 200, d.recall(`"limit":1`).TradesSearched, "an index that caught up during the writes")
	assert.EqualValues(t, len(chain), chain[len(chain)-1].Seq)
}
