package statement

import (
	"slices"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
)

// This file reads the position that a platform states before each fill.

// orderByStarts turns round the fills of one instant if their starting positions show them to be backwards.
func (r *reading) orderByStarts() {
	follows := func(a, b *imports.Fill) int {
		if a.Symbol == b.Symbol && r.starts[a.Line].Add(a.Quantity).Equal(r.starts[b.Line]) {
			return 1
		}
		return 0
	}
	fills := r.out.Fills
	for from := 0; from < len(fills) && len(r.starts) > 0; {
		forwards, to := 0, from+1
		for ; to < len(fills) && fills[to].At.Equal(fills[from].At); to++ {
			forwards += follows(&fills[to-1], &fills[to]) - follows(&fills[to], &fills[to-1])
		}
		if forwards < 0 {
			slices.Reverse(fills[from:to])
		}
		from = to
	}
}

// openByStarts adds the perpetual positions that were held before the file starts, as a feed does. The results
// that gave their cost are dropped, since they can no longer serve as a check. A position whose cost cannot be
// solved for, such as one that never goes flat, is left to [replay.supplyEarlier].
func (r *reading) openByStarts() {
	if len(r.starts) == 0 || r.resultBasis != imports.Gross {
		return
	}
	runs := map[holdingOf][]*imports.Fill{}
	for i := range r.out.Fills {
		fill := &r.out.Fills[i]
		if _, known := r.starts[fill.Line]; known && r.instrument(fill.Symbol).Kind == instrument.Perpetual && !fill.Inverse && fill.Multiplier.Equal(one) {
			runs[holdingOf{fill.Account, fill.Symbol}] = append(runs[holdingOf{fill.Account, fill.Symbol}], fill)
		}
	}
	var earlier []imports.Fill
	for _, fills := range runs {
		first, steps := fills[0], make(imports.Steps, len(fills))
		for i, fill := range fills {
			steps[i] = imports.Step{At: fill.At, Quantity: fill.Quantity, Price: fill.Price, Before: r.starts[fill.Line], Result: r.results[fill.Line]}
		}
		held := steps.Held(first.At.Equal(r.out.Fills[0].At))
		if held.IsZero() {
			continue
		}
		price, agreed := steps.Cost(held, decimal.Zero)
		if agreed == 0 {
			continue
		}
		for _, fill := range fills[:agreed] {
			delete(r.results, fill.Line)
		}
		r.partial = true
		earlier = append(earlier, imports.Fill{
			Kind: lots.Held, Line: first.Line, Account: first.Account, Symbol: first.Symbol, Currency: first.Currency, At: justBefore(first.At),
			Quantity: held, Price: price, Multiplier: one, Strategy: first.Strategy, Effect: imports.Opens,
		})
	}
	slices.SortFunc(earlier, func(a, b imports.Fill) int { return a.Line - b.Line })
	r.out.Fills = append(r.out.Fills, earlier...)
	imports.SortFills(r.out.Fills)
}
