package lots

import (
	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger/instrument"
)

const (
	// sharePlaces is where a share of an amount, or a mean price, is rounded.
	sharePlaces = instrument.Places
	// finePlaces is where a figure is rounded that will be multiplied again.
	finePlaces = 2 * sharePlaces
)

// RoundedPrice is the fraction by which two sources' prices for one fill may differ.
var RoundedPrice = decimal.New(5, -4)

// Share returns amount * part / whole. It rounds to sharePlaces, unless part is the whole.
func Share(amount, part, whole decimal.Decimal) decimal.Decimal {
	if amount.IsZero() || part.Equal(whole) {
		return amount
	}
	return amount.Mul(part).DivRound(whole, sharePlaces)
}

// SetTerms gives the fill an instrument's terms, for a book in a currency. A multiplier or rate that the
// fill states comes first. If a term is still unknown, the error is an [*instrument.Question].
func (f *Fill) SetTerms(of instrument.Instrument, currency string) error {
	of = of.WithMultiplier(f.Multiplier)
	f.Multiplier, f.Inverse = of.Multiplier, of.Inverse
	f.PairRate = f.Rate.IsZero() && !of.PricedIn(currency) && instrument.SameMoney(of.Base, currency)
	return of.Check(instrument.Money{Currency: currency, Rate: f.Rate})
}

// Terms turn prices into the book's money. Each is as in [Fill].
type Terms struct {
	Multiplier, Rate  decimal.Decimal
	Inverse, PairRate bool
}

func (f *Fill) terms() Terms {
	return Terms{Multiplier: f.Multiplier, Rate: f.Rate, Inverse: f.Inverse, PairRate: f.PairRate}
}

// contract restates the terms for package instrument, which converts money. Only whether its currencies are equal matters.
func (t Terms) contract() (instrument.Instrument, instrument.Money) {
	const book, other = "book", "other"
	contract := instrument.Instrument{Multiplier: t.Multiplier, Inverse: t.Inverse}
	if t.PairRate || !t.Rate.IsZero() {
		contract.Base, contract.Currency = book, other
	}
	return contract, instrument.Money{Currency: book, Rate: t.Rate}
}

// worth is what a size cost at a price, in the currency that it settles in.
func (t Terms) worth(size, price decimal.Decimal) decimal.Decimal {
	switch {
	case !t.Inverse:
		return size.Mul(price).Mul(t.Multiplier)
	case price.IsZero():
		return decimal.Zero
	default:
		return size.Mul(t.Multiplier).DivRound(price, finePlaces)
	}
}

// breakEven is the price at which some lots are worth what they cost. The multiplier must be known.
func (t Terms) breakEven(open Amounts) decimal.Decimal {
	if t.Inverse && !open.Worth.IsZero() {
		return open.Size.Mul(t.Multiplier).DivRound(open.Worth, finePlaces)
	}
	return open.Worth.DivRound(open.Size.Mul(t.Multiplier), finePlaces)
}

// gain is what some long lots make at a price. It is zero if the multiplier is unknown, or the price cannot convert it.
func (t Terms) gain(open Amounts, price decimal.Decimal) decimal.Decimal {
	contract, money := t.contract()
	switch {
	case !contract.Known():
		return decimal.Zero
	case !t.Inverse && contract.Currency == "":
		// No mean price is needed, so the result is exactly the cash that moves.
		return t.worth(open.Size, price).Sub(open.Worth)
	}
	gain, _ := contract.Gain(open.Size, t.breakEven(open), price, money)
	return gain.Round(sharePlaces)
}

// value is a size at a price, in the book's money. It is zero where [Terms.gain] is.
func (t Terms) value(size, price decimal.Decimal) decimal.Decimal {
	contract, money := t.contract()
	value, _ := contract.Value(size, price, money)
	return value
}
