package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	mathrand "math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/shopspring/decimal"
	"golang.org/x/sync/errgroup"

	"github.com/ballast-desk/ballast/domain/imports/intake"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/e2e/harness"
	"github.com/ballast-desk/ballast/infra/localdb"
)

const (
	maxCopyRatio = 10
	maxImportMB  = 500
	// maxImportGrowth is for ten times the rows, with room for noise.
	maxImportGrowth = 15
	// A writer has stalled if it waits for this share of the import. One in the same book waits for the state's replay.
	maxWaitPercent, maxSameBookWaitPercent = 10, 33
	importRounds                           = 3
	writerPause                            = 20 * time.Millisecond
)

// importRun is a server with a Postgres of its own, so that the floor can use the same database.
type importRun struct {
	*bench
	server      *harness.Server
	databaseURL string
}

// measureImport imports a table of closed trades and one of their fills, against a bare COPY of the rows that it makes.
func measureImport(ctx context.Context, b *bench) (err error) {
	dir, err := os.MkdirTemp("", "ballast-import-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	database, err := localdb.Start(ctx, localdb.Options{Dir: dir, Offline: true, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, database.Stop()) }()
	server, err := b.binary.Serve(harness.Options{
		Flags: []string{"--rate-limit", unreachedRateLimit},
		Env:   []string{"DATABASE_URL=" + database.URL(), "BALLAST_SECRET=" + rand.Text() + rand.Text()},
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Close()) }()

	run := importRun{bench: b, server: server, databaseURL: database.URL()}
	large, small := b.inventFile(b.Trades), b.inventFile(max(b.Trades/10, 1))
	if err := run.compareWithCopy(ctx, large, small); err != nil {
		return err
	}
	if err := run.compareFillsWithCopy(ctx, b.inventFills(b.Trades)); err != nil {
		return err
	}
	return run.compareWriters(ctx, large)
}

// tradeFile is a CSV with what it should come to.
type tradeFile struct {
	content []byte
	trades  int
	net     decimal.Decimal
}

func (b *bench) inventFile(trades int) tradeFile {
	return history{seed: b.Seed, trades: trades, end: time.Now().UTC().Truncate(time.Second)}.file(0, trades)
}

// importInto ends the run unless the whole file was added, to the cent.
func importInto(ctx context.Context, client harness.Client, file tradeFile) (intake.Result, time.Duration, error) {
	started := time.Now()
	result, err := harness.Upload[intake.Result](ctx, client, "imports?currency=USD", file.content)
	if err == nil && (result.New != file.trades || !result.NetPnL.Equal(file.net)) {
		err = fmt.Errorf("%d trades of %s were imported as %d of %s: %v", file.trades, file.net, result.New, result.NetPnL, result.Warnings)
	}
	return result, time.Since(started), err
}

func (r importRun) importAsNewTeam(ctx context.Context, file tradeFile) (importID string, took time.Duration, err error) {
	owner, err := r.server.SignUp(ctx, harness.NewAccount())
	if err != nil {
		return "", 0, err
	}
	result, took, err := importInto(ctx, owner.Client, file)
	return result.ImportID, took, err
}

func (r importRun) compareWithCopy(ctx context.Context, large, small tradeFile) error {
	var largeTimes, smallTimes, copyTimes, heapTimes []time.Duration
	for range importRounds {
		_, smallTime, err := r.importAsNewTeam(ctx, small)
		if err != nil {
			return err
		}
		importID, largeTime, err := r.importAsNewTeam(ctx, large)
		if err != nil {
			return err
		}
		copyTime, heapTime, err := copyFloors(ctx, r.databaseURL, importID, "trades", large.trades)
		if err != nil {
			return err
		}
		largeTimes, smallTimes = append(largeTimes, largeTime), append(smallTimes, smallTime)
		copyTimes, heapTimes = append(copyTimes, copyTime), append(heapTimes, heapTime)
	}
	held, err := r.server.Memory()
	if err != nil {
		return err
	}
	took := middle(largeTimes)
	times := func(other []time.Duration) float64 { return took.Seconds() / middle(other).Seconds() }
	r.table(fmt.Sprintf("%d trades, %.0f MB of CSV", large.trades, megabytes(int64(len(large.content)))), "Median", "The import takes")
	r.row("The import", inSeconds(took), "")
	r.row("COPY into a table like trades (the floor)", inSeconds(middle(copyTimes)), r.atMost("the import's time to the floor", times(copyTimes), maxCopyRatio, "x"))
	r.row("COPY into one with no index", inSeconds(middle(heapTimes)), r.atMost("", times(heapTimes), noTarget, "x"))
	r.row("An import of a tenth of the rows", inSeconds(middle(smallTimes)), r.atMost("the import's growth", times(smallTimes), maxImportGrowth, "x"))
	r.row("The server's peak memory", r.atMost("the server's peak memory", megabytes(held.Peak), maxImportMB, "MB"), "")
	return nil
}

func middle(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

// compareWriters imports while an agent remembers trades in the same book, and another in a second book of the team.
func (r importRun) compareWriters(ctx context.Context, file tradeFile) error {
	owner, err := r.server.SignUp(ctx, harness.NewAccount())
	if err != nil {
		return err
	}
	if _, err := harness.REST[harness.None](ctx, owner.Client, http.MethodPost, "books", map[string]string{"name": "other"}); err != nil {
		return err
	}
	var sameBook, otherBook probe
	var writers errgroup.Group
	finished := make(chan struct{})
	writers.Go(func() error { return r.writeUntil(ctx, finished, owner.Client, "main", &sameBook) })
	writers.Go(func() error { return r.writeUntil(ctx, finished, owner.Client, "other", &otherBook) })
	_, took, err := importInto(ctx, owner.Client, file)
	close(finished)
	if err := errors.Join(err, writers.Wait()); err != nil {
		return err
	}
	state, err := harness.REST[ledger.StateOutput](ctx, owner.Client, http.MethodGet, "state", nil)
	if err != nil {
		return err
	}
	if want := file.trades + len(sameBook.times); state.TradeCount != want {
		return fmt.Errorf("the book's state has %d trades, not %d", state.TradeCount, want)
	}

	r.table("remember_trade during an import of "+inSeconds(took), "Calls", "Median", "Longest", "Of the import")
	row := func(name string, p probe, target float64) {
		longest := p.percentile(100)
		r.row(name, strconv.Itoa(len(p.times)), ms(p.median()), ms(longest), r.atMost("the longest wait "+name, 100*longest/milliseconds(took), target, "%"))
	}
	row("in another book", otherBook, maxWaitPercent)
	row("in the same book", sameBook, maxSameBookWaitPercent)
	return nil
}

func (r importRun) writeUntil(ctx context.Context, finished <-chan struct{}, client harness.Client, book string, timed *probe) error {
	random := mathrand.New(mathrand.NewPCG(r.Seed, r.Seed))
	for {
		started := time.Now()
		trade := inventTrade(random, regimes[0], started)
		if _, err := harness.REST[harness.None](ctx, client, http.MethodPost, "trades?book="+book, trade); err != nil {
			return err
		}
		timed.times = append(timed.times, time.Since(started))
		select {
		case <-finished:
			return nil
		case <-time.After(writerPause):
		}
	}
}
