package gate

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/gate/edge"
)

// account puts a verdict in words. Only the headline names a size, so no reason can disagree with it.
type account struct {
	judge
	setup   Setup
	verdict Verdict
	// The rest is what the findings on scores and size speak of.
	legitimacy, quality float64
	sizing              sizing
}

func (j judge) accountOfLegitimacy(setup Setup, l legitimacy) account {
	return account{judge: j, setup: setup, verdict: l.Verdict, legitimacy: l.score}
}

func (j judge) accountOfQuality(setup Setup, q quality) account {
	return account{judge: j, setup: setup, verdict: q.Verdict, legitimacy: q.legitimacy.score, quality: q.score, sizing: q.sizing}
}

func (a account) advice() Advice {
	advice := Advice{
		PositionMultiplier: a.verdict.Tier.Multiplier(), Recommendation: a.recommendation(),
		LimitedBy: a.verdict.limitedBy(), WouldChange: a.wouldChange(),
	}
	for _, finding := range a.verdict.Deciding() {
		advice.Reasons = append(advice.Reasons, a.reason(finding))
	}
	for _, finding := range a.verdict.Findings {
		if finding.Allows() != a.verdict.Tier {
			advice.Reasons = append(advice.Reasons, a.reason(finding))
		}
	}
	return advice
}

func (a account) recommendation() string {
	sentences := []string{headline(a.verdict.Tier)}
	for _, finding := range a.verdict.Deciding() {
		sentences = append(sentences, a.reason(finding))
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

func (a account) reason(finding Finding) string {
	v, strategy := a.verdict, a.setup.Strategy
	live, withSimulated := describeEdge(v.Live), describeEdge(v.WithSimulated)
	simulated := trades(v.WithSimulated.Trades-v.Live.Trades, "paper or backtest")
	practised, _ := practice(v.Experience)
	switch finding {
	case PositiveEdge:
		return fmt.Sprintf("The edge of %s is probably positive: %s.", a.setup, live)
	case UncertainEdge:
		return fmt.Sprintf("The edge of %s is in doubt: %s.", a.setup, live)
	case NegativeEdge:
		return fmt.Sprintf("The edge of %s is probably negative: %s.", a.setup, live)
	case FewTrades:
		return fmt.Sprintf("%s has %s in this book, too few to show an edge.%s", strategy, trades(v.Live.Trades, "live"), a.namesake())
	case StaleRecord:
		return fmt.Sprintf("The record of %s is too old to show an edge: its %s weigh as %.1f new ones.", strategy, trades(v.Live.Trades, "live"), math.Floor(10*v.Live.Weight)/10)
	case NewSymbol:
		return fmt.Sprintf("%s has %s in %s: its record comes from other symbols.", strategy, trades(practised.Trades, "live"), a.setup.Symbol)
	case NewDirection:
		return fmt.Sprintf("%s has %s%s: its record comes from the other direction.", strategy, trades(practised.On(a.setup.side()), "live "+string(a.setup.Direction)), a.inSymbol())
	case SimulatedGains:
		return fmt.Sprintf("Live, the edge of %s is probably negative. With its %s it looks better: %s.", a.setup, simulated, withSimulated)
	case SimulatedDoubt:
		return fmt.Sprintf("Live, the edge of %s is probably positive. With its %s it is not: %s.", a.setup, simulated, withSimulated)
	case SimulatedLosses:
		return fmt.Sprintf("With its %s, the edge of %s is probably negative: %s.", simulated, a.setup, withSimulated)
	case DrawdownHalfway:
		return fmt.Sprintf("The book's drawdown is %s, at or past half its limit of %s.", a.drawdown(), a.limit(1))
	case DrawdownAtLimit:
		if !a.state.Equity.IsPositive() {
			return "The book has no equity left."
		}
		return fmt.Sprintf("The book's drawdown is %s, at or past its limit of %s.", a.drawdown(), a.limit(1))
	case LargeSize, ExtremeSize:
		return a.sizing.describeTimes()
	case OverKelly:
		return "The proposed size is over the whole Kelly fraction. " + a.sizing.describeRisk()
	case LowLegitimacy:
		return fmt.Sprintf("The legitimacy score is %g, under %g.", a.legitimacy, legitimateFrom)
	case LowQuality:
		return fmt.Sprintf("The quality score is %g of 10, under %d.", a.quality, goFrom)
	default:
		return fmt.Sprintf("The quality score is %g of 10, under %d.", a.quality, cautionFrom)
	}
}

// namesake points out a strategy that the caller may have meant, since a slip in a name would hide its record.
func (a account) namesake() string {
	for _, name := range a.record.live.Strategies() {
		if name != a.setup.Strategy && strings.EqualFold(name, a.setup.Strategy) {
			return fmt.Sprintf(" Letter case matters: %s is another strategy, with its own record.", name)
		}
	}
	return ""
}

// inSymbol names the symbol if practice is counted in it alone.
func (a account) inSymbol() string {
	if a.verdict.Experience.Symbols >= broadSymbols {
		return ""
	}
	return " in " + a.setup.Symbol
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

// Chance writes a probability. It rounds down, so that it never reads as having reached a bar that it has not, and claims no certainty.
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

func (s sizing) describeTimes() string {
	if s.elsewhere {
		return fmt.Sprintf("The proposed size is %s times the strategy's largest in any symbol, %s.", figure(s.times), figure(s.usual))
	}
	if figure(s.times) == "1" {
		return "The proposed size is the usual one."
	}
	return fmt.Sprintf("The proposed size is %s times the usual %s.", figure(s.times), figure(s.usual))
}

func (s sizing) describeRisk() string {
	return fmt.Sprintf("That size risks about %s%% of equity, where a quarter of Kelly is %s%%.", figure(100*s.risk), figure(100*kellyShare*s.kelly))
}

// figure has three significant digits, and no exponent.
func figure(x float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', 2, 64), 64) // it was just written
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
