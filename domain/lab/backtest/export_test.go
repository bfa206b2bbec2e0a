package backtest

import "github.com/ballast-desk/ballast/domain/lab/pattern"

// Signals are the tested bars at whose close the pattern's conditions hold, whether or not a position is open.
func (e *Engine) Signals(p pattern.Pattern) ([]int, error) {
	rule, err := pattern.Compile(p, e.tested.Timeframe)
	if err != nil {
		return nil, err
	}
	m := newMask(e.tested.Len())
	e.signal(m, rule)
	var signals []int
	for bar := range e.tested.Len() {
		if m[bar/wordBits]>>(bar%wordBits)&1 == 1 {
			signals = append(signals, bar)
		}
	}
	return signals, nil
}
