package evolve

import (
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/ballast-desk/ballast/domain/lab/feature"
	"github.com/ballast-desk/ballast/domain/lab/pattern"
)

// The exits that the search chooses among. A mutation moves one step along them.
var (
	holdingBars = []int{1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 24, 36, 48}
	distances   = []float64{0.5, 1, 1.5, 2, 3, 4, 6}
)

const (
	// A random pattern is mostly one condition and a time limit: the simplest that could
	// show an edge. These are its chances of each further condition, and of each price exit.
	furtherCondition, priceExit = 0.25, 0.15
	// A field is drawn in proportion to its weight. The many averages say much the same, while each label
	// has many values to try, and a threshold that follows the price's level soon goes stale.
	levelWeight, measureWeight, labelWeight = 1, 4, 4
)

// breeder makes patterns for one generation. It reads the summary's quantiles, and never
// its returns: choosing by those would be trials that nobody counted.
type breeder struct {
	*rand.Rand
	// fields has each field as many times as its weight.
	fields []FieldSummary
}

func newBreeder(random *rand.Rand, summary Summary) breeder {
	b := breeder{Rand: random}
	for _, field := range summary.Fields {
		weight := measureWeight
		switch {
		case followsLevel(field.Unit):
			weight = levelWeight
		case field.Quantiles == nil:
			weight = max(labelWeight, len(field.Groups))
		}
		b.fields = append(b.fields, slices.Repeat([]FieldSummary{field}, weight)...)
	}
	return b
}

func pick[T any](b breeder, choices ...T) T { return choices[b.IntN(len(choices))] }

func (b breeder) chance(probability float64) bool { return b.Float64() < probability }

func (b breeder) randomPattern() pattern.Pattern {
	p := pattern.Pattern{Source: "search"}
	p.Entry.Direction = pick(b, pattern.Long, pattern.Short)
	p.Entry.Conditions = []pattern.Condition{b.randomCondition()}
	for len(p.Entry.Conditions) < maxSearchConditions && b.chance(furtherCondition) {
		p.Entry.Conditions = with(p.Entry.Conditions, b.randomCondition())
	}
	// A short hold shows a signal with the least noise, and a mutation can lengthen it.
	p.Exit.MaxHoldingBars = new(holdingBars[int(b.Float64()*b.Float64()*float64(len(holdingBars)))])
	for _, exit := range priceExits(&p.Exit) {
		if b.chance(priceExit) {
			*exit = new(pick(b, distances...))
		}
	}
	return p
}

func priceExits(exit *pattern.Exit) []**float64 {
	return []**float64{&exit.StopLossATR, &exit.TakeProfitATR, &exit.TrailingStopATR}
}

// with is a copy of the conditions in which this one replaces any on the same field.
func with(conditions []pattern.Condition, added pattern.Condition) []pattern.Condition {
	others := slices.DeleteFunc(slices.Clone(conditions), func(c pattern.Condition) bool { return c.Field == added.Field })
	return append(others, added)
}

func (b breeder) randomCondition() pattern.Condition { return b.conditionOn(pick(b, b.fields...)) }

func (b breeder) conditionOn(field FieldSummary) pattern.Condition {
	c := pattern.Condition{Field: field.Name, Op: pick(b, pattern.Below, pattern.Above)}
	switch {
	case field.Quantiles == nil:
		c.Op, c.Value = pattern.Equal, b.label(field)
	case field.Unit == feature.Level:
		c.Value = b.peerOf(field)
	default:
		// Edges lie in the tails more often than the middle, so the tail that the operator keeps is the smaller.
		place := b.Float64() * b.Float64() * 2
		if c.Op == pattern.Above {
			place = float64(len(field.Quantiles)-1) - place
		}
		c.Value = interpolate(field.Quantiles, place)
	}
	return c
}

// label is one of the values that a calendar or choice field takes on the training bars.
func (b breeder) label(field FieldSummary) any {
	when := pick(b, field.Groups...).When
	if number, err := strconv.ParseFloat(when, 64); err == nil {
		return number
	}
	return when
}

// peerOf names another field in the same unit, or failing that gives the field's median.
func (b breeder) peerOf(field FieldSummary) any {
	var peers []any
	for _, other := range b.fields {
		if other.Unit == field.Unit && other.Name != field.Name {
			peers = append(peers, other.Name)
		}
	}
	if len(peers) == 0 {
		return field.Quantiles[len(field.Quantiles)/2]
	}
	return pick(b, peers...)
}

// interpolate reads between the quantiles, at a place from 0 to their last index.
func interpolate(quantiles []float64, place float64) float64 {
	i := min(int(place), len(quantiles)-2)
	return rounded(quantiles[i] + (place-float64(i))*(quantiles[i+1]-quantiles[i]))
}
