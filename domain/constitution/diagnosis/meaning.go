package diagnosis

import "math"

// meaning is what a claim says of the strategy, if that is beyond doubt.
func (c claim) meaning() (Kind, reading, bool) {
	if c.about&(benchmark|ticker|rule|denial|recast|metric|otherUnit) != 0 {
		return "", reading{}, false
	}
	if c.figure.unit == bare && c.about&percentUnit != 0 {
		c.figure.unit = percent
	}
	switch {
	case c.label&drawdownLabel != 0:
		value, known := c.fraction()
		return Drawdown, reading{value: math.Abs(value)}, known && c.about&average == 0
	case c.label&zeroLabel != 0:
		value, known := c.zeroRate()
		return ZeroRate, reading{value: value}, known && value <= 1
	}
	r, known := c.runReturn()
	return NegativeReturn, r, known
}

// fraction reads a percent, or a bare decimal up to 1. A larger bare number may
// be a percent or money, and a bare 1 a count.
func (c claim) fraction() (float64, bool) {
	f := c.figure
	if f.unit == percent {
		return f.value / 100, true
	}
	return f.value, f.unit == bare && math.Abs(f.value) <= 1 && !f.whole && !c.mayBePercent && c.about&moneyUnit == 0
}

func (c claim) zeroRate() (float64, bool) {
	switch f := c.figure; {
	case f.unit == share:
		return f.value, true
	case f.unit == bare && f.value > 1 && c.label&rate != 0:
		return f.value / 100, true
	}
	return c.fraction()
}

func (c claim) runReturn() (reading, bool) {
	partial := c.about&fragment != 0 || c.about&average != 0 && c.about&annual == 0
	// Trades and markets lose too, so the verb needs the strategy as its subject.
	unowned := c.label&lossLabel != 0 && c.about&(own|total) == 0
	if partial || unowned || c.figure.unit == share {
		return reading{}, false
	}

	value, isFraction := c.fraction()
	if c.label&returnLabel == 0 && c.figure.unit != percent {
		isFraction = false
	}
	if c.label&lossLabel != 0 || c.about&negative != 0 {
		value = -math.Abs(value)
	}
	return reading{value: value, amount: !isFraction, extent: c.extent()}, true
}

func (c claim) extent() extent {
	switch {
	case c.about&period != 0, c.label&lossLabel != 0 && c.about&total == 0:
		return onePart
	case c.about&annual != 0:
		return perYear
	case c.about&total != 0:
		return wholeRun
	case c.about&qualified != 0:
		return uncertain
	}
	return unstated
}
