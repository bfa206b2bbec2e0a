package prices

import (
	"fmt"
	"math"
	"sort"
	"strconv"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/lab/feature"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/ledger/stream"
)

// history is one series, boiled down to a reading for each finished day. It never changes.
type history struct {
	series market.Series
	label  string
	calendar
	readings []reading
	// digest identifies the readings, in any process. Bars that finish no day leave it as it was.
	digest uint64
}

// reading is the market after one day. It holds from that day's end until it is stale, in Unix microseconds.
type reading struct {
	from, until int64
	close, atr  float64
	// regime is empty until there are enough days for one.
	regime string
}

const readingBytes = 48

// newHistory starts afresh after each gap, so that no reading is of days on both sides of one.
func newHistory(series market.Series, s *bars.Series) *history {
	h := &history{series: series, label: series.Symbol + " " + string(series.Timeframe), calendar: calendarOf(s)}
	if series.Source == market.Synthetic {
		h.label = "synthetic " + h.label
		return h // invented bars can be drawn, but say nothing of a market
	}
	for first, i := 0, 1; i <= s.Len(); i++ {
		if i == s.Len() || s.OpenTime(i).After(s.CloseTime(i-1)) && h.isGap(s.CloseTime(i-1), s.OpenTime(i)) {
			h.read(h.days(s.Slice(first, i)))
			first = i
		}
	}
	digest := xxhash.New()
	fmt.Fprintln(digest, h.label, h.readings)
	h.digest = digest.Sum64()
	return h
}

// days joins a run of bars into finished days. Each day's CloseTime is when all of its bars had closed.
func (c calendar) days(run *bars.Series) *bars.Series {
	if run.Timeframe == bars.Day {
		return run
	}
	days := bars.New(run.Symbol, bars.Day, 0)
	// early is how long before the day's end its last bar closed.
	var early time.Duration
	for from := 0; from < run.Len(); {
		end := c.endOfDay(run.OpenTime(from))
		to := run.Index(end)
		closed := run.CloseTime(to - 1)
		if to == run.Len() && end.Sub(closed) > early {
			break // the run stops earlier in the day than the day before did, so this one is cut short
		}
		if early = end.Sub(closed); early < 0 {
			end = closed
		}
		joined, _ := market.Join(run.Slice(from, to), 1)
		whole := joined[0]
		days.Time, days.Open, days.Close = append(days.Time, end.Add(-day).UnixMicro()), append(days.Open, whole.Open), append(days.Close, whole.Close)
		days.High, days.Low, days.Volume = append(days.High, whole.High), append(days.Low, whole.Low), append(days.Volume, whole.Volume)
		from = to
	}
	return days
}

// read adds the lab's regime and ATR of some days.
func (h *history) read(days *bars.Series) {
	table, names := feature.NewTable(days), feature.Lookup(feature.Regime).Choices
	regimes := table.Column(feature.Regime)
	for i, atr := range table.Column(feature.ATR) {
		if math.IsNaN(atr) || atr == 0 {
			continue
		}
		ended := days.CloseTime(i)
		r := reading{from: ended.UnixMicro(), until: h.staleAt(ended).UnixMicro(), close: days.Close[i], atr: significant(atr, 6)}
		if !math.IsNaN(regimes[i]) {
			r.regime = names[int(regimes[i])]
		}
		h.readings = append(h.readings, r)
	}
}

// at is the reading that held at a moment, or nil.
func (h *history) at(moment time.Time) *reading {
	micros := moment.UnixMicro()
	i := sort.Search(len(h.readings), func(i int) bool { return h.readings[i].from > micros }) - 1
	if i < 0 || micros >= h.readings[i].until {
		return nil
	}
	return &h.readings[i]
}

func (h *history) derived(r *reading) *stream.Derived {
	return &stream.Derived{Regime: r.regime, ATRD1: new(r.atr), Bars: h.label, Through: time.UnixMicro(r.from).UTC()}
}

// significant rounds to so many digits, since prices come in every size.
func significant(value float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64) // it was just formatted
	return rounded
}
