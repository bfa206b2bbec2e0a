// Bench measures the built binary from outside, against the targets in e2e/bench/README.md.
//
//	go run ./e2e/bench [flags] [scenario ...]
//
// It exits with 1 when a target is missed, and 2 when it could not run.
package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/ballast-desk/ballast/e2e/harness"
)

const (
	exitMissed      = 1
	exitCouldNotRun = 2
	// unreachedRateLimit keeps the limiter's cost in every call without ever refusing one.
	unreachedRateLimit = "1000000"
)

// scenarios has one entry for each file that measures something.
var scenarios = map[string]func(context.Context, *bench) error{
	"advice":     measureAdvice,
	"alerts":     measureAlerts,
	"backtest":   measureBacktest,
	"evolution":  measureEvolution,
	"bars":       measureBars,
	"batches":    measureBatches,
	"checks":     measureChecks,
	"bundle":     measureBundle,
	"validation": measureValidation,
	"fills":      measureFills,
	"guard":      measureGuard,
	"import":     measureImport,
	"late":       measureLate,
	"memory":     measureMemory,
	"fairness":   measureFairness,
	"scale":      measureScale,
	"throughput": measureThroughput,
	"orders":     measureOrders,
	"pages":      measurePages,
	"prices":     measurePrices,
}

// bench is a run's settings, and what its scenarios share.
type bench struct {
	Scenarios  []string `arg:"" optional:"" name:"scenario" help:"Any of: ${scenarios}. Defaults to all."`
	Trades     int      `default:"100000" help:"The trades in the large book."`
	Baseline   int      `default:"1000" help:"The trades in the small book, which shows what grows with history."`
	Events     int      `default:"1000000" help:"The events in the bundle."`
	Bars       int      `default:"1000000" help:"The bars in the long series."`
	Rounds     int      `default:"500" help:"How often each call is timed."`
	Clients    int      `default:"4" help:"The clients that load a book together."`
	Runs       int      `default:"10000" help:"How many track records are simulated for each of validation's main figures."`
	Evolutions int      `default:"80" help:"How many runs of evolution make each of its main figures."`
	Slices     int      `default:"10" help:"The seconds that each side of throughput is timed for, in turn."`
	Huge       int      `default:"1000000" help:"The trades in the largest book of scale."`
	Teams      int      `default:"1000" help:"The other teams beside it."`
	Kills      int      `default:"50" help:"How often the server is killed while it delivers alerts."`
	Seed       uint64   `default:"1" help:"Chooses the trades and the questions."`
	DataDir    string   `placeholder:"DIR" help:"Keep the servers' data here, and reuse the large book that an earlier run loaded."`

	binary harness.Binary
	report
}

func main() {
	b := &bench{}
	known := slices.Sorted(maps.Keys(scenarios))
	parser := kong.Must(b, kong.Name("bench"), kong.Vars{"scenarios": strings.Join(known, ", ")})
	_, err := parser.Parse(os.Args[1:])
	if err == nil {
		if len(b.Scenarios) == 0 {
			b.Scenarios = known
		}
		err = b.run()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(exitCouldNotRun)
	}
	if len(b.missed) > 0 {
		fmt.Println("\nMissed:", strings.Join(b.missed, "; "))
		os.Exit(exitMissed)
	}
}

// Validate is called by the parser.
func (b *bench) Validate() error {
	for _, name := range b.Scenarios {
		if scenarios[name] == nil {
			return fmt.Errorf("there is no scenario %q: --help lists them", name)
		}
	}
	if least := min(b.Trades, b.Baseline, b.Events, b.Bars, b.Rounds, b.Runs, b.Evolutions, b.Slices, b.Huge, b.Teams, b.Kills, b.Clients); least < 1 {
		return fmt.Errorf("--trades, --baseline, --events, --bars, --rounds, --runs, --evolutions, --slices, --huge, --teams, --kills and --clients must be 1 or more; got %d", least)
	}
	return nil
}

func (b *bench) run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	dir, err := os.MkdirTemp("", "ballast-build-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if slices.ContainsFunc(b.Scenarios, needsBinary) {
		if b.binary, err = harness.Build(ctx, dir); err != nil {
			return err
		}
	}
	for _, name := range b.Scenarios {
		fmt.Printf("## %s\n", name)
		if err := scenarios[name](ctx, b); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func needsBinary(scenario string) bool { return scenario != "advice" && scenario != "prices" }

// serve starts a server as it ships, with fsync and the request log on. Its data is kept under name if --data-dir was given.
func (b *bench) serve(name string) (*harness.Server, error) {
	options := harness.Options{Flags: []string{"--rate-limit", unreachedRateLimit}}
	if b.DataDir != "" {
		options.DataDir = filepath.Join(b.DataDir, name)
	}
	return b.binary.Serve(options)
}
