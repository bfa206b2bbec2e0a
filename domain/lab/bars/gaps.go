package bars

import "time"

// Gap is a stretch with no bars: an outage, or a market that was closed.
type Gap struct {
	// Start is when the bar before it ended, and End when the bar after it opened.
	Start   time.Time `json:"start"`
	End     time.Time `json:"end"`
	Missing int       `json:"missing_bars"`
}

// Gaps are in time order. Spacing is rounded to whole bars, so a change of clocks or a bar off the grid is no gap.
func (s *Series) Gaps() []Gap {
	period := s.Timeframe.Duration().Microseconds()
	var gaps []Gap
	for i := 1; i < s.Len(); i++ {
		periods := (s.Time[i] - s.Time[i-1] + period/2 - 1) / period
		if periods > 1 {
			gaps = append(gaps, Gap{Start: s.CloseTime(i - 1), End: s.OpenTime(i), Missing: int(periods - 1)})
		}
	}
	return gaps
}
