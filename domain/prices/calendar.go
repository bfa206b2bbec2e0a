package prices

import (
	"time"

	"github.com/ballast-desk/ballast/domain/lab/bars"
)

const (
	day = 24 * time.Hour
	// longestOutage is the longest stretch without bars after which a day still counts, in a market that never closes.
	longestOutage = 4 * time.Hour
	// longestClosure is in weekday time. It allows a night and two holidays in a row, as at Easter.
	longestClosure = 3*day - longestOutage
	// eveningOpen is the UTC hour after which a Sunday's bars begin Monday's session, as in currencies and futures.
	eveningOpen = 18
)

// calendar tells a closed market from missing bars.
type calendar struct{ neverCloses bool }

// calendarOf takes a market never to close if its bars have once run for a whole week.
func calendarOf(s *bars.Series) calendar {
	for first, i := 0, 1; i < s.Len(); i++ {
		if s.OpenTime(i).Sub(s.CloseTime(i-1)) > longestOutage {
			first = i
		} else if s.OpenTime(i).Sub(s.OpenTime(first)) >= 7*day {
			return calendar{neverCloses: true}
		}
	}
	return calendar{}
}

// isGap reports whether a stretch with no bars is too long to be an outage or a closure.
func (c calendar) isGap(from, to time.Time) bool {
	if c.neverCloses {
		return to.Sub(from) > longestOutage
	}
	return weekdaysAfter(from, longestClosure).Before(to)
}

// staleAt is when the reading of a day that ended at the given time goes stale, because a later day should have replaced it. A market
// that closes gets an extra weekday, in case of a holiday.
func (c calendar) staleAt(ended time.Time) time.Time {
	if c.neverCloses {
		return ended.Add(day)
	}
	return weekdaysAfter(ended, 2*day)
}

// endOfDay is the end of the UTC day to which a bar belongs.
func (c calendar) endOfDay(opened time.Time) time.Time {
	end := opened.Truncate(day).Add(day)
	if !c.neverCloses && opened.Weekday() == time.Sunday && opened.Hour() >= eveningOpen {
		return end.Add(day)
	}
	return end
}

// weekdaysAfter adds a duration in which Saturdays and Sundays, in UTC, do not count.
func weekdaysAfter(t time.Time, left time.Duration) time.Time {
	for t = t.UTC(); ; {
		midnight := t.Truncate(day).Add(day)
		if weekday := t.Weekday(); weekday != time.Saturday && weekday != time.Sunday {
			if left <= midnight.Sub(t) {
				return t.Add(left)
			}
			left -= midnight.Sub(t)
		}
		t = midnight
	}
}
