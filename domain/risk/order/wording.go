package order

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
)

// reasonsLength keeps an answer under 250 tokens. limited_by still names every rule.
const reasonsLength = 320

// word puts a verdict into words. rival is an order that is reserved to close the same position, if there is one.
func (a *asking) word(v risk.Verdict, rival string) Reply {
	reply := Reply{Decision: v.Decision, MaxQuantity: v.MaxQuantity, Room: v.Room}
	passes := v.Decision == risk.Allow || v.Decision == risk.Hold
	if rival != "" && a.Closable.IsPositive() && a.Closing.Add(v.Closes).Add(v.Opens).GreaterThan(a.Closable) {
		reply.Reasons = append(reply.Reasons, fmt.Sprintf("%s would close this position too. Cancel and release it, since together they would open a %s.", rival, a.order.Terms.Side.opens()))
	}
	switch {
	case passes && v.Opens.IsZero():
		reply.Reasons = append(reply.Reasons, "The order only reduces a position.")
	case a.Closable.IsPositive():
		reply.Reasons = append(reply.Reasons, fmt.Sprintf("%s closes the position, and the rest would open a %s.", a.Closable, a.order.Terms.Side.opens()))
	}
	if v.Decision == risk.Allow && !a.whatIf && slices.ContainsFunc(a.replaced, func(o Order) bool { return o.Stage == Reserved }) {
		reply.Reasons = append(reply.Reasons, "It replaces your earlier exit: cancel that if it is still open.")
	}
	for _, rule := range v.LimitedBy {
		if !slices.Contains(reply.LimitedBy, rule.Code) {
			reply.LimitedBy = append(reply.LimitedBy, rule.Code)
		}
		reply.Reasons = append(reply.Reasons, rule.Message)
	}
	return reply
}

// brief keeps as many of the first reasons as fit.
func brief(reasons []string) (kept []string) {
	left := reasonsLength
	for _, reason := range reasons {
		reason = op.Clip(reason, reasonsLength)
		if left -= utf8.RuneCountInString(reason); left < 0 && len(kept) > 0 {
			break
		}
		kept = append(kept, reason)
	}
	return kept
}

// roomLeft rounds down, so that no more room is shown than there is.
func roomLeft(book op.Book, room risk.Room) RoomLeft {
	left := func(amount *decimal.Decimal) *op.Decimal {
		if amount == nil {
			return nil
		}
		return new(op.Dec(amount.RoundFloor(places(book))))
	}
	return RoomLeft{DailyLoss: left(room.DailyLoss), MaxLoss: left(room.MaxLoss), OpenRisk: left(room.OpenRisk), Drawdown: left(room.Drawdown)}
}

// Summary describes an event in a sentence or two, using only its value.
func (v Value) Summary(eventType string) string {
	terms := fmt.Sprintf("%s %s %s", v.Side, v.Quantity, v.Symbol)
	if v.Quantity.IsZero() {
		terms = fmt.Sprintf("%s %s", v.Side, v.Symbol)
	}
	if v.Figures.Price.IsPositive() {
		terms += " at " + v.Figures.Price.String()
	}
	if v.Stop != nil {
		terms += " with a stop at " + v.Stop.String()
	}
	if v.Answer == nil {
		verbs := map[string]string{OrderApproved: "Approved", OrderRejected: "Rejected", OrderReleased: "Released"}
		return verbs[eventType] + " the order to " + terms + "."
	}
	answer := map[risk.Decision]string{
		risk.Allow:  "Allowed, up to " + v.Answer.MaxQuantity.String(),
		risk.Reduce: "Told to reduce it to " + v.Answer.MaxQuantity.String(),
		risk.Hold:   "Held for a person to approve",
		risk.Deny:   "Denied",
	}[v.Answer.Decision]
	if v.Answer.WhatIf {
		return "Asked, as a what-if, to " + terms + ". " + answer + "."
	}
	return "Asked to " + terms + ". " + answer + "."
}
