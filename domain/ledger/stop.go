package ledger

import (
	"cmp"
	"fmt"
	"math"

	"github.com/shopspring/decimal"
)

// maxR is the largest R that a trade may have, whether stated or worked out.
const maxR = 10_000

// costShare is the largest share of a trade's risk that its fees are assumed to be, if it does not state them.
var costShare = decimal.New(1, -1)

// SetRisk records the money that was at risk to the first stop, and the R that follows from it.
// It ignores a risk that is not positive, or so small that the R would be absurd.
func (f *Facts) SetRisk(risk decimal.Decimal) {
	if risk = risk.Round(amountPlaces); !risk.IsPositive() {
		return
	}
	if r := *quotient(f.PnL, risk); math.Abs(r) <= maxR {
		f.Risk, f.PnLR = &risk, new(roundR(r))
	}
}

// roundR leaves a tiny R as it is, so that it keeps its sign.
func roundR(r float64) float64 { return cmp.Or(Round(r), r) }

// FollowStop works out Risk and the R from the stop. Where the figures do not show the risk, a stated R stands.
func (f *Facts) FollowStop() {
	f.Risk = nil
	if f.StopLoss == nil || !f.gainFrom(*f.StopLoss, f.EntryPrice).IsPositive() {
		return
	}
	f.SetRisk(f.riskOver(f.gainFrom(*f.StopLoss, f.EntryPrice)))
	if f.PnL.IsZero() {
		f.PnLR = new(0.0)
	}
}

// riskOver is the money that a move of this distance was worth, or zero if that is unknown. A size may be in
// lots or in units, so it is believed only if it explains the P&L. Otherwise the P&L itself says what a point was worth.
func (f Facts) riskOver(distance decimal.Decimal) decimal.Decimal {
	move, gross := f.gainFrom(f.EntryPrice, f.ExitPrice), f.PnL
	if f.Fees != nil {
		gross = gross.Add(*f.Fees)
	}
	agrees := !move.IsZero() && move.Sign() == gross.Sign()
	if agrees && f.Fees != nil {
		return gross.Mul(distance).Div(move)
	}
	if size := f.LotSize; size != nil && !f.PnL.IsZero() {
		if risk := size.Mul(distance); size.Mul(move).Sub(f.PnL).Abs().LessThanOrEqual(risk.Mul(costShare)) {
			return risk
		}
	}
	// The P&L of a very small move may be mostly fees.
	if agrees && move.Abs().GreaterThanOrEqual(distance.Mul(costShare)) {
		return gross.Mul(distance).Div(move)
	}
	return decimal.Zero
}

// gainFrom is how far a change of price is in the position's favour.
func (f Facts) gainFrom(from, to decimal.Decimal) decimal.Decimal {
	if f.Direction == Short {
		return from.Sub(to)
	}
	return to.Sub(from)
}

// KeepRisk gives corrected facts the risk that the trade had, unless a figure that it rests on has changed.
// The risk of a trade that was paired from fills is exact, while [Facts.FollowStop] can only infer it.
func (f *Facts) KeepRisk(was Facts) {
	if was.Risk != nil && f.Direction == was.Direction && f.EntryPrice.Equal(was.EntryPrice) && f.ExitPrice.Equal(was.ExitPrice) &&
		f.PnL.Equal(was.PnL) && sameAmount(f.StopLoss, was.StopLoss) && sameAmount(f.LotSize, was.LotSize) && sameAmount(f.Fees, was.Fees) {
		f.SetRisk(*was.Risk)
	}
}

func sameAmount(a, b *decimal.Decimal) bool {
	return a == b || a != nil && b != nil && a.Equal(*b)
}

// stopNote says what became of a stop, if that is not plain.
func (f Facts) stopNote() string {
	switch {
	case f.StopLoss == nil || f.Risk != nil || f.PnL.IsZero():
		return ""
	case !f.gainFrom(*f.StopLoss, f.EntryPrice).IsPositive():
		return fmt.Sprintf("stop_loss is not on the losing side of a %s entry at %s, so it gives no R; send the position's first stop", f.Direction, f.EntryPrice)
	default:
		return "the prices and pnl do not show how much was at risk, so stop_loss gives no R; send fees or pnl_r too"
	}
}
