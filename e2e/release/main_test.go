// Package release checks that this build still opens the data of each pinned release, and offers all that it offered.
package release

import (
	"testing"

	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }
