package pause

import (
	"fmt"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/gate/pause/paper"
	"github.com/ballast-desk/ballast/domain/gate/pause/policy"
	"github.com/ballast-desk/ballast/domain/gate/pause/sentence"
	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// CooldownLength is how long a held intent waits, unless the server is giving a demonstration.
	CooldownLength = 20 * time.Minute
	// freshFor is how long an order that nobody acted on still says what its author wants.
	freshFor = 30 * time.Minute
	// holdLifetime gives a person a day to get to a held intent, and another after its cooldown.
	holdLifetime = 24 * time.Hour
)

// Intent is an order that has been stated and not yet carried out. Its order never changes.
type Intent struct {
	ID, BookID string
	// Stage is the status that its last step left. Time may since have moved it on.
	Stage Status

	Text  string
	Order paper.Order
	// Measure and Amount are the size as it was stated, which Price turned into the order's quantity.
	Measure             sentence.Measure
	Amount, Price       decimal.Decimal
	Notional            decimal.Decimal
	Currency            string
	ReduceOnly          bool
	Strategy, Reasoning string

	// PreflightID is the latest preflight, to which a confirmation is bound.
	PreflightID string
	HeldFor     []string
	// HoldUntil is how long its hold binds the same order in any other intent, even if it is abandoned.
	HoldUntil *time.Time
	Cooldown  *Cooldown

	CreatedAt, ExpiresAt time.Time
	ClosedAt             *time.Time
	AbandonReason        string
}

// Cooldown is a wait that has been started. It never changes.
type Cooldown struct {
	StartedAt, EndsAt time.Time
	Demo              bool
}

// status takes what is left on the intent's timer, which can lengthen a cooldown and never shorten one.
func (i Intent) status(now time.Time, timer time.Duration) Status {
	switch {
	case i.Stage == StatusFilled || i.Stage == StatusAbandoned:
		return i.Stage
	case !now.Before(i.ExpiresAt):
		return StatusExpired
	case i.Stage == StatusCooling && i.Cooldown.remaining(now, timer) == 0:
		return StatusReady
	}
	return i.Stage
}

// remaining is in seconds, rounded up, so that waiting that long is enough.
func (c Cooldown) remaining(now time.Time, timer time.Duration) int {
	return seconds(max(c.EndsAt.Sub(now), timer-timerSlack, 0))
}

func seconds(d time.Duration) int { return int((d + time.Second - 1) / time.Second) }

// restates reports whether the intent is a held one over again. One that is
// smaller, or that mends a missing or faulty stop, is a different order.
func (i Intent) restates(held Intent) bool {
	if i.ID == held.ID || i.Order.Side != held.Order.Side || paper.Underlying(i.Order.Symbol) != paper.Underlying(held.Order.Symbol) {
		return false
	}
	sameWords := i.Measure == held.Measure && i.Amount.Equal(held.Amount)
	smaller := !sameWords && i.Order.Quantity.LessThan(held.Order.Quantity)
	stop, oldStop := i.Order.Stop, held.Order.Stop
	mendsStop := stop != nil && (oldStop == nil || !stop.Equal(*oldStop) && slices.Contains(held.HeldFor, policy.StopLoss))
	return !smaller && !mendsStop
}

func (i Intent) view(now time.Time, timer time.Duration) IntentView {
	view := IntentView{
		IntentID: i.ID, Status: i.status(now, timer), Text: i.Text, Symbol: i.Order.Symbol, Side: i.Order.Side,
		Quantity: op.Dec(i.Order.Quantity), Notional: op.Dec(i.Notional), Price: op.Dec(i.Price), StopLoss: op.OptionalDec(i.Order.Stop),
		ReduceOnly: i.ReduceOnly, Currency: i.Currency, StrategyName: i.Strategy, Reasoning: i.Reasoning,
		PreflightID: i.PreflightID, HeldFor: i.HeldFor, CreatedAt: i.CreatedAt, ExpiresAt: i.ExpiresAt, ClosedAt: i.ClosedAt, AbandonReason: i.AbandonReason,
	}
	if i.Measure == sentence.PortfolioPct {
		view.PortfolioPct = new(op.Dec(i.Amount))
	}
	if c := i.Cooldown; c != nil {
		view.Cooldown = &CooldownView{StartedAt: c.StartedAt, EndsAt: c.EndsAt, RemainingSeconds: c.remaining(now, timer), Demo: c.Demo}
	}
	return view
}

// describe words an order, as in "buy 0.5 BTC (30000.00 USD) with no stop".
func (v intentValue) describe() string {
	stop := "no stop"
	if v.StopLoss != nil {
		stop = "a stop at " + v.StopLoss.String()
	}
	return fmt.Sprintf("%s %s %s (%s) with %s", v.Side, v.Quantity, v.Symbol, money(v.Notional, v.Currency), stop)
}

// money shows cents, unless they would hide the whole amount.
func money(amount decimal.Decimal, currency string) string {
	if !amount.IsZero() && amount.Round(2).IsZero() {
		return amount.String() + " " + currency
	}
	return amount.StringFixed(2) + " " + currency
}
