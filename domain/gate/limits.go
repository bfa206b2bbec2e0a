package gate

import (
	"context"
	"fmt"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
	"github.com/ballast-desk/ballast/domain/risk/order"
)

// Limits reads a book's state and halts, and says what its policy would make of an order that has not been asked for.
type Limits interface {
	Preview(ctx context.Context, call *op.Call, terms order.Terms) (order.Preview, error)
}

// terms leave out the strategy and the size, so that one reading of the limits serves several of each.
func (p Proposal) terms() order.Terms {
	terms := order.Terms{Symbol: p.Symbol, Side: order.Buy, Stop: p.Stop}
	if p.Direction == ledger.Short {
		terms.Side = order.Sell
	}
	if p.Entry != nil {
		terms.Price = *p.Entry
	}
	return terms
}

// honourLimits lowers a verdict until the size that it advises would pass the policy, and returns the room that is left.
// earned is the tier of the strategy's record, which scales the limit on one trade's risk.
func (ex *explanation) honourLimits(p Proposal, earned Tier) order.RoomLeft {
	if ex.limits == nil {
		return order.RoomLeft{}
	}
	preview := func(tier Tier) order.Outlook {
		// With no quantity, only the rules that would refuse any size apply.
		return ex.limits(p.Strategy, decimal.NewFromFloat(p.Lot).Mul(decimal.NewFromFloat(ex.sizing.units*tier.Multiplier())), earned.Multiplier())
	}
	v := &ex.verdict
	outlook := preview(v.Tier)
	// A book that is stopped has no room either, which would only repeat the finding.
	if slices.Contains(v.Findings, Halted) || slices.Contains(v.Findings, DrawdownAtLimit) {
		return outlook.Room
	}
	v.refused = len(outlook.Refusals) > 0
	v.restrictBy(outlook.Refusals, Skip, "", "check_order would deny this at any size. It may pass once positions close, time passes or an admin changes the policy.")
	if len(outlook.Cuts) == 0 {
		return outlook.Room
	}

	// The rules' figures are of the size that was advised so far.
	allowed, preface := Skip, "Even at half of the proposed size: "
	if v.Tier == Full {
		preface = ""
		if len(preview(Reduced).Cuts) == 0 {
			allowed = Reduced
		}
	}
	remedy := "Ask again with a smaller proposed_lot_size, or ask check_order for the most that would pass."
	if outlook.MaxQuantity != nil {
		remedy = fmt.Sprintf("The policy allows a size of %s at most with this stop.", outlook.MaxQuantity.Div(decimal.NewFromFloat(ex.sizing.units)).Truncate(lotPlaces))
	}
	v.restrictBy(outlook.Cuts, allowed, preface, remedy)
	return outlook.Room
}

// lotPlaces is a satoshi, for bitcoin.
const lotPlaces = 8

func (v *Verdict) restrictBy(rules []risk.Rule, tier Tier, preface, remedy string) {
	for _, rule := range rules {
		v.restrict(restriction{Finding(rule.Code), tier, preface + rule.Message, remedy})
	}
}
