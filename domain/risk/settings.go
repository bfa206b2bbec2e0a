package risk

import (
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/op"
)

// LimitChanges are the settings to change. One that is left out stays as it is.
type LimitChanges struct {
	MaxPositionPct  *op.Decimal `json:"max_position_pct,omitempty" minimum:"0" maximum:"100000" doc:"The most that one order may open, in percent of equity."`
	MaxSymbolPct    *op.Decimal `json:"max_symbol_pct,omitempty" minimum:"0" maximum:"100000" doc:"The most in one symbol, in percent of equity."`
	MaxExposurePct  *op.Decimal `json:"max_exposure_pct,omitempty" minimum:"0" maximum:"100000" doc:"The most in all positions, long plus short, in percent of equity."`
	RequireStop     *bool       `json:"require_stop,omitempty"`
	MaxOrdersPerDay *int        `json:"max_orders_per_day,omitempty" minimum:"0" maximum:"100000" doc:"Orders in the trading day."`
	CoolingList     *[]string   `json:"cooling_list,omitempty" maxItems:"200" maxLength:"64" doc:"The whole list of symbols in which nothing may be opened; [] empties it."`

	MaxTradeRiskPct   *op.Decimal `json:"max_trade_risk_pct,omitempty" minimum:"0" maximum:"1000" doc:"An order's loss at its stop, in percent of equity, at full size."`
	MaxOpenRiskPct    *op.Decimal `json:"max_open_risk_pct,omitempty" minimum:"0" maximum:"1000" doc:"The same for all positions and reserved orders together."`
	MaxDailyLoss      *op.Decimal `json:"max_daily_loss,omitempty" exclusiveMinimum:"0" doc:"An amount below realised equity at the day's start."`
	DayStartsAt       string      `json:"day_starts_at,omitempty" maxLength:"5" doc:"Such as 17:00."`
	DayTimezone       string      `json:"day_timezone,omitempty" maxLength:"64" doc:"Such as America/Chicago."`
	MaxLoss           *op.Decimal `json:"max_loss,omitempty" exclusiveMinimum:"0" doc:"An amount below the start, the best day's end or the best equity."`
	MaxLossBasis      Basis       `json:"max_loss_basis,omitempty" enum:"static,trailing_day_end,trailing"`
	FloorStopsAtStart *bool       `json:"floor_stops_at_start,omitempty" doc:"A trailing floor rises no higher than the starting equity."`

	MaxOrderValue      *op.Decimal `json:"max_order_value,omitempty" minimum:"0"`
	ApprovalValue      *op.Decimal `json:"approval_value,omitempty" minimum:"0" doc:"An order that opens more than this waits for a person."`
	AllowedSymbols     *[]string   `json:"allowed_symbols,omitempty" maxItems:"1000" maxLength:"64" doc:"[] allows any."`
	AllowedStrategies  *[]string   `json:"allowed_strategies,omitempty" maxItems:"200" doc:"[] allows any."`
	MaxOrdersPerMinute *int        `json:"max_orders_per_minute,omitempty" minimum:"0" maximum:"100000" doc:"For each agent."`
	PriceBandPct       *op.Decimal `json:"price_band_pct,omitempty" minimum:"0" maximum:"1000" doc:"How far an order's price may be from a fresh mark."`
	AssumedStopPct     *op.Decimal `json:"assumed_stop_pct,omitempty" exclusiveMinimum:"0" maximum:"100" doc:"The move that stands in for a missing stop."`

	BlockedHours       *[]int     `json:"blocked_hours,omitempty" maxItems:"24" minimum:"0" maximum:"23" doc:"Hours, in the book's zone, in which nothing may be opened."`
	PauseAfterLosses   *LossPause `json:"pause_after_losses,omitempty"`
	MaxSizeAfterLosses *LossCap   `json:"max_size_after_losses,omitempty"`
	HaltAfterDefied    *int       `json:"halt_after_defied,omitempty" minimum:"1" maximum:"1000" doc:"Halt an agent once it has defied this many orders."`

	Unset []string `json:"unset,omitempty" enum:"max_daily_loss,day_timezone,max_loss,max_order_value,approval_value,pause_after_losses,max_size_after_losses,halt_after_defied" doc:"Settings to remove."`
}

// ApplyTo returns the limits with the changes made.
func (c LimitChanges) ApplyTo(l Limits) (Limits, error) {
	replace(&l.MaxPositionPct, c.MaxPositionPct.Optional())
	replace(&l.MaxSymbolPct, c.MaxSymbolPct.Optional())
	replace(&l.MaxExposurePct, c.MaxExposurePct.Optional())
	replace(&l.RequireStop, c.RequireStop)
	replace(&l.MaxOrdersPerDay, c.MaxOrdersPerDay)
	replace(&l.MaxTradeRiskPct, c.MaxTradeRiskPct.Optional())
	replace(&l.MaxOpenRiskPct, c.MaxOpenRiskPct.Optional())
	replace(&l.FloorStopsAtStart, c.FloorStopsAtStart)
	replace(&l.MaxOrdersPerMinute, c.MaxOrdersPerMinute)
	replace(&l.PriceBandPct, c.PriceBandPct.Optional())
	replace(&l.AssumedStopPct, c.AssumedStopPct.Optional())
	if c.MaxLossBasis != "" {
		l.MaxLossBasis = c.MaxLossBasis
	}
	if c.BlockedHours != nil {
		l.BlockedHours = distinct(*c.BlockedHours)
	}
	for _, err := range []error{
		c.applyDay(&l),
		replaceSymbols(&l.CoolingList, "cooling_list", c.CoolingList),
		replaceSymbols(&l.AllowedSymbols, "allowed_symbols", c.AllowedSymbols),
		c.applyStrategies(&l),
		setOrUnset(&l.MaxDailyLoss, "max_daily_loss", amount(c.MaxDailyLoss), c.Unset),
		setOrUnset(&l.MaxLoss, "max_loss", amount(c.MaxLoss), c.Unset),
		setOrUnset(&l.MaxOrderValue, "max_order_value", amount(c.MaxOrderValue), c.Unset),
		setOrUnset(&l.ApprovalValue, "approval_value", amount(c.ApprovalValue), c.Unset),
		setOrUnset(&l.DayTimezone, "day_timezone", op.OrNull(c.DayTimezone), c.Unset),
		setOrUnset(&l.PauseAfterLosses, "pause_after_losses", c.PauseAfterLosses, c.Unset),
		setOrUnset(&l.MaxSizeAfterLosses, "max_size_after_losses", c.MaxSizeAfterLosses, c.Unset),
		setOrUnset(&l.HaltAfterDefied, "halt_after_defied", c.HaltAfterDefied, c.Unset),
	} {
		if err != nil {
			return Limits{}, err
		}
	}
	return l, nil
}

func (c LimitChanges) applyDay(l *Limits) error {
	if _, err := op.LoadZone(c.DayTimezone); err != nil && c.DayTimezone != "" {
		return op.Invalid("day_timezone", "must be an IANA time zone, such as America/Chicago; got %q", c.DayTimezone)
	}
	if c.DayStartsAt == "" {
		return nil
	}
	clock, err := time.Parse(clockLayout, c.DayStartsAt)
	if err != nil {
		return op.Invalid("day_starts_at", "must be a time of day from 00:00 to 23:59; got %q", c.DayStartsAt)
	}
	l.DayStartsAt = clock.Format(clockLayout)
	return nil
}

func replace[T any](target, value *T) {
	if value != nil {
		*target = *value
	}
}

// amount is the new value of an optional amount, or nil if none was sent.
func amount(sent *op.Decimal) **decimal.Decimal {
	if sent == nil {
		return nil
	}
	return new(sent.Optional())
}

func setOrUnset[T any](target *T, field string, value *T, unset []string) error {
	if slices.Contains(unset, field) {
		if value != nil {
			return op.Invalid(field, "is both given and named in unset: send only one")
		}
		value = new(T)
	}
	replace(target, value)
	return nil
}

func replaceSymbols(target *[]string, field string, sent *[]string) error {
	if sent == nil {
		return nil
	}
	var symbols []string
	for _, text := range *sent {
		symbol, ok := instrument.Spoken(text)
		if !ok {
			return op.Invalid(field, "must be a ticker with no spaces, such as BTC or BRK.B; got %q", text)
		}
		symbols = append(symbols, symbol)
	}
	*target = distinct(symbols)
	return nil
}

// applyStrategies refuses a blank name, since dropping it could leave an empty list, which allows any.
func (c LimitChanges) applyStrategies(l *Limits) error {
	if c.AllowedStrategies == nil {
		return nil
	}
	var names []string
	for _, name := range *c.AllowedStrategies {
		if name = strings.TrimSpace(name); name == "" {
			return op.Invalid("allowed_strategies", "must hold no blank name: send [] to allow any")
		}
		names = append(names, name)
	}
	l.AllowedStrategies = distinct(names)
	return nil
}

func distinct[T int | string](items []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(items)))
}

// Settings are a policy's limits as the API shows them.
type Settings struct {
	MaxPositionPct  op.Decimal `json:"max_position_pct"`
	MaxSymbolPct    op.Decimal `json:"max_symbol_pct"`
	MaxExposurePct  op.Decimal `json:"max_exposure_pct"`
	RequireStop     bool       `json:"require_stop"`
	MaxOrdersPerDay int        `json:"max_orders_per_day"`
	CoolingList     []string   `json:"cooling_list"`

	MaxTradeRiskPct   op.Decimal  `json:"max_trade_risk_pct"`
	MaxOpenRiskPct    op.Decimal  `json:"max_open_risk_pct"`
	MaxDailyLoss      *op.Decimal `json:"max_daily_loss"`
	DayStartsAt       string      `json:"day_starts_at"`
	DayTimezone       *string     `json:"day_timezone" doc:"Null for the book's."`
	MaxLoss           *op.Decimal `json:"max_loss"`
	MaxLossBasis      Basis       `json:"max_loss_basis" enum:"static,trailing_day_end,trailing"`
	FloorStopsAtStart bool        `json:"floor_stops_at_start"`

	MaxOrderValue      *op.Decimal `json:"max_order_value"`
	ApprovalValue      *op.Decimal `json:"approval_value"`
	AllowedSymbols     []string    `json:"allowed_symbols" doc:"Empty for any."`
	AllowedStrategies  []string    `json:"allowed_strategies" doc:"Empty for any."`
	MaxOrdersPerMinute int         `json:"max_orders_per_minute"`
	PriceBandPct       op.Decimal  `json:"price_band_pct"`
	AssumedStopPct     op.Decimal  `json:"assumed_stop_pct"`

	BlockedHours       []int      `json:"blocked_hours"`
	PauseAfterLosses   *LossPause `json:"pause_after_losses"`
	MaxSizeAfterLosses *LossCap   `json:"max_size_after_losses"`
	HaltAfterDefied    *int       `json:"halt_after_defied"`
}

func (l Limits) settings() Settings {
	s := Settings{
		MaxPositionPct: op.Dec(l.MaxPositionPct), MaxSymbolPct: op.Dec(l.MaxSymbolPct), MaxExposurePct: op.Dec(l.MaxExposurePct),
		RequireStop: l.RequireStop, MaxOrdersPerDay: l.MaxOrdersPerDay, CoolingList: l.CoolingList,
		MaxTradeRiskPct: op.Dec(l.MaxTradeRiskPct), MaxOpenRiskPct: op.Dec(l.MaxOpenRiskPct), MaxDailyLoss: op.OptionalDec(l.MaxDailyLoss),
		DayStartsAt: l.DayStartsAt, DayTimezone: op.OrNull(l.DayTimezone),
		MaxLoss: op.OptionalDec(l.MaxLoss), MaxLossBasis: l.MaxLossBasis, FloorStopsAtStart: l.FloorStopsAtStart,
		MaxOrderValue: op.OptionalDec(l.MaxOrderValue), ApprovalValue: op.OptionalDec(l.ApprovalValue),
		AllowedSymbols: l.AllowedSymbols, AllowedStrategies: l.AllowedStrategies, MaxOrdersPerMinute: l.MaxOrdersPerMinute,
		PriceBandPct: op.Dec(l.PriceBandPct), AssumedStopPct: op.Dec(l.AssumedStopPct), BlockedHours: l.BlockedHours,
	}
	s.HaltAfterDefied = unless(l.HaltAfterDefied == 0, l.HaltAfterDefied)
	if l.PauseAfterLosses.Losses > 0 {
		s.PauseAfterLosses = &l.PauseAfterLosses
	}
	if l.MaxSizeAfterLosses.Losses > 0 {
		s.MaxSizeAfterLosses = &l.MaxSizeAfterLosses
	}
	return s
}
