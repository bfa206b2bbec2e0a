package gate

import (
	"fmt"
	"strings"
)

// factors describes each part of a quality score.
func (j judge) factors(p Proposal, q quality) QualityFactors {
	factor := func(score float64, description string) Factor { return Factor{score, maxFactor, description} }
	return QualityFactors{
		RegimeMatch:       factor(q.regime, describeRegime(p, q)),
		PositionSizing:    factor(q.size, j.describeSizing(p, q.sizing)),
		ProcessAdherence:  factor(q.process, describeProcess(p, q)),
		RiskState:         factor(q.risk, j.describeRiskState()),
		HistoricalPattern: factor(q.history, describeHistory(p, q)),
	}
}

// simulatedNote is added to a factor's description if paper or backtest trades affected it.
func simulatedNote(q quality) string {
	if q.simulated() {
		return " This counts paper and backtest trades, so it scores 1 at most."
	}
	return ""
}

func describeRegime(p Proposal, q quality) string {
	switch {
	case p.Regime == "":
		return "No regime was given."
	case q.inRegime.Trades == 0:
		return fmt.Sprintf("%s has no live trades in the regime %s.", p.Strategy, p.Regime)
	default:
		return fmt.Sprintf("In the regime %s, %s makes %s.%s", p.Regime, p.Strategy, describeEdge(q.inRegime), simulatedNote(q))
	}
}

func (j judge) describeSizing(p Proposal, s sizing) string {
	if p.Lot == 0 {
		return "No proposed_lot_size was sent, so the size was not judged."
	}
	habit := j.describeTimes(s)
	if s.basis == unjudged {
		habit = fmt.Sprintf("Fewer than %d live trades in %s have a lot_size, so there is no usual size to compare with.", LotsForHabit, p.Symbol)
	}
	switch {
	case s.loss > 0:
		return habit + " " + j.describeRisk(s)
	case p.Stop == nil:
		return habit + " Without entry_price and stop_loss, its risk is not known."
	default:
		return fmt.Sprintf("%s What a lot of %s is worth is not known until a live trade in it has a lot_size, so neither is its risk.", habit, p.Symbol)
	}
}

func describeProcess(p Proposal, q quality) string {
	if q.Live.Trades < tradesToKnow {
		return fmt.Sprintf("%s has %s, too few to show a process.", p.Strategy, trades(q.Live.Trades, "live"))
	}
	sentences := []string{"The strategy has practised this symbol and direction."}
	if !q.conduct.practised {
		sentences[0] = fmt.Sprintf("Going %s in %s is outside what the strategy has practised.", p.Direction, p.Symbol)
	}
	if !q.conduct.described {
		sentences = append(sentences, "Neither the market nor its regime was described.")
	}
	if q.conduct.cutsWinners {
		sentences = append(sentences, "The book holds winners less than half as long as losers.")
	}
	if q.conduct.chases {
		sentences = append(sentences, "The size is going up during a losing streak.")
	}
	return strings.Join(sentences, " ")
}

func (j judge) describeRiskState() string {
	switch {
	case !j.state.Equity.IsPositive():
		return "The book has no equity left."
	case j.state.Trades == 0:
		return "The book has no live trades."
	case j.state.ConsecutiveLosses > 1:
		return fmt.Sprintf("Drawdown is %s, with a limit of %s, after %d straight losses.", j.drawdown(), j.limit(1), j.state.ConsecutiveLosses)
	default:
		return fmt.Sprintf("Drawdown is %s, with a limit of %s.", j.drawdown(), j.limit(1))
	}
}

func describeHistory(p Proposal, q quality) string {
	switch {
	case q.simulated():
		return fmt.Sprintf("%s makes %s.%s", p.Setup, describeEdge(q.WithSimulated), simulatedNote(q))
	case q.Live.Trades == 0:
		return p.Strategy + " has no live trades."
	case !q.conduct.practised:
		return fmt.Sprintf("%s has %s in %s, so it scores 1 at most. Its wider record suggests %s.",
			p.Strategy, trades(q.Experience.Symbol.On(p.side()), "live "+string(p.Direction)), p.Symbol, describeEdge(q.Live))
	default:
		return fmt.Sprintf("%s makes %s.", p.Setup, describeEdge(q.Live))
	}
}
