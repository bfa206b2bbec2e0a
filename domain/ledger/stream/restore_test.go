package stream_test

import (
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

// copyDatabase copies the package's database. Calling restore puts the copy in its place, under the running server.
func copyDatabase(t *testing.T) (restore func()) {
	config, err := pgx.ParseConfig(pgtest.URL())
	require.NoError(t, err)
	live, copied := config.Database, pgtest.UniqueName()
	config.Database = "template1"
	run := func(statements ...string) {
		// Closing the idle connections first means that no later call meets a broken one.
		pool := pgtest.DB().Pool()
		pool.SetMaxIdleConns(0)
		defer pool.SetMaxIdleConns(pool.Stats().MaxOpenConnections)
		admin, err := pgx.ConnectConfig(t.Context(), config)
		require.NoError(t, err)
		defer admin.Close(t.Context())
		for _, statement := range statements {
			_, err := admin.Exec(t.Context(), statement)
			require.NoError(t, err)
		}
	}
	run("ALTER DATABASE "+live+" ALLOW_CONNECTIONS false",
		"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '"+live+"'",
		"CREATE DATABASE "+copied+" TEMPLATE "+live,
		"ALTER DATABASE "+live+" ALLOW_CONNECTIONS true")
	return func() { run("DROP DATABASE "+live+" WITH (FORCE)", "ALTER DATABASE "+copied+" RENAME TO "+live) }
}

func TestEveryProjectionNoticesARestore(t *testing.T) {
	for name, losses := range map[string]int{"behind the revision that it saw": 15, "at that revision": 30, "past that revision": 35} {
		t.Run(name, func(t *testing.T) {
			s := newServer(t)
			restore := copyDatabase(t)
			s.remember("main", 30, 1, "sunshine")
			require.Equal(t, gate.Full, must(s, gate.PreTradeBrief, proposal).Verdict)
			require.Equal(t, []int{30, 30, 30}, s.counts())
			require.Equal(t, 30, s.found("sunshine"))

			restore()
			s.remember("main", losses, -1, "rain")
			brief := must(s, gate.PreTradeBrief, proposal)
			assert.Equal(t, gate.Skip, brief.Verdict)
			assert.Equal(t, []int{0, losses}, []int{brief.Recall.BaseRate.Wins, brief.Recall.BaseRate.Losses})
			assert.Equal(t, []int{losses, losses, losses}, s.counts())
			assert.Equal(t, []int{0, losses}, []int{s.found("sunshine"), s.found("rain")})
		})
	}
}

func TestARestoreWithNoLaterWriteIsNoticed(t *testing.T) {
	s := newServer(t)
	s.remember("main", 2, 1, "kept")
	restore := copyDatabase(t)
	s.remember("main", 3, 1, "lost")
	require.Equal(t, []int{5, 5, 5}, s.counts())
	restore()
	assert.Equal(t, []int{2, 2, 2}, s.counts())
}
