package sentence

import (
	"slices"
	"strings"

	"github.com/shopspring/decimal"
)

var (
	hundred = decimal.NewFromInt(100)
	// tooLarge is the smallest number that is refused, here as in an operation's arguments.
	tooLarge = decimal.New(1, 15)
)

// figure is a positive number with its sign of money or of percent, if it has one.
type figure struct {
	number
	money, percent bool
}

// figure reads a figure. If none comes next, it returns nil, nil and does not advance.
func (p *parser) figure() (*figure, *Question) {
	start := p.at
	negative := p.take("-", "minus", "negative")
	before := p.currencyWord()
	negative = p.take("-") || negative
	n, question := p.number()
	if n == nil {
		p.at = start
		return nil, question
	}
	f := &figure{number: *n, percent: before == "" && p.take(percents...)}
	after := ""
	if !f.percent {
		after = p.currencyWord()
	}
	for _, word := range []string{before, after} {
		if word == "" {
			continue
		}
		if !strings.EqualFold(word, p.currency) && !slices.Contains(currencyWords[word], p.currency) {
			return nil, Ask(OtherCurrency, "This book is in %s and Ballast converts nothing, so %q cannot be used. How much is it in %[1]s?", p.currency, word)
		}
		f.money = true
	}
	switch {
	case negative || f.value.IsZero():
		return nil, Ask(ImpossibleAmount, "An amount or a price must be more than zero. What should it be?")
	case f.value.GreaterThanOrEqual(tooLarge):
		return nil, Ask(ImpossibleAmount, "That number is too large. What should it be?")
	}
	return f, nil
}

// currencyWord takes a way to name money, if one comes next.
func (p *parser) currencyWord() string {
	word := p.peek().word
	if _, known := currencyWords[word]; !known && !strings.EqualFold(word, p.currency) {
		return ""
	}
	p.at++
	return word
}
