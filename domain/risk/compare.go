package risk

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
)

// Change is how one setting differs between two versions. One that is not set is blank.
type Change struct {
	Field   string `json:"field"`
	From    string `json:"from"`
	To      string `json:"to"`
	Loosens bool   `json:"loosens"`
}

// ChangesFrom lists how the limits differ from earlier ones. A change loosens if some order could pass because of it.
func (l Limits) ChangesFrom(old Limits) []Change {
	bases := []Basis{Static, TrailingDayEnd, Trailing}
	pause, oldPause := l.PauseAfterLosses, old.PauseAfterLosses
	size, oldSize := l.MaxSizeAfterLosses, old.MaxSizeAfterLosses
	all := []Change{
		ceiling("max_position_pct", &old.MaxPositionPct, &l.MaxPositionPct),
		ceiling("max_symbol_pct", &old.MaxSymbolPct, &l.MaxSymbolPct),
		ceiling("max_exposure_pct", &old.MaxExposurePct, &l.MaxExposurePct),
		changed("require_stop", old.RequireStop, l.RequireStop, !l.RequireStop),
		changed("max_orders_per_day", old.MaxOrdersPerDay, l.MaxOrdersPerDay, l.MaxOrdersPerDay > old.MaxOrdersPerDay),
		changed("cooling_list", listed(old.CoolingList), listed(l.CoolingList), !within(old.CoolingList, l.CoolingList)),
		ceiling("max_trade_risk_pct", &old.MaxTradeRiskPct, &l.MaxTradeRiskPct),
		ceiling("max_open_risk_pct", &old.MaxOpenRiskPct, &l.MaxOpenRiskPct),
		ceiling("max_daily_loss", old.MaxDailyLoss, l.MaxDailyLoss),
		// Moving the day's start in either direction can begin a new day at once.
		changed("day_starts_at", old.DayStartsAt, l.DayStartsAt, true),
		changed("day_timezone", old.DayTimezone, l.DayTimezone, true),
		ceiling("max_loss", old.MaxLoss, l.MaxLoss),
		changed("max_loss_basis", old.MaxLossBasis, l.MaxLossBasis, slices.Index(bases, l.MaxLossBasis) < slices.Index(bases, old.MaxLossBasis)),
		changed("floor_stops_at_start", old.FloorStopsAtStart, l.FloorStopsAtStart, l.FloorStopsAtStart),
		ceiling("max_order_value", old.MaxOrderValue, l.MaxOrderValue),
		ceiling("approval_value", old.ApprovalValue, l.ApprovalValue),
		allowList("allowed_symbols", old.AllowedSymbols, l.AllowedSymbols),
		allowList("allowed_strategies", old.AllowedStrategies, l.AllowedStrategies),
		changed("max_orders_per_minute", old.MaxOrdersPerMinute, l.MaxOrdersPerMinute, l.MaxOrdersPerMinute > old.MaxOrdersPerMinute),
		ceiling("price_band_pct", &old.PriceBandPct, &l.PriceBandPct),
		changed("assumed_stop_pct", old.AssumedStopPct, l.AssumedStopPct, l.AssumedStopPct.LessThan(old.AssumedStopPct)),
		changed("blocked_hours", listed(old.BlockedHours), listed(l.BlockedHours), !within(old.BlockedHours, l.BlockedHours)),
		changed("pause_after_losses", oldPause, pause, oldPause.Losses > 0 && (pause.Losses > oldPause.Losses || pause.Minutes < oldPause.Minutes)),
		changed("max_size_after_losses", oldSize, size,
			oldSize.Losses > 0 && (size.Losses == 0 || size.Losses > oldSize.Losses || size.RiskPct.GreaterThan(oldSize.RiskPct.Decimal))),
		ceiling("halt_after_defied", countOrNone(old.HaltAfterDefied), countOrNone(l.HaltAfterDefied)),
	}
	return slices.DeleteFunc(all, func(c Change) bool { return c.From == c.To })
}

func changed[T any](field string, from, to T, loosens bool) Change {
	return Change{field, fmt.Sprint(from), fmt.Sprint(to), loosens}
}

func ceiling(field string, from, to *decimal.Decimal) Change {
	text := func(amount *decimal.Decimal) string {
		if amount == nil {
			return ""
		}
		return amount.String()
	}
	return Change{field, text(from), text(to), from != nil && (to == nil || to.GreaterThan(*from))}
}

func countOrNone(count int) *decimal.Decimal {
	return unless(count == 0, decimal.NewFromInt(int64(count)))
}

func allowList(field string, from, to []string) Change {
	return changed(field, listed(from), listed(to), len(from) > 0 && (len(to) == 0 || !within(to, from)))
}

func within[T comparable](part, whole []T) bool {
	return !slices.ContainsFunc(part, func(item T) bool { return !slices.Contains(whole, item) })
}

// listed quotes an item with a comma in it, so that two lists never read alike.
func listed[T any](items []T) string {
	texts := make([]string, len(items))
	for i, item := range items {
		if texts[i] = fmt.Sprint(item); strings.ContainsAny(texts[i], `,"`) {
			texts[i] = strconv.Quote(texts[i])
		}
	}
	return strings.Join(texts, ", ")
}

// String is blank for no rule.
func (p LossPause) String() string {
	if p.Losses == 0 {
		return ""
	}
	return fmt.Sprintf("%d min after %s", p.Minutes, losses(p.Losses))
}

// String is blank for no rule.
func (c LossCap) String() string {
	if c.Losses == 0 {
		return ""
	}
	return fmt.Sprintf("%s%% after %s", c.RiskPct, losses(c.Losses))
}

func losses(count int) string {
	if count == 1 {
		return "a loss"
	}
	return fmt.Sprintf("%d losses in a row", count)
}
