package risk

import (
	"cmp"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger/instrument"
)

// Decision is the answer to an order.
type Decision string

// The decisions. Their values are part of the audit format.
const (
	Allow Decision = "allow"
	// Reduce means that only a smaller order would pass.
	Reduce Decision = "reduce"
	// Hold means that the order passes, and must wait for a person.
	Hold Decision = "hold"
	// Deny means that no size would pass.
	Deny Decision = "deny"
)

// Verdict is the judgement of one order.
type Verdict struct {
	Decision Decision
	// MaxQuantity is the largest order that would pass. It does not depend on the quantity that was asked for.
	MaxQuantity decimal.Decimal
	// LimitedBy are the rules that set MaxQuantity, the gravest first.
	LimitedBy []Rule
	// Rules are the findings on the quantity that was asked for: those of [alwaysShown], and any other that failed.
	Rules []Rule
	// Room is as it was before the order.
	Room Room

	// Closes and Opens divide the order's quantity. Value and Risk are those of the part that it opens.
	Closes, Opens, Value, Risk decimal.Decimal
}

// Rule is one rule's finding.
type Rule struct {
	Code   string
	Passed bool
	Limit  decimal.Decimal
	// Actual is nil if there is nothing to measure.
	Actual  *decimal.Decimal
	Unit    string
	Message string
}

// Failed lists the codes of the rules that did not pass, once each.
func Failed(rules []Rule) []string {
	codes := []string{}
	for _, rule := range rules {
		if !rule.Passed && !slices.Contains(codes, rule.Code) {
			codes = append(codes, rule.Code)
		}
	}
	return codes
}

// Judge applies every rule to an order. Each rule bounds the quantity that may be opened, and none bounds the quantity
// that is closed, so an order that only reduces a position is always allowed. That holds even if other orders would close it
// too, as a resting stop does. An order that goes beyond the position is judged as if those others filled first.
func (l Limits) Judge(c Case) Verdict {
	j := newJudgement(l, c)
	bounds := j.bounds()
	most := tightest(bounds)
	v := Verdict{MaxQuantity: decimal.Max(c.Closable, c.unclaimed().Add(most)), Room: j.room}

	quantity := c.Order.Quantity
	if quantity.IsZero() {
		quantity = v.MaxQuantity
	}
	if v.Closes = quantity; quantity.GreaterThan(c.Closable) {
		v.Closes = c.unclaimed()
	}
	v.Opens = quantity.Sub(v.Closes)
	v.Value, v.Risk = v.Opens.Mul(j.unitValue), j.risk(v.Opens)

	j.closes, j.opens = v.Closes, v.Opens
	if quantity.IsZero() {
		j.opens = decimal.New(1, -j.places) // the findings then say why even the least order fails
	}
	for _, b := range bounds {
		if passed := b.admits(j.opens); !passed || slices.Contains(alwaysShown, b.code) {
			v.Rules = append(v.Rules, b.finding(passed))
		}
		if j.opens.IsPositive() && b.most != nil && b.most.Equal(most) {
			v.LimitedBy = append(v.LimitedBy, b.finding(b.admits(j.opens)))
		}
	}
	slices.SortStableFunc(v.Rules, func(a, b Rule) int { return shownAt(a.Code) - shownAt(b.Code) })

	switch {
	case v.MaxQuantity.IsZero():
		v.Decision = Deny
	case quantity.GreaterThan(v.MaxQuantity):
		v.Decision = Reduce
	case l.ApprovalValue != nil && v.Value.GreaterThan(*l.ApprovalValue):
		v.Decision = Hold
	default:
		v.Decision = Allow
	}
	return v
}

// alwaysShown are the rules that a preflight lists even when they pass, in its order.
var alwaysShown = []string{PositionSize, Concentration, Exposure, StopLoss, DailyFrequency, CoolingList, RestatedOrder}

func shownAt(code string) int {
	if i := slices.Index(alwaysShown, code); i >= 0 {
		return i
	}
	return len(alwaysShown)
}

// bound is what one rule lets an order open.
type bound struct {
	code string
	// most is nil if the rule allows any quantity.
	most *decimal.Decimal
	// describe is called once the order's quantity is settled.
	describe func() Rule
}

func (b bound) admits(opens decimal.Decimal) bool {
	return b.most == nil || opens.LessThanOrEqual(*b.most)
}

func (b bound) finding(passed bool) Rule {
	rule := b.describe()
	rule.Code, rule.Passed = b.code, passed
	return rule
}

// tightest is zero if no rule has a bound, which only an order that cannot be valued could cause.
func tightest(bounds []bound) decimal.Decimal {
	var most *decimal.Decimal
	for _, b := range bounds {
		if b.most != nil && (most == nil || b.most.LessThan(*most)) {
			most = b.most
		}
	}
	if most == nil {
		return decimal.Zero
	}
	return *most
}

// judgement is a case on its way to a verdict.
type judgement struct {
	Case
	limits Limits
	room   Room
	// places is the precision of a quantity.
	places int32
	// unitValue and unitRisk are for a quantity of 1. They are zero if unknown, and unvalued may then say why.
	unitValue, unitRisk decimal.Decimal
	unvalued            error
	// unitRoom is how much of the room under the loss limits a quantity of 1 uses. It is above unitRisk if
	// the position may end up with a wider stop than the order's.
	unitRoom decimal.Decimal
	// widening is the extra loss of the existing position and its reserved orders, if the order's stop became theirs.
	widening decimal.Decimal
	stack    Stack
	// gap is what closing the opposite position at the order's price would lose beyond its open risk.
	gap           decimal.Decimal
	closes, opens decimal.Decimal
}

// quantityPlaces is a satoshi, for bitcoin.
const quantityPlaces = 8

func newJudgement(l Limits, c Case) *judgement {
	j := &judgement{Case: c, limits: l, room: l.Room(c.Account), places: quantityPlaces}
	if kind := c.Order.Instrument.Kind; kind == instrument.Future || kind == instrument.Option {
		j.places = 0
	}
	j.unvalued = j.value()
	return j
}

// value works out what one unit is worth, and what it would lose. It values a large quantity and scales that down,
// so that an amount which takes a division keeps its precision when it is multiplied again.
func (j *judgement) value() error {
	order, money, many := j.Order, instrument.Money{Currency: j.Book.Currency, Rate: j.Order.Rate}, decimal.New(1, instrument.Places)
	if !order.Price.IsPositive() {
		return &instrument.Question{Term: "price", Text: "there is no fresh mark of " + order.Symbol + ", so send the order's price"}
	}
	if order.Instrument.InLots {
		return order.Instrument.AskLots()
	}
	if order.Instrument.PricedIn(money.Currency) && order.Rate.GreaterThan(decimal.NewFromInt(1)) {
		// Most tickers do not name their currency, and the ledger converts their fills by any rate that is given.
		order.Instrument.Multiplier = order.Instrument.Multiplier.Mul(order.Rate)
	}
	value, err := order.Instrument.Value(many, order.Price, money)
	if err != nil {
		return err
	}
	j.unitValue = value.Shift(-instrument.Places)
	if !j.stopAccepted() {
		return nil
	}
	loss := func(quantity, entry, exit decimal.Decimal) decimal.Decimal {
		if order.Sell {
			quantity = quantity.Neg()
		}
		gain, failed := order.Instrument.Gain(quantity, entry, exit, money)
		err = cmp.Or(err, failed)
		return gain.Neg()
	}
	j.unitRisk = loss(many, order.Price, j.worstExit()).Shift(-instrument.Places)
	if order.Stop == nil {
		// If the price is also the exchange rate, a short's loss at the assumed stop is less than the open
		// risk that its position will be given. Use the larger of the two.
		j.unitRisk = decimal.Max(j.unitRisk, j.limits.Assumed(j.unitValue))
	}
	part := func(h Holding) Part {
		worth, failed := order.Instrument.Value(h.Quantity, h.Price, money)
		err = cmp.Or(err, failed)
		return Part{
			Risk: h.Risk, Stop: h.Stop, Assumed: j.limits.Assumed(worth),
			LossAt: func(exit decimal.Decimal) decimal.Decimal { return loss(h.Quantity, h.Price, exit) },
		}
	}
	// The order joins the stack with no quantity, since only its stop bears on the other parts.
	stack := Stack{Sell: order.Sell, Fed: j.Fed, Pending: []Part{part(Holding{Price: order.Price, Stop: order.Stop})}}
	for _, h := range j.Pending {
		stack.Pending = append(stack.Pending, part(h))
	}
	for _, h := range j.Held {
		stack.Held = append(stack.Held, part(h))
	}
	j.unitRoom = decimal.Max(j.unitRisk, stack.worstLoss()(part(Holding{Quantity: many, Price: order.Price})).Shift(-instrument.Places))
	j.stack, j.widening = stack, stack.Uncounted()
	for _, p := range j.Opposite {
		j.gap = j.gap.Add(beyond(loss(p.Quantity.Neg(), p.Price, order.Price), p.Risk))
	}
	return err
}

// roundingError is larger than the difference between two ways of computing one loss, and less than any currency's smallest unit.
var roundingError = decimal.New(1, -9)

// beyond returns how far loss exceeds counted, or zero. It ignores a rounding error, which could
// otherwise cut an order's maximum by a whole contract.
func beyond(loss, counted decimal.Decimal) decimal.Decimal {
	if more := loss.Sub(counted).Round(instrument.Places); more.GreaterThan(roundingError) {
		return more
	}
	return decimal.Zero
}

// risk is what opening a quantity adds to the book's open risk.
func (j *judgement) risk(opens decimal.Decimal) decimal.Decimal {
	if opens.IsZero() {
		return opens
	}
	return opens.Mul(j.unitRoom).Add(j.widening).Add(j.gap)
}

// For returns the limits as they apply to an instrument. An option's price moves many times as far as its
// underlying's, so one with no stop is taken to lose its whole premium.
func (l Limits) For(traded instrument.Instrument) Limits {
	if traded.Kind == instrument.Option {
		l.AssumedStopPct = decimal.NewFromInt(100)
	}
	return l
}

// Assumed is what a position with no stop is taken to lose of its value at entry.
func (l Limits) Assumed(value decimal.Decimal) decimal.Decimal {
	return value.Mul(l.AssumedStopPct.Shift(-2))
}

// worstExit is the order's stop, or the assumed one, or the mark if the price is already beyond that.
func (j *judgement) worstExit() decimal.Decimal {
	move, worse := j.Order.Price.Mul(j.limits.AssumedStopPct).Shift(-2), decimal.Max
	if !j.Order.Sell {
		move, worse = move.Neg(), decimal.Min
	}
	exit := j.Order.Price.Add(move)
	replace(&exit, j.Order.Stop)
	if j.Mark != nil {
		return worse(exit, *j.Mark)
	}
	return exit
}

// protected reports whether the order has a stop on the losing side of its price.
func (j *judgement) protected() bool {
	if j.Order.Stop == nil {
		return false
	}
	if j.Order.Sell {
		return j.Order.Stop.GreaterThan(j.Order.Price)
	}
	return j.Order.Stop.LessThan(j.Order.Price)
}

func (j *judgement) stopAccepted() bool {
	return j.protected() || j.Order.Stop == nil && !j.limits.RequireStop
}

// afford is the quantity that an amount pays for, rounded down. It is nil if the cost of a unit is not known.
func (j *judgement) afford(amount, unit decimal.Decimal) *decimal.Decimal {
	if !unit.IsPositive() {
		return nil
	}
	quantity, _ := decimal.Max(amount, decimal.Zero).QuoRem(unit, j.places)
	return &quantity
}
