package stats

// Risking a share f of equity per 1R grows it at the mean of ln(1 + f R). The Kelly fraction is the f where that growth peaks.

// GrowthSlope is the derivative of ln(1 + f R) with respect to f. Its mean over a
// record of trades is positive when f is below the Kelly fraction, and negative above it.
func GrowthSlope(f, r float64) float64 { return r / (1 + f*r) }

// Outcome is a result in R, and how many trades had it.
type Outcome struct{ R, Count float64 }

// Kelly returns the Kelly fraction, which is 0 unless the mean R is positive.
// With no loss among the outcomes, growth has no peak and ok is false.
func Kelly(outcomes []Outcome) (f float64, ok bool) {
	var worst, total float64
	for _, o := range outcomes {
		worst, total = min(worst, o.R), total+o.Count*o.R
	}
	if worst == 0 {
		return 0, false
	}
	// A record that breaks even may sum to a rounding error above zero.
	if total < 1e-7 {
		return 0, true
	}
	// The slope falls from the mean R at 0 to minus infinity where the worst loss would be ruin, so bisection finds its zero.
	low, high := 0.0, -1/worst
	for range 50 {
		middle, slope := (low+high)/2, 0.0
		for _, o := range outcomes {
			slope += o.Count * GrowthSlope(middle, o.R)
		}
		if slope > 0 {
			low = middle
		} else {
			high = middle
		}
	}
	return low, true
}

// KellyFromMoments approximates [Kelly] to second order, for when only the mean of R and the mean of its square are known.
func KellyFromMoments(mean, meanSquare float64) float64 { return max(0, mean) / meanSquare }
