package ledger_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/recall"
)

func TestOnlyCuttingWinnersEarlyIsFlagged(t *testing.T) {
	const held = `"position_id":"p%v","pnl":%d,"entry_timestamp":"2026-03-01","exit_timestamp":"2026-03-01T%s"`
	for _, c := range []struct {
		winner, loser string
		appetite      float64
	}{{"00:10", "10:00", 0.8}, {"10:00", "00:10", 1}} {
		d := newDesk(t)
		for i := range 2 {
			d.remember(held, 2*i, 1, c.winner)
			d.remember(held, 2*i+1, -1, c.loser)
		}
		assert.InDelta(t, c.appetite, must(d, ledger.GetAgentState, "").RiskAppetite, 1e-4)
		assert.Equal(t, c.appetite < 1, must(d, ledger.GetBehavioralAnalysis, "").Behaviors[0].CutsWinnersEarly)
	}
	d := newDesk(t)
	for _, hold := range []string{"00:01:40", "00:03:20", "00:05:00", "00:06:40"} {
		d.remember(held, hold, 1, hold)
	}
	behavior := must(d, ledger.GetBehavioralAnalysis, "").Behaviors[0]
	assert.Equal(t, new(250.0), behavior.AvgHoldWinners)
	assert.Nil(t, behavior.AvgHoldLosers)
	assert.Nil(t, must(d, ledger.GetStrategyPerformance, "").Strategies["s"].ProfitFactor)
}

func TestBadInputNamesItsFieldAndStoresNothing(t *testing.T) {
	d := newDesk(t)
	for field, value := range map[string]string{
		"timestamp": `"yesterday"`, "confidence": "75", "pnl": `"NaN"`, "decision_id": `"none"`, "symbol": `"XAU\nUSD"`,
		"exit_timestamp": `"2026-03-01","entry_timestamp":"2026-03-02"`,
	} {
		_, err := try(d, ledger.RememberTrade, fmt.Sprintf("%s%q:%s", usual, field, value))
		require.Error(t, err)
		assert.Equal(t, field, op.AsError(err).Field)
	}
	assert.Empty(t, must(d, ledger.ListTrades, "").Trades)
	out := d.remember(`"symbol":"xauusd","direction":"buy"`)
	assert.Equal(t, "XAUUSD long", out.Symbol+" "+string(out.Direction))
}

func TestBrakesTriggerExactlyAndCashDoesNotMoveThem(t *testing.T) {
	d := newDesk(t)
	const withdraw = `"kind":"withdrawal","reason":"r","amount":`
	assert.Zero(t, must(d, ledger.RecordCashMovement, withdraw+"5000").State.DrawdownPct)
	d.remember(`"pnl":-500`)
	assert.Equal(t, ledger.ReduceSize, must(d, ledger.GetAgentState, "").RecommendedAction)
	d.remember(`"pnl":-500`)
	assert.Equal(t, ledger.StopTrading, must(d, ledger.RecordCashMovement, withdraw+"333.33").State.RecommendedAction)
	assert.Equal(t, ledger.Normal, must(d, ledger.ResetPeak, `"reason":"r"`).State.RecommendedAction)
}

func TestTwoServersLoseNoTrade(t *testing.T) {
	d := newDesk(t)
	var writers sync.WaitGroup
	for _, server := range []desk{d, d.onAnotherReplica()} {
		for range 100 {
			writers.Go(func() {
				_, err := try(server, ledger.RememberTrade, usual+`"pnl":1`)
				assert.NoError(t, err)
			})
		}
		for range 10 {
			writers.Go(func() {
				_, err := try(server, recall.RecallMemories, `"symbol":"XAUUSD","market_context":"quiet"`)
				assert.NoError(t, err)
			})
		}
	}
	writers.Wait()
	state, chain := must(d, ledger.GetAgentState, ""), d.Chain()
	assert.Equal(t, "10200", state.CurrentEquity.String())
	assert.Equal(t, 200, state.TradeCount)
	assert.Equal(t, 200, d.recall(`"limit":1`).TradesSearched, "an index that caught up during the writes")
	assert.EqualValues(t, len(chain), chain[len(chain)-1].Seq)
}
