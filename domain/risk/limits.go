// Package risk holds a book's policy, and the one pure function that judges an order by it, whether paper or real.
// Package order reserves what the judge allows, and package halt stores what stops it. docs/reference/brakes.md has the rules.
package risk

import (
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
)

// Basis is what the floor of MaxLoss is measured from.
type Basis string

// The bases, from the loosest to the tightest.
const (
	Static         Basis = "static"
	TrailingDayEnd Basis = "trailing_day_end"
	Trailing       Basis = "trailing"
)

// LossPause refuses new risk for some minutes after a run of losses. The zero LossPause is no rule.
type LossPause struct {
	Losses  int `json:"losses" minimum:"1" maximum:"100" doc:"Losing positions in a row."`
	Minutes int `json:"minutes" minimum:"1" maximum:"10080" doc:"From the last of them."`
}

// LossCap lowers an order's risk for as long as a run of losses lasts. The zero LossCap is no rule.
type LossCap struct {
	Losses  int        `json:"losses" minimum:"1" maximum:"100" doc:"Losing positions in a row."`
	RiskPct op.Decimal `json:"risk_pct" exclusiveMinimum:"0" maximum:"100" doc:"The most that an order may then lose at its stop, in percent of equity."`
}

// Limits are the settings of one version of a policy. Percentages are of equity, amounts are in the book's
// currency, and a nil amount is no limit. Lists are sorted, and hold nothing twice.
type Limits struct {
	MaxPositionPct, MaxSymbolPct, MaxExposurePct decimal.Decimal
	RequireStop                                  bool
	MaxOrdersPerDay                              int
	CoolingList                                  []string

	MaxTradeRiskPct, MaxOpenRiskPct decimal.Decimal
	MaxDailyLoss                    *decimal.Decimal
	// DayStartsAt is a time of day such as 17:00, in DayTimezone or, if that is blank, in the book's zone.
	DayStartsAt, DayTimezone string
	MaxLoss                  *decimal.Decimal
	MaxLossBasis             Basis
	// FloorStopsAtStart keeps a trailing floor from rising above the starting equity.
	FloorStopsAtStart bool

	MaxOrderValue, ApprovalValue *decimal.Decimal
	// An empty AllowedSymbols or AllowedStrategies allows any.
	AllowedSymbols, AllowedStrategies []string
	MaxOrdersPerMinute                int
	PriceBandPct, AssumedStopPct      decimal.Decimal

	// BlockedHours are hours of the day, from 0 to 23, in the book's zone.
	BlockedHours       []int
	PauseAfterLosses   LossPause
	MaxSizeAfterLosses LossCap

	// HaltAfterDefied is how many defied orders halt an agent. Zero is never.
	HaltAfterDefied int
}

// Default is version 1 of every book's policy. It is not stored, and events leave out
// the later settings while they have these values, so it must never change.
func Default() Limits {
	whole := decimal.NewFromInt
	return Limits{
		MaxPositionPct: whole(10), MaxSymbolPct: whole(25), MaxExposurePct: whole(100), RequireStop: true, MaxOrdersPerDay: 5,
		MaxTradeRiskPct: whole(2), MaxOpenRiskPct: whole(6), DayStartsAt: "00:00", MaxLossBasis: Static,
		MaxOrdersPerMinute: 20, PriceBandPct: whole(10), AssumedStopPct: whole(10),
	}
}

const clockLayout = "15:04"

// Day returns the bounds of the trading day that holds the instant. A change of the clocks makes one longer or shorter than 24 hours.
func (l Limits) Day(book op.Book, at time.Time) (start, end time.Time) {
	zone := book.Zone
	if named, err := op.LoadZone(l.DayTimezone); err == nil {
		zone = named
	}
	clock, _ := time.Parse(clockLayout, l.DayStartsAt) // it was checked when it was set
	year, month, day := at.In(zone).Date()
	startOf := func(day int) time.Time {
		return op.InZone(time.Date(year, month, day, clock.Hour(), clock.Minute(), 0, 0, time.UTC), zone).UTC()
	}
	if at.Before(startOf(day)) {
		day--
	}
	return startOf(day), startOf(day + 1)
}
