package paper

import (
	"time"

	"github.com/shopspring/decimal"
)

const averagePlaces = 8

// Origin is the decision that opened a position.
type Origin struct {
	IntentID, Strategy string
	At                 time.Time
}

// Position is what the ledger's open lots of one instrument come to. The zero Position is flat.
type Position struct {
	// Symbol is the instrument's name.
	Symbol string
	Origin Origin
	// Quantity and its Cost are what is still open. Both are negative for a short.
	Quantity, Cost decimal.Decimal
	// Stop is the latest that was stated.
	Stop *decimal.Decimal
}

// Short reports whether the position is a short.
func (p Position) Short() bool { return p.Quantity.IsNegative() }

// Value is the position at the mock price of that time: negative for a short.
func (p Position) Value(at time.Time) decimal.Decimal { return p.Quantity.Mul(Price(p.Symbol, at)) }

// AveragePrice is the cost of each unit of an open position.
func (p Position) AveragePrice() decimal.Decimal { return p.Cost.DivRound(p.Quantity, averagePlaces) }
