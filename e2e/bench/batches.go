package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/e2e/harness"
)

const (
	// A batch is round trips in some symbols, so that every second fill opens a position and every other closes it.
	batchFills, batchSymbols = 500, 20
	// leastBatchGain is how many fills a second there must be for each bare transaction of one row.
	leastBatchGain = 8
	// Two clients let one batch be read while the other holds the book.
	batchClients = 2
)

// measureBatches compares fills that are sent in batches to one book with the bare transaction of throughput in one team.
func measureBatches(ctx context.Context, b *bench) (err error) {
	defer debug.SetGCPercent(debug.SetGCPercent(clientGCPercent))
	host, err := b.host(ctx, "", "--rate-limit", unreachedRateLimit)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, host.Close()) }()
	agent, err := newTeamsAgent(ctx, host.Server)
	if err != nil {
		return err
	}
	// The bare transaction stores copies of this trade's event.
	if _, err := harness.REST[harness.None](ctx, agent, http.MethodPost, "trades", history{seed: b.Seed, trades: 1, end: time.Now().AddDate(0, 0, -7)}.trade(0)); err != nil {
		return err
	}
	bare, err := openBareChain(ctx, host.databaseURL)
	if err != nil {
		return err
	}
	defer bare.close(ctx)
	floor, batches := &workload{}, &workload{}
	for client := range writers {
		floor.clients = append(floor.clients, bare.probe(client, 0))
	}
	for client := range batchClients {
		batches.clients = append(batches.clients, batchProbe(agent, rand.New(rand.NewPCG(b.Seed, uint64(client)))))
	}
	if err := errors.Join(floor.warmUp(ctx), batches.warmUp(ctx)); err != nil {
		return err
	}
	for range b.Slices {
		if err := errors.Join(floor.run(ctx, host), batches.run(ctx, host)); err != nil {
			return err
		}
	}
	timed := batches.all()
	if err := errors.Join(bare.check(ctx), checkWritten(ctx, agent, 1+(batchClients*warmUpCalls+len(timed.times))*batchFills/2)); err != nil {
		return err
	}

	gain := batches.rate() * batchFills / floor.rate()
	b.table("In one book", "Rows a second", "To the bare rate", "Median call", "CPU a call: client", "server", "Postgres", "Redis")
	row := func(load *workload, name string, rows float64, ratio string) {
		all := load.all()
		cells := []string{name, fmt.Sprintf("%.0f", load.rate()*rows), ratio, ms(all.median())}
		for _, spent := range load.cpu {
			cells = append(cells, ms(milliseconds(spent)/float64(len(all.times))))
		}
		b.row(cells...)
	}
	row(floor, "The bare transaction, 16 clients", 1, "")
	row(batches, fmt.Sprintf("record_fills, %d at a time", batchFills), batchFills, b.noLessThan("fills in batches to the bare rate", gain, leastBatchGain, "x"))
	return nil
}

func batchProbe(agent harness.Client, random *rand.Rand) *probe {
	return &probe{once: func(ctx context.Context) (time.Duration, error) {
		var batch position.RecordFillsInput
		for len(batch.Fills) < batchFills {
			symbol := filledSymbol(random.IntN(batchSymbols))
			batch.Fills = append(batch.Fills, inventFill(symbol, "buy", 1000), inventFill(symbol, "sell", 998+random.Int64N(5)))
		}
		started := time.Now()
		out, err := harness.REST[position.Recorded](ctx, agent, http.MethodPost, "fills", batch)
		return time.Since(started), errors.Join(err, atLeast("the fills recorded", out.Recorded, batchFills), atLeast("the trades closed", len(out.ClosedTrades), batchFills/2))
	}}
}
