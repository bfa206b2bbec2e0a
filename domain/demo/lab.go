package demo

import (
	"context"

	"github.com/ballast-desk/ballast/domain/lab"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/op"
)

// addRun searches the synthetic bars. The run is small enough to be done within its call, since the queue has yet to start.
func (s *seeder) addRun(ctx context.Context, agent op.Actor) error {
	log, err := lab.GetLog.Call(ctx, s.runner, agent, lab.LogInput{Limit: 1})
	if err != nil || log.TotalRuns > 0 {
		return err
	}
	in := lab.EvolveInput{Generations: 4, Population: 50}
	in.Symbol, in.Window, in.Generator, in.Seed = Symbol, market.Window{Days: hoursOfBars / 24}, lab.Search, new(int64(1))
	if _, err = lab.Evolve.Call(ctx, s.runner, agent, in); op.Is(err, op.Internal) {
		return err
	}
	// Any refusal means that someone has since changed the demo's bars, which is no reason not to start.
	return nil
}
