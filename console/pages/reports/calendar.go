package reports

import (
	"slices"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/console/chart"
	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/report"
)

// mostMonths is as many bars as can still be told apart on a phone.
const mostMonths = 60

var weekdayNames = []string{"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"}

func showCalendar(v *web.Visit) error {
	calendar, err := web.Submit(v, report.GetCalendar)
	if err != nil {
		return err
	}
	r := reportOf(v, calendar.Coverage)
	return r.renderReport("Calendar", calendarPage(r, calendar))
}

// startOf writes a period's first day in a layout.
func startOf(p report.Period, layout string) string {
	start, _ := time.Parse(time.DateOnly, p.Start) // the report wrote it
	return start.Format(layout)
}

func (r reportView) periodURL(p report.Period) string {
	return r.tradesURL("start", p.Start, "end", p.End)
}

func (r reportView) monthURL(p report.Period) string {
	return r.reportURL("/calendar", "month", startOf(p, report.MonthLayout))
}

// nearestMonths are the months with trades on either side of the one shown. Either may be nil.
func nearestMonths(c report.Calendar) (earlier, later *report.Period) {
	i, found := slices.BinarySearchFunc(c.Months, c.Month.Start, func(p report.Period, start string) int { return strings.Compare(p.Start, start) })
	if i > 0 {
		earlier = &c.Months[i-1]
	}
	if found {
		i++
	}
	if i < len(c.Months) {
		later = &c.Months[i]
	}
	return earlier, later
}

// tradedDays are the month's days with trades, the worst first.
func tradedDays(c report.Calendar) (days []report.Period) {
	for _, week := range c.Weeks {
		days = append(days, week.Days...)
	}
	days = slices.DeleteFunc(days, func(day report.Period) bool { return day.TradeCount == 0 })
	slices.SortStableFunc(days, func(a, b report.Period) int { return a.NetPnL.Cmp(b.NetPnL.Decimal) })
	return days
}

func daysInProfit(days []report.Period) (n int) {
	for _, day := range days {
		if day.NetPnL.IsPositive() {
			n++
		}
	}
	return n
}

// weekCells has a day for each weekday, and nil for those of another month.
func weekCells(week report.Week) (cells [7]*report.Period) {
	for i, day := range week.Days {
		cells[slices.Index(weekdayNames, startOf(day, "Mon"))] = &week.Days[i]
	}
	return cells
}

func weekLabel(week report.Week) string {
	if week.TradeCount == 0 {
		return ""
	}
	return "Total"
}

func calendarColumns() (columns []ui.Column) {
	for _, name := range weekdayNames {
		columns = append(columns, ui.Col(name))
	}
	return append(columns, ui.Col("Week"))
}

func periodTone(p report.Period) ui.Tone {
	return [...]ui.Tone{ui.Bad, ui.Neutral, ui.Good}[p.NetPnL.Sign()+1]
}

func (r reportView) monthsChart(months []report.Period) chart.Bars {
	bars := chart.Bars{Title: "P&L by month", X: "Months with trades", Y: chart.Money(r.Currency), Signed: true, Notes: "Trades"}
	if len(months) > mostMonths {
		bars.X, months = "The latest "+format.Count(mostMonths)+" months with trades", months[len(months)-mostMonths:]
	}
	for _, month := range months {
		bars.Bars = append(bars.Bars, chart.Bar{
			Label: startOf(month, "Jan 2006"), Value: month.NetPnL.InexactFloat64(), Note: format.Count(month.TradeCount), URL: r.monthURL(month),
		})
	}
	return bars
}
