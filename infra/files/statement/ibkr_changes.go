package statement

import (
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// ibkrCancel undoes an earlier row.
type ibkrCancel struct {
	imports.Fill
	original string
}

func (s *ibkrStatement) cancel() {
	r, cancels := s.reading, s.cancels
	if len(cancels) == 0 {
		return
	}
	type identity struct{ ref, symbol, quantity, price string }
	pending := map[identity]int{}
	for _, c := range cancels {
		pending[identity{c.original, c.Symbol, c.Quantity.Neg().String(), c.Price.String()}]++
	}
	left := len(cancels)
	r.out.Fills = slices.DeleteFunc(r.out.Fills, func(fill imports.Fill) bool {
		for _, ref := range []string{fill.Ref, ""} {
			if id := (identity{ref, fill.Symbol, fill.Quantity.String(), fill.Price.String()}); pending[id] > 0 {
				pending[id]--
				left--
				r.out.Skipped = append(r.out.Skipped, imports.Skipped{Line: fill.Line, Reason: "the broker cancelled it"})
				return true
			}
		}
		return false
	})
	if left > 0 {
		r.warn("The file cancels %d trades that it does not list. If an earlier import has them, void it and import one file that covers both.", left)
	}
}

func (s *ibkrStatement) describeAccounts() {
	r := s.reading
	fills := r.out.Fills
	// An activity statement names its account once, at the top.
	namesPaper := func(row tabular.Row) bool {
		return row.Cell(0) == "Account Information" && row.Cell(2) == "Account" && strings.HasPrefix(row.Cell(3), "DU")
	}
	if slices.ContainsFunc(fills, func(fill imports.Fill) bool { return fill.Account != fills[0].Account }) {
		r.warn("The file has several accounts. Each is paired on its own, and all go into the one book.")
	} else if len(fills) > 0 && strings.HasPrefix(fills[0].Account, "DU") || slices.ContainsFunc(r.table.Rows, namesPaper) {
		r.out.Provenance = ledger.Paper
	}
}
