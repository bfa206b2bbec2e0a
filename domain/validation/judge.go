package validation

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/domain/stats"
)

const (
	// failBelow is the deflated ratio under which luck is an ordinary explanation.
	failBelow = 0.80
	// leastObservations is where the normal approximation behind the ratio starts to hold.
	leastObservations = 30
	// implausibleSharpe is an annual ratio that points to a fault in the backtest more often than to an edge.
	implausibleSharpe = 5
)

// Judge puts a series, the best of so many trials, through the four tests. The benchmark may be nil.
func Judge(s *Series, trials int, benchmark *Market) Result {
	result := Result{Stats: s.describe(), Curve: s.curve(), ReadAs: s.readAs, Warnings: slices.Clone(s.warnings), Disclaimer: Disclaimer}
	result.Tests = Tests{DSR: s.testDeflated(trials), WalkForward: s.testWalkForward(), Regime: s.testRegimes(benchmark), CPCV: s.testFolds()}
	result.Verdict, result.Explanation = conclude(result.Tests)
	if result.Verdict == Insufficient {
		return result
	}
	if trials == 1 && result.Verdict != Fail {
		result.Warnings = append(result.Warnings, "This takes the strategy to be the only one tried. If other ideas or settings were tried too, say how many strategies were tried.")
	}
	if s.years() < 1 {
		result.Warnings = append(result.Warnings, "The record covers less than a year, so it has met few kinds of market.")
	}
	if *result.Stats.SharpeAnnual > implausibleSharpe {
		result.Warnings = append(result.Warnings, fmt.Sprintf("An annual Sharpe ratio over %d is rare. Check for look-ahead, stale prices and missing costs.", implausibleSharpe))
	}
	return result
}

// conclude takes the verdict from the deflated Sharpe test, the gate. The other tests can only lower a pass to a caution.
func conclude(tests Tests) (Verdict, string) {
	gate := tests.DSR
	var doubts []string
	for _, finding := range []Finding{tests.WalkForward.Finding, tests.CPCV.Finding} {
		if finding.Verdict != Pass {
			doubts = append(doubts, finding.Note)
		}
	}
	// Regimes that cannot be judged are no objection: a short or monthly record seldom fills two of them.
	if tests.Regime.Verdict == Caution {
		doubts = append(doubts, tests.Regime.Note)
	}
	switch {
	case gate.Verdict == Insufficient:
		return Insufficient, "There is too little data to tell an edge from luck. " + gate.Note
	case gate.Verdict == Fail:
		return Fail, "This record shows no edge beyond what luck would give. " + gate.Note
	case gate.Verdict == Caution:
		return Caution, "This record leans towards an edge, but luck is not ruled out. " + gate.Note
	case len(doubts) > 0:
		return Caution, "This record is hard to explain by luck, but it is not shown to be steady. " + strings.Join(slices.Compact(doubts), " ")
	default:
		return Pass, "This record is hard to explain by luck, and holds up across its history. " + gate.Note
	}
}

func (s *Series) testDeflated(trials int) DeflatedTest {
	test := DeflatedTest{Finding: Finding{Verdict: Insufficient}, NumTrials: trials, NumObservations: len(s.Values)}
	sharpe, err := stats.SharpeOf(s.Values)
	var deflated stats.Deflated
	if err == nil {
		test.SharpeRaw = &sharpe.Ratio
		deflated, err = sharpe.Deflate(trials)
	}
	if n := active(s.Values); n < leastObservations {
		test.Note = fmt.Sprintf("It takes at least %d %s with a gain or a loss, and this record has %d.", leastObservations, s.periods(), n)
		return test
	}
	if err != nil {
		test.Note = fmt.Sprintf("No test is possible, because %v.", err)
		return test
	}

	test.DSR, test.PValue, test.Guarded = &deflated.Probability, new(1-deflated.Probability), &deflated.Guarded
	test.PSR, test.HurdleAnnual, test.Autocorrelation = new(sharpe.Probabilistic(0)), new(s.annual(deflated.Hurdle)), &sharpe.Autocorrelation
	test.NeededAnnual = new(s.annual(sharpe.Needed(deflated, stats.Confidence)))
	if periods, exists := sharpe.MinDeflatedRecord(trials, stats.Confidence); exists && periods < math.MaxInt32 {
		test.MinObservations = new(max(int(math.Ceil(periods)), leastObservations))
	}
	test.Verdict = grade(deflated.Guarded, stats.Confidence, failBelow)
	test.Note = s.explainDeflated(sharpe, deflated, trials)
	return test
}

func (s *Series) explainDeflated(sharpe stats.Sharpe, deflated stats.Deflated, trials int) string {
	note := fmt.Sprintf("Its annual Sharpe ratio is %.2f over %d %s", s.annual(sharpe.Ratio), sharpe.N, s.periods())
	if trials > 1 {
		note += fmt.Sprintf(", and the luckiest of %d strategies with no edge would show about %.2f", trials, s.annual(deflated.Hurdle))
	}
	note += fmt.Sprintf(". The deflated ratio is %.3f; %.2f is needed.", stats.RoundDown(deflated.Probability), stats.Confidence)
	if grade(deflated.Guarded, stats.Confidence, failBelow) != grade(deflated.Probability, stats.Confidence, failBelow) {
		note += fmt.Sprintf(" But each result tends to follow the one before (autocorrelation %.2f), which lowers it to %.3f.", sharpe.Autocorrelation, stats.RoundDown(deflated.Guarded))
	}
	return note
}

func grade(figure, passFrom, cautionFrom float64) Verdict {
	switch {
	case figure >= passFrom:
		return Pass
	case figure >= cautionFrom:
		return Caution
	default:
		return Fail
	}
}

// periods names the series' unit of time.
func (s *Series) periods() string {
	switch s.PeriodsPerYear {
	case tradingDaysInYear, sixDayYear, daysInYear:
		return "days"
	case weeksInYear:
		return "weeks"
	case monthsInYear:
		return "months"
	default:
		return "periods"
	}
}
