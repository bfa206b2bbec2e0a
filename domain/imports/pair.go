package imports

import (
	"encoding/hex"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger/lots"
)

// Pairing is the trades and open positions that some fills make.
type Pairing struct {
	// Trades has one trade for each fill that closed something, in order. Each has its [PairKey].
	Trades []Trade
	// Open has each open position as one fill, with its quantity and mean price, dated by its opening.
	Open []Fill
	// Unmatched has what remains of the entries that found no position.
	Unmatched []Fill
	// Stated has the Realized of each trade's closing fill. The trades of one fill share the pointer.
	Stated []*decimal.Decimal
}

// Pair gives what [lots.Pair] makes of fills in the order given, as a statement's trades.
func Pair(fills []Fill) Pairing {
	paired := lots.Pair(fills)
	pairing := Pairing{Trades: make([]Trade, len(paired.Closes)), Unmatched: paired.Unmatched, Stated: make([]*decimal.Decimal, len(paired.Closes))}
	for i := range paired.Closes {
		closed := &paired.Closes[i]
		pairing.Trades[i] = Trade{Key: PairKey(closed), Line: closed.By.Line, Currency: closed.By.Currency, Facts: closed.Facts()}
		pairing.Stated[i] = closed.By.Realized
	}
	for _, p := range paired.Open() {
		pairing.Open = append(pairing.Open, Fill{
			Key: p.ID, Account: p.Account, Symbol: p.Symbol, Currency: p.Currency, At: p.OpenedAt, Effect: Opens,
			Quantity: p.Quantity(), Price: p.AveragePrice(), Multiplier: p.Multiplier, Fee: p.Fee.Add(p.Carry),
		})
	}
	return pairing
}

// PairKey is the key of a trade that is paired within one file. It covers the closing fill and the lots, so it changes if they do.
func PairKey(closed *lots.Close) string {
	var keys keyMaker
	keys.text("pair", closed.By.Key)
	for i := range closed.Parts {
		keys.text(closed.Parts[i].Key)
		keys.number(&closed.Parts[i].Size)
	}
	key := keys.sum()
	return hex.EncodeToString(key[:])
}

// Share is [lots.Share].
func Share(amount, part, whole decimal.Decimal) decimal.Decimal {
	return lots.Share(amount, part, whole)
}

// SortFills is [lots.Sort].
func SortFills(fills []Fill) { lots.Sort(fills) }

// SortLarge is [lots.SortLarge].
func SortLarge[T any](items []T, compare func(a, b *T) int) { lots.SortLarge(items, compare) }
