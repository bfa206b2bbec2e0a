package validation

import (
	"fmt"
	"math"
	"slices"

	"github.com/ballast-desk/ballast/domain/stats"
)

const (
	// walkBlocks makes four forward windows. One may lose: a true Sharpe ratio of 1 loses in 16% of years.
	walkBlocks                      = 5
	windowsToPass, windowsToCaution = 0.75, 0.5
	// foldGroups and foldTestGroups are López de Prado's example, and make 15 folds.
	foldGroups, foldTestGroups  = 6, 2
	foldsToPass, foldsToCaution = 0.70, 0.55
	// leastToSplit gives each window a year of monthly returns.
	leastToSplit = 60
)

// tooShortToSplit is the finding of a test that cuts the series into blocks, if it cannot.
func (s *Series) tooShortToSplit() (Finding, bool) {
	if len(s.Values) >= leastToSplit && active(s.Values) >= leastObservations {
		return Finding{}, false
	}
	note := fmt.Sprintf("Comparing its parts takes at least %d %s, %d of them with a gain or a loss.", leastToSplit, s.periods(), leastObservations)
	return Finding{Verdict: Insufficient, Note: note}, true
}

func (s *Series) testWalkForward() WalkForwardTest {
	if finding, tooShort := s.tooShortToSplit(); tooShort {
		return WalkForwardTest{Finding: finding}
	}
	var test WalkForwardTest
	for _, step := range stats.WalkForward(s.Values, walkBlocks) {
		window := s.window(step)
		if window.Verdict == Pass {
			test.WindowsPassed++
		}
		test.Windows = append(test.Windows, window)
	}
	test.WindowsTotal = len(test.Windows)
	test.Verdict = grade(float64(test.WindowsPassed)/float64(test.WindowsTotal), windowsToPass, windowsToCaution)
	test.Note = fmt.Sprintf("Cut into five blocks, it gained in %d of the last %d; %.0f are needed.", test.WindowsPassed, test.WindowsTotal, windowsToPass*float64(test.WindowsTotal))
	return test
}

func (s *Series) window(step stats.Window) Window {
	within := s.sample(step.Span)
	window := Window{
		Label: s.label(step.Span), Verdict: Fail, ISSharpe: sharpeOrNil(step.Before), OOSSharpe: sharpeOrNil(step.Within),
		OOSWinRate: within.winRate(), ISObservations: step.Before.N, OOSObservations: step.Within.N,
	}
	if step.Within.Sum > 0 {
		window.Verdict = Pass
	} else if active(within.values) == 0 {
		window.Verdict = Insufficient
	}
	if s.Trades != nil {
		window.ISTrades, window.OOSTrades = new(s.sample(stats.Span{End: step.Start}).trades), &within.trades
	}
	return window
}

func (s *Series) testFolds() FoldsTest {
	if finding, tooShort := s.tooShortToSplit(); tooShort {
		return FoldsTest{Finding: finding, Error: finding.Note}
	}
	folds := &FoldStats{Groups: foldGroups, TestGroups: foldTestGroups}
	for _, fold := range stats.Folds(s.Values, foldGroups, foldTestGroups) {
		ratio, _ := fold.Sharpe() // 0 stands for none
		folds.Sharpes = append(folds.Sharpes, ratio)
		if fold.Sum > 0 {
			folds.PositiveFolds++
		}
	}
	n := len(folds.Sharpes)
	folds.Consistency = float64(folds.PositiveFolds) / float64(n)
	folds.MeanSharpe, folds.MedianSharpe = stats.Sum(folds.Sharpes)/float64(n), stats.Quantile(folds.Sharpes, 0.5)
	folds.MinSharpe, folds.MaxSharpe = slices.Min(folds.Sharpes), slices.Max(folds.Sharpes)
	if moments, err := stats.MomentsOf(folds.Sharpes); err == nil {
		folds.StdSharpe = moments.Std
	}
	return FoldsTest{Folds: n, FoldStats: folds, Finding: Finding{
		Verdict: grade(folds.Consistency, foldsToPass, foldsToCaution),
		Note:    fmt.Sprintf("Cut into six blocks, it gained in %d of the %d pairs; %.0f are needed.", folds.PositiveFolds, n, math.Ceil(foldsToPass*float64(n))),
	}}
}
