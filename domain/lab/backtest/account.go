package backtest

// Compounding over a million bars could leave the range of a float64, so equity is held within these multiples.
const leastEquity, mostEquity = 1e-100, 1e100

func bounded(equity float64) float64 { return smaller(larger(equity, leastEquity), mostEquity) }

// account keeps the running totals from which the metrics follow.
type account struct {
	trades, wins, barsHeld, ambiguous int
	losingRun, longestLosingRun       int
	gains, losses, fees               float64

	// equity starts at 1. ofPeak is its share of its peak, and leastOfPeak the least that has been.
	equity, ofPeak, leastOfPeak float64
	// ruined is set once a short has lost all the equity. Later trades count for one unit, but have no return.
	ruined bool
	// sum and squares are of the return of each bar, which goes into returns too unless that is nil.
	sum, squares float64
	returns      []float64
}

func (a *account) reset() {
	clear(a.returns)
	*a = account{equity: 1, ofPeak: 1, leastOfPeak: 1, returns: a.returns}
}

func (a *account) book(p *position, closes []float64) {
	a.trades++
	a.barsHeld += p.exitBar - p.entryBar + 1
	a.fees += p.entryFee + p.exitFee
	if p.ambiguous {
		a.ambiguous++
	}
	if pnl := p.pnl(); pnl > 0 {
		a.wins++
		a.gains += pnl
		a.losingRun = 0
	} else {
		a.losses -= pnl
		a.losingRun++
		a.longestLosingRun = max(a.longestLosingRun, a.losingRun)
	}
	if !a.ruined {
		a.mark(p, closes)
	}
}

// mark values the position at each close that it is held over, and then at its exit. Values are scaled to one unit, so the account's
// equity at the entry counts as the position's stake.
func (a *account) mark(p *position, closes []float64) {
	stake, cash := p.stake(), p.entry-p.side*p.entry
	previous, peak, leastOfPeak := stake, stake/a.ofPeak, a.leastOfPeak
	sum, squares := a.sum, a.squares
	for bar := p.entryBar; bar <= p.exitBar && previous > 0; bar++ {
		value := cash + p.side*closes[bar]
		if bar == p.exitBar {
			value = stake + p.pnl()
		}
		value = larger(value, 0)
		change := (value - previous) / previous
		sum += change
		squares += change * change
		if a.returns != nil {
			a.returns[bar] = change
		}
		peak = larger(peak, value)
		if value < leastOfPeak*peak {
			leastOfPeak = value / peak
		}
		previous = value
	}
	a.sum, a.squares, a.leastOfPeak = sum, squares, leastOfPeak
	a.equity, a.ofPeak, a.ruined = bounded(a.equity*previous/stake), bounded(previous/peak), previous == 0
}
