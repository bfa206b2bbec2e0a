package paper

import (
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger/instrument"
)

// Account is a book's pretend cash, with its positions of provenance mock.
type Account struct {
	StartingCash decimal.Decimal
	// Spent is what all its purchases cost, less what its sales brought in.
	Spent decimal.Decimal
	// Realized sums the results of all its fills.
	Realized   decimal.Decimal
	LastFillAt time.Time
	Positions  []Position
}

// Position is flat if nothing is held in the symbol's instrument.
func (a Account) Position(symbol string) Position {
	name := instrument.Of(symbol).Name
	for _, position := range a.Positions {
		if position.Symbol == name {
			return position
		}
	}
	return Position{Symbol: name}
}

// Reducible lists the symbols of the positions that an order in a symbol may mean to reduce: its own if it is held, and else
// the others in the same asset, as BTCUSD is for BTC. With a side, only those that the side would reduce count.
func (a Account) Reducible(symbol string, side Side) (symbols []string) {
	if !a.Position(symbol).Quantity.IsZero() {
		return []string{symbol}
	}
	for _, position := range a.Positions {
		if pricedAs(position.Symbol) == pricedAs(symbol) && (side == "" || position.Short() == (side == Buy)) {
			symbols = append(symbols, position.Symbol)
		}
	}
	return symbols
}

// Cash is what is not in positions. A short sale adds its proceeds.
func (a Account) Cash() decimal.Decimal { return a.StartingCash.Sub(a.Spent) }

// Equity is the cash plus the positions, at the mock prices of that time.
func (a Account) Equity(at time.Time) decimal.Decimal {
	equity := a.Cash()
	for _, position := range a.Positions {
		equity = equity.Add(position.Value(at))
	}
	return equity
}
