// Package bars holds price history: a series of OHLCV bars in columns, its content hash and its gaps.
package bars

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// Prices outside these bounds are a mistake of units, and their squares and ratios could overflow.
const minPrice, maxPrice, maxVolume = 1e-12, 1e15, 1e24

// year is the calendar of a market that never closes: 8,760 hours.
const year = 365 * 24 * time.Hour

// Bar is one finished period of trading.
type Bar struct {
	// Time is when the bar opened.
	Time                           time.Time
	Open, High, Low, Close, Volume float64
}

// Check fails unless the prices are positive and finite, and the high and low enclose the rest.
func (b Bar) Check() error {
	for _, price := range [...]float64{b.Open, b.High, b.Low, b.Close} {
		if inRange := price >= minPrice && price <= maxPrice; !inRange {
			return fmt.Errorf("a price must be from %g to %g; got %v", minPrice, maxPrice, price)
		}
	}
	if b.High < max(b.Open, b.Close) || b.Low > min(b.Open, b.Close) {
		return fmt.Errorf("the high %v and low %v must enclose the open %v and close %v", b.High, b.Low, b.Open, b.Close)
	}
	if inRange := b.Volume >= 0 && b.Volume <= maxVolume; !inRange {
		return fmt.Errorf("the volume must be from 0 to %g; got %v", maxVolume, b.Volume)
	}
	return nil
}

// Series is the bars of one symbol and timeframe, oldest first, in columns of equal length.
// Its slices share memory, so nothing may change a bar once it is appended.
type Series struct {
	Symbol    string
	Timeframe Timeframe
	// Time is when each bar opened, in Unix microseconds. It rises, but may skip or leave the timeframe's grid.
	Time                           []int64
	Open, High, Low, Close, Volume []float64
}

// New returns an empty series with room for so many bars.
func New(symbol string, timeframe Timeframe, capacity int) *Series {
	column := func() []float64 { return make([]float64, 0, capacity) }
	return &Series{
		Symbol: symbol, Timeframe: timeframe, Time: make([]int64, 0, capacity),
		Open: column(), High: column(), Low: column(), Close: column(), Volume: column(),
	}
}

// Append adds a bar, which must pass [Bar.Check] and open after the last one.
func (s *Series) Append(bar Bar) error {
	if err := bar.Check(); err != nil {
		return fmt.Errorf("the bar of %s: %w", stamp(bar.Time), err)
	}
	opened := bar.Time.UnixMicro()
	if last := s.Len() - 1; last >= 0 && opened <= s.Time[last] {
		return fmt.Errorf("the bar of %s must open after the one before it, of %s", stamp(bar.Time), stamp(s.OpenTime(last)))
	}
	s.Time = append(s.Time, opened)
	s.Open = append(s.Open, bar.Open)
	s.High = append(s.High, bar.High)
	s.Low = append(s.Low, bar.Low)
	s.Close = append(s.Close, bar.Close)
	s.Volume = append(s.Volume, bar.Volume)
	return nil
}

// Check holds a series whose columns were filled directly to all that [Series.Append] demands.
func (s *Series) Check() error {
	if s.Timeframe.Duration() == 0 {
		return fmt.Errorf("%q is not a timeframe: use one of %v", s.Timeframe, Timeframes())
	}
	for _, column := range [...][]float64{s.Open, s.High, s.Low, s.Close, s.Volume} {
		if len(column) != s.Len() {
			return errors.New("the columns of a series must be equally long")
		}
	}
	for i := range s.Len() {
		if err := s.At(i).Check(); err != nil {
			return fmt.Errorf("the bar of %s: %w", stamp(s.OpenTime(i)), err)
		}
		if i > 0 && s.Time[i] <= s.Time[i-1] {
			return fmt.Errorf("the bar of %s must open after the one before it, of %s", stamp(s.OpenTime(i)), stamp(s.OpenTime(i-1)))
		}
	}
	return nil
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// Len is the number of bars.
func (s *Series) Len() int { return len(s.Time) }

// At is bar i.
func (s *Series) At(i int) Bar {
	return Bar{Time: s.OpenTime(i), Open: s.Open[i], High: s.High[i], Low: s.Low[i], Close: s.Close[i], Volume: s.Volume[i]}
}

// OpenTime is when bar i opened, in UTC.
func (s *Series) OpenTime(i int) time.Time { return time.UnixMicro(s.Time[i]).UTC() }

// CloseTime is when bar i's period ended.
func (s *Series) CloseTime(i int) time.Time { return s.OpenTime(i).Add(s.Timeframe.Duration()) }

// Index is the first bar that opens at or after t, or Len if none does.
func (s *Series) Index(t time.Time) int {
	i, _ := slices.BinarySearch(s.Time, t.UnixMicro())
	return i
}

// Slice is the bars from one index up to, and not including, another. It cannot be resliced to reach later bars.
func (s *Series) Slice(from, to int) *Series {
	return &Series{
		Symbol: s.Symbol, Timeframe: s.Timeframe, Time: s.Time[from:to:to],
		Open: s.Open[from:to:to], High: s.High[from:to:to], Low: s.Low[from:to:to], Close: s.Close[from:to:to],
		Volume: s.Volume[from:to:to],
	}
}

// PerYear is how many bars a year holds at this series' own density, so that one rule suits
// every calendar: 8,760 for hourly bars with no gaps, and about 252 for a stock's daily bars.
func (s *Series) PerYear() float64 {
	period := float64(s.Timeframe.Duration().Microseconds())
	if n := s.Len(); n > 1 {
		period = max(period, float64(s.Time[n-1]-s.Time[0])/float64(n-1))
	}
	return float64(year.Microseconds()) / period
}
