package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/ledger/stream"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/plan"
	"github.com/ballast-desk/ballast/domain/recall"
	"github.com/ballast-desk/ballast/domain/risk/order"
)

// briefMemories is few enough that an agent reads them before every trade.
const briefMemories = 5

// recallLoading keeps a brief with no recall from being read as one that found nothing.
const recallLoading = "Recall is still reading this book, so no past trades were searched: there may be similar losses. " +
	"The verdict is whole. Ask again in a few seconds, or call recall_memories, which waits."

// PreTradeBrief is the first call before a trade.
var PreTradeBrief = op.Define[BriefInput, Brief](op.Definition{
	Name:  "pre_trade_brief",
	Title: "Pre-trade brief",
	Description: "The first call before a trade: a verdict (full, reduced or skip), the room that is left, the past trades that bear on your market_context, " +
		"and the plans, critical lessons and open positions that apply. Multiply your size by position_multiplier, then call check_order.",
	Scope: op.ScopeGate, InLoop: true, Effect: op.Records, Tool: true, Idempotent: true,
	Method: http.MethodPost, Path: "/briefs",
})

// FullDetail asks for all of a brief.
const FullDetail = "full"

// BriefInput is the input of [PreTradeBrief].
type BriefInput struct {
	ProposalInput
	Detail string `json:"detail,omitempty" default:"short" enum:"short,full" doc:"short is at most 2,500 bytes, in sentences. full adds both checks, the state and the whole recall."`
}

// Brief is the output of [PreTradeBrief].
type Brief struct {
	DecisionID string `json:"decision_id" doc:"Pass this to remember_trade."`
	Verdict    Tier   `json:"verdict" enum:"full,reduced,skip" doc:"The lower of the two checks."`
	Advice
	Room      order.RoomLeft  `json:"room" doc:"How much more may be lost or risked before each limit. Only check_order reserves any."`
	Positions []position.View `json:"positions" doc:"Open positions, those in this underlying first. A short brief has as many as fit. Needs the memory scope."`

	RecallLoading bool `json:"recall_loading,omitempty" doc:"True while a large book is being read, as after a start. The verdict is whole, but no past trades were searched."`

	Memories []string `json:"memories,omitempty" doc:"Short only: the past trades that matter most. Needs the memory scope."`
	BaseRate string   `json:"base_rate,omitempty" doc:"Short only: how all similar trades turned out."`
	Plans    []string `json:"plans,omitempty" doc:"Short only: the plans whose condition holds. The verdict does not interpret them."`
	Lessons  []string `json:"lessons,omitempty" doc:"Short only: the strategy's critical lessons. The verdict does not interpret them."`
	LeftOut  string   `json:"left_out,omitempty" doc:"Short only: counts what did not fit."`

	Evidence   *Evidence        `json:"evidence,omitempty" doc:"Full only."`
	Context    *QualityContext  `json:"context,omitempty" doc:"Full only."`
	Legitimacy *BriefLegitimacy `json:"legitimacy,omitempty" doc:"Full only."`
	Quality    *BriefQuality    `json:"quality,omitempty" doc:"Full only."`

	State          *ledger.StateOutput  `json:"state,omitempty" doc:"Full only: as get_agent_state. Needs the memory scope."`
	Recall         *recall.RecallOutput `json:"recall,omitempty" doc:"Full only: as recall_memories, for this strategy. Needs the memory scope."`
	TriggeredPlans []plan.View          `json:"triggered_plans,omitzero" doc:"Full only: the plans whose condition holds. They stay armed until check_active_plans. Needs the memory scope."`

	CriticalLessons []constitution.LessonView `json:"critical_lessons,omitzero" doc:"Full only: the strategy's newest ten. Needs the constitution scope."`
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

func (s *Service) brief(ctx context.Context, call *op.Call, in BriefInput) (Brief, error) {
	on, err := s.understand(ctx, call, &in.ProposalInput)
	if err != nil {
		return Brief{}, err
	}
	a, err := s.assess(ctx, on, KindBrief, in.ProposalInput)
	if err != nil {
		return Brief{}, err
	}
	legitimacy := a.scores.legitimacy
	brief := Brief{
		Verdict: a.tier, Advice: a.advice, Evidence: &a.evidence, Context: &a.context, Room: a.room,
		TriggeredPlans: []plan.View{}, CriticalLessons: []constitution.LessonView{},
		Legitimacy: &BriefLegitimacy{legitimacy.Tier, legitimacy.score, legitimacy.factors},
		Quality:    &BriefQuality{a.tier.asQuality(), a.scores.score, a.factors},
	}
	if err := s.addLessons(ctx, on, &brief, &a); err != nil {
		return Brief{}, err
	}
	if !mayRead(call.Actor, op.ScopeMemory) {
		a.withheld = append(a.withheld, fmt.Sprintf("Recall, plans, positions and state are left out: this token lacks the scope %q.", op.ScopeMemory))
	} else if err := s.addMemory(ctx, on, in.ProposalInput, &brief, &a); err != nil {
		return Brief{}, err
	}

	if brief.Reasons = append(brief.Reasons, a.withheld...); in.Detail != FullDetail {
		brief = shorten(brief, &a, on)
	}
	a.advice = brief.Advice
	brief.DecisionID, err = s.keep(ctx, call, a.answer)
	if brief.Recall != nil {
		brief.Recall.DecisionID = brief.DecisionID
	}
	return brief, err
}

// mayRead reports whether a brief may show what a scope covers. A trading agent's token gets the whole brief.
func mayRead(actor op.Actor, scope op.Scope) bool {
	return actor.Has(scope) || actor.Has(op.ScopeTrade)
}

// Recall is the question that a brief asks of recall.
func (in ProposalInput) Recall() recall.RecallInput {
	return recall.RecallInput{
		Symbol: in.Symbol, StrategyName: in.StrategyName, MarketContext: in.MarketContext,
		ContextRegime: cmp.Or(in.ContextRegime, in.CurrentRegime), ContextATRD1: in.ContextATRD1, Limit: briefMemories, Order: "outcome",
	}
}

// addMemory adds the state, the recall and the plans to a brief, and to the record of it.
func (s *Service) addMemory(ctx context.Context, on occasion, in ProposalInput, brief *Brief, kept *assessment) error {
	call, question, recalling := on.Call, in.Recall(), stream.Impatient(ctx)
	if on.replay { // no order waits for a replay
		question.AsOf, recalling = on.lastKnown().UTC().Format(time.RFC3339Nano), ctx
	}
	switch recalled, shown, err := s.ports.Recall.Recollect(recalling, call, question); {
	case errors.Is(err, stream.ErrLoading):
		brief.RecallLoading, brief.Reasons = true, append(brief.Reasons, recallLoading)
	case err != nil:
		return err
	default:
		brief.Recall, kept.recalled = &recalled, &shown
	}
	brief.State = new(kept.state.Report(call.Book).Halted(kept.halts.Stopping(call)))
	if on.replay {
		return nil
	}
	if err := s.addPositions(ctx, call, in.Symbol, brief, kept); err != nil {
		return err
	}

	due, err := s.ports.Plans.Due(ctx, call, plan.CheckInput{ContextRegime: in.ContextRegime, ContextATRD1: op.OptionalDec(op.Exact(in.ContextATRD1))})
	for _, p := range due {
		brief.TriggeredPlans, kept.planIDs = append(brief.TriggeredPlans, p), append(kept.planIDs, p.PlanID)
	}
	if len(brief.TriggeredPlans) > 0 {
		brief.Reasons = append(brief.Reasons, "A plan applies to this market. The verdict does not interpret plans: read the triggered ones before you trade.")
	}
	return err
}
