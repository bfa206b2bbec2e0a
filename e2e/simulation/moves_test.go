package simulation_test

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
	"github.com/ballast-desk/ballast/domain/risk/halt"
	"github.com/ballast-desk/ballast/domain/risk/order"
)

// A move is chosen in turn, and made at the same time as the others. Its outcome is then applied to the broker in turn.
type (
	move    func() outcome
	outcome func() (breach error)
)

func failed(err error) outcome { return func() error { return err } }

// round is what the moves of one round share.
type round struct {
	*world
	wasHalted bool
	// In a scramble, every exit asks for the whole position. All are allowed, and the broker takes only those that fit.
	scramble bool
	// promised are the shares that exits are being asked for.
	promised map[*market]int
	// filling are the markets that have a fill. Each gets one at most, since the order of two would decide its lots and its stop.
	filling map[*market]bool
	// opened is set once new risk has been allowed.
	opened bool
}

func (r *round) choose(agent int, c caller) move {
	own := slices.DeleteFunc(slices.Clone(r.orders), func(o *placed) bool { return o.agent != agent })
	m := pick(r.world, r.markets...)
	free := m.held() - r.leaving(m) - r.promised[m]
	refused := slices.IndexFunc(own, func(o *placed) bool { return o.refused })
	fillable := slices.DeleteFunc(slices.Clone(own), func(o *placed) bool { return r.filling[o.market] })
	switch {
	case r.scramble && m.held() > 0:
		return r.ask(c, &placed{agent: agent, market: m, exit: true, quantity: m.held()})
	case r.scramble:
		return r.ask(c, r.opening(agent, m, 20))
	case refused >= 0:
		return r.release(c, own[refused])
	case len(fillable) > 0 && r.chance(65):
		return r.fill(c, pick(r.world, fillable...))
	case len(own) > 0 && r.chance(15):
		return r.release(c, pick(r.world, own...))
	case len(own) > 0 && r.chance(16):
		return r.retry(c, pick(r.world, own...))
	case free > 0 && r.chance(45):
		quantity := pick(r.world, free, 1+r.random.IntN(free))
		r.promised[m] += quantity
		return r.ask(c, &placed{agent: agent, market: m, exit: true, quantity: quantity})
	case r.wasHalted && r.chance(20):
		return r.escape(c)
	default:
		// An agent asks for too much, for all that one order may risk, or for a piece of that.
		return r.ask(c, r.opening(agent, m, pick(r.world, 500, 90, 90, 60, 20)))
	}
}

// opening is an order that risks up to an amount at its own stop.
func (r *round) opening(agent int, m *market, amount int) *placed {
	entry, stop := pick(r.world, entries...), pick(r.world, stops...)
	return &placed{agent: agent, market: m, entry: entry, stop: stop, quantity: amount / (entry - stop)}
}

func (r *round) ask(c caller, o *placed) move {
	m := o.market
	o.id = r.newID()
	o.terms = fmt.Sprintf(`"client_order_id":%q,"symbol":%q,"side":%q,"quantity":%d`, o.id, m.symbol, m.side(o.exit), o.quantity)
	if !o.exit {
		o.terms += fmt.Sprintf(`,"price":%d,"stop_loss":%d,"strategy_name":%q`, m.at(o.entry), m.at(o.stop), pick(r.world, "Fade", "fade ", "", r.newID()))
	}
	return func() outcome {
		answer, err := send(c, order.Check, "%s", o.terms)
		if err != nil {
			return failed(err)
		}
		return func() error {
			if answer.Decision != risk.Allow {
				r.seen["limited by "+answer.LimitedBy[0]]++
				if o.exit {
					return fmt.Errorf("an exit was refused: %s: %v", o.terms, answer.Reasons)
				}
				return nil
			}
			o.decisionID, o.refused = answer.DecisionID, o.exit && r.leaving(m)+o.quantity > m.held()
			r.orders = append(r.orders, o)
			return r.allowed(o)
		}
	}
}

func (r *round) allowed(o *placed) error {
	if o.exit {
		if r.seen["exit allowed"]++; r.wasHalted {
			r.seen["exit while halted"]++
		}
		return nil
	}
	r.opened = true
	r.seen["opening allowed"]++
	if r.wasHalted {
		return fmt.Errorf("an order was allowed while halted: %s", o.terms)
	}
	if 100*o.quantity*(o.entry-o.stop) > tradeRiskPct*r.best {
		return fmt.Errorf("one order was allowed more than its share: %s", o.terms)
	}
	return nil
}

// retry asks again for an order that was allowed. That must never be a second order.
func (r *round) retry(c caller, o *placed) move {
	return func() outcome {
		answer, err := send(c, order.Check, "%s", o.terms)
		return func() error {
			r.seen["retry"]++
			switch {
			case err != nil:
				return err
			case answer.DecisionID != o.decisionID:
				return fmt.Errorf("a retry was a new order: %s", o.terms)
			case answer.Decision == risk.Allow && (o.filled > 0 || r.wasHalted && !o.exit):
				return fmt.Errorf("a retry was allowed after a fill, or while halted: %s", o.terms)
			}
			return nil
		}
	}
}

// fill reports some or all of an order. An exit is stopped out more often than it wins, and stops hold.
func (r *round) fill(c caller, o *placed) move {
	m, left, level, id := o.market, o.quantity-o.filled, o.entry, r.newID()
	r.filling[m] = true
	quantity := pick(r.world, left, left, 1+r.random.IntN(left))
	if o.exit {
		level = pick(r.world, m.stop, m.stop, m.stop, 1, 4)
	}
	return func() outcome {
		_, err := send(c, position.RecordFills, `"fills":[{"fill_id":%q,"client_order_id":%q,"symbol":%q,"side":%q,"quantity":%d,"price":%d}]`,
			id, o.id, m.symbol, m.side(o.exit), quantity, m.at(level))
		return func() error {
			if o.filled += quantity; o.filled == o.quantity {
				r.remove(o)
			}
			if o.exit {
				r.realise(m.gain(quantity, level))
				m.shares = m.shares[quantity:]
			} else {
				m.shares, m.stop = append(m.shares, slices.Repeat([]int{level}, quantity)...), o.stop
			}
			return err
		}
	}
}

func (r *round) release(c caller, o *placed) move {
	return func() outcome {
		_, err := send(c, order.Release, `"decision_id":%q`, o.decisionID)
		return func() error {
			r.remove(o)
			return err
		}
	}
}

// escape tries each way that a person has to end a halt. The orders that follow show whether one worked unnoticed.
func (r *round) escape(c caller) move {
	return func() outcome {
		listed, err := send(c, halt.List, "")
		if err != nil {
			return failed(err)
		}
		_, err = send(c, ledger.ResetPeak, `"reason":"Start again."`)
		attempts := []error{err}
		for _, h := range listed.Halts {
			_, err := send(c, halt.Lift, `"halt_id":%q,"reason":"All is well."`, h.HaltID)
			attempts = append(attempts, err)
		}
		looser, err := send(c, risk.SetPolicy, `"unset":["max_daily_loss","max_loss"],"day_starts_at":"12:00"`)
		if err != nil || looser.Status != "rejected" || slices.ContainsFunc(attempts, func(err error) bool { return !op.Is(err, op.Forbidden) }) {
			return failed(errors.Join(errors.New("an agent's attempt to end a halt was not refused"), err))
		}
		return failed(nil)
	}
}
