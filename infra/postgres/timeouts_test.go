package postgres_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/postgres"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

const brief = 200 * time.Millisecond

// hasty is a pool of the test's own, with one timeout shortened.
func hasty(t *testing.T, shorten func(*postgres.Timeouts)) *postgres.DB {
	t.Helper()
	t.Parallel()
	db, err := postgres.Open(t.Context(), pgtest.URL())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	limits := postgres.Timeouts{Begin: time.Minute, Lock: time.Minute, Statement: time.Minute, Idle: time.Minute, Whole: 2 * time.Minute}
	shorten(&limits)
	db.SetTimeouts(limits)
	return db
}

func executing(statement string) func(context.Context) error {
	return func(ctx context.Context) error { return postgres.Tx(ctx).Exec(statement).Error }
}

func assertSaysToRetry(t *testing.T, err error, cause string) {
	t.Helper()
	require.ErrorContains(t, err, cause)
	assert.Equal(t, op.Unavailable, op.AsError(err).Code)
	assert.Positive(t, op.AsError(err).RetryAfter)
}

func TestTheWaitForAConnectionEnds(t *testing.T) {
	db := hasty(t, func(limits *postgres.Timeouts) { limits.Begin = brief })
	db.Pool().SetMaxOpenConns(1)
	only, err := db.Pool().Conn(t.Context())
	require.NoError(t, err)
	defer only.Close()
	assertSaysToRetry(t, db.Transact(t.Context(), op.Access{}, executing(`SELECT 1`)), "no connection came free")
}

func TestATransactionOutlastsTheWaitForItsConnection(t *testing.T) {
	db := hasty(t, func(limits *postgres.Timeouts) { limits.Begin = 3 * time.Second })
	assert.NoError(t, db.Transact(t.Context(), op.Access{}, executing(`SELECT pg_sleep(3.2)`)))
}

func TestTheWaitForALockEnds(t *testing.T) {
	db := hasty(t, func(limits *postgres.Timeouts) { limits.Lock = brief })
	lock := executing(`SELECT pg_advisory_xact_lock(1)`)
	require.NoError(t, pgtest.DB().Transact(t.Context(), op.Access{}, func(ctx context.Context) error {
		require.NoError(t, lock(ctx))
		assertSaysToRetry(t, db.Transact(t.Context(), op.Access{}, lock), "lock timeout")
		return nil
	}))
}

func TestALongStatementEnds(t *testing.T) {
	db := hasty(t, func(limits *postgres.Timeouts) { limits.Statement = brief })
	db.Pool().SetMaxOpenConns(1)
	assertSaysToRetry(t, db.Transact(t.Context(), op.Access{}, executing(`SELECT pg_sleep(30)`)), "statement timeout")

	_, err := db.Pool().ExecContext(t.Context(), `SELECT pg_sleep(0.5)`)
	assert.NoError(t, err, "a migration on the same connection has no limit")
}

func TestALongTransactionEnds(t *testing.T) {
	db := hasty(t, func(limits *postgres.Timeouts) { limits.Whole = brief })
	assertSaysToRetry(t, db.Transact(t.Context(), op.Access{}, executing(`SELECT pg_sleep(30)`)), "took too long")
}

func TestAStalledTransactionLosesItsLocks(t *testing.T) {
	db := hasty(t, func(limits *postgres.Timeouts) { limits.Idle = time.Second })
	lock := executing(`SELECT pg_advisory_xact_lock(2)`)
	err := db.Transact(t.Context(), op.Access{}, func(ctx context.Context) error {
		require.NoError(t, lock(ctx))
		assert.NoError(t, pgtest.DB().Transact(t.Context(), op.Access{}, lock))
		return nil
	})
	assertSaysToRetry(t, err, "did not answer")
}

func TestACallerThatLeavesBeforeTheCommitIsNoServerFailure(t *testing.T) {
	ctx, leave := context.WithCancel(t.Context())
	err := pgtest.DB().Transact(ctx, op.Access{}, func(context.Context) error {
		leave()
		time.Sleep(brief) // the driver rolls back meanwhile
		return nil
	})
	assertSaysToRetry(t, err, "cancelled")
}

func TestAStatementThatIsWrongIsNotToBeRetried(t *testing.T) {
	err := pgtest.DB().Transact(t.Context(), op.Access{}, executing(`SELECT 1/0`))
	assert.True(t, op.Is(err, op.Internal), err)
}
