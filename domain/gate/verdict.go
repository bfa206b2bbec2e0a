package gate

import (
	"slices"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/gate/edge"
	"github.com/ballast-desk/ballast/domain/ledger"
)

// Setup is the kind of trade that is asked about, with its symbol and regime in the ledger's normal form.
// A blank symbol, regime or direction means the strategy's usual mix.
type Setup struct {
	Strategy, Symbol, Regime string
	Direction                ledger.Direction
}

func (j judge) names(s Setup) names { return namesOf(j.book, s.Strategy, s.Symbol) }

func (j judge) cell(s Setup) edge.Cell {
	n := j.names(s)
	return edge.Cell{Strategy: n.strategy, Symbol: n.market, Regime: s.Regime}
}

func (s Setup) side() edge.Side {
	switch s.Direction {
	case ledger.Long:
		return edge.Long
	case ledger.Short:
		return edge.Short
	default:
		return edge.Either
	}
}

// Proposal is a setup with a size.
type Proposal struct {
	Setup
	// Lot is 0 if no size was proposed.
	Lot float64
	// Entry and Stop are nil if they were not stated. A Stop needs an Entry, and is on its losing side.
	Entry, Stop *decimal.Decimal
	// Described means that the market was put in words.
	Described bool
	// regimeDerived means that the caller did not state the regime, and so earns no credit for it.
	regimeDerived bool
}

// Tier is the size that a trade has earned.
type Tier string

// The tiers.
const (
	Full    Tier = "full"
	Reduced Tier = "reduced"
	Skip    Tier = "skip"
)

// Multiplier is the share of its planned size that a trade should take.
func (t Tier) Multiplier() float64 {
	switch t {
	case Full:
		return 1
	case Reduced:
		return 0.5
	default:
		return 0
	}
}

// Finding is a fact that bears on a verdict, or the code of a rule of the policy. Each allows one tier at most.
type Finding string

// The findings on the evidence, of which a verdict has exactly one.
const (
	PositiveEdge  Finding = "positive_edge"
	UncertainEdge Finding = "uncertain_edge"
	NegativeEdge  Finding = "negative_edge"
	// LosingMoney is an edge in R that the money does not bear out.
	LosingMoney  Finding = "losing_money"
	FewTrades    Finding = "few_trades"
	StaleRecord  Finding = "stale_record"
	NewSymbol    Finding = "new_symbol"
	NewDirection Finding = "new_direction"
	// SimulatedGains lift a negative live record, SimulatedDoubt lowers a positive one, and SimulatedLosses stop an unproven one.
	SimulatedGains  Finding = "simulated_gains"
	SimulatedDoubt  Finding = "simulated_doubt"
	SimulatedLosses Finding = "simulated_losses"
)

// The findings on the book, the size and the scores.
const (
	Halted          Finding = "halted"
	DrawdownHalfway Finding = "drawdown_halfway"
	DrawdownAtLimit Finding = "drawdown_at_limit"
	LargeSize       Finding = "large_size"
	ExtremeSize     Finding = "extreme_size"
	OverKelly       Finding = "over_kelly"
	LowLegitimacy   Finding = "low_legitimacy"
	LowQuality      Finding = "low_quality"
	PoorQuality     Finding = "poor_quality"
)

// Allows is the highest tier that a verdict with this finding can have.
func (f Finding) Allows() Tier {
	switch f {
	case PositiveEdge:
		return Full
	case NegativeEdge, SimulatedLosses, Halted, DrawdownAtLimit, ExtremeSize, PoorQuality:
		return Skip
	default:
		return Reduced
	}
}

// Verdict is the answer about one setup.
type Verdict struct {
	// Tier is the lowest that any finding allows.
	Tier Tier
	// Findings start with the one on the evidence.
	Findings []Finding
	// Live rests on live trades, and WithSimulated on paper and backtest trades as well.
	Live, WithSimulated edge.Estimate
	// Experience counts live positions.
	Experience edge.Experience

	restrictions []restriction
	// refused means that the policy would pass no size.
	refused bool
}

// restriction is a finding that comes from outside the record, with its own words: a halt, or a rule of the policy.
type restriction struct {
	Finding
	tier           Tier
	reason, remedy string
}

func (v *Verdict) add(finding Finding) {
	if tier := v.allows(finding); len(v.Findings) == 0 || tier.Multiplier() < v.Tier.Multiplier() {
		v.Tier = tier
	}
	v.Findings = append(slices.Clip(v.Findings), finding)
}

// restrict keeps the first restriction of each code.
func (v *Verdict) restrict(r restriction) {
	if v.restriction(r.Finding) == nil {
		v.restrictions = append(slices.Clip(v.restrictions), r)
		v.add(r.Finding)
	}
}

func (v Verdict) restriction(finding Finding) *restriction {
	if i := slices.IndexFunc(v.restrictions, func(r restriction) bool { return r.Finding == finding }); i >= 0 {
		return &v.restrictions[i]
	}
	return nil
}

func (v Verdict) allows(finding Finding) Tier {
	if r := v.restriction(finding); r != nil {
		return r.tier
	}
	return finding.Allows()
}

// Deciding lists the findings that set the tier.
func (v Verdict) Deciding() []Finding {
	return slices.DeleteFunc(slices.Clone(v.Findings), func(f Finding) bool { return v.allows(f) != v.Tier })
}

// limitedBy lists the findings that hold the size down.
func (v Verdict) limitedBy() []Finding {
	if v.Tier == Full {
		return nil
	}
	return v.Deciding()
}

// simulated reports whether paper or backtest trades decided the finding on the evidence.
func (v Verdict) simulated() bool {
	finding := v.Findings[0]
	return finding == SimulatedGains || finding == SimulatedDoubt || finding == SimulatedLosses
}
