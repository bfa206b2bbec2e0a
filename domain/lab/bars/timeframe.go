package bars

import (
	"fmt"
	"strings"
	"time"
)

// Timeframe is how long one bar lasts.
type Timeframe string

// The timeframes, spelt as Binance spells them.
const (
	Minute         Timeframe = "1m"
	FiveMinutes    Timeframe = "5m"
	FifteenMinutes Timeframe = "15m"
	ThirtyMinutes  Timeframe = "30m"
	Hour           Timeframe = "1h"
	FourHours      Timeframe = "4h"
	Day            Timeframe = "1d"
	Week           Timeframe = "1w"
)

var durations = map[Timeframe]time.Duration{
	Minute: time.Minute, FiveMinutes: 5 * time.Minute, FifteenMinutes: 15 * time.Minute, ThirtyMinutes: 30 * time.Minute,
	Hour: time.Hour, FourHours: 4 * time.Hour, Day: 24 * time.Hour, Week: 7 * 24 * time.Hour,
}

// Timeframes lists them all, shortest first.
func Timeframes() []Timeframe {
	return []Timeframe{Minute, FiveMinutes, FifteenMinutes, ThirtyMinutes, Hour, FourHours, Day, Week}
}

// ParseTimeframe takes "1H" for "1h", but not "1M", which exchanges use for a month.
func ParseTimeframe(text string) (Timeframe, error) {
	text = strings.TrimSpace(text)
	if timeframe := Timeframe(strings.ToLower(text)); timeframe.Duration() > 0 && text != "1M" {
		return timeframe, nil
	}
	return "", fmt.Errorf("%q is not a timeframe: use one of %v", text, Timeframes())
}

// Duration is 0 for anything but a timeframe.
func (t Timeframe) Duration() time.Duration { return durations[t] }
