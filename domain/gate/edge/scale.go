package edge

import "math"

// bestWindow is how many wins a large win is remembered for, as the cap on later ones. It lasts for one to two windows.
const bestWindow = 100

const (
	// riskKept makes about the last twenty trades say what 1R stands for.
	riskKept = 0.95
	// leastRiskShare of what losers lately risked is the least that a winner is taken to have risked.
	// It is well under a half, so that trading at reduced size costs a record nothing.
	leastRiskShare = 0.1
)

// result is a trade's outcome in R, or else in money.
type result struct{ r, money float64 }

// scale learns the size of one strategy's results.
type scale struct {
	r, money gauge
	// risked over multiples is what 1R stood for, in the trades that said.
	risked, multiples float64
	// lost over lostMultiples is the same for losses alone, where one with no R is 1R.
	lost, lostMultiples float64
	// profit and loss are faded sums of money.
	profit, loss float64
}

// gauge follows results in one unit. Its sums fade.
type gauge struct {
	weight, size, squares float64
	losses, lost          float64

	wins             int
	best, formerBest float64
}

func (s *scale) fade(share float64) {
	for _, g := range [...]*gauge{&s.r, &s.money} {
		g.weight, g.size, g.squares, g.losses, g.lost = g.weight*share, g.size*share, g.squares*share, g.losses*share, g.lost*share
	}
	s.profit, s.loss = s.profit*share, s.loss*share
}

// count returns the result that a trade counts as. A trade with no R is converted using what
// the strategy has lately risked, if any of its trades stated that.
func (s *scale) count(t Trade) result {
	s.noteMoney(t)
	switch {
	case t.R != nil:
		r := s.credible(*t.R, t.PnL)
		if r != 0 && t.PnL != 0 {
			s.risked, s.multiples = riskKept*s.risked+math.Abs(t.PnL), riskKept*s.multiples+math.Abs(r)
		}
		return result{r: s.r.count(r, 1)}
	case s.risked > 0:
		return result{r: s.r.count(t.PnL*s.multiples/s.risked, 1)}
	default:
		return result{money: s.money.count(t.PnL, 0)}
	}
}

func (s *scale) noteMoney(t Trade) {
	s.profit, s.loss = s.profit+max(0, t.PnL), s.loss+max(0, -t.PnL)
	if t.PnL < 0 {
		multiple := 1.0
		if t.R != nil {
			multiple = -*t.R
		}
		s.lost, s.lostMultiples = riskKept*s.lost-t.PnL, riskKept*s.lostMultiples+multiple
	}
}

// credible limits a win's R to what its money can back, so that tiny wins cannot make up for real losses.
func (s *scale) credible(r, pnl float64) float64 {
	if pnl <= 0 || s.lost == 0 {
		return r
	}
	return min(r, pnl*s.lostMultiples/(leastRiskShare*s.lost))
}

// count caps a win at the best earlier win or the usual loss, so that no single trade can make a good record. A loss
// always counts in full. Until there has been one, firstLoss is used as the usual loss.
func (g *gauge) count(x, firstLoss float64) float64 {
	switch {
	case x < 0:
		g.losses, g.lost = g.losses+1, g.lost-x
	case x > 0:
		usualLoss := firstLoss
		if g.losses > 0 {
			usualLoss = g.lost / g.losses
		}
		ceiling := max(g.best, g.formerBest, usualLoss)
		if g.wins++; g.wins%bestWindow == 0 {
			g.best, g.formerBest = 0, g.best
		}
		g.best, x = max(g.best, x), min(x, ceiling)
	}
	g.weight, g.size, g.squares = g.weight+1, g.size+math.Abs(x), g.squares+x*x
	return x
}

// ruler turns sums into pools.
type ruler struct {
	// perMoney is R for each unit of money, and spread the root mean square result in R.
	perMoney, spread float64
}

// ruler takes 1R to be the mean loss. The mean size of all results counts as one more loss, in case there are few
// or none. The spread is measured around zero, so that identical results still have one.
func (s *scale) ruler() ruler {
	u := ruler{spread: 1}
	squares := s.r.squares
	if m := s.money; m.weight > negligible && m.size > 0 {
		u.perMoney = (m.losses + 1) / (m.lost + m.size/m.weight)
		squares += m.squares * u.perMoney * u.perMoney
	}
	if weight := s.r.weight + s.money.weight; squares > negligible*negligible*weight {
		u.spread = math.Sqrt(squares / weight)
	}
	return u
}

func (u ruler) measure(x result) float64 { return (x.r + x.money*u.perMoney) / u.spread }

func (u ruler) pool(s sums) pool { return newPool(s, u.measure(s.result)) }

// gap compares the shorts among some trades with the longs.
func (u ruler) gap(all, shorts sums) pool { return u.pool(shorts).minus(u.pool(all.without(shorts))) }
