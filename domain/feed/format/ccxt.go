package format

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/shopspring/decimal"
	"github.com/tidwall/gjson"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/domain/ledger/position"
)

// ccxt reads a unified trade.
func (r Reader) ccxt(it *item, out *Reading) {
	e := position.Entry{Path: it.path, OrderID: it.optional("clientOrderId", "info.clOrdId", "info.orderLinkId")}
	e.Symbol, e.Ref, e.At, e.Price = instrument.Tidy(it.text("symbol")), it.text("id"), it.time("timestamp", "datetime"), it.price("price")
	e.Quantity = it.signed(it.size("amount"), "side")
	if it.err != nil {
		return
	}
	// Ids are unique only within a market, and an account that trades with itself has both sides under one.
	e.Key = key(CCXT, e.Symbol, e.Ref, e.Direction())
	// The unified trade does not say which side of a hedged account it belongs to. Binance's and OKX's own records do.
	if side := ledger.Direction(strings.ToLower(it.optional("info.positionSide", "info.posSide"))); side == ledger.Long || side == ledger.Short {
		e.Side = side
	}
	of := r.Book.Instrument(e.Symbol)
	if of.Kind == instrument.Perpetual || of.Kind == instrument.Future {
		sizeContract(it, &e, of)
	}
	if of.Kind == instrument.Pair && !of.InLots && e.Quantity.IsNegative() && !onMargin(it) {
		e.Effect = lots.Closes // the coins may have been bought before the feed began
	}
	r.convert(it, &e.Fill, of.Currency)
	r.addFees(it, &e, of, out)
	out.Entries = append(out.Entries, e)
}

// onMargin reports whether a trade of a spot market may be of borrowed coins. The unified trade does not say, so this
// goes by a margin that the sender adds, or by the records of Binance, Kraken, OKX and KuCoin.
func onMargin(it *item) bool {
	return it.Get("margin").Bool() || it.Get("info.isIsolated").Exists() || it.Get("info.margin").Float() > 0 ||
		strings.Contains(it.Get("info.instType").Str+it.Get("info.tradeType").Str, "MARGIN")
}

// sizeContract follows ccxt, whose amount counts a venue's contracts. Their size shows only in the cost, which is
// amount × size × price, or amount × size / price for an inverse contract.
func sizeContract(it *item, e *position.Entry, of instrument.Instrument) {
	if of.Inverse && of.Known() {
		return
	}
	size, amount := it.amount("contractSize"), e.Quantity.Abs()
	switch cost := it.amount("cost").Abs(); {
	case size.IsPositive():
	case cost.IsZero() || e.Price.IsZero():
	case of.Inverse:
		// A venue that gives the cost in dollars instead would make this the size times the price.
		if size = roundSize(cost.Mul(e.Price).Div(amount)); size.LessThan(decimal.NewFromInt(1)) || size.GreaterThan(decimal.NewFromInt(100)) {
			size = decimal.Zero
		}
	default:
		size = roundSize(cost.DivRound(amount.Mul(e.Price), 2*instrument.Places))
	}
	switch {
	case !size.IsPositive():
		it.fail("cost", "does not show the size of a contract of %s: add the market's contractSize to the trade", e.Symbol)
	case of.Inverse || !of.Known():
		e.Multiplier = size
	default:
		// The quantity is in the book's own units, as its orders are.
		if e.Quantity = e.Quantity.Mul(size).DivRound(of.Multiplier, instrument.Places); e.Quantity.IsZero() {
			it.fail("amount", "times the size of a contract is too small to record")
		}
	}
}

// roundSize undoes the rounding of a cost. Contracts have round sizes, so it is zero for any other.
func roundSize(size decimal.Decimal) decimal.Decimal {
	const digits = 2
	rounded := size.Round(digits - int32(size.NumDigits()) - size.Exponent())
	if size.Sub(rounded).Abs().GreaterThan(size.Mul(decimal.New(2, -3))) {
		return decimal.Zero
	}
	return rounded
}

// addFees converts each fee into the book's money. fees, where it has any, includes fee.
// Those in third currencies wait until each has a rate, since the brakes need the fill more than its fee.
func (r Reader) addFees(it *item, e *position.Entry, of instrument.Instrument, out *Reading) {
	const mostFees = 10
	paths, priced := []string{"fee"}, true
	if fees := it.Get("fees").Array(); len(fees) > mostFees {
		it.fail("fees", "may hold at most %d items", mostFees)
	} else if slices.ContainsFunc(fees, func(fee gjson.Result) bool { return fee.Get("cost").Type != gjson.Null }) {
		paths = nil
		for i := range fees {
			paths = append(paths, fmt.Sprint("fees.", i))
		}
	}
	for _, path := range paths {
		cost, currency := it.amount(path+".cost"), strings.ToUpper(cmp.Or(it.optional(path+".currency"), of.Currency, r.Book.Currency))
		switch inBooksMoney := instrument.SameMoney(currency, r.Book.Currency); {
		case cost.IsZero():
		case currency == of.Base && !inBooksMoney:
			e.Fee = e.Fee.Add(cost.Mul(e.Price).Mul(r.rate(it, "price", of.Currency)))
			if of.Kind == instrument.Pair && e.Quantity.GreaterThan(cost.Abs()) {
				// The fee comes out of the coins, so fewer are held.
				e.Traded, e.Quantity = e.Quantity, e.Quantity.Sub(cost)
			}
		case currency == of.Currency && !inBooksMoney && e.Rate.IsZero() && e.Price.IsPositive():
			e.Fee = e.Fee.Add(cost.DivRound(e.Price, instrument.Places)) // the book is in the pair's base
		case inBooksMoney || currency == of.Currency:
			e.Fee = e.Fee.Add(cost.Mul(r.rate(it, path, currency)))
		default:
			rate, known := r.knownRate(currency)
			if e.RatedFee, priced = e.RatedFee.Add(cost.Mul(rate)), priced && known; !known {
				out.Unpriced = currency
			}
		}
	}
	if !priced {
		e.RatedFee = decimal.Zero
	}
	e.Fee = e.Fee.Add(e.RatedFee)
}
