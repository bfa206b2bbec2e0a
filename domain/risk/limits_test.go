package risk_test

import (
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
)

func apply(t *testing.T, limits risk.Limits, members string) (risk.Limits, error) {
	args, err := op.ParseArgs([]byte("{" + members + "}"))
	require.NoError(t, err)
	changes, err := op.Bind[risk.LimitChanges](args)
	if err == nil {
		err = op.Validate(&changes)
	}
	if err != nil {
		return limits, err
	}
	return changes.ApplyTo(limits)
}

func mustApply(t *testing.T, limits risk.Limits, members string) risk.Limits {
	changed, err := apply(t, limits, members)
	require.NoError(t, err, members)
	return changed
}

const tight = `"max_position_pct":9,"max_symbol_pct":24,"max_exposure_pct":99,"require_stop":true,"max_orders_per_day":4,"cooling_list":["BTC"],
	"max_trade_risk_pct":1,"max_open_risk_pct":5,"max_daily_loss":500,"max_loss":900,"max_loss_basis":"trailing","floor_stops_at_start":false,
	"max_order_value":5000,"approval_value":0,"allowed_symbols":["ETH","SOL"],"allowed_strategies":["a, b"],"max_orders_per_minute":19,"price_band_pct":9,
	"assumed_stop_pct":11,"blocked_hours":[0,15],"pause_after_losses":{"losses":3,"minutes":60},"max_size_after_losses":{"losses":2,"risk_pct":0.5},"halt_after_defied":3`

func TestEverySettingKnowsWhichWayLoosensIt(t *testing.T) {
	loose := mustApply(t, risk.Default(), `"require_stop":false,"floor_stops_at_start":true`)
	strict := mustApply(t, loose, tight)
	assert.Empty(t, strict.ChangesFrom(strict))
	require.Len(t, strict.ChangesFrom(loose), reflect.TypeFor[risk.Limits]().NumField()-2, "all but the day's start and zone")
	for i, change := range strict.ChangesFrom(loose) {
		assert.False(t, change.Loosens, change.Field)
		assert.True(t, loose.ChangesFrom(strict)[i].Loosens, change.Field)
	}
	for _, looser := range []string{
		`"halt_after_defied":4`, `"day_starts_at":"9:30"`, `"day_timezone":"Asia/Tokyo"`, `"max_daily_loss":501`, `"unset":["approval_value"]`, `"max_loss_basis":"trailing_day_end"`,
		`"allowed_symbols":["ETH","DOGE"]`, `"allowed_strategies":["a","b"]`, `"blocked_hours":[1,15]`, `"unset":["pause_after_losses"]`,
		`"pause_after_losses":{"losses":4,"minutes":600}`, `"pause_after_losses":{"losses":1,"minutes":59}`, `"max_size_after_losses":{"losses":1,"risk_pct":0.6}`,
	} {
		changes := mustApply(t, strict, looser).ChangesFrom(strict)
		require.Len(t, changes, 1, looser)
		assert.True(t, changes[0].Loosens, looser)
	}
}

func TestABadSettingIsRefusedByName(t *testing.T) {
	for field, members := range map[string]string{
		"day_starts_at": `"day_starts_at":"24:00"`, "day_timezone": `"day_timezone":"Local"`, "max_daily_loss": `"max_daily_loss":0`,
		"max_loss": `"max_loss":5,"unset":["max_loss"]`, "blocked_hours[0]": `"blocked_hours":[24]`, "allowed_symbols": `"allowed_symbols":["not a ticker"]`,
		"pause_after_losses.minutes": `"pause_after_losses":{"losses":2}`, "allowed_strategies": `"allowed_strategies":[" "]`,
	} {
		_, err := apply(t, risk.Default(), members)
		require.Error(t, err, members)
		assert.Equal(t, field, op.AsError(err).Field)
	}
}

func TestATradingDayFollowsItsZonesClocks(t *testing.T) {
	limits := mustApply(t, risk.Default(), `"day_starts_at":"17:00","day_timezone":"America/Chicago"`)
	for at, want := range map[string][2]string{
		"2026-03-07T22:59:59Z": {"2026-03-06T23:00:00Z", "2026-03-07T23:00:00Z"},
		"2026-03-07T23:00:00Z": {"2026-03-07T23:00:00Z", "2026-03-08T22:00:00Z"}, // the clocks go forward
		"2026-11-01T22:30:00Z": {"2026-10-31T22:00:00Z", "2026-11-01T23:00:00Z"}, // and back
	} {
		instant, err := time.Parse(time.RFC3339, at)
		require.NoError(t, err)
		start, end := limits.Day(op.Book{Zone: time.UTC}, instant)
		assert.Equal(t, want, [2]string{start.Format(time.RFC3339), end.Format(time.RFC3339)}, at)
	}
}

func TestEveryPresetIsAValidChange(t *testing.T) {
	byName := map[string]risk.Limits{}
	for _, preset := range risk.Presets(op.Book{StartingEquity: dec("50000")}) {
		require.NoError(t, op.Validate(&preset.Settings), preset.Name)
		limits, err := preset.Settings.ApplyTo(risk.Default())
		require.NoError(t, err)
		byName[preset.Name] = limits
	}
	assert.Equal(t, "2500", byName["daily_and_static_loss"].MaxDailyLoss.String())
	assert.Equal(t, "2000", byName["trailing_day_end_loss"].MaxLoss.String())
}
