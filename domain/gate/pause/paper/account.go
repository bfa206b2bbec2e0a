package paper

import (
	"time"

	"github.com/shopspring/decimal"
)

// Account is a book's paper ledger.
type Account struct {
	StartingCash decimal.Decimal
	// Realized sums the results of all its fills.
	Realized  decimal.Decimal
	Positions []Position
}

// Position is flat if nothing is held in the symbol.
func (a Account) Position(symbol string) Position {
	for _, position := range a.Positions {
		if position.Symbol == symbol {
			return position
		}
	}
	return Position{Symbol: symbol}
}

// Cash is what is not in positions. A short sale adds its proceeds.
func (a Account) Cash() decimal.Decimal {
	cash := a.StartingCash.Add(a.Realized)
	for _, position := range a.Positions {
		cash = cash.Sub(position.Cost)
	}
	return cash
}

// Equity is the cash plus the positions, at the mock prices of that time.
func (a Account) Equity(at time.Time) decimal.Decimal {
	equity := a.Cash()
	for _, position := range a.Positions {
		equity = equity.Add(position.Value(at))
	}
	return equity
}

// Exposure sums the sizes of the positions, long plus short: all of them, and those that share the symbol's underlying.
func (a Account) Exposure(symbol string, at time.Time) (all, alike decimal.Decimal) {
	for _, position := range a.Positions {
		size := position.Value(at).Abs()
		all = all.Add(size)
		if Underlying(position.Symbol) == Underlying(symbol) {
			alike = alike.Add(size)
		}
	}
	return all, alike
}
