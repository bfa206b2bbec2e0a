package statement

import (
	"cmp"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// ibkrHolding names what is paired together.
type ibkrHolding struct {
	account, symbol string
	// sells is true for the fills that close a long.
	sells bool
}

func closedBy(fill *imports.Fill) ibkrHolding {
	return ibkrHolding{fill.Account, fill.Symbol, fill.Quantity.IsNegative()}
}

// heldFor returns an earlier holding for the fill to close. It has the fill's own price until its cost is known.
func heldFor(closing *imports.Fill, size decimal.Decimal) imports.Fill {
	return imports.Fill{
		Kind: lots.Held, Line: closing.Line, Account: closing.Account, Symbol: closing.Symbol, Currency: closing.Currency,
		Quantity: closing.Direction().Opposite().Signed(size), Price: closing.Price, Multiplier: closing.Multiplier,
	}
}

// readClosedLot notes a lot that the trade above it closed. Its cost includes the commission.
func (s *ibkrStatement) readClosedLot(c ibkrColumns, row *row) {
	if len(s.out.Fills) == 0 {
		return
	}
	closing := &s.out.Fills[len(s.out.Fills)-1]
	since, err := row.dates.Read(row.Row, c.opened, none)
	size, basis := row.extra(c.quantity), row.extra(c.basis)
	if err != nil || size == nil || size.IsZero() || basis == nil || closing.Symbol != normalSymbol(row, row.Cell(c.symbol)) {
		return
	}
	lot := heldFor(closing, size.Abs())
	lot.Since, lot.Price = &since, imports.Share(basis.Abs(), one, size.Abs().Mul(lot.Multiplier))
	s.closedLots = append(s.closedLots, lot)
}

// addEarlierHoldings adds what was bought before the file and sold within it, at the cost that the broker gives.
func (s *ibkrStatement) addEarlierHoldings() {
	if len(s.out.Fills) == 0 {
		return
	}
	start := s.out.Fills[0].At
	// A lot may have a date and no time, so one of the first day is taken to be in the file.
	firstDay := start.In(s.zoneUsed().Location).Format(time.DateOnly)
	listed := slices.DeleteFunc(s.closedLots, func(lot imports.Fill) bool {
		return s.rebased[lot.Symbol] || lot.Since.In(s.zoneUsed().Location).Format(time.DateOnly) >= firstDay
	})
	hold := func(holdings []imports.Fill) {
		for i := range holdings {
			holdings[i].At = start.Add(-time.Second)
		}
		s.out.Fills = slices.Insert(s.out.Fills, 0, holdings...)
	}
	hold(listed)
	if unlisted := s.unlistedHoldings(); len(unlisted) > 0 {
		hold(unlisted)
		s.costByResult(len(unlisted))
		s.warn("Some positions were opened before the file starts. Their cost is the broker's, and their entry is dated at the file's start.")
	}
}

// unlistedHoldings has one for each fill that closes more than the file opened. The broker sells the oldest lots first.
func (s *ibkrStatement) unlistedHoldings() (holdings []imports.Fill) {
	lacking := map[ibkrHolding]decimal.Decimal{}
	for _, rest := range lots.Pair(s.out.Fills).Unmatched {
		if rest.Kind == lots.Execution && rest.Effect == imports.Closes && rest.Realized != nil && !rest.Realized.IsZero() && !s.rebased[rest.Symbol] {
			lacking[closedBy(&rest)] = lacking[closedBy(&rest)].Add(rest.Quantity.Abs())
		}
	}
	for i := range s.out.Fills {
		fill := &s.out.Fills[i]
		if left := lacking[closedBy(fill)]; left.IsPositive() && fill.Effect == imports.Closes && fill.Realized != nil {
			size := decimal.Min(left, fill.Quantity.Abs())
			holdings, lacking[closedBy(fill)] = append(holdings, heldFor(fill, size)), left.Sub(size)
		}
	}
	return holdings
}

// costByResult prices the first count fills, which are earlier holdings, so that the sale of each has the
// result that the broker states.
func (s *ibkrStatement) costByResult(count int) {
	excess := map[int]decimal.Decimal{}
	for _, trade := range lots.Pair(s.out.Fills).Closes {
		if trade.By.Realized != nil {
			excess[trade.By.Line] = trade.PnL().Sub(*trade.By.Realized)
		}
	}
	for i := range count {
		held := &s.out.Fills[i]
		held.Price = held.Price.Add(imports.Share(excess[held.Line], one, held.Quantity.Mul(held.Multiplier)))
	}
}

func isIBKRTransfers(h tabular.Header) bool {
	return h.Has("symbol", "date", "direction") && h.Column("quantity", "qty") != none && h.Column("transferPrice", "Xfer Price") != none
}

// readTransfers takes out what was sent to another account. What came in gets its cost from the result of its sale.
func (s *ibkrStatement) readTransfers() error {
	for _, section := range ibkrSections(s.reading, "Transfer", isIBKRTransfers) {
		c := ibkrColumnsOf(section.Header)
		size, when, way := section.Column("quantity", "qty"), at(section.Column("dateTime", "date")), section.Column("direction")
		err := s.each(section, spelling{numbers: []int{size}, dates: []int{when.date}}, func(row *row) {
			if row.passed = !oneOf(row.Cell(way), "out") || !isNegative(row.Cell(size)); !row.passed {
				s.addFill(row, imports.Fill{
					Kind: lots.Withdrawal, Account: row.Cell(c.account), Symbol: row.Cell(c.symbol), Currency: row.Cell(c.currency), At: row.time(when), Quantity: row.size(size),
				})
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func isIBKROpen(h tabular.Header) bool {
	return h.Has("symbol") && h.Column("costBasisPrice", "Cost Price") != none && h.Column("position", "quantity") != none
}

// readOpen adds the open positions that the file lists. They open only what its fills do not explain.
func (s *ibkrStatement) readOpen() error {
	namesAccounts := len(s.out.Fills) > 0 && s.out.Fills[0].Account != ""
	for _, section := range ibkrSections(s.reading, "OpenPosition", isIBKROpen) {
		c := ibkrColumnsOf(section.Header)
		if len(s.out.Fills) == 0 || namesAccounts != (c.account != none) {
			// The positions could not be dated, or told from those that the fills opened.
			continue
		}
		size, cost, mark := section.Column("position", "quantity"), section.Column("costBasisPrice", "Cost Price"), section.Column("markPrice", "Close Price")
		multiplier := section.Column("multiplier", "Mult")
		err := s.each(section, spelling{numbers: []int{size, cost, mark, multiplier}}, func(row *row) {
			if row.passed = !oneOf(row.Cell(c.level), "summary", "") || row.blank(c.symbol) || row.blank(cost); row.passed {
				return
			}
			held := imports.Fill{
				Kind: lots.Held, Account: row.Cell(c.account), Symbol: row.Cell(c.symbol), Currency: row.Cell(c.currency),
				Quantity: row.number(size), Price: row.number(cost), Mark: row.extra(mark), Multiplier: *cmp.Or(row.extra(multiplier), &one),
			}
			if isIBKRBond(row.Cell(c.class)) {
				held.Multiplier = held.Multiplier.Shift(-2)
			}
			s.addFill(row, held)
		})
		if err != nil {
			return err
		}
	}
	s.dateHoldings()
	return nil
}

// isIBKRBond reports whether an asset class is priced in percent of its face value.
func isIBKRBond(class string) bool { return oneOf(class, "bond", "bill", "bonds", "treasurybills") }
