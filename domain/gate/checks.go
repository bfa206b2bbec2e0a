package gate

import (
	"cmp"
	"context"
	"strings"

	"github.com/ballast-desk/ballast/domain/gate/edge"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/op"
)

func newSetup(strategy, symbol, regime string, direction memory.Direction) Setup {
	return Setup{strings.TrimSpace(strategy), memory.NormalSymbol(symbol), memory.NormalRegime(regime), direction}
}

func (in ProposalInput) proposal() Proposal {
	p := Proposal{Setup: newSetup(in.StrategyName, in.Symbol, in.ContextRegime, in.Direction), Described: strings.TrimSpace(in.MarketContext) != ""}
	if in.ProposedLotSize != nil {
		p.Lot = *in.ProposedLotSize
	}
	return p
}

func (s *Service) checkLegitimacy(ctx context.Context, call *op.Call, in LegitimacyInput) (out LegitimacyOutput, err error) {
	setup := newSetup(in.StrategyName, in.Symbol, in.CurrentRegime, in.Direction)
	if setup.Symbol == "" {
		return out, op.Invalid("symbol", "must name an instrument, or be left out")
	}
	var state memory.State
	err = s.judging(ctx, call, func(j judge) {
		l := j.legitimacy(setup)
		state, out = j.state, LegitimacyOutput{
			Tier: l.Tier, Advice: j.accountOfLegitimacy(setup, l).advice(), LegitimacyScore: l.score, Factors: l.factors,
			Evidence: l.evidence(setup), Context: j.context(setup, l.Experience, in.CurrentATRD1),
		}
	})
	if err != nil {
		return out, err
	}
	out.DecisionID, err = s.keep(ctx, call, answer{
		kind: KindLegitimacy, setup: setup, atr: in.CurrentATRD1, state: state,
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
}

func (s *Service) assess(ctx context.Context, call *op.Call, kind string, in ProposalInput) (a assessment, err error) {
	p := in.proposal()
	err = s.judging(ctx, call, func(j judge) {
		q := j.quality(p)
		a.scores, a.factors = q, j.factors(p, q)
		a.answer = answer{
			kind: kind, setup: p.Setup, lot: in.ProposedLotSize, market: in.MarketContext, atr: in.ContextATRD1, state: j.state,
			tier: q.Tier, advice: j.accountOfQuality(p.Setup, q).advice(), evidence: q.evidence(p.Setup), legitimacy: q.legitimacy.score, quality: &q.score,
		}
		if !q.sizing.judged() {
			a.advice.Reasons = append(a.advice.Reasons, a.factors.PositionSizing.Description)
		}
	})
	a.context = QualityContext{p.Symbol, p.Strategy, p.Direction, cmp.Or(p.Lot, defaultLot), p.Lot > 0, op.OrNull(p.Regime), in.ContextATRD1}
	return a, err
}

func (s *Service) computeQuality(ctx context.Context, call *op.Call, in ProposalInput) (QualityOutput, error) {
	a, err := s.assess(ctx, call, KindQuality, in)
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
