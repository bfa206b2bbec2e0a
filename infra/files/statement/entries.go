package statement

import (
	"cmp"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
)

// This file has what the platforms' own readers share for options that end and positions that stay open.

const noDelivery = "the option was exercised or assigned, and the file has neither its delivery nor its cash settlement"

// failFill reports a row that was read, and whose meaning turns out to be unknown.
func (r *reading) failFill(fill *imports.Fill, reason string) {
	r.unreadable = append(r.unreadable, imports.Skipped{Line: fill.Line, Reason: reason})
	r.spoiled.Add(instrument.Tidy(fill.Symbol))
}

// settleAt gives an option the price at which it was settled in cash. The price is set after the key is made, so
// the key has the row's price of 0.
func (r *reading) settleAt(line int, symbol string, price decimal.Decimal) {
	r.afterKeys[line] = func(fill *imports.Fill) {
		// Where XML has no line breaks, two lists may number their rows alike.
		if fill.Symbol == symbol {
			fill.Price = price
		}
	}
}

// addHeld notes a position that the file lists as open. Unless the file is a backtest, or the position lacks a
// price or size, it is also added as a fill, which [reading.dateHoldings] must then date.
func (r *reading) addHeld(row *row, held imports.Fill) {
	if cmp.Or(r.Provenance, r.out.Provenance) != ledger.Backtest && held.Price.IsPositive() && !held.Quantity.IsZero() {
		held.Kind = lots.Held
		r.addFill(row, held)
		r.noteOpen(row, held.Symbol, held.Quantity)
		return
	}
	r.addOpen(row, held.Symbol, held.Direction(), held.Quantity.Abs())
}

// dateHoldings dates the open positions that the file lists by the last thing that happens in it, and puts the fills in order.
func (r *reading) dateHoldings() {
	var last time.Time
	note := func(at *time.Time) {
		if at != nil && at.After(last) {
			last = *at
		}
	}
	for i := range r.out.Trades {
		note(r.out.Trades[i].ExitAt)
	}
	for i := range r.out.Fills {
		note(&r.out.Fills[i].At)
		note(r.out.Fills[i].Since)
	}
	for i := range r.out.Fills {
		if fill := &r.out.Fills[i]; fill.Kind == lots.Held && fill.At.IsZero() {
			fill.At = last
		}
	}
	imports.SortFills(r.out.Fills)
}
