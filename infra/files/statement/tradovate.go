package statement

import (
	"cmp"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// tradovate reads the Performance and Position History reports. Each row of either is a
// buy paired with a sell, under the same fill ids, so the two overlap harmlessly.
type tradovate struct{}

func (tradovate) name() string { return "tradovate" }

func isTradovate(h tabular.Header) bool {
	return h.Has("buy price", "sell price", "bought timestamp", "sold timestamp") &&
		h.Column("pnl", "p/l") != none && h.Column("paired qty", "qty") != none
}

func (tradovate) recognises(_ *reading, table *tabular.Table) bool {
	return len(table.Sections(isTradovate)) > 0
}

func (tradovate) read(r *reading) error {
	r.currency = "USD"
	r.warn("Tradovate's report has no fees, so the P&L is before them.")
	for _, s := range r.table.Sections(isTradovate) {
		r.out.Provenance = provenanceOf(futuresAccounts, s.Rows, s.Column("account"))
		symbol, currency := s.Column("contract", "symbol"), s.Column("currency")
		size, pnl := s.Column("paired qty", "qty"), s.Column("pnl", "p/l")
		buyPrice, boughtAt, buyID := s.Column("buy price"), s.Column("bought timestamp"), s.Column("buy fill id")
		sellPrice, soldAt, sellID := s.Column("sell price"), s.Column("sold timestamp"), s.Column("sell fill id")

		spelled := spelling{numbers: []int{size, pnl, buyPrice, sellPrice}, dates: []int{boughtAt, soldAt}, usual: imports.MonthFirst}
		err := r.each(s, spelled, func(row *row) {
			trade := imports.Trade{Currency: row.Cell(currency), Facts: ledger.Facts{
				Symbol: row.Cell(symbol), Direction: ledger.Long, LotSize: new(row.size(size)), PnL: row.number(pnl),
				EntryPrice: row.number(buyPrice), EntryAt: new(row.time(at(boughtAt))),
				ExitPrice: row.number(sellPrice), ExitAt: new(row.time(at(soldAt))),
			}}
			bought, sold := r.ref(row.Cell(buyID)), r.ref(row.Cell(sellID))
			if bought != "" && sold != "" {
				trade.Ref = bought + "/" + sold
			}
			// Within one second, the lower fill id came first.
			if cmp.Or(trade.ExitAt.Compare(*trade.EntryAt), len(sold)-len(bought), cmp.Compare(sold, bought)) < 0 {
				turnShort(&trade)
			}
			r.addTrade(row, trade)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// turnShort corrects a short trade that was read with its buy as the entry.
func turnShort(trade *imports.Trade) {
	trade.Direction = ledger.Short
	trade.EntryPrice, trade.ExitPrice = trade.ExitPrice, trade.EntryPrice
	trade.EntryAt, trade.ExitAt = trade.ExitAt, trade.EntryAt
}
