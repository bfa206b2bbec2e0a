package statement

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

func isTOSCash(h tabular.Header) bool {
	return h.Has("type", "description", "amount") && h.Column("commissions & fees", "misc fees") != none && h.Column("date", "exec date") != none
}

// tosCash gathers the cash sections' rows.
type tosCash struct {
	*reading
	charges []tosCharge
	// traded has the shares that the trade history already lists.
	traded map[tosShares]bool
}

// tosShares is a quantity of a symbol at a price, on a day.
type tosShares struct{ symbol, quantity, price, day string }

func sharesOf(fill *imports.Fill) tosShares {
	return tosShares{fill.Symbol, fill.Quantity.String(), fill.Price.String(), fill.At.Format(time.DateOnly)}
}

// readTOSCash gives the orders' fills their fees, and reads the expiries, assignments and deliveries that the trade history lacks.
func readTOSCash(r *reading, orders []*tosOrder) error {
	cash := tosCash{reading: r, traded: map[tosShares]bool{}}
	for i := range r.out.Fills {
		cash.traded[sharesOf(&r.out.Fills[i])] = true
	}
	for _, s := range r.table.Sections(isTOSCash) {
		if err := cash.readSection(s); err != nil {
			return err
		}
	}
	chargeOrders(r, orders, cash.charges)
	return nil
}

func (c *tosCash) readSection(s tabular.Section) error {
	when := moment{s.Column("exec date", "date"), s.Column("exec time", "time")}
	kind, description := s.Column("type"), s.Column("description")
	misc, commission, amount := s.Column("misc fees"), s.Column("commissions & fees"), s.Column("amount")
	var sum decimal.Decimal
	spelled := spelling{numbers: []int{misc, commission, amount}, dates: []int{when.date}, usual: imports.MonthFirst}
	return c.each(s, spelled, func(row *row) {
		if row.Cell(description) == "TOTAL" {
			if total := row.sum(misc, commission, amount); row.ok() {
				c.check("the TOTAL of its cash section", total, sum, decimal.Zero)
			}
			return
		}
		if row.passed = row.Cell(kind) == ""; row.passed {
			return
		}
		charge := tosCharge{fees: row.sum(misc, commission).Neg(), amount: row.sum(amount)}
		sum = sum.Add(charge.amount).Sub(charge.fees)
		switch row.Cell(kind) {
		case "TRD":
			if charge.describe(row.Line, row.time(when), row.Cell(description)); row.ok() {
				c.charges = append(c.charges, charge)
			}
		case "RAD", "EXP":
			c.readDelivery(row, imports.Fill{At: row.time(when), Fee: charge.fees}, row.Cell(description), charge.amount)
		default:
			row.skip("it is a cash entry of the type %s, not a trade", tabular.Quote(row.Cell(kind)))
		}
	})
}

var (
	// These match "REMOVAL OF OPTION DUE TO EXPIRATION -1 SPY 100 (Weeklys) 2 MAY 25 580 PUT", and the "-1.0 .SPY250502P580" of a later spelling.
	tosRemoval      = regexp.MustCompile(`(?i)(expiration|assignment|exercise) ([-+]?\d{1,9})(?:\.0)? (\S+) 100 (?:\(\w+\) )?(\d\d? [A-Z]{3} \d\d) (?:\[\w+\] )?(\d{1,9}(?:\.\d{1,4})?) (CALL|PUT)`)
	tosCodedRemoval = regexp.MustCompile(`(?i)(expiration|assignment|exercise).* ([-+]?\d{1,9})(?:\.0)? \.([A-Z]+)(\d{6})([CP])(\d{1,9}(?:\.\d{1,4})?)$`)
	// tosDelivery matches the shares of an assignment: "BOT 100.0 ABC UPON ABC INC".
	tosDelivery = regexp.MustCompile(`^(BOT|SOLD) [-+]?([1-9]\d{0,8}(?:\.\d{1,6})?) ([A-Z][A-Z./]*) UPON `)
	// tosMoved matches shares that came or went with no trade: "STOCK SPLIT 30.0 ABC".
	tosMoved = regexp.MustCompile(`^(.+) ([-+]?\d{1,9}\.\d{1,6}) (\S+)$`)

	// tosIndexes gives the symbol that the trade history has for an index's weekly options.
	tosIndexes = map[string]string{"SPXW": "SPX", "NDXP": "NDX", "RUTW": "RUT", "VIXW": "VIX"}
)

// tosRemoved reads the description of an option that ended. Its quantity is that of the trade that would have closed it.
func tosRemoved(description string) (reason, symbol string, quantity decimal.Decimal) {
	if m := tosRemoval.FindStringSubmatch(description); m != nil {
		return m[1], optionName(m[3], m[4], decimal.RequireFromString(m[5]).String(), m[6]), decimal.RequireFromString(m[2])
	}
	if m := tosCodedRemoval.FindStringSubmatch(description); m != nil {
		right := cmp.Or(map[string]string{"C": "CALL"}[m[5]], "PUT")
		return m[1], optionName(cmp.Or(tosIndexes[m[3]], m[3]), "20"+m[4], decimal.RequireFromString(m[6]).String(), right), decimal.RequireFromString(m[2])
	}
	return "", "", quantity
}

// readDelivery reads a row that moves options or shares with no order. The fill has its time and fees.
func (c *tosCash) readDelivery(row *row, fill imports.Fill, description string, amount decimal.Decimal) {
	reason, option, quantity := tosRemoved(description)
	delivery, moved := tosDelivery.FindStringSubmatch(description), tosMoved.FindStringSubmatch(description)
	switch {
	case !quantity.IsZero():
		fill.Symbol, fill.Quantity, fill.Multiplier, fill.Effect = option, quantity, hundred, imports.Closes
		fill.Kind = map[string]lots.Kind{"assignment": lots.Assignment, "exercise": lots.Exercise}[tabular.Fold(reason)]
		if !amount.IsZero() {
			c.settleAt(row.Line, normalSymbol(row, option), imports.Share(amount, one, quantity.Mul(hundred)).Abs())
		}
		c.addFill(row, fill)
	case delivery != nil && !amount.IsZero():
		size := decimal.RequireFromString(delivery[2])
		fill.Symbol, fill.Multiplier, fill.Price = delivery[3], one, imports.Share(amount.Abs(), one, size)
		if fill.Quantity = size; delivery[1] == "SOLD" {
			fill.Quantity = size.Neg()
		}
		if c.traded[sharesOf(&fill)] {
			row.skip("it repeats a row of the trade history")
		}
		c.addFill(row, fill)
	case moved != nil:
		fill.Symbol = moved[3]
		c.readMoved(row, fill, moved[1], decimal.RequireFromString(moved[2]))
	case strings.Contains(description, " UPON "), usualKind(tabular.Fold(description)).EndsOption():
		row.fail("it ends an option or delivers shares, in words that are not understood: %s", tabular.Quote(description))
	default:
		row.skip("it is a cash entry, not a trade")
	}
}

// readMoved reads shares that came or went with no trade, for the reason that the words give.
func (c *tosCash) readMoved(row *row, entry imports.Fill, words string, change decimal.Decimal) {
	switch kind := cmp.Or(c.answeredKind(words), usualKind(tabular.Fold(words))); {
	case kind == imports.RowIgnored, strings.HasPrefix(words, "CASH ALTERNATIVES"):
		row.skip("it moves cash, or was to be left out")
	case kind == imports.RowSplit, kind == imports.RowRename, kind == imports.RowTransfer:
		c.addLeg(row, entry, leg{kind: kind, word: words, change: change})
	default:
		c.askKind(words, row.Line, imports.RowSplit, imports.RowRename, imports.RowTransfer, imports.RowIgnored)
	}
}
