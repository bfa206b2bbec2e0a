package statement

import (
	"cmp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// quantConnectTrades reads a backtest's list of trades, or the closed trades of its JSON results, whose P&L is before its fees.
type quantConnectTrades struct{}

func (quantConnectTrades) name() string { return "quantconnect_trades" }

func (f quantConnectTrades) sections(r *reading, table *tabular.Table) []tabular.Section {
	return table.Sections(func(h tabular.Header) bool {
		// Require a heading that is QuantConnect's own. A journal could have the first seven, with a P&L that is after fees.
		return h.Has("entry time", "exit time", "direction", "entry price", "exit price", "quantity") &&
			(h.Has("p&l") && (h.Column("symbols", "iswin", "order ids") != none || r.Format == f.name()) || h.Has("profitLoss", "totalFees", "mae"))
	})
}

func (f quantConnectTrades) recognises(r *reading, table *tabular.Table) bool {
	return len(f.sections(r, table)) > 0
}

func (f quantConnectTrades) read(r *reading) error {
	r.out.Provenance, r.zone = ledger.Backtest, time.UTC
	for _, s := range f.sections(r, r.table) {
		symbol, direction, size := s.Column("symbols", "symbol"), s.Column("direction"), s.Column("quantity")
		entryAt, entryPrice, exitAt, exitPrice := s.Column("entry time"), s.Column("entry price"), s.Column("exit time"), s.Column("exit price")
		gross, fees, adverse := s.Column("p&l", "profitLoss"), s.Column("fees", "total fees"), s.Column("mae")
		if fees == none {
			r.warn("The file has no Fees column, so the P&L is before fees.")
		}
		spelled := spelling{numbers: []int{size, entryPrice, exitPrice, gross, fees, adverse}, dates: []int{entryAt, exitAt}}
		err := r.each(s, spelled, func(row *row) {
			trade := imports.Trade{Facts: ledger.Facts{
				Symbol: quantConnectSymbol(row.Cell(symbol)), LotSize: new(row.size(size)),
				EntryPrice: row.number(entryPrice), EntryAt: new(row.time(at(entryAt))),
				ExitPrice: row.number(exitPrice), ExitAt: new(row.time(at(exitAt))),
				PnL: row.number(gross), MaxAdverseExcursion: row.extra(adverse),
			}}
			// The API gives the direction as a number.
			if trade.Direction = map[string]ledger.Direction{"0": ledger.Long, "1": ledger.Short}[strings.TrimSuffix(row.Cell(direction), ".0")]; trade.Direction == "" {
				trade.Direction = row.side(direction).direction
			}
			if fees != none {
				trade.Fees = new(row.sum(fees).Abs())
				trade.PnL = trade.PnL.Sub(*trade.Fees)
			}
			r.addTrade(row, trade)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// quantConnectSymbol finds the ticker in the JSON results' symbol, which is an object or a list of them.
func quantConnectSymbol(cell string) string {
	if !strings.HasPrefix(cell, "{") && !strings.HasPrefix(cell, "[") {
		return cell
	}
	symbol := gjson.Parse(cell)
	if symbol.IsArray() {
		symbol = symbol.Get("0")
	}
	return tabular.Clean(cmp.Or(symbol.Get("value").Str, symbol.Get("Value").Str, symbol.Str))
}
