package barfile

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// reading is a file as far as it has been read.
type reading struct {
	*market.File
	hints     market.Hints
	givenZone *time.Location
	// others are the symbols, as the file spells them, whose rows are not wanted.
	others map[string]bool

	unreadable      int
	firstUnreadable market.Skipped
}

// rowReader reads the rows of one sheet. It reads a time with no zone as UTC, and localise corrects it afterwards.
type rowReader struct {
	*sheet
	dates     *tabular.Dates
	numbers   tabular.Numbers
	overflows func(tabular.Row) bool
	// blankVolumes counts the rows that have none.
	blankVolumes int
}

func (r *reading) read(ctx context.Context, s *sheet) (err error) {
	if s.date == s.Column(closeTimes...) && !r.hints.AtClose {
		return op.Invalid("time_is", "must be close, since the times are headed %s", tabular.Quote(s.Cell(s.date)))
	}
	rows := rowReader{sheet: s, overflows: s.Overflows()}
	if rows.dates, err = s.Dates(tabular.DateRules{Given: r.hints.DateOrder, Zone: time.UTC}, s.date, s.clock); err != nil {
		return err
	}
	adjusted := s.Column("adj close", "adjusted close")
	if rows.numbers, err = s.Numbers(r.decimalMark(s), append(s.prices[:], s.volume, adjusted)...); err != nil {
		return err
	}
	first, named := len(r.Rows), symbolInName(s.Table.Member)
	r.Rows = slices.Grow(r.Rows, len(s.Rows))
	zoneless := make([]int, 0, len(s.Rows))
	var adjustedCloses []float64
	for _, row := range s.Rows {
		if err := ctx.Err(); err != nil {
			return err
		}
		if slices.Equal(row.Cells, s.Cells) {
			continue
		}
		if symbol := s.symbolOf(row, named); r.others[symbol] {
			r.Skip(s.part, row.Line, "it is for another symbol")
			continue
		}
		bar, hasZone, err := rows.bar(row)
		if err != nil {
			if r.Skip(s.part, row.Line, err.Error()); r.unreadable == 0 {
				r.firstUnreadable = r.Skipped[len(r.Skipped)-1]
			}
			r.unreadable++
			continue
		}
		if !hasZone {
			zoneless = append(zoneless, len(r.Rows))
		}
		r.Rows = append(r.Rows, market.Row{Bar: bar, Part: s.part, Line: row.Line})
		if adjusted != tabular.None {
			// One that cannot be read is 0.
			price, _, _ := rows.numbers.Float(row, adjusted)
			adjustedCloses = append(adjustedCloses, price)
		}
	}
	if len(r.Rows) == first {
		return nil
	}
	if err := r.adjust(r.Rows[first:], adjustedCloses); err != nil {
		return err
	}
	for _, note := range s.notes {
		r.Warn("%s", note)
	}
	if s.closeDoubt != "" && !r.hints.AtClose {
		r.Warn("%s", s.closeDoubt)
	}
	if s.volume == tabular.None {
		r.Warn("The file has no volume, so each bar's is 0.")
	} else if rows.blankVolumes > 0 {
		r.Warn("The volume is blank in %d of %d rows, and was read as 0.", rows.blankVolumes, len(r.Rows)-first)
	}
	return r.localise(s, zoneless)
}

func (r *rowReader) bar(row tabular.Row) (bar bars.Bar, hasZone bool, err error) {
	if bar.Time, hasZone, err = r.time(row); err != nil {
		return bar, false, err
	}
	if r.overflows(row) {
		return bar, false, errors.New("it has more cells than there are headings, so a separator may have split a number")
	}
	for i, price := range [...]*float64{&bar.Open, &bar.High, &bar.Low, &bar.Close} {
		var unit string
		*price, unit, err = r.numbers.Float(row, r.prices[i])
		switch {
		case err != nil && row.Cell(r.prices[i]) == "":
			return bar, false, fmt.Errorf("the %s is blank", priceNames[i])
		case err != nil:
			return bar, false, fmt.Errorf("the %s %w", priceNames[i], err)
		case unit == "%":
			return bar, false, fmt.Errorf("the %s is a percentage", priceNames[i])
		case r.scale != 0:
			*price /= r.scale
		}
	}
	if bar.Volume, err = r.readVolume(row); err != nil {
		return bar, false, fmt.Errorf("the volume %w", err)
	}
	return bar, hasZone, nil
}

func (r *rowReader) time(row tabular.Row) (t time.Time, hasZone bool, err error) {
	if !r.leanDay.IsZero() {
		since, ok := sinceMidnight(row.Cell(r.date))
		if !ok {
			return t, false, fmt.Errorf("%s is not a count of milliseconds since midnight", tabular.Quote(row.Cell(r.date)))
		}
		return r.leanDay.Add(since), false, nil
	}
	r.dates.ZoneAssumed = false
	t, err = r.dates.Read(row, r.date, r.clock)
	return t, !r.dates.ZoneAssumed, err
}

// powers are the letters with which web pages shorten a volume.
var powers = map[byte]int32{'K': 3, 'M': 6, 'B': 9}

func (r *rowReader) readVolume(row tabular.Row) (float64, error) {
	cell := row.Cell(r.volume)
	if tabular.IsMissing(cell) {
		r.blankVolumes++
		return 0, nil
	}
	volume, _, err := r.numbers.Float(row, r.volume)
	if power := powers[cell[len(cell)-1]]; err != nil && power > 0 {
		// The suffix kept this cell from counting when the column's decimal mark was chosen, so use the close column's mark.
		mark := r.numbers.Mark(r.prices[3])
		if short, shortErr := tabular.ParseNumber(strings.TrimSpace(cell[:len(cell)-1]), mark); shortErr == nil {
			return short.Value.Shift(power).InexactFloat64(), nil
		}
	}
	return volume, err
}
