package validation

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// longestRecordYears is longer than any trade log, so that a mistyped year cannot make millions of idle days.
const longestRecordYears = 100

// Trade is a closed position.
type Trade struct {
	// EntryAt, Direction and Regime are zero if they are not known.
	EntryAt, ExitAt time.Time
	Direction       ledger.Direction
	Regime          string
	// PnL is net of fees.
	PnL decimal.Decimal
}

// piece is a trade that may be only part of its position.
type piece struct {
	Trade
	position ledger.PositionKey
}

func pieceOf(stored ledger.Trade, book op.Book) piece {
	trade := Trade{ExitAt: stored.ClosedAt(), Direction: stored.Direction, Regime: stored.Regime, PnL: stored.PnL}
	if stored.EntryAt != nil {
		trade.EntryAt = *stored.EntryAt
	}
	return piece{trade, stored.PositionKey(book)}
}

// positionsOf merges the pieces of each position into one trade. Otherwise a position that was closed over several days would count as
// several bets, and make the record look steadier than it is.
func positionsOf(pieces []piece) (trades []Trade) {
	slices.SortStableFunc(pieces, func(a, b piece) int { return a.ExitAt.Compare(b.ExitAt) })
	for _, indexes := range ledger.Group(pieces, func(p piece) ledger.PositionKey { return p.position }) {
		whole := pieces[indexes[0]].Trade
		for _, i := range indexes[1:] {
			next := pieces[i]
			whole.ExitAt, whole.Regime, whole.PnL = next.ExitAt, cmp.Or(whole.Regime, next.Regime), whole.PnL.Add(next.PnL)
			if !next.EntryAt.IsZero() && (whole.EntryAt.IsZero() || next.EntryAt.Before(whole.EntryAt)) {
				whole.EntryAt = next.EntryAt
			}
		}
		trades = append(trades, whole)
	}
	return trades
}

// FromTrades sums at least one trade by the day of its exit, with a zero for each idle day from
// the first entry on: leaving those out would inflate the annual Sharpe ratio. The series is
// in money unless there is a starting equity.
func FromTrades(trades []Trade, zone *time.Location, startingEquity *decimal.Decimal) (*Series, error) {
	byDay := map[int][]Trade{}
	first, last := dayNumber(trades[0].ExitAt.In(zone)), dayNumber(trades[0].ExitAt.In(zone))
	for _, trade := range trades {
		exit := dayNumber(trade.ExitAt.In(zone))
		byDay[exit] = append(byDay[exit], trade)
		first, last = min(first, exit), max(last, exit)
		if !trade.EntryAt.IsZero() {
			first = min(first, dayNumber(trade.EntryAt.In(zone)))
		}
	}
	if last-first > longestRecordYears*daysInYear {
		return nil, refusal("the trades run from %s to %s, over %d years: correct the date that is wrong",
			dateOf(first).Format(time.DateOnly), dateOf(last).Format(time.DateOnly), longestRecordYears)
	}

	s, calendar := &Series{InMoney: startingEquity == nil, PeriodsPerYear: tradingDaysInYear}, "weekdays"
	everyDay := slices.ContainsFunc(trades, func(trade Trade) bool { return onWeekend(trade.ExitAt.In(zone)) })
	if everyDay {
		s.PeriodsPerYear, calendar = daysInYear, "days of the week"
	}
	for day := first; day <= last; day++ {
		if date := dateOf(day); everyDay || !onWeekend(date) {
			s.Times, s.Trades = append(s.Times, date), append(s.Trades, byDay[day])
		}
	}
	s.readAs = fmt.Sprintf("Net P&L was summed by day of exit in %s, over all %s (%.0f a year), with idle days as zero.", zone, calendar, s.PeriodsPerYear)
	s.warn("A trade counts only when it closes, so losses on open positions are unseen and the drawdown is understated.")
	return s, s.valueDays(startingEquity)
}

func (s *Series) valueDays(startingEquity *decimal.Decimal) error {
	s.Values = s.dailyPnL()
	if startingEquity == nil {
		return nil
	}
	equity := *startingEquity
	for i, trades := range s.Trades {
		s.Values[i] /= equity.InexactFloat64()
		if equity = equity.Add(net(trades)); !equity.IsPositive() {
			return op.Invalid("starting_equity", "is all lost by %s, after which there are no returns: give the real amount, or none to test the P&L itself", s.Times[i].Format(time.DateOnly))
		}
	}
	s.readAs += " Each day's is a return on the equity before it."
	return nil
}

func (s *Series) dailyPnL() []float64 {
	amounts := make([]float64, len(s.Trades))
	for i, trades := range s.Trades {
		amounts[i] = net(trades).InexactFloat64()
	}
	return amounts
}

func net(trades []Trade) (sum decimal.Decimal) {
	for _, trade := range trades {
		sum = sum.Add(trade.PnL)
	}
	return sum
}

func dateOf(day int) time.Time { return time.Unix(int64(day)*secondsInDay, 0).UTC() }

func onWeekend(t time.Time) bool { return t.Weekday() == time.Saturday || t.Weekday() == time.Sunday }
