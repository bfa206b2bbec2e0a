package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/e2e/harness"
)

const (
	writers = 16
	// The bare transaction may be so many times as fast as remember_trade.
	mostInOneTeam, mostAcrossTeams = 2, 3
	// throughputSlice is short, so that the machine's noise falls on both sides alike.
	throughputSlice = time.Second
	// warmUpCalls by each client let every connection settle on its plans, which takes Postgres six runs.
	warmUpCalls = 20
	// clientGCPercent leaves the cores to what is measured: the clients' heap is so small that it would be collected all the time.
	clientGCPercent = 1000
)

// workload is clients that each repeat a call as fast as it is answered.
type workload struct {
	name    string
	clients []*probe

	elapsed time.Duration
	cpu     cpuTimes
}

// measureThroughput compares remember_trade with a bare chain-append transaction on the same Postgres.
func measureThroughput(ctx context.Context, b *bench) (err error) {
	defer debug.SetGCPercent(debug.SetGCPercent(clientGCPercent))
	host, err := b.host(ctx, "", "--rate-limit", unreachedRateLimit)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, host.Close()) }()
	agents := make([]harness.Client, 1+writers)
	for team := range agents {
		if agents[team], err = newTeamsAgent(ctx, host.Server); err != nil {
			return err
		}
		trade := history{seed: b.Seed, trades: 1, end: time.Now()}.trade(0)
		if _, err := harness.REST[harness.None](ctx, agents[team], http.MethodPost, "trades", trade); err != nil {
			return err
		}
	}
	bare, err := openBareChain(ctx, host.databaseURL)
	if err != nil {
		return err
	}
	defer bare.close(ctx)

	// In each pair, the first is the floor.
	loads := []*workload{
		{name: "The bare transaction, in one team"}, {name: "remember_trade, in one team"},
		{name: "The bare transaction, across 16 teams"}, {name: "remember_trade, across 16 teams"},
	}
	for client := range writers {
		for pair, team := range []int{0, 1 + client} {
			session, err := agents[team].Connect(ctx)
			if err != nil {
				return err
			}
			defer session.Close()
			random := rand.New(rand.NewPCG(b.Seed, uint64(client)))
			floor, product := loads[2*pair], loads[2*pair+1]
			floor.clients = append(floor.clients, bare.probe(client, team))
			product.clients = append(product.clients, rememberProbe(session, random))
		}
	}
	for _, load := range loads {
		if err := load.warmUp(ctx); err != nil {
			return err
		}
	}
	for range b.Slices {
		for _, load := range loads {
			if err := load.run(ctx, host); err != nil {
				return err
			}
		}
	}
	held, err := host.Memory()
	if err != nil {
		return err
	}
	for team, trades := range tradesByTeam(loads[1], loads[3]) {
		if err := checkWritten(ctx, agents[team], 1+trades); err != nil {
			return err
		}
	}
	if err := bare.check(ctx); err != nil {
		return err
	}
	b.reportThroughput(loads)
	fmt.Printf("\nThe server's peak memory: %s.\n", b.atMost("the server's peak memory", megabytes(held.Peak), maxServerMB, "MB"))
	return nil
}

func newTeamsAgent(ctx context.Context, server *harness.Server) (harness.Client, error) {
	owner, err := server.SignUp(ctx, harness.NewAccount())
	if err != nil {
		return harness.Client{}, err
	}
	agent, err := owner.NewAgent(ctx, harness.TokenRequest{Name: "Benchmark"})
	return agent.Client, err
}

// rememberProbe records trades that have just closed.
func rememberProbe(session *harness.Session, random *rand.Rand) *probe {
	return toolProbe(session, "remember_trade",
		func() memory.TradeInput { return inventTrade(random, pick(random, regimes), time.Now()) },
		func(out memory.RememberTradeOutput) error { return atLeast("the event's seq", int(out.Seq), 1) })
}

// run has every client call for one slice.
func (w *workload) run(ctx context.Context, host *host) error {
	before, err := host.cpuTimes()
	if err != nil {
		return err
	}
	started := time.Now()
	err = together(ctx, len(w.clients), func(ctx context.Context, i int) error {
		for client := w.clients[i]; time.Since(started) < throughputSlice; {
			took, err := client.once(ctx)
			if err != nil {
				return err
			}
			client.times = append(client.times, took)
		}
		return nil
	})
	if err != nil {
		return err
	}
	w.elapsed += time.Since(started)
	after, err := host.cpuTimes()
	for i := range w.cpu {
		w.cpu[i] += after[i] - before[i]
	}
	return err
}

func (w *workload) warmUp(ctx context.Context) error {
	return together(ctx, len(w.clients), func(ctx context.Context, i int) (err error) {
		for n := 0; n < warmUpCalls && err == nil; n++ {
			_, err = w.clients[i].once(ctx)
		}
		return err
	})
}

// all has the times of every client.
func (w *workload) all() *probe {
	all := &probe{}
	for _, client := range w.clients {
		all.times = append(all.times, client.times...)
	}
	return all
}

func (w *workload) rate() float64 { return float64(len(w.all().times)) / w.elapsed.Seconds() }

func tradesByTeam(inOne, across *workload) []int {
	trades := []int{writers*warmUpCalls + len(inOne.all().times)}
	for _, client := range across.clients {
		trades = append(trades, warmUpCalls+len(client.times))
	}
	return trades
}

// checkWritten ends the run unless the book's state has every acknowledged trade, and the chain verifies.
func checkWritten(ctx context.Context, agent harness.Client, trades int) error {
	state, err := harness.REST[memory.StateOutput](ctx, agent, http.MethodGet, "state", nil)
	if err != nil {
		return err
	}
	if state.TradeCount != trades {
		return fmt.Errorf("%d trades were acknowledged, and the book's state has %d", trades, state.TradeCount)
	}
	chain, err := harness.REST[trail.ChainVerdict](ctx, agent, trail.VerifyAuditChain.Method, trail.VerifyAuditChain.Path[1:], nil)
	if err == nil && !chain.Verified {
		err = errors.New("the chain does not verify")
	}
	return err
}

func (b *bench) reportThroughput(loads []*workload) {
	b.table("16 clients", "A second", "The bare rate is", "Median", "p99", "CPU a call: client", "server", "Postgres", "Redis")
	for i, load := range loads {
		all, ratio := load.all(), ""
		if i%2 == 1 {
			ratio = b.atMost("the bare rate to "+load.name, loads[i-1].rate()/load.rate(), []float64{mostInOneTeam, mostAcrossTeams}[i/2], "x")
		}
		cells := []string{load.name, fmt.Sprintf("%.0f", load.rate()), ratio, ms(all.median()), ms(all.percentile(99))}
		for _, spent := range load.cpu {
			cells = append(cells, ms(milliseconds(spent)/float64(len(all.times))))
		}
		b.row(cells...)
	}
}
