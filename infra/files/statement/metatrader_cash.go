package statement

import (
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// mtCash is where a section has its deposits and withdrawals, which are the rows of the type "balance".
type mtCash struct{ id, when, kind, amount int }

func (c mtCash) read(r *reading, section tabular.Section, spelled spelling) error {
	isCash := func(row tabular.Row) bool { return oneOf(row.Cell(c.kind), "balance") }
	if !slices.ContainsFunc(section.Rows, isCash) {
		return nil
	}
	return r.each(section, spelled, func(row *row) {
		if row.passed = !isCash(row.Row); row.passed {
			return
		}
		movement := imports.Movement{Ref: r.ref(row.Cell(c.id)), At: row.time(at(c.when)), Amount: row.number(c.amount)}
		if row.passed = row.ok(); row.passed && !movement.Amount.IsZero() {
			r.out.Cash = append(r.out.Cash, movement)
		}
	})
}

// readMTBalance works out the opening balance from the summary's closing one. booked is profit that the report
// counts but that is in none of the trades.
func readMTBalance(r *reading, booked decimal.Decimal) {
	closing, stated := statedNumber(labelled(r.table.Rows, "balance"))
	if !stated {
		return
	}
	opening := closing.Sub(r.netPnL()).Sub(booked)
	for _, movement := range r.out.Cash {
		opening = opening.Sub(movement.Amount)
	}
	r.out.Balance = &imports.Balance{Opening: opening, Closing: closing}
}

// readMT4Cash must run after the trades are read. leftOut is the P&L of the closed rows that were skipped.
func readMT4Cash(r *reading, leftOut decimal.Decimal) error {
	for _, s := range mtSections(r.table) {
		if p := mt4Positions(s); mt4Closed(s) {
			if err := (mtCash{p.id, p.entryAt, p.kind, p.pnl}).read(r, s.Section, p.spelling()); err != nil {
				return err
			}
		}
	}
	readMTBalance(r, leftOut)
	return nil
}

// readCash must run after the trades are read. It prefers the deals' running balance to the summary's, which is
// that of the day on which the report was made, whatever its period.
func (d mt5Deals) readCash(r *reading) error {
	balance := d.column(-2, "balance")
	spelled := spelling{numbers: append([]int{d.size, d.price, d.pnl, balance}, d.costs...), dates: []int{d.when}}
	if err := (mtCash{d.id, d.when, d.kind, d.pnl}).read(r, d.Section, spelled); err != nil {
		return err
	}
	if balance == none {
		readMTBalance(r, decimal.Zero)
		return nil
	}
	var first, last time.Time
	var found imports.Balance
	return r.each(d.Section, spelled, func(row *row) {
		// Credit is lent, and leaves the balance as it was.
		if tabular.IsDate(row.Cell(d.when)) && !oneOf(row.Cell(d.kind), "credit") {
			when, after, change := row.time(at(d.when)), row.number(balance), row.sum(d.pnl).Add(row.sum(d.costs...))
			if row.ok() && (first.IsZero() || when.Before(first)) {
				first, found.Opening = when, after.Sub(change)
			}
			if row.ok() && !when.Before(last) {
				last, found.Closing, r.out.Balance = when, after, &found
			}
		}
		row.passed = true
	})
}
