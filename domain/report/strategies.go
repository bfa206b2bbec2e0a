package report

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// GetStrategies reports what each strategy earns, and how sure that is.
var GetStrategies = op.Define[Input, Strategies](op.Definition{
	Name:        "get_strategy_report",
	Title:       "Strategy report",
	Description: "Get each strategy's expectancy with its interval, its profit factor and its results by regime, and the distribution of results.",
	Scope:       op.ScopeMemory, Effect: op.Reads, Idempotent: true,
	Method: http.MethodGet, Path: "/reports/strategies",
})

// Strategies is the output of [GetStrategies].
type Strategies struct {
	Coverage
	All             Results         `json:"all"`
	Strategies      []Strategy      `json:"strategies" doc:"By net P&L, the highest first."`
	Symbols         []SymbolResults `json:"symbols" doc:"By net P&L, the highest first."`
	Regimes         []string        `json:"regimes" doc:"Those that were stated or derived from bars, by name."`
	RDistribution   []Bin           `json:"r_distribution" doc:"Of the positions with an R."`
	PnLDistribution []Bin           `json:"pnl_distribution"`
}

// Strategy is one strategy's results.
type Strategy struct {
	Name string `json:"name"`
	Results
	Regimes []RegimeResults `json:"regimes" doc:"By name. Trades with no regime come first, under an empty name."`
}

// SymbolResults is the results in one symbol, of all the chosen strategies.
type SymbolResults struct {
	Symbol string `json:"symbol"`
	Totals
}

// RegimeResults is a strategy's results in one regime.
type RegimeResults struct {
	Regime string `json:"regime"`
	Results
}

// Results says what some trades made, and what one is worth.
type Results struct {
	Totals
	PositionCount int         `json:"position_count" doc:"A position that was closed in parts counts once. The intervals and all figures in R are of positions."`
	PositionWins  int         `json:"position_wins" doc:"The positions whose parts made money in all. win_rate is of trades, which taking profits in parts flatters."`
	ProfitFactor  *float64    `json:"profit_factor" doc:"Gross profit over gross loss. Null with no losses."`
	AvgPnLLow     *op.Decimal `json:"avg_pnl_low" doc:"The lower end of a 95% interval for avg_pnl. Null with fewer than 10 positions, or if they never vary."`
	AvgPnLHigh    *op.Decimal `json:"avg_pnl_high" doc:"The upper end."`
	TradesWithR   int         `json:"trades_with_r"`
	AvgR          *float64    `json:"avg_r" doc:"Of the positions with an R. Null with none."`
	AvgRLow       *float64    `json:"avg_r_low" doc:"As avg_pnl_low."`
	AvgRHigh      *float64    `json:"avg_r_high"`
}

// leastForInterval keeps a few like results from looking certain.
const leastForInterval = 10

// outcomes is the money of some trades, and the evidence of their positions.
type outcomes struct {
	tally
	// pnl and r are of positions.
	pnl, r sample
	won    int
}

func (o *outcomes) include(other outcomes) {
	o.merge(other.tally)
	o.pnl.merge(other.pnl)
	o.r.merge(other.r)
	o.won += other.won
}

func (o *outcomes) results() Results {
	results := Results{Totals: o.totals(), PositionCount: o.pnl.count(), PositionWins: o.won, TradesWithR: o.r.count()}
	if o.losses > 0 {
		results.ProfitFactor = new(ledger.Round(o.profit.float() / o.loss.float()))
	}
	if hasInterval(o.pnl) {
		margin := decimal.NewFromFloat(o.pnl.margin() * (o.pnl.n / float64(o.trades))).Round(usualPlaces)
		results.AvgPnLLow, results.AvgPnLHigh = new(op.Dec(results.AvgPnL.Sub(margin))), new(op.Dec(results.AvgPnL.Add(margin)))
	}
	if o.r.n > 0 {
		results.AvgR = new(ledger.Round(o.r.mean()))
	}
	if hasInterval(o.r) {
		margin := o.r.margin()
		results.AvgRLow, results.AvgRHigh = new(ledger.Round(o.r.mean()-margin)), new(ledger.Round(o.r.mean()+margin))
	}
	return results
}

func hasInterval(s sample) bool {
	return s.n >= leastForInterval && s.deviations() > roundingError*roundingError*s.squares
}

type strategyRegime struct{ strategy, regime string }

func (s *Service) strategies(ctx context.Context, call *op.Call, in Input) (Strategies, error) {
	chosen, err := s.choose(ctx, call, in)
	if err != nil {
		return Strategies{}, err
	}
	return chosen.strategies(), nil
}

func (s selection) strategies() Strategies {
	cellOf, keys := groupSetups(s.journal.setups, func(s setup) strategyRegime { return strategyRegime{s.Strategy, s.regime} })
	cells := make([]outcomes, len(keys))
	whole := s.byPosition()
	for position, t := range whole.trades {
		cell := &cells[cellOf[t.setup]]
		for _, i := range whole.pieces[position] {
			cell.add(s.trades[i].pnl)
		}
		if t.pnl.positive() {
			cell.won++
		}
		if cell.pnl.add(t.localClose.day, t.result); stated(t.r) {
			cell.r.add(t.localClose.day, t.r)
		}
	}
	regimesOf := map[string][]int{}
	out := Strategies{Coverage: s.coverage}
	for i, key := range keys {
		if cells[i].trades == 0 {
			continue
		}
		if regimesOf[key.strategy] = append(regimesOf[key.strategy], i); key.regime != "" {
			out.Regimes = append(out.Regimes, key.regime)
		}
	}
	slices.Sort(out.Regimes)
	out.Regimes = slices.Compact(out.Regimes)

	// Sums of floats are taken in order of name, so that every replica gives the same digits.
	var all outcomes
	for _, name := range s.coverage.StrategyNames {
		regimes := regimesOf[name]
		if len(regimes) == 0 {
			continue
		}
		slices.SortFunc(regimes, func(a, b int) int { return cmp.Compare(keys[a].regime, keys[b].regime) })
		strategy := Strategy{Name: name}
		var sum outcomes
		for _, i := range regimes {
			strategy.Regimes = append(strategy.Regimes, RegimeResults{keys[i].regime, cells[i].results()})
			sum.include(cells[i])
		}
		strategy.Results = sum.results()
		out.Strategies = append(out.Strategies, strategy)
		all.include(sum)
	}
	slices.SortStableFunc(out.Strategies, func(a, b Strategy) int { return b.NetPnL.Cmp(a.NetPnL.Decimal) })
	out.All, out.Symbols = all.results(), s.symbols()
	out.RDistribution, out.PnLDistribution = s.distributions(whole, all.tally)
	return out
}

// symbols is the only breakdown that a broker's statement has, since it names no strategy.
func (s selection) symbols() (rows []SymbolResults) {
	symbolOf, symbols := groupSetups(s.journal.setups, func(s setup) string { return s.Symbol })
	tallies := make([]tally, len(symbols))
	for _, t := range s.trades {
		tallies[symbolOf[t.setup]].add(t.pnl)
	}
	for i, symbol := range symbols {
		if tallies[i].trades > 0 {
			rows = append(rows, SymbolResults{symbol, tallies[i].totals()})
		}
	}
	slices.SortFunc(rows, func(a, b SymbolResults) int {
		return cmp.Or(b.NetPnL.Cmp(a.NetPnL.Decimal), cmp.Compare(a.Symbol, b.Symbol))
	})
	return rows
}
