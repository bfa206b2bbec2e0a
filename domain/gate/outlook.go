package gate

import (
	"fmt"
	"strings"

	"github.com/ballast-desk/ballast/domain/gate/edge"
	"github.com/ballast-desk/ballast/domain/memory"
)

// longestRun bounds the imagined trades, and so the work, of one answer.
const longestRun = 200

// wouldChange says what stands between the verdict and the next tier up, or from full size, the next one down.
func (a account) wouldChange() string {
	var sentences []string
	for _, finding := range a.verdict.Deciding() {
		sentences = append(sentences, a.remedy(finding))
	}
	return strings.Join(sentences, " ")
}

func (a account) remedy(finding Finding) string {
	const live, paper = true, false
	switch finding {
	case PositiveEdge:
		return fmt.Sprintf("Size falls when the chance of an edge drops under %s%s, or when drawdown reaches %s.", Chance(fullFrom), a.run(-1, live), a.limit(0.5))
	case UncertainEdge:
		return fmt.Sprintf("Size rises when the chance of an edge reaches %s%s. Trading stops when it drops under %s%s.",
			Chance(fullFrom), a.run(1, live), Chance(skipBelow), a.run(-1, live))
	case NegativeEdge:
		return fmt.Sprintf("Trade it on paper, and record the trades with provenance paper. It may trade live again when they bring the chance of an edge to %s%s.",
			Chance(liftFrom), a.run(1, paper))
	case SimulatedLosses, SimulatedDoubt:
		return fmt.Sprintf("Further trades, on paper or otherwise, must bring the chance of an edge back to %s%s.", Chance(skipBelow), a.run(1, paper))
	case SimulatedGains:
		return fmt.Sprintf("Only live trades can lift it further: they must bring the live chance of an edge from %s to %s.", Chance(a.verdict.Live.Positive()), Chance(fullFrom))
	case FewTrades:
		return fmt.Sprintf("Size can rise after %s, if the chance of an edge is then %s or more.", trades(tradesForFull-a.verdict.Live.Trades, "more live"), Chance(fullFrom))
	case StaleRecord:
		return fmt.Sprintf("Size can rise once new live trades bring the record's weight to %d.", leastWeight)
	case NewSymbol:
		return fmt.Sprintf("Size can rise once it has %d live trades in %s.", tradesToKnow, a.setup.Symbol)
	case NewDirection:
		return fmt.Sprintf("Size can rise once it has %d live %s trades%s.", tradesToKnow, a.setup.Direction, a.inSymbol())
	case DrawdownHalfway:
		return fmt.Sprintf("Size can rise once drawdown is back under %s. Trading stops at %s.", a.limit(0.5), a.limit(1))
	case DrawdownAtLimit:
		if !a.state.Equity.IsPositive() {
			return "A person must record a deposit."
		}
		return "A person must reset the peak or raise the limit, unless trades that are already open close with enough gain."
	case LargeSize, ExtremeSize:
		if a.sizing.elsewhere {
			return fmt.Sprintf("Ask again with a proposed_lot_size under %d times %s, or once %d live trades in %s have a lot_size.",
				extremeTimes, figure(a.sizing.usual), LotsForHabit, a.setup.Symbol)
		}
		return fmt.Sprintf("Ask again with a proposed_lot_size under %d times the usual %s.", largeTimes, figure(a.sizing.usual))
	case OverKelly:
		return fmt.Sprintf("Ask again with a proposed_lot_size that risks less: a quarter of Kelly is about %s.", figure(a.sizing.usual*a.sizing.times*kellyShare*a.sizing.kelly/a.sizing.risk))
	case LowLegitimacy:
		return "The legitimacy score rises with live trades in this symbol and regime, with a win that ends a losing streak, and as drawdown shrinks."
	default:
		return "The quality score rises with a smaller size, a described market, a win that ends a losing streak, and as drawdown shrinks."
	}
}

// run tells, as a parenthesis, how many results of r in a row would move the evidence to another tier.
func (a account) run(r float64, live bool) string {
	outcome, outcomes := "win", "wins"
	if r < 0 {
		outcome, outcomes = "loss", "losses"
	}
	switch n := a.runToChange(r, live); {
	case n == 1:
		return fmt.Sprintf(" (one %s of 1R would do it)", outcome)
	case n > longestRun:
		return fmt.Sprintf(" (more than %d straight %s of 1R)", longestRun, outcomes)
	default:
		return fmt.Sprintf(" (%d straight %s of 1R would do it)", n, outcomes)
	}
}

func (a account) runToChange(r float64, live bool) int {
	cell, from := a.setup.cell(), a.verdict.Findings[0].Allows()
	imagined := a.record.excerpt(cell)
	trade := result{live: live, Trade: edge.Trade{Cell: cell, Short: a.setup.Direction == memory.Short, ClosedAt: a.now, R: &r}}
	for n := 1; n <= longestRun; n++ {
		imagined.observe(trade)
		if to := imagined.weigh(a.setup, a.now).Tier; r*(to.Multiplier()-from.Multiplier()) > 0 {
			return n
		}
	}
	return longestRun + 1
}
