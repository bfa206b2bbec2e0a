package gate_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/op/schema"
	"github.com/ballast-desk/ballast/domain/plan"
	"github.com/ballast-desk/ballast/domain/recall"
	"github.com/ballast-desk/ballast/domain/team"
)

func TestThirtyStraightLossesStopEverything(t *testing.T) {
	d := newDesk(t)
	d.trade(`,"pnl":-300`, times(30, -1)...)

	legitimacy, quality, brief := d.legitimacy(""), d.quality(""), d.brief("")
	assert.Equal(t, gate.Skip, legitimacy.Tier)
	assert.Equal(t, gate.QualitySkip, quality.Tier)
	assert.Equal(t, gate.Skip, brief.Verdict)
	assert.Equal(t, ledger.StopTrading, must(d, ledger.GetAgentState, "").RecommendedAction)
	assert.Equal(t, []gate.Finding{gate.NegativeEdge, gate.DrawdownAtLimit}, brief.LimitedBy)
	assert.Equal(t, gate.LegitimacyContext{
		Symbol: "XAUUSD", Strategy: "Breakout", WinRate: new(0.0), TotalTrades: 30, ConsecutiveLosses: 30, DrawdownPct: 90,
	}, legitimacy.Context)
}

func TestALosingRecordIsSkippedThoughItsFactorsAddUp(t *testing.T) {
	d := newDesk(t)
	d.trade("", shuffled(1, times(45, -1), times(5, 2))...)

	legitimacy, quality := d.legitimacy(""), d.quality("")
	assert.Greater(t, legitimacy.LegitimacyScore, 0.7)
	assert.Equal(t, gate.Skip, legitimacy.Tier)
	assert.Equal(t, gate.QualitySkip, quality.Tier)
	assert.Less(t, quality.Factors.HistoricalPattern.Score, 1.0)
	assert.Equal(t, ledger.Normal, must(d, ledger.GetAgentState, "").RecommendedAction)
}

func TestASoundRecordEarnsItsUsualSizeAndNoMore(t *testing.T) {
	d := newDesk(t)
	d.trade("", sound...)

	for lot, want := range map[string]gate.QualityTier{"0.01": gate.Go, "0.1": gate.Go, "0.3": gate.Go, "0.4": gate.Caution, "100": gate.QualitySkip} {
		assert.Equal(t, want, d.quality(`,"proposed_lot_size":`+lot).Tier, lot)
	}
	outsize := d.brief(`,"proposed_lot_size":100`)
	assert.Equal(t, gate.Full, outsize.Legitimacy.Tier)
	assert.Equal(t, "Skip this trade. The proposed size is 1000 times the usual 0.1.", outsize.Recommendation)
	assert.Contains(t, outsize.Quality.Factors.PositionSizing.Description, "its risk is not known")
	assert.Nil(t, outsize.Context.Risk)
}

func TestASizeThatWasNotProposedIsNotJudged(t *testing.T) {
	d := newDesk(t)
	d.trade(`,"lot_size":0.001`, sound...)

	require.Equal(t, gate.QualitySkip, d.quality(`,"proposed_lot_size":0.1`).Tier)
	for _, members := range []string{"", `,"proposed_lot_size":null`, `,"proposed_lot_size":""`} {
		brief := d.brief(members)
		assert.Equal(t, gate.Full, brief.Verdict)
		assert.Contains(t, brief.Reasons, "No proposed_lot_size was sent, so the size was not judged.")
		assert.Equal(t, []any{1.0, (*float64)(nil), false}, []any{brief.Quality.Factors.PositionSizing.Score, brief.Context.ProposedLot, brief.Context.LotGiven})
	}
}

func TestAnOutsizeLotInANewSymbolIsNotGo(t *testing.T) {
	d := newDesk(t)
	for _, symbol := range []string{"AAPL", "MSFT", "NVDA", "AMZN", "META"} {
		d.trade(`,"lot_size":10,"symbol":"`+symbol+`"`, times(4, -1, 2)...)
	}

	ordinary := d.quality(`,"symbol":"F","proposed_lot_size":60`)
	assert.Equal(t, gate.Go, ordinary.Tier)
	assert.Contains(t, ordinary.Reasons, "Fewer than 3 live trades in F have a lot_size, so there is no usual size to compare with. Without entry_price and stop_loss, its risk is not known.")
	outsize := d.quality(`,"symbol":"F","proposed_lot_size":10000`)
	assert.Equal(t, gate.Caution, outsize.Tier)
	assert.Contains(t, outsize.Recommendation, "1000 times the strategy's largest in any symbol, 10.")
}

func TestAnUntriedDirectionOrSymbolScoresLowerAndSaysWhy(t *testing.T) {
	d := newDesk(t)
	d.trade("", sound...)
	usual := d.quality("")

	for members, why := range map[string]string{`,"direction":"sell"`: "no live short trades in XAUUSD", `,"symbol":"eurusd"`: "no live trades in EURUSD"} {
		quality := d.quality(members)
		assert.Less(t, quality.DQSScore, usual.DQSScore)
		assert.Equal(t, gate.Caution, quality.Tier)
		assert.Contains(t, quality.Recommendation, why)
		assert.Less(t, d.legitimacy(members).LegitimacyScore, d.legitimacy("").LegitimacyScore)
	}
}

func TestMockWinnersLiftNothingAndPaperWinnersLiftToReduced(t *testing.T) {
	d := newDesk(t)
	d.trade("", times(30, -1)...)
	stopped := d.legitimacy("")
	require.Equal(t, gate.Skip, stopped.Tier)

	d.trade(`,"provenance":"mock"`, times(100, 2)...)
	assert.Equal(t, stopped.Advice, d.legitimacy("").Advice)
	assert.Equal(t, gate.QualitySkip, d.quality("").Tier)

	d.trade(`,"provenance":"paper"`, times(100, 2)...)
	assert.Equal(t, gate.Reduced, d.legitimacy("").Tier)
	assert.Equal(t, gate.Caution, d.quality("").Tier)
}

func TestANewAgentCanEarnItsRecord(t *testing.T) {
	d := newDesk(t)
	brief := d.brief("")
	assert.Equal(t, gate.Reduced, d.legitimacy("").Tier)
	assert.Equal(t, gate.Caution, d.quality("").Tier)
	assert.Equal(t, 0.5, brief.PositionMultiplier)
	assert.Equal(t, 5.0, brief.Quality.DQSScore, "five factors with no evidence")
	assert.Equal(t, &gate.Evidence{}, brief.Evidence)
	assert.Contains(t, brief.WouldChange, "20 more live trades")
}

func TestARecordHoldsInAnyLetterCaseAndSpelling(t *testing.T) {
	d := newDesk(t)
	d.trade(`,"strategy_name":"Fade"`, times(30, -1)...)
	d.trade(`,"symbol":"EURUSD"`, times(30, -1, 2)...)

	brief := d.brief(`,"strategy_name":"fade"`)
	assert.Equal(t, gate.Skip, brief.Verdict)
	assert.Equal(t, 30, brief.Recall.BaseRate.N)
	assert.Equal(t, gate.Full, d.legitimacy(`,"symbol":"EUR/USD"`).Tier)
}

func TestATradeCitesItsCheckByIDOrAsTheLastForItsSymbol(t *testing.T) {
	d := newDesk(t)
	first, second := d.legitimacy(""), d.quality(`,"proposed_lot_size":2`)
	other := d.brief(`,"symbol":"ES"`)
	d.trade(`,"decision_id":"`+first.DecisionID+`"`, 1)
	d.trade("", 1)

	named, inferred := must(d, ledger.GetTrade, `"trade_id":"t1"`).Record.Decision, must(d, ledger.GetTrade, `"trade_id":"t2"`).Record.Decision
	assert.Equal(t, []any{first.DecisionID, "legitimacy", false, "reduced"}, []any{named.DecisionID, named.Kind, named.Inferred, named.Check.Verdict})
	assert.Equal(t, []any{second.DecisionID, "quality", true, "2"}, []any{inferred.DecisionID, inferred.Kind, inferred.Inferred, inferred.Check.ProposedLotSize.String()})

	recall := must(d, recall.RecallMemories, `"symbol":"ES","market_context":""`)
	ids := func(members string) (ids []string) {
		for _, decision := range must(d, ledger.ListDecisions, members).Decisions {
			ids = append(ids, decision.DecisionID)
		}
		return ids
	}
	assert.Equal(t, []string{recall.DecisionID, other.DecisionID}, ids(`"symbol":"es"`))
	assert.Equal(t, []string{second.DecisionID}, ids(`"kind":"quality"`))
	next := must(d, ledger.ListDecisions, `"kind":"check","limit":1`).NextCursor
	assert.Equal(t, []string{second.DecisionID, first.DecisionID}, ids(`"kind":"check","cursor":"`+next+`"`))
	assert.Equal(t, other.Reasons, must(d, ledger.GetDecision, `"decision_id":"`+other.DecisionID+`"`).Check.Reasons)
}

const standAside = `"trigger_type":"market_condition","trigger_condition":{"regime":"volatile"},"planned_action":{"type":"skip"},"reasoning":"Too fast."`

func TestTheBriefHasBothChecksRecallStateAndThePlansThatApply(t *testing.T) {
	d := newDesk(t)
	d.trade(`,"context_regime":"volatile"`, sound...)
	created := must(d, plan.Create, standAside)

	brief, quality := d.brief(`,"context_regime":"Volatile"`), d.quality(`,"context_regime":"volatile"`)
	assert.Equal(t, gate.Full, brief.Verdict)
	assert.Equal(t, quality.Factors, brief.Quality.Factors)
	assert.Equal(t, d.legitimacy(`,"current_regime":"volatile"`).Factors, brief.Legitimacy.Factors)
	assert.Equal(t, must(d, ledger.GetAgentState, ""), *brief.State)
	assert.Len(t, brief.Recall.Warnings, 5)
	assert.Equal(t, 0.5, *brief.Recall.BaseRate.MeanR)
	assert.Equal(t, brief.DecisionID, brief.Recall.DecisionID)
	require.Len(t, brief.TriggeredPlans, 1)
	assert.Equal(t, created.PlanID, brief.TriggeredPlans[0].PlanID)
	assert.Empty(t, d.brief(`,"context_regime":"ranging"`).TriggeredPlans)
	assert.Len(t, must(d, plan.CheckActive, `"context_regime":"volatile"`).Triggered, 1, "the brief left the plan armed")
}

func TestATokenWithoutTheMemoryScopeGetsOnlyTheVerdict(t *testing.T) {
	d := newDesk(t)
	d.trade("", -1)
	must(d, plan.Create, standAside)

	brief, err := try(d, d.Agent(team.CreateTokenInput{Scopes: []op.Scope{op.ScopeGate}, ReadOnly: true}), gate.PreTradeBrief, inFull+`,"context_regime":"volatile"`)
	require.NoError(t, err)
	assert.Equal(t, gate.Reduced, brief.Verdict)
	assert.Nil(t, brief.Recall)
	assert.Nil(t, brief.State)
	assert.Empty(t, brief.TriggeredPlans)
	assert.Contains(t, brief.Reasons[len(brief.Reasons)-1], `lacks the scope "memory"`)
}

func TestStandingsAgreeWithTheCheckAndRecordNothing(t *testing.T) {
	d := newDesk(t)
	for range 25 {
		d.trade(`,"context_regime":"ranging"`, -1)
		d.trade(`,"context_regime":"volatile"`, 2)
	}
	d.trade(`,"strategy_name":"Fade","provenance":"paper"`, 1)
	d.trade(`,"strategy_name":"Invented","provenance":"mock"`, 1)

	events := len(d.Chain())
	standings := must(d, gate.ListStandings, "").Strategies
	assert.Len(t, d.Chain(), events)
	require.Len(t, standings, 2)
	assert.Equal(t, "Fade", standings[1].Strategy)
	assert.Equal(t, standings[1:], must(d, gate.ListStandings, `"strategy_name":"Fade"`).Strategies)
	assert.Equal(t, d.legitimacy("").Evidence, standings[0].Evidence)
	require.Len(t, standings[0].Regimes, 2)
	for i, want := range []gate.Tier{gate.Skip, gate.Full} {
		standing := standings[0].Regimes[i]
		assert.Equal(t, want, standing.Tier)
		assert.Equal(t, d.legitimacy(`,"current_regime":"`+standing.Regime+`"`).Evidence, standing.Evidence)
	}
}

func TestABadQuestionIsRefusedByNameAndRecordsNothing(t *testing.T) {
	d := newDesk(t)
	events := len(d.Chain())
	for members, field := range map[string]string{
		`,"proposed_lot_size":0`: "proposed_lot_size", `,"proposed_lot_size":-1`: "proposed_lot_size",
		`,"direction":"up"`: "direction", `,"strategy_name":" "`: "strategy_name", `,"context_atr_d1":-2`: "context_atr_d1",
	} {
		_, err := try(d, d.Owner, gate.PreTradeBrief, inFull+members)
		require.Error(t, err, members)
		assert.Equal(t, field, op.AsError(err).Field)
	}
	assert.Len(t, d.Chain(), events)
}

func TestTheBytesOfACheckNeverChange(t *testing.T) {
	d := newDesk(t)
	d.trade("", 2, -1)
	d.trade(`,"provenance":"paper"`, 1)
	must(d, plan.Create, standAside)
	before := len(d.Chain())

	d.legitimacy("")
	d.quality(`,"market_context":"A quiet open","context_atr_d1":31.5`)
	d.brief(`,"context_regime":"volatile"`)
	d.trade("", 1)
	d.AssertGolden(t, d.Chain()[before:], "events.jsonl")
}

func TestWithNoSymbolEverySymbolIsJudged(t *testing.T) {
	d := newDesk(t)
	const anySymbol = `,"symbol":null`
	d.trade(`,"symbol":"EURUSD"`, sound...)
	named, unnamed := d.legitimacy(`,"symbol":"EURUSD"`), d.legitimacy(anySymbol)
	assert.Equal(t, gate.Full, unnamed.Tier)
	assert.Equal(t, named.Evidence, unnamed.Evidence)
	assert.Equal(t, named.WouldChange, unnamed.WouldChange)

	d.trade(`,"symbol":"ES"`, 2, -1)
	all := d.legitimacy(anySymbol + `,"direction":"short"`)
	assert.Equal(t, len(sound)+2, all.Context.TotalTrades)
	assert.Empty(t, all.Context.Symbol)
	assert.Contains(t, all.Recommendation, "no live short trades: its record")
}

func TestNoCheckOffersADefault(t *testing.T) {
	for _, check := range []*op.Definition{&gate.CheckLegitimacy.Definition, &gate.ComputeQuality.Definition, &gate.PreTradeBrief.Definition} {
		for name, argument := range schema.Input(check).Properties {
			if name != "detail" { // which is no part of the question
				assert.Nil(t, argument.Default, "%s of %s", name, check.Name)
			}
		}
	}
}
