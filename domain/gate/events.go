package gate

import (
	"context"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// CheckAnswered is the type of a check's event, whose subject is the decision's
// id. It and the JSON of [CheckValue] are a released format that a golden file pins.
const CheckAnswered = "check.answered"

// The kinds of decision that the checks record.
const (
	KindLegitimacy = "legitimacy"
	KindQuality    = "quality"
	KindBrief      = "brief"
)

// CheckValue is the value of check.answered.
type CheckValue struct {
	Kind          string            `json:"kind"`
	Symbol        string            `json:"symbol"`
	MarketContext string            `json:"market_context"`
	ContextATRD1  *decimal.Decimal  `json:"context_atr_d1"`
	State         ledger.StateValue `json:"state"`
	// Shown has the rest of the question, the verdict, and what a brief recalled.
	Shown ledger.Shown `json:"shown"`
}

// answer is a check as it is kept.
type answer struct {
	kind        string
	setup       Setup
	lot         *float64
	entry, stop *decimal.Decimal
	market      string
	atr         *float64
	state       ledger.State

	tier       Tier
	advice     Advice
	evidence   Evidence
	legitimacy float64
	quality    *float64

	recalled  *ledger.Shown
	planIDs   []string
	lessonIDs []string
}

// keep records a check in the chain, and as a decision that a trade can cite.
func (s *Service) keep(ctx context.Context, call *op.Call, a answer) (decisionID string, err error) {
	a = a.asStated()
	shown := ledger.NothingRecalled()
	if a.recalled != nil {
		shown = *a.recalled
	}
	shown.Check = &ledger.ShownCheck{
		StrategyName: a.setup.Strategy, Direction: a.setup.Direction, ContextRegime: a.setup.Regime, ProposedLotSize: op.Exact(a.lot),
		EntryPrice: a.entry, StopLoss: a.stop,
		Verdict: string(a.tier), PositionMultiplier: decimal.NewFromFloat(a.tier.Multiplier()),
		LimitedBy: []string{}, Reasons: a.advice.Reasons, WouldChange: a.advice.WouldChange,
		LegitimacyScore: decimal.NewFromFloat(a.legitimacy), QualityScore: op.Exact(a.quality),
		Edge: a.evidence.Live.shown(), EdgeWithSimulated: a.evidence.WithSimulated.shown(), PlanIDs: append([]string{}, a.planIDs...),
		LessonIDs: a.lessonIDs, AsOf: op.OptionalAt(a.advice.AsOf),
	}
	for _, finding := range a.advice.LimitedBy {
		shown.Check.LimitedBy = append(shown.Check.LimitedBy, string(finding))
	}
	decision := ledger.Decision{ID: op.NewID("decision"), Kind: a.kind, TokenID: call.Actor.TokenID, Symbol: a.setup.Symbol, MadeAt: call.Now, Shown: shown}
	call.Record(op.Event{Type: CheckAnswered, BookID: call.Book.ID, SubjectID: decision.ID, Value: CheckValue{
		Kind: a.kind, Symbol: a.setup.Symbol, MarketContext: a.market, ContextATRD1: op.Exact(a.atr), State: a.state.Value(call.Book), Shown: shown,
	}})
	return decision.ID, s.ports.Decisions.InsertDecision(ctx, call.Book.ID, decision)
}

func (e *Edge) shown() *ledger.ShownEdge {
	if e == nil {
		return nil
	}
	return &ledger.ShownEdge{
		MeanR: decimal.NewFromFloat(e.MeanR), Low: decimal.NewFromFloat(e.Low), High: decimal.NewFromFloat(e.High),
		ProbabilityPositive: decimal.NewFromFloat(e.ProbabilityPositive), StrategyTrades: e.StrategyTrades,
	}
}
