// Package desk tests the pages that read across features, in a browser.
package desk

import (
	"testing"

	"github.com/ballast-desk/ballast/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }
