package sentence

import "github.com/ballast-desk/ballast/domain/pause/paper"

// readStop takes "with a stop at 55,000", "stop 5% below" or "a 5% stop".
func (p *parser) readStop() *Question {
	start := p.at
	p.skip(stopLeaders...)
	var level *figure
	var question *Question
	if p.take(stopWords...) {
		p.skip("at", "of", "@", ":", "=", "set", "price")
		sized := p.after("of")
		if level, question = p.figure(); question != nil {
			return question
		}
		if level != nil && level.money && sized {
			// "A stop loss of $100" is as often the amount at risk as the price.
			level = nil
		}
	} else if level, _ = p.figure(); level == nil || !p.take(stopWords...) {
		p.at = start
		return nil
	} else if !level.percent {
		// "A $500 stop" could also be either the amount at risk or the price.
		level = nil
	}

	switch {
	case p.symbol == "":
		return Ask(UnclearStop, "Is that a stop order to enter, or a stop loss? Only a stop loss is possible, and it comes last, as in %s.", example)
	case p.stop != nil || p.stopPct != nil:
		return Ask(UnclearStop, "That names two stops. Which one do you want?")
	case level == nil || level.fraction || level.percent && level.value.GreaterThanOrEqual(hundred):
		return Ask(UnclearStop, `At what price is the stop? Say "stop at 55,000", or "a 5%% stop".`)
	case !level.percent:
		p.stop = &level.value
		return nil
	}
	p.stopPct = &level.value
	losing, winning := []string{"below", "lower", "down"}, []string{"above", "higher", "up"}
	if p.verb.side == paper.Sell {
		losing, winning = winning, losing
	}
	if p.sees(winning...) {
		return Ask(UnclearStop, "A stop %s the price would not limit this order's loss. Where do you want it?", p.peek().word)
	}
	if p.take(losing...) {
		p.take("entry", "the entry", "my entry", "the price", "market", "the market")
	}
	return nil
}
