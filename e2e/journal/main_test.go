// Package journal tests trades, imports, the checks and the pause against the built binary.
package journal

import (
	"testing"

	"github.com/ballast-desk/ballast/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }
