package halts_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/feed"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/risk"
	"github.com/ballast-desk/ballast/domain/risk/preview"
)

func (d desk) remember(members string) {
	d.t.Helper()
	_, err := ledger.RememberTrade.Call(d.t.Context(), d.Runner, d.agent, bind[ledger.RememberTradeInput](d,
		`{"symbol":"AAPL","direction":"long","entry_price":100,"exit_price":101,"strategy_name":"s","market_context":"quiet",`+members+`}`))
	require.NoError(d.t, err)
}

func summary(o preview.Outcome) string {
	return fmt.Sprintf("net %s, fall %s, %d refused, %d reduced, %d held, %d halts, %v", o.NetPnL, o.DeepestFall, o.Refused, o.Reduced, o.Held, o.DailyHalts, o.Rules)
}

func TestAPreviewLeavesOutWhatWasOpenedAfterAHaltAndSavesNothing(t *testing.T) {
	d := newDesk(t)
	d.remember(`"pnl":70,"entry_timestamp":"2026-03-09T09:00","exit_timestamp":"2026-03-09T15:00"`)
	d.report("2026-03-09T10:00", -300)
	d.report("2026-03-09T11:00", -250)
	d.report("2026-03-09T12:00", -400)
	d.report("2026-03-10T10:00", 200)

	p := must(d, d.agent, preview.PreviewPolicy, `"max_daily_loss":500`)
	assert.Equal(t, "net -680, fall 950, 0 refused, 0 reduced, 0 held, 0 halts, []", summary(p.AsTraded))
	assert.Equal(t, summary(p.AsTraded), summary(p.Current))
	assert.Equal(t, "net -280, fall 550, 1 refused, 0 reduced, 0 held, 1 halts, [{daily_loss 1 0 400}]", summary(p.Proposed))
	assert.Equal(t, []int{5, 5, 5}, []int{p.Positions, p.UnknownRisk, p.UnknownValue})

	stopped := must(d, d.agent, preview.PreviewPolicy, `"max_loss":500`).Proposed
	assert.Equal(t, "net -480, fall 550, 2 refused, 0 reduced, 0 held, 0 halts, [{max_loss 2 0 200}]", summary(stopped))
	assert.Equal(t, "2026-03-09T11:00", stopped.StoppedAt.UTC().Format("2006-01-02T15:04"))
	assert.Equal(t, 1, must(d, d.agent, risk.GetPolicy, "").Version)
}

func TestAPreviewSizesAPositionAsTheJudgeWould(t *testing.T) {
	d := newDesk(t)
	// Ten shares at 100 with a stop at 80 are worth 1,000 and risk 200. They are closed in two halves.
	for range 2 {
		d.remember(`"pnl":-100,"exit_price":80,"stop_loss":80,"lot_size":5,"position_id":"p","timestamp":"2026-03-09T10:00"`)
	}
	for change, want := range map[string]string{
		`"max_trade_risk_pct":0.5`: "net -50, fall 50, 0 refused, 1 reduced, 0 held, 0 halts, [{trade_risk 0 1 150}]",
		`"max_order_value":500`:    "net -100, fall 100, 0 refused, 1 reduced, 0 held, 0 halts, [{order_value 0 1 100}]",
		`"approval_value":999`:     "net -200, fall 200, 0 refused, 0 reduced, 1 held, 0 halts, []",
		`"blocked_hours":[10]`:     "net 0, fall 0, 1 refused, 0 reduced, 0 held, 0 halts, [{blocked_hours 1 0 200}]",
	} {
		assert.Equal(t, want, summary(must(d, d.Owner, preview.PreviewPolicy, change).Proposed), change)
	}
}

func TestAPreviewPutsNoMoreAtRiskThanTheNextDaysLimit(t *testing.T) {
	d := newDesk(t)
	d.report("2026-03-09T09:00", 300)
	d.remember(`"pnl":-200,"exit_price":80,"stop_loss":80,"lot_size":10,"timestamp":"2026-03-09T10:00"`)
	// The day has 400 of room, but tomorrow's floor would be only 100 below the equity.
	assert.Equal(t, "net 200, fall 100, 0 refused, 1 reduced, 0 held, 0 halts, [{overnight 0 1 100}]",
		summary(must(d, d.Owner, preview.PreviewPolicy, `"max_daily_loss":100`).Proposed))
}

func TestAPreviewLeavesOutAGainThatTheFeedHasNotConfirmed(t *testing.T) {
	d := newDesk(t)
	must(d, d.Owner, feed.Create, `"name":"Broker","format":"fills"`)
	d.report("2026-03-09T09:00", 5000)
	d.report("2026-03-09T10:00", -100)
	assert.Equal(t, "net -100, fall 100, 0 refused, 0 reduced, 0 held, 0 halts, []",
		summary(must(d, d.Owner, preview.PreviewPolicy, `"max_daily_loss":500`).AsTraded))
}

func TestAPreviewJudgesAnEntryByTheEquityBeforeALaterWithdrawal(t *testing.T) {
	d := newDesk(t)
	d.remember(`"pnl":-100,"exit_price":90,"lot_size":10,"entry_timestamp":"2026-03-02T10:00","exit_timestamp":"2026-03-09T10:00"`)
	must(d, d.Owner, ledger.RecordCashMovement, `"kind":"withdrawal","amount":8000,"reason":"Needed.","timestamp":"2026-03-05T10:00"`)
	assert.Equal(t, "net -50, fall 50, 0 refused, 1 reduced, 0 held, 0 halts, [{position_size 0 1 50}]",
		summary(must(d, d.Owner, preview.PreviewPolicy, `"max_position_pct":5`).Proposed))
}

func TestAPreviewDoesNotTakeABareDateForMidnight(t *testing.T) {
	d := newDesk(t)
	d.report("2026-03-09", -10)
	d.report("2026-03-10", 40)
	for _, change := range []string{`"blocked_hours":[0,1,2]`, `"pause_after_losses":{"losses":1,"minutes":1440}`} {
		assert.Equal(t, "net 30, fall 10, 0 refused, 0 reduced, 0 held, 0 halts, []", summary(must(d, d.Owner, preview.PreviewPolicy, change).Proposed), change)
	}
	d.report("2026-03-10", -5, -5)
	assert.Zero(t, must(d, d.Owner, preview.PreviewPolicy, `"pause_after_losses":{"losses":1,"minutes":5}`).Proposed.Refused)
}

func TestAPreviewSizesAPositionByTheMostThatItHeld(t *testing.T) {
	d := newDesk(t)
	// Five shares are held throughout, and five more are bought and sold twice. That is never over 1,000.
	for _, hours := range [][2]int{{10, 11}, {12, 13}, {10, 14}} {
		d.remember(fmt.Sprintf(`"pnl":-50,"exit_price":90,"lot_size":5,"position_id":"p","entry_timestamp":"2026-03-09T%d:00","exit_timestamp":"2026-03-09T%d:00"`, hours[0], hours[1]))
	}
	assert.Equal(t, "net -75, fall 75, 0 refused, 1 reduced, 0 held, 0 halts, [{order_value 0 1 75}]",
		summary(must(d, d.Owner, preview.PreviewPolicy, `"max_order_value":500`).Proposed))
}
