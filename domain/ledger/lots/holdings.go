package lots

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
)

// Holdings are the positions that the fills so far leave open, and the trades that they closed. The zero value is flat.
type Holdings struct {
	// Closes are in the order that they happened.
	Closes []Close
	// Openings are what each execution opened or added, in the same order.
	Openings []Opening
	// Unmatched has what remains of the entries that found no position to close or to charge.
	Unmatched []Fill
	// Mixed has the executions, from the file being read, whose multiplier differs from that of a position that agents or feeds recorded.
	Mixed []*Fill
	// Trace, if set, is told of each position that an entry touches.
	Trace func(fill *Fill, positionID string)

	holdings map[listing]*holding
}

// Opening is the part of an execution that did not close anything.
type Opening struct {
	By         *Fill
	PositionID string
	Size       decimal.Decimal
}

type listing struct{ symbol, currency string }

type place struct {
	account string
	side    ledger.Direction
}

// holding is all that is open in one symbol.
type holding struct {
	open map[place]*Position
	// lastClose is one more than the index of the symbol's latest trade.
	lastClose int
	// listed has what the Held entries say of each place.
	listed map[place]*listed
}

// Pair adds the fills in the order given. The result points into them.
func Pair(fills []Fill) *Holdings {
	// Most trades take two fills.
	h := &Holdings{Closes: make([]Close, 0, len(fills)/2)}
	for i := range fills {
		h.Add(&fills[i])
	}
	return h
}

// Restore puts back a position that was open, so that later executions and stops pair as they would after the whole history.
func (h *Holdings) Restore(p *Position) {
	h.holding(p.Symbol, p.Currency).open[place{p.Account, p.Side}] = p
}

// Forget empties Closes and Openings, and keeps the positions. As after [Holdings.Restore], only executions and stops may follow.
func (h *Holdings) Forget() {
	h.Closes, h.Openings = h.Closes[:0], h.Openings[:0]
	for _, held := range h.holdings {
		held.lastClose = 0
	}
}

// Open lists the open positions, the oldest first.
func (h *Holdings) Open() []*Position {
	var open []*Position
	for _, held := range h.holdings {
		open = slices.AppendSeq(open, maps.Values(held.open))
	}
	slices.SortFunc(open, byAge)
	return open
}

// Position is what a fill's account holds of its symbol on one side, or nil.
func (h *Holdings) Position(f *Fill, side ledger.Direction) *Position {
	if found := h.holding(f.Symbol, f.Currency).reach(f.Account, side); len(found) > 0 {
		return found[0]
	}
	return nil
}

// IsFlat reports whether nothing is open in a symbol.
func (h *Holdings) IsFlat(symbol, currency string) bool {
	held := h.holdings[listing{symbol, currency}]
	return held == nil || len(held.open) == 0
}

func byAge(a, b *Position) int {
	return cmp.Or(a.OpenedAt.Compare(b.OpenedAt), cmp.Compare(a.Symbol, b.Symbol), cmp.Compare(a.Account, b.Account), cmp.Compare(a.Side, b.Side))
}

func (h *Holdings) holding(symbol, currency string) *holding {
	held := h.holdings[listing{symbol, currency}]
	if held == nil {
		if h.holdings == nil {
			h.holdings = map[listing]*holding{}
		}
		held = &holding{open: map[place]*Position{}}
		h.holdings[listing{symbol, currency}] = held
	}
	return held
}

// reach lists the positions that an account's entry may touch on a side, or on both if it is blank. Its own come first.
func (held *holding) reach(account string, side ledger.Direction) (found []*Position) {
	if account == AnyAccount {
		for at, p := range held.open {
			if at.account != Hearsay && (side == "" || side == at.side) {
				found = append(found, p)
			}
		}
		slices.SortFunc(found, byAge)
		return found
	}
	for _, at := range [...]place{{account, ledger.Long}, {account, ledger.Short}, {AnyAccount, ledger.Long}, {AnyAccount, ledger.Short}} {
		if side != "" && side != at.side || account == Hearsay && at.account != Hearsay {
			continue
		}
		if p := held.open[at]; p != nil {
			found = append(found, p)
		}
	}
	return found
}

func sizeOf(positions []*Position) (size decimal.Decimal) {
	for _, p := range positions {
		size = size.Add(p.Size)
	}
	return size
}

// Add pairs the next entry, which must not change afterwards.
func (h *Holdings) Add(f *Fill) {
	held := h.holding(f.Symbol, f.Currency)
	switch f.Kind {
	case Execution:
		h.execute(held, f)
	case Funding, Charge:
		h.charge(held, f)
	case Expiry, Assignment, Exercise:
		h.end(held, f)
	case Split, Rename:
		h.reorganise(held, f)
	case Held:
		h.hold(held, f)
	case Withdrawal:
		h.withdraw(held, f)
	case StopMove:
		for _, p := range held.reach(f.Account, f.Side) {
			h.trace(f, p)
			p.setStop(f.Stop)
			p.StopMovedAt = f.At
		}
		if f.Account == Hearsay {
			for _, p := range held.reach(AnyAccount, f.Side) {
				p.widenStop(f.Stop)
				p.StopMovedAt = f.At
			}
		}
	}
}

// CarryStop offers a move of the stop to the positions on its side that have opened since it was added. It may have been meant
// for them or for the one before, so the wider stop holds. A position with no stop keeps none.
func (h *Holdings) CarryStop(move *Fill) {
	for _, p := range h.holding(move.Symbol, move.Currency).open {
		if p.Side == move.Side && p.Stop != nil && p.StopMovedAt.Before(move.At) {
			p.widenStop(move.Stop)
			p.StopMovedAt = move.At
		}
	}
}

func (h *Holdings) trace(f *Fill, p *Position) {
	if h.Trace != nil {
		h.Trace(f, p.ID)
	}
}

func (h *Holdings) execute(held *holding, f *Fill) {
	rest, effect, closed := Amounts{Size: f.Quantity.Abs(), Fee: f.Fee}, f.effect(), false
	if f.Line > 0 && f.Account != Hearsay && slices.ContainsFunc(held.reach(f.Account, f.Side), f.mixesWith) {
		h.Mixed = append(h.Mixed, f)
	}
	if effect != Opens {
		closed = h.closeAll(held, held.reach(f.Account, f.Direction().Opposite()), f, &rest)
	}
	if f.Account == Hearsay {
		h.hear(held, f, &rest)
	}
	switch {
	case rest.Size.IsZero():
	case effect == Closes, effect == Reverses && !closed:
		h.leaveUnmatched(f, rest)
	default:
		h.Openings = append(h.Openings, Opening{f, h.open(held, f, rest, f.At).ID, rest.Size})
	}
	for _, p := range held.reach(f.Account, "") {
		p.SetMark(f.Price, f.At)
	}
}

// mixesWith reports whether the fill counts in other units than a position that only agents or feeds have built.
func (f *Fill) mixesWith(p *Position) bool {
	return p.Account == AnyAccount && p.Valued() && f.Multiplier.IsPositive() && !f.Multiplier.Equal(p.Multiplier)
}

// closeAll closes the positions in turn, until the rest of the fill runs out. It reports whether there was any.
func (h *Holdings) closeAll(held *holding, positions []*Position, f *Fill, rest *Amounts) bool {
	for i, p := range positions {
		if rest.Size.IsZero() {
			break
		}
		h.trace(f, p)
		trade := p.close(f, rest)
		if i > 0 {
			trade.Key += "/" + strconv.Itoa(i+1)
		}
		h.Closes = append(h.Closes, trade)
		held.lastClose = len(h.Closes)
		if p.takeStop(f, decimal.Zero); p.Size.IsZero() {
			delete(held.open, place{p.Account, p.Side})
		}
	}
	return len(positions) > 0
}

func (h *Holdings) leaveUnmatched(f *Fill, rest Amounts) {
	left := *f
	left.Quantity, left.Fee = f.Direction().Signed(rest.Size), rest.Fee
	h.Unmatched = append(h.Unmatched, left)
}

// open adds a lot to the account's position on the fill's side, which it starts if there is none.
func (h *Holdings) open(held *holding, f *Fill, lot Amounts, since time.Time) *Position {
	p := &Position{ID: f.Key, Account: f.Account, Symbol: f.Symbol, Currency: f.Currency, Side: f.Direction(), OpenedAt: since, Words: f.words()}
	if existing := held.reach(f.Account, p.Side); len(existing) > 0 {
		p = existing[0]
	}
	if p.Account == AnyAccount {
		// The position now knows its account, if the fill does.
		delete(held.open, place{p.Account, p.Side})
		p.Account = f.Account
	}
	held.open[place{p.Account, p.Side}] = p
	h.trace(f, p)

	p.setTerms(f.terms())
	lot.Cost, lot.Worth = lot.Size.Mul(f.Price), p.worth(lot.Size, f.Price)
	p.addLot(Lot{Key: f.Key, At: since, Amounts: lot, Words: f.words(), Confirmed: f.Confirmed})
	p.takeStop(f, lot.Size)
	return p
}
