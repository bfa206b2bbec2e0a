package halt

import (
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
)

// Limit is a limit that raises halts. Its value is the limit's rule code.
type Limit string

// The limits that raise halts.
const (
	DailyLoss Limit = "daily_loss"
	MaxLoss   Limit = "max_loss"
	Drawdown  Limit = "drawdown"
	// Defiance has no floor. It halts one agent.
	Defiance Limit = "defied"
)

var flooredLimits = []Limit{DailyLoss, MaxLoss, Drawdown}

// Rules are the settings of a policy that place its floors. The watermarks keep a copy, so that a trade reads one row.
type Rules struct {
	DayStartsAt, DayTimezone string
	MaxDailyLoss, MaxLoss    *decimal.Decimal
	Basis                    risk.Basis
	StopsAtStart             bool
}

func rulesOf(l risk.Limits) Rules {
	return Rules{
		DayStartsAt: l.DayStartsAt, DayTimezone: l.DayTimezone,
		MaxDailyLoss: l.MaxDailyLoss, MaxLoss: l.MaxLoss, Basis: l.MaxLossBasis, StopsAtStart: l.FloorStopsAtStart,
	}
}

// Day is a trading day. It includes Start, and not End.
type Day struct{ Start, End time.Time }

func (r Rules) day(book op.Book, at time.Time) (day Day) {
	day.Start, day.End = risk.Limits{DayStartsAt: r.DayStartsAt, DayTimezone: r.DayTimezone}.Day(book, at)
	return day
}

// Floors are the levels of equity at which a book halts.
type Floors struct {
	// DailyLoss and MaxLoss are nil where the policy sets none.
	DailyLoss, MaxLoss *decimal.Decimal
	Drawdown           decimal.Decimal
	// Equity is realised. Peak is what Drawdown is measured from, and may be above the peak by the trades' dates.
	Equity, Peak decimal.Decimal
	Day          Day
}

// Of is a limit's floor, or nil if it has none.
func (f Floors) Of(limit Limit) *decimal.Decimal {
	switch limit {
	case DailyLoss:
		return f.DailyLoss
	case MaxLoss:
		return f.MaxLoss
	default:
		return &f.Drawdown
	}
}

// Levels gives the floors as the judge takes them.
func (f Floors) Levels() risk.Floors {
	return risk.Floors{DailyLoss: f.DailyLoss, MaxLoss: f.MaxLoss, Drawdown: &f.Drawdown}
}

// floorsAt gives the floors at a time, and the next day's if nothing more is realised before it.
func (w Watermarks) floorsAt(book op.Book, at time.Time) (floors, next Floors) {
	day := w.Rules.day(book, at)
	return w.floors(day), w.floors(w.Rules.day(book, day.End))
}

// floors returns the floors of a day. The best day's end is the higher of those on the Learnt and Dated paths.
func (w Watermarks) floors(day Day) Floors {
	w.Learnt.roll(day)
	w.Dated.roll(day)
	// The start moves with deposits and withdrawals, so neither gives room nor takes it.
	start := w.Equity.Sub(w.Learnt.Profit)
	f := Floors{Equity: w.Equity, Peak: w.Peak, Day: day, Drawdown: w.Peak.Sub(w.Peak.Mul(w.DrawdownLimit))}
	if most := w.Rules.MaxDailyLoss; most != nil {
		f.DailyLoss = new(start.Add(w.Learnt.DayStart).Sub(*most))
	}
	if most := w.Rules.MaxLoss; most != nil {
		if w.Rules.Basis == risk.Static || w.Rules.StopsAtStart {
			// With these floors, profit adds room. Withdrawing that profit must therefore remove the room again.
			start = start.Add(w.paidOut(start))
		}
		floor := start.Sub(*most)
		switch w.Rules.Basis {
		case risk.TrailingDayEnd:
			floor = floor.Add(decimal.Max(w.Learnt.BestDayEnd, w.Dated.BestDayEnd))
		case risk.Trailing:
			floor = floor.Add(w.Learnt.Best)
		default:
		}
		if w.Rules.StopsAtStart {
			floor = decimal.Min(floor, start)
		}
		f.MaxLoss = &floor
	}
	return f
}

// paidOut is the part of the net withdrawals that was profit. It is bounded by the best
// profit and not by the present one, so that a later loss does not lower the floor.
func (w Watermarks) paidOut(start decimal.Decimal) decimal.Decimal {
	return decimal.Max(decimal.Min(w.opening.Sub(start), w.Learnt.Best), decimal.Zero)
}
