package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"testing"

	"github.com/ballast-desk/ballast/e2e/harness"
)

var (
	// Binary is the executable under test.
	Binary harness.Binary
	// Shared has no rate limits, so that tests cannot throttle each other.
	Shared *harness.Server
)

// Main builds the binary and starts the shared server, then runs a package's tests. Call it from TestMain.
func Main(m *testing.M) {
	status, err := run(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, "e2e:", err)
		status = 1
	}
	os.Exit(status)
}

func run(m *testing.M) (status int, err error) {
	dir, err := os.MkdirTemp("", "ballast-build-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	if Binary, err = harness.Build(context.Background(), dir); err != nil {
		return 0, err
	}
	if Shared, err = Binary.Serve(harness.Options{Flags: []string{"--rate-limit", "0"}}); err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, Shared.Close()) }()
	return m.Run(), nil
}

var dependOnSource = sync.OnceValue(func() error { return harness.DependOn("../..") })
