package barfile

import (
	"cmp"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

// localise turns the clock readings of a sheet's rows, which are listed by index, into instants.
func (r *reading) localise(s *sheet, rows []int) (err error) {
	if len(rows) == 0 {
		return nil
	}
	datesOnly := !slices.ContainsFunc(rows, func(i int) bool { return !r.Rows[i].Time.Equal(r.Rows[i].Time.Truncate(24 * time.Hour)) })
	zone := cmp.Or(s.zone, r.givenZone)
	switch {
	case zone != nil:
	case datesOnly && s.leanDay.IsZero():
		// Leave daily bars in UTC: midnight in a zone east of UTC would move each one to the day before.
		return nil
	case s.scale != 0:
		if zone, err = time.LoadLocation("America/New_York"); err != nil {
			return err
		}
	default:
		zone = r.hints.BookZone
	}
	if s.zone == nil && r.givenZone == nil {
		r.Warn("The times name no zone, and were read as %s. If they are in another, such as a broker's, delete the series and upload the file again with that time zone.", zone)
	}
	if zone == time.UTC {
		return nil
	}

	newestFirst := r.Rows[rows[0]].Time.After(r.Rows[rows[len(rows)-1]].Time)
	if newestFirst {
		slices.Reverse(rows)
	}
	var previous time.Time
	for _, i := range rows {
		row := &r.Rows[i]
		instants := instantsOf(row.Time, zone)
		switch {
		case len(instants) == 0 && datesOnly:
			row.Time = op.InZone(row.Time, zone).UTC()
		case len(instants) == 0:
			return op.Invalid("timezone", "cannot be %s, whose clocks skipped %s, the time on line %d: give the zone that the file was written in, such as UTC",
				zone, row.Time.Format("2006-01-02 15:04"), row.Line)
		case instants[0].After(previous):
			row.Time = instants[0]
		default:
			// The clocks went back, and this is the second time that they showed it.
			row.Time = instants[len(instants)-1]
		}
		previous = row.Time
	}
	return nil
}

// instantsOf lists the instants at which a zone's clocks showed a time, earliest first. There is
// usually one, but there can be two or none when the clocks change.
func instantsOf(reading time.Time, zone *time.Location) []time.Time {
	var instants []time.Time
	for _, near := range [...]time.Duration{-24 * time.Hour, 24 * time.Hour} {
		_, offset := reading.Add(near).In(zone).Zone()
		instant := reading.Add(-time.Duration(offset) * time.Second)
		if _, actual := instant.In(zone).Zone(); actual == offset && !slices.ContainsFunc(instants, instant.Equal) {
			instants = append(instants, instant)
		}
	}
	return instants
}
