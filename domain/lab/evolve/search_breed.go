package evolve

import (
	"cmp"
	"slices"

	"github.com/ballast-desk/ballast/domain/lab/feature"
	"github.com/ballast-desk/ballast/domain/lab/pattern"
)

const (
	// furtherMutation is the chance of each change after the first: some steps only pay together.
	furtherMutation = 0.35
	// thresholdStep is the deviation of a threshold's move, as a share of the span from its 5th to its 95th percentile.
	thresholdStep = 0.1
)

// offspring copies only the parent's rules, with its own slice of conditions.
func offspring(parent pattern.Pattern, source string) pattern.Pattern {
	entry := pattern.Entry{Direction: parent.Entry.Direction, Conditions: slices.Clone(parent.Entry.Conditions)}
	return pattern.Pattern{Source: source, Entry: entry, Exit: parent.Exit, Validity: parent.Validity}
}

// cross gives one parent a condition of the other, and perhaps its exits.
// Where both name values of the same label, the child takes them all.
func (b breeder) cross(mother, father pattern.Pattern) pattern.Pattern {
	child, gift := offspring(mother, "crossover"), pick(b, father.Entry.Conditions...)
	for _, own := range child.Entry.Conditions {
		if own.Field == gift.Field && listsLabels(own) && listsLabels(gift) {
			gift = oneOf(gift.Field, slices.Concat(labelsOf(own), labelsOf(gift)))
		}
	}
	child.Entry.Conditions = b.trimmed(with(child.Entry.Conditions, gift))
	if b.chance(0.5) {
		child.Exit = father.Exit
	}
	return child
}

// trimmed drops older conditions at random until there are few enough.
func (b breeder) trimmed(conditions []pattern.Condition) []pattern.Condition {
	for len(conditions) > maxSearchConditions {
		i := b.IntN(len(conditions) - 1)
		conditions = slices.Delete(conditions, i, i+1)
	}
	return conditions
}

func (b breeder) mutate(parent pattern.Pattern) pattern.Pattern {
	child := offspring(parent, "mutation")
	for again := true; again; again = b.chance(furtherMutation) {
		// Tuning what is there is twice as likely as any other change.
		change := pick(b, b.tuneCondition, b.tuneCondition, b.tuneHolding, b.tuneHolding, b.addCondition, b.dropCondition, b.changePriceExit)
		change(&child)
	}
	return child
}

func (b breeder) addCondition(p *pattern.Pattern) {
	p.Entry.Conditions = b.trimmed(with(p.Entry.Conditions, b.randomCondition()))
}

func (b breeder) dropCondition(p *pattern.Pattern) {
	if n := len(p.Entry.Conditions); n > 1 {
		i := b.IntN(n)
		p.Entry.Conditions = slices.Delete(p.Entry.Conditions, i, i+1)
	}
}

func (b breeder) tuneHolding(p *pattern.Pattern) {
	step := b.IntN(len(holdingBars))
	if held := p.Exit.MaxHoldingBars; held != nil {
		step, _ = slices.BinarySearch(holdingBars, *held)
		step += pick(b, -2, -1, -1, 1, 1, 2)
	}
	p.Exit.MaxHoldingBars = new(holdingBars[min(max(step, 0), len(holdingBars)-1)])
}

func (b breeder) changePriceExit(p *pattern.Pattern) {
	exit := pick(b, priceExits(&p.Exit)...)
	if *exit != nil && b.chance(0.5) {
		*exit = nil
	} else {
		*exit = new(pick(b, distances...))
	}
}

func (b breeder) tuneCondition(p *pattern.Pattern) {
	c := &p.Entry.Conditions[b.IntN(len(p.Entry.Conditions))]
	known := slices.IndexFunc(b.fields, func(f FieldSummary) bool { return f.Name == c.Field })
	if known < 0 {
		return
	}
	field := b.fields[known]
	threshold, isNumber := c.Value.(float64)
	switch {
	case listsLabels(*c):
		*c = oneOf(c.Field, b.tuneLabels(field, labelsOf(*c)))
	case isNumber && field.Quantiles != nil:
		span := field.Quantiles[len(field.Quantiles)-1] - field.Quantiles[0]
		c.Value = rounded(threshold + thresholdStep*span*b.NormFloat64())
	default:
		*c = b.conditionOn(field)
	}
}

// tuneLabels moves an hour or a day to its neighbour, drops a value, or adds one.
func (b breeder) tuneLabels(field FieldSummary, values []any) []any {
	i := b.IntN(len(values))
	number, isNumber := values[i].(float64)
	switch {
	case isNumber && b.chance(0.5):
		count := feature.Lookup(field.Name).Last + 1
		values[i] = float64((int(number) + pick(b, 1, count-1)) % count)
		return values
	case len(values) > 1 && b.chance(0.3):
		return slices.Delete(values, i, i+1)
	default:
		return append(values, b.label(field))
	}
}

func listsLabels(c pattern.Condition) bool {
	unit := feature.Lookup(c.Field).Unit
	return (unit == feature.Calendar || unit == feature.Choice) && (c.Op == pattern.Equal || c.Op == pattern.In)
}

func labelsOf(c pattern.Condition) []any {
	if values, isList := c.Value.([]any); isList {
		return slices.Clone(values)
	}
	return []any{c.Value}
}

// oneOf spells a set of values in one way, so that the same set is never tried twice.
func oneOf(field string, values []any) pattern.Condition {
	slices.SortFunc(values, func(a, b any) int {
		if number, isNumber := a.(float64); isNumber {
			return cmp.Compare(number, b.(float64))
		}
		return cmp.Compare(a.(string), b.(string))
	})
	if values = slices.Compact(values); len(values) == 1 {
		return pattern.Condition{Field: field, Op: pattern.Equal, Value: values[0]}
	}
	return pattern.Condition{Field: field, Op: pattern.In, Value: values}
}
