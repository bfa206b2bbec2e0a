package imports

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger/lots"
)

// Outcome is the trades and totals of a statement.
type Outcome struct {
	// Trades has every trade that the file closes, whether the book has it or not, and any
	// that its fills make of earlier ones.
	Trades []Trade
	// Open is what is still held of the file's symbols.
	Open []Position
	// Unmatched has what remains of the entries that found no position.
	Unmatched []Fill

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

// realizedCheck names the check of the results that a broker states for its own pairing.
const realizedCheck = "the broker's realised P&L"

// AskOfResults returns a question if the trades disagree with the realised P&L that the broker states, unless the
// caller chose to ignore totals. The two can be compared only after pairing with the book's earlier fills.
func (o Outcome) AskOfResults(answers Answers) error {
	for _, check := range o.Checks {
		if check.Name == realizedCheck && !check.Agrees() && answers.Totals != Ignore {
			return Ask(Question{
				Parameter: AskTotals,
				Text: fmt.Sprintf("The file gives %s as %s, and its fills come to %s. The broker may have sold lots from before the file: import the earlier file first. "+
					"Or import the rows as they are? Give totals as ignore to do so.", check.Name, check.Stated.Round(2), check.Found.Round(2)),
				Choices: []Choice{{Value: string(Ignore), Label: "Yes, go by the rows"}},
			})
		}
	}
	return nil
}

// Settle pairs the statement's fills among themselves, as if the book had none, and sums up.
func (s *Statement) Settle() Outcome { return s.Sum(Pair(s.Fills)) }

// Sum adds up the statement's own trades and those that its fills were paired into. It takes over the pairing's trades.
func (s *Statement) Sum(pairing Pairing) Outcome {
	outcome := Outcome{
		Trades: slices.Clip(s.Trades), Open: slices.Clip(s.Open),
		Skipped: slices.Clone(s.Skipped), Warnings: slices.Clone(s.Warnings), Checks: slices.Clone(s.Checks),
	}
	if len(s.Fills) > 0 {
		s.addPairing(pairing, &outcome)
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

func (s *Statement) addPairing(after Pairing, outcome *Outcome) {
	realized, stated, trades := Check{Name: realizedCheck}, 0, after.Trades
	for i := range trades {
		trade := &trades[i]
		trade.Provenance = s.Provenance
		if amount := after.Stated[i]; amount != nil {
			if i == 0 || after.Stated[i-1] != amount {
				realized.Stated = realized.Stated.Add(*amount)
			}
			realized.Found = realized.Found.Add(trade.PnL)
			stated++
		}
	}
	if len(outcome.Trades) > 0 {
		trades = append(outcome.Trades, trades...)
	}
	outcome.Trades = trades
	// A passing check is left out if some fill with a stated result found nothing to close, since it would cover only part of the file.
	unpaired := slices.ContainsFunc(after.Unmatched, func(f Fill) bool { return f.Realized != nil && !f.Realized.IsZero() })
	if realized.Tolerance = Rounding(stated); stated > 0 && (!unpaired || !realized.Agrees()) {
		outcome.Checks = append(outcome.Checks, realized)
	}
	outcome.Unmatched = after.Unmatched
	for _, fill := range after.Unmatched {
		if fill.Line > 0 {
			outcome.Skipped = append(outcome.Skipped, Skipped{Line: fill.Line, Reason: whyUnmatched(&fill)})
		}
	}
	listed := map[string]bool{}
	for _, open := range s.Open {
		listed[open.Symbol] = true
	}
	for _, open := range after.Open {
		if !listed[open.Symbol] {
			outcome.Open = append(outcome.Open, Position{Symbol: open.Symbol, Quantity: open.Quantity})
		}
	}
}

// Rounding is how far a sum of amounts, each rounded to the cent, may be from the true one.
func Rounding(amounts int) decimal.Decimal { return decimal.New(5*int64(amounts+1), -3) }

func whyUnmatched(f *Fill) string {
	const remedy = "import the file with the opening fill, and the two will be paired"
	switch f.Kind {
	case lots.Funding, lots.Charge:
		return fmt.Sprintf("it is a cost of %s that no fill opened: %s", f.Symbol, remedy)
	case lots.Split:
		return fmt.Sprintf("it splits more of %s than the fills opened: %s", f.Symbol, remedy)
	default:
		return fmt.Sprintf("it closes %s of %s that no fill opened: %s", f.Quantity.Abs(), f.Symbol, remedy)
	}
}
