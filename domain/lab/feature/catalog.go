package feature

import (
	"fmt"

	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/lab/indicator"
)

// The fields that other code names.
const (
	Price            = "price"
	Symbol           = "symbol"
	HourUTC          = "hour_utc"
	DayOfWeek        = "day_of_week"
	Session          = "session"
	Regime           = "regime"
	VolatilityRegime = "volatility_regime"
	ATR              = "atr_h1"
	DailyATR         = "atr_d1"
	Trend12Pct       = "trend_12h_pct"

	atrPercentile = "atr_percentile"
)

// The customary settings of the indicators.
const wilderPeriod, bandPeriod, bandDeviations = 14, 20, 2

var catalog = []*Field{
	{Name: Price, Unit: Level, Doc: "The bar's close.", compute: func(t *Table) []float64 { return t.series.Close }},
	{Name: Symbol, Unit: Name, Doc: "The series' symbol."},
	{Name: "timestamp", Unit: Instant, Doc: "When the bar opened.", compute: timestamps},
	{Name: HourUTC, Unit: Calendar, Last: 23, Doc: "The hour in which the bar opened.", compute: hours},
	{Name: DayOfWeek, Unit: Calendar, Last: 6, Doc: "The UTC day on which the bar opened: Monday is 0.", compute: weekdays},
	{
		Name: Session, Unit: Choice, Choices: []string{"asia", "london", "overlap", "newyork"}, compute: sessions,
		Doc: "By hour_utc: asia 21-6, london 7-12, overlap 13-15, newyork 16-20.",
	},
	{
		Name: Regime, Unit: Choice, Choices: []string{"ranging", "volatile", "trending_up", "trending_down"}, compute: regimes,
		Doc: "The character of the latest 20 bars.",
	},
	{
		Name: VolatilityRegime, Unit: Choice, Choices: []string{"low", "normal", "high", "extreme"}, compute: volatilityRegimes,
		Doc: "By atr_percentile: low up to 25, normal up to 75, high up to 95, then extreme.",
	},

	{Name: ATR, Unit: Distance, Doc: "The 14-bar average true range, whatever the timeframe.", compute: ownATR},
	{
		Name: "atr_h4", Unit: Distance, coarsest: bars.FourHours, compute: resampledATR(bars.FourHours),
		Doc: "The ATR of finished four-hour periods.",
	},
	{Name: DailyATR, Unit: Distance, coarsest: bars.Day, Doc: "The ATR of finished UTC days.", compute: resampledATR(bars.Day)},
	{Name: "atr_ratio_h1_d1", Unit: Ratio, coarsest: bars.Day, Doc: "atr_h1 over atr_d1.", compute: quotient(ATR, DailyATR, 1)},
	{Name: "atr_pct", Unit: Percent, Doc: "atr_h1 as a percent of the close.", compute: quotient(ATR, Price, 100)},
	{Name: atrPercentile, Unit: Score, Doc: "Where atr_h1 stands among the latest 60 bars' ranges.", compute: atrPercentiles},

	{Name: "trend_12h", Unit: Distance, Doc: "The close minus the close 12 bars earlier.", compute: change(12)},
	{Name: "trend_24h", Unit: Distance, Doc: "The close minus the close 24 bars earlier.", compute: change(24)},
	{Name: Trend12Pct, Unit: Percent, Doc: "The percent change of the close over 12 bars.", compute: percentChange(12)},
	{Name: "trend_24h_pct", Unit: Percent, Doc: "The percent change of the close over 24 bars.", compute: percentChange(24)},
	{Name: "change_pct", Unit: Percent, Doc: "The percent change of the close over one bar.", compute: percentChange(1)},

	rsi(2), rsi(wilderPeriod),
	{Name: "adx_14", Unit: Score, Doc: "The 14-bar average directional index.", compute: adx},
	sma(20), sma(50), sma(200), ema(12), ema(20), ema(26), ema(50), ema(200),
	{Name: "bb_upper", Unit: Level, Doc: "sma_20 plus two deviations.", compute: func(t *Table) []float64 { return t.bands().Upper }},
	{Name: "bb_middle", Unit: Level, Doc: "The same as sma_20.", compute: func(t *Table) []float64 { return t.bands().Middle }},
	{Name: "bb_lower", Unit: Level, Doc: "sma_20 minus two deviations.", compute: func(t *Table) []float64 { return t.bands().Lower }},
	{Name: "bb_percent_b", Unit: Ratio, Doc: "The close's place in the bands: 0 at the lower, 1 at the upper.", compute: bandPlaces},
	{Name: "bb_width_pct", Unit: Percent, Doc: "The bands' width as a percent of their middle.", compute: bandWidths},

	{Name: "volume", Unit: Volume, Doc: "The bar's volume.", compute: func(t *Table) []float64 { return t.series.Volume }},
	{Name: "volume_ratio", Unit: Ratio, Doc: "The volume over its 20-bar mean.", compute: volumeRatios},
}

func rsi(period int) *Field {
	return ofCloses("rsi", Score, "relative strength index", period, indicator.RSI)
}

func sma(period int) *Field {
	return ofCloses("sma", Level, "simple moving average", period, indicator.SMA)
}

func ema(period int) *Field {
	return ofCloses("ema", Level, "exponential moving average", period, indicator.EMA)
}

func ofCloses(prefix string, unit Unit, title string, period int, compute func([]float64, int) []float64) *Field {
	return &Field{
		Name: fmt.Sprintf("%s_%d", prefix, period), Unit: unit, Doc: fmt.Sprintf("The %d-bar %s.", period, title),
		compute: func(t *Table) []float64 { return compute(t.series.Close, period) },
	}
}
