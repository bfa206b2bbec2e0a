// Package accounts tests signing up, signing in and OAuth against the built binary.
package accounts

import (
	"testing"

	"github.com/ballast-desk/ballast/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }
