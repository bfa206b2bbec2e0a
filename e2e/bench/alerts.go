package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"github.com/ballast-desk/ballast/domain/alert"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk/halt"
	"github.com/ballast-desk/ballast/e2e/harness"
)

const (
	alertWriters, alertChannels = 16, 5
	// alertSpacing is ten times as fast as a webhook's pace, so the timed alerts include those that wait to be folded.
	alertSpacing = 100 * time.Millisecond
	// alertPatience outlasts the lease of a replica that was killed.
	alertPatience = time.Minute
)

// inbox is a webhook's receiver. It notes when each halt's raising is first acknowledged.
type inbox struct {
	*httptest.Server
	// stalls makes it leave requests unanswered, and stalled counts those.
	stalls  atomic.Bool
	stalled atomic.Int64

	mu      sync.Mutex
	arrived map[string]time.Time
	order   []string
}

func newInbox() *inbox {
	in := &inbox{arrived: map[string]time.Time{}}
	in.Server = httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if in.stalls.Load() {
			in.stalled.Add(1)
			<-r.Context().Done()
			return
		}
		in.mu.Lock()
		defer in.mu.Unlock()
		for _, id := range gjson.GetBytes(body, "[data.halt_id,data.alerts.#.data.halt_id]|@flatten").Array() {
			if _, seen := in.arrived[id.Str]; !seen {
				in.arrived[id.Str], in.order = time.Now(), append(in.order, id.Str)
			}
		}
	}))
	return in
}

// await waits for the last of the halts, and returns the ids that have arrived, in order.
func (in *inbox) await(ctx context.Context, halts []string) (order []string) {
	waitUntil(ctx, func() bool {
		in.mu.Lock()
		defer in.mu.Unlock()
		order = slices.Clone(in.order)
		return slices.Contains(order, halts[len(halts)-1])
	})
	return order
}

func waitUntil(ctx context.Context, done func() bool) {
	for end := time.Now().Add(alertPatience); !done() && ctx.Err() == nil && time.Now().Before(end); {
		time.Sleep(5 * time.Millisecond)
	}
}

// alertDesk is a team whose agent writes, and whose owner raises halts.
type alertDesk struct{ owner, agent harness.Client }

func newAlertDesk(ctx context.Context, server *harness.Server, inboxes ...*inbox) (alertDesk, error) {
	owner, err := server.SignUp(ctx, harness.NewAccount())
	if err != nil {
		return alertDesk{}, err
	}
	agent, err := owner.NewAgent(ctx, harness.TokenRequest{Name: "Benchmark"})
	for _, in := range inboxes {
		_, refused := harness.REST[harness.None](ctx, owner.Client, http.MethodPost, "channels", alert.CreateInput{Kind: alert.Webhook, Settings: alert.Settings{URL: in.URL}})
		err = errors.Join(err, refused)
	}
	return alertDesk{owner.Client, agent.Client}, err
}

// raise halts a strategy that nobody trades. It lifts the halt again, since only so many may be in force.
func (d alertDesk) raise(ctx context.Context) (haltID string, err error) {
	raised, err := harness.REST[halt.View](ctx, d.owner, http.MethodPost, "halts", halt.RaiseInput{Scope: halt.Strategy, Target: op.NewID("s"), Reason: "A benchmark."})
	if err == nil {
		_, err = harness.REST[harness.None](ctx, d.owner, http.MethodPost, "halts/"+raised.HaltID+"/lift", map[string]string{"reason": "A benchmark."})
	}
	return raised.HaltID, err
}

// whileWriting runs work while the clients record trades, and returns how many they recorded a second.
func (d alertDesk) whileWriting(ctx context.Context, work func() error) (float64, error) {
	var done atomic.Bool
	var written atomic.Int64
	var clients errgroup.Group
	started := time.Now()
	for range alertWriters {
		clients.Go(func() error {
			session, err := d.agent.Connect(ctx)
			if err != nil {
				return err
			}
			defer session.Close()
			for err == nil && !done.Load() {
				_, err = harness.Call[harness.None](ctx, session, "remember_trade", map[string]any{
					"symbol": "KO", "direction": "long", "entry_price": 60, "exit_price": 61, "pnl": 1, "strategy_name": "Alerts", "market_context": "A quiet open.",
				})
				written.Add(1)
			}
			return err
		})
	}
	err := work()
	done.Store(true)
	err = errors.Join(err, clients.Wait())
	return float64(written.Load()) / time.Since(started).Seconds(), err
}

// measureAlerts times alerts under load, finds what channels cost a write, and kills the server while it delivers.
func measureAlerts(ctx context.Context, b *bench) (err error) {
	h, err := b.host(ctx, "", "--rate-limit", unreachedRateLimit, "--alert-hosts", "127.0.0.1")
	if err != nil {
		return err
	}
	inboxes := make([]*inbox, alertChannels+1)
	for i := range inboxes {
		inboxes[i] = newInbox()
		defer inboxes[i].Close()
	}
	defer func() { err = errors.Join(err, h.Close()) }()
	told, err := newAlertDesk(ctx, h.Server, inboxes[:alertChannels]...)
	if err != nil {
		return err
	}
	b.table("Alerts", "Measured")
	if err := b.timeChannelsCost(ctx, h.Server, told); err != nil {
		return err
	}
	if err := b.timeAlerts(ctx, told, inboxes[0]); err != nil {
		return err
	}
	return b.killWhileDelivering(ctx, h.Server, inboxes[alertChannels])
}

// timeChannelsCost gives a team with channels and one without a second each, in turn, with one halt in each second.
func (b *bench) timeChannelsCost(ctx context.Context, server *harness.Server, told alertDesk) error {
	untold, err := newAlertDesk(ctx, server)
	if err != nil {
		return err
	}
	var rates [2]float64
	for slice := range 2 * b.Slices {
		side := (slice + slice/2) % 2
		d := []alertDesk{untold, told}[side]
		rate, err := d.whileWriting(ctx, func() error {
			_, err := d.raise(ctx)
			time.Sleep(time.Second)
			return err
		})
		if err != nil {
			return err
		}
		rates[side] += rate / float64(b.Slices)
	}
	b.row("Writes a second, with no channel and with five", fmt.Sprintf("%.0f and %.0f", rates[0], rates[1]))
	b.row("A write's cost with five channels", b.atMost("a write's cost with five channels", 100*(rates[0]/rates[1]-1), 10, "% more"))
	return nil
}

// timeAlerts starts each clock before the request that raises the halt, which is before its commit.
func (b *bench) timeAlerts(ctx context.Context, d alertDesk, in *inbox) error {
	var halts []string
	var asked []time.Time
	_, err := d.whileWriting(ctx, func() error {
		for range b.Rounds {
			asked = append(asked, time.Now())
			id, err := d.raise(ctx)
			if err != nil {
				return err
			}
			halts = append(halts, id)
			time.Sleep(alertSpacing)
		}
		in.await(ctx, halts)
		return nil
	})
	if err != nil {
		return err
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	delays := &probe{}
	for i, id := range halts {
		at, arrived := in.arrived[id]
		if !arrived {
			return fmt.Errorf("the alert of %s never arrived", id)
		}
		delays.times = append(delays.times, at.Sub(asked[i]))
	}
	b.row("From a halt to its webhook, median", fmt.Sprintf("%.0f ms", delays.median()))
	b.row("From a halt to its webhook, p99", b.atMost("an alert's p99", delays.percentile(99), 2000, "ms"))
	return nil
}

// killWhileDelivering makes every fifth kill while a request is unanswered, and the others at a random moment after a halt.
func (b *bench) killWhileDelivering(ctx context.Context, server *harness.Server, in *inbox) error {
	d, err := newAlertDesk(ctx, server, in)
	if err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(b.Seed, b.Seed))
	var halts []string
	for kill := range b.Kills {
		stalled := in.stalled.Load()
		in.stalls.Store(kill%5 == 0)
		id, err := d.raise(ctx)
		if err != nil {
			return err
		}
		if halts = append(halts, id); in.stalls.Load() {
			waitUntil(ctx, func() bool { return in.stalled.Load() > stalled })
		} else {
			time.Sleep(time.Duration(random.IntN(1000)) * time.Millisecond)
		}
		server.Kill()
		in.stalls.Store(false)
		if err := server.Restart(); err != nil {
			return err
		}
		d.owner = d.owner.On(server)
	}
	arrived := in.await(ctx, halts)
	if len(arrived) == len(halts) && !slices.Equal(arrived, halts) {
		return errors.New("the alerts arrived out of order")
	}
	b.row(fmt.Sprintf("Alerts lost in %d kills, %d of them during a request", b.Kills, in.stalled.Load()), b.atMost("the alerts lost", float64(len(halts)-len(arrived)), 0, "lost"))
	return nil
}
