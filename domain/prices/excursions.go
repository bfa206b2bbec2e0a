package prices

import (
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// venueSpread is the share of a price by which a fill may differ from another venue's bars.
const venueSpread = 0.005

// Excursions are how far the price went from the entry while a trade was open. Each is a lower bound:
// a bar that holds the entry or the exit is left out, since its extremes may lie outside the trade.
type Excursions struct {
	Adverse    op.Decimal `json:"adverse" doc:"At least this far against the position, in price units."`
	Favourable op.Decimal `json:"favourable" doc:"At least this far in its favour."`
	Bars       string     `json:"bars" doc:"The series' symbol and timeframe."`
}

// excursions is nil unless a whole bar lies within the trade, none is missing, and the bars agree with the trade's prices.
func (h *history) excursions(t ledger.Trade, s *bars.Series, zone *time.Location) *Excursions {
	if t.EntryAt == nil || t.ExitAt == nil || !traded(s, *t.EntryAt, t.EntryPrice) || !traded(s, *t.ExitAt, t.ExitPrice) {
		return nil
	}
	opened := *t.EntryAt
	if ledger.IsDate(opened, zone) {
		opened = opened.Add(day) // it may have opened at any time of that day
	}
	from, to := s.Index(opened), s.Index(t.ExitAt.Add(time.Microsecond-s.Timeframe.Duration()))
	if from >= to || !h.covers(s, opened, *t.ExitAt) {
		return nil
	}
	low := decimal.Min(decimal.NewFromFloat(slices.Min(s.Low[from:to])), t.EntryPrice, t.ExitPrice)
	high := decimal.Max(decimal.NewFromFloat(slices.Max(s.High[from:to])), t.EntryPrice, t.ExitPrice)
	down, up := op.Dec(t.EntryPrice.Sub(low)), op.Dec(high.Sub(t.EntryPrice))
	if t.Direction == ledger.Short {
		return &Excursions{up, down, h.label}
	}
	return &Excursions{down, up, h.label}
}

// holder is the last bar that opened by a moment, or -1.
func holder(s *bars.Series, moment time.Time) int { return s.Index(moment.Add(time.Microsecond)) - 1 }

// traded reports whether a price is near the bar of its time. One that is not has a wrong time zone, or other units.
func traded(s *bars.Series, moment time.Time, price decimal.Decimal) bool {
	i, p := holder(s, moment), ledger.Float(price)
	if i < 0 {
		return false
	}
	room := max(s.High[i]-s.Low[i], venueSpread*p)
	return p >= s.Low[i]-room && p <= s.High[i]+room
}

// covers reports whether the bars reach the end of a period with no gap. Even a short outage may hide an extreme.
func (c calendar) covers(s *bars.Series, from, to time.Time) bool {
	if s.CloseTime(s.Len() - 1).Before(to) {
		return false
	}
	within := s.Slice(holder(s, from), min(s.Index(to)+1, s.Len()))
	return !slices.ContainsFunc(within.Gaps(), func(gap bars.Gap) bool {
		return gap.Start.Before(to) && (c.neverCloses || c.isGap(gap.Start, gap.End))
	})
}
