package reports

import (
	"time"

	"github.com/a-h/templ"

	"github.com/ballast-desk/ballast/console/chart"
	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/domain/report"
)

// EquityCharts draws a book's equity, and then its drawdown. Put them in a stack, or in the class charts.
func EquityCharts(equity report.EquityReport, zone *time.Location) templ.Component {
	return templ.Join(
		chart.Lines{
			Title: "Equity", X: chart.Time(zone), Y: chart.Money(equity.Currency),
			Series: []chart.Series{{Name: "Equity", Shape: chart.Step, Points: equityPoints(equity.Curve)}},
		},
		chart.Lines{
			Title: "Drawdown", X: chart.Time(zone), Y: chart.Percent("Below the peak"), Short: true,
			Series: []chart.Series{{Name: "Drawdown", Shape: chart.Area, Tone: ui.Bad, Points: drawdownPoints(equity.Curve)}},
			Guides: []chart.Guide{limitGuide(equity.DrawdownLimit)},
		},
	)
}

func equityPoints(curve report.Curve) []chart.Point {
	return curvePoints(curve, func(p report.CurvePoint) float64 { return p.Equity.InexactFloat64() })
}

// drawdownPoints hang below zero.
func drawdownPoints(curve report.Curve) []chart.Point {
	return curvePoints(curve, func(p report.CurvePoint) float64 { return -p.DrawdownPct })
}

func curvePoints(curve report.Curve, value func(report.CurvePoint) float64) []chart.Point {
	points := make([]chart.Point, len(curve.Points))
	for i, p := range curve.Points {
		points[i] = chart.Point{X: chart.At(p.At), Y: value(p)}
	}
	return points
}

func limitGuide(limit float64) chart.Guide {
	return chart.Guide{Label: "Stops at " + format.Percent(limit), Y: -limit}
}
