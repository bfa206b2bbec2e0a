package orders_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/imports/intake"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/risk/halt"
	"github.com/ballast-desk/ballast/domain/risk/order"
	"github.com/ballast-desk/ballast/domain/team"
)

// closed is a trade that could be of the order buy.
const closed = `"symbol":"AAPL","direction":"long","entry_price":50.1,"exit_price":49,"pnl":-10,"strategy_name":"Fade","market_context":"gap"`

func TestARememberedTradeTakesThePlaceOfItsOwnOrder(t *testing.T) {
	d := newDesk(t)
	first, second := d.ask(buy), d.ask(buy)
	must(d, d.Agent(team.CreateTokenInput{}), ledger.RememberTrade, closed)
	for _, another := range []string{`"entry_price":55`, `"direction":"short","exit_price":52`, `"provenance":"paper"`, `"entry_timestamp":"2026-03-11T09:00:00Z"`} {
		must(d, d.agent, ledger.RememberTrade, closed, another)
	}
	assert.Equal(t, "0 + 200", d.risks())

	for range 2 {
		must(d, d.agent, ledger.RememberTrade, closed, ref(second), `"lot_size":20,"trade_id":"part"`)
	}
	assert.Equal(t, "0 + 160", d.risks(), "a retry frees nothing more")
	must(d, d.agent, ledger.RememberTrade, closed)
	assert.Equal(t, []order.Status{order.Filled, order.Reserved}, []order.Status{d.status(first), d.status(second)})
}

func TestATradeThatFillsHaveToldOfFreesNoOtherOrder(t *testing.T) {
	d := newDesk(t)
	d.ask(buy, `"quantity":10`)
	d.fill("buy", 10, 50, "")
	d.ask(buy)
	d.fill("sell", 10, 49, "")
	must(d, d.agent, ledger.RememberTrade, closed, `"entry_price":50,"lot_size":10`)
	assert.Equal(t, "0 + 100", d.risks())
}

func (d desk) importFile(text string) {
	d.t.Helper()
	in := intake.ImportInput{}
	in.File, in.Filename = []byte(text), "statement.csv"
	_, err := intake.ImportTrades.Call(d.t.Context(), d.Runner, d.Owner, in)
	require.NoError(d.t, err)
}

func TestAnImportTakesThePlaceOfTheOrdersThatItTellsOf(t *testing.T) {
	d := newDesk(t)
	d.ask(buy)
	d.fill("buy", 10, 50, "")
	d.wait(time.Hour)
	const fills = "time,symbol,side,quantity,price\n2026-03-11T12:00:00Z,AAPL,buy,10,50\n2026-03-11T12:30:00Z,AAPL,buy,15,50.2\n"
	for range 2 {
		d.importFile(fills)
		assert.Equal(t, "50", must(d, d.agent, order.GetRoom).ReservedRisk.String(), "a fill that was claimed or imported before counts once")
	}
	d.importFile("symbol,side,entry time,exit time,entry price,exit price,quantity,net pnl\nAAPL,long,2026-03-11T12:40:00Z,2026-03-11T12:50:00Z,49.9,48.9,25,-25\n")
	assert.Equal(t, "0", must(d, d.agent, order.GetRoom).ReservedRisk.String())
}

func TestBarsThatReachAFloorHaltTheBookThoughThePriceRecovers(t *testing.T) {
	d := newDesk(t)
	d.policy(`"max_daily_loss":500`)
	d.fill("buy", 100, 50, `,"stop_loss":48`)
	d.wait(3 * time.Hour)
	bars := "time,open,high,low,close,volume\n2026-03-11T12:00:00Z,50,50,49,49,1\n2026-03-11T13:00:00Z,49,49,44,44,1\n"
	_, err := market.Upload.Call(t.Context(), d.Runner, d.Owner, market.UploadInput{File: []byte(bars), Symbol: "AAPL", Timeframe: "1h"})
	require.NoError(t, err)
	require.Len(t, must(d, d.Owner, halt.List).Halts, 1)
	must(d, d.agent, position.RecordFills, `"marks":[{"symbol":"AAPL","price":50}]`)
	assert.Equal(t, "deny 0 halted", says(d.ask(buy)))
}

func TestALateFillLeavesTheNextDaysOrderReserved(t *testing.T) {
	for name, c := range map[string]struct{ next, risks string }{
		"another order":   {`"quantity":50,"stop_loss":49`, "100 + 50"},
		"asked for again": {`"quantity":10,"stop_loss":40,"client_order_id":"a"`, "100 + 0"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			d.ask(buy, `"quantity":10,"stop_loss":40,"client_order_id":"a"`)
			d.wait(12*time.Hour + 10*time.Second)
			d.ask(buy, c.next)
			d.fill("buy", 10, 50, `,"time":"2026-03-11T23:59:40Z"`)
			assert.Equal(t, c.risks, d.risks())
		})
	}
}

func TestAFillThatIsReportedAfterTheDaysEndKeepsItsOrdersStop(t *testing.T) {
	for name, c := range map[string]struct{ fill, risks string }{
		"by its name":     {`,"client_order_id":"a"`, "200 + 0"},
		"by its time":     {`,"time":"2026-03-11T23:59:59Z"`, "200 + 0"},
		"another's later": {"", "50 + 0"}, // at the assumed 10%
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			d.policy(`"max_trade_risk_pct":4`)
			d.ask(buy, `"quantity":10,"stop_loss":30,"client_order_id":"a"`)
			d.wait(13 * time.Hour)
			d.fill("buy", 10, 50, c.fill)
			assert.Equal(t, c.risks, d.risks())
		})
	}
}
