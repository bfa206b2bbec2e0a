package sentence

import (
	"slices"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/pause/paper"
)

// amount is a figure, with the words around it that say what it counts.
type amount struct {
	figure
	// measure is empty until some word settles it.
	measure Measure
	// trails says that it came after the symbol, where a price would too.
	trails bool
	// linked says that "of" or "into" came next: "500 of BTC" is as often money as coins.
	linked bool
	// article says that it ended in "a", as in "a bitcoin" or "half a bitcoin".
	article bool
	ounces  bool
}

func everything() *amount {
	return &amount{figure: figure{number: number{value: decimal.NewFromInt(1), fraction: true}}}
}

func (a *amount) isShare() bool { return a.percent || a.fraction && !a.money }

func (p *parser) readAmount() *Question {
	start := p.at
	means := p.take("with", "using")
	worth := !means && p.symbol != "" && p.take("worth")
	a := everything()
	if !p.take("all", "everything") && !p.seesWholePortfolio() {
		f, question := p.figure()
		if f == nil {
			p.at = start
			return question
		}
		a = &amount{figure: *f, article: p.after("a", "an")}
	}
	if p.amount != nil || p.verb.allIn {
		return Ask(UnclearAmount, "That has more than one amount. Which one is the size of the order?")
	}
	p.amount, a.trails = a, p.symbol != ""

	switch {
	case a.isShare() && p.takePortfolio():
		a.measure = PortfolioPct
		p.take("worth")
	case a.percent:
	case worth && a.money, p.take("worth", "' worth"), a.money && (means || !a.trails):
		if !a.isShare() {
			a.measure = Notional
		}
	case a.money:
	default:
		p.readUnits(a)
	}
	a.linked = p.sees(links...)
	return nil
}

// readUnits takes "shares", or the article in "half a bitcoin" and "a quarter of an ounce".
func (p *parser) readUnits(a *amount) {
	if a.value.LessThan(decimal.NewFromInt(1)) && p.take("a", "an", "of a", "of an") {
		a.measure, a.article = Quantity, true
	}
	p.take("more")
	if a.ounces = p.take(ounces...); a.ounces || !p.after("all", "everything") && p.take(unitWords...) {
		a.measure = Quantity
	}
}

func (p *parser) takePortfolio() bool {
	ahead := p.cursor
	ahead.take("of")
	ahead.take("my", "our", "the")
	ahead.take(wholes...)
	if !ahead.take(portfolios...) {
		return false
	}
	p.cursor = ahead
	return true
}

// seesWholePortfolio is for "my entire portfolio", which has no number.
func (p *parser) seesWholePortfolio() bool {
	ahead := p.cursor
	return ahead.take(owners...) && ahead.take(wholes...) && ahead.take(portfolios...)
}

// order checks that nothing is missing, and settles what the amount counts.
func (p *parser) order() (Order, *Question) {
	a, held := p.amount, p.verb.closes || p.mine && p.verb.side == paper.Sell && !p.verb.opens
	switch {
	case p.symbol == "":
		return Order{}, Ask(MissingSymbol, "Which symbol? Name it as in %s.", example)
	case p.verb.allIn:
		a = everything()
		a.measure = PortfolioPct
	case a == nil && held:
		a = everything()
	case a == nil:
		return Order{}, Ask(MissingAmount, "How much %s? Give a quantity, an amount in %s, or a share of the portfolio.", p.symbol, p.currency)
	}
	measure := p.measure(a, held)
	switch {
	case measure == "" && a.isShare():
		return Order{}, Ask(UnclearAmount, `A share of what? Say "of my portfolio", or to close part of a position, "sell half of my %s".`, p.symbol)
	case measure == "":
		return Order{}, Ask(UnclearAmount, `Is %s a quantity, an amount of money or a price? Say "%[1]s units of %[2]s" or "%[1]s %[3]s of %[2]s".`, a.value, p.symbol, p.currency)
	case p.metal() && slices.ContainsFunc(p.tokens, func(t token) bool { return slices.Contains(pieces, t.word) }):
		return Order{}, Ask(UnclearAmount, "%s is priced by the ounce. How many ounces, or which ticker do you mean?", p.symbol)
	case a.ounces && !p.metal():
		return Order{}, Ask(UnclearAmount, "Only gold and silver are priced by the ounce. How many units of %s?", p.symbol)
	}

	order := Order{
		Symbol: p.symbol, Side: p.verb.side, Measure: measure, Amount: a.value,
		ReduceOnly: held || measure == PositionPct, Stop: p.stop, StopPct: p.stopPct,
	}
	if measure == PortfolioPct || measure == PositionPct {
		if !a.percent {
			order.Amount = a.value.Mul(hundred)
		}
		if order.Amount.GreaterThan(hundred) {
			return Order{}, Ask(ImpossibleAmount, "A share can be at most 100%%, and that is %s%%. How much do you want?", order.Amount.Round(2))
		}
	}
	return order, nil
}

func (p *parser) metal() bool { return p.symbol == "XAUUSD" || p.symbol == "XAGUSD" }

// measure is empty if the amount could count two things.
func (p *parser) measure(a *amount, held bool) Measure {
	switch {
	case a.measure != "":
		return a.measure
	case a.trails:
		return ""
	case a.isShare():
		return p.shareOf(a, held)
	case p.verb.spends && a.linked:
		return Notional
	case p.verb.spends, a.slang, a.linked && !p.mine:
		return ""
	}
	return Quantity
}

func (p *parser) shareOf(a *amount, held bool) Measure {
	sellsAll := p.verb.side == paper.Sell && !p.verb.opens && a.fraction && a.value.Equal(decimal.NewFromInt(1))
	switch {
	case p.verb.closes && !p.mine && !a.linked && a.fraction && a.value.LessThan(decimal.NewFromInt(1)):
		// "Close 1/2 BTC" may be half a coin or half the position.
		return ""
	case held, sellsAll:
		return PositionPct
	case !p.mine && (p.verb.spends || p.verb.opens && a.percent):
		return PortfolioPct
	}
	return ""
}
