package simulation_test

import (
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"

	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/e2e/apptest"
)

// replica is a server whose life can end at any moment. Its calls then lose their
// connections, before or after their commits, and its caches are gone.
type replica struct {
	apptest.App
	life context.Context
	kill context.CancelFunc
}

func (w *world) startReplica() *replica {
	r := &replica{App: apptest.NewWith(w.t, apptest.Options{Clock: w.desk.Clock, Logger: slog.New(slog.DiscardHandler)})}
	r.life, r.kill = context.WithCancel(w.t.Context())
	return r
}

// caller makes calls as one actor, starting at one replica.
type caller struct {
	*world
	actor op.Actor
	first int
	// repeats counts the calls that a kill made it send again.
	repeats *atomic.Int64
}

// send repeats a call on the other replica if the first is killed under it. Every write has an id that makes this harmless.
func send[In, Out any](c caller, operation *op.Operation[In, Out], format string, values ...any) (out Out, err error) {
	args, err := op.ParseArgs(fmt.Appendf(nil, "{"+format+"}", values...))
	if err != nil {
		return out, err
	}
	in, err := op.Bind[In](args)
	if err != nil {
		return out, err
	}
	r := c.replicas[c.first]
	out, err = operation.Call(r.life, r.Runner, c.actor, in)
	if err != nil && r.life.Err() != nil {
		c.repeats.Add(1)
		r = c.replicas[1-c.first]
		out, err = operation.Call(r.life, r.Runner, c.actor, in)
	}
	if err != nil {
		return out, fmt.Errorf("%s %s: %w", operation.Name, fmt.Sprintf(format, values...), err)
	}
	return out, nil
}

func (w *world) as(actor op.Actor) caller { return caller{w, actor, w.random.IntN(2), &w.repeats} }

// asOwner is for the calls that are made between rounds, which nothing should fail.
func asOwner[In, Out any](w *world, operation *op.Operation[In, Out], format string, values ...any) Out {
	out, err := send(w.as(w.desk.Owner), operation, format, values...)
	require.NoError(w.t, err)
	return out
}
