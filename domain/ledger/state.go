package ledger

import (
	"cmp"
	"fmt"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
)

const (
	minAppetite = 0.1
	// cutEarlyAppetite is the share of its appetite that a book keeps while it cuts winners early.
	cutEarlyAppetite = 0.8

	// peakPlaces is the precision of a peak that a cash movement has scaled.
	peakPlaces = 12
)

// Place orders a book's history: by time, and then by id, byte by byte.
type Place struct {
	At time.Time `json:"at"`
	ID string    `json:"id"`
}

// Compare orders places by time, then id.
func (p Place) Compare(other Place) int {
	return cmp.Or(p.At.Compare(other.At), cmp.Compare(p.ID, other.ID))
}

// Entry is a live trade or an adjustment: whatever moves a book's state.
type Entry struct {
	Place
	// Adjustment is empty for a trade.
	Adjustment AdjustmentKind
	// Amount is a trade's P&L, or the size of a cash movement.
	Amount decimal.Decimal
}

// Place is where the trade stands in its book's history.
func (t Trade) Place() Place { return Place{t.ClosedAt(), t.ID} }

// Entry is how a live trade moves the book's money.
func (t Trade) Entry() Entry { return Entry{Place: t.Place(), Amount: t.PnL} }

// State is the fold of a book's entries, in order, up to and including Last. [State.Apply] moves
// its money by each entry, and [State.Observe] its mood and holds by each position.
type State struct {
	Last            Place
	Entries, Trades int

	Equity, Peak decimal.Decimal

	Mood
	Recent Recent
	Holds  Holds

	// Open holds the spans that the next entry joins, encoded, since only a write needs them.
	Open []byte
}

// OpeningState is the state of a book with no entries.
func OpeningState(book op.Book) State {
	mood := Mood{Confidence: startingConfidence}
	return State{Equity: book.StartingEquity, Peak: book.StartingEquity, Mood: mood, Recent: Recent{before: mood}}
}

// Apply folds in the entry that follows Last.
func (s *State) Apply(entry Entry) {
	s.Last = entry.Place
	s.Entries++
	if entry.Adjustment == "" {
		s.Trades++
	}
	s.move(entry.Adjustment, entry.Amount)
}

// move applies an adjustment or, if there is none, a trade's result.
func (s *State) move(adjustment AdjustmentKind, amount decimal.Decimal) {
	switch adjustment {
	case Deposit:
		s.moveCash(amount)
	case Withdrawal:
		s.moveCash(amount.Neg())
	case PeakReset:
		s.Peak = decimal.Zero
	default:
		s.Equity = s.Equity.Add(amount)
	}
	s.Peak = decimal.Max(s.Peak, s.Equity, decimal.Zero)
}

// moveCash keeps the drawdown as a fraction. Where equity is not positive
// there is no proportion to keep, so it keeps the drawdown as an amount.
func (s *State) moveCash(amount decimal.Decimal) {
	after := s.Equity.Add(amount)
	switch {
	case s.Peak.Equal(s.Equity):
		s.Peak = after
	case s.Equity.IsPositive() && !after.IsNegative():
		// Rounding up means that moving cash can never take a book back under its limit.
		peak, rest := s.Peak.Mul(after).QuoRem(s.Equity, peakPlaces)
		if !rest.IsZero() {
			peak = peak.Add(decimal.New(1, -peakPlaces))
		}
		s.Peak = peak
	default:
		s.Peak = s.Peak.Add(amount)
	}
	s.Equity = after
}

// Drawdown is the fraction of the peak that has been lost, from 0 to 1.
func (s State) Drawdown() float64 {
	switch {
	case s.Equity.IsNegative():
		return 1
	case s.Peak.IsZero():
		return 0
	}
	return *quotient(s.Peak.Sub(s.Equity), s.Peak)
}

// Action compares in decimal, so that exactly half the limit and exactly the limit both count.
func (s State) Action(book op.Book) Action {
	lost, allowed := s.Peak.Sub(s.Equity), s.Peak.Mul(book.DrawdownLimit)
	switch {
	case lost.GreaterThanOrEqual(allowed):
		return StopTrading
	case lost.Add(lost).GreaterThanOrEqual(allowed):
		return ReduceSize
	default:
		return Normal
	}
}

// RiskAppetite falls with the square of the share of the limit that is used: slowly at first, then fast.
func (s State) RiskAppetite(book op.Book) float64 {
	if s.Action(book) == StopTrading {
		return minAppetite
	}
	used := s.Drawdown() / book.DrawdownLimit.InexactFloat64()
	appetite := 1 - used*used
	if s.Holds.CutsWinnersEarly() {
		appetite *= cutEarlyAppetite
	}
	return max(minAppetite, appetite)
}

func (s State) reason(book op.Book) string {
	limit := book.DrawdownLimit.Shift(2)
	half := limit.Div(decimalOf(2))
	drawdown := s.DrawdownPercent()
	switch action := s.Action(book); {
	case !s.Equity.IsPositive():
		return "The book has no equity left. An admin or owner must record a deposit before it trades again."
	case action == StopTrading:
		return fmt.Sprintf("Drawdown is %s%%, at or past the limit of %s%%. Stop until an admin or owner resets the peak or raises the limit.", drawdown, limit)
	case action == ReduceSize:
		return fmt.Sprintf("Drawdown is %s%%. Trade smaller until it is back under %s%%, and stop at %s%%.", drawdown, half, limit)
	default:
		return fmt.Sprintf("Drawdown is %s%%. Reduce size from %s%%, and stop at %s%%.", drawdown, half, limit)
	}
}

// DrawdownPercent is cut, not rounded, so that it never reads as having reached a limit that it has not.
func (s State) DrawdownPercent() decimal.Decimal {
	return decimal.NewFromFloat(s.Drawdown()).Shift(2).Truncate(2)
}
