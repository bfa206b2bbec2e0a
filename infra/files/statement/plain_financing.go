package statement

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// This file reads financing that is booked to the whole account, as OANDA's is each night.

// accountFinancing is the subject of the one question about the financing that no single position explains.
const accountFinancing = "financing with no symbol"

// isFinancing tells the cost of holding positions from the funding of an account, which is a deposit.
func (p *plainRows) isFinancing(row *row, kind imports.RowKind) bool {
	return kind == imports.RowFunding && p.hasMoney(row) &&
		(hasFigure(row.Cell(p.column(imports.RoleSwap))) || strings.Contains(tabular.Fold(p.kindWord), "financing"))
}

func (p *plainRows) askOfFinancing(line int) {
	if p.answeredKind(accountFinancing) != imports.RowIgnored {
		text := fmt.Sprintf("Some financing names no symbol, first on line %d, and the file does not show which position it is for. "+
			"Fill in the symbol, or leave that financing out of the P&L.", line)
		p.ask(askRows(accountFinancing, text, imports.RowIgnored))
	}
}

// readFinancing adds an entry whose symbol placeFinancing will find.
func (f *plainFills) readFinancing(row *row, entry imports.Fill) {
	paidIn := f.moneyAt(row, f.column(imports.RoleSwap), "")
	entry.Kind, entry.Symbol, entry.Currency = lots.Funding, unknownSymbol, paidIn.code
	for _, column := range []int{f.column(imports.RoleSwap), f.pnl, f.column(imports.RoleValue)} {
		if entry.Fee.IsZero() {
			entry.Fee = row.sum(column).Neg()
		}
	}
	if entry.Fee.IsZero() {
		entry.Fee = f.costs(row, &entry, paidIn)
	}
	if f.addEntry(row, entry); row.ok() {
		f.financing.add(row.Line)
	}
}

// placeFinancing charges each entry from readFinancing to the only position that was open at its time. first is the index
// of the table's first fill. The symbol is set after the key is made, since an overlapping file may show other positions.
func (f *plainFills) placeFinancing(first int) {
	if len(f.financing) == 0 {
		return
	}
	fills := slices.Clone(f.out.Fills[first:])
	slices.SortStableFunc(fills, func(a, b imports.Fill) int { return a.At.Compare(b.At) })
	itemised := map[int64]bool{}
	for i := range fills {
		if fills[i].Kind == lots.Funding && !f.financing.has(fills[i].Line) {
			itemised[fills[i].At.Unix()] = true
		}
	}
	var leftOut lineSet
	leaveOut := func(line int, reason string) {
		leftOut.add(line)
		f.out.Skipped = append(f.out.Skipped, imports.Skipped{Line: line, Reason: reason})
	}
	held, open := map[holdingOf]decimal.Decimal{}, map[holdingOf]*imports.Fill{}
	for i := range fills {
		fill := &fills[i]
		if !f.financing.has(fill.Line) {
			key := holdingOf{fill.Account, fill.Symbol}
			if held[key], open[key] = held[key].Add(fill.Quantity), fill; held[key].IsZero() {
				delete(open, key)
			}
			continue
		}
		var only *imports.Fill
		if len(open) == 1 {
			for _, latest := range open {
				only = latest
			}
		}
		switch {
		case itemised[fill.At.Unix()]:
			leaveOut(fill.Line, "it sums up financing that has a row for each position")
		case only != nil && only.Account == fill.Account && f.sameMoney(fill.Currency, only.Currency):
			f.afterKeys[fill.Line] = func(e *imports.Fill) { e.Symbol, e.Currency = only.Symbol, cmp.Or(only.Currency, e.Currency) }
		default:
			f.askOfFinancing(fill.Line)
			leaveOut(fill.Line, "it is financing that no single position explains")
		}
	}
	kept := slices.DeleteFunc(f.out.Fills[first:], func(fill imports.Fill) bool { return leftOut.has(fill.Line) })
	f.out.Fills = f.out.Fills[:first+len(kept)]
}
