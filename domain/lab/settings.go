package lab

import (
	"math/rand/v2"

	"github.com/ballast-desk/ballast/domain/lab/backtest"
	"github.com/ballast-desk/ballast/domain/lab/evolve"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/op"
)

// Generator names what proposes patterns.
type Generator string

// The generators. Their values are part of the audit format.
const (
	Claude Generator = "claude"
	Search Generator = "search"
)

// Task names the queue of the generator's runs. Those of a model mostly wait, and so do not share one with those that compute.
func (g Generator) Task() string { return "evolve_" + string(g) }

// CostsInput is what trading costs.
type CostsInput struct {
	FeePct      *float64 `json:"fee_pct,omitempty" default:"0.1" minimum:"0" maximum:"10" doc:"For each side; 0.1 means 0.1%."`
	SlippagePct float64  `json:"slippage_pct,omitempty" minimum:"0" maximum:"10" doc:"Against each fill but a target's; 0.1 means 0.1%."`
}

func (in CostsInput) costs() backtest.Costs {
	return backtest.Costs{FeePct: *in.FeePct, SlippagePct: in.SlippagePct}
}

// SearchInput is what discovery and evolution both ask for.
type SearchInput struct {
	market.FetchInput
	Generator Generator `json:"generator,omitempty" enum:"claude,search" doc:"Defaults to claude if the server has a model, else to search."`
	Seed      *int64    `json:"seed,omitempty" minimum:"0" maximum:"9007199254740991" doc:"With search, the same seed and bars give the same result. Random by default."`
	CostsInput
}

// Settings and the bars are all that a search's result depends on, besides a model's answers.
type Settings struct {
	Generator   Generator `json:"generator" enum:"claude,search"`
	Seed        int64     `json:"seed" doc:"Unused by claude."`
	Generations int       `json:"generations"`
	Population  int       `json:"population_size"`
	backtest.Costs
}

// settings chooses the generator, the costs and the seed. The caller sets the size of the search.
func (s *Service) settings(in SearchInput) (Settings, error) {
	settings := Settings{Generator: in.Generator, Costs: in.costs()}
	switch {
	case in.Generator == Claude && s.Model == nil:
		return settings, op.Invalid("generator", "cannot be claude, since this server has no ANTHROPIC_API_KEY: use search, which needs none")
	case in.Generator == "" && s.Model == nil:
		settings.Generator = Search
	case in.Generator == "":
		settings.Generator = Claude
	}
	if in.Seed != nil {
		settings.Seed = *in.Seed
	} else if settings.Generator == Search {
		settings.Seed = int64(rand.Uint32())
	}
	return settings, nil
}

// config uses one core, which is what the limits count.
func (s Settings) config(on market.Summary) evolve.Config {
	return evolve.Config{Generations: s.Generations, Population: s.Population, Costs: s.Costs, WarmUp: on.WarmUpBars, Workers: 1}
}

func (s Settings) check(loaded market.Loaded) error {
	if err := s.checkSize(loaded.BarsCount); err != nil {
		return err
	}
	return s.config(loaded.Summary).Check(loaded.WithWarmUp)
}
