package statement

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// thinkorswim reads an account statement. Its trade history has the fills, and its cash sections their fees.
type thinkorswim struct{}

func (thinkorswim) name() string { return "thinkorswim" }

func isTOSHistory(h tabular.Header) bool {
	return h.Has("exec time", "side", "qty", "pos effect", "symbol", "price")
}

func (thinkorswim) recognises(_ *reading, table *tabular.Table) bool {
	return len(table.Sections(isTOSHistory)) > 0
}

// tosOrder is one execution of an order: a fill, or one for each leg of a spread.
type tosOrder struct {
	// underlying and price are as the cash sections describe them.
	underlying, price string
	// from and to bound its fills in the statement.
	from, to int
	when     time.Time
	// paidInCash is false for futures and currencies, which are held on margin.
	paidInCash, charged bool
}

func (f thinkorswim) read(r *reading) error {
	r.currency, r.newestFirst = "USD", true
	if slices.ContainsFunc(r.table.Rows[:min(len(r.table.Rows), 3)], func(row tabular.Row) bool { return strings.Contains(row.Cell(0), "paperMoney") }) {
		r.out.Provenance = ledger.Paper
	}
	var orders []*tosOrder
	for _, s := range r.table.Sections(isTOSHistory) {
		more, err := f.readHistory(r, s)
		if err != nil {
			return err
		}
		orders = append(orders, more...)
	}
	return readTOSCash(r, orders)
}

type tosColumns struct{ when, side, size, effect, symbol, expiry, strike, kind, price, netPrice int }

func (thinkorswim) readHistory(r *reading, s tabular.Section) (orders []*tosOrder, err error) {
	c := tosColumns{
		when: s.Column("exec time"), side: s.Column("side"), size: s.Column("qty"), effect: s.Column("pos effect"), symbol: s.Column("symbol"),
		expiry: s.Column("exp"), strike: s.Column("strike"), kind: s.Column("type"), price: s.Column("price"), netPrice: s.Column("net price"),
	}
	r.contracts.countSymbols(s, c.symbol)
	var order *tosOrder
	var when time.Time
	spelled := spelling{numbers: []int{c.size, c.strike, c.price, c.netPrice}, dates: []int{c.when}, usual: imports.MonthFirst}
	err = r.each(s, spelled, func(row *row) {
		if len(row.Filled()) == 1 {
			row.passed = true
			return
		}
		underlying, _, _ := strings.Cut(row.Cell(c.symbol), " ")
		// The later legs of a spread have no time of their own.
		if !row.blank(c.when) || order == nil {
			if order, when = nil, row.time(at(c.when)); !row.ok() {
				return
			}
			order = &tosOrder{underlying: underlying, from: len(r.out.Fills), to: len(r.out.Fills), when: when, paidInCash: !oneOf(row.Cell(c.kind), "future", "forex")}
			if price := row.extra(c.netPrice); price != nil {
				order.price = price.String()
			}
			orders = append(orders, order)
		}
		fill := imports.Fill{
			Symbol: underlying, At: when, Quantity: row.side(c.side).direction.Signed(row.size(c.size)),
			Price: c.readPrice(r, row, underlying), Effect: effectOf(row.Cell(c.effect)),
		}
		c.describe(r, row, &fill)
		r.addFill(row, fill)
		order.to = len(r.out.Fills)
	})
	return orders, err
}

// tosFutureOption matches the 1/20 of "/NQM22 1/20 APR 22": one future, at 20 a point.
var tosFutureOption = regexp.MustCompile(` 1/([1-9]\d{0,9}) `)

// describe gives a fill its multiplier, and an option its full symbol.
func (c tosColumns) describe(r *reading, row *row, fill *imports.Fill) {
	kind, underlying := strings.ToUpper(row.Cell(c.kind)), fill.Symbol
	if kind != "CALL" && kind != "PUT" {
		fill.Multiplier = one
		if kind == "FOREX" {
			fill.Currency = r.instrument(underlying).Currency
		} else if strings.HasPrefix(underlying, "/") || kind == "FUTURE" {
			fill.Multiplier = r.multiplier(underlying, r.instrument(underlying).Root == "")
		}
		return
	}
	strike := row.number(c.strike).String()
	if !strings.HasPrefix(underlying, "/") {
		fill.Symbol, fill.Multiplier = optionName(underlying, row.Cell(c.expiry), strike, kind), hundred
		if given, is := r.Multipliers[underlying]; is {
			fill.Multiplier = given
		}
		return
	}
	// An option on a future has a series, such as /Q4CJ22, in place of its expiry.
	if fill.Symbol = optionName(underlying, row.Cell(c.expiry), strike, kind); strings.HasPrefix(row.Cell(c.expiry), "/") {
		fill.Symbol = row.Cell(c.expiry) + " " + strike + " " + kind
	}
	if match := tosFutureOption.FindStringSubmatch(row.Cell(c.symbol)); match != nil {
		fill.Multiplier = decimal.RequireFromString(match[1])
	} else {
		fill.Multiplier = r.multiplier(underlying, false)
	}
}

// optionName spells an option one way, however its expiry was written.
func optionName(underlying, expiry, strike, right string) string {
	expiry, _, _ = strings.Cut(expiry, " (")
	if day, certain := tabular.CertainDay(expiry); certain {
		expiry = day.Format(time.DateOnly)
	}
	return strings.Join([]string{underlying, expiry, strike, right}, " ")
}

var (
	// thirtySeconds matches a Treasury future's 110'165, which is 110 and 16.5 thirty-seconds.
	thirtySeconds = regexp.MustCompile(`^(\d{1,3})'([0-2]\d|3[01])([0-35-8]?)$`)
	treasuries    = []string{"ZB", "UB", "ZN", "TN", "ZF", "ZT"}
)

func (c tosColumns) readPrice(r *reading, row *row, underlying string) decimal.Decimal {
	match := thirtySeconds.FindStringSubmatch(row.Cell(c.price))
	if match == nil || !oneOf(row.Cell(c.kind), "future") || !slices.Contains(treasuries, r.instrument(underlying).Root) {
		return row.number(c.price)
	}
	// The last digit is the first of an eighth's decimals: 2 is .25 and 7 is .75.
	eighths := max(strings.Index("01235678", match[3]), 0)
	ticks := decimal.RequireFromString(match[2]).Add(decimal.New(int64(eighths)*125, -3))
	return decimal.RequireFromString(match[1]).Add(ticks.Mul(decimal.New(3125, -5)))
}
