package gate

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/gate/edge"
)

// explanation puts a verdict into words. Only the headline names a size, so that no reason can contradict it.
type explanation struct {
	judge
	setup   Setup
	verdict Verdict
	// These fields are the figures that the findings on scores and size quote.
	legitimacy, quality float64
	sizing              sizing
	// remedies are those of the deciding findings, if they had to be worked out while the record was at hand.
	remedies map[Finding]string
}

func (j judge) explainLegitimacy(setup Setup, l legitimacy) explanation {
	return explanation{judge: j, setup: setup, verdict: l.Verdict, legitimacy: l.score}
}

func (j judge) explainQuality(setup Setup, q quality) explanation {
	return explanation{judge: j, setup: setup, verdict: q.Verdict, legitimacy: q.legitimacy.score, quality: q.score, sizing: q.sizing}
}

func (ex explanation) advice() Advice {
	advice := Advice{
		PositionMultiplier: ex.verdict.Tier.Multiplier(), Recommendation: ex.recommendation(),
		LimitedBy: ex.verdict.limitedBy(), WouldChange: ex.wouldChange(),
	}
	for _, finding := range ex.verdict.Deciding() {
		advice.Reasons = append(advice.Reasons, ex.reason(finding))
	}
	for _, finding := range ex.verdict.Findings {
		if ex.verdict.allows(finding) != ex.verdict.Tier {
			advice.Reasons = append(advice.Reasons, ex.reason(finding))
		}
	}
	return advice
}

func (ex explanation) recommendation() string {
	sentences := []string{headline(ex.verdict.Tier)}
	for _, finding := range ex.verdict.Deciding() {
		sentences = append(sentences, ex.reason(finding))
	}
	return strings.Join(sentences, " ")
}

func headline(tier Tier) string {
	switch tier {
	case Full:
		return "Trade at full size."
	case Reduced:
		return "Trade at reduced size: half of what you planned."
	default:
		return "Skip this trade."
	}
}

func (ex explanation) reason(finding Finding) string {
	if r := ex.verdict.restriction(finding); r != nil {
		return r.reason
	}
	v, strategy := ex.verdict, ex.setup.Strategy
	live, withSimulated := describeEdge(v.Live), describeEdge(v.WithSimulated)
	kinds := "paper or backtest"
	if ex.book.Witnessed {
		kinds = "paper, backtest or unconfirmed"
	}
	simulated := trades(v.WithSimulated.Trades-v.Live.Trades, kinds)
	practised, _ := practice(v.Experience)
	switch finding {
	case PositiveEdge:
		return fmt.Sprintf("The edge of %s is probably positive: %s.", ex.setup, live)
	case UncertainEdge:
		return fmt.Sprintf("The edge of %s is in doubt: %s.", ex.setup, live)
	case NegativeEdge:
		return fmt.Sprintf("The edge of %s is probably negative: %s.", ex.setup, live)
	case LosingMoney:
		return fmt.Sprintf("In R the edge of %s looks positive, but in money its wins come to under half of its losses.", ex.setup)
	case FewTrades:
		return fmt.Sprintf("%s has %s in this book, too few to show an edge.", strategy, trades(v.Live.Trades, "live"))
	case StaleRecord:
		return fmt.Sprintf("The record of %s is too old to show an edge: its %s weigh as %.1f new ones.", strategy, trades(v.Live.Trades, "live"), math.Floor(10*v.Live.Weight)/10)
	case NewSymbol:
		return fmt.Sprintf("%s has %s in %s: its record comes from other symbols.", strategy, trades(practised.Trades, "live"), ex.setup.Symbol)
	case NewDirection:
		return fmt.Sprintf("%s has %s%s: its record comes from the other direction.", strategy, trades(practised.On(ex.setup.side()), "live "+string(ex.setup.Direction)), ex.inSymbol())
	case SimulatedGains:
		return fmt.Sprintf("Live, the edge of %s is probably negative. With its %s it looks better: %s.", ex.setup, simulated, withSimulated)
	case SimulatedDoubt:
		return fmt.Sprintf("Live, the edge of %s is probably positive. With its %s it is not: %s.", ex.setup, simulated, withSimulated)
	case SimulatedLosses:
		return fmt.Sprintf("With its %s, the edge of %s is probably negative: %s.", simulated, ex.setup, withSimulated)
	case DrawdownHalfway:
		return fmt.Sprintf("The book's drawdown is %s, at or past half its limit of %s.", ex.drawdown(), ex.limit(1))
	case DrawdownAtLimit:
		if !ex.state.Equity.IsPositive() {
			return "The book has no equity left."
		}
		return fmt.Sprintf("The book's drawdown is %s, at or past its limit of %s.", ex.drawdown(), ex.limit(1))
	case LargeSize, ExtremeSize:
		return ex.describeTimes(ex.sizing)
	case OverKelly:
		return "The proposed size is over the whole Kelly fraction. " + ex.describeRisk(ex.sizing)
	case LowLegitimacy:
		return fmt.Sprintf("The legitimacy score is %g, under %g.", ex.legitimacy, legitimateFrom)
	case LowQuality:
		return fmt.Sprintf("The quality score is %g of 10, under %d.", ex.quality, goFrom)
	default:
		return fmt.Sprintf("The quality score is %g of 10, under %d.", ex.quality, cautionFrom)
	}
}

// inSymbol names the symbol if practice is counted in it alone.
func (ex explanation) inSymbol() string {
	if ex.setup.Symbol == "" || ex.verdict.Experience.Symbols >= broadSymbols {
		return ""
	}
	return " in " + ex.setup.Symbol
}

func (j judge) drawdown() string { return j.state.DrawdownPercent().String() + "%" }

func (j judge) limit(share float64) string {
	return j.book.DrawdownLimit.Mul(decimal.NewFromFloat(share)).Shift(2).String() + "%"
}

// String names the setup in a sentence, as in "Breakout (long XAUUSD, volatile)".
func (s Setup) String() string {
	var details []string
	for _, detail := range []string{strings.TrimSpace(string(s.Direction) + " " + s.Symbol), s.Regime} {
		if detail != "" {
			details = append(details, detail)
		}
	}
	if len(details) == 0 {
		return s.Strategy
	}
	return s.Strategy + " (" + strings.Join(details, ", ") + ")"
}

func describeEdge(e edge.Estimate) string {
	unit := ""
	if e.ByUsualLoss {
		unit = " (with no pnl_r, 1R is the usual loss)"
	}
	return fmt.Sprintf("about %+.2fR a trade%s, and the chance that it is above zero is %s", e.Mean, unit, Chance(e.Positive()))
}

// Chance writes a probability as a percentage. It rounds down, so that it never appears to
// reach a threshold that it missed, and it never claims certainty.
func Chance(p float64) string {
	switch percent := math.Floor(100*p + 1e-9); {
	case percent < 1:
		return "under 1%"
	case percent >= 99:
		return "over 99%"
	default:
		return fmt.Sprintf("%.0f%%", percent)
	}
}

func trades(n int, kind string) string {
	switch n {
	case 0:
		return "no " + kind + " trades"
	case 1:
		return "1 " + kind + " trade"
	default:
		return fmt.Sprintf("%d %s trades", n, kind)
	}
}

func (j judge) describeTimes(s sizing) string {
	switch {
	case s.basis == byLargest:
		return fmt.Sprintf("The proposed size is %s times the strategy's largest in any symbol, %s.", figure(s.times), figure(s.usual))
	case s.times <= ordinaryTimes:
		return "The proposed size is an ordinary one."
	case s.basis == byRisk:
		return fmt.Sprintf("The proposed size risks %s times the usual %s.", figure(s.times), j.money(s.usual))
	default:
		return fmt.Sprintf("The proposed size is %s times the usual %s.", figure(s.times), figure(s.usual))
	}
}

func (j judge) describeRisk(s sizing) string {
	sentence := "At its stop it loses " + j.money(s.loss)
	if s.risk > 0 {
		sentence += ", " + figure(100*s.risk) + "% of equity"
	}
	if s.hasKelly {
		sentence += ", where a quarter of Kelly is " + figure(100*kellyShare*s.kelly) + "%"
	}
	return sentence + "."
}

// money keeps three significant digits, and every whole one.
func (j judge) money(amount float64) string {
	if amount >= 100 {
		return strconv.FormatFloat(amount, 'f', 0, 64) + " " + j.book.Currency
	}
	return figure(amount) + " " + j.book.Currency
}

// figure has three significant digits, and no exponent.
func figure(x float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', 2, 64), 64) // it was just written
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
