package console

import (
	"fmt"
	"math"
	"slices"

	"github.com/ballast-desk/ballast/console/chart"
	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/report"
)

// mostKellyRows keeps a book of many symbols from burying the rest of the page.
const mostKellyRows = 10

func showBehaviour(v *visit) error {
	behavior, err := submit(v, report.GetBehavior)
	if err != nil {
		return err
	}
	habits, err := submit(v, memory.GetBehavioralAnalysis)
	if err != nil {
		return err
	}
	return v.render("Behaviour", behaviourPage(v.reportOf(behavior.Coverage), behavior, withKelly(habits.Behaviors)))
}

// withKelly keeps those that have a Kelly fraction, the most traded first.
func withKelly(habits []memory.Behavior) []memory.Behavior {
	habits = slices.DeleteFunc(habits, func(b memory.Behavior) bool { return b.KellyFractionSuggested == nil })
	slices.SortStableFunc(habits, func(a, b memory.Behavior) int { return b.KellySampleSize - a.KellySampleSize })
	return habits
}

// topicSections are the ids of the sections that show the figures behind each kind of finding.
var topicSections = map[report.Topic]string{
	report.HoldTimes: "holds", report.ResultsAfterLosses: "streaks", report.SizeAfterLosses: "streaks",
	report.HourOfDay: "timing", report.DayOfWeek: "timing", report.AdverseExcursion: "excursion",
	report.Calibration: "confidence", report.Foresight: "confidence",
}

func streakLabel(row report.AfterLosses, last bool) string {
	switch {
	case row.LossesBefore == 0:
		return "No loss"
	case last:
		return format.Count(row.LossesBefore) + " or more"
	default:
		return format.Plural(row.LossesBefore, "loss", "losses")
	}
}

func timesUsual(ratio float64) string { return twoPlaces(ratio) + "×" }

func (r reportView) hoursChart(timing report.Timing) chart.Bars {
	return r.averagesChart("By hour", "Hour "+string(timing.Basis)+" ("+r.Timezone+")", timing.Hours, func(hour int) string { return fmt.Sprintf("%02d", hour) })
}

func (r reportView) weekdaysChart(timing report.Timing) chart.Bars {
	return r.averagesChart("By weekday", "Day "+string(timing.Basis)+" ("+r.Timezone+")", timing.Weekdays, func(day int) string { return weekdayNames[day] })
}

func (r reportView) averagesChart(title, across string, groups []report.Totals, label func(int) string) chart.Bars {
	bars, trades := chart.Bars{X: across, Y: chart.Money(r.inCurrency("Average P&L")), Signed: true, Notes: "Trades"}, 0
	for i, group := range groups {
		bar := chart.Bar{Label: label(i), Value: math.NaN(), Note: format.Count(group.TradeCount)}
		if group.AvgPnL != nil {
			bar.Value = group.AvgPnL.InexactFloat64()
		}
		bars.Bars, trades = append(bars.Bars, bar), trades+group.TradeCount
	}
	bars.Title = title + ", of " + tradeCount(trades)
	return bars
}
