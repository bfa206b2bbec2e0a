package gate_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk/halt"
	"github.com/ballast-desk/ballast/domain/team"
)

func TestWinnersClosedInThirdsEarnWhatTheyDoClosedWhole(t *testing.T) {
	for name, withR := range map[string]string{"with R": "", "with no R": `,"pnl_r":null`} {
		t.Run(name, func(t *testing.T) {
			whole := newDesk(t)
			thirds := &desk{Desk: whole.NewDesk(t), t: t}
			for i := range 12 {
				whole.trade(withR+`,"pnl":90,"lot_size":3`, 1)
				thirds.trade(withR+fmt.Sprintf(`,"pnl":30,"lot_size":1,"position_id":"p%d"`, i), 1, 1, 1)
				whole.loaded = thirds.loaded
				for _, d := range []*desk{whole, thirds} {
					d.trade(withR+`,"pnl":-90,"lot_size":3`, -1)
				}
			}
			want, got := whole.brief(`,"proposed_lot_size":3`), thirds.brief(`,"proposed_lot_size":3`)
			require.Equal(t, gate.Reduced, want.Verdict)
			assert.Equal(t, want.Advice, got.Advice)
			assert.Equal(t, want.Evidence, got.Evidence)
			assert.Equal(t, want.Quality, got.Quality)
			assert.Equal(t, want.Recall.BaseRate, got.Recall.BaseRate)
			assert.Equal(t, 24, got.Recall.BaseRate.N)
		})
	}
}

func TestALoserInTenPiecesIsOneWarning(t *testing.T) {
	d := newDesk(t)
	d.trade(`,"position_id":"p"`, -1, -1, -3, -1, -1, -1, -1, -1, -1, 0.5)
	recalled := d.brief("").Recall
	require.Len(t, recalled.Warnings, 1)
	assert.Equal(t, "t3", recalled.Warnings[0].MemoryID)
	assert.Equal(t, []int{1, 1, 0}, []int{recalled.BaseRate.N, recalled.BaseRate.Losses, recalled.BaseRate.Wins})
	assert.Equal(t, -1.05, *recalled.BaseRate.MeanR)
}

func TestTinyWinsSaidToBeTwoRDoNotLiftALosingRecord(t *testing.T) {
	d := newDesk(t)
	d.trade("", times(40, -1)...)
	d.trade(`,"pnl":0.01`, times(40, 2)...)
	check := d.legitimacy("")
	assert.NotEqual(t, gate.Full, check.Tier)
	assert.Negative(t, check.Evidence.Live.MeanR)
}

func TestTradingTheAdvisedHalfDrawsNoRemarkOnSize(t *testing.T) {
	d := newDesk(t)
	for _, r := range []float64{2, -1, -1, 2, -1, -1, -1} {
		d.trade(`,"lot_size":0.5`, r)
		brief := d.brief(`,"proposed_lot_size":1`)
		require.Equal(t, 0.5, brief.PositionMultiplier)
		assert.NotRegexp(t, "times the usual|size is going up", fmt.Sprint(brief.Reasons, brief.Quality.Factors))
	}
}

func TestSizeIsJudgedByTheRiskToItsStop(t *testing.T) {
	// A lot is one share, and a hundred ounces of gold.
	for symbol, perPoint := range map[string]float64{"AAPL": 1, "XAUUSD": 100} {
		t.Run(symbol, func(t *testing.T) {
			d := newDesk(t)
			order := func(distance float64) string {
				return fmt.Sprintf(`,"symbol":%q,"entry_price":200,"stop_loss":%g,"lot_size":%g`, symbol, 200-distance, 100/distance/perPoint)
			}
			for i, r := range times(6, 1, -1, -1, 1) {
				distance := []float64{1, 2, 5, 10}[i%4]
				d.trade(order(distance)+fmt.Sprintf(`,"exit_price":%g,"pnl":%g`, 200+r*distance, 100*r), r)
			}
			ask := func(distance, lot float64) gate.QualityOutput {
				return d.quality(fmt.Sprintf(`,"symbol":%q,"entry_price":200,"stop_loss":%g,"proposed_lot_size":%g`, symbol, 200-distance, lot))
			}
			for _, distance := range []float64{0.5, 1, 10} {
				quality := ask(distance, 100/distance/perPoint)
				assert.Equal(t, []any{new(100.0), new(1.0)}, []any{quality.Context.Risk, quality.Context.RiskPct})
				assert.Contains(t, quality.Factors.PositionSizing.Description, "ordinary one. At its stop it loses 100 USD, 1% of equity")
			}
			wide := ask(40, 20/perPoint)
			assert.Contains(t, wide.LimitedBy, gate.ExtremeSize)
			assert.Contains(t, wide.Recommendation, "risks 8 times the usual 100 USD")
		})
	}
}

func TestNoRiskIsClaimedForALotOfUnknownWorth(t *testing.T) {
	d := newDesk(t)
	const order = `,"entry_price":200,"stop_loss":190,"proposed_lot_size":2`
	assert.Nil(t, d.quality(order).Context.Risk, "gold may be counted in lots or in ounces")
	assert.Equal(t, new(20.0), d.quality(order+`,"symbol":"AAPL"`).Context.Risk)
	assert.Equal(t, new(1000.0), d.quality(order+`,"symbol":"ESM6"`).Context.Risk)

	for members, field := range map[string]string{`,"stop_loss":190`: "entry_price", order + `,"direction":"short"`: "stop_loss", order + `,"stop_loss":200`: "stop_loss"} {
		_, err := try(d, d.Owner, gate.PreTradeBrief, inFull+members)
		require.Error(t, err, members)
		assert.Equal(t, field, op.AsError(err).Field)
	}
}

func TestEveryCheckAndTheStateHonourAHalt(t *testing.T) {
	d := newDesk(t)
	d.trade("", sound...)
	agent := d.Agent(team.CreateTokenInput{})
	for scope, stopsAll := range map[string]bool{
		`"scope":"book"`: true, `"scope":"agent","target":"` + agent.TokenID + `"`: true,
		`"scope":"strategy","target":"breakout"`: false, `"scope":"symbol","target":"XAU/USD"`: false,
	} {
		raised := must(d, halt.Raise, scope+`,"reason":"Odd fills"`)
		brief, err := try(d, agent, gate.PreTradeBrief, inFull)
		require.NoError(t, err)
		assert.Equal(t, []any{gate.Skip, gate.Skip, []gate.Finding{gate.Halted}}, []any{brief.Verdict, brief.Legitimacy.Tier, brief.LimitedBy}, scope)
		assert.Contains(t, brief.Recommendation, "Odd fills")
		state, err := try(d, agent, ledger.GetAgentState, "")
		require.NoError(t, err)
		assert.Equal(t, state, *brief.State)
		assert.Equal(t, stopsAll, state.RecommendedAction == ledger.StopTrading, scope)
		other, err := try(d, agent, gate.CheckLegitimacy, `"strategy_name":"Fade","symbol":"ES"`)
		require.NoError(t, err)
		assert.Equal(t, stopsAll, other.Tier == gate.Skip, scope)

		must(d, halt.Lift, `"halt_id":"`+raised.HaltID+`","reason":"Explained"`)
		assert.Equal(t, gate.Full, d.brief("").Verdict)
	}
}
