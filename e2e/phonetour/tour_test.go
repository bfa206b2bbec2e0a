// Package phonetour visits every page of a full team on a narrow screen. Each tour is its own package so that it stays short.
package phonetour

import (
	"testing"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }

func TestEveryPageOfAFullTeamIsSoundOnAPhone(t *testing.T) {
	e2e.TourFullTeam(t, op.Admin, op.Auditor)
}
