package report

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

const (
	// A finding needs this many trades, closed on this many days, on each side of its comparison.
	leastTrades, leastDays = 30, 10
	// falseAlarms is the significance level of each topic's test. It is low because one page tests nine topics.
	falseAlarms = 0.01
	// roundingError is the least standard error, as a share of the values' size: equal floats do not sum exactly.
	roundingError = 1e-6
)

// sample sums a figure over trades, which must come in closing order. It sums by day as well,
// since ten entries into one move are not ten pieces of evidence.
type sample struct {
	n, sum, squares float64
	// Over days with a sum s of m values, these are the count and the sums of s², s·m and m².
	days, daySquares, dayProducts, dayCounts float64

	today            day
	todayN, todaySum float64
}

func (s *sample) add(on day, x float64) {
	if s.todayN == 0 || on != s.today {
		s.days, s.today, s.todayN, s.todaySum = s.days+1, on, 0, 0
	}
	s.n, s.sum, s.squares = s.n+1, s.sum+x, s.squares+x*x
	s.daySquares += x * (2*s.todaySum + x)
	s.dayProducts += s.todaySum + x*(s.todayN+1)
	s.dayCounts += 2*s.todayN + 1
	s.todayN, s.todaySum = s.todayN+1, s.todaySum+x
}

// merge adds another sample. A day that is in both counts as two days. Do not call add after merge.
func (s *sample) merge(other sample) {
	s.n, s.sum, s.squares = s.n+other.n, s.sum+other.sum, s.squares+other.squares
	s.days, s.daySquares = s.days+other.days, s.daySquares+other.daySquares
	s.dayProducts, s.dayCounts = s.dayProducts+other.dayProducts, s.dayCounts+other.dayCounts
}

func (s *sample) count() int    { return int(s.n) }
func (s *sample) mean() float64 { return s.sum / s.n }
func (s *sample) enough() bool  { return s.n >= leastTrades && s.days >= leastDays }

// deviations is the sum of squares about the mean.
func (s *sample) deviations() float64 { return max(0, s.squares-s.sum*s.mean()) }

// scatter is the sum of squared deviations, by trade or by day, whichever is larger.
// The days' is larger when a day's trades tend to end alike.
func (s *sample) scatter() float64 {
	mean := s.mean()
	byDay := s.daySquares - 2*mean*s.dayProducts + mean*mean*s.dayCounts
	return max(s.deviations()*s.n/(s.n-1), byDay*s.days/(s.days-1))
}

// squaredError is the square of the mean's standard error, taking only days to be independent.
func (s *sample) squaredError() float64 {
	return max(s.scatter()/(s.n*s.n), roundingError*roundingError*s.squares/s.n)
}

// margin is half the width of Student's 95% interval for the mean of independent trades. It needs two values.
func (s *sample) margin() float64 {
	return distuv.StudentsT{Sigma: 1, Nu: s.n - 1}.Quantile(0.975) * math.Sqrt(s.deviations()/(s.n-1)/s.n)
}

// chanceOfGap is the two-sided p-value of the gap between two means, and 1 if either sample is too small.
// It uses the larger of the separate and the pooled standard error. The first is too small when a few
// trades lack the rare large result, and the second when they include it.
func chanceOfGap(a, b sample) float64 {
	if !a.enough() || !b.enough() {
		return 1
	}
	pooled := (a.scatter() + b.scatter()) / (a.n + b.n) * (1/a.n + 1/b.n)
	return chanceOf(a.mean()-b.mean(), max(pooled, a.squaredError()+b.squaredError()), min(a.days, b.days))
}

func chanceOf(gap, squaredError, days float64) float64 {
	if gap == 0 {
		return 1
	}
	return 2 * distuv.StudentsT{Sigma: 1, Nu: days - 1}.Survival(math.Abs(gap)/math.Sqrt(squaredError))
}

// beyondChance reports whether a p-value is significant, after Bonferroni's correction for the number of comparisons.
func beyondChance(chance float64, comparisons int) bool {
	return chance*float64(comparisons) < falseAlarms
}

// group is the results of some trades, for a table and for a test.
type group struct {
	tally
	pnl sample
}

func (g *group) observe(t *trade) {
	g.add(t.pnl)
	g.pnl.add(t.localClose.day, t.result)
}

func (g *group) absorb(other group) {
	g.merge(other.tally)
	g.pnl.merge(other.pnl)
}

func allBut(groups []group, index int) (rest group) {
	for i, g := range groups {
		if i != index {
			rest.absorb(g)
		}
	}
	return rest
}

// outlier finds the group whose mean P&L stands furthest from that of the rest, if that is beyond chance.
func (f *findings) outlier(topic Topic, groups []group) (index int, found bool) {
	least, comparisons := 1.0, 0
	for i, g := range groups {
		if !g.pnl.enough() {
			continue
		}
		comparisons++
		rest := allBut(groups, i).pnl
		f.tested(topic, rest.enough())
		if chance := chanceOfGap(g.pnl, rest); chance < least {
			index, least = i, chance
		}
	}
	return index, comparisons > 0 && beyondChance(least, comparisons)
}
