package lab

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/ballast-desk/ballast/domain/lab/backtest"
	"github.com/ballast-desk/ballast/domain/lab/evolve"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/lab/pattern"
	"github.com/ballast-desk/ballast/domain/llm"
	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// A search for leads is one random generation and one bred from it: enough to beat chance, and quick enough to wait for.
	discoveryGenerations, discoveryPopulation = 2, 100
	// discoveryPatience is under a client's usual timeout of a minute. The model has what the waits for a turn and for bars leave of it.
	discoveryPatience = 55 * time.Second
)

// DiscoverInput asks for leads.
type DiscoverInput struct {
	SearchInput
	Count int `json:"count,omitempty" default:"5" minimum:"1" maximum:"30" doc:"How many patterns to return."`
}

// Discovered are leads. Each pattern can be sent to a backtest as it is.
type Discovered struct {
	DiscoveryID string            `json:"discovery_id" doc:"The subject of its event in the audit chain."`
	Status      Status            `json:"status" enum:"completed,failed" doc:"failed if no valid pattern was proposed: see errors."`
	Patterns    []pattern.Pattern `json:"patterns" doc:"Best first, on the training bars."`
	Fitness     []Lead            `json:"fitness" doc:"For each of the patterns, in order."`
	Trials      int               `json:"trials" doc:"How many patterns were tried to find these."`
	Tokens      int64             `json:"tokens_used"`
	Generator   Generator         `json:"generator" enum:"claude,search"`
	Model       string            `json:"model,omitempty"`
	Seed        int64             `json:"seed" doc:"Unused by claude."`
	backtest.Costs
	market.Summary
	Training evolve.Period `json:"training" doc:"The bars that were looked at. Those after them were not."`
	Errors   []string      `json:"errors"`
	Warnings []string      `json:"warnings"`
}

// Lead is how a discovered pattern did on the training bars.
type Lead struct {
	PatternID string           `json:"pattern_id"`
	Training  backtest.Metrics `json:"fitness_is"`
	Reason    string           `json:"elimination_reason,omitempty" doc:"Why a run would drop it, if one would."`
}

// Discover proposes patterns.
var Discover = op.Define[DiscoverInput, Discovered](op.Definition{
	Name: "evolution_discover_patterns", Title: "Discover patterns",
	Description: "Propose patterns from the first 70% of the bars, by a model or a seeded search. They are leads that have passed no test: backtest them from training.end, or use evolution_evolve_strategy.",
	Scope:       op.ScopeLab, Effect: op.Writes, Tool: true, OpenWorld: true, Staged: true, Heavy: true,
	Method: http.MethodPost, Path: "/lab/discoveries",
})

func (s *Service) discover(ctx context.Context, call *op.Call, in DiscoverInput) (Discovered, error) {
	// Look for the stored answer first, so that a retry does not pay for another call to the model.
	first, err := op.Answer(ctx, call, func(context.Context) (Discovered, error) { return Discovered{}, errFirstTry })
	if !errors.Is(err, errFirstTry) {
		return first, err
	}
	out, err := s.findLeads(ctx, call, in)
	if err != nil {
		return Discovered{}, err
	}
	return op.Answer(ctx, call, func(context.Context) (Discovered, error) {
		call.Record(discoveryEvent(out))
		return out, nil
	})
}

func (s *Service) findLeads(ctx context.Context, call *op.Call, in DiscoverInput) (Discovered, error) {
	deadline := s.Clock.Now().Add(discoveryPatience)
	settings, err := s.settings(in.SearchInput)
	if err != nil {
		return Discovered{}, err
	}
	loaded, endTurn, err := s.loadInTurn(ctx, call.Actor.TeamID, in.Symbol, in.Window)
	if err != nil {
		return Discovered{}, err
	}
	defer endTurn()
	freeCore, err := s.turns.forCore(ctx)
	if err != nil {
		return Discovered{}, err
	}
	defer freeCore()

	out := Discovered{DiscoveryID: op.NewID("discovery"), Generator: settings.Generator, Seed: settings.Seed, Costs: settings.Costs, Summary: loaded.Summary}
	var generator evolve.Generator = evolve.Search{Seed: uint64(settings.Seed)}
	settings.Generations, settings.Population = discoveryGenerations, discoveryPopulation
	if settings.Generator == Claude {
		settings.Generations, settings.Population = 1, in.Count
		generator = generatorFunc(func(ctx context.Context, brief evolve.Brief) (evolve.Proposal, error) {
			// No other team should wait behind the model, and the few backtests that remain are light.
			freeCore()
			proposal, err := s.askModel(ctx, call.Actor.TeamID, brief, llm.Low, deadline)
			out.Model = proposal.Model
			return proposal.Proposal, err
		})
	}
	if err := settings.check(loaded); err != nil {
		return Discovered{}, err
	}
	found, err := evolve.Discover(ctx, loaded.WithWarmUp, generator, settings.config(loaded.Summary), in.Count)
	if ctx.Err() != nil {
		return Discovered{}, errAbandoned
	} else if err != nil {
		return Discovered{}, err
	}
	out.Warnings = loaded.Warnings
	out.take(found, call.Now)
	return out, nil
}

func (d *Discovered) take(found evolve.Discovery, now time.Time) {
	d.Trials, d.Tokens, d.Errors, d.Training = found.Trials, found.Tokens, found.Errors, found.Training
	for _, h := range found.Best {
		h.Pattern.CreatedAt = now.Format(time.RFC3339)
		d.Patterns = append(d.Patterns, h.Pattern)
		d.Fitness = append(d.Fitness, Lead{PatternID: h.Pattern.ID, Training: h.Training, Reason: h.Reason})
	}
	if d.Status = Failed; len(d.Patterns) > 0 {
		d.Status = Completed
		d.Warnings = append(d.Warnings, fmt.Sprintf("These patterns were chosen on the bars before %s, which flatter them. Backtest them from then on.",
			found.Training.End.Format(time.RFC3339)))
	}
}

var (
	errFirstTry  = errors.New("the request has no earlier answer")
	errAbandoned = op.Errorf(op.Unavailable, "the call was cancelled before it finished")
)

type generatorFunc func(context.Context, evolve.Brief) (evolve.Proposal, error)

func (f generatorFunc) Propose(ctx context.Context, brief evolve.Brief) (evolve.Proposal, error) {
	return f(ctx, brief)
}
