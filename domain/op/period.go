package op

import (
	"strings"
	"time"
)

// ParsePeriod reads the arguments start and end, either of which may be blank.
// The end that it returns is exclusive: a bare date is read as the whole of that day.
func ParsePeriod(startText, endText string, zone *time.Location) (start, end *time.Time, err error) {
	if start, err = ParseOptionalTime("start", startText, zone); err != nil {
		return nil, nil, err
	}
	if end, err = ParseOptionalTime("end", endText, zone); err != nil || end == nil {
		return start, nil, err
	}
	if len(strings.TrimSpace(endText)) == len(time.DateOnly) {
		year, month, day := end.In(zone).Date()
		end = new(InZone(time.Date(year, month, day+1, 0, 0, 0, 0, time.UTC), zone).UTC())
	}
	if start != nil && !end.After(*start) {
		return nil, nil, Invalid("end", "must be after start (%s); got %s", startText, endText)
	}
	return start, end, nil
}
