package chart

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/a-h/templ"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func labels(ticks []tick) string {
	var all []string
	for _, tick := range ticks {
		all = append(all, tick.label)
	}
	return strings.Join(all, "|")
}

func render(t *testing.T, chart templ.Component) string {
	t.Helper()
	var page strings.Builder
	require.NoError(t, chart.Render(t.Context(), &page))
	return page.String()
}

func TestAnUprightAxisEnclosesItsValuesInRoundSteps(t *testing.T) {
	for want, c := range map[string]struct {
		axis   Axis
		values span
	}{
		"9,500|10,000|10,500|11,000|11,500": {Money("USD"), span{9800, 11200}},
		"-15%|-10%|-5%|0%":                  {Percent("Drawdown"), span{-0.13, 0}},
		"1.0850|1.0855|1.0860|1.0865":       {Price("Price"), span{1.0851, 1.0863}},
		"0|1|2":                             {Number("Trades", 0), span{0, 2}},
		"0|0.5m|1.0m|1.5m":                  {Money("JPY"), span{0, 1.4e6}},
		"99.0|99.5|100.0|100.5|101.0":       {Money("USD"), span{100, 100}},
	} {
		_, ticks := c.axis.upright(c.values)
		assert.Equal(t, want, labels(ticks))
	}
}

func TestTimeTicksFallOnTheZonesOwnCalendar(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	start := time.Date(2026, 3, 28, 20, 0, 0, 0, time.UTC)
	for want, end := range map[string]time.Time{
		"21:00|29 Mar|03:00|06:00|09:00":      start.Add(12 * time.Hour), // the clocks go forward that night
		"29 Mar|30 Mar|31 Mar|1 Apr":          start.AddDate(0, 0, 4),
		"Apr 2026|Jul 2026|Oct 2026|Jan 2027": start.AddDate(1, 0, 0).AddDate(0, 0, 1),
		"2028|2030|2032|2034":                 start.AddDate(8, 0, 0),
	} {
		assert.Equal(t, want, labels(Time(berlin).level(span{At(start), At(end)})))
	}
}

func TestALongSeriesIsBoundedAndKeepsItsExtremes(t *testing.T) {
	points := make([]Point, 100_000)
	for i := range points {
		points[i] = Point{X: float64(i), Y: math.Sin(float64(i))}
	}
	points[31_337].Y, points[77_777].Y = -50, 50

	kept := thin(points, span{0, 99_999})
	assert.Subset(t, kept, []Point{points[0], points[31_337], points[77_777], points[99_999]})
	page := render(t, Lines{Title: "Equity", X: Number("Trade", 0), Y: Money("USD"), Series: []Series{{Name: "Equity", Points: points}}})
	assert.Less(t, len(page), 64<<10)
	assert.Contains(t, page, "<td>99,999</td>")
}

func TestValuesOnHoverAreNeverInterpolated(t *testing.T) {
	f := Lines{X: Number("Trade", 0), Y: Number("R", 1), Series: []Series{
		{Name: "a", Points: []Point{{1, 1}, {2, 2}, {3, math.NaN()}, {4, 4}}},
		{Name: "held", Shape: Step, Points: []Point{{2, 20}, {5, 50}}},
		{Name: "joined", Points: []Point{{2, 20}, {5, 50}}},
	}}.layOut()
	var readouts []string
	for _, p := range f.probes {
		readouts = append(readouts, f.readout(p))
	}
	assert.Equal(t, []string{"1 · a 1.0 · held — · joined —", "2 · a 2.0 · held 20.0 · joined 20.0", "4 · a 4.0 · held 20.0 · joined —"}, readouts)
}

func TestBarsGrowFromZeroAndShowTheirLabelsAsText(t *testing.T) {
	page := render(t, Bars{Title: "P&L", X: "Strategy", Y: Money("USD"), Signed: true, Bars: []Bar{
		{Label: "<b>up", Value: 30}, {Label: "down", Value: -10}, {Label: "none", Value: math.NaN()},
	}})
	assert.Contains(t, page, `class="solid good" d="M116.7 0H216.7V750H116.7Z"`)
	assert.Contains(t, page, `class="solid bad" d="M450 1000H550V750H450Z"`)
	assert.NotContains(t, page, "<b>")
	assert.NotContains(t, page, "NaN")
}

func TestMergedCandlesSpanThoseThatTheyReplace(t *testing.T) {
	candles := make([]Candle, 2*mostCandles)
	for i := range candles {
		price := float64(100 + i)
		candles[i] = Candle{Time: time.Unix(int64(i)*3600, 0), Open: price, High: price + 2, Low: price - 1, Close: price + 1}
	}
	f := Candles{Zone: time.UTC, Candles: candles}.layOut()
	require.Len(t, f.probes, mostCandles)
	assert.Equal(t, "1 Jan 1970, 00:00 · Open 100 · High 103 · Low 99 · Close 102", f.readout(f.probes[0]))
}

func TestAChartWithNoDataSaysSo(t *testing.T) {
	for _, empty := range []templ.Component{Lines{Series: []Series{{}}}, Bars{}, Candles{Zone: time.UTC}} {
		assert.Contains(t, render(t, empty), "Nothing to draw yet")
	}
}
