package report

import (
	"math"

	"github.com/ballast-desk/ballast/domain/ledger"
)

const (
	confidenceBands = 5
	// leastMiscalibration is the least gap between confidence and the win rate that is worth a sentence.
	leastMiscalibration = 0.05
)

func bandOf(confidence float64) int { return min(confidenceBands-1, int(confidence*confidenceBands)) }

// BandAround gives the bounds of the [ConfidenceBand] that holds a confidence.
func BandAround(confidence float64) (from, to float64) { return boundsOf(bandOf(confidence)) }

func boundsOf(band int) (from, to float64) {
	return float64(band) / confidenceBands, float64(band+1) / confidenceBands
}

// confidence reads a stated confidence as the chance of a win.
func (s selection) confidence(found *findings) (rows []ConfidenceBand) {
	var bands [confidenceBands]struct {
		tally
		confidence float64
	}
	var winners, others, surprise sample
	var expectedVariance float64
	for _, t := range s.trades {
		if !stated(t.confidence) {
			continue
		}
		band := &bands[bandOf(t.confidence)]
		band.add(t.pnl)
		band.confidence += t.confidence
		side, won := &others, t.pnl.positive()
		if won {
			side = &winners
		}
		side.add(t.localClose.day, t.confidence)
		surprise.add(t.localClose.day, oneIf(won)-t.confidence)
		expectedVariance += t.confidence * (1 - t.confidence)
	}
	for i, band := range bands {
		if band.trades > 0 {
			from, to := boundsOf(i)
			rows = append(rows, ConfidenceBand{From: from, To: to, AvgConfidence: ledger.Round(band.confidence / float64(band.trades)), Totals: band.totals()})
		}
	}

	found.tested(Calibration, surprise.enough())
	if n := surprise.n; surprise.enough() && math.Abs(surprise.mean()) >= leastMiscalibration {
		// A run of wins has no variance, so the error is at least what the stated confidences
		// imply. It is widened if trades on the same day tend to end alike.
		if own := surprise.deviations(); own > roundingError {
			expectedVariance *= surprise.scatter() / own
		}
		if beyondChance(chanceOf(surprise.mean(), max(surprise.squaredError(), expectedVariance/(n*n)), surprise.days), 1) {
			found.add(Calibration, surprise.count(), "Stated confidence averages %.0f%%, but %.0f%% of those trades won (%d trades).",
				100*(winners.sum+others.sum)/n, 100*winners.n/n, surprise.count())
		}
	}
	if found.differ(Foresight, winners, others) && math.Abs(winners.mean()-others.mean()) >= leastMiscalibration {
		found.add(Foresight, surprise.count(), "Winners were entered with %.0f%% confidence on average, and the rest with %.0f%% (%d and %d trades).",
			100*winners.mean(), 100*others.mean(), winners.count(), others.count())
	}
	return rows
}
