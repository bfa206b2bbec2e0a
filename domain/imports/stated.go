package imports

import (
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger/instrument"
)

// Step is a fill as an exchange states it: with the position that it found, and the result that it realised before fees.
type Step struct {
	At                              time.Time
	Quantity, Price, Before, Result decimal.Decimal
}

// Steps are one linear instrument's, in order of time. They show what was held before the first, and what that had cost.
type Steps []Step

// Instants splits the steps where the time changes.
func (s Steps) Instants() (instants []Steps) {
	for i, step := range s {
		if i == 0 || !step.At.Equal(s[i-1].At) {
			instants = append(instants, nil)
		}
		instants[len(instants)-1] = append(instants[len(instants)-1], step)
	}
	return instants
}

// Net is the change in the position.
func (s Steps) Net() (net decimal.Decimal) {
	for _, step := range s {
		net = net.Add(step.Quantity)
	}
	return net
}

// Start is the position before the steps of one instant: the first that none of them led to.
func (s Steps) Start() decimal.Decimal {
	ends := map[string]bool{}
	for _, step := range s {
		ends[step.Before.Add(step.Quantity).String()] = true
	}
	return s[max(0, slices.IndexFunc(s, func(step Step) bool { return !ends[step.Before.String()] }))].Before
}

// Held is the position before the first step. cut means that the history begins within its instant, so that some steps may be missing.
func (s Steps) Held(cut bool) decimal.Decimal {
	instants := s.Instants()
	if cut && len(instants) > 1 {
		return instants[1].Start().Sub(instants[0].Net())
	}
	return instants[0].Start()
}

// Cost works out the price of what was held. If the position has been flat since, it is the price at which the steps up to then
// come to their stated results, and agreed counts those steps. listed is the exchange's present mean entry price, or 0.
func (s Steps) Cost(held, listed decimal.Decimal) (price decimal.Decimal, agreed int) {
	first := s.firstCost(held, listed)
	// A small holding must not take up all the rounding of a long history.
	price, slack, size, paid := first, first.Mul(decimal.New(5, -2)), held, decimal.Zero
	for i, step := range s {
		if size, paid = size.Add(step.Quantity), paid.Add(step.Quantity.Mul(step.Price)).Add(step.Result); size.IsZero() {
			if solved := paid.Neg().DivRound(held, instrument.Places); solved.Sub(first).Abs().LessThanOrEqual(slack) {
				price, agreed = solved, i+1
			}
		}
	}
	return price, agreed
}

// firstCost goes by the exchange's mean entry price, which the result of the first closing step gives away, or else
// its listing. The steps that added to the position are then taken out again.
func (s Steps) firstCost(held, listed decimal.Decimal) decimal.Decimal {
	size, added, mean := held, decimal.Zero, listed
	for _, step := range s {
		if step.Quantity.Sign() != held.Sign() {
			closed := decimal.Min(step.Quantity.Abs(), size.Abs()).Mul(decimal.NewFromInt(int64(held.Sign())))
			mean = step.Price.Sub(step.Result.DivRound(closed, 2*instrument.Places))
			break
		}
		size, added = size.Add(step.Quantity), added.Add(step.Quantity.Mul(step.Price))
	}
	if price := mean.Mul(size).Sub(added).DivRound(held, instrument.Places); mean.IsPositive() && price.IsPositive() {
		return price
	}
	// With neither, its result counts from its first step.
	return s[0].Price
}
