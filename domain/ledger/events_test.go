package ledger_test

import (
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"gotest.tools/v3/golden"

	"github.com/ballast-desk/ballast/domain/ledger"
)

func TestEventValuesKeepTheirBytes(t *testing.T) {
	d := newDesk(t)
	skip := len(d.Chain())
	d.SetTime(time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC))
	d.remember(`"trade_id":"a","pnl":-50.5,"pnl_r":-1,"lot_size":0.1,"fees":0.5,"tags":["x"],"context_regime":"Trending Up","timestamp":"2026-03-01"`)
	d.recall(`"market_context":"quiet"`)
	d.remember(`"trade_id":"b"`)
	must(d, ledger.CorrectTrade, usual+`"trade_id":"b","pnl":2,"reason":"typo"`)
	must(d, ledger.VoidTrade, `"trade_id":"b","reason":"not ours"`)
	must(d, ledger.RecordCashMovement, `"kind":"deposit","amount":100,"reason":"top-up"`)

	var got string
	for _, link := range d.Chain()[skip:] {
		event, err := link.Event()
		require.NoError(t, err)
		got += event.Type + " " + string(event.Value) + "\n"
	}
	got = regexp.MustCompile(`decision_\w{26}`).ReplaceAllString(got, "decision_ID")
	golden.Assert(t, got, "events.golden")
}
