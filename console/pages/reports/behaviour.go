package reports

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ballast-desk/ballast/console/chart"
	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/console/parts"
	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/report"
)

// mostKellyRows keeps a book of many symbols from burying the rest of the page.
const mostKellyRows = 10

func showBehaviour(v *web.Visit) error {
	behavior, err := web.Submit(v, report.GetBehavior)
	if err != nil {
		return err
	}
	rules, err := loadRules(v)
	if err != nil {
		return err
	}
	habits, err := web.Submit(v, ledger.GetBehavioralAnalysis)
	if err != nil {
		return err
	}
	r := reportOf(v, behavior.Coverage)
	return r.renderReport("Behaviour", behaviourPage(r, behavior, rules, withKelly(habits.Behaviors)))
}

// withKelly keeps those that have a Kelly fraction, the most traded first.
func withKelly(habits []ledger.Behavior) []ledger.Behavior {
	habits = slices.DeleteFunc(habits, func(b ledger.Behavior) bool { return b.KellyFractionSuggested == nil })
	slices.SortStableFunc(habits, func(a, b ledger.Behavior) int { return b.KellySampleSize - a.KellySampleSize })
	return habits
}

// topicSections lead to the sections that show the figures behind each kind of finding.
var topicSections = map[report.Topic]ui.Link{
	report.HoldTimes:          {Title: "Hold times", URL: "#holds"},
	report.ResultsAfterLosses: {Title: "After losses", URL: "#streaks"},
	report.SizeAfterLosses:    {Title: "After losses", URL: "#streaks"},
	report.SizeAgainstKelly:   {Title: "Size against Kelly", URL: "#kelly"},
	report.HourOfDay:          {Title: "Hour", URL: "#timing"},
	report.DayOfWeek:          {Title: "Weekday", URL: "#timing"},
	report.AdverseExcursion:   {Title: "Adverse excursion", URL: "#excursion"},
	report.Calibration:        {Title: "Confidence", URL: "#confidence"},
	report.Foresight:          {Title: "Confidence", URL: "#confidence"},
}

// untested names the sections in which no question could be tested, or is blank.
func untested(tested []report.Topic) string {
	sections := map[string]bool{}
	for _, section := range topicSections {
		sections[section.Title] = true
	}
	for _, topic := range tested {
		delete(sections, topicSections[topic].Title)
	}
	return strings.Join(slices.Sorted(maps.Keys(sections)), ", ")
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
	bars, trades := chart.Bars{X: across, Y: chart.Money(r.Currency).Titled(r.inCurrency("Average P&L")), Signed: true, Notes: "Trades"}, 0
	for i, group := range groups {
		link := linkOf(i)
		bar := chart.Bar{Label: link.Title, Value: math.NaN(), Note: format.Count(group.TradeCount)}
		if group.AvgPnL != nil {
			bar.Value, bar.URL = group.AvgPnL.InexactFloat64(), link.URL
		}
		bars.Bars, trades = append(bars.Bars, bar), trades+group.TradeCount
	}
	bars.Title = title + ", of " + parts.TradeCount(trades)
	return bars
}
