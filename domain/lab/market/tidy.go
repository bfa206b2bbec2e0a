package market

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/op"
)

// tidied is a file's good bars, in order.
type tidied struct {
	*bars.Series
	duplicates int
}

// tidy skips the rows that are not sound, finished bars, and refuses a file in which so many
// are unsound that the rest cannot be trusted. The timeframe may be blank.
func (f *File) tidy(symbol string, timeframe bars.Timeframe, stampedAtClose bool, now time.Time) (t tidied, err error) {
	if err := f.dropUnsound(); err != nil {
		return t, err
	}
	if stampedAtClose {
		for i := range f.Rows {
			f.Rows[i].Time = f.Rows[i].Time.Round(time.Minute) // Binance closes a bar at 59.999 seconds
		}
	}
	f.sort()
	if t.duplicates, err = f.dropDuplicates(); err != nil {
		return t, err
	}
	if timeframe, err = f.timeframe(timeframe); err != nil {
		return t, err
	}
	if stampedAtClose {
		for i := range f.Rows {
			f.Rows[i].Time = f.Rows[i].Time.Add(-timeframe.Duration())
		}
	}
	lastOpen := now.Add(-timeframe.Duration())
	f.drop(func(row Row) string {
		if row.Time.After(lastOpen) {
			return "the bar has not finished yet"
		}
		return ""
	})
	if len(f.Rows) == 0 {
		return t, refuse("has no bar that has finished yet: check its dates and time zone")
	}
	t.Series = bars.New(symbol, timeframe, len(f.Rows))
	for _, row := range f.Rows {
		if err := t.Append(row.Bar); err != nil {
			return t, err
		}
	}
	if opensLookLikeCloses(t.Series) {
		f.Warn("Each bar closes where the one before it opened: the open and close columns may be swapped.")
	}
	return t, nil
}

func (f *File) dropUnsound() error {
	const swapped = "which suggests swapped columns"
	read, unenclosed := len(f.Rows), 0
	var first Row
	unsound := f.drop(func(row Row) string {
		err := row.Check()
		if err == nil {
			return ""
		}
		if row.High < max(row.Open, row.Close) || row.Low > min(row.Open, row.Close) {
			if unenclosed++; unenclosed == 1 {
				first = row
			}
		}
		return err.Error()
	})
	example := fmt.Sprintf("line %d has open %v, high %v, low %v and close %v", first.Line, first.Open, first.High, first.Low, first.Close)
	switch {
	case unenclosed*2 > read:
		return refuse("has a high and low that do not enclose the open and close in %d of %s, %s (%s): give each column its right heading",
			unenclosed, op.Plural(read, "bar"), swapped, example)
	case unsound*2 > read:
		return refuse("has %d unsound bars of %d, such as %s", unsound, read, f.Skipped[len(f.Skipped)-unsound])
	case unenclosed > 0:
		f.Warn("The high and low do not enclose the open and close in %s, %s: %s. Such bars were skipped.", op.Plural(unenclosed, "bar"), swapped, example)
	}
	return nil
}

// sort keeps rows of one time in the order that they were written, whichever way the file runs.
func (f *File) sort() {
	if f.Rows[0].Time.After(f.Rows[len(f.Rows)-1].Time) {
		slices.Reverse(f.Rows)
	}
	slices.SortStableFunc(f.Rows, func(a, b Row) int { return a.Time.Compare(b.Time) })
}

// dropDuplicates keeps the last row of each time: a logger writes a bar again once it is complete.
func (f *File) dropDuplicates() (int, error) {
	// More disagreement than one row in so many is not a few corrections.
	const conflictShare, fewConflicts = 4, 2
	read, conflicts := len(f.Rows), 0
	var example string
	kept := f.Rows[:0]
	for _, row := range f.Rows {
		n := len(kept)
		if n == 0 || !kept[n-1].Time.Equal(row.Time) {
			kept = append(kept, row)
			continue
		}
		before, reason := kept[n-1], "a duplicate of another row"
		if !samePrices(before.Bar, row.Bar) {
			conflicts++
			example = fmt.Sprintf("lines %d and %d are both for %s", before.Line, row.Line, stamp(row.Time))
			reason = fmt.Sprintf("a duplicate time: line %d has other values, and replaces it", row.Line)
		}
		f.Skip(before.Part, before.Line, reason)
		kept[n-1] = row
	}
	f.Rows = kept
	duplicates := read - len(kept)
	switch {
	case conflicts > fewConflicts && conflicts*conflictShare > read:
		return 0, refuse("has duplicate times with different prices in %d of %d rows (%s): send one symbol and timeframe, with each bar's full time", conflicts, read, example)
	case conflicts > 0:
		f.Warn("The file has %s, %d with other values (%s). The later row was kept.", op.Plural(duplicates, "duplicate time"), conflicts, example)
	case duplicates > 0:
		f.Warn("The file has %s. Each bar was kept once.", op.Plural(duplicates, "duplicate row"))
	}
	return duplicates, nil
}

func samePrices(a, b bars.Bar) bool {
	return a.Open == b.Open && a.High == b.High && a.Low == b.Low && a.Close == b.Close && a.Volume == b.Volume
}

// opensLookLikeCloses detects swapped open and close columns, the one swap that the high and low still enclose. A bar normally opens
// near the previous close. With the columns swapped, it closes near the previous open.
func opensLookLikeCloses(s *bars.Series) bool {
	const enough, clearly = 20, 3
	var forward, backward float64
	for i := 1; i < s.Len(); i++ {
		forward += math.Abs(s.Open[i]-s.Close[i-1]) / s.High[i]
		backward += math.Abs(s.Close[i]-s.Open[i-1]) / s.High[i]
	}
	return s.Len() >= enough && forward > clearly*backward
}

// jumpWarnings names the first bar that opens as far from the last close as a two-for-one split would put it.
func jumpWarnings(s *bars.Series) []string {
	const jump = 1.8
	for i := 1; i < s.Len(); i++ {
		if ratio := s.Open[i] / s.Close[i-1]; ratio > jump || ratio < 1/jump {
			return []string{fmt.Sprintf("The price jumps from %v to %v at %s. If that is a split or another unit, a backtest will take it for a move.",
				s.Close[i-1], s.Open[i], stamp(s.OpenTime(i)))}
		}
	}
	return nil
}
