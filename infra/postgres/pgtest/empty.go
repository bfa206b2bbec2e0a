package pgtest

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/infra/postgres"
)

// Database is a database of one test's own, in the package's cluster.
type Database struct {
	// DB and URL are those of its owner, who is no superuser.
	*postgres.DB
	URL string
	// Superuser sees every row.
	Superuser *postgres.DB
}

// NewDatabase makes a database with no tables, and a login that owns it.
func NewDatabase(t testing.TB) Database {
	t.Helper()
	name := UniqueName()
	for _, statement := range []string{"CREATE ROLE " + name + " LOGIN IN ROLE ballast_app", "CREATE DATABASE " + name + " OWNER " + name} {
		_, err := DB().Pool().ExecContext(t.Context(), statement)
		require.NoError(t, err)
	}
	address, err := url.Parse(URL())
	require.NoError(t, err)
	address.Path = "/" + name
	superuser := open(t, address.String())
	address.User = url.User(name)
	return Database{DB: open(t, address.String()), URL: address.String(), Superuser: superuser}
}

func open(t testing.TB, url string) *postgres.DB {
	t.Helper()
	db, err := postgres.Open(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

// Exec runs statements as a superuser.
func (d Database) Exec(t testing.TB, statements string) {
	t.Helper()
	_, err := d.Superuser.Pool().ExecContext(t.Context(), statements)
	require.NoError(t, err)
}

// Column runs a query of one column as a superuser.
func (d Database) Column(t testing.TB, query string, args ...any) []string {
	t.Helper()
	rows, err := d.Superuser.Pool().QueryContext(t.Context(), query, args...)
	require.NoError(t, err)
	defer rows.Close()
	var values []string
	for rows.Next() {
		var value string
		require.NoError(t, rows.Scan(&value))
		values = append(values, value)
	}
	require.NoError(t, rows.Err())
	return values
}

// Contents returns every row of every table as text, sorted.
func (d Database) Contents(t testing.TB) map[string][]string {
	t.Helper()
	contents := map[string][]string{}
	for _, table := range d.Column(t, `SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename NOT IN ('goose_db_version', 'river_migration')`) {
		contents[table] = d.Column(t, `SELECT whole::text FROM "`+table+`" whole ORDER BY 1`)
	}
	return contents
}
