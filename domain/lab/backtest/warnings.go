package backtest

import (
	"fmt"
	"math"
	"slices"

	"github.com/ballast-desk/ballast/domain/lab/feature"
	"github.com/ballast-desk/ballast/domain/lab/pattern"
)

const (
	// fewTrades is the customary least sample for a mean to say anything.
	fewTrades = 30
	// notableShare of the trades is enough to change the figures.
	notableShare = 0.1
	// missingShare of the bars is less than a 200-bar average loses of 90 days of hours that have no history before them.
	missingShare = 0.05
)

func (e *Engine) warnings(rule pattern.Rule, result Result, ruined bool) []string {
	warnings := e.missingFields(rule)
	warn := func(format string, args ...any) { warnings = append(warnings, fmt.Sprintf(format, args...)) }
	switch trades := result.TradeCount; {
	case rule.Idle:
		warn("The pattern has no entry conditions, so it never enters.")
	case trades == 0:
		warn("The conditions never held together on a bar that could be traded, so there are no trades.")
	case trades < fewTrades:
		warn("Fewer than %d trades say little about a pattern, and this one made %d.", fewTrades, trades)
	}
	if n := len(result.Trades); n > 0 && result.Trades[n-1].ExitReason == EndOfData {
		warn("The last trade was still open when the bars ended, and was closed at the last close.")
	}
	if float64(result.AmbiguousBars) > notableShare*float64(result.TradeCount) {
		warn("%d of %d trades ended on a bar that touched both the stop and the target, and were given to the stop: shorter bars would settle them.",
			result.AmbiguousBars, result.TradeCount)
	}
	if ruined {
		warn("A short lost the whole account. The return, Sharpe ratio and drawdown stop there; the P&L of one unit goes on.")
	}
	return warnings
}

// missingFields warns of each field that the rule needs and that has no value on much of the period.
func (e *Engine) missingFields(rule pattern.Rule) []string {
	names := []string{feature.ATR}
	for _, clause := range rule.Clauses {
		for _, field := range [...]*feature.Field{clause.Field, clause.Minus} {
			if field != nil && field.Unit != feature.Name && !slices.Contains(names, field.Name) {
				names = append(names, field.Name)
			}
		}
	}
	warnings := []string{}
	for _, name := range names {
		missing := 0
		for _, value := range e.Column(name) {
			if math.IsNaN(value) {
				missing++
			}
		}
		if n := e.tested.Len(); float64(missing) > missingShare*float64(n) {
			warnings = append(warnings, fmt.Sprintf("%s has no value on %d of the %d bars, which therefore cannot signal.", name, missing, n))
		}
	}
	return warnings
}
