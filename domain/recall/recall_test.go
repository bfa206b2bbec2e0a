package recall_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/recall"
	"github.com/ballast-desk/ballast/domain/team"
)

func ids(memories []recall.Memory) []string {
	list := []string{}
	for _, m := range memories {
		list = append(list, m.MemoryID)
	}
	return list
}

// onAnotherReplica is the same team, served by a process that shares only the database.
func (d desk) onAnotherReplica() desk {
	other := *d.Desk
	other.Replica = newReplica(d.t)
	return desk{&other, d.t}
}

func TestTheTeamScopeSearchesEveryBookAndNeedsItsScope(t *testing.T) {
	d := newDesk(t)
	must(d, team.CreateBook, `"name":"euro","currency":"EUR"`)
	d.remember(`"trade_id":"same","pnl":10,"pnl_r":1`)
	d.remember(`"trade_id":"same","pnl":-30,"pnl_r":-3,"book":"euro"`)
	newDesk(t).remember(`"trade_id":"of another team"`)

	assert.Equal(t, 1, d.recall(`"scope":"book"`).TradesSearched)
	in := recall.RecallInput{Symbol: "XAUUSD", Scope: "team", MemoryTypes: []string{ledger.Episodic}}
	_, err := recall.RecallMemories.Call(t.Context(), d.Runner, d.Agent(team.CreateTokenInput{}), in)
	assert.True(t, op.Is(err, op.Forbidden), err)

	out, err := recall.RecallMemories.Call(t.Context(), d.Runner, d.Agent(team.CreateTokenInput{Scopes: []op.Scope{op.ScopeMemory, op.ScopeTeam}}), in)
	require.NoError(t, err)
	var found []string
	for _, m := range append(out.Memories, out.Warnings...) {
		found = append(found, fmt.Sprint(m.Book, " ", m.PnL, " ", m.Currency))
	}
	assert.Equal(t, []string{"main 10 USD", "euro -30 EUR", "euro -30 EUR"}, found)
	assert.Equal(t, new(-1.0), out.BaseRate.MeanR)
}

func TestLossesFirstRanksByLossInPlaceOfQ(t *testing.T) {
	d := newDesk(t)
	for id, r := range map[string]float64{"win": 2, "small": -0.5, "large": -1.5} {
		d.remember(`"trade_id":%q,"pnl":%g,"pnl_r":%g`, id, r, r)
	}
	out := d.recall(`"order":"losses_first","memory_types":["episodic"]`)
	require.Equal(t, []string{"large", "small", "win"}, ids(out.Memories))
	assert.Nil(t, out.Memories[0].Components.Q)
	assert.Equal(t, new(0.880797), out.Memories[0].Components.Loss, "sigmoid(2)")
}

func TestABeliefDriftsWhenItsLastTwentyTradesDisagree(t *testing.T) {
	d := newDesk(t)
	day := func(n int) string { return time.Date(2026, 1, n, 0, 0, 0, 0, time.UTC).Format(time.DateOnly) }
	// The losses close last but arrive first: drift goes by the close.
	for n := 60; n > 0; n-- {
		pnl := 1
		if n > 40 {
			pnl = -1
		}
		d.remember(`"pnl":%d,"timestamp":%q`, pnl, day(n))
	}
	now := d.recall(`"memory_types":["semantic"]`).Memories[0]
	assert.True(t, now.Drifting)
	assert.InDelta(t, 41.0/62, now.Confidence, 1e-6)
	assert.InDelta(t, 0.7*41/62, *now.Components.Q, 1e-6)

	then := d.recall(fmt.Sprintf(`"memory_types":["semantic"],"as_of":%q`, day(49))).Memories[0]
	assert.False(t, then.Drifting, "11 of the last 20 had won")
	assert.InDelta(t, 41.0/51, *then.Components.Q, 1e-6)
}

func TestAReplicasIndexFollowsAnothersCorrectionsAndVoids(t *testing.T) {
	writer := newDesk(t)
	reader := writer.onAnotherReplica()
	const trades = `"memory_types":["episodic"]`
	for _, id := range []string{"flipped", "moved", "voided"} {
		writer.remember(`"trade_id":%q,"pnl_r":1`, id)
	}
	require.Len(t, reader.recall(trades).Memories, 3)

	must(writer, ledger.CorrectTrade, usual+`"trade_id":"flipped","pnl":-2,"pnl_r":-2,"reason":"sign"`)
	must(writer, ledger.CorrectTrade, usual+`"trade_id":"moved","symbol":"EURUSD","reason":"symbol"`)
	must(writer, ledger.VoidTrade, `"trade_id":"voided","reason":"not ours"`)

	out := reader.recall(trades)
	assert.Equal(t, []string{"flipped"}, ids(out.Memories))
	assert.Equal(t, []string{"flipped"}, ids(out.Warnings))
	assert.Equal(t, new(-2.0), out.BaseRate.MeanR)
	assert.Equal(t, []string{"moved"}, ids(reader.recall(trades+`,"symbol":"EURUSD"`).Memories))
}

func TestOneHanCharacterFindsTheTextThatHoldsIt(t *testing.T) {
	d := newDesk(t)
	d.remember(`"trade_id":"rally","pnl_r":1,"market_context":"非农数据公布后急涨"`)
	d.remember(`"trade_id":"range","pnl_r":1.1,"market_context":"亚洲盘窄幅震荡"`)
	out := d.recall(`"market_context":"涨","memory_types":["episodic"]`)
	require.Equal(t, []string{"rally", "range"}, ids(out.Memories))
	assert.Zero(t, *out.Memories[1].Components.VectorSim)
}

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
