package tabular

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
	"time"
)

// WrittenZone is the zone that a date is written with, or nil if it has none.
func WrittenZone(cell string) *time.Location {
	written, ok := parseDate(cell)
	switch {
	case !ok || !written.zoned:
		return nil
	case written.place != nil:
		return written.place
	case written.offset == 0:
		return time.UTC
	}
	return time.FixedZone("", written.offset)
}

// placeOfInitials has the zones that go by the same initials in summer and winter.
var placeOfInitials = map[string]string{
	"ET": "America/New_York", "CT": "America/Chicago", "MT": "America/Denver", "PT": "America/Los_Angeles",
}

// placeOfSeason has the abbreviations, such as EST, that name one season's time but that people use all year round.
var placeOfSeason = map[string]string{
	"EST": "America/New_York", "EDT": "America/New_York", "EASTERN": "America/New_York", "CDT": "America/Chicago",
	"PST": "America/Los_Angeles", "PDT": "America/Los_Angeles", "CET": "Europe/Berlin", "CEST": "Europe/Berlin",
	"EET": "Europe/Athens", "EEST": "Europe/Athens", "BST": "Europe/London", "AEST": "Australia/Sydney", "AEDT": "Australia/Sydney",
}

var placeName = regexp.MustCompile(`^(Africa|America|Asia|Atlantic|Australia|Canada|Etc|Europe|Pacific|US)(/[A-Z][\w+-]{1,30}){1,2}$`)

// places caches the zones that were found, since loading one reads a file.
var places sync.Map

// placeNamed is the zone of a name such as ET or America/New_York, or nil.
func placeNamed(name string) *time.Location {
	if place, is := placeOfInitials[name]; is {
		name = place
	}
	if place, loaded := places.Load(name); loaded {
		return place.(*time.Location)
	}
	if !placeName.MatchString(name) {
		return nil
	}
	place, err := time.LoadLocation(name)
	if err != nil {
		return nil
	}
	places.Store(name, place)
	return place
}

// zoneNamed reads the place, abbreviation or offset in a heading or a column of zones, or returns nil. Such a label
// stays the same in summer and winter, so EST there means New York and not a fixed offset.
func zoneNamed(name string) *time.Location {
	upper := strings.ToUpper(name)
	if place := placeNamed(cmp.Or(placeOfSeason[upper], placeOfInitials[upper], name)); place != nil {
		return place
	}
	if offset, known := zoneOffsets[strings.ToLower(name)]; known {
		return time.FixedZone(name, offset)
	}
	if offset, ok := parseOffset(strings.TrimPrefix(strings.TrimPrefix(strings.ReplaceAll(upper, " ", ""), "UTC"), "GMT")); ok {
		return time.FixedZone(upper, offset)
	}
	return nil
}

var (
	timeHeading   = regexp.MustCompile(`(?i)time|date|zeit|datum|heure|hora|fecha|opened|closed|filled|executed|created`)
	universalTime = regexp.MustCompile(`(?i)^(UTC|GMT)`)
)

// splitZone splits "Time (ET)", "time_utc" or "Date(UTC+8)" into a name and a zone, which is nil if there is none.
func splitZone(heading string) (string, *time.Location) {
	text := strings.TrimRight(heading, ")] ")
	for _, at := range []int{strings.LastIndexAny(text, "(["), strings.LastIndexAny(text, " _")} {
		if at <= 0 {
			continue
		}
		name := strings.TrimSpace(text[at+1:])
		// In "Profit PT" or "Close (-1)", the end means something else. "Time (MT)" is as likely MetaTrader's as Denver's.
		if timeHeading.MatchString(text[:at]) && !strings.EqualFold(name, "MT") || universalTime.MatchString(name) {
			if zone := zoneNamed(name); zone != nil {
				return text[:at], zone
			}
		}
	}
	return heading, nil
}

// HeadedZone is the zone that a column's heading names, or nil.
func (h Header) HeadedZone(column int) *time.Location { return h.zones[column] }
