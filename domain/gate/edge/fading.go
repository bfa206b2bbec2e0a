package edge

import (
	"math"
	"time"
)

// A trade's weight decays at three rates, called memories. These are their indexes in halfLives.
const (
	long = iota
	medium
	short
	memories
)

// halfLives are measured in later trades of the same strategy.
var halfLives = [memories]float64{long: 500, medium: 50, short: 15}

const (
	// ageHalfLife is slow, since a strategy that stands idle has given no reason to think it changed.
	ageHalfLife = 2 * 365 * 24 * time.Hour

	// A weight below negligible is only the rounding error of a subtraction, and counts as zero.
	negligible = 1e-6
)

// moment is a point on both of the scales by which a trade's weight decays: the count of trades, and time.
type moment struct {
	trades int
	micros int64
}

// kept is the share of its weight that a trade keeps from one moment to a later one.
func kept(from, to moment, memory int) float64 {
	age := max(0, float64(to.micros-from.micros)) / float64(ageHalfLife.Microseconds())
	return math.Exp2(-float64(to.trades-from.trades)/halfLives[memory] - age)
}

// sums add up faded trades. Results in money stay apart from those in R until
// a question is asked, since what 1R stood for is learned only as trades come.
type sums struct {
	weight float64
	result
	// groups is the sum of the squared weights of the groups one level down.
	groups float64
}

func (s sums) faded(share float64) sums {
	return sums{s.weight * share, result{s.r * share, s.money * share}, s.groups * share * share}
}

// plus adds a trade. group is the weight that the trade's group had before it.
func (s sums) plus(x result, group float64) sums {
	return sums{s.weight + 1, result{s.r + x.r, s.money + x.money}, s.groups + 2*group + 1}
}

// without takes one group out.
func (s sums) without(group sums) sums {
	return sums{s.weight - group.weight, result{s.r - group.r, s.money - group.money}, s.groups - group.weight*group.weight}
}

// node is some trades under each memory, as they stood at a moment.
type node struct {
	at    moment
	count Count
	sums  [memories]sums
	// shorts is the part of the long memory that was sold short.
	shorts sums
}

func (n node) fadedTo(now moment) node {
	for memory := range n.sums {
		share := kept(n.at, now, memory)
		n.sums[memory] = n.sums[memory].faded(share)
		if memory == long {
			n.shorts = n.shorts.faded(share)
		}
	}
	n.at = now
	return n
}

func (n node) plus(t Trade, x result, group node) node {
	for memory := range n.sums {
		n.sums[memory] = n.sums[memory].plus(x, group.sums[memory].weight)
	}
	if t.Short {
		n.shorts = n.shorts.plus(x, 0)
	}
	n.count = n.count.plus(t)
	return n
}

// pool is some trades in units of the strategy's spread. Its zero value is no evidence.
type pool struct {
	weight, mean float64
	// concentration is 1 for a single group, and 1/k for k equal ones.
	concentration float64
}

func newPool(s sums, total float64) pool {
	if s.weight < negligible {
		return pool{concentration: 1}
	}
	return pool{s.weight, total / s.weight, min(1, max(0, s.groups/(s.weight*s.weight)))}
}

// gain is the Kalman gain: the share of the way that a belief with this variance moves toward the pool's
// mean. stray is the variance of the pool's true mean around the quantity believed in.
func (p pool) gain(variance, stray float64) float64 {
	return p.weight * variance / (1 + p.weight*(variance+stray))
}

// minus is the evidence on the difference between two pools' means.
func (p pool) minus(other pool) pool {
	if p.weight == 0 || other.weight == 0 {
		return pool{}
	}
	return pool{weight: p.weight * other.weight / (p.weight + other.weight), mean: p.mean - other.mean}
}
