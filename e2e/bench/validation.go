package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/ballast-desk/ballast/api/cli"
	"github.com/ballast-desk/ballast/domain/stats"
	"github.com/ballast-desk/ballast/domain/validation"
	"github.com/ballast-desk/ballast/e2e/harness"
)

const (
	// fiveYears of daily returns, with the volatility of a stock index.
	fiveYears, tradingDays, dailyVolatility = 1250, 252, 0.01
	// minorShare is how many fewer runs the rows get that only show the shape of things.
	minorShare = 5
	// uploadEvery is how often a run also goes through the server, which takes ten times as long.
	uploadEvery = 50
)

// shocks draws returns with a mean of 0 and a standard deviation of 1.
type shocks func(random *rand.Rand, into []float64)

// simulation is a row of the report: the best of some series is submitted, with the number of trials that is declared.
type simulation struct {
	name             string
	draw             shocks
	sharpe           float64
	bestOf, declared int
	// mostPercent and leastPercent bound the share that passes, unless they are noTarget.
	mostPercent, leastPercent float64
	minor                     bool
}

var simulations = []simulation{
	{name: "Best of 100 noise series", draw: normal, bestOf: 100, declared: 100, mostPercent: 0.5},
	{name: "One noise series", draw: normal, bestOf: 1, declared: 1, mostPercent: 6},
	{name: "True Sharpe 1.5", draw: normal, sharpe: 1.5, bestOf: 1, declared: 1, leastPercent: 90},
	{name: "True Sharpe 1.0", draw: normal, sharpe: 1, bestOf: 1, declared: 1, leastPercent: 65, minor: true},
	{name: "True Sharpe 1.5", draw: normal, sharpe: 1.5, bestOf: 1, declared: 100, leastPercent: 17, minor: true},
	{name: "True Sharpe 2.0", draw: normal, sharpe: 2, bestOf: 1, declared: 100, leastPercent: 55, minor: true},
	{name: "Best of 100, fat tails", draw: fatTailed, bestOf: 100, declared: 100, mostPercent: 1, minor: true},
	{name: "Best of 100, 90% idle days", draw: mostlyIdle, bestOf: 100, declared: 100, mostPercent: 1, minor: true},
	{name: "Best of 100, autocorrelation 0.2", draw: correlated, bestOf: 100, declared: 100, mostPercent: 1, minor: true},
	{name: "Best of 100, passed off as one", draw: normal, bestOf: 100, declared: 1, minor: true},
}

func normal(random *rand.Rand, into []float64) {
	for i := range into {
		into[i] = random.NormFloat64()
	}
}

// fatTailed is Student's t with four degrees of freedom, whose variance is 2.
func fatTailed(random *rand.Rand, into []float64) {
	for i := range into {
		chiSquared := 2 * (random.ExpFloat64() + random.ExpFloat64())
		into[i] = random.NormFloat64() / math.Sqrt(chiSquared/4) / math.Sqrt2
	}
}

func mostlyIdle(random *rand.Rand, into []float64) {
	const active = 0.1
	clear(into)
	for i := range into {
		if random.Float64() < active {
			into[i] = random.NormFloat64() / math.Sqrt(active)
		}
	}
}

func correlated(random *rand.Rand, into []float64) {
	const rho = 0.2
	normal(random, into)
	for i := 1; i < len(into); i++ {
		into[i] = rho*into[i-1] + math.Sqrt(1-rho*rho)*into[i]
	}
}

// measureValidation counts the verdicts on simulated returns, whose truth is known.
func measureValidation(ctx context.Context, b *bench) (err error) {
	server, err := b.serve("validation")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Close()) }()
	owner, err := server.SignUp(ctx, harness.NewAccount())
	if err != nil {
		return err
	}
	target := cli.Target{Server: owner.URL, Team: owner.Team, Token: owner.Token}

	b.table("Submitted", "Declared trials", "Runs", "PASS", "95% interval", "Target", "Clears the other three tests")
	for row, s := range simulations {
		runs := b.Runs
		if s.minor {
			runs = max(runs/minorShare, 1)
		}
		random := rand.New(rand.NewPCG(b.Seed, uint64(row)))
		var passed, steady int
		for run := range runs {
			returns := s.returns(random)
			result := validation.Judge(&validation.Series{Values: returns, PeriodsPerYear: tradingDays}, s.declared, nil)
			if run%uploadEvery == 0 {
				if err := serverAgrees(ctx, target, returns, result); err != nil {
					return fmt.Errorf("%s, run %d: %w", s.name, run+1, err)
				}
			}
			if result.Verdict == validation.Pass {
				passed++
			}
			if t := result.Tests; t.WalkForward.Verdict == validation.Pass && t.CPCV.Verdict == validation.Pass && t.Regime.Verdict != validation.Caution {
				steady++
			}
		}
		percent := 100 * float64(passed) / float64(runs)
		b.row(s.name, strconv.Itoa(s.declared), strconv.Itoa(runs), fmt.Sprintf("%.2f%%", percent), wilson(passed, runs),
			s.hold(&b.report, percent), fmt.Sprintf("%.0f%%", 100*float64(steady)/float64(runs)))
	}
	return nil
}

// serverAgrees uploads the returns as a file, and fails unless every test comes out the same.
func serverAgrees(ctx context.Context, target cli.Target, returns []float64, want validation.Result) error {
	in := validation.FileInput{File: []byte("return\n"), Options: validation.Options{NumStrategies: want.Tests.DSR.NumTrials}}
	for _, r := range returns {
		in.File = append(strconv.AppendFloat(in.File, r, 'f', -1, 64), '\n')
	}
	got, err := cli.Call(ctx, target, validation.ValidateFile, in)
	if err == nil && (got.Verdict != want.Verdict || !slices.Equal(got.Tests.Named(), want.Tests.Named())) {
		return fmt.Errorf("the server found %v, and not %v", got.Tests.Named(), want.Tests.Named())
	}
	return err
}

// returns are those of the series with the best Sharpe ratio, to eight decimals.
func (s simulation) returns(random *rand.Rand) []float64 {
	best, next, bestRatio := make([]float64, fiveYears), make([]float64, fiveYears), math.Inf(-1)
	for range s.bestOf {
		s.draw(random, next)
		if ratio, _ := stats.TallyOf(next).Sharpe(); ratio > bestRatio {
			best, next, bestRatio = next, best, ratio
		}
	}
	for i, shock := range best {
		// No day loses everything, however fat the tails.
		r := max(dailyVolatility*(s.sharpe/math.Sqrt(tradingDays)+shock), -0.99)
		best[i] = math.Round(r*1e8) / 1e8
	}
	return best
}

// hold returns the cell that shows the target, and whether it was missed.
func (s simulation) hold(r *report, percent float64) string {
	target, missed := "none", false
	if s.mostPercent != noTarget {
		target, missed = fmt.Sprintf("at most %g%%", s.mostPercent), percent > s.mostPercent
	} else if s.leastPercent != noTarget {
		target, missed = fmt.Sprintf("at least %g%%", s.leastPercent), percent < s.leastPercent
	}
	if !missed {
		return target
	}
	r.missed = append(r.missed, fmt.Sprintf("%s passes %.2f%% of the time, not %s", s.name, percent, target))
	return target + ", MISSED"
}

// wilson is the score interval of a share, which holds near 0 too.
func wilson(hits, runs int) string {
	const z = 1.96
	n, p := float64(runs), float64(hits)/float64(runs)
	centre, half := p+z*z/(2*n), z*math.Sqrt(p*(1-p)/n+z*z/(4*n*n))
	scale := 100 / (1 + z*z/n)
	return fmt.Sprintf("%.2f to %.2f", max(centre-half, 0)*scale, (centre+half)*scale)
}
