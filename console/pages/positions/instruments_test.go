package positions_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/console/consoletest"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/catalog"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/recall"
	"github.com/ballast-desk/ballast/domain/team"
)

func TestThePageShowsHowEachSymbolWasUnderstood(t *testing.T) {
	d := consoletest.NewDesk(t)
	for _, symbol := range []string{"BTC/USDT", "binance:btcusdt", "ZCZ26", "<b>x"} {
		d.Remember("symbol", symbol)
	}
	b := d.SignIn()
	text := b.Get(d.Home + "/instruments").MustBeOK().Text()
	assert.Contains(t, text, "BINANCE:BTCUSDT, BTC/USDT")
	assert.Contains(t, text, "The size of ZCZ6 is not known")
	assert.Contains(t, text, "<B>X")
	assert.Contains(t, b.Get(d.Home+"/instruments?symbol=.SPY260320P471").Text(), "SPY260320P00471000 Option · expires 2026-03-20")
}

func TestAnAliasJoinsHistoriesAndPositionsUntilItIsRemoved(t *testing.T) {
	d := consoletest.NewDesk(t)
	d.Remember("symbol", "GOLD")
	d.Remember("symbol", "XAUUSD")
	record(t, d, d.Owner, `"fills":[{"fill_id":"in","symbol":"GOLD","side":"buy","quantity":2,"price":2400,"multiplier":1},
		{"fill_id":"out","symbol":"XAU/USD","side":"sell","quantity":2,"price":2410,"multiplier":1}]`)
	assertGold := func(trades int, net string) {
		t.Helper()
		listed := d.Invoke("list_trades", "symbol", "XAUUSD").(ledger.ListTradesOutput)
		assert.Equal(t, []any{trades, trades, net}, []any{len(listed.Trades), listed.Count, listed.NetPnL.String()})
		assert.Equal(t, trades, d.Invoke("recall_memories", "symbol", "XAUUSD", "market_context", "open").(recall.RecallOutput).TradesSearched)
	}
	assertGold(1, "115")

	b := d.SignIn()
	page := b.Get(d.Home+"/instruments").Send("/instruments/alias", "symbol", "gold", "same_as", "XAU/USD").MustBeOK()
	assertGold(3, "250")
	assert.Contains(t, b.Get(d.Home+"/positions").Text(), "Nothing is open")

	page.Send("/instruments/reset").MustBeOK()
	assertGold(1, "115")
	assert.Contains(t, b.Get(d.Home+"/positions").Text(), "2 positions")
	assert.Equal(t, []int{1, 1}, []int{d.CountEvents(catalog.Aliased), d.CountEvents(catalog.EntryReset)})
}

func TestTermsValueAgainTheFillsOfAgents(t *testing.T) {
	d := consoletest.NewDesk(t)
	corn := `"fills":[{"fill_id":"corn","symbol":"ZCH27","side":"buy","quantity":1,"price":450}]`
	require.ErrorContains(t, try(t, d, d.Owner, "record_fills", corn), "multiplier")
	record(t, d, d.Owner, `"fills":[{"fill_id":"in","symbol":"XRP/USDT:USDT","side":"buy","quantity":0.1,"price":1.1},
		{"fill_id":"out","symbol":"XRP/USDT:USDT","side":"sell","quantity":0.1,"price":1.11}]`)

	b := d.SignIn()
	b.Get(d.Home+"/instruments").Send("/instruments/terms", "symbol", "XRP/USDT:USDT", "multiplier", "100000").MustBeOK()
	b.Get(d.Home+"/instruments").Send("/instruments/terms", "symbol", "XRPUSDT.P", "kind", "other").MustBeOK()
	assert.Equal(t, "100", d.Invoke("list_trades").(ledger.ListTradesOutput).NetPnL.String(), "what the second change left out stays")
	b.Get(d.Home+"/instruments").Send("/instruments/terms", "symbol", "/ZC", "multiplier", "50").MustBeOK()
	record(t, d, d.Owner, corn)

	require.ErrorContains(t, try(t, d, d.Owner, catalog.SetTerms.Name, `"symbol":"/ZC","currency":"JPY"`), "could no longer be valued")
	assert.Equal(t, 3, d.CountEvents(catalog.TermsSet))
}

func TestAChangeThatMakesNoSenseIsRefusedAtItsField(t *testing.T) {
	d := consoletest.NewDesk(t)
	d.Invoke(catalog.SetAlias.Name, "symbol", "FB", "same_as", "META")
	page := d.SignIn().Get(d.Home + "/instruments")
	for _, c := range []struct{ form, symbol, field, value, problem string }{
		{"alias", "BTC/USDT", "same_as", "btcusdt", "already understood as BTCUSDT"},
		{"alias", "META", "same_as", "FB", "already understood as META"},
		{"alias", "META", "same_as", "AAPL", "remove that alias first"},
		{"terms", "ZCZ6", "multiplier", "0", "Multiplier must be"},
		{"terms", "ZCZ6", "currency", "$", "must be a code"},
		{"terms", "BTCUSD", "inverse", "true", "is required"},
		{"terms", "ZCZ6", "reason", "none", "or another term is required"},
	} {
		refused := page.Send("/instruments/"+c.form, "symbol", c.symbol, c.field, c.value)
		assert.Equal(t, http.StatusBadRequest, refused.Status, c)
		assert.Contains(t, refused.Within("problem").Text(), c.problem, c)
	}
	assert.Equal(t, []int{1, 0}, []int{d.CountEvents(catalog.Aliased), d.CountEvents(catalog.TermsSet)})
}

func TestOnlyAnAdminChangesWhatASymbolMeans(t *testing.T) {
	d := consoletest.NewDesk(t)
	terms := `"symbol":"ESM6","multiplier":0.01`
	for _, actor := range []op.Actor{d.Member(op.Trader), d.Agent(team.CreateTokenInput{})} {
		assert.True(t, op.Is(try(t, d, actor, catalog.SetTerms.Name, terms), op.Forbidden))
	}
	assert.Contains(t, d.Guest(op.Trader).Get(d.Home+"/instruments").Text(), "Only an admin or owner may")
	assert.NoError(t, try(t, d, d.Member(op.Admin), catalog.SetTerms.Name, terms))
}
