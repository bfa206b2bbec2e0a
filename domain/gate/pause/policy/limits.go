// Package policy holds a book's limits, and judges an order by them.
package policy

import (
	"slices"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
)

// Limits are one version of a policy. Shares are in percent of paper equity.
type Limits struct {
	MaxPositionPct, MaxSymbolPct, MaxExposurePct decimal.Decimal
	RequireStop                                  bool
	MaxOrdersPerDay                              int
	// CoolingList is sorted, and has no symbol twice.
	CoolingList []string
}

// Default is version 1 of every book's policy. It is not stored, so it must never change.
func Default() Limits {
	return Limits{
		MaxPositionPct: decimal.NewFromInt(10), MaxSymbolPct: decimal.NewFromInt(25), MaxExposurePct: decimal.NewFromInt(100),
		RequireStop: true, MaxOrdersPerDay: 5,
	}
}

// Change is one limit's move.
type Change struct {
	Field, From, To string
	Loosens         bool
}

// ChangesFrom lists how the limits differ from earlier ones.
func (l Limits) ChangesFrom(old Limits) []Change {
	ceiling := func(field string, from, to decimal.Decimal) Change {
		return Change{field, from.String(), to.String(), to.GreaterThan(from)}
	}
	dropped := func(symbol string) bool { return !slices.Contains(l.CoolingList, symbol) }
	all := []Change{
		ceiling("max_position_pct", old.MaxPositionPct, l.MaxPositionPct),
		ceiling("max_symbol_pct", old.MaxSymbolPct, l.MaxSymbolPct),
		ceiling("max_exposure_pct", old.MaxExposurePct, l.MaxExposurePct),
		{"require_stop", strconv.FormatBool(old.RequireStop), strconv.FormatBool(l.RequireStop), !l.RequireStop},
		{"max_orders_per_day", strconv.Itoa(old.MaxOrdersPerDay), strconv.Itoa(l.MaxOrdersPerDay), l.MaxOrdersPerDay > old.MaxOrdersPerDay},
		{"cooling_list", strings.Join(old.CoolingList, ", "), strings.Join(l.CoolingList, ", "), slices.ContainsFunc(old.CoolingList, dropped)},
	}
	return slices.DeleteFunc(all, func(c Change) bool { return c.From == c.To })
}
