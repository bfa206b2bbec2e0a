//go:build linux

package faults

import (
	"context"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/e2e/harness"
)

const (
	// waitLimit is never reached by a test that passes, however busy the machine.
	waitLimit    = 3 * time.Minute
	pollInterval = 25 * time.Millisecond
)

var binary harness.Binary

func TestMain(m *testing.M) {
	status, err := run(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, "faults:", err)
		status = 1
	}
	os.Exit(status)
}

func run(m *testing.M) (int, error) {
	dir, err := os.MkdirTemp("", "ballast-build-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	if binary, err = harness.Build(context.Background(), dir); err != nil {
		return 0, err
	}
	return m.Run(), nil
}

// await polls on the test's own goroutine, and gives up as soon as another has failed the test.
func await(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(waitLimit); !happened(); time.Sleep(pollInterval) {
		require.False(t, t.Failed(), "failed while waiting until %s", what)
		require.True(t, time.Now().Before(deadline), "gave up waiting until %s", what)
	}
}
