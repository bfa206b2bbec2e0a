package imports

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/shopspring/decimal"
)

// Outcome is what a statement comes to, given the fills that a book already has.
type Outcome struct {
	// Trades has every trade that the file closes, whether the book has it or not, and any
	// that its fills make of earlier ones.
	Trades []Trade
	// NewFills are the file's fills that the book lacks.
	NewFills []Fill
	// Superseded has the keys of the trades that the earlier fills made, and that no longer stand.
	Superseded []string
	// Open is what is still held of the file's symbols.
	Open []Position

	// NetPnL, Wins and Losses cover Trades. A flat trade is neither a win nor a loss.
	NetPnL       decimal.Decimal
	Wins, Losses int

	// Skipped, Warnings and Checks include the statement's.
	Skipped  []Skipped
	Warnings []string
	Checks   []Check
}

// Reconciled reports whether the file has totals of its own, and all agree with what was read.
func (o Outcome) Reconciled() bool {
	return len(o.Checks) > 0 && !slices.ContainsFunc(o.Checks, func(c Check) bool { return !c.Agrees() })
}

// Settle pairs the statement's fills with the earlier ones, and sums up. It changes neither.
func (s *Statement) Settle(earlier []Fill) Outcome {
	outcome := Outcome{
		Trades: slices.Clip(s.Trades), Open: slices.Clip(s.Open),
		Skipped: slices.Clone(s.Skipped), Warnings: slices.Clone(s.Warnings), Checks: slices.Clone(s.Checks),
	}
	if len(s.Fills) > 0 {
		s.pair(earlier, &outcome)
	}
	for i := range outcome.Trades {
		pnl := outcome.Trades[i].PnL
		outcome.NetPnL = outcome.NetPnL.Add(pnl)
		switch {
		case pnl.IsPositive():
			outcome.Wins++
		case pnl.IsNegative():
			outcome.Losses++
		}
	}
	slices.SortStableFunc(outcome.Skipped, func(a, b Skipped) int { return cmp.Compare(a.Line, b.Line) })

	if len(outcome.Checks) == 0 {
		outcome.Warnings = append(outcome.Warnings, "The file has no totals of its own to reconcile with.")
	}
	for _, check := range outcome.Checks {
		if !check.Agrees() {
			outcome.Warnings = append(outcome.Warnings,
				fmt.Sprintf("The file does not reconcile: it gives %s as %s, and the rows that were read come to %s.", check.Name, check.Stated, check.Found))
		}
	}
	return outcome
}

func (s *Statement) pair(earlier []Fill, outcome *Outcome) {
	history, before := s.Fills, []Trade(nil)
	outcome.NewFills = s.Fills
	if len(earlier) > 0 {
		history, outcome.NewFills = s.merge(earlier)
		earlier = slices.Clone(earlier)
		SortFills(earlier)
		before = Pair(earlier).Trades
	}
	gone := make(map[string]bool, len(before))
	for i := range before {
		gone[before[i].Key] = true
	}

	after := Pair(history)
	realized, stated := Check{Name: "the realised P&L"}, 0
	trades := after.Trades[:0]
	for i, trade := range after.Trades {
		known := gone[trade.Key]
		delete(gone, trade.Key)
		if known && trade.Line == 0 {
			continue
		}
		trade.Provenance = s.Provenance
		trades = append(trades, trade)
		if amount := history[after.closers[i]].Realized; amount != nil {
			realized.Stated, realized.Found = realized.Stated.Add(*amount), realized.Found.Add(trade.PnL)
			stated++
		}
	}
	if len(outcome.Trades) > 0 {
		trades = append(outcome.Trades, trades...)
	}
	outcome.Trades = trades
	if stated > 0 {
		realized.Tolerance = Rounding(stated)
		outcome.Checks = append(outcome.Checks, realized)
	}
	for i := range before {
		if gone[before[i].Key] {
			outcome.Superseded = append(outcome.Superseded, before[i].Key)
		}
	}
	for _, fill := range after.Unmatched {
		if fill.Line > 0 {
			outcome.Skipped = append(outcome.Skipped, Skipped{Line: fill.Line, Reason: fmt.Sprintf(
				"it closes %s of %s that no fill opened: import the file with the opening fill, and the two will be paired", fill.Quantity.Abs(), fill.Symbol)})
		}
	}
	outcome.Open = append(outcome.Open, positions(after.Open)...)
}

// Rounding is how far a sum of amounts, each rounded to the cent, may be from the true one.
func Rounding(amounts int) decimal.Decimal { return decimal.New(5*int64(amounts+1), -3) }

// merge gives the whole history, in which only the fills that the file has too have a line.
func (s *Statement) merge(earlier []Fill) (history, added []Fill) {
	history = append(make([]Fill, 0, len(earlier)+len(s.Fills)), earlier...)
	places := make(map[string]int, len(earlier))
	for i := range history {
		history[i].Line, history[i].Realized = 0, nil
		places[history[i].Key] = i
	}
	for _, fill := range s.Fills {
		if i, known := places[fill.Key]; known {
			history[i].Line, history[i].Realized = fill.Line, fill.Realized
		} else {
			added = append(added, fill)
		}
	}
	history = append(history, added...)
	SortFills(history)
	return history, added
}

// positions adds up the lots, in which each side of an instrument is one run.
func positions(lots []Fill) []Position {
	var open []Position
	for i := range lots {
		if i == 0 || lots[i].instrument() != lots[i-1].instrument() || lots[i].Quantity.Sign() != lots[i-1].Quantity.Sign() {
			open = append(open, Position{Symbol: lots[i].Symbol})
		}
		last := &open[len(open)-1]
		last.Quantity = last.Quantity.Add(lots[i].Quantity)
	}
	return open
}
