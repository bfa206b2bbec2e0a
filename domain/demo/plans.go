package demo

import (
	"context"
	"slices"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/plan"
)

var syntheticPlans = []plan.CreateInput{
	{
		TriggerType: "market_condition", TriggerCondition: `{"regime": "volatile"}`,
		PlannedAction: `{"type": "skip_strategy", "strategy": "RangeFade"}`,
		Reasoning:     "Synthetic example: fading a range needs a range. Stand aside while the market is volatile.",
	},
	{
		TriggerType: "market_condition", TriggerCondition: `{"regime": "trending_up"}`,
		PlannedAction: `{"type": "review_open_fades"}`,
		Reasoning:     "Synthetic example: once a trend starts, close any fade that is still open against it.",
	},
}

// addPlans leaves one plan armed, and triggers the other. Once anything else has happened to the plans, it leaves them alone.
func (s *seeder) addPlans(ctx context.Context, agent op.Actor) error {
	listing, err := plan.List.Call(ctx, s.runner, agent, plan.ListInput{})
	spent := slices.ContainsFunc(listing.Plans, func(p plan.View) bool { return p.Status != plan.Active })
	if err != nil || spent || len(listing.Plans) > len(syntheticPlans) {
		return err
	}
	for _, synthetic := range syntheticPlans[len(listing.Plans):] {
		if _, err := plan.Create.Call(ctx, s.runner, agent, synthetic); err != nil {
			return err
		}
	}
	_, err = plan.CheckActive.Call(ctx, s.runner, agent, plan.CheckInput{ContextRegime: todaysRegime})
	return err
}
