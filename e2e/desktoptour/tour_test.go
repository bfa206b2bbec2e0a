// Package desktoptour visits every page of a full team on a wide screen. Each tour is its own package so that it stays short.
package desktoptour

import (
	"testing"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }

func TestEveryPageOfAFullTeamIsSoundOnADesktop(t *testing.T) {
	e2e.TourFullTeam(t, op.Owner, op.Trader)
}
