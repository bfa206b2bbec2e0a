package redis_test

import (
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/infra/redis"
	"github.com/ballast-desk/ballast/infra/redis/redistest"
)

// stopClock makes the client's time move only by the returned function.
func stopClock(client *redis.Client) (advance func(time.Duration)) {
	now := time.Date(2026, 3, 2, 9, 30, 0, 123456000, time.UTC)
	client.SetClock(func() time.Time { return now })
	return func(d time.Duration) { now = now.Add(d) }
}

func TestAllowsTheBurstThenTheRate(t *testing.T) {
	client := redistest.New(t)
	advance := stopClock(client)
	wait := func(key string) time.Duration {
		retryAfter, err := client.Allow(t.Context(), key, 6, 3, time.Minute)
		require.NoError(t, err)
		return retryAfter
	}

	for range 3 {
		assert.Zero(t, wait("a"))
	}
	assert.Equal(t, 10*time.Second, wait("a"))
	assert.Zero(t, wait("b"), "keys are counted apart")
	advance(4 * time.Second)
	assert.Equal(t, 6*time.Second, wait("a"), "the refusal cost nothing")
	advance(6 * time.Second)
	assert.Zero(t, wait("a"))
	assert.Equal(t, 10*time.Second, wait("a"))
}

func TestAgreesWithATokenBucket(t *testing.T) {
	const burst, refill = 4, time.Minute
	client := redistest.New(t)
	advance := stopClock(client)
	random := rand.New(rand.NewPCG(1, 2))

	bucket := burst * refill // one token is one refill's worth of time
	for call := range 500 {
		pause := time.Duration(random.ExpFloat64()*50) * time.Second
		advance(pause)
		bucket = min(bucket+pause, burst*refill)
		want := max(refill-bucket, 0)
		if want == 0 {
			bucket -= refill
		}
		got, err := client.Allow(t.Context(), "k", 60, burst, time.Hour)
		require.NoError(t, err)
		require.Equal(t, want, got, "call %d", call)
	}
}

func TestConcurrentCallsGetExactlyTheBurst(t *testing.T) {
	client := redistest.New(t)
	var allowed atomic.Int32
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			for range 20 {
				wait, err := client.Allow(t.Context(), "k", 1, 25, time.Hour)
				if assert.NoError(t, err) && wait == 0 {
					allowed.Add(1)
				}
				assert.LessOrEqual(t, wait, time.Hour)
			}
		})
	}
	callers.Wait()
	assert.EqualValues(t, 25, allowed.Load())
}

func TestAnIdleLimitLeavesNoKey(t *testing.T) {
	client := redistest.New(t)
	_, err := client.Allow(t.Context(), "k", 100, 1, time.Second)
	require.NoError(t, err)
	gone := func() bool {
		keys, err := client.Pool().Keys(t.Context(), client.KeyPrefix()+"*").Result()
		return err == nil && len(keys) == 0
	}

	require.False(t, gone())
	assert.Eventually(t, gone, time.Minute, 50*time.Millisecond)
}

func TestRefusesALimitThatIsNotPositive(t *testing.T) {
	_, err := redistest.New(t).Allow(t.Context(), "k", 0, 1, time.Second)
	assert.ErrorContains(t, err, "must be positive")
}

func BenchmarkAllow(b *testing.B) {
	client := redistest.New(b)
	b.ReportAllocs()
	for b.Loop() {
		if wait, err := client.Allow(b.Context(), "k", 1e6, 1e6, time.Second); err != nil || wait != 0 {
			b.Fatal(wait, err)
		}
	}
}
