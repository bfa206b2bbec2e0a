package plan

import (
	"encoding/json"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// Condition is a trigger as clients write it.
type Condition struct {
	Regime string      `json:"regime,omitempty" maxLength:"64"`
	MinATR *op.Decimal `json:"atr_d1_min,omitempty" minimum:"0"`
	MaxATR *op.Decimal `json:"atr_d1_max,omitempty" exclusiveMinimum:"0"`
}

// Trigger holds when every part that it has does. Its bounds are included.
type Trigger struct {
	Regime         string
	MinATR, MaxATR *decimal.Decimal
}

// Market is what a caller knows of the market now.
type Market struct {
	Regime string
	ATR    *decimal.Decimal
}

// triggerForm teaches a client that writes the JSON itself.
const triggerForm = `a JSON object with one or more of the keys regime, atr_d1_min and atr_d1_max, such as {"regime": "volatile"}`

// ErrEmptyTrigger refuses a trigger that has no parts.
var ErrEmptyTrigger = op.Invalid("trigger_condition", "has nothing to check: send %s", triggerForm)

// triggerArgument makes a fault in one part name that part, as in trigger_condition.regime.
type triggerArgument struct {
	Condition Condition `json:"trigger_condition,omitzero"`
}

// parseTrigger refuses a trigger that could never be evaluated, or never hold.
func parseTrigger(text op.JSONText) (Trigger, error) {
	if _, err := op.ParseArgs([]byte(text)); err != nil {
		return Trigger{}, op.Invalid("trigger_condition", "must be %s", triggerForm)
	}
	argument, err := op.Bind[triggerArgument](op.Args{"trigger_condition": json.RawMessage(text)})
	if err != nil {
		return Trigger{}, err
	}
	if err := op.Validate(&argument); err != nil {
		return Trigger{}, err
	}
	condition := argument.Condition
	trigger := Trigger{Regime: ledger.NormalRegime(condition.Regime), MinATR: condition.MinATR.Optional(), MaxATR: condition.MaxATR.Optional()}
	switch {
	case trigger == Trigger{}:
		return Trigger{}, ErrEmptyTrigger
	case trigger.MinATR != nil && trigger.MaxATR != nil && trigger.MinATR.GreaterThan(*trigger.MaxATR):
		return Trigger{}, op.Invalid("trigger_condition.atr_d1_min", "must not be above the upper bound, %s, or the trigger could never hold", trigger.MaxATR)
	}
	return trigger, nil
}

// holds is false when the market lacks something that the trigger asks about.
func (t Trigger) holds(market Market) bool {
	return (t.Regime == "" || t.Regime == market.Regime) &&
		(t.MinATR == nil || market.ATR != nil && market.ATR.GreaterThanOrEqual(*t.MinATR)) &&
		(t.MaxATR == nil || market.ATR != nil && market.ATR.LessThanOrEqual(*t.MaxATR))
}

func (t Trigger) condition() Condition {
	return Condition{Regime: t.Regime, MinATR: op.OptionalDec(t.MinATR), MaxATR: op.OptionalDec(t.MaxATR)}
}
