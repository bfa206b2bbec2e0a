package format

import (
	"strings"

	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/domain/ledger/position"
)

// TradingViewMessage is what a strategy's alert should send.
const TradingViewMessage = `{
  "ticker": "{{ticker}}",
  "exchange": "{{exchange}}",
  "time": "{{timenow}}",
  "action": "{{strategy.order.action}}",
  "contracts": "{{strategy.order.contracts}}",
  "price": "{{strategy.order.price}}",
  "id": "{{strategy.order.id}}",
  "position_size": "{{strategy.position_size}}"
}`

// tradingView reads an alert of a strategy's fill. Each field may also have its placeholder's name, or that of record_fills.
func (r Reader) tradingView(it *item, out *Reading) {
	e := position.Entry{Path: it.path}
	e.Symbol, e.At, e.Price = it.text("ticker", "symbol"), it.time("timenow", "time"), it.price("price", "strategy.order.price")
	e.Quantity = it.signed(it.size("contracts", "quantity", "strategy.order.contracts"), "action", "side", "strategy.order.action")
	e.Strategy, e.Tag = it.optional("strategy_name"), it.optional("id", "order_id", "strategy.order.id")
	e.Multiplier = it.amount("multiplier").Abs()
	if strings.Contains(e.Symbol, "{{") {
		it.fail("ticker", "is a placeholder that TradingView did not fill in: %s", e.Symbol)
	}
	// Delayed data is from an exchange such as NYMEX_DL.
	venue, _, _ := strings.Cut(it.optional("exchange"), "_")
	if bare, listed := r.Book.Instrument(e.Symbol), r.Book.Instrument(venue+":"+e.Symbol); venue != "" && listed.Known() && (!bare.Known() || listed.Currency != bare.Currency) {
		e.Symbol = venue + ":" + e.Symbol
	}
	of := r.Book.Instrument(e.Symbol)
	r.convert(it, &e.Fill, of.Currency)

	// The id is a label that every order of its kind shares. Only all the fields together tell one fill from another.
	sizes := []string{"position_size", "strategy.position_size"}
	after := it.amount(sizes...)
	e.Key = key(TradingView, of.Name, e.At.UnixMicro(), e.Quantity, e.Price, e.Tag, after, e.Strategy)
	before := after.Sub(e.Quantity)
	if it.optional(sizes...) == "" || before.Sign()*e.Quantity.Sign() >= 0 {
		out.Entries = append(out.Entries, e)
		return
	}
	// The position may have been opened before the alert was made. Its exit must then not open the other side.
	closing := e
	closing.Effect = lots.Closes
	if before.Sign()*after.Sign() >= 0 {
		out.Entries = append(out.Entries, closing)
		return
	}
	closing.Quantity, e.Quantity = before.Neg(), after
	out.Entries = append(out.Entries, closing, implied(e, e.Fill))
}
