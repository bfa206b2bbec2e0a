package statement

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// krakenLedger reads Kraken's Ledgers, in which a trade is a row for each asset that it moved.
type krakenLedger struct{}

func (krakenLedger) name() string { return "kraken_ledger" }

func isKrakenLedger(h tabular.Header) bool {
	return h.Has("refid", "time", "type", "asset", "amount", "fee")
}

func (krakenLedger) recognises(_ *reading, table *tabular.Table) bool {
	return len(table.Sections(isKrakenLedger)) > 0
}

// movement is one asset's part of a trade or a transfer. Its fee comes off its amount.
type movement struct {
	tabular.Row
	at          time.Time
	asset       string
	amount, fee decimal.Decimal
}

var (
	// krakenAsset takes the old class letter from XXBT and ZUSD, and the wallet from DOT.S and ETH2.S.
	krakenAsset = regexp.MustCompile(`^(?:X(XBT|ETH|ETC|LTC|MLN|REP|XDG|XLM|XMR|XRP|ZEC)|Z(USD|EUR|GBP|CAD|JPY|AUD)|(ETH)2|([^.]*))(?:\..*)?$`)
	// betweenWallets matches the subtype of a move into or out of staking, which leaves the coins in the account.
	betweenWallets = regexp.MustCompile(`staking|allocation|migration`)
)

func (krakenLedger) read(r *reading) error {
	r.zone = time.UTC
	var refs []string
	var transfers []movement
	trades := map[string][]movement{}
	for _, s := range r.table.Sections(isKrakenLedger) {
		id, ref, when, kind, subtype := s.Column("txid"), s.Column("refid"), s.Column("time"), s.Column("type"), s.Column("subtype")
		asset, amount, fee := s.Column("asset"), s.Column("amount"), s.Column("fee")
		err := r.each(s, spelling{numbers: []int{amount, fee}, dates: []int{when}}, func(row *row) {
			name := krakenAsset.ReplaceAllString(row.Cell(asset), "$1$2$3$4")
			m := movement{row.Row, row.time(at(when)), cmp.Or(map[string]string{"XBT": "BTC", "XDG": "DOGE"}[name], name), row.number(amount), row.sum(fee)}
			switch {
			case !row.ok():
				r.spoil(row, m.asset)
			case oneOf(row.Cell(kind), "margin", "margintrade", "rollover", "settled"):
				row.fail("it is of a margin position, whose fills are only in Kraken's Trades")
			case id != none && row.blank(id), m.amount.IsZero(), betweenWallets.MatchString(row.Cell(subtype)):
				// A deposit or a withdrawal is first listed as pending, with no id.
				skipAs(row, imports.RowIgnored)
			case oneOf(row.Cell(kind), "trade", "spend", "receive"):
				if trades[row.Cell(ref)] == nil {
					refs = append(refs, row.Cell(ref))
				}
				trades[row.Cell(ref)] = append(trades[row.Cell(ref)], m)
			default:
				transfers = append(transfers, m)
			}
		})
		if err != nil {
			return err
		}
	}
	// pairs has the symbol that each coin is held under: its pair in the book's currency, or else the first that was traded.
	pairs := map[string]string{}
	for _, ref := range refs {
		switch moved := byAsset(trades[ref]); {
		case len(moved) > 2:
			// Small balances were swept into one asset, and the file does not say what each brought.
			transfers = append(transfers, trades[ref]...)
		case len(moved) == 1 || moved[0].amount.Sign() == moved[1].amount.Sign():
			r.failFill(&imports.Fill{Line: moved[0].Line, Symbol: pairs[moved[0].asset]}, "it is one half of a trade, and the file lacks the other")
		case isMoney(moved[0].asset):
			r.out.Skipped = append(r.out.Skipped, imports.Skipped{Line: moved[0].Line, Reason: "it converts one currency into another"})
		default:
			coin, fill := moved[0].asset, exchangeOf(moved[0], moved[1])
			if fill.Ref = ref; pairs[coin] == "" || fill.Currency == r.BookCurrency {
				pairs[coin] = fill.Symbol
			}
			r.addRead(moved[0].Row, func(row *row) { r.addFill(row, fill) })
		}
	}
	for _, m := range transfers {
		r.addRead(m.Row, func(row *row) {
			if pairs[m.asset] == "" {
				row.skip("it moves %s, which the file does not trade", m.asset)
			}
			r.addLeg(row, imports.Fill{Symbol: pairs[m.asset], At: m.at}, leg{kind: imports.RowTransfer, change: m.amount.Sub(m.fee)})
		})
	}
	for coin, pair := range pairs {
		if r.spoiled[coin] {
			r.spoiled.Add(pair)
		}
	}
	return nil
}

// addRead runs add on a row that was read earlier, and records the row if add skips or fails it.
func (r *reading) addRead(cells tabular.Row, add func(*row)) {
	read := &row{Row: cells}
	add(read)
	r.account(read)
}

// byAsset sums a trade's rows for each asset. The one that prices are quoted in comes last.
func byAsset(rows []movement) (moved []movement) {
	for _, m := range rows {
		if i := slices.IndexFunc(moved, func(other movement) bool { return other.asset == m.asset }); i >= 0 {
			moved[i].amount, moved[i].fee = moved[i].amount.Add(m.amount), moved[i].fee.Add(m.fee)
		} else {
			moved = append(moved, m)
		}
	}
	rank := func(m movement) int {
		if isMoney(m.asset) {
			return 2
		}
		return slices.Index([]string{"ETH", "BTC"}, m.asset)
	}
	slices.SortStableFunc(moved, func(a, b movement) int { return cmp.Or(rank(a)-rank(b), strings.Compare(a.asset, b.asset)) })
	return moved
}

func isMoney(asset string) bool { return isCurrencyCell(asset) || instrument.SameMoney(asset, "USD") }

// exchangeOf is the fill whose quantity and cash are exactly what the two balances moved by.
func exchangeOf(coin, cash movement) imports.Fill {
	fill := imports.Fill{
		Symbol: coin.asset + "/" + cash.asset, Currency: cash.asset, At: coin.at, Effect: imports.Opens,
		Quantity: coin.amount.Sub(coin.fee), Price: imports.Share(cash.amount.Abs(), one, coin.amount.Abs()), Multiplier: one,
	}
	if fill.Fee = cash.fee.Sub(cash.amount).Sub(fill.Quantity.Mul(fill.Price)); fill.Quantity.IsNegative() {
		fill.Effect = imports.Closes
	}
	return fill
}
