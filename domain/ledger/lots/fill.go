// Package lots pairs fills into trades and open lots, first in, first out. It is pure, and it is the only
// pairing: an agent's fills, a statement's and the paper account's all go through [Holdings.Add].
//
// Everything that moves a position is a [Fill] of some [Kind], so a file's reader only has to name its rows.
package lots

import (
	"cmp"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
)

// Kind is what an entry of the ledger does.
type Kind string

// The kinds. Their values are stored.
const (
	// Execution is a purchase or a sale.
	Execution Kind = ""

	// Funding and Charge cost Fee, which is negative for income. The open positions in the symbol share it by
	// size, and realise it as they close. With none open, it joins the symbol's last trade.
	Funding Kind = "funding"
	Charge  Kind = "fee"

	// Expiry, Assignment and Exercise close Quantity of whichever side is held, or all of it if Quantity is zero.
	// Price is zero unless it was settled in cash. Shares that are delivered are an execution of their own.
	Expiry     Kind = "expiry"
	Assignment Kind = "assignment"
	Exercise   Kind = "exercise"

	// Split turns every From units into To. If those are zero, it adds Quantity to what is held. The cost stays.
	Split Kind = "split"
	// Rename moves what is held to NewSymbol. It also splits, if From and To are set.
	Rename Kind = "rename"

	// Held says that the account holds Quantity at At, bought at Price: a holding from before the history, or one
	// that a file lists as open. It opens only what the fills before it do not explain, so it never doubles them.
	// Those of one instant add up, and follow that instant's other entries. One with a Ref and a Since replaces
	// an earlier entry with that Ref.
	Held Kind = "held"

	// Withdrawal takes Quantity out of a long position, oldest first, with no trade: coins or shares were sent elsewhere.
	// Its Fee stays with what remains.
	Withdrawal Kind = "transfer"

	// StopMove sets the open position's Stop.
	StopMove Kind = "stop"
)

// Effect is what an execution may do to a position.
type Effect string

// The effects.
const (
	// Either closes what is held on the other side, and opens with the rest.
	Either Effect = ""
	// Opens never closes, so a hedged account holds both sides.
	Opens Effect = "opens"
	// Closes never opens. What it has no lot for was opened before the history starts.
	Closes Effect = "closes"
	// Reverses is known to close something. It opens with the rest only if it found a lot to close.
	Reverses Effect = "reverses"
)

// AnyAccount is the account of a fill whose source names none, such as an agent. It pairs with every account's fills.
const AnyAccount = "*"

// Fill is one entry of the ledger: an execution, unless Kind says otherwise.
type Fill struct {
	Kind Kind
	// Key identifies the fill. Ref is the platform's id, and Serial a column such as "id" that may only count rows.
	Key, Ref, Serial string
	// Line is the fill's place in the file that is being read, or 0.
	Line int
	// Fills pair only within one Account, Symbol and Currency.
	Account, Symbol, Currency string
	At                        time.Time

	// Quantity is negative for a sale or a short holding.
	Quantity, Price decimal.Decimal
	// Fee is a cost in the book's currency, so a rebate is negative.
	Fee    decimal.Decimal
	Effect Effect
	// Side is the position that the entry belongs to, in an account that hedges. For an execution it implies the Effect.
	Side ledger.Direction

	// Multiplier is what a move of 1 in the price is worth for a quantity of 1. It may differ from fill to fill, as it does
	// for shares paid for in another currency. An entry that only closes may leave it zero, to use the position's.
	Multiplier decimal.Decimal
	// Inverse means that a contract is worth Multiplier of the quote currency, and settles in the base. Its result is given in the quote currency.
	Inverse bool
	// Rate is the book's money for one unit of the currency of Price, or zero if they are the same.
	// PairRate means that the price itself gives the rate, as USD/JPY does for a book in USD. See [Fill.SetTerms].
	Rate     decimal.Decimal
	PairRate bool

	// Stop is for the position that the fill leaves open. It is ignored unless it is on the losing side of Price.
	Stop *decimal.Decimal
	// Fed means that a feed is the only trusted source of the stop. StopAsked means that Stop comes from an agent's order.
	// HeardStop is a stop that only an agent reports. Neither of those stops can reduce the risk of what was already open.
	Fed, StopAsked bool
	HeardStop      *decimal.Decimal
	// Realized is the net P&L that the platform says the fill closed, first in, first out.
	Realized *decimal.Decimal

	// From and To are a split's ratio, and NewSymbol is a rename's.
	From, To  decimal.Decimal
	NewSymbol string
	// Since is when a holding was bought, and Mark its price at At. Either may be unknown.
	Since *time.Time
	Mark  *decimal.Decimal

	// These say who traded and why. Those of an opening fill are copied to the trade that closes it.
	Strategy, Note, Tag, DecisionID, TokenID string
	// Confirmed means that a statement or a feed tells of the fill.
	Confirmed bool
}

// Direction is the side that the fill would open.
func (f *Fill) Direction() ledger.Direction {
	if f.Quantity.IsNegative() {
		return ledger.Short
	}
	return ledger.Long
}

func (f *Fill) effect() Effect {
	switch {
	case f.Kind != Execution || f.Side == "":
		return f.Effect
	case f.Side == f.Direction():
		return Opens
	default:
		return Closes
	}
}

// Protects reports whether a stop is on the losing side of a price.
func Protects(side ledger.Direction, stop, price decimal.Decimal) bool {
	return side.Signed(price.Sub(stop)).IsPositive()
}

// Sort puts fills in the order that they pair in. Within one instant a statement's fills that are known
// to open come first and holdings last, and the rest stay as they were.
func Sort(fills []Fill) { SortLarge(fills, Compare) }

// Compare is the order of [Sort].
func Compare(a, b *Fill) int { return cmp.Or(a.At.Compare(b.At), a.rank()-b.rank()) }

func (f *Fill) rank() int {
	switch {
	case f.Kind == Held:
		return 2
	case f.Kind == Execution && f.Account != AnyAccount && f.effect() == Opens:
		return 0
	default:
		return 1
	}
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
