// Package operations holds the tests that cover every operation or table, and find new ones by
// themselves: that teams stay apart, that a purge is complete, and that the reference is current.
package operations

import (
	"testing"

	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }
