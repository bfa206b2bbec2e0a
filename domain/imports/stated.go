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

// Start returns the position before the steps of one instant, which may be in any order. It is the first Before that no step ends at.
func (s Steps) Start() decimal.Decimal {
	ends := map[string]bool{}
	for _, step := range s {
		ends[step.Before.Add(step.Quantity).String()] = true
	}
	return s[max(0, slices.IndexFunc(s, func(step Step) bool { return !ends[step.Before.String()] }))].Before
}

// Held returns the position before the first step. cut means that the history may begin part way through the first
// instant, so that some of that instant's steps are missing.
func (s Steps) Held(cut bool) decimal.Decimal {
	instants := s.Instants()
	if cut && len(instants) > 1 {
		return instants[1].Start().Sub(instants[0].Net())
	}
	return instants[0].Start()
}

// Cost works out the entry price of held, the position before the first step. If the position later goes flat, it solves for the
// price at which the steps up to then give their stated results, and agreed counts those steps. Otherwise, or if that price is
// over 5% from the estimate of firstCost, it returns the estimate and 0. listed is the exchange's current mean entry price, or 0.
func (s Steps) Cost(held, listed decimal.Decimal) (price decimal.Decimal, agreed int) {
	first := s.firstCost(held, listed)
	// The solved price must be within 5% of the estimate. Otherwise a small holding could absorb all the rounding of a long history.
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

// firstCost estimates the entry price of held from the exchange's mean entry price. It derives the mean from the
// result of the first closing step, or else uses listed. It then takes out the steps that had added to the position.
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
	// There is no usable mean price, so the holding's result is counted from the first step's price.
	return s[0].Price
}
