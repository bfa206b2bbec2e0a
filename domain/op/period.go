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
		end = new(end.In(zone).AddDate(0, 0, 1).UTC())
	}
	if start != nil && !end.After(*start) {
		return nil, nil, Invalid("end", "must be after start (%s); got %s", startText, endText)
	}
	return start, end, nil
}
