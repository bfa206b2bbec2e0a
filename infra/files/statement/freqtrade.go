package statement

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// freqtrade reads a backtest's result, and a running bot's database. The profit of both is net.
type freqtrade struct{}

// freqtradePlaces is where freqtrade rounds its amounts.
const freqtradePlaces = 8

func (freqtrade) name() string { return "freqtrade" }

func isFreqtrade(h tabular.Header) bool {
	return h.Has("pair", "open_rate", "close_rate", "open_date", "close_date") && h.Column("close_profit_abs", "profit_abs") != none
}

func (freqtrade) recognises(_ *reading, table *tabular.Table) bool {
	return len(table.Sections(isFreqtrade)) > 0
}

func (f freqtrade) read(r *reading) error {
	r.zone = time.UTC
	for _, s := range r.table.Sections(isFreqtrade) {
		if !s.Has("close_profit_abs") {
			r.out.Provenance = ledger.Backtest
		} else if f.isDryRun(r) {
			r.out.Provenance = ledger.Paper
		}
		if err := f.readTrades(r, s); err != nil {
			return err
		}
	}
	r.dateHoldings()
	if path, nested := strings.CutSuffix(r.table.Name, ".trades"); nested {
		r.strategy = strings.TrimPrefix(path, "strategy.")
		f.readSummary(r, r.sibling(path))
	}
	return nil
}

func (freqtrade) readTrades(r *reading, s tabular.Section) error {
	pair, short, open, size := s.Column("pair"), s.Column("is_short"), s.Column("is_open"), s.Column("amount")
	entryAt, entryPrice, exitAt, exitPrice := s.Column("open_date"), s.Column("open_rate"), s.Column("close_date"), s.Column("close_rate")
	pnl, entryRate, exitRate, funding := s.Column("close_profit_abs", "profit_abs"), s.Column("fee_open"), s.Column("fee_close"), s.Column("funding_fees")
	entryTag, exitReason := s.Column("enter_tag", "buy_tag"), s.Column("exit_reason", "sell_reason")
	strategy, currency := s.Column("strategy"), s.Column("stake_currency")
	stop, lowest, highest := s.Column("initial_stop_loss_abs", "initial_stop_loss"), s.Column("min_rate"), s.Column("max_rate")
	id, lastStop := s.Column("id", "trade_id"), s.Column("stop_loss_abs", "stop_loss")
	r.strategyIn = func(trade *imports.Trade) string { return trade.MarketContext }

	spelled := spelling{numbers: []int{size, entryPrice, exitPrice, pnl, entryRate, exitRate, funding, stop, lastStop, lowest, highest}, dates: []int{entryAt, exitAt}}
	return r.each(s, spelled, func(row *row) {
		direction := ledger.Long
		if oneOf(row.Cell(short), "true", "1") {
			direction = ledger.Short
		}
		// A pair is BTC/USDT, or BTC/USDT:USDT with what it settles in.
		stake := row.Cell(pair)[strings.LastIndexAny(row.Cell(pair), "/:")+1:]
		if stake == row.Cell(pair) {
			stake = ""
		}
		if oneOf(row.Cell(open), "true", "1") {
			r.addHeld(row, imports.Fill{
				Ref: row.Cell(id), Symbol: row.Cell(pair), Currency: cmp.Or(row.Cell(currency), stake), Quantity: direction.Signed(row.sum(size)), Multiplier: one,
				Price: row.number(entryPrice), Since: new(row.time(at(entryAt))), Stop: stopIn(row, lastStop), Strategy: row.Cell(strategy), Note: row.Cell(entryTag),
			})
			return
		}
		trade := imports.Trade{Currency: cmp.Or(row.Cell(currency), stake), Facts: ledger.Facts{
			Symbol: row.Cell(pair), Direction: direction, Strategy: row.Cell(strategy), LotSize: row.optional(size), PnL: row.number(pnl),
			EntryPrice: row.number(entryPrice), EntryAt: new(row.time(at(entryAt))),
			ExitPrice: row.number(exitPrice), ExitAt: new(row.time(at(exitAt))),
			MarketContext: row.Cell(entryTag), Tags: tags(row.Cell(exitReason)),
		}}
		if trade.LotSize != nil && entryRate != none {
			perUnit := trade.EntryPrice.Mul(row.sum(entryRate)).Add(trade.ExitPrice.Mul(row.sum(exitRate)))
			trade.Fees = new(perUnit.Mul(*trade.LotSize).Sub(row.sum(funding)).Round(freqtradePlaces))
		}
		trade.MaxAdverseExcursion = adverseExcursion(&trade, row.extra(lowest), row.extra(highest))
		if isWhole(&trade) {
			followStop(&trade, stopIn(row, stop))
		}
		r.addTrade(row, trade)
	})
}

// isWhole reports whether a trade's size and prices explain its profit. They do not if it was closed in parts,
// because freqtrade then gives the whole profit beside the last part.
func isWhole(trade *imports.Trade) bool {
	if trade.LotSize == nil || trade.Fees == nil {
		return false
	}
	gross := trade.Direction.Signed(trade.ExitPrice.Sub(trade.EntryPrice)).Mul(*trade.LotSize)
	// A ten-thousandth of the stake allows for rounding, and for a fee that was paid in the coin.
	return gross.Sub(*trade.Fees).Sub(trade.PnL).Abs().LessThanOrEqual(trade.LotSize.Mul(trade.EntryPrice).Shift(-4))
}

func (freqtrade) isDryRun(r *reading) bool {
	orders := r.sibling("orders")
	if orders == nil {
		return false
	}
	id := tabular.NewHeader(orders.Rows[0]).Column("order_id")
	return slices.ContainsFunc(orders.Rows, func(order tabular.Row) bool { return strings.HasPrefix(order.Cell(id), "dry_run") })
}

func (freqtrade) readSummary(r *reading, summary *tabular.Table) {
	if summary == nil || len(summary.Rows) < 2 {
		return
	}
	header, values := tabular.NewHeader(summary.Rows[0]), summary.Rows[1]
	if total, stated := statedNumber(values.Cell(header.Column("profit_total_abs"))); stated {
		r.check("the total profit", total, r.netPnL(), decimal.New(int64(len(r.out.Trades)+1), -freqtradePlaces))
	}
	if count, stated := statedNumber(values.Cell(header.Column("total_trades"))); stated {
		r.checkTradeCount(count)
	}
}
