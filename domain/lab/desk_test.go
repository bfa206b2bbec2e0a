package lab_test

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/lab"
	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/claude"
	"github.com/ballast-desk/ballast/infra/claude/claudetest"
	"github.com/ballast-desk/ballast/infra/files/barfile"
	"github.com/ballast-desk/ballast/infra/jobs"
	"github.com/ballast-desk/ballast/infra/postgres/auditstore"
	"github.com/ballast-desk/ballast/infra/postgres/constitutionstore"
	"github.com/ballast-desk/ballast/infra/postgres/labstore"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
	"github.com/ballast-desk/ballast/infra/postgres/teamstore"
	"github.com/ballast-desk/ballast/infra/redis/redistest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

var (
	firstOpen = time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)
	today     = time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)
)

const (
	symbol = "TEST"
	// days of bars give 63 for training and 27 to hold out.
	days = 90
)

// desk is a team on a replica whose clock stands still and whose queue is never started: a test works the jobs itself.
type desk struct {
	*pgtest.Desk
	t   *testing.T
	lab *lab.Service
}

func newDesk(t *testing.T, options ...func(*lab.Limits)) *desk {
	t.Helper()
	t.Parallel()
	replica := pgtest.NewReplica(t)
	replica.SetTime(today)
	logger := slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelError}))
	queue, err := jobs.NewDispatcher(pgtest.DB().Pool(), pgtest.DB(), logger)
	require.NoError(t, err)
	prices := &market.Service{
		Transactor: pgtest.DB(), Clock: replica.Clock, Books: teamstore.Books{}, Store: labstore.Bars{}, Reader: barfile.Reader{}, Cache: labstore.Klines{},
	}
	prices.Register(replica.Runner)
	lessons := constitution.NewService(constitutionstore.Store{})
	lessons.Register(replica.Runner)
	limits := lab.Limits{TokensADay: 1_000_000, CallCores: 1}
	for _, option := range options {
		option(&limits)
	}
	d := &desk{Desk: replica.NewDesk(t), t: t}
	d.lab = lab.NewService(lab.Ports{
		Transactor: pgtest.DB(), Chain: audit.Chain{Store: auditstore.Chain{}}, Clock: replica.Clock, Logger: logger,
		Store: labstore.Runs{}, Log: redistest.New(t), Queue: queue, Market: prices, Constitution: lessons,
	}, limits)
	d.lab.Register(replica.Runner)
	d.upload(clockwork(0))
	return d
}

// neighbour is another team on the same replica, with the same bars.
func (d *desk) neighbour() *desk {
	other := &desk{Desk: d.NewDesk(d.t), t: d.t, lab: d.lab}
	other.upload(clockwork(0))
	return other
}

// clockwork is hourly bars of whole numbers from 1,000. The bar of 14:00 gains 22, that of 02:00 loses 22, and the others
// gain and lose 1 in turn, so each day ends where it began. From day 63, where the held-out bars start, the 22 is less fade.
func clockwork(fade float64) *bars.Series {
	series, price := bars.New(symbol, bars.Hour, days*24), 1000.0
	for i := range days * 24 {
		jump := 22.0
		if i/24 >= 63 {
			jump -= fade
		}
		move := float64(2*(i%2) - 1)
		switch i % 24 {
		case 2:
			move = -jump
		case 14:
			move = jump
		case 1, 15:
			move = 0
		}
		bar := bars.Bar{Time: firstOpen.Add(time.Duration(i) * time.Hour), Open: price, Close: price + move, Volume: 10}
		bar.High, bar.Low = max(bar.Open, bar.Close)+1, min(bar.Open, bar.Close)-1
		if err := series.Append(bar); err != nil {
			panic(err)
		}
		price = bar.Close
	}
	return series
}

func (d *desk) upload(series *bars.Series) {
	d.t.Helper()
	file := bytes.NewBufferString("time,open,high,low,close,volume\n")
	for i := range series.Len() {
		bar := series.At(i)
		fmt.Fprintf(file, "%s,%v,%v,%v,%v,%v\n", bar.Time.Format(time.RFC3339), bar.Open, bar.High, bar.Low, bar.Close, bar.Volume)
	}
	must(d, market.Upload, market.UploadInput{DifferingBars: market.Replace, File: file.Bytes(), Symbol: symbol})
}

// atHour enters on the bar after the hour's, and leaves at its close.
func atHour(direction string, hour int) string {
	return fmt.Sprintf(`{"name": "%s after %d", "description": "", "entry_condition": {"direction": %[1]q, "conditions": [{"field": "hour_utc", "op": "eq", "value": %[2]d}]},
		"exit_condition": {"stop_loss_atr": 0, "take_profit_atr": 0, "trailing_stop_atr": 0, "max_holding_bars": 1}}`, direction, hour)
}

func (d *desk) withModel() *claudetest.Server {
	server := claudetest.New(d.t)
	d.lab.Model = claude.New(server.Config())
	return server
}

func try[In, Out any](d *desk, operation *op.Operation[In, Out], in In) (Out, error) {
	return operation.Call(d.t.Context(), d.Runner, d.Owner, in)
}

func must[In, Out any](d *desk, operation *op.Operation[In, Out], in In) Out {
	d.t.Helper()
	out, err := try(d, operation, in)
	require.NoError(d.t, err)
	return out
}

func search() (in lab.SearchInput) {
	in.Symbol, in.Seed = symbol, new(int64(7))
	return in
}

func queued(generations, population int) lab.EvolveInput {
	return lab.EvolveInput{SearchInput: search(), Generations: generations, Population: population, WaitSeconds: new(0)}
}

// start leaves a run in the queue.
func (d *desk) start(generations, population int) string {
	d.t.Helper()
	return must(d, lab.Evolve, queued(generations, population)).RunID
}

// finish works a run's job.
func (d *desk) finish(runID string) lab.RunView {
	d.t.Helper()
	again, err := d.lab.Work(d.t.Context(), d.Owner.TeamID, runID)
	require.NoError(d.t, err)
	require.Zero(d.t, again)
	return d.run(runID)
}

// workAside works a run's job until ctx ends. The result waits for the worker to return.
func (d *desk) workAside(ctx context.Context, runID string) (wait func()) {
	var working sync.WaitGroup
	working.Go(func() {
		if _, err := d.lab.Work(ctx, d.Owner.TeamID, runID); err != nil {
			d.t.Errorf("the worker failed: %v", err)
		}
	})
	return working.Wait
}

func (d *desk) run(runID string) lab.RunView {
	d.t.Helper()
	return must(d, lab.GetLog, lab.LogInput{RunID: runID, GraveyardLimit: new(5000)}).Runs[0]
}

// count runs a query about the team, which is $1, as a superuser.
func (d *desk) count(query string) (n int) {
	d.t.Helper()
	require.NoError(d.t, pgtest.DB().Pool().QueryRowContext(d.t.Context(), query, d.Owner.TeamID).Scan(&n))
	return n
}

func (d *desk) jobs() int {
	return d.count(`SELECT count(*) FROM river_job WHERE args->>'team_id' = $1`)
}

func (d *desk) eventsAbout(subjectID string) (types []string) {
	for _, link := range d.Chain() {
		if link.SubjectID == subjectID {
			types = append(types, link.Type)
		}
	}
	return types
}
