// Package research tests bars, the lab and validation against the built binary.
package research

import (
	"testing"

	"github.com/ballast-desk/ballast/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }
