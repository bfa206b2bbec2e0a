package statement

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/infra/tabular"
)

// interactiveBrokers reads the trades of a Flex query, as XML or CSV, and of an activity statement as CSV.
type interactiveBrokers struct{}

func (interactiveBrokers) name() string { return "ibkr" }

type ibkrColumns struct {
	account, symbol, class, currency, id, level, kind, cancels, side, effect, codes int
	quantity, price, multiplier, proceeds, commission, commissionCurrency, tax      int
	realized                                                                        int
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
		realized: h.Column("fifoPnlRealized", "Realized P/L"), when: at(h.Column("dateTime")),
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

// ibkrSections ends each section at the next row of words, since a CSV's sections have nothing between them.
func ibkrSections(table *tabular.Table) []tabular.Section {
	if table.Kind == tabular.XML {
		return table.Sections(isIBKR)
	}
	var sections []tabular.Section
	within := false
	for _, row := range table.Rows {
		if row.IsWords() && len(row.Cells) > 2 || row.Cell(0) == "EOS" {
			header := tabular.NewHeader(row)
			if within = isIBKR(header); within {
				sections = append(sections, tabular.Section{Header: header, Table: table})
			}
		} else if within {
			last := &sections[len(sections)-1]
			last.Rows = append(last.Rows, row)
		}
	}
	return sections
}

// ibkrCancel undoes an earlier row.
type ibkrCancel struct {
	imports.Fill
	original string
}

func (f interactiveBrokers) read(r *reading) error {
	var cancels []ibkrCancel
	reshaped, delivered := f.reshapedSymbols(r), false
	for _, s := range ibkrSections(r.table) {
		c := ibkrColumnsOf(s.Header)
		level := "order"
		if slices.ContainsFunc(s.Rows, func(row tabular.Row) bool { return oneOf(row.Cell(c.level), "execution", "trade") }) {
			level = "execution"
		}
		if c.commission == none {
			r.warn("The file has no commissions, so the P&L is before them. Add that field to the Flex query.")
		}
		spelled := spelling{numbers: []int{c.quantity, c.price, c.multiplier, c.proceeds, c.commission, c.tax, c.realized}, dates: []int{c.when.date}}
		err := r.each(s, spelled, func(row *row) {
			switch {
			case !oneOf(row.Cell(c.level), level, "trade", ""), oneOf(row.Cell(1), "subtotal", "total"):
				row.skip("it sums up or repeats other rows")
			case oneOf(row.Cell(c.class), "cash", "forex"):
				row.skip("it converts one currency to another")
			case reshaped[row.Cell(c.symbol)]:
				row.skip("a split, merger or other corporate action changed %s, so its fills cannot be paired", row.Cell(c.symbol))
			}
			if !row.ok() {
				return
			}
			codes := strings.Split(row.Cell(c.codes), ";")
			fill := c.readFill(r, row, codes)
			delivered = delivered || slices.Contains(codes, "A") || slices.Contains(codes, "Ex")
			if row.ok() && (row.Cell(c.kind) == "TradeCancel" || strings.Contains(row.Cell(c.side), "(Ca.)") || c.kind == none && c.side == none && slices.Contains(codes, "Ca")) {
				fill.Symbol = normalSymbol(row, fill.Symbol)
				cancels = append(cancels, ibkrCancel{fill, row.Cell(c.cancels)})
				row.skip("it cancels a trade")
			}
			r.addFill(row, fill)
		})
		if err != nil {
			return err
		}
	}
	f.cancel(r, cancels)
	f.describeAccounts(r)
	if delivered {
		// The broker moves an exercised option's premium to the shares, so its P&L for each cannot be compared.
		for i := range r.out.Fills {
			r.out.Fills[i].Realized = nil
		}
	}
	return nil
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
	// Proceeds may be rounded to the cent, so small ones show little.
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
	case oneOf(class, "bond", "bill", "bonds"):
		return cmp.Or(stated, &one).Shift(-2)
	case stated != nil:
		return *stated
	case fill.Price.IsZero(), oneOf(class, "stk", "stocks", "fund", "crypto"):
		// At a price of nothing, as at expiry, the multiplier has no effect.
		return one
	}
	return r.multiplier(fill.Symbol, class != "" && r.contracts.of(fill.Symbol).multiplier.Equal(one))
}

// near reports whether an amount is within a hundredth of another.
func near(amount, other decimal.Decimal) bool {
	return amount.Sub(other).Abs().LessThanOrEqual(other.Abs().Shift(-2))
}
