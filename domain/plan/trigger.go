package plan

import (
	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/memory"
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

// parseTrigger refuses a trigger that could never be evaluated, or never hold.
func parseTrigger(text op.JSONText) (Trigger, error) {
	const field = "trigger_condition"
	refuse := func(problem string) (Trigger, error) {
		return Trigger{}, op.Invalid(field, `%s. It is a JSON object with one or more of the keys regime, atr_d1_min and atr_d1_max, such as {"regime": "volatile"}`, problem)
	}
	args, err := op.ParseArgs([]byte(text))
	if err != nil {
		return refuse("is not a JSON object")
	}
	condition, err := op.Bind[Condition](args)
	if err == nil {
		err = op.Validate(&condition)
	}
	if err != nil {
		return refuse("cannot be evaluated: " + err.Error())
	}
	trigger := Trigger{Regime: memory.NormalRegime(condition.Regime), MinATR: condition.MinATR.Optional(), MaxATR: condition.MaxATR.Optional()}
	switch {
	case trigger == Trigger{}:
		return refuse("has nothing to check")
	case trigger.MinATR != nil && trigger.MaxATR != nil && trigger.MinATR.GreaterThan(*trigger.MaxATR):
		return refuse("could never hold: atr_d1_min is above atr_d1_max")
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
