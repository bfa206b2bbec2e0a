package pattern

import (
	"math"
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/domain/lab/feature"
	"github.com/ballast-desk/ballast/domain/op"
)

// maxListed lets In name every hour of the day.
const maxListed = 24

func (o Op) isInequality() bool { return o == Above || o == AtLeast || o == Below || o == AtMost }

// ranges are the numbers that stand in this relation to the values.
func (o Op) ranges(values []float64) []Range {
	first, below, above := values[0], math.Inf(-1), math.Inf(1)
	switch o {
	case Above:
		return []Range{{math.Nextafter(first, above), above}}
	case AtLeast:
		return []Range{{first, above}}
	case Below:
		return []Range{{below, math.Nextafter(first, below)}}
	case AtMost:
		return []Range{{below, first}}
	case NotEqual:
		return append(Below.ranges(values), Above.ranges(values)...)
	case Between:
		return []Range{{first, values[1]}}
	default:
		points := make([]Range, len(values))
		for i, value := range values {
			points[i] = Range{value, value}
		}
		return points
	}
}

func readCondition(path string, c Condition) (Condition, Clause, error) {
	field := feature.Lookup(c.Field)
	if field == nil {
		return c, Clause{}, op.Invalid(path+".field", "must be one of %s; got %s", strings.Join(feature.Names(), ", "), shown(c.Field))
	}
	operator, err := readOp(path+".op", field, c.Op)
	if err != nil {
		return c, Clause{}, err
	}
	normal, clause := Condition{Field: field.Name, Op: operator}, Clause{Field: field, path: path}
	if name, isText := c.Value.(string); isText && field.Measures() {
		if clause.Minus = feature.Lookup(name); clause.Minus != nil {
			if err := checkComparison(path, field, operator, clause.Minus); err != nil {
				return c, Clause{}, err
			}
			normal.Value, clause.Ranges = clause.Minus.Name, operator.ranges([]float64{0})
			return normal, clause, nil
		}
	}
	values, numbers, err := readValues(path+".value", field, operator, c.Value)
	if err != nil {
		return c, Clause{}, err
	}
	normal.Value = values[0]
	if operator == Between || operator == In {
		normal.Value = values
	}
	if field.Unit == feature.Name {
		clause.symbols, clause.excludes = values, operator == NotEqual
	} else {
		clause.Ranges = operator.ranges(numbers)
	}
	return normal, clause, nil
}

func readOp(path string, field *feature.Field, given Op) (Op, error) {
	allowed := Ops()
	if field.Unit == feature.Choice || field.Unit == feature.Name {
		allowed = []Op{Equal, NotEqual, In}
	}
	operator := Op(strings.ToLower(strings.TrimSpace(string(given))))
	if slices.Contains(allowed, operator) {
		return operator, nil
	}
	names := make([]string, len(allowed))
	for i, name := range allowed {
		names[i] = string(name)
	}
	return "", op.Invalid(path, "must be one of %s for %s; got %s", strings.Join(names, ", "), field.Name, shown(given))
}

func checkComparison(path string, field *feature.Field, operator Op, other *feature.Field) error {
	if !operator.isInequality() {
		return op.Invalid(path+".op", "must be one of gt, gte, lt, lte to compare two fields; got %s", shown(operator))
	}
	if other != field && other.Unit == field.Unit {
		return nil
	}
	return op.Invalid(path+".value", "must be %s; got %s", numberForm(field), other.Name)
}

// readValues gives a condition's values as the format spells them, and as the field's column holds them.
func readValues(path string, field *feature.Field, operator Op, value any) (values []any, numbers []float64, err error) {
	items, isList := listOf(value)
	switch {
	case operator == Between && len(items) != 2:
		return nil, nil, op.Invalid(path, "must be [low, high] for between; got %s", shown(value))
	case operator == In && (len(items) == 0 || len(items) > maxListed):
		return nil, nil, op.Invalid(path, "must be a list of 1 to %d values for in; got %s", maxListed, shown(value))
	case operator != Between && operator != In:
		if isList {
			return nil, nil, op.Invalid(path, "must be one value for %s, since only between and in take a list; got %s", operator, shown(value))
		}
		items = []any{value}
	}
	values, numbers = make([]any, len(items)), make([]float64, len(items))
	for i, item := range items {
		if values[i], numbers[i], err = readValue(path, field, item); err != nil {
			return nil, nil, err
		}
		exact := operator != Between && !operator.isInequality()
		if n := numbers[i]; exact && field.Unit == feature.Calendar && (n != math.Trunc(n) || n < 0 || n > float64(field.Last)) {
			return nil, nil, op.Invalid(path, "must be a whole number from 0 to %d for %s; got %s", field.Last, field.Name, shown(item))
		}
	}
	if operator == Between && numbers[0] > numbers[1] {
		return nil, nil, op.Invalid(path, "must be [low, high], in that order (for hours across midnight, use in); got %s", shown(value))
	}
	return values, numbers, nil
}
