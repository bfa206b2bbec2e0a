package barfile

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

const (
	binanceCells   = 12
	leanQuoteCells = 11
	// leanScale is LEAN's unit for the prices of shares and options: a ten-thousandth of a dollar.
	leanScale = 10_000
)

var (
	leanMoment  = regexp.MustCompile(`^\d{8} \d\d:\d\d$`)
	leanDayName = regexp.MustCompile(`^(\d{8})_`)
	compactTime = regexp.MustCompile(`^\d{8} \d{6}$`)
	sixDigits   = regexp.MustCompile(`^[0-2]\d[0-5]\d00$`)
)

// headlessSheet reads a table by the order that nearly every platform uses: time, open, high, low, close, volume.
func headlessSheet(table *tabular.Table, filename string) ([]*sheet, error) {
	s := &sheet{Section: table.Headless()}
	if countsMilliseconds(s.Rows) {
		day := leanDayName.FindStringSubmatch(path.Base(cmp.Or(table.Member, filename)) + " ")
		var err error
		if day != nil {
			s.leanDay, err = time.Parse("20060102", day[1])
		}
		if day == nil || err != nil {
			return nil, tabular.Refuse("has times that count from midnight, as QuantConnect's do: give a filename that starts with their day, such as 20131007_trade.zip")
		}
		s.layout = layout{clock: tabular.None, symbol: tabular.None, prices: [4]int{1, 2, 3, 4}, volume: 5, leanDay: s.leanDay}
		s.adaptToLean()
		return []*sheet{s}, nil
	}

	s.Rows = withoutTitles(s.Rows)
	for _, row := range sampled(s.Rows) {
		var found bool
		if s.layout, found = layoutOf(row); !found {
			continue
		}
		switch {
		case leanMoment.MatchString(row.Cell(0)):
			s.adaptToLean()
		case compactTime.MatchString(row.Cell(0)):
			s.closeDoubt = "The times are written as NinjaTrader writes when its bars closed. If the file is its, delete the series and upload it again, saying that a row's time is its close (time_is)."
		case s.volume != tabular.None && len(row.Cells) > s.volume+1 && s.looksLikePrice(s.volume):
			// Kraken puts the average price before the volume.
			s.volume++
		}
		if len(row.Cells) != binanceCells || !isEpoch(row.Cell(0)) {
			s.notes = append(s.notes, "The file has no headings that are known, so its columns were read as time, open, high, low, close and volume.")
		}
		return []*sheet{s}, nil
	}
	return nil, nil
}

// layoutOf allows a symbol or a row number before the time, and the time of day in a cell of its own.
func layoutOf(row tabular.Row) (layout, bool) {
	l := layout{date: slices.IndexFunc(row.Cells, isTime), clock: tabular.None, symbol: tabular.None, volume: tabular.None}
	if l.date < 0 || l.date > 2 {
		return l, false
	}
	if l.date > 0 && !tabular.IsNumber(row.Cell(0)) {
		l.symbol = 0
	}
	open := l.date + 1
	if next := row.Cell(open); tabular.IsClock(next) || len(row.Cell(l.date)) == len("20060102") && sixDigits.MatchString(next) && len(row.Cells) > open+leastCells {
		l.clock, open = open, open+1
	}
	for i := range l.prices {
		if l.prices[i] = open + i; !tabular.IsNumber(row.Cell(open + i)) {
			return l, false
		}
	}
	if next := open + len(l.prices); next < len(row.Cells) {
		l.volume = next
	}
	return l, true
}

// looksLikePrice reports whether a column stays between the low and the high.
func (s *sheet) looksLikePrice(column int) bool {
	return !slices.ContainsFunc(sampled(s.Rows), func(row tabular.Row) bool {
		var values [3]tabular.Number
		for i, at := range []int{s.prices[2], column, s.prices[1]} {
			var err error
			if values[i], err = tabular.ParseNumber(row.Cell(at), imports.Point); err != nil {
				return true
			}
		}
		// An average of no trades is zero.
		return !values[1].Value.IsZero() && (values[1].Value.LessThan(values[0].Value) || values[1].Value.GreaterThan(values[2].Value))
	}) && anySampled(s.Rows, column, func(cell string) bool { return strings.ContainsAny(cell, "123456789") })
}

// countsMilliseconds reports whether the first column is whole minutes of one day, in milliseconds.
func countsMilliseconds(rows []tabular.Row) bool {
	return !slices.ContainsFunc(sampled(rows), func(row tabular.Row) bool {
		since, ok := sinceMidnight(row.Cell(0))
		return !ok || since%time.Minute != 0 || len(row.Cells) < leastCells
	})
}

func sinceMidnight(cell string) (time.Duration, bool) {
	count, err := strconv.ParseUint(cell, 10, 32)
	since := time.Duration(count) * time.Millisecond
	return since, err == nil && since < 24*time.Hour
}

// adaptToLean applies the conventions of QuantConnect's LEAN data folder, which its files do not state.
func (s *sheet) adaptToLean() {
	if slices.ContainsFunc(sampled(s.Rows), func(row tabular.Row) bool { return len(row.Cells) == leanQuoteCells }) {
		s.volume = tabular.None
		s.notes = append(s.notes, "These are QuantConnect's quote bars. The bid's prices were read.")
	}
	fractional := slices.ContainsFunc(s.Rows, func(row tabular.Row) bool {
		return slices.ContainsFunc(s.prices[:], func(column int) bool { return strings.ContainsAny(row.Cell(column), ".,") })
	})
	if !fractional {
		s.scale = leanScale
		s.notes = append(s.notes, "The prices are whole numbers, as QuantConnect writes those of US shares, so they were divided by 10,000. To keep them as they are, add headings.")
	}
}
