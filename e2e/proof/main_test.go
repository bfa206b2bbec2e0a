// Package proof tests anchoring, bundles and exports against the built binary.
package proof

import (
	"testing"

	"github.com/ballast-desk/ballast/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }
