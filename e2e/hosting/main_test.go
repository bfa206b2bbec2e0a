// Package hosting tests flags, replicas, limits, logs and backups against the built binary.
package hosting

import (
	"testing"

	"github.com/ballast-desk/ballast/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }
