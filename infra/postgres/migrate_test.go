package postgres_test

import (
	"context"
	"io/fs"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/ballast-desk/ballast/infra/postgres"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
	"github.com/ballast-desk/ballast/migrations"
)

func TestReplicasThatStartTogetherMigrateOnce(t *testing.T) {
	t.Parallel()
	database := pgtest.NewDatabase(t)
	var replicas errgroup.Group
	for range 4 {
		db, err := postgres.Open(t.Context(), database.URL)
		require.NoError(t, err)
		defer db.Close()
		replicas.Go(func() error { return db.Migrate(t.Context()) })
	}
	require.NoError(t, replicas.Wait())

	files, err := fs.Glob(migrations.Files, "*.sql")
	require.NoError(t, err)
	assert.Equal(t, []string{strconv.Itoa(len(files))}, database.Column(t, `SELECT count(*) FROM goose_db_version WHERE version_id > 0`))
	known, err := postgres.KnownSchema()
	require.NoError(t, err)
	stored, err := database.Schema(t.Context())
	require.NoError(t, err)
	assert.Equal(t, known, stored)
}

func TestMigratingStopsWhereItIsToldAndRefusesANewerJobQueue(t *testing.T) {
	t.Parallel()
	database := pgtest.NewDatabase(t)
	early := postgres.Schema{Version: 2, Queue: 6}
	require.NoError(t, database.MigrateTo(t.Context(), early))
	stored, err := database.Schema(t.Context())
	require.NoError(t, err)
	assert.Equal(t, early, stored)

	database.Exec(t, `INSERT INTO river_migration (line, version) VALUES ('main', 999)`)

	require.ErrorContains(t, database.Migrate(t.Context()), "the database has version 999 of the job queue")
	assert.Equal(t, []string{"2"}, database.Column(t, `SELECT max(version_id) FROM goose_db_version`), "nothing was migrated")
}

func TestTheApplicationGainsNothingByAskingToReadAll(t *testing.T) {
	t.Parallel()
	replica := pgtest.NewReplica(t)
	ours, _ := replica.NewDesk(t), replica.NewDesk(t)
	var teams int
	require.NoError(t, ours.InTeam(func(ctx context.Context) error {
		if err := postgres.Tx(ctx).Exec(postgres.ReadAll).Error; err != nil {
			return err
		}
		return postgres.Tx(ctx).Raw(`SELECT count(DISTINCT team_id) FROM events`).Row().Scan(&teams)
	}))
	assert.Equal(t, 1, teams)
}
