package statement

import (
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// noteExercise notes a row of an exercise or assignment: a delivery, or the removal of the option. A removal has a
// price of 0, even if the option was settled in cash.
func (s *ibkrStatement) noteExercise(c ibkrColumns, row *row, fill *imports.Fill) {
	cash, basis := row.sum(c.proceeds), row.extra(c.basis)
	if !fill.Price.IsZero() {
		s.deliveries[fill.At.Format(time.DateOnly)], s.incomparable = true, true
		if fill.Effect == imports.Closes && basis != nil && !cash.IsZero() {
			// The broker's result has the option's premium in it, which here is a trade of its own.
			fill.Realized = new(cash.Add(*basis).Sub(fill.Fee))
		} else {
			s.rebased[fill.Symbol] = true
		}
		return
	}
	if s.rebased[fill.Symbol] = true; cash.IsZero() && basis != nil && fill.Realized != nil && !fill.Realized.IsZero() {
		cash = fill.Realized.Sub(*basis).Add(fill.Fee).Round(2)
	}
	s.exercises[row.Line] = cash
}

// settleInCash prices the options that were exercised or assigned for cash, as those on an index are.
func (s *ibkrStatement) settleInCash() error {
	listed, err := s.cashSettlements()
	if err != nil {
		return err
	}
	sizes := map[[2]string]decimal.Decimal{}
	for i := range s.out.Fills {
		fill := &s.out.Fills[i]
		if _, is := s.exercises[fill.Line]; is {
			id := [2]string{fill.Account, fill.Symbol}
			sizes[id] = sizes[id].Add(fill.Quantity)
		}
	}
	for i := range s.out.Fills {
		fill := &s.out.Fills[i]
		cash, is := s.exercises[fill.Line]
		if !is {
			continue
		}
		size := fill.Quantity
		if id := [2]string{fill.Account, fill.Symbol}; !listed[id].IsZero() && !sizes[id].IsZero() {
			cash, size = listed[id], sizes[id]
		}
		switch {
		case !cash.IsZero():
			s.settleAt(fill.Line, fill.Symbol, imports.Share(cash.Neg(), one, size.Mul(fill.Multiplier)))
		case !s.deliveries[fill.At.Format(time.DateOnly)]:
			s.failFill(fill, noDelivery)
		}
	}
	return nil
}

// cashSettlements sums the rows of that type among the exercises, by account and symbol.
func (s *ibkrStatement) cashSettlements() (map[[2]string]decimal.Decimal, error) {
	sums := map[[2]string]decimal.Decimal{}
	isList := func(h tabular.Header) bool { return h.Has("transactionType", "symbol", "proceeds", "date") }
	for _, section := range ibkrSections(s.reading, "OptionEAE", isList) {
		c := ibkrColumnsOf(section.Header)
		err := s.each(section, spelling{numbers: []int{c.proceeds}}, func(row *row) {
			if row.passed = !oneOf(row.Cell(c.kind), "cashsettlement"); !row.passed {
				id := [2]string{row.Cell(c.account), normalSymbol(row, row.Cell(c.symbol))}
				sums[id] = sums[id].Add(row.number(c.proceeds))
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return sums, nil
}
