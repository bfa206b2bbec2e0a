package lots

import (
	"cmp"
	"time"

	"github.com/shopspring/decimal"
)

// Hearsay is the account for entries that only an agent reports, in a book that has a feed.
// They pair only with each other. They can add risk to the other accounts' positions, but never reduce it.
const Hearsay = "?"

// hear pairs an execution that is hearsay. The part that would close another account's position waits for the feed.
func (h *Holdings) hear(held *holding, f *Fill, rest *Amounts) {
	for _, p := range held.reach(AnyAccount, "") {
		if p.Side != f.Direction() && f.effect() != Opens {
			if size := decimal.Min(rest.Size, p.Size.Sub(p.leaving)); size.IsPositive() {
				p.leaving = p.leaving.Add(rest.take(size).Size)
				h.trace(f, p)
			}
		}
		p.HearMark(f.Price, f.At)
	}
}

// HearMark adopts a price that only an agent reports, unless the position has a newer one or [Position.EasedBy] is true of it.
func (p *Position) HearMark(price decimal.Decimal, at time.Time) bool {
	if at.Before(p.MarkedAt) || p.EasedBy(price) {
		return false
	}
	p.Mark, p.MarkedAt, p.MarkHeard = price, at, true
	return true
}

// EasedBy reports whether a new mark would lessen the position's loss or, with the same loss, its exposure.
func (p *Position) EasedBy(price decimal.Decimal) bool {
	was := p.Mark
	if p.MarkedAt.IsZero() {
		was = p.AveragePrice()
	}
	loss := func(at decimal.Decimal) decimal.Decimal { return decimal.Min(p.GainAt(at), decimal.Zero).Neg() }
	return cmp.Or(loss(price).Cmp(loss(was)), p.ValueAt(price).Cmp(p.ValueAt(was))) < 0
}

// widenStop adopts an uncertain stop only if it is wider than the present one.
// It also becomes FirstStop, which R is measured by, if the position has none.
func (p *Position) widenStop(stop *decimal.Decimal) {
	if p.FirstStop = cmp.Or(p.FirstStop, stop); p.Stop != nil && Protects(p.Side, *stop, *p.Stop) {
		p.Stop = stop
	}
}

// takeStop adopts a fill's stop, if it protects the position. added is the size that the fill has just added to the position, or zero.
func (p *Position) takeStop(f *Fill, added decimal.Decimal) {
	switch {
	case f.Stop == nil || !Protects(p.Side, *f.Stop, f.Price):
		if f.Fed && added.IsPositive() && p.TokenID != "" {
			// The stop of an agent's small order must not cover whatever is added to it.
			p.Stop = nil
		}
	case f.At.Before(p.StopMovedAt):
		// The fill was reported late, so either stop may be the later one.
		p.widenStop(f.Stop)
	case !f.StopAsked || added.Equal(p.Size):
		p.setStop(f.Stop)
	case p.Stop != nil && Protects(p.Side, *p.Stop, *f.Stop):
		// An order's tighter stop covers only its own part, so the position's is their mean by size.
		p.Stop = new(p.Stop.Add(Share(f.Stop.Sub(*p.Stop), added, p.Size)))
	default:
		p.widenStop(f.Stop)
	}
	if f.HeardStop != nil && Protects(p.Side, *f.HeardStop, f.Price) {
		p.widenStop(f.HeardStop)
	}
}
