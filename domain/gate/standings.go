package gate

import (
	"context"
	"net/http"
	"strings"

	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/op"
)

// ListStandings reads what the gate says today.
var ListStandings = op.Define[StandingsInput, Standings](op.Definition{
	Name:        "list_standings",
	Title:       "List standings",
	Description: "What check_trade_legitimacy says today of each strategy, and of each regime that it has traded in. It records nothing.",
	Scope:       op.ScopeGate, Effect: op.Reads,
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

func (s *Service) listStandings(ctx context.Context, call *op.Call, in StandingsInput) (out Standings, err error) {
	only, symbol := strings.TrimSpace(in.StrategyName), memory.NormalSymbol(in.Symbol)
	err = s.judging(ctx, call, func(j judge) {
		for _, cell := range j.record.widest().Outline() {
			if only != "" && cell.Strategy != only {
				continue
			}
			standing := j.standing(Setup{Strategy: cell.Strategy, Symbol: symbol, Regime: cell.Regime})
			if cell.Regime == "" {
				out.Strategies = append(out.Strategies, StrategyStanding{Strategy: cell.Strategy, Standing: standing})
				continue
			}
			strategy := &out.Strategies[len(out.Strategies)-1]
			strategy.Regimes = append(strategy.Regimes, RegimeStanding{cell.Regime, standing})
		}
	})
	return out, err
}

func (j judge) standing(setup Setup) Standing {
	l := j.legitimacy(setup)
	return Standing{l.Tier, l.Tier.Multiplier(), j.accountOfLegitimacy(setup, l).recommendation(), l.limitedBy(), l.evidence(setup)}
}
