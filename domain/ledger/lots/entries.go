package lots

import (
	"cmp"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
)

// This file pairs the entries that are not executions. Each [Kind] says what its entry does.

func (h *Holdings) charge(held *holding, f *Fill) {
	positions := held.reach(f.Account, f.Side)
	switch {
	case len(positions) > 0:
		h.spreadFee(positions, f)
	case held.lastClose > 0:
		last := &h.Closes[held.lastClose-1]
		last.Fees = last.Fees.Add(f.Fee)
		h.trace(f, &Position{ID: last.PositionID})
	default:
		h.Unmatched = append(h.Unmatched, *f)
	}
}

func (h *Holdings) spreadFee(positions []*Position, f *Fill) {
	rest := Amounts{Size: sizeOf(positions), Fee: f.Fee}
	for _, p := range positions {
		h.trace(f, p)
		p.Carry = p.Carry.Add(rest.take(p.Size).Fee)
	}
}

func (h *Holdings) end(held *holding, f *Fill) {
	side := f.Side
	switch {
	case side != "":
	case f.Kind == Assignment:
		side = ledger.Short
	case f.Kind == Exercise:
		side = ledger.Long
	}
	positions := held.reach(f.Account, side)
	if len(positions) == 0 {
		// Some platforms have one word for an assignment and an exercise.
		positions = held.reach(f.Account, f.Side)
	}
	rest := Amounts{Size: f.Quantity.Abs(), Fee: f.Fee}
	if rest.Size.IsZero() {
		rest.Size = sizeOf(positions)
	}
	if h.closeAll(held, positions, f, &rest); rest.Size.IsPositive() {
		h.leaveUnmatched(f, rest)
	}
}

func (h *Holdings) reorganise(held *holding, f *Fill) {
	positions := held.reach(f.Account, f.Side)
	if len(positions) == 0 {
		return
	}
	h.spreadFee(positions, f)
	from, to := f.From, f.To
	if from.IsZero() && f.Kind == Split {
		from = sizeOf(positions)
		to = from.Add(positions[0].Side.Signed(f.Quantity))
		if !to.IsPositive() {
			// The file takes away more than the history holds, so the ratio is unknown.
			h.Unmatched = append(h.Unmatched, *f)
			return
		}
	}
	for _, p := range positions {
		if from.IsPositive() && to.IsPositive() {
			p.split(from, to, f.At)
		}
		if f.Kind == Rename && f.NewSymbol != f.Symbol {
			delete(held.open, place{p.Account, p.Side})
			p.Symbol = f.NewSymbol
			h.holding(p.Symbol, p.Currency).receive(p)
		}
	}
}

// receive takes in a renamed position, which joins any that the account already has on its side.
func (held *holding) receive(p *Position) {
	existing := held.open[place{p.Account, p.Side}]
	if existing == nil {
		held.open[place{p.Account, p.Side}] = p
		return
	}
	p.setTerms(existing.Terms)
	existing.setTerms(p.Terms)
	for _, lot := range p.Lots {
		existing.addLot(lot)
	}
	existing.Carry = existing.Carry.Add(p.Carry)
	existing.orderLots()
}

func (h *Holdings) hold(held *holding, f *Fill) {
	at := place{f.Account, f.Direction()}
	list := held.listedAt(at, f.At)
	reopen, counted := list.add(f, held.open[at])
	if !counted {
		return
	}
	if lacking := decimal.Max(reopen, list.size.Sub(sizeOf(held.reach(at.account, at.side)))); lacking.IsPositive() {
		if t := list.tickets[f.Ref]; t != nil {
			t.lots = append(t.lots, f.Key)
		}
		since := *cmp.Or(f.Since, &f.At)
		p := h.open(held, f, Amounts{Size: lacking, Fee: Share(f.Fee, lacking, f.Quantity.Abs())}, since)
		if n := len(p.Lots); n > 1 && since.Before(p.Lots[n-2].At) {
			p.orderLots()
		}
	}
	positions := held.reach(at.account, at.side)
	list.giveStop(positions)
	for _, p := range positions {
		if f.Confirmed && p.Claimed > 0 {
			p.confirm(f)
		}
		if f.Mark != nil {
			p.SetMark(*f.Mark, f.At)
		}
	}
}

// confirm marks as confirmed the whole position, or else one claimed lot, if its size and price match a holding that a statement lists.
func (p *Position) confirm(listed *Fill) {
	agrees := func(open Amounts) bool {
		// A listing says nothing of fees, so it cannot vouch for a rebate.
		return open.Size.Equal(listed.Quantity.Abs()) && !open.Fee.IsNegative() &&
			open.price(p.Terms).Sub(listed.Price).Abs().LessThanOrEqual(listed.Price.Abs().Mul(RoundedPrice))
	}
	whole := agrees(p.Amounts)
	for i := range p.Lots {
		if lot := &p.Lots[i]; !lot.Confirmed && (whole || agrees(lot.Amounts)) {
			if lot.Confirmed, p.Claimed = true, p.Claimed-1; !whole {
				return
			}
		}
	}
}

func (h *Holdings) withdraw(held *holding, f *Fill) {
	size, fee := f.Quantity.Abs(), f.Fee
	for _, p := range held.reach(f.Account, ledger.Long) {
		h.trace(f, p)
		taken := p.takeOldest(size, func(*Lot, Amounts) {})
		size, fee, p.Carry = size.Sub(taken.Size), decimal.Zero, p.Carry.Add(fee)
		if p.Size.IsZero() {
			delete(held.open, place{p.Account, p.Side})
		}
	}
}
