package statement

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// binance reads the trade history of spot and of futures.
type binance struct{}

func (binance) name() string { return "binance" }

type binanceColumns struct {
	when, pair, side, price, size, total, fee int
	feeAsset, quote, realized, held           int
}

// binanceColumnsOf finds the columns by their headings. Failing that, it recognises the spot
// layout by the assets attached to its numbers, as in 0.0012BTC.
func binanceColumnsOf(s tabular.Section) (binanceColumns, bool) {
	c := binanceColumns{
		when: s.Column("date", "time", "时间", "時間"), pair: s.Column("pair", "market", "symbol", "交易对", "合约"),
		side: s.Column("side", "type", "方向", "类型"), price: s.Column("price", "价格"), fee: s.Column("fee", "手续费"),
		size: s.Column("executed", "quantity", "amount", "数量", "成交量"), total: s.Column("total", "amount", "成交额"),
		feeAsset: s.Column("fee coin", "fee asset", "手续费结算币种"), quote: s.Column("quote asset", "计价资产"),
		realized: s.Column("realized profit", "已实现盈亏"), held: s.Column("position side"),
	}
	if !slices.Contains([]int{c.when, c.pair, c.side, c.price, c.size, c.fee}, none) &&
		(s.Has("executed") || s.Column("fee coin", "手续费结算币种") != none || c.realized != none) {
		// Other brokers use these headings too, for symbols that are not pairs.
		return c, len(s.Rows) == 0 || slices.ContainsFunc(firstRows(s), func(cells tabular.Row) bool {
			base, _ := c.assets(&row{Row: cells})
			return base != ""
		})
	}
	// The spot layout has seven columns, which later exports put after the order's number.
	first := len(s.Cells) - 7
	c = binanceColumns{
		when: first, pair: first + 1, side: first + 2, price: first + 3, size: first + 4, total: first + 5, fee: first + 6,
		feeAsset: none, quote: none, realized: none, held: none,
	}
	return c, (first == 0 || first == 1) && slices.ContainsFunc(firstRows(s), func(row tabular.Row) bool {
		base, quote := trailingAsset(row.Cell(c.size)), trailingAsset(row.Cell(c.total))
		return base != "" && quote != "" && row.Cell(c.pair) == base+quote
	})
}

func binanceSections(table *tabular.Table) []tabular.Section {
	return slices.DeleteFunc(table.Sections(func(h tabular.Header) bool { return len(h.Filled()) >= 6 && !isUnits(h) }), func(s tabular.Section) bool {
		_, found := binanceColumnsOf(s)
		return !found
	})
}

func (binance) recognises(_ *reading, table *tabular.Table) bool {
	return len(binanceSections(table)) > 0
}

// binanceZone matches the (UTC+8) or (UTC--6) in the name of a download whose heading has no zone.
var binanceZone = regexp.MustCompile(`\(UTC(?:\+(\d\d?)|-(-\d\d?))\)`)

func (binance) read(r *reading) error {
	r.newestFirst = true
	if match := binanceZone.FindStringSubmatch(r.table.Member + r.Filename); match != nil {
		hours, _ := strconv.Atoi(match[1] + match[2])
		r.zone = time.FixedZone(fmt.Sprintf("UTC%+d", hours), hours*3600)
	}
	r.resultBasis = imports.Gross
	for _, s := range binanceSections(r.table) {
		c, _ := binanceColumnsOf(s)
		spelled := spelling{numbers: []int{c.price, c.size, c.fee, c.realized}, dates: []int{c.when}, usual: imports.YearFirst}
		first := len(r.out.Fills)
		err := r.each(s, spelled, func(row *row) {
			fill, profit := c.readFill(r, row)
			if r.addFill(row, fill); row.ok() && c.realized != none {
				r.stateResult(row, profit)
			}
		})
		if err != nil {
			return err
		}
		if c.realized != none {
			signBinanceFees(r, r.out.Fills[first:])
		}
	}
	if len(r.results) > 0 {
		r.warn("Binance's trade history has no funding payments, so the P&L leaves them out.")
	}
	return nil
}

// largestRebate is just over the 0.015% of a fill's value that Binance has paid its largest makers. Its ordinary fees start at 0.018%.
var largestRebate = decimal.New(16, -5)

// negativeFees is the subject of the question about fees whose sign the file leaves open.
const negativeFees = "negative fees"

// signBinanceFees makes the costs of futures positive. A minus marks a maker's rebate in some files and a cost in others.
// A fee that is too large for a rebate is a cost, and shows how the file writes the small ones.
func signBinanceFees(r *reading, fills []imports.Fill) {
	var small []*imports.Fill
	var costsHaveMinus, costsHavePlus bool
	for i := range fills {
		fill := &fills[i]
		fee, value := fill.Fee.Abs(), fill.Quantity.Abs().Mul(fill.Multiplier)
		if fill.Inverse {
			fee = fee.Mul(fill.Price)
		} else {
			value = value.Mul(fill.Price)
		}
		if fee.LessThanOrEqual(value.Mul(largestRebate)) {
			small = append(small, fill)
			continue
		}
		costsHaveMinus, costsHavePlus = costsHaveMinus || fill.Fee.IsNegative(), costsHavePlus || fill.Fee.IsPositive()
		fill.Fee = fill.Fee.Abs()
	}
	turn := costsHaveMinus && !costsHavePlus
	if costsHaveMinus == costsHavePlus && slices.ContainsFunc(small, func(fill *imports.Fill) bool { return fill.Fee.IsNegative() }) {
		kind := r.answeredKind(negativeFees)
		if turn = kind == imports.RowFee; !turn && kind != imports.RowCash {
			r.ask(imports.Question{
				Parameter: imports.AskRows, Subject: negativeFees,
				Text:    "Some fees are negative, and small enough to be a maker's rebates. Give rows as negative fees=fee if they were paid, or negative fees=cash if they were received.",
				Choices: []imports.Choice{{Value: string(imports.RowFee), Label: "Fees that were paid"}, {Value: string(imports.RowCash), Label: "Rebates that were received"}},
			})
		}
	}
	for _, fill := range small {
		// In a file that writes costs both ways, a positive fee is no sign of a rebate.
		if turn && (!costsHavePlus || fill.Fee.IsNegative()) {
			fill.Fee = fill.Fee.Neg()
		}
	}
}

func (c binanceColumns) readFill(r *reading, row *row) (fill imports.Fill, profit decimal.Decimal) {
	base, quote := c.assets(row)
	direction := row.side(c.side).direction
	size, _ := assetAmount(row, c.size, base)
	fill = imports.Fill{
		Account: "spot", Symbol: base + quote, Currency: quote, At: row.time(at(c.when)),
		Quantity: direction.Signed(size.Abs()), Price: row.number(c.price), Multiplier: one,
	}
	settled := quote
	if contract := binanceContract.FindStringSubmatch(strings.ToUpper(row.Cell(c.pair))); contract != nil && c.realized != none {
		fill.Symbol += "_" + cmp.Or(contract[3], "PERP")
		if fill.Inverse = quote == "USD"; fill.Inverse {
			settled = base
			c.sizeInverse(r, row, &fill, base)
		}
	}
	if !row.blank(c.fee) && row.ok() {
		fee, asset := assetAmount(row, c.fee, base, quote)
		switch asset = cmp.Or(asset, strings.ToUpper(row.Cell(c.feeAsset)), settled); {
		case asset == fill.Currency:
			fill.Fee = fee
		case asset == base && c.realized == none:
			// The fee comes out of the coins, so fewer are held.
			fill.Fee, fill.Quantity = fee.Mul(fill.Price), fill.Quantity.Sub(fee)
		case asset == base:
			fill.Fee = fee.Mul(fill.Price)
		default:
			fill.Fee = r.feeFrom(asset, fee)
		}
	}
	if c.realized == none {
		// On spot, only what is held can be sold.
		if fill.Effect = imports.Opens; direction == ledger.Short {
			fill.Effect = imports.Closes
		}
		return fill, profit
	}

	fill.Account = "futures"
	if !row.blank(c.realized) {
		profit, _ = assetAmount(row, c.realized, settled)
	}
	switch held, hedged := sideOf(row.Cell(c.held)); {
	case hedged && held.direction == direction:
		fill.Effect = imports.Opens
	case hedged:
		fill.Effect = imports.Closes
	}
	return fill, profit
}

// binanceContract matches COIN-M futures and those with a delivery date: BTCUSD_PERP, BTCUSD CM Perpetual, BTCUSDT_260327.
var binanceContract = regexp.MustCompile(`^([A-Z0-9]+?)(USDT?)(?:_(\d{6})|_PERP| CM PERPETUAL)$`)

// sizeInverse gives a COIN-M contract its face value in dollars. Its result is in the coin, as its fees and its stated profit are.
func (c binanceColumns) sizeInverse(r *reading, row *row, fill *imports.Fill, coin string) {
	fill.Currency, fill.PairRate, fill.Multiplier = coin, true, decimal.NewFromInt(10)
	if coin == "BTC" {
		fill.Multiplier = hundred
	}
	if c.total == c.size || row.blank(c.total) {
		return
	}
	if coins, _ := assetAmount(row, c.total, coin); !near(coins.Mul(fill.Price), fill.Quantity.Abs().Mul(fill.Multiplier)) {
		fill.Multiplier = r.multiplier(fill.Symbol, true)
	}
}

// binanceQuotes are tried in order at the end of a pair, so each comes before any that it ends with.
var binanceQuotes = strings.Fields("FDUSD BUSD TUSD USDT USDC USDP USD1 USD BTC ETH BNB AEUR EURI EUR GBP TRY BRL AUD JPY RUB UAH PLN RON ZAR ARS MXN NGN BIDR IDRT DAI")

func (c binanceColumns) assets(row *row) (base, quote string) {
	pair := strings.TrimSuffix(strings.ToUpper(row.Cell(c.pair)), " PERPETUAL")
	if contract := binanceContract.FindStringSubmatch(strings.ToUpper(row.Cell(c.pair))); contract != nil && c.realized != none {
		return contract[1], contract[2]
	}
	if base, quote, parted := strings.Cut(pair, "/"); parted {
		return base, quote
	}
	for _, quote := range append([]string{strings.ToUpper(row.Cell(c.quote)), trailingAsset(row.Cell(c.total))}, binanceQuotes...) {
		if base, ends := strings.CutSuffix(pair, quote); ends && quote != "" && base != "" && (c.realized == none || quote != "USD") {
			return base, quote
		}
	}
	row.failAt(c.pair, tabular.Quote(pair)+" does not end with a known quote asset")
	return "", ""
}

// trailingAsset is what follows the number in 0.0012BTC.
func trailingAsset(cell string) string {
	return strings.ToUpper(strings.TrimLeft(cell, "0123456789.,-+ "))
}

// assetAmount reads a number with an asset attached. It tries the likely assets first, because a name
// such as 1INCH starts with a digit and would be read as part of the number.
func assetAmount(row *row, column int, likely ...string) (decimal.Decimal, string) {
	cell := strings.ToUpper(row.Cell(column))
	if number, err := tabular.ParseNumber(cell, row.numbers.Mark(column)); err == nil && number.Unit == "" {
		return number.Value, ""
	}
	asset := trailingAsset(cell)
	for _, known := range likely {
		if strings.HasSuffix(cell, known) && len(known) > len(asset) {
			asset = known
		}
	}
	number, err := tabular.ParseNumber(strings.TrimSpace(strings.TrimSuffix(cell, asset)), row.numbers.Mark(column))
	if err != nil {
		row.failAt(column, tabular.Quote(row.Cell(column))+" is not an amount")
	}
	return number.Value, op.Truncate(asset, maxTag)
}
