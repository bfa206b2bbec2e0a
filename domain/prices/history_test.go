package prices

import (
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/lab/synthetic"
	"github.com/ballast-desk/ballast/domain/ledger"
)

// on is so many days and hours after Monday 1 January 2024.
func on(days, hours int) time.Time { return time.Date(2024, 1, 1+days, hours, 0, 0, 0, time.UTC) }

// flat has bars from 99 to 101 wherever the market is open, so that every day's true range is 2.
func flat(t *testing.T, timeframe bars.Timeframe, until time.Time, open func(time.Time) bool) *bars.Series {
	s := bars.New("X", timeframe, 0)
	for at := on(0, 0); at.Before(until); at = at.Add(timeframe.Duration()) {
		if open(at) {
			require.NoError(t, s.Append(bars.Bar{Time: at, Open: 100, High: 101, Low: 99, Close: 100}))
		}
	}
	return s
}

func always(time.Time) bool { return true }

func weekdays(at time.Time) bool { return at.Weekday() != time.Saturday && at.Weekday() != time.Sunday }

func session(at time.Time) bool { return weekdays(at) && at.Hour() >= 14 && at.Hour() < 21 }

func except(open func(time.Time) bool, from, to time.Time) func(time.Time) bool {
	return func(at time.Time) bool { return open(at) && (at.Before(from) || !at.Before(to)) }
}

func historyOf(s *bars.Series) *history { return newHistory(market.Series{}, s) }

func TestAReadingIsOfFinishedDaysThatAreFreshAndUnbroken(t *testing.T) {
	currencies := func(at time.Time) bool { return weekdays(at.Add(2 * time.Hour)) }
	var none time.Time
	for name, c := range map[string]struct {
		bars           *bars.Series
		asked, through time.Time
	}{
		"just before a day ends":       {flat(t, bars.Hour, on(40, 0), always), on(30, 0).Add(-time.Microsecond), on(29, 0)},
		"as it ends":                   {flat(t, bars.Hour, on(40, 0), always), on(30, 0), on(30, 0)},
		"too few days":                 {flat(t, bars.Hour, on(40, 0), always), on(14, 23), none},
		"the last day is cut short":    {flat(t, bars.Hour, on(40, 23), always), on(41, 1), none},
		"a day after the last bar":     {flat(t, bars.Day, on(40, 0), always), on(41, 0), none},
		"after a short outage":         {flat(t, bars.Hour, on(40, 0), except(always, on(28, 3), on(28, 5))), on(30, 1), on(30, 0)},
		"after a missing day":          {flat(t, bars.Day, on(60, 0), except(always, on(28, 0), on(29, 0))), on(43, 1), none},
		"15 days after it":             {flat(t, bars.Day, on(60, 0), except(always, on(28, 0), on(29, 0))), on(44, 1), on(44, 0)},
		"Monday, from Friday's bars":   {flat(t, bars.Hour, on(33, 0), session), on(35, 15), on(33, 0)},
		"Wednesday, from Friday's":     {flat(t, bars.Hour, on(33, 0), session), on(37, 15), none},
		"half of Friday's session":     {flat(t, bars.Hour, on(32, 17), session), on(35, 15), on(32, 0)},
		"after Easter":                 {flat(t, bars.Hour, on(40, 0), except(session, on(32, 0), on(36, 0))), on(37, 15), on(37, 0)},
		"after three missing weekdays": {flat(t, bars.Day, on(40, 0), except(weekdays, on(29, 0), on(32, 0))), on(37, 15), none},
		"Sunday evening is no day":     {flat(t, bars.Hour, on(40, 0), currencies), on(35, 9), on(33, 0)},
	} {
		t.Run(name, func(t *testing.T) {
			h := historyOf(c.bars)
			r := h.at(c.asked)
			if c.through.IsZero() {
				assert.Nil(t, r)
				return
			}
			require.NotNil(t, r)
			assert.Equal(t, c.through, h.derived(r).Through)
			assert.InDelta(t, 2, r.atr, 1e-9)
		})
	}
}

func TestLaterBarsChangeNoReading(t *testing.T) {
	all := synthetic.Market{}.Bars(1, 60*24)
	whole := historyOf(all)
	for n := 22 * 24; n < all.Len(); n += 7 {
		moment := all.CloseTime(n - 1)
		require.NotNil(t, whole.at(moment))
		assert.Equal(t, whole.at(moment), historyOf(all.Slice(0, n)).at(moment), moment)
	}
}

func TestBarsThatFinishNoDayRebuildNothing(t *testing.T) {
	digest := func(until time.Time) uint64 { return historyOf(flat(t, bars.Hour, until, always)).digest }
	assert.Equal(t, digest(on(30, 0)), digest(on(30, 23)))
	assert.NotEqual(t, digest(on(30, 0)), digest(on(31, 0)))
}

func TestExcursionsAreOfWholeBarsWithinTheTrade(t *testing.T) {
	measure := func(direction ledger.Direction, entry int64, until time.Time, open func(time.Time) bool) *Excursions {
		s := flat(t, bars.Hour, until, open)
		s.Low[s.Index(on(9, 1))], s.Low[s.Index(on(9, 2))], s.High[s.Index(on(9, 3))] = 80, 97, 105
		if i := s.Index(on(9, 6)); i < s.Len() {
			s.High[i] = 120
		}
		return historyOf(s).excursions(ledger.Trade{Facts: ledger.Facts{
			Direction: direction, EntryPrice: decimal.NewFromInt(entry), ExitPrice: decimal.NewFromInt(101),
			EntryAt: new(on(9, 1).Add(time.Minute)), ExitAt: new(on(9, 6).Add(time.Minute)),
		}}, s, time.UTC)
	}
	long, short := measure(ledger.Long, 100, on(10, 0), always), measure(ledger.Short, 100, on(10, 0), always)
	assert.Equal(t, []string{"3", "5", "5", "3"}, []string{long.Adverse.String(), long.Favourable.String(), short.Adverse.String(), short.Favourable.String()})
	assert.Nil(t, measure(ledger.Long, 100, on(10, 0), except(always, on(9, 4), on(9, 5))), "a bar is missing")
	assert.Nil(t, measure(ledger.Long, 100, on(9, 5), always), "the bars end first")
	assert.Nil(t, measure(ledger.Long, 130, on(10, 0), always), "the entry is not a price of its time")
}

func TestAnEntryWithOnlyADateLeavesThatDayOutOfTheExcursions(t *testing.T) {
	s := flat(t, bars.Hour, on(10, 0), always)
	s.Low[s.Index(on(8, 5))], s.Low[s.Index(on(9, 2))] = 80, 97
	found := historyOf(s).excursions(ledger.Trade{Facts: ledger.Facts{
		Direction: ledger.Long, EntryPrice: decimal.NewFromInt(100), ExitPrice: decimal.NewFromInt(101), EntryAt: new(on(8, 0)), ExitAt: new(on(9, 6)),
	}}, s, time.UTC)
	assert.Equal(t, "3", found.Adverse.String())
}
