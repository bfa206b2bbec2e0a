// Package emptytour visits every page of a team that has no data yet. Each tour is its own package so that it stays short.
package emptytour

import (
	"testing"

	"github.com/ballast-desk/ballast/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }

func TestEveryPageOfAnEmptyTeamIsSoundForEachRole(t *testing.T) {
	e2e.TourEmptyTeam(t)
}
