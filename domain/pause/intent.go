package pause

import (
	"fmt"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/pause/paper"
	"github.com/ballast-desk/ballast/domain/pause/sentence"
	"github.com/ballast-desk/ballast/domain/risk"
)

const (
	// intentLifetime is how long an intent that is not held stays valid. After
	// that, its author may no longer want the order.
	intentLifetime = 30 * time.Minute
	// holdLifetime gives a person a day to get to a held intent, and another after its cooldown.
	holdLifetime = 24 * time.Hour
)

// Intent is an order that has been stated and not yet carried out. Its order never changes.
type Intent struct {
	ID, BookID string
	// Stage is the status after the last step. The present status may differ, since cooldowns end and intents expire.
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
	// Until HoldUntil, any other intent for the same order is held too, even if this one is abandoned.
	HoldUntil *time.Time
	// HoldPolicy is the version of the policy that held it, and HoldFills how many fills the book had then.
	HoldPolicy, HoldFills int
	Cooldown              *Cooldown

	CreatedAt, ExpiresAt time.Time
	ClosedAt             *time.Time
	AbandonReason        string
}

// Cooldown is a wait that has been started. It never changes.
type Cooldown struct {
	StartedAt, EndsAt time.Time
	Demo              bool
}

// status returns the intent's status at now. timer is the time left on its Redis
// timer, which can lengthen a cooldown but never shorten it.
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
	return risk.Seconds(max(c.EndsAt.Sub(now), timer-timerSlack, 0))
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

// describe puts an order into words, as in "buy 0.5 BTC (30000.00 USD) with no stop".
func (v intentValue) describe() string {
	stop := "no stop"
	if v.StopLoss != nil {
		stop = "a stop at " + v.StopLoss.String()
	}
	return fmt.Sprintf("%s %s %s (%s) with %s", v.Side, v.Quantity, v.Symbol, money(v.Notional, v.Currency), stop)
}

// money shows the currency's own decimals, unless they would hide the whole amount.
func money(amount decimal.Decimal, currency string) string {
	places := int32(op.CurrencyPlaces(currency))
	if !amount.IsZero() && amount.Round(places).IsZero() {
		return amount.String() + " " + currency
	}
	return amount.StringFixed(places) + " " + currency
}
