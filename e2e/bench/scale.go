package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/ballast-desk/ballast/e2e/harness"
)

const (
	// tradesOfTeam fill each of the many teams.
	tradesOfTeam = 100
	// A call has read its book again if it takes this share of the time that the first did.
	mostOfFirstPercent = 50
	mostSweepSeconds   = 5
	mostScaleMB        = 600
)

// measureScale times the memory tools and the checks on a server with a huge book and many teams,
// beside a server that has just one small book to compare with each.
func measureScale(ctx context.Context, b *bench) (err error) {
	crowded, err := b.host(ctx, fmt.Sprintf("scale-%d-%d-%d", b.Huge, b.Teams, b.Seed), "--rate-limit", unreachedRateLimit)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, crowded.Close()) }()
	empty, err := b.host(ctx, "", "--rate-limit", unreachedRateLimit)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, empty.Close()) }()
	// The huge book's imports take turns, and leave a core for the other books.
	var huge, many, small, single []book
	filling, fillingCtx := errgroup.WithContext(ctx)
	fill := func(books *[]book, server *host, prefix string, teams, trades int) {
		filling.Go(func() (err error) {
			*books, err = b.fillTeams(fillingCtx, server.Server, prefix, teams, trades)
			return err
		})
	}
	fill(&huge, crowded, "huge", 1, b.Huge)
	fill(&many, crowded, "many", b.Teams, tradesOfTeam)
	fill(&small, empty, "small", 1, b.Baseline)
	fill(&single, empty, "single", 1, tradesOfTeam)
	if err := filling.Wait(); err != nil {
		return err
	}
	owner, err := crowded.SignIn(ctx, accountOf("huge", 0))
	if err != nil {
		return err
	}
	if err := openForOrders(ctx, owner.Client, fewPositions); err != nil {
		return err
	}

	random := rand.New(rand.NewPCG(b.Seed, b.Seed))
	firsts, err := timeFirstVerdicts(ctx, crowded, huge[0], random)
	if err != nil {
		return err
	}
	// A restart empties the caches, leaves the peak of memory to the calls, and runs every sweep.
	restarted := time.Now()
	if err := crowded.Restart(); err != nil {
		return err
	}

	groups := []*group{{server: crowded, books: huge}, {server: empty, books: small}, {server: crowded, books: many}, {server: empty, books: single}}
	var probes []*probe
	for _, group := range groups {
		defer group.close()
		if err := group.open(ctx, random); err != nil {
			return err
		}
		for _, call := range group.calls {
			probes = append(probes, call.probe)
		}
	}
	if err := interleave(ctx, random, b.Rounds, probes); err != nil {
		return err
	}
	backdated, err := timeCheckAfterBackdating(ctx, groups[0].sessions[0], b.Huge, random)
	if err != nil {
		return err
	}
	held, err := crowded.Memory()
	if err != nil {
		return err
	}

	b.reportScale(fmt.Sprintf("at %d trades", b.Huge), fmt.Sprintf("at %d", b.Baseline), groups[0], groups[1])
	b.reportScale(fmt.Sprintf("with %d teams", b.Teams), "with one", groups[2], groups[3])
	b.reportFirstVerdicts(firsts, backdated, groups[0].calls[0].median())
	b.table(fmt.Sprintf("At %d trades", b.Huge), "The first call, which reads the book", "The slowest since", "Of the first")
	for _, call := range groups[0].calls {
		if first, ok := groups[0].first[call.name]; ok {
			slowest := call.percentile(100)
			b.row(call.name, inSeconds(first), ms(slowest), b.atMost("the slowest "+call.name+" to the first", 100*slowest/milliseconds(first), mostOfFirstPercent, "%"))
		}
	}
	fmt.Printf("\nThe server's peak memory: %s.\n", b.atMost("the server's peak memory", megabytes(held.Peak), mostScaleMB, "MB"))
	return b.reportSweeps(ctx, crowded, restarted)
}

// group is books of one size. Each of its calls goes to one of them at random.
type group struct {
	server *host
	books  []book

	sessions []*harness.Session
	calls    []memoryCall
	// first has the times of the calls that filled the last book's caches.
	first map[string]time.Duration
}

func (g *group) open(ctx context.Context, random *rand.Rand) error {
	g.first = map[string]time.Duration{}
	byBook := make([][]memoryCall, len(g.books))
	for i, book := range g.books {
		session, err := book.agent.On(g.server.Server).Connect(ctx)
		if err != nil {
			return err
		}
		g.sessions = append(g.sessions, session)
		byBook[i] = slices.Concat(memoryCalls(session, book.trades, random), checkCalls(session, book.trades, random))
		for _, call := range byBook[i] {
			if call.name == "recall_memories" {
				if g.first[call.name], err = call.once(ctx); err != nil {
					return err
				}
			}
		}
	}
	for i, call := range byBook[0] {
		call.probe = &probe{once: func(ctx context.Context) (time.Duration, error) { return pick(random, byBook)[i].once(ctx) }}
		g.calls = append(g.calls, call)
	}
	return nil
}

func (g *group) close() {
	for _, session := range g.sessions {
		_ = session.Close() // it has no state on the server
	}
}

// reportScale holds recall to the floor, and the other calls to their growth.
func (b *bench) reportScale(size, baseline string, large, small *group) {
	b.table("Call, "+size, "Median", "p99", "To the floor", "Median "+baseline, "Growth")
	for i, call := range large.calls {
		base, toFloor := small.calls[i].median(), float64(noTarget)
		if call.name == "recall_memories" {
			toFloor = call.toFloor
		}
		b.row(call.name, ms(call.median()), ms(call.percentile(99)), b.atMost(call.name+" to the floor "+size, call.median()/large.calls[0].median(), toFloor, "x"),
			ms(base), b.atMost("the growth of "+call.name+" "+size, call.median()/base, call.growth, "x"))
	}
}

// reportSweeps takes each sweep's last run from the job queue's own record.
func (b *bench) reportSweeps(ctx context.Context, server *host, since time.Time) error {
	conn, err := pgx.Connect(ctx, server.databaseURL)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	rows, _ := conn.Query(ctx, `
		SELECT DISTINCT ON (1) args->>'name', extract(epoch FROM finalized_at - attempted_at)::float8 FROM river_job
		WHERE kind = 'sweep' AND state = 'completed' AND attempted_at > $1 ORDER BY 1, id DESC`, since)
	b.table(fmt.Sprintf("Sweep, with %d teams", b.Teams), "Time")
	var name string
	var seconds float64
	found, err := pgx.ForEachRow(rows, []any{&name, &seconds}, func() error {
		b.row(name, b.atMost("the sweep "+name, 1000*seconds, 1000*mostSweepSeconds, "ms"))
		return nil
	})
	if err != nil {
		return err
	}
	return atLeast("the sweeps that ended", int(found.RowsAffected()), 1)
}
