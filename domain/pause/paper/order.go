// Package paper values an account of pretend cash at invented prices. The ledger pairs its fills, as it does any others.
package paper

import "github.com/shopspring/decimal"

// QuantityPlaces is the precision of a quantity: a satoshi, for bitcoin.
const QuantityPlaces = 8

// Side is which way an order trades.
type Side string

// The sides. Their values are part of the audit format.
const (
	Buy  Side = "buy"
	Sell Side = "sell"
)

// Order is a market order for a positive quantity.
type Order struct {
	Symbol   string
	Side     Side
	Quantity decimal.Decimal
	Stop     *decimal.Decimal
}

// Change is what the order adds to a position: negative for a sale.
func (o Order) Change() decimal.Decimal {
	if o.Side == Sell {
		return o.Quantity.Neg()
	}
	return o.Quantity
}

// Split divides the order into the part that closes a held quantity, which is
// negative for a short, and the part that opens or adds to a position.
func (o Order) Split(held decimal.Decimal) (closes, opens decimal.Decimal) {
	if held.Sign()*o.Change().Sign() >= 0 {
		return decimal.Zero, o.Quantity
	}
	closes = decimal.Min(o.Quantity, held.Abs())
	return closes, o.Quantity.Sub(closes)
}
