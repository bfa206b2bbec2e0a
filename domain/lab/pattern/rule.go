package pattern

import (
	"math"
	"slices"
	"strconv"

	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/lab/feature"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/op"
)

// Rule is what a pattern means, in the terms that a backtest runs on.
type Rule struct {
	Direction Direction
	// Clauses must all hold for a bar to signal. They cover the validity conditions too.
	Clauses []Clause
	// Idle is true of a pattern with no entry conditions, which never signals.
	Idle bool
	// Stop, Target and Trail are in ATRs. Each, like MaxBars, is 0 when it is off.
	Stop, Target, Trail float64
	MaxBars             int
}

// Clause holds where its field, less the field Minus if there is one, lies in any of its ranges.
// One on the symbol has no ranges: see [Clause.AllowsSymbol].
type Clause struct {
	Field, Minus *feature.Field
	Ranges       []Range

	// path is the pattern's key that the clause came from.
	path     string
	symbols  []any
	excludes bool
}

// Range includes both its ends.
type Range struct{ Low, High float64 }

// AllowsSymbol judges a clause on the symbol.
func (c Clause) AllowsSymbol(symbol string) bool {
	name := instrument.Of(symbol).Name
	return slices.ContainsFunc(c.symbols, func(listed any) bool { return instrument.Of(listed.(string)).Name == name }) != c.excludes
}

// Compile checks a pattern as [Normalize] does, and that bars of the timeframe can give each of its fields.
func Compile(p Pattern, timeframe bars.Timeframe) (Rule, error) {
	_, rule, err := read(p)
	if err != nil {
		return Rule{}, err
	}
	for _, clause := range rule.Clauses {
		for _, field := range [...]*feature.Field{clause.Field, clause.Minus} {
			if field != nil && !field.WorksOn(timeframe) {
				return Rule{}, op.Invalid(clause.path, "needs %s, which %s bars are too long to give: use a shorter timeframe, or %s",
					field.Name, timeframe, feature.ATR)
			}
		}
	}
	return rule, nil
}

func (r *Rule) readExit(exit Exit) (normal Exit) {
	r.Stop, normal.StopLossATR = setting(exit.StopLossATR)
	r.Target, normal.TakeProfitATR = setting(exit.TakeProfitATR)
	r.Trail, normal.TrailingStopATR = setting(exit.TrailingStopATR)
	r.MaxBars, normal.MaxHoldingBars = setting(exit.MaxHoldingBars)
	return normal
}

// setting reads an exit, which both nil and 0 turn off.
func setting[T int | float64](given *T) (value T, normal *T) {
	if given == nil || *given == 0 {
		return 0, nil
	}
	return *given, new(*given)
}

func conditionPath(i int) string { return "entry_condition.conditions[" + strconv.Itoa(i) + "]" }

func (r *Rule) readConditions(conditions []Condition) ([]Condition, error) {
	if len(conditions) > MaxConditions {
		return nil, op.Invalid("entry_condition.conditions", "may hold at most %d conditions; got %d", MaxConditions, len(conditions))
	}
	normal := make([]Condition, len(conditions))
	for i, condition := range conditions {
		var clause Clause
		var err error
		if normal[i], clause, err = readCondition(conditionPath(i), condition); err != nil {
			return nil, err
		}
		r.Clauses = append(r.Clauses, clause)
	}
	return normal, nil
}

const validityPath = "validity_conditions."

func (r *Rule) readValidity(v Validity) (Validity, error) {
	var err error
	if v.Regime, err = r.readChoice(feature.Regime, v.Regime); err != nil {
		return v, err
	}
	if v.VolatilityRegime, err = r.readChoice(feature.VolatilityRegime, v.VolatilityRegime); err != nil {
		return v, err
	}
	if v.Session, err = r.readChoice(feature.Session, v.Session); err != nil {
		return v, err
	}
	if err := r.readBounds(feature.DailyATR, v.MinATRD1, v.MaxATRD1); err != nil {
		return v, err
	}
	return v, r.readBounds(feature.Trend12Pct, v.MinTrend12hPct, v.MaxTrend12hPct)
}

func (r *Rule) readChoice(name string, given *string) (normal *string, err error) {
	if given == nil || *given == "" {
		return nil, nil
	}
	field, path := feature.Lookup(name), validityPath+name
	_, index, err := readValue(path, field, *given)
	if err != nil {
		return nil, err
	}
	r.Clauses = append(r.Clauses, Clause{Field: field, Ranges: []Range{{index, index}}, path: path})
	return new(field.Choices[int(index)]), nil
}

func (r *Rule) readBounds(name string, low, high *float64) error {
	if low == nil && high == nil {
		return nil
	}
	bounds, path := Range{math.Inf(-1), math.Inf(1)}, validityPath+"max_"+name
	if high != nil {
		bounds.High = *high
	}
	if low != nil {
		bounds.Low, path = *low, validityPath+"min_"+name
	}
	if bounds.Low > bounds.High {
		return op.Invalid(path, "must not be above max_%s; got %v and %v", name, bounds.Low, bounds.High)
	}
	r.Clauses = append(r.Clauses, Clause{Field: feature.Lookup(name), Ranges: []Range{bounds}, path: path})
	return nil
}
