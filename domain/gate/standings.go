package gate

import (
	"context"
	"net/http"
	"strings"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// ListStandings reads what the gate says today.
var ListStandings = op.Define[StandingsInput, Standings](op.Definition{
	Name:        "list_standings",
	Title:       "List standings",
	Description: "What check_trade_legitimacy says today of each strategy, and of each regime that it has traded in. It records nothing.",
	Scope:       op.ScopeGate, Effect: op.Reads, Staged: true,
	Method: http.MethodGet, Path: "/standings",
})

// StandingsInput is the input of [ListStandings].
type StandingsInput struct {
	op.InBook
	StrategyName string `json:"strategy_name,omitempty" doc:"Only this strategy."`
	Symbol       string `json:"symbol,omitempty" maxLength:"64" doc:"Judge trades in this instrument, rather than each strategy's usual mix."`
}

// Standings is the output of [ListStandings].
type Standings struct {
	Strategies []StrategyStanding `json:"strategies" doc:"Those with live, paper or backtest trades, by name."`
}

// StrategyStanding is a strategy's standing over its usual mix of regimes, and in each.
type StrategyStanding struct {
	Strategy string `json:"strategy"`
	Standing
	Regimes []RegimeStanding `json:"regimes"`
}

// RegimeStanding is a strategy's standing in one regime.
type RegimeStanding struct {
	Regime string `json:"regime"`
	Standing
}

// Standing is a verdict that was not recorded.
type Standing struct {
	Tier               Tier      `json:"tier" enum:"full,reduced,skip"`
	PositionMultiplier float64   `json:"position_multiplier"`
	Recommendation     string    `json:"recommendation"`
	LimitedBy          []Finding `json:"limited_by"`
	Evidence           Evidence  `json:"evidence"`
}

// listStandings works on a copy of the record, so that it neither blocks the book's checks nor holds a database connection meanwhile.
func (s *Service) listStandings(ctx context.Context, call *op.Call, in StandingsInput) (Standings, error) {
	var copied judge
	symbol := ledger.NormalSymbol(in.Symbol)
	err := call.Transact(ctx, func(ctx context.Context) error {
		return s.judging(ctx, call, Proposal{Setup: Setup{Symbol: symbol}}, func(j judge) {
			j.record = j.record.clone()
			copied = j
		})
	})
	if err != nil {
		return Standings{}, err
	}
	return copied.standings(ctx, strings.TrimSpace(in.StrategyName), symbol)
}

func (j judge) standings(ctx context.Context, only, symbol string) (out Standings, err error) {
	only = j.names(Setup{Strategy: only}).strategy
	for _, cell := range j.record.widest().Outline() {
		if err := ctx.Err(); err != nil {
			return Standings{}, err
		}
		if only != "" && cell.Strategy != only {
			continue
		}
		name := j.record.spellings[cell.Strategy]
		standing := j.standing(Setup{Strategy: name, Symbol: symbol, Regime: cell.Regime})
		if cell.Regime == "" {
			out.Strategies = append(out.Strategies, StrategyStanding{Strategy: name, Standing: standing})
			continue
		}
		strategy := &out.Strategies[len(out.Strategies)-1]
		strategy.Regimes = append(strategy.Regimes, RegimeStanding{cell.Regime, standing})
	}
	return out, nil
}

func (j judge) standing(setup Setup) Standing {
	l := j.legitimacy(setup)
	ex := j.explainLegitimacy(setup, l)
	ex.honourLimits(Proposal{Setup: setup}, l.Tier)
	return Standing{ex.verdict.Tier, ex.verdict.Tier.Multiplier(), ex.recommendation(), ex.verdict.limitedBy(), l.evidence(setup)}
}
