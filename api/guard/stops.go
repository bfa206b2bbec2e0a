package guard

import (
	"context"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/op"
)

// stopChange moves the stop of some quantity of a position. With no earlier stop, that quantity is a new fill:
// of an entry or, if it is negative, of the exit that came with one.
type stopChange struct {
	symbol   string
	short    bool
	quantity decimal.Decimal
	from     *decimal.Decimal
	to       decimal.Decimal
	// plain marks an exit that came with no entry. It leaves the mean as it is, for fewer shares.
	plain bool
	// at is the time of the fill, or zero for a stop that was moved.
	at time.Time
}

// meanStops gives each position the mean of its stops by size, as it will be once the report's fills are recorded.
// Ballast keeps one stop for a position, while a broker's covers only the order that it came with.
func (r *report) meanStops(ctx context.Context) (stops []position.StopInput, err error) {
	type side struct {
		symbol string
		short  bool
	}
	// Brokers list the newest first.
	slices.SortStableFunc(r.stops, func(a, b stopChange) int { return a.at.Compare(b.at) })
	changes := map[side][]stopChange{}
	for _, c := range r.stops {
		changes[side{c.symbol, c.short}] = append(changes[side{c.symbol, c.short}], c)
	}
	for of, list := range changes {
		if !slices.ContainsFunc(list, func(c stopChange) bool { return !c.plain }) {
			continue
		}
		held, err := r.held(ctx, of.symbol, of.short)
		if err != nil {
			return nil, err
		}
		var size, sum decimal.Decimal
		if held.StopLoss != nil {
			size, sum = held.Quantity.Decimal, held.Quantity.Mul(held.StopLoss.Decimal)
		}
		for _, c := range list {
			switch {
			case c.quantity.IsNegative() && held.Confirmed: // a feed may have taken it off already
			case c.plain:
				if left := decimal.Max(size.Add(c.quantity), decimal.Zero); size.IsPositive() {
					size, sum = left, sum.Mul(left).DivRound(size, pricePlaces)
				}
			case c.from == nil:
				size, sum = size.Add(c.quantity), sum.Add(c.quantity.Mul(c.to))
			default:
				sum = sum.Add(decimal.Min(c.quantity, size).Mul(c.to.Sub(*c.from)))
			}
		}
		if !size.IsPositive() {
			continue // it is closed, or its entry is still to fill and will bring the first stop, which is the wider
		}
		// A fill brings its own stop.
		mean := sum.DivRound(size, pricePlaces)
		if last := list[len(list)-1]; mean.IsPositive() && (last.from != nil || last.quantity.IsNegative() || !mean.Equal(last.to)) {
			stops = append(stops, position.StopInput{Symbol: of.symbol, StopLoss: op.Dec(mean)})
		}
	}
	return stops, nil
}
