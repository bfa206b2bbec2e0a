package app

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/infra/postgres"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestTheFirstReleasesDatabaseKnowsItsSecretByItsNewestKey(t *testing.T) {
	const stale, current secret = "the secret before a rotation", "the secret after the rotation"
	database := pgtest.NewDatabase(t)
	schema, err := postgres.KnownSchema()
	require.NoError(t, err)
	schema.Version = 14
	require.NoError(t, database.MigrateTo(t.Context(), schema))
	for i, s := range []secret{stale, current} {
		key := audit.NewKeyring(i+1, s.key(checkpointKeys)).Current()
		database.Exec(t, fmt.Sprintf(`BEGIN; SET LOCAL ballast.directory = on; INSERT INTO signing_keys VALUES ('%s', '', '2026-03-0%d'); COMMIT`, key.ID, i+1))
	}
	check := func(s secret) error {
		return installation{db: database.DB, secret: s}.checkSecretIsTheServers(t.Context())
	}

	assert.NoError(t, check(current))
	assert.ErrorIs(t, check(stale), errOtherSecret)
	require.NoError(t, database.Migrate(t.Context()))
	assert.NoError(t, check(current))
	assert.ErrorIs(t, check(stale), errOtherSecret)
}
