package statement

import (
	"cmp"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/imports"
)

// putInOrder reverses a newest-first file before sorting it, so that rows with the same time keep their true order.
func (r *reading) putInOrder() {
	trend := 0
	last := map[string]time.Time{}
	for i := range r.out.Fills {
		fill := &r.out.Fills[i]
		if _, _, repeated := r.bothPasses(fill.At); repeated {
			continue
		}
		if before, seen := last[fill.Symbol]; seen {
			trend += fill.At.Compare(before)
		}
		last[fill.Symbol] = fill.At
	}
	if count := len(r.out.Fills); trend == 0 && count > 0 {
		if _, _, repeated := r.bothPasses(r.out.Fills[0].At); !repeated {
			trend = r.out.Fills[count-1].At.Compare(r.out.Fills[0].At)
		}
	}
	if r.newestFirst = trend < 0 || trend == 0 && r.newestFirst; r.newestFirst {
		slices.Reverse(r.out.Fills)
	}
	imports.SortFills(r.out.Fills)
}

// bothPasses reports whether t is in the hour that repeats when the file's clock goes back, and returns the two
// instants that show that time. Otherwise it returns t twice.
func (r *reading) bothPasses(t time.Time) (first, second time.Time, repeated bool) {
	var clock *time.Location
	for _, dates := range r.dates {
		clock = cmp.Or(clock, dates.Clock)
	}
	if clock == nil || clock == time.UTC {
		return t, t, false
	}
	offset := func(at time.Time) time.Duration {
		_, seconds := at.In(clock).Zone()
		return time.Duration(seconds) * time.Second
	}
	switch back := offset(t.Add(-time.Hour)) - offset(t.Add(time.Hour)); {
	case back <= 0:
	case offset(t.Add(back)) == offset(t)-back:
		return t, t.Add(back), true
	case offset(t.Add(-back)) == offset(t)+back:
		return t.Add(-back), t, true
	}
	return t, t, false
}

// spreadRepeatedHour dates the fills of the hour that comes twice when clocks go back. Where a symbol's
// times step backwards against the order of the file's rows, the second pass has begun.
func (r *reading) spreadRepeatedHour() {
	type night struct {
		symbol string
		year   int
	}
	nights := map[night][]*imports.Fill{}
	for i := range r.out.Fills {
		fill := &r.out.Fills[i]
		if first, _, repeated := r.bothPasses(fill.At); repeated {
			key := night{fill.Symbol, first.Year()}
			nights[key] = append(nights[key], fill)
		}
	}
	for _, fills := range nights {
		if slices.SortFunc(fills, func(a, b *imports.Fill) int { return a.Line - b.Line }); r.newestFirst {
			slices.Reverse(fills)
		}
		turn := 1
		for turn < len(fills) && !fills[turn].At.Before(fills[turn-1].At) {
			turn++
		}
		for i := 0; i < len(fills) && turn < len(fills); i++ {
			first, second, _ := r.bothPasses(fills[i].At)
			if fills[i].At = first; i >= turn {
				fills[i].At = second
			}
		}
	}
	if len(nights) > 0 {
		imports.SortFills(r.out.Fills)
	}
}
