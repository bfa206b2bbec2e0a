// Package pgtest gives tests a real Postgres with no set-up, and teams to work in.
//
// A package's tests share one database and stay apart by each having a team.
package pgtest

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"testing"

	"github.com/ballast-desk/ballast/infra/localdb"
	"github.com/ballast-desk/ballast/infra/postgres"
)

var shared struct {
	url string
	db  *postgres.DB
}

// Main runs a package's tests with a migrated database. Call it from TestMain.
func Main(m *testing.M) {
	status, err := run(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, "pgtest:", err)
		status = 1
	}
	os.Exit(status)
}

func run(m *testing.M) (int, error) {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "ballast-test-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)

	server, err := localdb.Start(ctx, localdb.Options{Dir: dir, Throwaway: true, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return 0, err
	}
	defer func() { _ = server.Stop() }() // its data is being thrown away

	shared.url = server.URL()
	if shared.db, err = postgres.Open(ctx, shared.url); err != nil {
		return 0, err
	}
	defer shared.db.Close()
	if err := shared.db.Migrate(ctx); err != nil {
		return 0, err
	}
	return m.Run(), nil
}

// DB is the package's database. Its Pool is a superuser's, outside row-level security.
func DB() *postgres.DB { return shared.db }

// URL is the address of the package's database.
func URL() string { return shared.url }
