package statement

import (
	"cmp"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
)

// readUnfinished reads a trade that has no exit yet. It becomes a holding only if the row has
// its entry's time and price, because a later file's closed trade ends a holding by those.
func (t *plainTrades) readUnfinished(row *row, trade imports.Trade) {
	size := *cmp.Or(trade.LotSize, &decimal.Zero)
	if t.buysThenSells {
		trade.Direction = cmp.Or(trade.Direction, ledger.Long)
	}
	if trade.Direction == "" || row.blank(t.entry.date) || row.blank(t.entryPrice) || t.buysThenSells && trade.Direction == ledger.Short {
		t.addOpen(row, trade.Symbol, trade.Direction, size)
		return
	}
	entry := row.amount(t.entryPrice)
	prices := t.pricedIn(t.moneyAt(row, t.entryPrice, entry.Unit), trade.Symbol)
	t.addHeld(row, imports.Fill{
		Ref: trade.Ref, Account: trade.Account, Symbol: trade.Symbol, Strategy: trade.Strategy, Currency: prices.code,
		Quantity: trade.Direction.Signed(size), Price: prices.whole(entry.Value), Multiplier: t.heldMultiplier(row, trade.Symbol),
		Since: new(row.time(t.entry)), Stop: t.level(row, imports.RoleStop, prices),
	})
}

// heldMultiplier is 0 if it is in doubt. The holding then stops new orders until a person gives its terms, and the table's trades need no question.
func (t *plainTrades) heldMultiplier(row *row, symbol string) decimal.Decimal {
	if stated := row.optional(t.column(imports.RoleMultiplier)); stated != nil {
		return *stated
	}
	symbol = cmp.Or(symbol, t.Symbol)
	of := t.instrument(symbol)
	doubted := !of.Known() || of.InLots || of.Inverse || t.inContracts && of.Multiplier.Equal(one)
	if given, is := t.givenMultiplier(classOf(of), symbol, doubted); is {
		return given
	}
	if doubted {
		return decimal.Zero
	}
	return of.Multiplier
}
