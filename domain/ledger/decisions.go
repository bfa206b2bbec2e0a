package ledger

import (
	"context"
	"net/http"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
)

// RecallKind is the kind of decision that a recall records.
const RecallKind = "recall"

// OrderKind is the kind of decision that check_order records. A trade cites one only by naming it, and it is listed among the orders.
const OrderKind = "order"

// ListDecisions reads a book's recalls and checks.
var ListDecisions = op.Define[ListDecisionsInput, ListDecisionsOutput](op.Definition{
	Name: "list_decisions", Title: "List decisions", Description: "A book's recalls and checks, newest first, each with what it showed.",
	Scope: op.ScopeMemory, Effect: op.Reads,
	Method: http.MethodGet, Path: "/decisions",
})

// ListDecisionsInput is the input of [ListDecisions].
type ListDecisionsInput struct {
	op.InBook
	Kind   string `json:"kind,omitempty" enum:"recall,check,legitimacy,quality,brief" doc:"Only this kind. check is any of the last three."`
	Symbol string `json:"symbol,omitempty" maxLength:"64" doc:"Only this instrument."`
	op.Paging
}

// ListDecisionsOutput is the output of [ListDecisions].
type ListDecisionsOutput struct {
	Decisions []RecordedDecision `json:"decisions"`
	op.Page
}

// GetDecision reads one recall or check.
var GetDecision = op.Define[DecisionRef, RecordedDecision](op.Definition{
	Name: "get_decision", Title: "Get a decision", Description: "A recall or check, as it was answered.",
	Scope: op.ScopeMemory, Effect: op.Reads,
	Method: http.MethodGet, Path: "/decisions/{decision_id}",
})

// DecisionRef names a decision.
type DecisionRef struct {
	op.InBook
	DecisionID string `json:"decision_id" doc:"The decision_id of a recall or check."`
}

// RecordedDecision is a recall or check as it was answered.
type RecordedDecision struct {
	DecisionID string    `json:"decision_id"`
	Kind       string    `json:"kind" enum:"recall,legitimacy,quality,brief,order"`
	Symbol     string    `json:"symbol"`
	TokenID    string    `json:"token_id" doc:"The agent's token, or the person's session, that asked."`
	MadeAt     time.Time `json:"made_at"`
	ShownView
}

// CheckView is the question and verdict of a check.
type CheckView struct {
	StrategyName       string      `json:"strategy_name"`
	Direction          Direction   `json:"direction,omitempty"`
	ContextRegime      string      `json:"context_regime,omitempty"`
	ProposedLotSize    *op.Decimal `json:"proposed_lot_size"`
	EntryPrice         *op.Decimal `json:"entry_price,omitempty"`
	StopLoss           *op.Decimal `json:"stop_loss,omitempty"`
	Verdict            string      `json:"verdict" enum:"full,reduced,skip"`
	PositionMultiplier op.Decimal  `json:"position_multiplier"`
	LimitedBy          []string    `json:"limited_by"`
	Reasons            []string    `json:"reasons"`
	WouldChange        string      `json:"would_change"`
	LegitimacyScore    op.Decimal  `json:"legitimacy_score"`
	DQSScore           *op.Decimal `json:"dqs_score"`
	Edge               *EdgeView   `json:"edge,omitempty" doc:"From live trades."`
	EdgeWithSimulated  *EdgeView   `json:"edge_with_simulated,omitempty" doc:"From paper and backtest trades as well."`
	PlanIDs            []string    `json:"plan_ids" doc:"The plans that a brief found to apply."`
	LessonIDs          []string    `json:"lesson_ids" doc:"The critical lessons that a brief showed."`
	AsOf               *time.Time  `json:"as_of,omitempty" doc:"Present only for a replay, which clears no order."`
}

// EdgeView is the edge that a check estimated, with its 90% interval.
type EdgeView struct {
	MeanR               float64 `json:"mean_r"`
	Low                 float64 `json:"low"`
	High                float64 `json:"high"`
	ProbabilityPositive float64 `json:"probability_positive"`
	StrategyTrades      int     `json:"strategy_trades"`
}

// ShownCheck is the question and verdict of a check, as events hold them.
type ShownCheck struct {
	StrategyName string `json:"strategy_name"`
	// Direction and ContextRegime are empty when they were not given.
	Direction       Direction        `json:"direction"`
	ContextRegime   string           `json:"context_regime"`
	ProposedLotSize *decimal.Decimal `json:"proposed_lot_size"`
	EntryPrice      *decimal.Decimal `json:"entry_price,omitzero"`
	StopLoss        *decimal.Decimal `json:"stop_loss,omitzero"`

	// Verdict is full, reduced or skip, whichever tool gave it.
	Verdict            string          `json:"verdict"`
	PositionMultiplier decimal.Decimal `json:"position_multiplier"`
	LimitedBy          []string        `json:"limited_by"`
	Reasons            []string        `json:"reasons"`
	WouldChange        string          `json:"would_change"`

	LegitimacyScore   decimal.Decimal  `json:"legitimacy_score"`
	QualityScore      *decimal.Decimal `json:"dqs_score"`
	Edge              *ShownEdge       `json:"edge"`
	EdgeWithSimulated *ShownEdge       `json:"edge_with_simulated"`
	PlanIDs           []string         `json:"plan_ids"`
	LessonIDs         []string         `json:"lesson_ids,omitempty"`
	// AsOf marks a replay.
	AsOf *op.Instant `json:"as_of,omitzero"`
}

// ShownEdge is an estimated edge, with its 90% interval.
type ShownEdge struct {
	MeanR               decimal.Decimal `json:"mean_r"`
	Low                 decimal.Decimal `json:"low"`
	High                decimal.Decimal `json:"high"`
	ProbabilityPositive decimal.Decimal `json:"probability_positive"`
	StrategyTrades      int             `json:"strategy_trades"`
}

// NothingRecalled returns a Shown whose lists are empty rather than nil.
func NothingRecalled() Shown {
	return Shown{Trades: []ShownTrade{}, Beliefs: []ShownBelief{}, Warnings: []ShownTrade{}}
}

func (s *Service) listDecisions(ctx context.Context, call *op.Call, in ListDecisionsInput) (out ListDecisionsOutput, err error) {
	before, err := op.ReadCursor[string](in.Cursor)
	if err != nil {
		return out, err
	}
	filter := DecisionFilter{Kind: in.Kind, Symbol: NormalSymbol(in.Symbol)}
	if in.Kind == "check" {
		filter.Kind, filter.NotKind = "", RecallKind
	}
	decisions, err := s.store.PageDecisions(ctx, call.Book.ID, filter, before, in.Limit+1)
	decisions, out.Page = op.CutPage(decisions, in.Limit, func(d Decision) string { return d.ID })
	for _, decision := range decisions {
		out.Decisions = append(out.Decisions, decision.view())
	}
	return out, err
}

func (s *Service) getDecision(ctx context.Context, call *op.Call, in DecisionRef) (RecordedDecision, error) {
	decision, err := s.store.Decision(ctx, call.Book.ID, in.DecisionID)
	if err != nil {
		return RecordedDecision{}, err
	}
	if decision == nil {
		return RecordedDecision{}, op.Errorf(op.NotFound, "the book %q has no decision %q", call.Book.Name, in.DecisionID)
	}
	return decision.view(), nil
}

func (d Decision) view() RecordedDecision {
	return RecordedDecision{DecisionID: d.ID, Kind: d.Kind, Symbol: d.Symbol, TokenID: d.TokenID, MadeAt: d.MadeAt, ShownView: d.Shown.view()}
}

func (s Shown) view() ShownView {
	view := ShownView{Trades: citedTrades(s.Trades), Warnings: citedTrades(s.Warnings)}
	for _, b := range s.Beliefs {
		belief := BeliefView{b.Proposition, b.Confidence.InexactFloat64(), b.SampleSize}
		view.Beliefs = append(view.Beliefs, CitedBelief{belief, b.Provenance})
	}
	if c := s.Check; c != nil {
		view.Check = &CheckView{
			StrategyName: c.StrategyName, Direction: c.Direction, ContextRegime: c.ContextRegime, ProposedLotSize: op.OptionalDec(c.ProposedLotSize),
			EntryPrice: op.OptionalDec(c.EntryPrice), StopLoss: op.OptionalDec(c.StopLoss),
			Verdict: c.Verdict, PositionMultiplier: op.Dec(c.PositionMultiplier), LimitedBy: c.LimitedBy, Reasons: c.Reasons, WouldChange: c.WouldChange,
			LegitimacyScore: op.Dec(c.LegitimacyScore), DQSScore: op.OptionalDec(c.QualityScore), PlanIDs: c.PlanIDs,
			Edge: c.Edge.view(), EdgeWithSimulated: c.EdgeWithSimulated.view(),
			LessonIDs: c.LessonIDs,
		}
		if c.AsOf != nil {
			view.Check.AsOf = &c.AsOf.Time
		}
	}
	return view
}

func (e *ShownEdge) view() *EdgeView {
	if e == nil {
		return nil
	}
	return &EdgeView{e.MeanR.InexactFloat64(), e.Low.InexactFloat64(), e.High.InexactFloat64(), e.ProbabilityPositive.InexactFloat64(), e.StrategyTrades}
}

// BeliefView is a Beta posterior that a strategy pays in a symbol.
type BeliefView struct {
	Proposition string  `json:"proposition"`
	Confidence  float64 `json:"confidence"`
	SampleSize  int     `json:"sample_size"`
}

// DecisionView is a recall or check that a trade cites.
type DecisionView struct {
	DecisionID string    `json:"decision_id"`
	Kind       string    `json:"kind"`
	MadeAt     time.Time `json:"made_at"`
	Inferred   bool      `json:"inferred" doc:"The trade named none: this was its token's last for the symbol."`
	ShownView
}

// ShownView is what a recall or check put before its caller.
type ShownView struct {
	Check    *CheckView    `json:"check,omitempty" doc:"The question and the verdict. Absent from a recall."`
	Trades   []CitedTrade  `json:"trades" doc:"The trades that were recalled."`
	Beliefs  []CitedBelief `json:"beliefs" doc:"The beliefs that were recalled."`
	Warnings []CitedTrade  `json:"warnings" doc:"The losses that were shown as warnings."`
}

// CitedTrade is a trade as a decision showed it.
type CitedTrade struct {
	TradeID    string     `json:"trade_id"`
	BookID     string     `json:"book_id,omitempty" doc:"Present only for a trade of another book."`
	Provenance Provenance `json:"provenance"`
	PnL        op.Decimal `json:"pnl" doc:"In the currency of the trade's own book."`
}

// CitedBelief is a belief as a decision showed it.
type CitedBelief struct {
	BeliefView
	Provenance Provenance `json:"provenance"`
}

// Decision is a recall or check, kept so that a later trade can cite it.
type Decision struct {
	ID, Kind, TokenID, Symbol string
	MadeAt                    time.Time
	Shown                     Shown
}

func citedTrades(shown []ShownTrade) []CitedTrade {
	trades := make([]CitedTrade, len(shown))
	for i, t := range shown {
		trades[i] = CitedTrade{TradeID: t.TradeID, BookID: t.BookID, Provenance: t.Provenance, PnL: op.Dec(t.PnL)}
	}
	return trades
}
