package order

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
)

// The codes of the refusals that follow from an asker's earlier orders. They are part of the audit format.
const (
	AlreadyFilled   = "already_filled"
	PositionChanged = "position_changed"
)

const idPrefix = "order"

// notionalPlaces is the precision of a quantity that follows from a value: a satoshi, for bitcoin.
const notionalPlaces = 8

// maxWaiting bounds one asker's held orders, so that an agent cannot flood the Inbox.
const maxWaiting = 20

// ApprovalDrift is how far the mark may raise the value of an order that has no price, before a person must look again.
var ApprovalDrift = decimal.New(101, -2)

// newOrder is an order that has yet to be judged.
func newOrder(call *op.Call, terms Terms) Order {
	terms.Symbol, terms.Strategy = instrument.Tidy(terms.Symbol), strings.TrimSpace(terms.Strategy)
	asked := call.Book.Instrument(terms.Symbol)
	o := Order{MemberID: call.Actor.MemberID, Terms: terms, Instrument: asked.Name, Underlying: asked.Underlying, AskedAt: call.Now, ExpiresAt: call.Now}
	if call.Actor.Kind == op.Agent {
		o.TokenID = call.Actor.TokenID
	}
	return o
}

func (in CheckInput) terms() Terms {
	orZero := func(amount *op.Decimal) (value decimal.Decimal) {
		if amount != nil {
			value = amount.Decimal
		}
		return value
	}
	return Terms{
		Symbol: in.Symbol, Side: in.Side, Quantity: orZero(in.Quantity), Notional: orZero(in.Notional), Price: orZero(in.Price), Stop: in.StopLoss.Optional(),
		Strategy: in.StrategyName, Multiplier: orZero(in.Multiplier), Rate: orZero(in.Rate), PositionSide: in.PositionSide,
	}
}

// asking is one call's work on one order.
type asking struct {
	*Service
	call *op.Call
	facts
	order  Order
	whatIf bool
	// replaced are the asker's earlier orders that end if this one is reserved or held.
	replaced []Order
}

func (s *Service) check(ctx context.Context, call *op.Call, in CheckInput) (_ Answer, err error) {
	a := &asking{Service: s, call: call, order: newOrder(call, in.terms()), whatIf: in.WhatIf}
	a.order.ClientID, a.order.Reasoning = strings.TrimSpace(in.ClientOrderID), in.Reasoning
	if a.facts, err = s.gather(ctx, call, a.order); err != nil {
		return Answer{}, err
	}
	if err := a.sizeByValue(); err != nil {
		return Answer{}, err
	}
	if err := a.resume(); err != nil {
		return Answer{}, err
	}
	var reply Reply
	if a.order.ID == "" || a.order.Stage == Held || a.order.Stage == Approved {
		if reply, err = a.judge(ctx); err != nil {
			return Answer{}, err
		}
	} else {
		reply = a.repeat()
	}
	if exit := reply.Decision == risk.Allow && a.order.Opens.IsZero() && !a.whatIf; call.Throttled != nil && !exit {
		return Answer{}, call.Throttled
	}
	reply.Reasons = brief(reply.Reasons)
	a.order.record(call, Checked, &AnswerValue{
		Decision: reply.Decision, WhatIf: a.whatIf, MaxQuantity: reply.MaxQuantity, LimitedBy: append([]string{}, reply.LimitedBy...),
		Reasons: append([]string{}, reply.Reasons...), Room: roomValue(reply.Room), PolicyVersion: a.policy.Version,
	})
	answer := Answer{
		DecisionID: a.order.ID, Decision: reply.Decision, MaxQuantity: op.Dec(reply.MaxQuantity),
		LimitedBy: reply.LimitedBy, Reasons: reply.Reasons, Room: roomLeft(call.Book, reply.Room),
	}
	if reply.Decision == risk.Allow && a.order.Closes.IsPositive() {
		answer.Closes = new(op.Dec(a.order.Closes))
	}
	return answer, nil
}

// sizeByValue gives an order that names its value the quantity which that buys.
func (a *asking) sizeByValue() error {
	terms, asked := a.order.Terms, &a.Order
	switch {
	case terms.Notional.IsZero():
		return nil
	case terms.Quantity.IsPositive():
		return op.Invalid("notional", "must be left out when quantity is given")
	case !asked.Instrument.PricedIn(a.call.Book.Currency):
		return op.Invalid("notional", "could be in %s or in %s, since %s is not priced in the book's currency: send quantity",
			asked.Instrument.Currency, a.call.Book.Currency, terms.Symbol)
	case asked.Price.IsZero():
		return op.Invalid("price", "is required with notional, since %s has no fresh mark", terms.Symbol)
	}
	each, err := asked.Instrument.Value(decimal.NewFromInt(1), asked.Price, instrument.Money{Currency: a.call.Book.Currency})
	if err != nil || !each.IsPositive() {
		return op.Invalid("notional", "cannot be turned into a quantity of %s, whose value is unknown: send quantity", terms.Symbol)
	}
	asked.Quantity = terms.Notional.DivRound(each, 2*reservedPlaces).RoundCeil(notionalPlaces)
	return nil
}

// resume goes on with the earlier order that this one repeats, if there is one.
func (a *asking) resume() error {
	if a.whatIf {
		return nil
	}
	for _, earlier := range a.Earlier {
		status := earlier.status(a.call.Now)
		if status == Reserved && earlier.ReleasedAt != nil {
			status = Released
		}
		switch {
		case status == Rejected && a.onlyReduces():
		case status != Reserved && earlier.hasFills() && a.closesLaterPosition(earlier):
		case earlier.Terms.same(a.call.Book, a.order.Terms) && (status != Expired && status != Released || earlier.hasFills()):
			a.order = earlier
			return nil
		case a.order.ClientID == "":
		case status == Reserved && (earlier.Opens.IsZero() || a.onlyReduces()): // a name that is in use never stands in an exit's way
		case status == Reserved:
			return &op.Error{Code: op.Conflict, Field: "client_order_id", Message: fmt.Sprintf(
				"client_order_id is that of the order %s, which is reserved with other terms: release that first, or use another id", earlier.ID)}
		case status == Held || status == Approved:
			a.replaced = append(a.replaced, earlier)
		}
	}
	return nil
}

func (a *asking) onlyReduces() bool {
	return a.Order.Quantity.IsPositive() && a.Order.Quantity.LessThanOrEqual(a.Closable)
}

// closesLaterPosition reports whether the order only reduces a position that was opened after an earlier exit was allowed.
// That exit cannot have been for this position, so the order is not a retry of it.
func (a *asking) closesLaterPosition(earlier Order) bool {
	return a.onlyReduces() && earlier.Opens.IsZero() && a.closableSince.After(earlier.AllowedAt.Add(fillSlack))
}

// repeat answers again for an order that needs no new judgement. A reservation is kept
// even if a halt now refuses it, since the order may have been placed.
func (a *asking) repeat() Reply {
	o := a.order
	switch {
	case o.hasFills():
		return a.refuse(AlreadyFilled, "This order already has fills. Use a new client_order_id for another.")
	case o.Stage == Rejected:
		return a.refuse(risk.Approval, strings.TrimSpace("A person rejected this order. "+o.Note))
	case o.Closes.GreaterThan(a.Closable):
		reply := a.refuse(PositionChanged, fmt.Sprintf("The order was allowed to close %s, and %s of the position is left. Cancel it if it is open, and release it.", o.Closes, a.Closable))
		if a.Closable.IsPositive() {
			reply.Decision, reply.MaxQuantity = risk.Reduce, a.Closable
		}
		return reply
	case o.Opens.IsPositive() && len(a.Obstacles) > 0:
		return a.refuse(a.Obstacles[0].Code, a.Obstacles[0].Message, "The order was allowed before that. Cancel it if it is open, and release it unless it has filled.")
	}
	return o.Reply
}

func (a *asking) refuse(code string, reasons ...string) Reply {
	return Reply{Decision: risk.Deny, LimitedBy: []string{code}, Reasons: reasons, Room: a.policy.Room(a.Account)}
}

// judge settles a new order, or one that was held, and stores the outcome.
func (a *asking) judge(ctx context.Context) (Reply, error) {
	rival := a.weighExits()
	if err := a.loadRecord(ctx); err != nil {
		return Reply{}, err
	}
	verdict := a.policy.For(a.Order.Instrument).Judge(a.Case)
	if before := a.order; before.ID != "" && a.Order.Quantity.IsZero() && verdict.MaxQuantity.GreaterThan(before.quantity()) {
		// The approver was shown one quantity, so the order must not grow when more room becomes free.
		a.Order.Quantity = before.quantity()
		verdict = a.policy.For(a.Order.Instrument).Judge(a.Case)
		verdict.MaxQuantity = before.quantity()
	}
	reply := a.word(verdict, rival)
	switch {
	case reply.Decision != risk.Hold:
	case a.order.Stage == Approved && verdict.Opens.LessThanOrEqual(a.order.Opens) && verdict.Value.LessThanOrEqual(a.order.Value.Mul(ApprovalDrift)):
		reply.Decision, reply.Reasons = risk.Allow, slices.Insert(reply.Reasons, 0, "A person approved this order.")
	case a.order.ID == "" && !a.whatIf && a.Waiting-len(a.replaced) >= maxWaiting:
		reply = a.refuse(risk.Approval, fmt.Sprintf("You have %d orders waiting for a person, which is the most. Release one first.", a.Waiting))
	default:
		reply.LimitedBy, reply.Reasons = []string{risk.Approval}, []string{fmt.Sprintf(
			"The order opens %s %s, and a person must approve any over %s. Ask again with the same client_order_id and terms.",
			verdict.Value.RoundCeil(places(a.call.Book)), a.call.Book.Currency, a.policy.ApprovalValue)}
	}
	return reply, a.store(ctx, verdict, reply)
}

// weighExits adds to Closing what other reserved orders will close of the position, and returns the id of the last of
// them. The asker's own earlier exit is replaced instead if its position is gone, if this order has the same client
// id, or if neither has a client id and the position is too small for both.
func (a *asking) weighExits() (rival string) {
	for _, exit := range a.Exits {
		closes := exit.Reservation().Closes
		sameName, fits := exit.ClientID == a.order.ClientID, a.onlyReduces() && a.Order.Quantity.Add(a.Closing).Add(closes).LessThanOrEqual(a.Closable)
		if stale := a.Closable.IsZero() || sameName && (exit.ClientID != "" || !fits); stale && exit.Asker() == a.order.Asker() && exit.Opens.IsZero() && !exit.awaitsFeed() {
			a.replaced = append(a.replaced, exit)
		} else {
			a.Closing, rival = a.Closing.Add(closes), exit.ID
		}
	}
	return rival
}

// loadRecord adds the strategy's record to the case. An order that only reduces a position does not wait for a
// record that is still loading. Its max_quantity is then only what it can close.
func (a *asking) loadRecord(ctx context.Context) error {
	err := a.addRecord(ctx, a.call, a.state, a.policy.Limits, &a.Standing, a.Order)
	_, loading := errors.AsType[*op.NotReady](err)
	if loading && a.onlyReduces() {
		return nil
	}
	return err
}

// store keeps a new order whatever its answer. A held one changes only when it is reserved, or needs approving again.
func (a *asking) store(ctx context.Context, v risk.Verdict, reply Reply) error {
	o, now, known := &a.order, a.call.Now, a.order.ID != ""
	switch {
	case a.whatIf || reply.Decision == risk.Deny || reply.Decision == risk.Reduce:
		if known {
			return nil
		}
		o.Stage, a.replaced = Answered, nil
	case reply.Decision == risk.Allow:
		o.Stage, o.AllowedAt, o.Ordinal, o.ExpiresAt = Reserved, &now, a.Allowed+1, a.standing.Floors.Day.End
	case o.Stage == Held:
		return nil // the figures stay those that a person may be reading
	default:
		o.Stage, o.ExpiresAt, o.DecidedBy, o.Note = Held, now.Add(holdLifetime), "", ""
	}
	o.Reply, o.Price, o.Closes, o.Opens, o.Value, o.Risk = reply, a.Order.Price, v.Closes, v.Opens, v.Value, v.Risk
	o.Reasons = brief(o.Reasons)
	if !known {
		o.ID = op.NewID(idPrefix)
	}
	for _, earlier := range a.replaced {
		a.drop(ctx, a.call, earlier, "Replaced by "+o.ID+".")
	}
	a.Store.SaveOrder(ctx, a.call.Book.ID, *o)
	if known {
		return nil
	}
	// As a decision, the order can be cited by the trades that follow from it.
	return a.Decisions.InsertDecision(ctx, a.call.Book.ID, ledger.Decision{
		ID: o.ID, Kind: ledger.OrderKind, TokenID: a.call.Actor.TokenID, Symbol: o.Terms.Symbol, MadeAt: now, Shown: ledger.NothingRecalled(),
	})
}
