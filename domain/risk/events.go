package risk

import "github.com/shopspring/decimal"

// The types of event, whose subject is the book. They, and the JSON of the values below, are a released format that a golden file pins.
const (
	PolicySet      = "policy.changed"
	PolicyRejected = "policy.change_rejected"
)

// policyValue holds the limits that were asked for, and the version in force afterwards.
type policyValue struct {
	Version             int         `json:"version"`
	Limits              LimitsValue `json:"limits"`
	Loosens             []string    `json:"loosens"`
	Reason              string      `json:"reason"`
	DemoCooldownSeconds int         `json:"demo_cooldown_seconds,omitempty"`
}

// LimitsValue is a policy's limits in an event. After the first six, a setting that has its [Default] is left out.
// An amount takes omitempty, because omitzero asks the decimal itself, and would also leave out a limit of 0.
type LimitsValue struct {
	MaxPositionPct  decimal.Decimal `json:"max_position_pct"`
	MaxSymbolPct    decimal.Decimal `json:"max_symbol_pct"`
	MaxExposurePct  decimal.Decimal `json:"max_exposure_pct"`
	RequireStop     bool            `json:"require_stop"`
	MaxOrdersPerDay int             `json:"max_orders_per_day"`
	CoolingList     []string        `json:"cooling_list"`

	MaxTradeRiskPct    *decimal.Decimal `json:"max_trade_risk_pct,omitempty"`
	MaxOpenRiskPct     *decimal.Decimal `json:"max_open_risk_pct,omitempty"`
	MaxDailyLoss       *decimal.Decimal `json:"max_daily_loss,omitempty"`
	DayStartsAt        *string          `json:"day_starts_at,omitzero"`
	DayTimezone        string           `json:"day_timezone,omitzero"`
	MaxLoss            *decimal.Decimal `json:"max_loss,omitempty"`
	MaxLossBasis       *Basis           `json:"max_loss_basis,omitzero"`
	FloorStopsAtStart  bool             `json:"floor_stops_at_start,omitzero"`
	MaxOrderValue      *decimal.Decimal `json:"max_order_value,omitempty"`
	ApprovalValue      *decimal.Decimal `json:"approval_value,omitempty"`
	AllowedSymbols     []string         `json:"allowed_symbols,omitempty"`
	AllowedStrategies  []string         `json:"allowed_strategies,omitempty"`
	MaxOrdersPerMinute *int             `json:"max_orders_per_minute,omitzero"`
	PriceBandPct       *decimal.Decimal `json:"price_band_pct,omitempty"`
	AssumedStopPct     *decimal.Decimal `json:"assumed_stop_pct,omitempty"`
	BlockedHours       []int            `json:"blocked_hours,omitempty"`
	PauseAfterLosses   lossRuleValue    `json:"pause_after_losses,omitzero"`
	MaxSizeAfterLosses lossRuleValue    `json:"max_size_after_losses,omitzero"`
	HaltAfterDefied    int              `json:"halt_after_defied,omitzero"`
}

type lossRuleValue struct {
	Losses  int              `json:"losses"`
	Minutes int              `json:"minutes,omitzero"`
	RiskPct *decimal.Decimal `json:"risk_pct,omitempty"`
}

// EventValue is the limits as an event holds them.
func (l Limits) EventValue() LimitsValue {
	usual := Default()
	percent := func(value, usual decimal.Decimal) *decimal.Decimal { return unless(value.Equal(usual), value) }
	return LimitsValue{
		MaxPositionPct: l.MaxPositionPct, MaxSymbolPct: l.MaxSymbolPct, MaxExposurePct: l.MaxExposurePct,
		RequireStop: l.RequireStop, MaxOrdersPerDay: l.MaxOrdersPerDay, CoolingList: append([]string{}, l.CoolingList...),
		MaxTradeRiskPct: percent(l.MaxTradeRiskPct, usual.MaxTradeRiskPct), MaxOpenRiskPct: percent(l.MaxOpenRiskPct, usual.MaxOpenRiskPct),
		MaxDailyLoss: l.MaxDailyLoss, DayStartsAt: unless(l.DayStartsAt == usual.DayStartsAt, l.DayStartsAt), DayTimezone: l.DayTimezone,
		MaxLoss: l.MaxLoss, MaxLossBasis: unless(l.MaxLossBasis == usual.MaxLossBasis, l.MaxLossBasis), FloorStopsAtStart: l.FloorStopsAtStart,
		MaxOrderValue: l.MaxOrderValue, ApprovalValue: l.ApprovalValue, AllowedSymbols: l.AllowedSymbols, AllowedStrategies: l.AllowedStrategies,
		MaxOrdersPerMinute: unless(l.MaxOrdersPerMinute == usual.MaxOrdersPerMinute, l.MaxOrdersPerMinute),
		PriceBandPct:       percent(l.PriceBandPct, usual.PriceBandPct), AssumedStopPct: percent(l.AssumedStopPct, usual.AssumedStopPct),
		BlockedHours:       l.BlockedHours,
		PauseAfterLosses:   lossRuleValue{Losses: l.PauseAfterLosses.Losses, Minutes: l.PauseAfterLosses.Minutes},
		MaxSizeAfterLosses: lossRuleValue{Losses: l.MaxSizeAfterLosses.Losses, RiskPct: percent(l.MaxSizeAfterLosses.RiskPct.Decimal, decimal.Zero)},
		HaltAfterDefied:    l.HaltAfterDefied,
	}
}

func unless[T any](absent bool, value T) *T {
	if absent {
		return nil
	}
	return &value
}
