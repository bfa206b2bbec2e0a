package statement

import (
	"cmp"
	"regexp"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/infra/tabular"
)

func isTOSCash(h tabular.Header) bool {
	return h.Has("type", "description", "amount") && h.Column("commissions & fees", "misc fees") != none && h.Column("date", "exec date") != none
}

// tosCash gathers the cash sections' rows.
type tosCash struct {
	*reading
	charges []tosCharge
}

// readTOSCash gives the orders' fills their fees, and closes the options that expired.
func readTOSCash(r *reading, orders []*tosOrder) error {
	cash := tosCash{reading: r}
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
			c.expire(row, row.time(when), row.Cell(description))
		default:
			row.skip("it is a cash entry of the type %s, not a trade", tabular.Quote(row.Cell(kind)))
		}
	})
}

// These match "REMOVAL OF OPTION DUE TO EXPIRATION -1 SPY 100 (Weeklys) 2 MAY 25 580 PUT", and the "-1.0 .SPY250502P580" of a later spelling.
var (
	tosExpiry      = regexp.MustCompile(`(?i)expiration ([-+]?\d{1,9}) (\S+) 100 (?:\(\w+\) )?(\d\d? [A-Z]{3} \d\d) (?:\[\w+\] )?(\d{1,9}(?:\.\d{1,4})?) (CALL|PUT)`)
	tosCodedExpiry = regexp.MustCompile(`(?i)expiration.* ([-+]?\d{1,9})(?:\.0)? \.([A-Z]+)(\d{6})([CP])(\d{1,9}(?:\.\d{1,4})?)$`)
)

// expire closes at 0 an option that ran out, which the trade history leaves open.
func (c *tosCash) expire(row *row, when time.Time, description string) {
	var quantity, symbol string
	if m := tosExpiry.FindStringSubmatch(description); m != nil {
		quantity, symbol = m[1], optionName(m[2], m[3], decimal.RequireFromString(m[4]).String(), m[5])
	} else if m := tosCodedExpiry.FindStringSubmatch(description); m != nil {
		right := cmp.Or(map[string]string{"C": "CALL"}[m[4]], "PUT")
		quantity, symbol = m[1], optionName(m[2], "20"+m[3], decimal.RequireFromString(m[5]).String(), right)
	} else {
		row.skip("it is an assignment, exercise or transfer, which is not read")
		c.warn("Assignments, exercises and transfers are not read, so what they closed is still counted as open.")
		return
	}
	c.addFill(row, imports.Fill{Symbol: symbol, At: when, Quantity: decimal.RequireFromString(quantity), Multiplier: hundred, Effect: imports.Closes})
}
