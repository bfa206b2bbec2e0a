package paper

import (
	"time"

	"github.com/shopspring/decimal"
)

const (
	// costPlaces is the precision of the cost that a partial close releases. The last close takes the rest, so nothing is lost.
	costPlaces    = 12
	averagePlaces = 8
)

// Origin is the decision that opened a position.
type Origin struct {
	IntentID, Strategy, Reasoning string
	At                            time.Time
}

// Position is a holding in one symbol, from flat to flat. The zero Position is flat.
type Position struct {
	Symbol string
	Origin Origin
	// Quantity and its Cost are what is still open. Both are negative for a short.
	Quantity, Cost decimal.Decimal
	// Stop is the latest that was stated.
	Stop *decimal.Decimal

	// Entered is the quantity of all its entries, and is negative for a short.
	Entered decimal.Decimal
	// EntryValue and ExitValue sum quantity times price over its entries and exits.
	EntryValue, ExitValue decimal.Decimal
	// Risk is what its entries stood to lose at their stops, or nil if one had none.
	Risk *decimal.Decimal
}

// Outcome is what an order did to a position.
type Outcome struct {
	// Position is what is held afterwards.
	Position Position
	// Realized is nil unless the order reduced the position.
	Realized *decimal.Decimal
	// Closed is the old position, if the order took it to flat or through it.
	Closed *Position
}

// Apply fills an order at the price, by average cost. An order for more than is
// held the other way closes the position, and opens one from origin with the rest.
func (p Position) Apply(order Order, price decimal.Decimal, origin Origin) Outcome {
	var outcome Outcome
	closes, opens := order.Split(p.Quantity)
	if closes.IsPositive() {
		outcome.Realized = new(p.reduce(closes, price))
		if p.Quantity.IsZero() {
			outcome.Closed = new(p)
			p = Position{Symbol: order.Symbol}
		}
	}
	if opens.IsPositive() {
		if p.Quantity.IsZero() {
			p = Position{Symbol: order.Symbol, Origin: origin, Risk: new(decimal.Zero)}
		}
		order.Quantity = opens
		p.add(order, price)
	}
	outcome.Position = p
	return outcome
}

func (p *Position) add(order Order, price decimal.Decimal) {
	p.Quantity = p.Quantity.Add(order.Change())
	p.Cost = p.Cost.Add(order.Change().Mul(price))
	p.Entered = p.Entered.Add(order.Change())
	p.EntryValue = p.EntryValue.Add(order.Quantity.Mul(price))
	if order.Stop != nil {
		p.Stop = order.Stop
	}
	if p.Risk != nil && order.Protected(price) {
		p.Risk = new(p.Risk.Add(price.Sub(*order.Stop).Mul(order.Change())))
	} else {
		p.Risk = nil
	}
}

func (p *Position) reduce(quantity, price decimal.Decimal) (realized decimal.Decimal) {
	p.ExitValue = p.ExitValue.Add(quantity.Mul(price))
	if p.Quantity.IsNegative() {
		quantity = quantity.Neg()
	}
	released := p.Cost
	if !quantity.Equal(p.Quantity) {
		released = p.Cost.Mul(quantity).DivRound(p.Quantity, costPlaces)
	}
	p.Quantity, p.Cost = p.Quantity.Sub(quantity), p.Cost.Sub(released)
	return quantity.Mul(price).Sub(released)
}

// Short reports whether the position is, or was, a short.
func (p Position) Short() bool { return p.Entered.IsNegative() }

// Value is the position at the mock price of that time: negative for a short.
func (p Position) Value(at time.Time) decimal.Decimal { return p.Quantity.Mul(Price(p.Symbol, at)) }

// AveragePrice is the cost of each unit of an open position.
func (p Position) AveragePrice() decimal.Decimal { return p.Cost.DivRound(p.Quantity, averagePlaces) }

// RoundTrip is a closed position's mean entry and exit prices, and its result.
func (p Position) RoundTrip() (entry, exit, pnl decimal.Decimal) {
	size := p.Entered.Abs()
	pnl = p.ExitValue.Sub(p.EntryValue)
	if p.Short() {
		pnl = pnl.Neg()
	}
	return p.EntryValue.DivRound(size, averagePlaces), p.ExitValue.DivRound(size, averagePlaces), pnl
}
