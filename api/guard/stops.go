package guard

import (
	"context"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/op"
)

// stopChange moves the stop of some quantity of a position. If From is nil, the quantity is a new
// fill: of an entry if it is positive, and of an exit if it is negative.
type stopChange struct {
	Symbol   string
	Short    bool
	Quantity decimal.Decimal
	From     *decimal.Decimal
	To       decimal.Decimal
	// Plain marks an exit that was not attached to an entry. It reduces the size, and leaves the mean stop as it is.
	Plain bool
	// FillID and At are those of the fill, or zero for a stop that was moved.
	FillID string
	At     time.Time
}

// meanStops gives each position the mean of its stops by size, as it will be once the report's fills are recorded.
// Ballast keeps one stop for a position, while a broker's covers only the order that it came with.
func (k *call) meanStops(ctx context.Context, all []stopChange) (stops []position.StopInput, err error) {
	type side struct {
		symbol string
		short  bool
	}
	// Brokers list the newest first.
	slices.SortStableFunc(all, func(a, b stopChange) int { return a.At.Compare(b.At) })
	changes := map[side][]stopChange{}
	for _, c := range all {
		changes[side{c.Symbol, c.Short}] = append(changes[side{c.Symbol, c.Short}], c)
	}
	for of, list := range changes {
		if !slices.ContainsFunc(list, func(c stopChange) bool { return !c.Plain }) {
			continue
		}
		held, err := k.held(ctx, of.symbol, of.short)
		if err != nil {
			return nil, err
		}
		var size, sum decimal.Decimal
		if held.StopLoss != nil {
			size, sum = held.Quantity.Decimal, held.Quantity.Mul(held.StopLoss.Decimal)
		}
		for _, c := range list {
			switch {
			case c.Quantity.IsNegative() && held.Confirmed: // a feed may have taken it off already
			case c.Plain:
				if left := decimal.Max(size.Add(c.Quantity), decimal.Zero); size.IsPositive() {
					size, sum = left, sum.Mul(left).DivRound(size, pricePlaces)
				}
			case c.From == nil:
				size, sum = size.Add(c.Quantity), sum.Add(c.Quantity.Mul(c.To))
			default:
				sum = sum.Add(decimal.Min(c.Quantity, size).Mul(c.To.Sub(*c.From)))
			}
		}
		if !size.IsPositive() {
			continue // it is closed, or its entry is still to fill and will bring the first stop, which is the wider
		}
		// A fill brings its own stop.
		mean := sum.DivRound(size, pricePlaces)
		if last := list[len(list)-1]; mean.IsPositive() && (last.From != nil || last.Quantity.IsNegative() || !mean.Equal(last.To)) {
			stops = append(stops, position.StopInput{Symbol: of.symbol, StopLoss: op.Dec(mean)})
		}
	}
	return stops, nil
}
