package edge

import "math"

// Everything in this file is measured in units of a strategy's own spread, so that one trade has a variance of 1,
// and a scalper is judged like a trend follower. A width is a prior standard deviation. The figures were tuned on
// the advice benchmark's simulations, with other seeds than it reports on.

const (
	// bookWidth is how far from zero the edge that a book's strategies share may lie.
	bookWidth = 0.2
	// sideWidth is how far the edge of longs may lie from that of shorts.
	sideWidth = 0.28
	// turnRate and regroupRate are the odds, at each trade, that the true course or grouping changes.
	turnRate, regroupRate = 0.001, 0.0005
	// regimeConcentration is used where the real mix of regimes is not kept. It assumes two regimes, traded equally.
	regimeConcentration = 0.5
)

// A course is a hypothesis about one strategy: how long its past stays relevant, and how far it may lie from the book.
type course struct {
	memory       int
	width, prior float64
}

var courses = [...]course{
	{long, 0.03, 0.6},   // like the rest of the book
	{long, 0.2, 0.25},   // steady, and unlike the rest
	{medium, 0.25, 0.1}, // drifting
	{short, 0.35, 0.05}, // just turned
}

// A grouping is a hypothesis about the book: how much symbols and regimes matter in it.
type grouping struct{ width, prior float64 }

var groupings = [...]grouping{{0.03, 0.5}, {0.25, 0.45}, {0.5, 0.05}}

// odds are the present probabilities of the courses of one strategy, and of the book's groupings.
type odds struct {
	courses   [len(courses)]float64
	groupings [len(groupings)]float64
}

func firstOdds() (o odds) {
	for i, c := range courses {
		o.courses[i] = c.prior
	}
	for j, g := range groupings {
		o.groupings[j] = g.prior
	}
	return o
}

// belief is a normal distribution.
type belief struct{ mean, variance float64 }

func (b belief) widened(variance float64) belief { return belief{b.mean, b.variance + variance} }

// given updates the belief with a pool of trades. stray is the variance of the
// pool's true mean around the quantity believed in.
func (b belief) given(p pool, stray float64) belief {
	gain := p.gain(b.variance, stray)
	return belief{b.mean + gain*(p.mean-b.mean), b.variance * (1 - gain)}
}

// lineage is the evidence on one cell under one memory. No trade is in two of its pools.
type lineage struct {
	otherStrategies, unrelated, sameSymbol, sameRegime, own pool
	// symbolShare and regimeShare are 1 for a named symbol or regime. In a mix, effects partly cancel.
	symbolShare, regimeShare float64
}

// infer takes a cell's edge to be the sum of the strategy's, an effect of the
// symbol, one of the regime and one of the pair, all normal, and conditions on each pool.
func (l *lineage) infer(c course, g grouping) belief {
	apart, effect := c.width*c.width, g.width*g.width/2
	inSymbol, inRegime := 2*effect*l.sameSymbol.concentration, 2*effect*l.sameRegime.concentration

	strategy := belief{0, bookWidth * bookWidth}.
		given(l.otherStrategies, (apart+effect)*l.otherStrategies.concentration).
		widened(apart).
		given(l.unrelated, effect*(l.unrelated.concentration+regimeConcentration)).
		given(l.sameSymbol, effect+inSymbol).
		given(l.sameRegime, effect+inRegime)

	bySymbol, byRegime := l.sameSymbol.gain(effect, inSymbol), l.sameRegime.gain(effect, inRegime)
	byStrategy := 1 - bySymbol - byRegime
	unexplained := l.symbolShare*(1-bySymbol) + l.regimeShare*(1-byRegime) + l.symbolShare*l.regimeShare
	return belief{
		mean:     byStrategy*strategy.mean + bySymbol*l.sameSymbol.mean + byRegime*l.sameRegime.mean,
		variance: byStrategy*byStrategy*strategy.variance + effect*unexplained,
	}.given(l.own, 0)
}

// forecasts has one belief for each course and grouping.
type forecasts [len(courses)][len(groupings)]belief

func forecast(lineages *[memories]lineage) (f forecasts) {
	for i, c := range courses {
		for j, g := range groupings {
			f[i][j] = lineages[c.memory].infer(c, g)
		}
	}
	return f
}

// blend has the mixture's mean and variance, so forecasts that disagree widen it.
func (f *forecasts) blend(o odds) belief {
	var mean, square float64
	for i := range f {
		for j, b := range f[i] {
			p := o.courses[i] * o.groupings[j]
			mean += p * b.mean
			square += p * (b.variance + b.mean*b.mean)
		}
	}
	return belief{mean, square - mean*mean}
}

// reweigh updates the odds by Bayes' rule, in favour of the forecasts that best predicted a result. It then
// mixes a little of the prior back in, so that no hypothesis is ever ruled out.
func (f *forecasts) reweigh(o odds, result float64) (next odds) {
	var total float64
	for i := range f {
		for j, b := range f[i] {
			miss, variance := result-b.mean, 1+b.variance
			p := o.courses[i] * o.groupings[j] * math.Exp(-miss*miss/(2*variance)) / math.Sqrt(variance)
			next.courses[i] += p
			next.groupings[j] += p
			total += p
		}
	}
	for i := range courses {
		next.courses[i] = (1-turnRate)*next.courses[i]/total + turnRate/float64(len(courses))
	}
	for j, g := range groupings {
		next.groupings[j] = (1-regroupRate)*next.groupings[j]/total + regroupRate*g.prior
	}
	return next
}

// sideGap is how much better shorts do than longs in a symbol. Half its variance is shared with the strategy's other symbols.
func sideGap(otherSymbols, symbol pool) belief {
	half := sideWidth * sideWidth / 2
	return belief{0, half}.given(otherSymbols, 0).widened(half).given(symbol, 0)
}
