package gate

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/domain/gate/edge"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk/halt"
	"github.com/ballast-desk/ballast/domain/risk/order"
)

func newSetup(strategy, symbol, regime string, direction ledger.Direction) Setup {
	return Setup{strings.TrimSpace(strategy), ledger.NormalSymbol(symbol), ledger.NormalRegime(regime), direction}
}

// oneMarket takes the regime and the ATR under either check's names for them.
func oneMarket(contextRegime, currentRegime string, contextATR, currentATR *float64) (regime string, atr *float64, err error) {
	a, b := ledger.NormalRegime(contextRegime), ledger.NormalRegime(currentRegime)
	switch {
	case a != "" && b != "" && a != b:
		return "", nil, op.Invalid("current_regime", "is another name for context_regime, and differs from it: send one")
	case contextATR != nil && currentATR != nil && *contextATR != *currentATR:
		return "", nil, op.Invalid("current_atr_d1", "is another name for context_atr_d1, and differs from it: send one")
	}
	return cmp.Or(a, b), cmp.Or(contextATR, currentATR), nil
}

// understand settles a proposal's market, and returns when it is to be judged.
func (s *Service) understand(ctx context.Context, call *op.Call, in *ProposalInput) (on occasion, err error) {
	if in.ContextRegime, in.ContextATRD1, err = oneMarket(in.ContextRegime, in.CurrentRegime, in.ContextATRD1, in.CurrentATRD1); err != nil {
		return on, err
	}
	return s.occasionIn(ctx, call, in.AsOf, in.Symbol, &in.ContextRegime, &in.ContextATRD1)
}

func (in ProposalInput) proposal() (Proposal, error) {
	p := Proposal{
		Setup: newSetup(in.StrategyName, in.Symbol, in.ContextRegime, in.Direction), Described: strings.TrimSpace(in.MarketContext) != "",
		Entry: in.EntryPrice.Optional(), Stop: in.StopLoss.Optional(),
	}
	if in.ProposedLotSize != nil {
		p.Lot = *in.ProposedLotSize
	}
	switch {
	case p.Stop == nil:
	case p.Entry == nil:
		return p, op.Invalid("entry_price", "is needed with stop_loss, to measure the risk from")
	case p.Direction == ledger.Long && !p.Stop.LessThan(*p.Entry):
		return p, op.Invalid("stop_loss", "must be below the entry price of a long, %s; got %s", p.Entry, p.Stop)
	case p.Direction == ledger.Short && !p.Stop.GreaterThan(*p.Entry):
		return p, op.Invalid("stop_loss", "must be above the entry price of a short, %s; got %s", p.Entry, p.Stop)
	}
	return p, nil
}

func (s *Service) checkLegitimacy(ctx context.Context, call *op.Call, in LegitimacyInput) (out LegitimacyOutput, err error) {
	if in.CurrentRegime, in.CurrentATRD1, err = oneMarket(in.ContextRegime, in.CurrentRegime, in.ContextATRD1, in.CurrentATRD1); err != nil {
		return out, err
	}
	on, err := s.occasionIn(ctx, call, in.AsOf, in.Symbol, &in.CurrentRegime, &in.CurrentATRD1)
	if err != nil {
		return out, err
	}
	setup := newSetup(in.StrategyName, in.Symbol, in.CurrentRegime, in.Direction)
	var l legitimacy
	var ex explanation
	err = s.judgingOn(ctx, on, Proposal{Setup: setup}, func(j judge) {
		l = j.legitimacy(setup)
		ex = j.explainLegitimacy(setup, l).detached()
	})
	if err != nil {
		return out, err
	}
	ex.honourLimits(Proposal{Setup: setup}, l.Tier)
	out = LegitimacyOutput{
		Tier: ex.verdict.Tier, Advice: on.mark(ex.advice()), LegitimacyScore: l.score, Factors: l.factors,
		Evidence: l.evidence(setup), Context: ex.context(setup, l.Experience, in.CurrentATRD1),
	}
	out.DecisionID, err = s.keep(ctx, call, answer{
		kind: KindLegitimacy, setup: setup, atr: in.CurrentATRD1, state: ex.state,
		tier: out.Tier, advice: out.Advice, evidence: out.Evidence, legitimacy: out.LegitimacyScore,
	})
	return out, err
}

func (j judge) context(setup Setup, seen edge.Experience, atr *float64) LegitimacyContext {
	c := LegitimacyContext{
		Symbol: setup.Symbol, Strategy: setup.Strategy, Direction: setup.Direction, Regime: op.OrNull(setup.Regime), ATRD1: atr,
		TotalTrades: seen.Symbol.Trades, ConsecutiveLosses: j.state.ConsecutiveLosses, DrawdownPct: round(100 * j.state.Drawdown()),
	}
	if setup.Regime != "" {
		c.RegimeTrades = seen.Cell.Trades
	}
	if c.TotalTrades > 0 {
		c.WinRate = new(round(float64(seen.Symbol.Wins) / float64(c.TotalTrades)))
	}
	return c
}

// assessment is a proposal's verdict, with all that is said of it.
type assessment struct {
	answer
	scores  quality
	factors QualityFactors
	context QualityContext
	halts   halt.Standing
	room    order.RoomLeft

	// A brief counts all of the critical lessons and open positions, and the positions in its own underlying.
	lessons, positions, related int
	// withheld says what the token's scopes keep out of a brief.
	withheld []string
}

func (s *Service) assess(ctx context.Context, on occasion, kind string, in ProposalInput) (a assessment, err error) {
	p, err := in.proposal()
	if err != nil {
		return a, err
	}
	p.regimeDerived = on.derived != nil && on.derived.Regime != ""
	var q quality
	var ex explanation
	err = s.judgingOn(ctx, on, p, func(j judge) {
		q = j.quality(p)
		ex = j.explainQuality(p.Setup, q).detached()
	})
	if err != nil {
		return a, err
	}
	a.room = ex.honourLimits(p, q.legitimacy.Tier)
	if ex.verdict.refused {
		q.legitimacy.Tier = Skip
	}
	a.scores, a.factors, a.halts = q, ex.factors(p, q), ex.halts
	a.answer = answer{
		kind: kind, setup: p.Setup, lot: in.ProposedLotSize, entry: p.Entry, stop: p.Stop, market: in.MarketContext, atr: in.ContextATRD1, state: ex.state,
		tier: ex.verdict.Tier, advice: on.mark(ex.advice()), evidence: q.evidence(p.Setup), legitimacy: q.legitimacy.score, quality: &q.score,
	}
	if !q.sizing.judged() || p.Stop != nil && !slices.Contains(q.Findings, OverKelly) {
		a.advice.Reasons = append(a.advice.Reasons, a.factors.PositionSizing.Description)
	}
	a.context = QualityContext{
		Symbol: p.Symbol, Strategy: p.Strategy, Direction: p.Direction, ProposedLot: in.ProposedLotSize, LotGiven: p.Lot > 0,
		EntryPrice: in.EntryPrice, StopLoss: in.StopLoss, Regime: op.OrNull(p.Regime), ATRD1: in.ContextATRD1,
	}
	if size := a.scores.sizing; size.risk > 0 {
		a.context.Risk, a.context.RiskPct = new(ledger.Round(size.loss)), new(round(100*size.risk))
	}
	return a, nil
}

func (s *Service) computeQuality(ctx context.Context, call *op.Call, in ProposalInput) (QualityOutput, error) {
	on, err := s.understand(ctx, call, &in)
	if err != nil {
		return QualityOutput{}, err
	}
	a, err := s.assess(ctx, on, KindQuality, in)
	if err != nil {
		return QualityOutput{}, err
	}
	out := QualityOutput{Tier: a.tier.asQuality(), Advice: a.advice, DQSScore: a.scores.score, Factors: a.factors, Evidence: a.evidence, Context: a.context}
	out.DecisionID, err = s.keep(ctx, call, a.answer)
	return out, err
}

func (v Verdict) evidence(setup Setup) Evidence {
	evidence := Evidence{SetupTrades: v.Experience.Cell.On(setup.side())}
	if v.Live.Trades > 0 {
		evidence.Live = edgeOf(v.Live)
	}
	if v.WithSimulated.Trades > v.Live.Trades {
		evidence.WithSimulated = edgeOf(v.WithSimulated)
	}
	return evidence
}

func edgeOf(e edge.Estimate) *Edge {
	low, high := e.Interval()
	return &Edge{round(e.Mean), round(low), round(high), round(e.Positive()), e.Trades, round(e.Weight)}
}
