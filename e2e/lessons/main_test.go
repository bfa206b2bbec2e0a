// Package lessons tests lessons, bans and scans against the built binary.
package lessons

import (
	"testing"

	"github.com/ballast-desk/ballast/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }
