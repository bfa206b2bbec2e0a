package indicator

import "math"

// TrueRange is a bar's range, stretched to the previous close. It starts at 1.
func TrueRange(high, low, closes []float64) []float64 {
	ranges := Missing(len(closes))
	for i := 1; i < len(closes); i++ {
		ranges[i] = max(high[i], closes[i-1]) - min(low[i], closes[i-1])
	}
	return ranges
}

// wilder is the average that gives the newest value a weight of 1/period.
func wilder(values []float64, first, period int) []float64 {
	return smooth(values, first, period, 1/float64(period))
}

// ATR is the average true range. It starts at period.
func ATR(high, low, closes []float64, period int) []float64 {
	return wilder(TrueRange(high, low, closes), 1, period)
}

// RSI is the relative strength index, from 0 to 100. It starts at period, and is 0 until the price has moved.
func RSI(closes []float64, period int) []float64 {
	index, n := Missing(len(closes)), float64(period)
	var gains, losses float64
	for i := 1; i < len(closes); i++ {
		if i > period {
			gains, losses = gains-gains/n, losses-losses/n
		}
		change := closes[i] - closes[i-1]
		gains, losses = gains+max(change, 0), losses+max(-change, 0)
		if i >= period {
			index[i] = percentOf(gains, gains+losses)
		}
	}
	return index
}

// ADX is the average directional index, from 0 to 100. It starts at 2*period-1.
func ADX(high, low []float64, period int) []float64 {
	direction, n := Missing(len(high)), float64(period)
	var plus, minus float64
	for i := 1; i < len(high); i++ {
		if i >= period {
			plus, minus = plus-plus/n, minus-minus/n
		}
		switch rise, fall := high[i]-high[i-1], low[i-1]-low[i]; {
		case rise > 0 && rise > fall:
			plus += rise
		case fall > 0 && fall > rise:
			minus += fall
		}
		// Both directional indicators are over the same true range, which cancels.
		direction[i] = percentOf(math.Abs(plus-minus), plus+minus)
	}
	return wilder(direction, period, period)
}

func percentOf(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return 100 * (part / whole)
}
