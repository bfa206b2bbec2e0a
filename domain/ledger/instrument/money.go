package instrument

import (
	"fmt"

	"github.com/shopspring/decimal"
)

// Places is the precision of an amount whose calculation needs a division. All other amounts are exact.
const Places = 12

// SameMoney reports whether two currencies count as one. The dollar's stablecoins count as dollars.
func SameMoney(a, b string) bool { return a == b || dollars[a] && dollars[b] }

// Question is the error for an amount that cannot be known until someone supplies a term.
type Question struct {
	// Term is "multiplier", "rate" or "price".
	Term string
	// Text says what is missing, as a sentence with no full stop.
	Text string
}

func (q *Question) Error() string { return q.Text }

// Money says which currency an amount is wanted in.
type Money struct {
	// Currency is the book's.
	Currency string
	// Rate is what 1 of the instrument's currency is worth in the book's, if a fill gave it. Otherwise it is zero.
	Rate decimal.Decimal
}

// Check returns a [*Question] unless the instrument's prices can be turned into that money.
func (i Instrument) Check(in Money) error {
	switch {
	case !i.Known() && i.Inverse:
		return &Question{"multiplier", fmt.Sprintf(
			"%s is read as an inverse contract, whose size differs by venue: give as its multiplier the %s that one contract is worth, or write %s/%[2]s for the coin itself",
			i.Name, i.Currency, i.Base)}
	case !i.Known():
		return &Question{"multiplier", fmt.Sprintf(
			"the size of %s is not known: give as its multiplier what a move of 1 in its price is worth for a quantity of 1, which is 1 for shares", i.Name)}
	case !i.PricedIn(in.Currency) && !in.Rate.IsPositive() && !SameMoney(i.Base, in.Currency):
		return &Question{"rate", fmt.Sprintf(
			"%s is priced in %s and the book is in %s: give the rate between them, or use a book in %[2]s", i.Name, i.Currency, in.Currency)}
	}
	return nil
}

// PricedIn reports whether the instrument's prices need no conversion for a book in that currency.
func (i Instrument) PricedIn(currency string) bool {
	return i.Currency == "" || SameMoney(i.Currency, currency)
}

// Gain is what a quantity makes when the price moves from entry to exit. The quantity is negative for a short.
// A pair whose base is the book's currency converts at the exit price. The error is a [*Question].
func (i Instrument) Gain(quantity, entry, exit decimal.Decimal, in Money) (decimal.Decimal, error) {
	amount := quantity.Mul(i.Multiplier).Mul(exit.Sub(entry))
	if i.Inverse {
		return i.convert(amount, entry, exit, in)
	}
	return i.convert(amount, one, exit, in)
}

// Value is what a quantity is worth at a price, with the quantity's sign. The error is a [*Question].
func (i Instrument) Value(quantity, price decimal.Decimal, in Money) (decimal.Decimal, error) {
	amount := quantity.Mul(i.Multiplier)
	if !i.Inverse {
		amount = amount.Mul(price)
	}
	return i.convert(amount, one, price, in)
}

// convert turns amount / divisor, in the instrument's currency, into the book's. It divides last, and so rounds at most once.
func (i Instrument) convert(amount, divisor, price decimal.Decimal, in Money) (decimal.Decimal, error) {
	if err := i.Check(in); err != nil {
		return decimal.Zero, err
	}
	switch {
	case i.PricedIn(in.Currency):
	case in.Rate.IsPositive():
		amount = amount.Mul(in.Rate)
	default:
		divisor = divisor.Mul(price)
	}
	switch {
	case !divisor.IsPositive():
		return decimal.Zero, &Question{"price", fmt.Sprintf("%s can be valued only at a price above zero", i.Name)}
	case divisor.Equal(one):
		return amount, nil
	}
	return amount.DivRound(divisor, Places), nil
}
