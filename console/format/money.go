package format

import (
	"context"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
)

// smallMoneyDigits are the significant digits of an amount below 1, where cents would hide it.
const smallMoneyDigits = 6

// Currency writes amounts to a currency's own precision. The blank one has cents.
type Currency string

type currencyKey struct{}

// WithCurrency sets the currency of the page that is drawn under the context.
func WithCurrency(ctx context.Context, code string) context.Context {
	return context.WithValue(ctx, currencyKey{}, Currency(code))
}

// In is the currency of the page's book.
func In(ctx context.Context) Currency {
	currency, _ := ctx.Value(currencyKey{}).(Currency)
	return currency
}

// Round is an amount to the currency's smallest unit. One below 1 keeps six significant digits if that is finer.
func (c Currency) Round(amount op.Decimal) op.Decimal {
	places := int32(op.CurrencyPlaces(string(c)))
	if amount.Abs().LessThan(decimal.NewFromInt(1)) {
		places = max(places, placesFor(amount.Decimal, smallMoneyDigits))
	}
	return op.Dec(amount.Round(places))
}

// Money writes an amount as [Currency.Round] leaves it.
func (c Currency) Money(amount op.Decimal) string {
	return write(c.Round(amount).Decimal, op.CurrencyPlaces(string(c)))
}

// Risk rounds up to the smallest unit, as the brakes do, so that every page shows one figure for it.
func (c Currency) Risk(amount op.Decimal) string {
	return c.Money(op.Dec(amount.RoundCeil(int32(op.CurrencyPlaces(string(c))))))
}

// SignedMoney is [Currency.Money] with a plus before a gain.
func (c Currency) SignedMoney(amount op.Decimal) string {
	return plus(amount.IsPositive()) + c.Money(amount)
}

// Average is a mean or an estimate of money, to the smallest unit unless that leaves fewer than two significant digits.
func (c Currency) Average(amount op.Decimal) string {
	places := op.CurrencyPlaces(string(c))
	return plus(amount.IsPositive()) + write(amount.Round(max(int32(places), placesFor(amount.Decimal, 2))), places)
}
