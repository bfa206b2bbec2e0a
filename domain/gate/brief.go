package gate

import (
	"context"
	"fmt"
	"net/http"

	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/plan"
)

// briefMemories is few enough that an agent reads them before every trade.
const briefMemories = 5

// PreTradeBrief is the one call before a trade.
var PreTradeBrief = op.Define[ProposalInput, Brief](op.Definition{
	Name:  "pre_trade_brief",
	Title: "Pre-trade brief",
	Description: "The one call before a trade: a verdict (full, reduced or skip) with both checks, similar past trades and warnings, " +
		"the plans that apply, the strategy's critical lessons and the book's state. Multiply your size by position_multiplier, and pass the decision_id to remember_trade.",
	Scope: op.ScopeGate, Effect: op.Records, Tool: true, Idempotent: true,
	Method: http.MethodPost, Path: "/briefs",
})

// Brief is the output of [PreTradeBrief].
type Brief struct {
	DecisionID string `json:"decision_id" doc:"Pass this to remember_trade."`
	Verdict    Tier   `json:"verdict" enum:"full,reduced,skip" doc:"The lower of the two checks."`
	Advice
	Evidence   Evidence        `json:"evidence"`
	Context    QualityContext  `json:"context"`
	Legitimacy BriefLegitimacy `json:"legitimacy"`
	Quality    BriefQuality    `json:"quality"`

	State          *memory.StateOutput  `json:"state,omitempty" doc:"As get_agent_state. Needs the memory scope."`
	Recall         *memory.RecallOutput `json:"recall,omitempty" doc:"As recall_memories, for this strategy. Needs the memory scope."`
	TriggeredPlans []plan.View          `json:"triggered_plans" doc:"The plans whose condition holds. They stay armed until check_active_plans. Needs the memory scope."`

	CriticalLessons []constitution.LessonView `json:"critical_lessons" doc:"The strategy's newest ten. Needs the constitution scope."`
}

// BriefLegitimacy is the legitimacy check within a brief.
type BriefLegitimacy struct {
	Tier            Tier              `json:"tier" enum:"full,reduced,skip"`
	LegitimacyScore float64           `json:"legitimacy_score"`
	Factors         LegitimacyFactors `json:"factors"`
}

// BriefQuality is the quality check within a brief.
type BriefQuality struct {
	Tier     QualityTier    `json:"tier" enum:"go,caution,skip"`
	DQSScore float64        `json:"dqs_score"`
	Factors  QualityFactors `json:"factors"`
}

func (s *Service) brief(ctx context.Context, call *op.Call, in ProposalInput) (Brief, error) {
	a, err := s.assess(ctx, call, KindBrief, in)
	if err != nil {
		return Brief{}, err
	}
	legitimacy := a.scores.legitimacy
	brief := Brief{
		Verdict: a.tier, Advice: a.advice, Evidence: a.evidence, Context: a.context,
		Legitimacy: BriefLegitimacy{legitimacy.Tier, legitimacy.score, legitimacy.factors},
		Quality:    BriefQuality{a.tier.asQuality(), a.scores.score, a.factors},
	}
	if err := s.addLessons(ctx, call, &brief, &a.answer); err != nil {
		return Brief{}, err
	}
	if !call.Actor.Has(op.ScopeMemory) {
		brief.Reasons = append(brief.Reasons, fmt.Sprintf("Recall, plans and state are left out: this token lacks the scope %q.", op.ScopeMemory))
	} else if err := s.addMemory(ctx, call, in, &brief, &a.answer); err != nil {
		return Brief{}, err
	}

	a.advice = brief.Advice
	brief.DecisionID, err = s.keep(ctx, call, a.answer)
	if brief.Recall != nil {
		brief.Recall.DecisionID = brief.DecisionID
	}
	return brief, err
}

// addMemory adds the state, the recall and the plans to a brief, and to the record of it.
func (s *Service) addMemory(ctx context.Context, call *op.Call, in ProposalInput, brief *Brief, kept *answer) error {
	recall, shown, err := s.ports.Memory.Recollect(ctx, call, memory.RecallInput{
		Symbol: in.Symbol, StrategyName: in.StrategyName, MarketContext: in.MarketContext,
		ContextRegime: in.ContextRegime, ContextATRD1: in.ContextATRD1, Limit: briefMemories,
	})
	if err != nil {
		return err
	}
	brief.State, brief.Recall, kept.recalled = new(kept.state.Report(call.Book)), &recall, &shown

	brief.TriggeredPlans, err = s.ports.Plans.Due(ctx, call, plan.CheckInput{ContextRegime: in.ContextRegime, ContextATRD1: op.OptionalDec(op.Exact(in.ContextATRD1))})
	for _, due := range brief.TriggeredPlans {
		kept.planIDs = append(kept.planIDs, due.PlanID)
	}
	if len(brief.TriggeredPlans) > 0 {
		brief.Reasons = append(brief.Reasons, "A plan applies to this market. The verdict does not interpret plans: read the triggered ones before you trade.")
	}
	return err
}
