package statement

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// price gives an execution its price, currency, terms and fee. It returns the row's amount, and whether that can be used to check them.
func (f *plainFills) price(row *row, fill *imports.Fill) (amount, bool) {
	size, value := fill.Quantity.Abs(), f.column(imports.RoleValue)
	var stated tabular.Number
	if !tabular.IsMissing(row.Cell(value)) {
		stated = row.amount(value)
	}
	price, judges := f.quotedPrice(row, stated.Value)
	quoted := f.moneyAt(row, f.column(imports.RolePrice), price.Unit)
	prices := f.pricedIn(quoted, fill.Symbol)
	fill.Price = prices.whole(price.Value)
	fill.Multiplier = f.multiplierOf(row, fill.Symbol, size, fill.Price, prices)
	if price.Value.IsZero() && !stated.Value.IsZero() && judges {
		f.priceByAmount(row, fill, prices, stated.Value)
	}
	if fill.Quantity.IsNegative() && size.Equal(stated.Value) && size.Shift(-3).IsInteger() && fill.Price.LessThanOrEqual(one) && cusip.MatchString(fill.Symbol) {
		// A bond that is repaid has a price of 1 or none, although it was bought in percent of par.
		f.afterKeys[row.Line], judges = func(fill *imports.Fill) { fill.Price, fill.Multiplier = hundred, one.Shift(-2) }, false
		delete(f.contracts.unsized, fill.Symbol)
	}
	fill.Inverse = f.isInverse(fill, stated.Value)
	paidIn := f.settle(fill, prices)

	settled := f.moneyAt(row, value, stated.Unit)
	if settled.pence && stated.Value.Abs().LessThan(size.Mul(fill.Price).Shift(1)) {
		// Beside prices in pence, an amount is often in pounds.
		settled.pence = false
	}
	stated.Value = settled.whole(stated.Value)
	switch of := f.instrument(fill.Symbol); {
	case stated.Value.IsZero() || !judges || !fill.Price.IsPositive():
		judges = false
	case fill.Inverse, fill.PairRate:
		judges = fill.Inverse && f.sameMoney(settled.code, of.Base)
	case settled.code != "" && !f.sameMoney(settled.code, prices.code) || !fill.Rate.IsZero():
		f.convert(row, fill, settled, stated.Value.Abs())
		return amount{}, false
	}
	if fill.Fee = f.costs(row, fill, paidIn); !fill.Rate.IsZero() {
		fill.Rate = f.rateOf(f.instrument(fill.Symbol).Currency, otherCurrency)
	}
	return amount{written: stated.Value, sized: !row.blank(f.column(imports.RoleMultiplier)), pence: prices.pence}, judges
}

// finePlaces is where a rate or a price is rounded that will be multiplied back into an amount.
const finePlaces = 18

// otherCurrency starts the question about a rate that neither the row nor its pair gives.
const otherCurrency = "Some prices are in %s, which is not the account's currency."

// describedPrice matches the end of "Bought 1 /MESM6 @ 5600.25".
var describedPrice = regexp.MustCompile(`@ ?(-?[\d.]+)$`)

// quotedPrice is the price as the market quotes it, or 0 if there is only an amount. It also reports whether the amount is what the fill came to.
func (f *plainFills) quotedPrice(row *row, value decimal.Decimal) (tabular.Number, bool) {
	column := f.column(imports.RolePrice)
	if f.mapping.layout.cashPrices && oneOf(row.Cell(f.column(imports.RoleKind)), "future") {
		// A future's cash is the day's gain, so its price is only in its description.
		if match := describedPrice.FindStringSubmatch(row.Cell(f.column(imports.RoleDescription))); match != nil {
			if price, err := tabular.ParseNumber(match[1], imports.Point); err == nil {
				return price, false
			}
		}
		row.fail("the file gives a future's cash, not its price")
	}
	if row.blank(column) && !value.IsZero() {
		return tabular.Number{}, true
	}
	price := row.amount(column)
	if f.mapping.layout.cashPrices {
		price.Value = imports.Share(price.Value.Abs(), one, f.statedMultiplier(row))
	}
	return price, true
}

// priceByAmount works out the price of a fill that has none, as a reinvested dividend may. The key has the price as it is written.
func (f *plainFills) priceByAmount(row *row, fill *imports.Fill, prices money, value decimal.Decimal) {
	paid, fee := value.Abs(), f.costs(row, &imports.Fill{Currency: prices.code}, prices)
	if paid.LessThanOrEqual(fee.Abs()) {
		return
	}
	if f.isNet() {
		paid = paid.Sub(fill.Direction().Signed(fee))
	}
	f.afterKeys[row.Line] = func(fill *imports.Fill) {
		// The fee takes up the rounding of the price, so that the result is the amount to the last digit.
		size := fill.Quantity.Abs().Mul(fill.Multiplier)
		fill.Price = imports.Share(paid, one, size)
		fill.Fee = fill.Fee.Add(fill.Direction().Signed(paid.Sub(size.Mul(fill.Price))))
	}
}

func (f *plainFills) statedMultiplier(row *row) decimal.Decimal {
	if stated := row.extra(f.column(imports.RoleMultiplier)); stated != nil && stated.IsPositive() {
		return *stated
	}
	return one
}

// isInverse reports whether a fill is of contracts that are each worth some of the quote currency, and settle in the coin.
// The amount shows that where the symbol does not: it falls as the price rises.
func (f *plainFills) isInverse(fill *imports.Fill, value decimal.Decimal) bool {
	of, size := f.instrument(fill.Symbol), fill.Quantity.Abs()
	switch {
	case of.Base == "" || of.InLots || !size.IsInteger() || f.mapping.layout.spot:
		return false
	case value.IsZero():
		return of.Inverse
	}
	// A price near 1 fits both ways.
	fitsInverse := near(value.Abs().Mul(fill.Price), size.Mul(fill.Multiplier)) && of.Currency == "USD"
	return !near(value.Abs(), size.Mul(fill.Price)) && (of.Inverse || fitsInverse)
}

// settle sets the currency of a fill's result, and how its prices convert to that currency. It returns the
// currency of fees that name none. If a rate is needed, it sets Rate to 1 as a placeholder.
func (p *plainRows) settle(fill *imports.Fill, prices money) money {
	of := p.instrument(cmp.Or(fill.Symbol, p.Symbol))
	fill.Currency = prices.code
	book := cmp.Or(p.Currency, p.BookCurrency)
	switch {
	case fill.Inverse:
		if fill.Currency = of.Currency; !of.PricedIn(book) {
			fill.Currency, fill.PairRate = of.Base, true
		} else if p.Currency == "" {
			fill.Currency = book
		}
		return money{code: of.Base}
	case !of.InLots:
	case p.sameMoney(prices.code, of.Base), prices.code == of.Currency && of.Base == book && !p.mapping.has(imports.RoleCurrency):
		// The account is in the pair's first currency, so the price is the rate.
		fill.Currency, fill.PairRate = of.Base, true
	case !p.sameMoney(prices.code, of.Currency):
		fill.Rate = one
	}
	return money{fill.Currency, prices.pence}
}

// convert reads a fill that was paid for in another currency than its price's. The amount gives the rate.
func (f *plainFills) convert(row *row, fill *imports.Fill, settled money, paid decimal.Decimal) {
	worth := fill.Quantity.Abs().Mul(fill.Price).Mul(fill.Multiplier)
	if !row.ok() || !worth.IsPositive() {
		return
	}
	// Fees in the price's currency are converted at a provisional rate, which is worked out before any fee is taken from the amount.
	prices := fill.Currency
	settled.code = cmp.Or(settled.code, prices)
	f.rowRate = exchange{prices, imports.Share(paid, one, worth)}
	fill.Currency, fill.Fee = settled.code, f.costs(row, &imports.Fill{Symbol: fill.Symbol, Price: fill.Price, Currency: settled.code}, settled)
	f.rowRate = exchange{}
	if f.isNet() {
		paid = paid.Sub(fill.Direction().Signed(fill.Fee))
	}
	rate := paid.DivRound(worth, finePlaces)
	switch {
	case !rate.IsPositive():
		row.fail("its amount is less than its fees")
	case !fill.Rate.IsZero():
		// Only a currency trade's gain is converted, not its stake.
		fill.Rate = rate
	case f.sameMoney(prices, f.BookCurrency):
		fill.Currency, fill.Fee = prices, imports.Share(fill.Fee, one, rate)
	default:
		// A rate of 1 rounds the result, which would otherwise have every digit of the multiplier.
		fill.Multiplier, fill.Rate = fill.Multiplier.Mul(rate), one
		delete(f.contracts.unsized, fill.Symbol)
	}
}

// isNet judges by its heading whether an amount has the fees in it, for a row that cannot show that.
func (f *plainFills) isNet() bool {
	return !oneOf(f.mapping.Cell(f.column(imports.RoleValue)), "value", "cost", "notional", "notionalvalue", "principal", "proceeds", "grossamount", "tradevalue", "consideration")
}

var (
	shareClass    = regexp.MustCompile(`^(stocks?|stk|shares?|equity|equities|etf|funds?|mutualfund|crypto.*|spot|aktien?)$`)
	bondClass     = regexp.MustCompile(`bond|fixedincome|treasur|anleihe|obliga|^bills?$`)
	contractClass = regexp.MustCompile(`^(fut|opt|fop|call|put|c|p)$|future|option`)
	cusip         = regexp.MustCompile(`^[A-Z0-9]\d{2}[A-Z0-9]{5}\d$`)
	isin          = regexp.MustCompile(`^[A-Z]{2}[A-Z0-9]{9}\d$`)
)

// multiplierOf returns the row's multiplier. It leaves the symbol unsized if anything in the row contradicts the one that it implies.
func (p *plainRows) multiplierOf(row *row, symbol string, size, price decimal.Decimal, prices money) decimal.Decimal {
	if stated := row.optional(p.column(imports.RoleMultiplier)); stated != nil {
		return *stated
	}
	if !row.ok() {
		return one
	}
	symbol = cmp.Or(symbol, p.Symbol, unknownSymbol)
	of := p.instrument(symbol)
	says := func(class *regexp.Regexp) bool {
		for _, column := range [...]int{p.column(imports.RoleKind), p.assetType, p.column(imports.RoleRight)} {
			if cell := row.Cell(column); cell != "" && class.MatchString(tabular.Fold(cell)) {
				return true
			}
		}
		return false
	}
	// A bond is bought by the thousand, at a price near 100.
	likeBond := size.Shift(-3).IsInteger() && price.Sub(hundred).Abs().LessThan(decimal.NewFromInt(50))
	isISIN := of.Kind == instrument.Other && isin.MatchString(symbol)
	switch {
	case says(bondClass), isISIN && likeBond && !says(shareClass):
		return p.multiplierIn(allBonds, symbol, true)
	case says(contractClass):
		if of.Kind == instrument.Other && p.instrument("/"+of.Root).Known() && oneOf(row.Cell(p.column(imports.RoleKind)), "fut", "future", "futures") {
			return p.multiplier("/"+of.Root, false)
		}
		return p.multiplier(symbol, of.Multiplier.Equal(one) && of.Kind != instrument.Perpetual)
	case of.Kind != instrument.Option && (p.mapping.layout.inUnits || p.isSpot(row) || isISIN || says(shareClass) && !of.InLots):
		if given, is := p.givenMultiplier("", symbol, false); is {
			return given
		}
		return one
	}
	doubted := of.Multiplier.Equal(one) && (p.inContracts || of.InLots && size.LessThan(instrument.FewestUnits) || of.Currency == "GBX" && !prices.pence)
	// Other exchanges use the same roots, at other sizes.
	return p.multiplier(symbol, doubted || of.Kind == instrument.Future && !p.sameMoney(prices.code, of.Currency))
}

// isSpot reports whether a row is of something that can be sold only if it is held. Hyperliquid numbers its spot pairs, as in @107.
func (p *plainRows) isSpot(row *row) bool {
	l := p.mapping.layout
	return l.spot && !hasFigure(row.Cell(p.margin)) || l.perpetuals && strings.ContainsAny(row.Cell(p.column(imports.RoleSymbol)), "/@")
}

// checkPriceSigns distinguishes real negative prices, such as a spread's, from signs that only show which way the cash went.
func (r *reading) checkPriceSigns() error {
	// A real price would not be negative for this many buys and positive for every sale.
	const fewestToRefuse = 3
	negative, along, against := 0, 0, 0
	for i := range r.out.Fills {
		fill := &r.out.Fills[i]
		if fill.Price.IsNegative() {
			negative++
			// Only a future or a spread is ever priced below nothing.
			if of := r.instrument(fill.Symbol); of.Kind == instrument.Pair || !of.Expiry.IsZero() || of.Kind == instrument.Share && fill.Multiplier.Equal(one) {
				return tabular.Refuse("has a minus before the price on line %d, so its prices are cash and not prices: remove the signs", fill.Line)
			}
		}
		if sign := fill.Price.Sign() * fill.Quantity.Sign(); sign > 0 {
			along++
		} else if sign < 0 {
			against++
		}
	}
	if negative >= fewestToRefuse && negative < len(r.out.Fills) && min(along, against) == 0 {
		return tabular.Refuse("has a minus before the price of every fill of one side, so those are cash and not prices: remove the signs")
	}
	if negative > 0 {
		r.warn("%d of the fills have a price below 0, which is taken as written.", negative)
	}
	return nil
}
