package postgres_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func TestADatabaseThatItsHostHasMadeReadOnlyIsNotReady(t *testing.T) {
	database := pgtest.NewDatabase(t)
	pool := database.Pool()
	pool.SetMaxOpenConns(1)
	require.NoError(t, database.Ready(t.Context()))
	_, err := pool.ExecContext(t.Context(), `SET default_transaction_read_only = on`)
	require.NoError(t, err)
	assert.ErrorContains(t, database.Ready(t.Context()), "the database is read-only")
}
