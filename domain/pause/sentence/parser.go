package sentence

import (
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/pause/paper"
)

// parser reads: openings, a verb, then an amount, a symbol and a stop, each at most once.
type parser struct {
	cursor
	currency string

	verb   verb
	symbol string
	amount *amount
	// mine says that the symbol was spoken of as a holding: "my BTC".
	mine          bool
	stop, stopPct *decimal.Decimal
}

// screen looks for a phrase, such as a negation, which means that the sentence is not an order, whatever else it says.
func (p *parser) screen() *Question {
	for _, alarm := range alarms {
		for start := range p.tokens {
			if c := (cursor{p.tokens, start}); c.take(alarm.phrases...) {
				return Ask(alarm.doubt, alarm.question, quoted(p.tokens[start:c.at]))
			}
		}
	}
	return nil
}

func quoted(tokens []token) string {
	words := make([]string, len(tokens))
	for i, t := range tokens {
		words[i] = t.text
	}
	return strings.Join(words, " ")
}

func (p *parser) readVerb() *Question {
	p.skip(openings...)
	found, ok := p.takeVerb()
	if !ok {
		return Ask(MissingSide, "Do you want to buy or sell? Start with that, as in %s.", example)
	}
	p.verb = found
	return nil
}

// takeVerb takes the longest that comes next, so that "buy back" is not "buy".
func (c *cursor) takeVerb() (found verb, ok bool) {
	start := *c
	for _, candidate := range verbs {
		if ahead := start; ahead.take(candidate.phrases...) && ahead.at > c.at {
			found, ok, *c = candidate, true, ahead
		}
	}
	return found, ok
}

func (p *parser) readParts() *Question {
	for p.skip(fillers...); !p.done(); p.skip(fillers...) {
		start := p.at
		for _, read := range []func() *Question{p.readStop, p.readAmount, p.readHolding, p.readSymbol} {
			if question := read(); question != nil {
				return question
			}
			if p.at > start {
				break
			}
		}
		if p.at == start {
			return p.stray()
		}
	}
	return nil
}

// readHolding takes the words around a symbol, as in "of my BTC short position".
func (p *parser) readHolding() *Question {
	switch {
	case p.symbol == "" && p.take(links...):
	case p.symbol == "" && p.take(owners...):
		p.mine = true
		if p.amount == nil && p.take(wholes...) {
			p.amount = everything()
		}
	case p.amount != nil && p.amount.article && p.sees("position", "holding", "stake"):
		return Ask(MissingAmount, "How large a position? Give a quantity, an amount in %s, or a share of the portfolio.", p.currency)
	case p.take(holdings...), p.symbol != "" && p.take(unitWords...):
	case p.verb.side == paper.Sell && !p.verb.closes && !p.mine && p.symbol != "" && p.takeLast("short"):
		p.verb.opens = true
	case p.verb.closes && p.sees("long", "short"):
		side := paper.Sell
		if p.sees("short") {
			side = paper.Buy
		}
		if p.verb.side != "" && p.verb.side != side {
			return Ask(MissingSide, "A long is closed by selling and a short by buying. Which do you want?")
		}
		p.verb.side = side
		p.at++
	}
	return nil
}

// takeLast takes a word that no second order could follow, as in "sell 10 AAPL short, with a stop".
func (p *parser) takeLast(word string) bool {
	ahead := p.cursor
	if !ahead.take(word) {
		return false
	}
	after := ahead
	after.skip(slices.Concat(fillers, stopLeaders)...)
	if !after.done() && !after.sees(stopWords...) {
		return false
	}
	p.cursor = ahead
	return true
}

func (p *parser) readSymbol() *Question {
	symbol, ok := p.seesSymbol()
	switch {
	case !ok:
		return nil
	case p.symbol != "":
		return Ask(SeveralOrders, "That names both %s and %s. Which one order do you want first?", p.symbol, symbol)
	}
	p.symbol = symbol
	p.at++
	return nil
}

// seesSymbol knows a familiar name in any letter case, and any other ticker by its capitals or its $.
func (p *parser) seesSymbol() (string, bool) {
	next := p.peek()
	symbol, ok := instrument.Spoken(next.text)
	ahead := p.cursor
	_, isVerb := ahead.takeVerb()
	switch {
	case !ok || next.numeral():
		return "", false
	case paper.Familiar(next.text):
		return symbol, true
	case next.glued && p.at > 0 && p.tokens[p.at-1].numeral():
		// 1INCH is a ticker, not one INCH.
		return "", false
	case strings.HasPrefix(next.text, "$"):
		return symbol, true
	}
	// Capitals mark nothing in a sentence that is all capitals.
	return symbol, !isVerb && !isGrammar(next.word) && !next.hasLower() && slices.ContainsFunc(p.tokens, token.hasLower)
}

// isGrammar reports whether a word belongs to the grammar, so that it is not taken for a ticker when written in capitals for emphasis.
func isGrammar(word string) bool {
	_, isCurrency := currencyWords[word]
	_, isScale := scales[word]
	others := []string{"at", "for", "or", "then", "using", "worth", "it", "them", "this", "that", "all", "everything", "i"}
	return isCurrency || isScale || slices.Contains(slices.Concat(others, links, owners, unitWords, ounces, portfolios, wholes, percents, stopWords, stopLeaders), word)
}

// stray asks about a word that has no place.
func (p *parser) stray() *Question {
	word := p.peek().text
	ahead := p.cursor
	joined := ahead.take("and", "and then", "then", "or", "plus", "&", "+")
	_, isVerb := ahead.takeVerb()
	switch {
	case isVerb || joined && p.symbol != "":
		return Ask(SeveralOrders, "That sounds like more than one order. Which one do you want first?")
	case p.sees("at", "@", "for", "above", "below", "under", "over"):
		return Ask(Unsupported, "%q seems to set a price, and a paper order fills at the market. Do you want it without that? Say an amount of money as in %s.", word, example)
	case p.symbol == "":
		return Ask(MissingSymbol, "Which symbol do you mean? %q is not a name that I know: write its ticker with a $, as in $PLTR.", word)
	}
	return Ask(UnknownWord, "What does %q mean for the order? State only the order, as in %s.", word, example)
}
