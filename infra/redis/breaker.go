package redis

import (
	"context"
	"errors"
	"net"
	"sync/atomic"
	"time"

	goredis "github.com/redis/go-redis/v9"
)

// probeInterval keeps the breaker from spinning on an error that comes at once.
const probeInterval = 50 * time.Millisecond

var errSilent = errors.New("the server has stopped answering")

// breaker is a circuit breaker for a Redis that is frozen or unreachable. After a command times
// out, all others fail at once, until a ping no longer times out.
type breaker struct {
	pool   *goredis.Client
	silent atomic.Bool
}

// probing marks the context of the breaker's own ping, and of the handshake before it.
type probing struct{}

func (b *breaker) DialHook(next goredis.DialHook) goredis.DialHook { return next }

func (b *breaker) ProcessHook(next goredis.ProcessHook) goredis.ProcessHook {
	return func(ctx context.Context, command goredis.Cmder) error {
		return b.guard(ctx, func() error { return next(ctx, command) })
	}
}

func (b *breaker) ProcessPipelineHook(next goredis.ProcessPipelineHook) goredis.ProcessPipelineHook {
	return func(ctx context.Context, commands []goredis.Cmder) error {
		return b.guard(ctx, func() error { return next(ctx, commands) })
	}
}

func (b *breaker) guard(ctx context.Context, send func() error) error {
	if b.silent.Load() && ctx.Value(probing{}) == nil {
		return errSilent
	}
	err := send()
	if isTimeout(err) && b.silent.CompareAndSwap(false, true) {
		go b.probe()
	}
	return err
}

// probe ends with any answer, or with the pool's closing.
func (b *breaker) probe() {
	defer b.silent.Store(false)
	for {
		ctx, cancel := context.WithTimeout(context.WithValue(context.Background(), probing{}, true), patience)
		err := b.pool.Ping(ctx).Err()
		cancel()
		if !isTimeout(err) {
			return
		}
		time.Sleep(probeInterval)
	}
}

func isTimeout(err error) bool {
	network, ok := errors.AsType[net.Error](err)
	return ok && network.Timeout()
}
