package imports

import (
	"cmp"
	"encoding/hex"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/memory"
)

// sharePlaces is where a share of a fee, or a mean price, is rounded.
const sharePlaces = 12

// Pairing is what a run of fills comes to.
type Pairing struct {
	// Trades has one trade for each fill that closed something, in order. Its entry is the mean of the lots
	// that it closed, dated by the first. Its key covers the fill and those lots, so it changes if they do.
	Trades []Trade
	// Open has the lots still held: fills, with the quantity and fee that remain.
	// Put before later fills, they pair as the whole history would.
	Open []Fill
	// Unmatched has what remains of the closing fills that found no lot.
	Unmatched []Fill

	// closers has the index of each trade's closing fill.
	closers []int
}

type instrument struct{ account, symbol, currency string }

func (f *Fill) instrument() instrument { return instrument{f.Account, f.Symbol, f.Currency} }

// lot is the part of a fill that is not yet paired. Its size is positive.
type lot struct {
	*Fill
	size, fee decimal.Decimal
}

// take removes part of the lot, and returns that part's fee. The last part gets all that is left, so the shares add up exactly.
func (l *lot) take(size decimal.Decimal) decimal.Decimal {
	share := Share(l.fee, size, l.size)
	l.size, l.fee = l.size.Sub(size), l.fee.Sub(share)
	return share
}

func (l *lot) remainder() Fill {
	rest := *l.Fill
	rest.Quantity, rest.Fee = l.size, l.fee
	if l.Quantity.IsNegative() {
		rest.Quantity = l.size.Neg()
	}
	return rest
}

// Share is the part of an amount that goes with part of a whole.
func Share(amount, part, whole decimal.Decimal) decimal.Decimal {
	if amount.IsZero() || part.Equal(whole) {
		return amount
	}
	return amount.Mul(part).DivRound(whole, sharePlaces)
}

// holding is an instrument's lots, oldest first.
type holding struct{ long, short []lot }

// Pair matches fills first in, first out, in the order given.
func Pair(fills []Fill) Pairing {
	// Most trades take two fills.
	pairing := Pairing{Trades: make([]Trade, 0, len(fills)/2)}
	var keys keyMaker
	var inOrder []*holding
	holdings := map[instrument]*holding{}
	for i := range fills {
		fill := &fills[i]
		held := holdings[fill.instrument()]
		if held == nil {
			held = &holding{}
			holdings[fill.instrument()] = held
			inOrder = append(inOrder, held)
		}
		same, opposite := &held.long, &held.short
		if fill.Quantity.IsNegative() {
			same, opposite = opposite, same
		}

		rest := lot{Fill: fill, size: fill.Quantity.Abs(), fee: fill.Fee}
		closes := fill.Effect != Opens && len(*opposite) > 0
		if closes {
			pairing.Trades = append(pairing.Trades, closeLots(opposite, &rest, &keys))
			pairing.closers = append(pairing.closers, i)
		}
		switch {
		case rest.size.IsZero():
		case fill.Effect == Closes, fill.Effect == Reverses && !closes:
			pairing.Unmatched = append(pairing.Unmatched, rest.remainder())
		default:
			*same = append(*same, rest)
		}
	}
	for _, held := range inOrder {
		for _, open := range slices.Concat(held.long, held.short) {
			rest := open.remainder()
			rest.Effect = Opens
			pairing.Open = append(pairing.Open, rest)
		}
	}
	return pairing
}

// closeLots uses up the exit, or else the lots.
func closeLots(lots *[]lot, exit *lot, keys *keyMaker) Trade {
	first := (*lots)[0].Fill
	keys.text("pair", exit.Key)
	var size, cost, paid, fees decimal.Decimal
	for len(*lots) > 0 && size.LessThan(exit.size) {
		entry := &(*lots)[0]
		part := decimal.Min(entry.size, exit.size.Sub(size))
		keys.text(entry.Key)
		keys.number(&part)
		price := part.Mul(entry.Price)
		size, cost, paid = size.Add(part), cost.Add(price), paid.Add(price.Mul(entry.Multiplier))
		fees = fees.Add(entry.take(part))
		if entry.size.IsZero() {
			*lots = (*lots)[1:]
		}
	}
	fees = fees.Add(exit.take(size))

	direction, gross := memory.Long, size.Mul(exit.Price).Mul(exit.Multiplier).Sub(paid)
	if exit.Quantity.IsPositive() {
		direction, gross = memory.Short, gross.Neg()
	}
	entryPrice := first.Price
	if !cost.Equal(size.Mul(entryPrice)) {
		entryPrice = cost.DivRound(size, sharePlaces)
	}
	key := keys.sum()
	return Trade{
		Key: hex.EncodeToString(key[:]), Line: exit.Line, Currency: exit.Currency,
		Facts: memory.Facts{
			Symbol: exit.Symbol, Direction: direction, Strategy: cmp.Or(first.Strategy, exit.Strategy),
			EntryPrice: entryPrice, ExitPrice: exit.Price, PnL: gross.Sub(fees), LotSize: &size, Fees: &fees,
			Confidence: memory.UnstatedConfidence, MarketContext: first.Note, Reflection: exit.Note,
			EntryAt: new(first.At), ExitAt: new(exit.At),
		},
	}
}

// SortFills puts fills in the order that they happened. Within one instant those known to open
// come first, and the rest stay as they were.
func SortFills(fills []Fill) {
	rank := func(f *Fill) int {
		if f.Effect == Opens {
			return 0
		}
		return 1
	}
	SortLarge(fills, func(a, b *Fill) int { return cmp.Or(a.At.Compare(b.At), rank(a)-rank(b)) })
}

// SortLarge is a stable sort that moves each item once, since a fill or a trade is large to move.
func SortLarge[T any](items []T, compare func(a, b *T) int) {
	order := make([]int, len(items))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(compare(&items[a], &items[b]), a-b) })
	if slices.IsSorted(order) {
		return
	}
	unsorted := slices.Clone(items)
	for i, from := range order {
		items[i] = unsorted[from]
	}
}
