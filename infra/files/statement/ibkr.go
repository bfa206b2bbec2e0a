package statement

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// interactiveBrokers reads the trades of a Flex query, as XML or CSV, and of an activity statement as CSV.
type interactiveBrokers struct{}

func (interactiveBrokers) name() string { return "ibkr" }

type ibkrColumns struct {
	account, symbol, class, currency, id, level, kind, cancels, side, effect, codes int
	quantity, price, multiplier, proceeds, commission, commissionCurrency, tax      int
	realized, basis, opened                                                         int
	when                                                                            moment
}

func ibkrColumnsOf(h tabular.Header) ibkrColumns {
	c := ibkrColumns{
		account: h.Column("accountId", "ClientAccountID", "account"), symbol: h.Column("symbol", "description"),
		class: h.Column("assetCategory", "AssetClass"), currency: h.Column("currency", "CurrencyPrimary"),
		id: h.Column("tradeID"), level: h.Column("levelOfDetail", "DataDiscriminator"), kind: h.Column("transactionType"),
		cancels: h.Column("origTradeID"), side: h.Column("buySell"), effect: h.Column("openCloseIndicator"), codes: h.Column("code", "notes", "Notes/Codes"),
		quantity: h.Column("quantity"), price: h.Column("tradePrice", "T. Price", "price"), multiplier: h.Column("multiplier"),
		proceeds: h.Column("proceeds", "Notional Value"), commission: h.Column("ibCommission", "commission", "Comm/Fee"),
		commissionCurrency: h.Column("ibCommissionCurrency", "commissionCurrency"), tax: h.Column("taxes", "tax"),
		realized: h.Column("fifoPnlRealized", "Realized P/L"), basis: h.Column("cost", "CostBasis", "Basis"),
		opened: h.Column("openDateTime", "dateTime"), when: at(h.Column("dateTime")),
	}
	if c.when.date == none {
		c.when = moment{h.Column("tradeDate"), h.Column("tradeTime")}
	}
	return c
}

func isIBKR(h tabular.Header) bool {
	if h.Column("ibCommission", "ClientAccountID", "CurrencyPrimary", "DataDiscriminator", "assetCategory", "conid") == none {
		return false
	}
	if h.Column("totalCommission", "brokerExecutionCharge") != none {
		// Commission Details repeats the trades.
		return false
	}
	c := ibkrColumnsOf(h)
	// Transfers and option exercises have a quantity and a price too.
	return !slices.Contains([]int{c.symbol, c.quantity, c.price, c.when.date}, none) && (c.side != none || c.commission != none || h.Has("tradePrice"))
}

func (interactiveBrokers) recognises(_ *reading, table *tabular.Table) bool {
	// Orders, lots and summaries have the same attributes as the trades that they repeat.
	if table.Kind == tabular.XML && table.Name != "Trade" && table.Name != "TradeConfirm" {
		return false
	}
	return len(table.Sections(isIBKR)) > 0
}

// ibkrSections finds one list of a statement, whose element in XML has that name. In a CSV,
// each section ends at the next row of words, since there is no blank line between them.
func ibkrSections(r *reading, element string, wanted func(tabular.Header) bool) []tabular.Section {
	if r.table.Kind == tabular.XML {
		if table := r.sibling(element); table != nil {
			return table.Sections(wanted)
		}
		return nil
	}
	var sections []tabular.Section
	within := false
	for _, row := range r.table.Rows {
		if within && len(sections[len(sections)-1].Rows) == 0 && row.IsWords() && isUnits(tabular.NewHeader(row)) {
			continue
		}
		if row.IsWords() && len(row.Cells) > 2 || row.Cell(0) == "EOS" {
			header := tabular.NewHeader(row)
			if within = wanted(header); within {
				sections = append(sections, tabular.Section{Header: header, Table: r.table})
			}
		} else if within {
			last := &sections[len(sections)-1]
			last.Rows = append(last.Rows, row)
		}
	}
	return sections
}

// ibkrStatement is what has been read so far, beyond the fills.
type ibkrStatement struct {
	*reading
	cancels []ibkrCancel
	// seen has the trades of earlier sections, by account and id.
	seen map[[2]string]bool
	// closedLots are those that the file lists under its closing trades.
	closedLots []imports.Fill
	// exercises has the lines that remove an exercised or assigned option, each with the cash that its own amounts show.
	exercises map[int]decimal.Decimal
	// deliveries has the days on which an exercise delivered something.
	deliveries map[string]bool
	// rebased has the symbols whose cost the broker changed in an exercise or a corporate action.
	rebased map[string]bool
	// incomparable means that the broker moved a cost from one symbol to another, so its P&L for each differs from the cash.
	incomparable bool
}

func (interactiveBrokers) read(r *reading) error {
	s := &ibkrStatement{
		reading: r, seen: map[[2]string]bool{}, exercises: map[int]decimal.Decimal{}, deliveries: map[string]bool{}, rebased: map[string]bool{},
	}
	for _, section := range ibkrSections(r, r.table.Name, isIBKR) {
		if err := s.readTrades(section); err != nil {
			return err
		}
	}
	s.cancel()
	s.describeAccounts()
	// What follows adds entries out of the file's order.
	r.putInOrder()
	if err := cmp.Or(s.settleInCash(), s.readTransfers(), s.readActions()); err != nil {
		return err
	}
	s.addEarlierHoldings()
	if s.incomparable {
		for i := range r.out.Fills {
			r.out.Fills[i].Realized = nil
		}
	}
	return s.readOpen()
}

func (s *ibkrStatement) readTrades(section tabular.Section) error {
	c := ibkrColumnsOf(section.Header)
	level := "order"
	if slices.ContainsFunc(section.Rows, func(row tabular.Row) bool { return oneOf(row.Cell(c.level), "execution", "trade") }) {
		level = "execution"
	}
	if c.commission == none {
		s.warn("The file has no commissions, so the P&L is before them. Add that field to the Flex query.")
	}
	first := len(s.out.Fills)
	spelled := spelling{numbers: []int{c.quantity, c.price, c.multiplier, c.proceeds, c.commission, c.tax, c.realized, c.basis}, dates: []int{c.when.date, c.opened}}
	err := s.each(section, spelled, func(row *row) {
		switch {
		case oneOf(row.Cell(c.level), "closedlot"):
			s.readClosedLot(c, row)
			row.skip("it repeats the purchase of what was sold")
		case !oneOf(row.Cell(c.level), level, "trade", ""), oneOf(row.Cell(1), "subtotal", "total"), isTotals(row):
			row.skip("it sums up or repeats other rows")
		case !row.blank(c.id) && s.seen[[2]string{row.Cell(c.account), row.Cell(c.id)}]:
			row.skip("it repeats a trade of an earlier section")
		case oneOf(row.Cell(c.class), "cash", "forex"):
			row.skip("it converts one currency to another")
		case row.ok():
			s.readTrade(c, row)
		}
	})
	for _, fill := range s.out.Fills[first:] {
		s.seen[[2]string{fill.Account, fill.Ref}] = true
	}
	return err
}

func (s *ibkrStatement) readTrade(c ibkrColumns, row *row) {
	codes := strings.Split(row.Cell(c.codes), ";")
	fill := c.readFill(s.reading, row, codes)
	fill.Symbol = normalSymbol(row, fill.Symbol)
	if row.ok() && (row.Cell(c.kind) == "TradeCancel" || strings.Contains(row.Cell(c.side), "(Ca.)") || c.kind == none && c.side == none && slices.Contains(codes, "Ca")) {
		s.cancels = append(s.cancels, ibkrCancel{fill, row.Cell(c.cancels)})
		row.skip("it cancels a trade")
	}
	if s.addFill(row, fill); row.ok() && (slices.Contains(codes, "A") || slices.Contains(codes, "Ex")) {
		s.noteExercise(c, row, &s.out.Fills[len(s.out.Fills)-1])
	}
}

func (c ibkrColumns) readFill(r *reading, row *row, codes []string) imports.Fill {
	fill := imports.Fill{
		Ref: r.ref(row.Cell(c.id)), Account: row.Cell(c.account), Symbol: row.Cell(c.symbol), Currency: row.Cell(c.currency),
		At: row.time(c.when), Quantity: row.number(c.quantity), Price: row.number(c.price), Realized: row.extra(c.realized),
	}
	if row.Cell(c.side) == "SELL" {
		fill.Quantity = fill.Quantity.Abs().Neg()
	}
	fill.Fee = row.sum(c.commission).Neg()
	if paidIn := row.Cell(c.commissionCurrency); paidIn != "" && fill.Currency != "" && paidIn != fill.Currency {
		fill.Fee = r.feeFrom(paidIn, fill.Fee)
	}
	fill.Fee = fill.Fee.Sub(row.sum(c.tax))

	codes = append(strings.Split(row.Cell(c.effect), ";"), codes...)
	switch opens, closes := slices.Contains(codes, "O"), slices.Contains(codes, "C") || slices.Contains(codes, "Ep"); {
	case opens && closes:
		fill.Effect = imports.Reverses
	case opens:
		fill.Effect = imports.Opens
	case closes:
		fill.Effect = imports.Closes
	}
	if row.ok() {
		fill.Multiplier = c.multiplierOf(r, row, fill)
	}
	return fill
}

// multiplierOf trusts the proceeds over the multiplier, which is 1 for a bond that is priced in percent.
func (c ibkrColumns) multiplierOf(r *reading, row *row, fill imports.Fill) decimal.Decimal {
	const digits = 4
	stated, class := row.optional(c.multiplier), row.Cell(c.class)
	quoted := fill.Quantity.Mul(fill.Price).Abs()
	// Proceeds may be rounded to the cent, so small ones cannot show the multiplier.
	if proceeds := row.extra(c.proceeds); proceeds != nil && proceeds.Abs().GreaterThanOrEqual(one) && !quoted.IsZero() {
		implied := proceeds.Abs().Div(quoted)
		for _, likely := range []decimal.Decimal{*cmp.Or(stated, &one), hundred} {
			if near(implied, likely) {
				return likely
			}
		}
		return implied.Round(digits - int32(implied.NumDigits()) - implied.Exponent())
	}
	switch {
	case isIBKRBond(class):
		return cmp.Or(stated, &one).Shift(-2)
	case stated != nil:
		return *stated
	case oneOf(class, "stk", "stocks", "fund", "crypto"):
		return one
	case fill.Price.IsZero():
		// At a price of nothing, as at expiry, the multiplier has no effect on the money.
		if known := instrument.Of(fill.Symbol); known.Known() {
			return known.Multiplier
		}
		return one
	}
	return r.multiplier(fill.Symbol, class != "" && r.instrument(fill.Symbol).Multiplier.Equal(one))
}

// near reports whether amount is within 1% of other.
func near(amount, other decimal.Decimal) bool {
	return amount.Sub(other).Abs().LessThanOrEqual(other.Abs().Shift(-2))
}
