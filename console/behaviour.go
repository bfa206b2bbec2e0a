package console

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/ballast-desk/ballast/console/chart"
	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/console/ui"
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
	report.HoldTimes: "holds", report.ResultsAfterLosses: "streaks", report.SizeAfterLosses: "streaks", report.SizeAgainstKelly: "kelly",
	report.HourOfDay: "timing", report.DayOfWeek: "timing", report.AdverseExcursion: "excursion",
	report.Calibration: "confidence", report.Foresight: "confidence",
}

func streakLabel(losses int) string {
	switch losses {
	case 0:
		return "No loss"
	case report.LosingStreak:
		return format.Count(losses) + " or more losses"
	default:
		return format.Plural(losses, "loss", "losses")
	}
}

func timesUsual(ratio float64) string { return twoPlaces(ratio) + "×" }

func (r reportView) hoursChart(timing report.Timing) chart.Bars {
	return r.averagesChart("By hour", "Hour "+string(timing.Basis)+" ("+r.Timezone+")", timing.Hours, func(hour int) ui.Link {
		return ui.Link{Title: fmt.Sprintf("%02d", hour), URL: r.figureURL("hour", strconv.Itoa(hour))}
	})
}

func (r reportView) weekdaysChart(timing report.Timing) chart.Bars {
	return r.averagesChart("By weekday", "Day "+string(timing.Basis)+" ("+r.Timezone+")", timing.Weekdays, func(day int) ui.Link {
		return ui.Link{Title: weekdayNames[day], URL: r.figureURL("weekday", report.Weekdays[day])}
	})
}

func (r reportView) averagesChart(title, across string, groups []report.Totals, linkOf func(int) ui.Link) chart.Bars {
	bars, trades := chart.Bars{X: across, Y: chart.Money(r.inCurrency("Average P&L")), Signed: true, Notes: "Trades"}, 0
	for i, group := range groups {
		link := linkOf(i)
		bar := chart.Bar{Label: link.Title, Value: math.NaN(), Note: format.Count(group.TradeCount)}
		if group.AvgPnL != nil {
			bar.Value, bar.URL = group.AvgPnL.InexactFloat64(), link.URL
		}
		bars.Bars, trades = append(bars.Bars, bar), trades+group.TradeCount
	}
	bars.Title = title + ", of " + tradeCount(trades)
	return bars
}
