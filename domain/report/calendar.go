package report

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

// MonthLayout is how a month is written, as in 2026-03.
const MonthLayout = "2006-01"

// GetCalendar reports a month's P&L by day and week.
var GetCalendar = op.Define[CalendarInput, Calendar](op.Definition{
	Name:        "get_pnl_calendar",
	Title:       "P&L calendar",
	Description: "Get a month's P&L by day and by week, in the book's zone, with the total of every month that has trades.",
	Scope:       op.ScopeMemory, Effect: op.Reads, Idempotent: true,
	Method: http.MethodGet, Path: "/reports/calendar",
})

// CalendarInput is the input of [GetCalendar].
type CalendarInput struct {
	Input
	Month string `json:"month,omitempty" example:"2026-03" doc:"Such as 2026-03. Defaults to the month of the latest trade, else this one."`
}

// Calendar is the output of [GetCalendar]. A trade belongs to the day on which it closed.
type Calendar struct {
	Coverage
	Month  Period   `json:"month"`
	Weeks  []Week   `json:"weeks" doc:"Monday to Sunday, cut at the ends of the month, so that they add up to it."`
	Months []Period `json:"months" doc:"Those with trades, the earliest first."`
}

// Period is the trades of some days.
type Period struct {
	Start string `json:"start" format:"date"`
	End   string `json:"end" format:"date" doc:"The last day, as list_trades takes it."`
	Totals
}

// Week is a week's trades, and each of its days.
type Week struct {
	Period
	Days []Period `json:"days"`
}

// dailyTallies has the days on which trades closed.
type dailyTallies map[day]*tally

func (s *Service) calendar(ctx context.Context, call *op.Call, in CalendarInput) (Calendar, error) {
	shown := dayOf(call.Now.In(call.Book.Zone))
	if in.Month != "" {
		month, err := time.Parse(MonthLayout, strings.TrimSpace(in.Month))
		if err != nil {
			return Calendar{}, op.Invalid("month", "must be a year and a month, such as 2026-03; got %q", in.Month)
		}
		shown = dayOf(month)
	}
	chosen, err := s.choose(ctx, call, in.Input)
	if err != nil {
		return Calendar{}, err
	}
	if n := len(chosen.trades); in.Month == "" && n > 0 {
		shown = chosen.trades[n-1].localClose.day
	}
	days := chosen.byDay()
	first, last := shown.month()
	return Calendar{Coverage: chosen.coverage, Month: days.period(first, last), Weeks: days.weeks(first, last), Months: days.months()}, nil
}

func (s selection) byDay() dailyTallies {
	days := dailyTallies{}
	for _, t := range s.trades {
		today := days[t.localClose.day]
		if today == nil {
			today = &tally{}
			days[t.localClose.day] = today
		}
		today.add(t.pnl)
	}
	return days
}

// month is the first and the last day of the day's month.
func (d day) month() (first, last day) {
	first = d - day(d.date().Day()-1)
	return first, dayOf(first.date().AddDate(0, 1, -1))
}

func (days dailyTallies) period(first, last day) Period {
	var sum tally
	for d := first; d <= last; d++ {
		if traded := days[d]; traded != nil {
			sum.merge(*traded)
		}
	}
	return Period{Start: first.String(), End: last.String(), Totals: sum.totals()}
}

func (days dailyTallies) weeks(first, last day) (weeks []Week) {
	for start := first; start <= last; {
		end := min(last, start+day(6-start.weekday()))
		week := Week{Period: days.period(start, end)}
		for ; start <= end; start++ {
			week.Days = append(week.Days, days.period(start, start))
		}
		weeks = append(weeks, week)
	}
	return weeks
}

func (days dailyTallies) months() (months []Period) {
	var first, last day
	for i, d := range slices.Sorted(maps.Keys(days)) {
		if i == 0 || d > last {
			first, last = d.month()
			months = append(months, days.period(first, last))
		}
	}
	return months
}
