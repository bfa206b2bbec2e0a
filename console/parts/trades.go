package parts

import (
	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/ledger"
)

// TradeCount is a count with its noun, as in "2 trades".
func TradeCount(n int) string { return format.Plural(n, "trade", "trades") }

// RequestedTrade reads the trade that the address names.
func RequestedTrade(v *web.Visit) (ledger.GetTradeOutput, error) {
	return web.Call(v, ledger.GetTrade, ledger.TradeRef{InBook: v.InBook(), TradeID: v.Query("trade_id")})
}

// sameTradesURL is this listing, of one kind of trade and from its start.
func sameTradesURL(v *web.Visit, kind ledger.Provenance) string {
	query := v.Request().URL.Query()
	query.Set("provenance", string(kind))
	query.Del("cursor")
	return web.WithQuery(v.Request().URL.Path, query)
}

// uncounted finds a kind of trade that the page lists and its sum leaves out, since real and simulated money are never added.
func uncounted(list ledger.ListTradesOutput) (kind ledger.Provenance, found bool) {
	for _, trade := range list.Trades {
		if trade.Provenance != list.NetPnLProvenance {
			return trade.Provenance, true
		}
	}
	return "", false
}
