// Package sentence reads one market order from an English sentence.
//
// It never guesses. Every word must have a place in the grammar, and a
// sentence that could mean two things gets a question.
package sentence

import (
	"fmt"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/pause/paper"
)

// Measure is what an order's amount counts. Its values are part of the audit format.
type Measure string

// The measures. The last two are in percent.
const (
	Quantity     Measure = "quantity"
	Notional     Measure = "notional"
	PortfolioPct Measure = "portfolio_pct"
	PositionPct  Measure = "position_pct"
)

// Order is what a sentence asked for.
type Order struct {
	Symbol string
	// Side is empty in an order to close whatever is held.
	Side    paper.Side
	Measure Measure
	// Amount is positive, and a share is at most 100.
	Amount     decimal.Decimal
	ReduceOnly bool
	// Stop is a price, and StopPct a distance on the losing side of the price. At most one is set.
	Stop, StopPct *decimal.Decimal
}

// Doubt is why a sentence is not an order. Its values are part of the audit format.
type Doubt string

// The doubts.
const (
	Negation         Doubt = "negation"
	PastTense        Doubt = "past_tense"
	Asking           Doubt = "question"
	Conditional      Doubt = "conditional"
	SeveralOrders    Doubt = "several_orders"
	MissingSide      Doubt = "missing_side"
	MissingSymbol    Doubt = "missing_symbol"
	MissingAmount    Doubt = "missing_amount"
	UnclearAmount    Doubt = "unclear_amount"
	ImpossibleAmount Doubt = "impossible_amount"
	OtherCurrency    Doubt = "other_currency"
	UnclearStop      Doubt = "unclear_stop"
	Unsupported      Doubt = "unsupported"
	UnknownWord      Doubt = "unknown_word"
	// NoPosition is for the caller, who knows what is held.
	NoPosition Doubt = "no_position"
)

// Question is what to ask instead of making an order.
type Question struct {
	Doubt Doubt
	Text  string
}

// Ask makes a question.
func Ask(doubt Doubt, format string, args ...any) *Question {
	return &Question{Doubt: doubt, Text: fmt.Sprintf(format, args...)}
}

const example = `"Buy $500 of BTC with a stop at 55,000"`

// Parse returns an order or a question, never both. Money must be in the currency, which is the book's.
func Parse(text, currency string) (Order, *Question) {
	p := &parser{cursor: cursor{tokens: dropNoStop(tokenize(text))}, currency: currency}
	for _, step := range []func() *Question{p.screen, p.readVerb, p.readParts} {
		if question := step(); question != nil {
			return Order{}, question
		}
	}
	return p.order()
}
