package halt

import (
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
)

// Path is the fold of a book's trades in some order. Its amounts are total profit, which cash does not move.
type Path struct {
	// At is the time of its latest step.
	At                                 time.Time
	Profit, DayStart, BestDayEnd, Best decimal.Decimal
}

// roll ends the path's day, if the given one is later.
func (p *Path) roll(day Day) {
	if p.At.Before(day.Start) {
		p.At, p.DayStart, p.BestDayEnd = day.Start, p.Profit, decimal.Max(p.BestDayEnd, p.Profit)
	}
}

// step adds a result at a time within a day.
func (p *Path) step(day Day, at time.Time, amount decimal.Decimal) {
	p.roll(day)
	if at.After(p.At) {
		p.At = at
	}
	p.Profit = p.Profit.Add(amount)
	p.Best = decimal.Max(p.Best, p.Profit)
}

// Watermarks are the highs from which a book's floors are computed. They follow the order in which results
// were recorded, and are raised further if the order of the trades' dates gives a higher value. So a trade's
// date can raise a floor, but only a person's change lowers one.
type Watermarks struct {
	Rules         Rules
	DrawdownLimit decimal.Decimal
	// Equity is realised, and OpenLoss is what the open positions had lost at their marks and in fees, as of the last move.
	Equity, OpenLoss decimal.Decimal
	// Peak is never under DatedPeak, which is the peak of the book's state.
	Peak, DatedPeak decimal.Decimal
	// Learnt is the path in the order of recording, and Dated in the order of the trades' dates. Dated keeps Best and
	// BestDayEnd only while max_loss is set, since recomputing them reads the whole book.
	Learnt, Dated Path
	// opening is the book's starting equity. It is not stored with the rest.
	opening decimal.Decimal
}

func openingWatermarks(book op.Book) Watermarks {
	start := book.StartingEquity
	return Watermarks{Rules: rulesOf(risk.Default()), DrawdownLimit: book.DrawdownLimit, Equity: start, Peak: start, DatedPeak: start, opening: start}
}

func (s Stored) watermarks(book op.Book) Watermarks {
	if s.Watermarks == nil {
		return openingWatermarks(book)
	}
	w := *s.Watermarks
	w.opening = book.StartingEquity
	return w
}

func (s Stored) profit(book op.Book) decimal.Decimal {
	return s.Equity.Sub(book.StartingEquity).Sub(s.Cash)
}

// learn counts a result as made now, whatever its date.
func (w *Watermarks) learn(day Day, now time.Time, amount decimal.Decimal) {
	w.Learnt.step(day, now, amount)
	w.Equity = w.Equity.Add(amount)
	w.Peak = decimal.Max(w.Peak, w.Equity)
}

// restate applies a person's change to the past, such as an import, a correction or a void. It lowers each
// watermark by the profit that the change removed or by the fall in its value by date, whichever is larger. A
// high that agents' dates had hidden from the ledger's own state is kept.
func (w *Watermarks) restate(book op.Book, day Day, to Stored, dated Path, onlyAdds bool) {
	w.Learnt.roll(day)
	was := w.Dated
	was.roll(day)
	dated.roll(day)
	gain := to.profit(book).Sub(w.Learnt.Profit)
	lower := func(mark, from, to decimal.Decimal) decimal.Decimal {
		return mark.Add(decimal.Min(decimal.Zero, gain, to.Sub(from)))
	}

	switch cash := to.Equity.Sub(w.Equity).Sub(gain); {
	case w.Peak.Equal(w.DatedPeak):
		w.Peak = to.Peak
	case cash.IsZero():
		w.Peak = lower(w.Peak, w.DatedPeak, to.Peak)
	default:
		w.Peak = ledger.PeakAfterCash(w.Peak, w.Equity, cash).Add(decimal.Min(decimal.Zero, gain))
	}
	// Earlier days' results move the day's start. Voiding a back-dated loss does not, since that loss was counted today.
	if earlier := dated.DayStart.Sub(was.DayStart); onlyAdds || earlier.IsNegative() {
		w.Learnt.DayStart = w.Learnt.DayStart.Add(earlier)
	}
	w.Learnt.Best = lower(w.Learnt.Best, was.Best, dated.Best)
	w.Learnt.BestDayEnd = decimal.Max(lower(w.Learnt.BestDayEnd, was.BestDayEnd, dated.BestDayEnd), dated.BestDayEnd)
	w.Learnt.Profit, w.Equity = to.profit(book), to.Equity
}

// settle ends a move. It raises the watermarks to those of the dates, except the best day's end,
// which the rest of a day that is reported late may yet bring down.
func (w *Watermarks) settle(book op.Book, day Day, now time.Time, to Stored, dated Path) {
	w.learn(day, now, to.profit(book).Sub(w.Learnt.Profit))
	w.Equity, w.DrawdownLimit = to.Equity, book.DrawdownLimit
	w.Dated, w.DatedPeak = dated, to.Peak
	dated.roll(day)
	w.Peak = decimal.Max(w.Peak, to.Peak)
	w.Learnt.DayStart = decimal.Max(w.Learnt.DayStart, dated.DayStart)
	w.Learnt.Best = decimal.Max(w.Learnt.Best, dated.Best)
}

// room is how far equity at marks is above a limit's floor, or nil if it has none.
func (w Watermarks) room(day Day, limit Limit) *decimal.Decimal {
	floor := w.floors(day).Of(limit)
	// A book whose cash was all withdrawn has lost nothing.
	if floor == nil || limit == Drawdown && w.Peak.IsZero() && w.Equity.IsZero() {
		return nil
	}
	return new(w.Equity.Sub(w.OpenLoss).Sub(*floor))
}
