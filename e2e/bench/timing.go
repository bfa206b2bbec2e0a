package main

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ballast-desk/ballast/e2e/harness"
)

// warmUpRounds fill connection pools and statement caches, and are not counted.
const warmUpRounds = 10

// probe is a call to be timed, with its times so far.
type probe struct {
	once  func(context.Context) (time.Duration, error)
	times []time.Duration
}

// toolProbe times a tool from the SDK's call to its return. A result that fails check
// ends the run, since a wrong answer can be as fast as it likes.
func toolProbe[In, Out any](session *harness.Session, tool string, input func() In, check func(Out) error) *probe {
	return &probe{once: func(ctx context.Context) (time.Duration, error) {
		params := &sdk.CallToolParams{Name: tool, Arguments: input()}
		started := time.Now()
		result, err := session.CallTool(ctx, params)
		took := time.Since(started)
		if err != nil {
			return 0, err
		}
		out, err := harness.Decode[Out](tool, result)
		if err != nil {
			return 0, err
		}
		return took, check(out)
	}}
}

// interleave runs each probe once a round, in a new order each time, so that
// the machine's noise and one call's aftermath fall on all of them alike.
func interleave(ctx context.Context, random *rand.Rand, rounds int, probes []*probe) error {
	for round := range warmUpRounds + rounds {
		for _, i := range random.Perm(len(probes)) {
			took, err := probes[i].once(ctx)
			if err != nil {
				return err
			}
			if round >= warmUpRounds {
				probes[i].times = append(probes[i].times, took)
			}
		}
	}
	return nil
}

// percentile is the nearest-rank one, in milliseconds.
func (p *probe) percentile(percent float64) float64 {
	sorted := slices.Sorted(slices.Values(p.times))
	return milliseconds(sorted[int(math.Ceil(percent*float64(len(sorted))/100))-1])
}

func (p *probe) median() float64 { return p.percentile(50) }

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
