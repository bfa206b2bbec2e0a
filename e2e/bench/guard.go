package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/e2e/harness"
)

// guardTarget is how many times the floor the guard may add to the binary's start-up.
const guardTarget = 3

// measureGuard times the hook as a client runs it, in a new process for each event. It shares the memory scenario's data.
func measureGuard(ctx context.Context, b *bench) (err error) {
	server, err := b.serve("memory")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Close()) }()
	book, err := b.loadBook(ctx, server, b.keptAccount(), b.Trades)
	if err != nil {
		return err
	}
	owner, err := server.SignIn(ctx, b.keptAccount())
	if err != nil {
		return err
	}
	if err := openForOrders(ctx, owner.Client, manyPositions); err != nil {
		return err
	}
	session, err := book.agent.Connect(ctx)
	if err != nil {
		return err
	}
	defer session.Close()
	state, err := os.MkdirTemp("", "ballast-guard-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(state)

	hook := func(event string) (time.Duration, error) {
		command := b.binary.Command([]string{"BALLAST_URL=" + server.URL, "BALLAST_TOKEN=" + book.agent.Token}, "guard", "--state", state, "--strategy", "Orders")
		command.Stdin = strings.NewReader(event)
		started := time.Now()
		if output, err := command.CombinedOutput(); err != nil {
			return 0, fmt.Errorf("the guard blocked %s: %s", event, output)
		}
		return time.Since(started), nil
	}
	random := rand.New(rand.NewPCG(b.Seed, b.Seed))
	always := func(event string) *probe {
		return &probe{once: func(context.Context) (time.Duration, error) { return hook(event) }}
	}
	// The guard ignores this event, so its time is that of starting the binary and reading its flags.
	startUp := always(`{"hook_event_name":"Stop"}`)
	reading := always(`{"hook_event_name":"PreToolUse","tool_name":"mcp__alpaca__get_clock","tool_input":{}}`)
	placing := &probe{once: func(context.Context) (time.Duration, error) {
		call := fmt.Sprintf(`"tool_name":"mcp__alpaca__place_stock_order","tool_use_id":%q,"tool_input":{"symbol":%q,"side":"buy","qty":"1",
			"type":"limit","limit_price":"100","stop_loss_stop_price":"99"}`, op.NewID("call"), heldSymbol(random.IntN(manyPositions)))
		took, err := hook(`{"hook_event_name":"PreToolUse",` + call + `}`)
		if err == nil {
			_, err = hook(`{"hook_event_name":"PostToolUse",` + call + `,"tool_response":{"error":{"http_status":403}}}`)
		}
		return took, err
	}}
	floor := memoryCalls(session, book.trades, random)[0].probe
	if err := interleave(ctx, random, b.Rounds, []*probe{floor, startUp, reading, placing}); err != nil {
		return err
	}
	released, err := harness.REST[struct{ Orders []struct{} }](ctx, owner.Client, http.MethodGet, "orders?status=released", nil)
	if err != nil || len(released.Orders) == 0 {
		return errors.Join(err, errors.New("the guard did not reserve and release its orders"))
	}

	b.table("`guard`", "Median", "p99", "Added to start-up", "To the floor")
	b.row("The floor", ms(floor.median()), ms(floor.percentile(99)), "", "")
	b.row("Start-up", ms(startUp.median()), ms(startUp.percentile(99)), "", "")
	row := func(name string, p *probe) {
		added := p.median() - startUp.median()
		b.row(name, ms(p.median()), ms(p.percentile(99)), ms(added), b.atMost("the guard, for "+strings.ToLower(name)+",", added/floor.median(), guardTarget, "x"))
	}
	row("A reading tool", reading)
	row("An allowed order", placing)
	return nil
}
