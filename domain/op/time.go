package op

import (
	"encoding/json"
	"strings"
	"time"
)

// Clock is the only source of the time.
type Clock func() time.Time

// Now is the time in UTC, to the microsecond that Postgres keeps.
func (c Clock) Now() time.Time { return c().UTC().Truncate(time.Microsecond) }

// Instant is a time in an event: always UTC, always six decimals.
type Instant struct{ time.Time }

const instantLayout = "2006-01-02T15:04:05.000000Z"

// At wraps a time for an event.
func At(t time.Time) Instant { return Instant{t.UTC()} }

// OptionalAt wraps a time that may be absent.
func OptionalAt(t *time.Time) *Instant {
	if t == nil {
		return nil
	}
	return new(At(*t))
}

// String is the instant as an event holds it.
func (i Instant) String() string { return i.UTC().Format(instantLayout) }

// MarshalJSON writes the instant as an event holds it.
func (i Instant) MarshalJSON() ([]byte, error) { return json.Marshal(i.String()) }

// No market record is older or newer than this: such a year is a typing mistake.
const earliestYear, latestYear = 1900, 2200

var (
	zonedLayouts = []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07", "2006-01-02T15:04Z07:00"}
	localLayouts = []string{"2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly}
)

// ParseTime reads the ISO 8601 argument named field, and returns it in UTC.
// A time with no offset is in zone, and a bare date is the start of that day.
func ParseTime(field, text string, zone *time.Location) (time.Time, error) {
	iso := strings.Replace(strings.ToUpper(strings.TrimSpace(text)), " ", "T", 1)
	accept := func(t time.Time) (time.Time, error) {
		if t.Year() < earliestYear || t.Year() > latestYear {
			return time.Time{}, Invalid(field, "must be in the years %d to %d; got %q", earliestYear, latestYear, clip(text))
		}
		return t.UTC().Truncate(time.Microsecond), nil
	}
	for _, layout := range zonedLayouts {
		if t, err := time.Parse(layout, iso); err == nil {
			return accept(t)
		}
	}
	for _, layout := range localLayouts {
		if reading, err := time.Parse(layout, iso); err == nil {
			return accept(InZone(reading, zone))
		}
	}
	return time.Time{}, Invalid(field, "must be an ISO 8601 time, such as 2026-03-01T14:30:00Z; got %q", clip(text))
}

// InZone returns the instant at which the zone's clocks show the given wall-clock time, which is passed as a time in UTC.
// A time that a change of the clocks skipped moves forward by the gap, and so stays on its day.
func InZone(reading time.Time, zone *time.Location) time.Time {
	t := time.Date(reading.Year(), reading.Month(), reading.Day(), reading.Hour(), reading.Minute(), reading.Second(), reading.Nanosecond(), zone)
	_, offset := t.Zone()
	shown := t.Add(time.Duration(offset) * time.Second)
	return t.Add(max(0, reading.Sub(shown)))
}

// ParseOptionalTime is [ParseTime] for an argument that may be blank.
func ParseOptionalTime(field, text string, zone *time.Location) (*time.Time, error) {
	if text == "" {
		return nil, nil
	}
	t, err := ParseTime(field, text, zone)
	if err != nil {
		return nil, err
	}
	return &t, nil
}

// Earlier returns the earlier of two times, or a if they are equal.
func Earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

// Later returns the later of two times, or a if they are equal.
func Later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
