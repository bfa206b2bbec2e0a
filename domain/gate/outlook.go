package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/domain/gate/edge"
	"github.com/ballast-desk/ballast/domain/ledger"
)

// longestRun limits how many hypothetical trades one answer tries, and so its cost.
const longestRun = 200

// wouldChange says what would raise the verdict by a tier. At full size, it says what would lower it.
func (ex explanation) wouldChange() string {
	var sentences []string
	for _, finding := range ex.verdict.Deciding() {
		sentences = append(sentences, ex.remedy(finding))
	}
	return strings.Join(slices.Compact(sentences), " ")
}

// detached returns a copy that needs no record, so that it can be used after the record's lock is
// released. Only restrictions may then be added to its verdict.
func (ex explanation) detached() explanation {
	remedies := map[Finding]string{}
	for _, finding := range ex.verdict.Deciding() {
		remedies[finding] = ex.remedy(finding)
	}
	ex.record, ex.remedies = nil, remedies
	return ex
}

func (ex explanation) remedy(finding Finding) string {
	const live, paper = true, false
	if r := ex.verdict.restriction(finding); r != nil {
		return r.remedy
	}
	if remedy, known := ex.remedies[finding]; known {
		return remedy
	}
	switch finding {
	case PositiveEdge:
		return fmt.Sprintf("Size falls when the chance of an edge drops under %s%s, or when drawdown reaches %s.", Chance(fullFrom), ex.run(-1, live), ex.limit(0.5))
	case UncertainEdge:
		return fmt.Sprintf("Size rises when the chance of an edge reaches %s%s. Trading stops when it drops under %s%s.",
			Chance(fullFrom), ex.run(1, live), Chance(skipBelow), ex.run(-1, live))
	case NegativeEdge:
		return fmt.Sprintf("Trade it on paper, and record the trades with provenance paper. It may trade live again when they bring the chance of an edge to %s%s.",
			Chance(liftFrom), ex.run(1, paper))
	case SimulatedLosses, SimulatedDoubt:
		return fmt.Sprintf("Further trades, on paper or otherwise, must bring the chance of an edge back to %s%s.", Chance(skipBelow), ex.run(1, paper))
	case SimulatedGains:
		return fmt.Sprintf("Only live trades can lift it further: they must bring the live chance of an edge from %s to %s.", Chance(ex.verdict.Live.Positive()), Chance(fullFrom))
	case LosingMoney:
		return "Size can rise once its live profits, in money, come to half of its losses."
	case FewTrades:
		return fmt.Sprintf("Size can rise after %s, if the chance of an edge is then %s or more.", trades(tradesForFull-ex.verdict.Live.Trades, "more live"), Chance(fullFrom))
	case StaleRecord:
		return fmt.Sprintf("Size can rise once new live trades bring the record's weight to %d.", leastWeight)
	case NewSymbol:
		return fmt.Sprintf("Size can rise once it has %d live trades in %s.", tradesToKnow, ex.setup.Symbol)
	case NewDirection:
		return fmt.Sprintf("Size can rise once it has %d live %s trades%s.", tradesToKnow, ex.setup.Direction, ex.inSymbol())
	case DrawdownHalfway:
		return fmt.Sprintf("Size can rise once drawdown is back under %s. Trading stops at %s.", ex.limit(0.5), ex.limit(1))
	case DrawdownAtLimit:
		if !ex.state.Equity.IsPositive() {
			return "An admin or owner must record a deposit."
		}
		return "An admin or owner must reset the peak or raise the limit, unless trades that are already open close with enough gain."
	case LargeSize, ExtremeSize:
		if ex.sizing.basis == byRisk {
			return fmt.Sprintf("Ask again with a size and stop that risk under %d times the usual %s.", largeTimes, ex.money(ex.sizing.usual))
		}
		if ex.sizing.basis == byLargest {
			return fmt.Sprintf("Ask again with a proposed_lot_size under %d times %s, or once %d live trades in %s have a lot_size.",
				extremeTimes, figure(ex.sizing.usual), LotsForHabit, ex.setup.Symbol)
		}
		return fmt.Sprintf("Ask again with a proposed_lot_size under %d times the usual %s.", largeTimes, figure(ex.sizing.usual))
	case OverKelly:
		return fmt.Sprintf("Ask again with a proposed_lot_size that risks less: a quarter of Kelly is about %s.", figure(ex.sizing.lot*kellyShare*ex.sizing.kelly/ex.sizing.risk))
	case LowLegitimacy:
		return "The legitimacy score rises with live trades in this symbol and regime, with a win that ends a losing streak, and as drawdown shrinks."
	default:
		return "The quality score rises with a smaller size, a described market, a win that ends a losing streak, and as drawdown shrinks."
	}
}

// run tells, as a parenthesis, how many results of r in a row would move the evidence to another tier.
func (ex explanation) run(r float64, live bool) string {
	outcome, outcomes := "win", "wins"
	if r < 0 {
		outcome, outcomes = "loss", "losses"
	}
	switch n := ex.runToChange(r, live); {
	case n == 1:
		return fmt.Sprintf(" (one %s of 1R would do it)", outcome)
	case n > longestRun:
		return fmt.Sprintf(" (more than %d straight %s of 1R)", longestRun, outcomes)
	default:
		return fmt.Sprintf(" (%d straight %s of 1R would do it)", n, outcomes)
	}
}

func (ex explanation) runToChange(r float64, live bool) int {
	asked := ex.cell(ex.setup)
	cell, from := ex.record.widest().Narrow(asked), ex.verdict.Findings[0].Allows()
	imagined := ex.record.excerpt(cell)
	trade := result{live: live, Trade: edge.Trade{Cell: cell, Short: ex.setup.Direction == ledger.Short, ClosedAt: ex.now, R: &r}}
	for n := 1; n <= longestRun; n++ {
		imagined.observe(trade)
		if to := imagined.weigh(asked, ex.setup.side(), ex.now).Tier; r*(to.Multiplier()-from.Multiplier()) > 0 {
			return n
		}
	}
	return longestRun + 1
}
