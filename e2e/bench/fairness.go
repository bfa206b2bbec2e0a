package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/ballast-desk/ballast/e2e/harness"
)

const (
	mostSlowdown   = 3
	fairnessRounds = 4
	quietPositions = 10
	// quietPause keeps the quiet team under a token's rate.
	quietPause = 15 * time.Millisecond
	// A flood lasts past its burst allowance. Its tokens could together make eight times the team's rate.
	floodTime, floodTokens, floodClients = 5 * time.Second, 16, 64
	// noisyAtOnce is the imports, and the runs, that it asks for together.
	noisyAtOnce = 2
)

// phase is something that the noisy team does, with the quiet team's times meanwhile.
type phase struct {
	name  string
	noise func(context.Context) error
	calls []memoryCall
	took  time.Duration
}

// measureFairness times a quiet team's calls alone and beside a noisy team's work, with the limits as they ship.
func measureFairness(ctx context.Context, b *bench) (err error) {
	server, err := b.host(ctx, "")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Close()) }()
	owner, err := server.SignUp(ctx, harness.NewAccount())
	if err != nil {
		return err
	}
	quiet, err := owner.NewAgent(ctx, harness.TokenRequest{Name: "Benchmark"})
	if err != nil {
		return err
	}
	if err := errors.Join(b.fill(ctx, quiet.Client, b.Baseline), openForOrders(ctx, owner.Client, quietPositions)); err != nil {
		return err
	}
	session, err := quiet.Connect(ctx)
	if err != nil {
		return err
	}
	defer session.Close()
	noisy, err := b.newNoisyTeam(ctx, server.Server)
	if err != nil {
		return err
	}

	random := rand.New(rand.NewPCG(b.Seed, b.Seed))
	phases := []*phase{
		{name: "Alone", noise: func(ctx context.Context) error { return pause(ctx, floodTime) }},
		{name: "A flood", noise: noisy.flood}, {name: "Imports", noise: noisy.importFiles}, {name: "Evolution", noise: noisy.evolve},
	}
	for _, phase := range phases {
		phase.calls = []memoryCall{
			{name: "check_order", probe: orderProbe(session, random, quietPositions)},
			{name: "get_agent_state", probe: stateProbe(session, b.Baseline)},
			{name: "remember_trade", probe: rememberProbe(session, random)},
			{name: "recall_memories", probe: recallProbe(session, random, b.Baseline)},
		}
	}
	for range fairnessRounds {
		for _, phase := range phases {
			if err := phase.run(ctx); err != nil {
				return fmt.Errorf("%s: %w", phase.name, err)
			}
		}
	}
	b.reportFairness(phases)
	seconds := phases[1].took.Seconds()
	fmt.Printf("\nThe flood had %.0f calls a second answered and %.0f refused.\n", float64(noisy.answered.Load())/seconds, float64(noisy.refused.Load())/seconds)
	return nil
}

func (b *bench) fill(ctx context.Context, client harness.Client, trades int) error {
	return history{seed: b.Seed, trades: trades, end: time.Now()}.importInto(ctx, client, 0, trades)
}

func pause(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(duration):
		return nil
	}
}

// run makes the quiet team's calls in turn for as long as the noise lasts, with the first before each of the others.
// A refusal of one ends the run.
func (p *phase) run(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	started, ended := time.Now(), make(chan error, 1)
	go func() { ended <- p.noise(ctx) }()
	for turn := 0; ; turn++ {
		for _, call := range []memoryCall{p.calls[0], p.calls[1+turn%(len(p.calls)-1)]} {
			took, err := call.once(ctx)
			if err != nil {
				return err
			}
			call.times = append(call.times, took)
			time.Sleep(quietPause)
		}
		if len(ended) > 0 {
			p.took += time.Since(started)
			return <-ended
		}
	}
}

func (b *bench) reportFairness(phases []*phase) {
	b.table("The other team", "The quiet team's call", "Calls", "Median", "p99", "To its median alone", "To its p99 alone")
	for n, phase := range phases {
		for i, call := range phase.calls {
			var slowdown, tail string
			if alone, what := phases[0].calls[i], call.name+" beside "+phase.name; n > 0 {
				slowdown = b.atMost(what, call.median()/alone.median(), mostSlowdown, "x")
				// Only check_order is called often enough for its p99 to be held to a target.
				tail = b.atMost("the p99 of "+what, call.percentile(99)/alone.percentile(99), []float64{mostSlowdown, noTarget}[min(i, 1)], "x")
			}
			b.row(phase.name+", "+inSeconds(phase.took), call.name, fmt.Sprint(len(call.times)), ms(call.median()), ms(call.percentile(99)), slowdown, tail)
		}
	}
}
