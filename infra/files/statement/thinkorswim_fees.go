package statement

import (
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
)

// tosCharge is a cash section's row for a trade. It shares no id with the trade history.
type tosCharge struct {
	line         int
	when         time.Time
	words        []string
	price        string
	fees, amount decimal.Decimal
	// orders has the order that it belongs to, or several if they cannot be told apart.
	orders []*tosOrder
}

// describe reads a description such as "BOT +1 /NQM22:XCME @140.50".
func (c *tosCharge) describe(line int, when time.Time, description string) {
	c.line, c.when = line, when
	c.words = strings.FieldsFunc(description, func(r rune) bool { return r == ' ' || r == ':' })
	if at := slices.IndexFunc(c.words, func(word string) bool { return word[0] == '@' }); at >= 0 {
		if number, stated := statedNumber(c.words[at][1:]); stated {
			c.price = number.String()
		}
	}
}

func (c *tosCharge) take(order *tosOrder) { order.charged, c.orders = true, append(c.orders, order) }

// matchByTime allows for the second or two by which the sections' clocks differ.
func (c *tosCharge) matchByTime(bySecond map[int64][]*tosOrder, samePrice bool) {
	for _, drift := range []int64{0, -1, 1, -2, 2} {
		if len(c.orders) > 0 {
			return
		}
		for _, order := range bySecond[c.when.Unix()+drift] {
			if slices.Contains(c.words, order.underlying) && (!samePrice || order.price == c.price) {
				c.take(order)
			}
		}
	}
}

// matchCharges goes by time and price together, then by price alone within a day, and last by time alone.
func matchCharges(orders []*tosOrder, charges []tosCharge) {
	const day = 24 * time.Hour
	slices.SortStableFunc(orders, func(a, b *tosOrder) int { return a.when.Compare(b.when) })
	bySecond := map[int64][]*tosOrder{}
	for _, order := range orders {
		bySecond[order.when.Unix()] = append(bySecond[order.when.Unix()], order)
	}
	for i := range charges {
		charges[i].matchByTime(bySecond, true)
	}
	byPrice := map[[2]string][]*tosOrder{}
	for _, order := range orders {
		if key := [2]string{order.underlying, order.price}; !order.charged && order.price != "" {
			byPrice[key] = append(byPrice[key], order)
		}
	}
	for i := range charges {
		charge := &charges[i]
		for _, word := range charge.words {
			key := [2]string{word, charge.price}
			for len(charge.orders) == 0 && len(byPrice[key]) > 0 && byPrice[key][0].when.Before(charge.when.Add(day)) {
				if oldest := byPrice[key][0]; oldest.when.After(charge.when.Add(-day)) {
					charge.take(oldest)
				}
				byPrice[key] = byPrice[key][1:]
			}
		}
		charge.matchByTime(bySecond, false)
	}
}

// chargeOrders shares each charge's fees among its fills by size, and checks the cash against their prices.
func chargeOrders(r *reading, orders []*tosOrder, charges []tosCharge) {
	matchCharges(orders, charges)
	var fees, shared, cash, worth decimal.Decimal
	for _, charge := range charges {
		var fills []*imports.Fill
		var size decimal.Decimal
		for _, order := range charge.orders {
			for i := order.from; i < order.to; i++ {
				fills, size = append(fills, &r.out.Fills[i]), size.Add(r.out.Fills[i].Quantity.Abs())
			}
		}
		fees = fees.Add(charge.fees)
		for _, fill := range fills {
			share := imports.Share(charge.fees, fill.Quantity.Abs(), size)
			fill.Fee, shared = fill.Fee.Add(share), shared.Add(share)
			charge.fees, size = charge.fees.Sub(share), size.Sub(fill.Quantity.Abs())
		}
		if len(fills) == 0 {
			r.unreadable = append(r.unreadable, imports.Skipped{Line: charge.line, Reason: "it is a trade in a cash section that the trade history does not have"})
		} else if charge.orders[0].paidInCash {
			cash = cash.Add(charge.amount)
		}
	}
	all, uncharged := 0, 0
	for _, order := range orders {
		for _, fill := range r.out.Fills[order.from:order.to] {
			if all++; !order.charged {
				uncharged++
			} else if order.paidInCash {
				worth = worth.Sub(fill.Quantity.Mul(fill.Price).Mul(fill.Multiplier))
			}
		}
	}
	if len(charges) > 0 {
		r.check("the fees of its trades", fees, shared, decimal.Zero)
		r.check("the cash paid and received for shares and options", cash, worth, imports.Rounding(len(charges)))
	}
	if uncharged > 0 {
		// The totals then cover only some of the fills, so they can show a fault but not that there is none.
		r.out.Checks = slices.DeleteFunc(r.out.Checks, imports.Check.Agrees)
		r.warn("The file has no fees for %d of its %d fills, so their P&L is before fees. Export the statement a day after the last trade to have them all.", uncharged, all)
	}
}
