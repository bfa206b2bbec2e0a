package demo

import (
	"context"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/op"
)

var syntheticLessons = []constitution.AddLessonInput{
	{
		StrategyName: "RangeFade", Category: "position_sizing", Severity: constitution.Critical, NewBan: "average_down", TradeID: defiantTradeID,
		Description: "Synthetic example: adding to a losing fade turns one loss into several. Take the stop.",
		Evidence:    "Invented trade: two adds took a planned loss of 1R to 2.4R, after the gate had said to skip it.",
	},
	{
		StrategyName: "TrendPullback", Category: "timing", Severity: constitution.Medium, TradeID: soundTradeID,
		Description: "Synthetic example: winners are closed within the hour while losers are given all day. Leave the target where it was planned.",
	},
	{
		StrategyName: "RangeFade", Category: "survival_structure", Severity: constitution.High, NewBan: "SetHoldings",
		Description: "Synthetic example: a target weight ignores the distance to the stop. Size each order from its risk.",
	},
	{
		StrategyName: "RangeFade", Category: "timing", Severity: constitution.Low,
		Description: "Synthetic example: spreads are wide in the first minutes of a session. Wait for them to settle.",
	},
}

var syntheticIterations = []constitution.IterationInput{
	{
		Name: "RangeFade v2", Blueprint: "mean_reversion", Dimension: "position_sizing", Status: constitution.Failed,
		Hypothesis: "Synthetic example: doubling after a loss recovers it sooner.", Drawdown: new(op.Dec(decimal.New(55, -2))),
	},
	{
		Name: "RangeFade v3", Blueprint: "mean_reversion", Dimension: "timing", Status: constitution.Success,
		Hypothesis: "Synthetic example: standing aside in volatile markets avoids the worst losses.", Drawdown: new(op.Dec(decimal.New(12, -2))),
	},
}

func (s *seeder) addConstitution(ctx context.Context, agent op.Actor) error {
	recorded, err := constitution.ListIterations.Call(ctx, s.runner, agent, constitution.ListIterationsInput{})
	if err != nil || len(recorded.Iterations) >= len(syntheticIterations) {
		return err
	}
	for _, lesson := range syntheticLessons {
		if _, err := constitution.AddLesson.Call(ctx, s.runner, agent, lesson); err != nil {
			return err
		}
	}
	for _, iteration := range syntheticIterations[len(recorded.Iterations):] {
		if _, err := constitution.RecordIteration.Call(ctx, s.runner, agent, iteration); err != nil {
			return err
		}
	}
	return nil
}
