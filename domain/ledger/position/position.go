package position

import (
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger/lots"
)

// MarkSource is where a price came from.
type MarkSource string

// The sources of a mark.
const (
	FromFill MarkSource = "fill"
	Posted   MarkSource = "posted"
	FromBar  MarkSource = "bar"
	// Claimed is a price from an agent, in a book that has a feed. It is used only if it does not lessen the position's loss or exposure.
	Claimed MarkSource = "claimed"
)

// Mark is an instrument's price at a time.
type Mark struct {
	Instrument string
	Price      decimal.Decimal
	At         time.Time
	Source     MarkSource
	// TokenID is that of whoever reported it, if that is known.
	TokenID string
}

// Position is an open position. Its Symbol is the instrument's name. A read leaves its Lots out.
type Position struct {
	lots.Position
	Underlying string
	IsOption   bool
	// MarkSource is empty if there is no mark.
	MarkSource MarkSource
}

// mark adopts a price, unless the position has a newer one.
func (p *Position) mark(m Mark) {
	adopt := p.SetMark
	if p.MarkHeard = p.MarkSource == Claimed; m.Source == Claimed {
		adopt = p.HearMark
	}
	if adopt(m.Price, m.At) {
		p.MarkSource = m.Source
	}
}

// Unrealized is the P&L at the mark, before fees. It is zero with no mark, or if the position is not Valued.
func (p *Position) Unrealized() decimal.Decimal {
	if p.MarkedAt.IsZero() {
		return decimal.Zero
	}
	return p.GainAt(p.Mark)
}

// OpenLoss is what the position has lost at its mark, or zero.
func (p *Position) OpenLoss() decimal.Decimal { return decimal.Max(p.Unrealized().Neg(), decimal.Zero) }

// EntryValue is the exposure at the average price.
func (p *Position) EntryValue() decimal.Decimal { return p.ValueAt(p.AveragePrice()) }

// Value is the exposure at the mark or, with none, at the average price. It is positive for a short too.
func (p *Position) Value() decimal.Decimal {
	if p.MarkedAt.IsZero() {
		return p.EntryValue()
	}
	return p.ValueAt(p.Mark)
}

// OpenRisk is what the position would lose at its stop, or at its mark if that is worse. It is never negative.
// With no stop, it is taken to lose assumedPct percent of its [Position.EntryValue], and an option all of it.
func (p *Position) OpenRisk(assumedPct decimal.Decimal) decimal.Decimal {
	switch {
	case p.Stop != nil:
		return decimal.Max(p.GainAt(*p.Stop).Neg(), p.OpenLoss())
	case p.IsOption:
		return decimal.Max(p.EntryValue(), p.OpenLoss())
	default:
		return decimal.Max(p.EntryValue().Mul(assumedPct.Shift(-2)), p.OpenLoss())
	}
}

// Totals sum the figures of the open positions of a book and provenance.
type Totals struct {
	// Unvalued counts the positions whose size is unknown. They add nothing to the amounts.
	Count, Unvalued int
	// Each of these sums the [Position] method of its name.
	Value, Unrealized, OpenLoss, OpenRisk decimal.Decimal
	// Fees are the fees and funding that have been paid, and that no trade has realised yet.
	Fees decimal.Decimal
}

// add counts a position in, or with a sign of -1 takes it out.
func (t *Totals) add(sign int, p *Position, risk decimal.Decimal) {
	by := decimal.NewFromInt(int64(sign))
	if t.Count += sign; !p.Valued() {
		t.Unvalued += sign
	}
	t.Value, t.Unrealized = t.Value.Add(p.Value().Mul(by)), t.Unrealized.Add(p.Unrealized().Mul(by))
	t.OpenLoss, t.OpenRisk = t.OpenLoss.Add(p.OpenLoss().Mul(by)), t.OpenRisk.Add(risk.Mul(by))
	t.Fees = t.Fees.Add(p.Fee.Add(p.Carry).Mul(by))
}

// riskToStop is a position's part of the running total of risk, which cannot know the assumed stop.
func (p *Position) riskToStop() decimal.Decimal {
	if p.Stop == nil {
		return decimal.Zero
	}
	return p.OpenRisk(decimal.Zero)
}
