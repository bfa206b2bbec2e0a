package guard

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/ballast-desk/ballast/api/cli"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
	"github.com/ballast-desk/ballast/domain/risk/order"
)

// maxPositions is the most that get_positions lists.
const maxPositions = 10_000

// before returns nil to let the call go on.
func (k *call) before(ctx context.Context) error {
	if k.mapped.Does == reads || k.mapped.Does == closes {
		return nil
	}
	if err := k.checkArguments(); err != nil || k.mapped.onlyCloses(k.arguments) {
		return err
	}
	for _, rule := range k.mapped.Refuse {
		if rule.When.holds(k.arguments) && !rule.Unless.holds(k.arguments) {
			return fmt.Errorf("%s is blocked. %s", k.tool, rule.Say)
		}
	}
	return k.connect(ctx, func() error {
		// A failure must not block an exit. With no server, the call is blocked below.
		_ = k.resend(ctx)
		switch k.mapped.Does {
		case replaces:
			return k.judgeReplacement(ctx)
		case cancels:
			return k.judgeCancellation(ctx)
		default:
			return k.judge(ctx, attempt{Terms: order.CheckInput{StrategyName: k.Strategy, InBook: k.inBook()}})
		}
	})
}

// judge applies the call's arguments to the attempt's terms, and asks Ballast whether that order is allowed.
func (k *call) judge(ctx context.Context, a attempt) (err error) {
	if a.Terms, err = k.terms(a.Terms); err != nil {
		return fmt.Errorf("the order is blocked: %w", err)
	}
	if err := k.checkOverlap(ctx, a); err != nil {
		return err
	}
	attempts := recall[[]attempt](k.notes, k.callKey())
	if k.callID != "" && len(attempts) > 0 {
		// The hook is set up twice, and this call has been allowed once.
		a.Terms.ClientOrderID = attempts[0].Terms.ClientOrderID
	}
	// An order keeps its client order id until it is allowed, so that a retry finds its approval, or an answer that came too late.
	encoded, _ := json.Marshal(a.Terms) // it holds only strings and decimals
	key := "pending " + string(encoded)
	earlier := recall[pending](k.notes, key)
	atMarket := a.Terms.Price == nil
	if atMarket {
		a.Terms.Price = k.marketPrice(a.Terms.Symbol, earlier.Price)
	}
	if a.Terms.ClientOrderID == "" || atMarket {
		a.Terms.ClientOrderID = cmp.Or(a.Terms.ClientOrderID, earlier.Name, op.NewID("guard"))
		note(k.notes, key, pending{a.Terms.ClientOrderID, a.Terms.Price})
	}
	answer, err := cli.Call(ctx, k.target, order.Check, a.Terms)
	if refusal, ok := errors.AsType[*op.Error](err); ok && (refusal.Code == op.InvalidArgument || refusal.Code == op.Conflict) {
		k.notes.forget(key) // its client order id may be reserved at an earlier price
		return fmt.Errorf("the order is blocked: %w", err)
	} else if err != nil {
		return unavailable(err)
	}
	if answer.Decision != risk.Allow {
		return errors.New(k.explain(a.Terms, answer))
	}
	k.notes.forget(key)
	if a.DecisionID, a.Exit = answer.DecisionID, answer.Closes != nil; k.callID == "" || len(attempts) == 0 {
		note(k.notes, k.callKey(), append(attempts, a))
		if k.mapped.ClientOrderID.holds(k.arguments) {
			note(k.notes, usesKey(a.DecisionID), recall[int](k.notes, usesKey(a.DecisionID))+1)
		}
	}
	return nil
}

// terms returns t, overridden by the call's arguments.
func (k *call) terms(t order.CheckInput) (order.CheckInput, error) {
	m, read := k.mapped, amounts{in: k.arguments}
	t.Symbol, t.ClientOrderID = cmp.Or(m.Symbol.in(k.arguments).String(), t.Symbol), m.ClientOrderID.in(k.arguments).String()
	t.Side = cmp.Or(order.Side(strings.ToLower(m.Side.in(k.arguments).String())), t.Side)
	t.Multiplier = k.broker.multiplier(t.Symbol)
	trigger := read.at(m.Trigger)
	if trigger != nil && t.Price != nil && trigger.LessThan(t.Price.Decimal) == (t.Side == order.Buy) {
		trigger = nil // the earlier price may be a limit, at which the order can still fill
	}
	t.Price, t.StopLoss = cmp.Or(read.at(m.Price), trigger, t.Price), cmp.Or(read.at(m.StopLoss), t.StopLoss)
	if quantity, notional := read.at(m.Quantity), read.at(m.Notional); quantity != nil || notional != nil {
		t.Quantity, t.Notional = quantity, notional
	}
	if read.err == nil && t.Quantity == nil && t.Notional == nil {
		return t, fmt.Errorf("%s is required", cmp.Or(m.Quantity, "a quantity"))
	}
	return t, read.err
}

// amounts reads a document's numbers, which may be strings. It keeps the first failure.
type amounts struct {
	in  gjson.Result
	err error
}

func (a *amounts) at(p at) *op.Decimal {
	if !p.holds(a.in) {
		return nil
	}
	value := p.in(a.in)
	amount, err := op.ParseDecimal(cmp.Or(value.Str, value.Raw))
	if err != nil {
		a.err = cmp.Or(a.err, fmt.Errorf("%s must be a number; got %s", p, op.Clip(value.Raw, 40)))
		return nil
	}
	return &amount
}

// explain says what to do next in the words of the broker's tool, and then why.
func (k *call) explain(asked order.CheckInput, answer order.Answer) string {
	m := k.mapped
	var next string
	switch {
	case answer.Decision == risk.Reduce:
		next = fmt.Sprintf("the order is too large. Send it again with %s of at most %s.", m.Quantity, answer.MaxQuantity)
	case answer.Decision == risk.Hold:
		return fmt.Sprintf("the order is held, as %s, until a trader or admin approves it in Ballast's Inbox. Tell the user, and once it is approved make exactly this call again.", answer.DecisionID)
	case asked.Price == nil && slices.Contains(answer.LimitedBy, risk.Unvalued):
		next = fmt.Sprintf("the order is denied, since its price is unknown. Send %s, or read the symbol's latest trade first.", m.Price)
	case slices.Contains(answer.LimitedBy, risk.StopLoss) && m.StopLoss != "":
		next = fmt.Sprintf("the order is denied for its stop. Send a protective stop as %s.", m.StopLoss)
	case slices.Contains(answer.LimitedBy, risk.StopLoss):
		next = "the order is denied: the policy requires a stop, and this tool cannot set one. Only a person can change that."
	default:
		next = "the order is denied, at any size."
	}
	return fmt.Sprintf("%s %s (%s)", next, strings.Join(answer.Reasons, " "), strings.Join(answer.LimitedBy, ", "))
}

// judgeReplacement judges a changed order as a new one. The old order keeps its reservation meanwhile, since it may still fill.
func (k *call) judgeReplacement(ctx context.Context) error {
	id := k.mapped.OrderID.in(k.arguments).String()
	old := recall[placed](k.notes, orderKey(id))
	if old.DecisionID != "" {
		if moves, err := k.movesExit(ctx, old); err != nil {
			return unavailable(err)
		} else if !moves {
			return k.judge(ctx, attempt{Terms: old.Terms, Replaces: id})
		}
		note(k.notes, k.callKey(), []attempt{{Terms: old.Terms, DecisionID: old.DecisionID, Replaces: id, Inherits: true, Exit: true}})
		return nil
	}
	if !old.Leg {
		return errors.New("the change is blocked, since the guard did not see this order placed and does not know its terms. Cancel it, and place a new one")
	}
	read := amounts{in: k.arguments}
	stop := read.at(k.mapped.Trigger)
	switch {
	case read.at(k.mapped.Quantity) != nil || read.at(k.mapped.Notional) != nil:
		return errors.New("the change is blocked: an exit that came with an order must keep its size")
	case old.Stop != nil && k.mapped.Price.holds(k.arguments):
		return fmt.Errorf("the change is blocked: a stop with a limit may never fill. Send only %s", k.mapped.Trigger)
	case stop != nil && old.Stop != nil && !stop.Equal(*old.Stop) && stop.GreaterThan(*old.Stop) == old.Buys:
		return fmt.Errorf("the change is blocked: it widens the stop from %s to %s, and so adds risk that was never allowed. A stop may only be tightened", old.Stop, stop)
	default:
		return read.err
	}
}

// movesExit reports whether the call gives a new price to an order that still only closes a position.
// Judged anew, it would be denied, since the old order has reserved that part of the position.
func (k *call) movesExit(ctx context.Context, old placed) (bool, error) {
	reserved, err := cli.Call(ctx, k.target, order.Get, order.Ref{DecisionID: old.DecisionID, InBook: k.inBook()})
	terms, unreadable := k.terms(old.Terms)
	if err != nil || unreadable != nil || reserved.Status != order.Reserved || terms.Quantity == nil ||
		!reserved.Closes.Equal(reserved.Quantity.Decimal) || terms.Quantity.GreaterThan(reserved.Closes.Decimal) {
		return false, err
	}
	held, err := k.held(ctx, terms.Symbol, terms.Side == order.Buy)
	return held.Quantity.IsPositive() && !held.Quantity.LessThan(terms.Quantity.Sub(old.Filled)), err
}

func (k *call) positions(ctx context.Context, symbol string) ([]position.View, error) {
	open, err := cli.Call(ctx, k.target, position.GetPositions, position.GetPositionsInput{InBook: k.inBook(), Symbol: symbol, Provenance: ledger.Live, Limit: maxPositions})
	return open.Positions, err
}

// judgeCancellation blocks a cancellation that may remove a stop that Ballast relies on. A cancelled
// entry keeps its reservation until the broker shows that it has ended.
func (k *call) judgeCancellation(ctx context.Context) error {
	known := recall[placed](k.notes, orderKey(k.mapped.OrderID.in(k.arguments).String()))
	if known.DecisionID != "" && known.Filled.IsZero() {
		return nil
	}
	open, err := k.positions(ctx, known.Symbol)
	if err != nil {
		return unavailable(err)
	}
	for _, p := range open {
		if p.StopLoss != nil {
			return fmt.Errorf("%s is blocked, since it may take away the stop of the open position in %s. "+
				"To leave the position, close it, or move its stop or target to the market", k.tool, p.Symbol)
		}
	}
	// A broker answers before it fills, so an order that is only reserved may be a position by now.
	for page := (order.ListInput{InBook: k.inBook(), Status: order.Reserved}); ; {
		reserved, err := cli.Call(ctx, k.target, order.List, page)
		if err != nil {
			return unavailable(err)
		}
		for _, o := range reserved.Orders {
			if o.StopLoss != nil && o.Value.IsPositive() && (known.Symbol == "" || instrument.Of(o.Symbol).Name == instrument.Of(known.Symbol).Name) {
				return fmt.Errorf("%s is blocked, since it may take away the stop of an order in %s that may have filled. "+
					"Read the orders, and cancel an entry that is still open by its own id", k.tool, o.Symbol)
			}
		}
		if page.Cursor = reserved.NextCursor; page.Cursor == "" {
			return nil
		}
	}
}
