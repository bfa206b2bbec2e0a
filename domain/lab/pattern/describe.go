package pattern

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ballast-desk/ballast/domain/lab/feature"
)

var opWords = map[Op]string{Above: ">", AtLeast: ">=", Below: "<", AtMost: "<=", Equal: "=", NotEqual: "!=", Between: "between", In: "in"}

// String reads as "rsi_14 < 30".
func (c Condition) String() string { return c.Field + " " + opWords[c.Op] + " " + valueText(c.Value) }

func valueText(value any) string {
	switch typed := value.(type) {
	case float64:
		return strconv.FormatFloat(typed, 'f', -1, 64)
	case []any:
		texts := make([]string, len(typed))
		for i, item := range typed {
			texts[i] = valueText(item)
		}
		return "[" + strings.Join(texts, ", ") + "]"
	default:
		return fmt.Sprint(value)
	}
}

// Conditions are the validity conditions that are set, in the form of entry conditions.
func (v Validity) Conditions() []Condition {
	return slices.Concat(
		ifSet(feature.Regime, Equal, v.Regime),
		ifSet(feature.VolatilityRegime, Equal, v.VolatilityRegime),
		ifSet(feature.Session, Equal, v.Session),
		ifSet(feature.DailyATR, AtLeast, v.MinATRD1),
		ifSet(feature.DailyATR, AtMost, v.MaxATRD1),
		ifSet(feature.Trend12Pct, AtLeast, v.MinTrend12hPct),
		ifSet(feature.Trend12Pct, AtMost, v.MaxTrend12hPct),
	)
}

func ifSet[T any](field string, operator Op, value *T) []Condition {
	if value == nil {
		return nil
	}
	return []Condition{{Field: field, Op: operator, Value: *value}}
}

// String reads as "stop 1.5 ATR, at most 8 bars".
func (e Exit) String() string {
	var parts []string
	distance := func(name string, atrs *float64) {
		if atrs != nil {
			parts = append(parts, name+" "+valueText(*atrs)+" ATR")
		}
	}
	distance("stop", e.StopLossATR)
	distance("target", e.TakeProfitATR)
	distance("trailing stop", e.TrailingStopATR)
	switch {
	case e.MaxHoldingBars != nil && *e.MaxHoldingBars == 1:
		parts = append(parts, "at most 1 bar")
	case e.MaxHoldingBars != nil:
		parts = append(parts, fmt.Sprintf("at most %d bars", *e.MaxHoldingBars))
	case len(parts) == 0:
		return "no exit"
	}
	return strings.Join(parts, ", ")
}

// Rules is all that decides a normalised pattern's trades, in one line: "long when rsi_14 < 30; at most 8 bars".
// The conditions are sorted, so their order makes no difference.
func (p Pattern) Rules() string {
	if len(p.Entry.Conditions) == 0 {
		return "never enters"
	}
	var conditions []string
	for _, condition := range slices.Concat(p.Entry.Conditions, p.Validity.Conditions()) {
		conditions = append(conditions, condition.String())
	}
	slices.Sort(conditions)
	return string(p.Entry.Direction) + " when " + strings.Join(slices.Compact(conditions), " and ") + "; " + p.Exit.String()
}

// Fingerprint is the hex SHA-256 of [Pattern.Rules]: two patterns that share one trade alike, whatever they are called.
func (p Pattern) Fingerprint() string {
	sum := sha256.Sum256([]byte(p.Rules()))
	return hex.EncodeToString(sum[:])
}
