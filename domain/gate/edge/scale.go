package edge

import "math"

// bestWindow is how long, in wins, a large win vouches for the next: from one to two of these.
const bestWindow = 100

// result is a trade's outcome in R, or else in money.
type result struct{ r, money float64 }

// scale learns the size of one strategy's results.
type scale struct {
	r, money gauge
	// risked over multiples is what 1R stood for, in the trades that said.
	risked, multiples float64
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
}

// count returns what a trade counts for. One with no R is measured by what the strategy has lately risked, if it ever said.
func (s *scale) count(t Trade) result {
	// riskKept makes about the last twenty trades with an R say what 1R stands for.
	const riskKept = 0.95
	switch {
	case t.R != nil:
		if *t.R != 0 && t.PnL != 0 {
			s.risked, s.multiples = riskKept*s.risked+math.Abs(t.PnL), riskKept*s.multiples+math.Abs(*t.R)
		}
		return result{r: s.r.count(*t.R, 1)}
	case s.risked > 0:
		return result{r: s.r.count(t.PnL*s.multiples/s.risked, 1)}
	default:
		return result{money: s.money.count(t.PnL, 0)}
	}
}

// count holds a win to the best before it, or to the usual loss, so that no single trade makes a record.
// A loss always counts in full. Until there is one, firstLoss stands for the usual.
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

// ruler takes 1R to be the mean loss, with the mean result as one more, in case there are few or none.
// The spread is taken about zero, so identical results still have one.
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
