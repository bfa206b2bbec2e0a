package trail_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/recall"
	"github.com/ballast-desk/ballast/domain/tradememory"
)

func (d desk) rememberAt(id, timestamp string) {
	d.t.Helper()
	must(d, ledger.RememberTrade, usual+`"trade_id":%q,"timestamp":%q`, id, timestamp)
}

// exportIDs follows the cursor to the end.
func (d desk) exportIDs(members string) (ids []string) {
	d.t.Helper()
	for cursor := ""; ; {
		page := must(d, trail.ExportAuditTrail, members+`,"cursor":%q`, cursor)
		for _, record := range page.Records {
			ids = append(ids, record.TradeID())
		}
		if cursor = page.NextCursor; cursor == "" {
			return ids
		}
	}
}

func TestFiltersApplyBeforeTheLimitAndDatesCompareAsInstants(t *testing.T) {
	d := newDesk(t)
	d.SetTime(march(20, 0))
	d.rememberAt("january", "2026-01-01T10:00:00Z")
	d.rememberAt("new york", "2026-01-31T22:00:00-05:00")
	for _, id := range []string{"m1", "m2", "m3"} {
		d.rememberAt(id, "2026-03-01T00:00:00Z")
	}

	january := must(d, trail.ExportAuditTrail, `"start":"2026-01-01","end":"2026-02-01","limit":3`)
	require.Len(t, january.Records, 1)
	assert.Equal(t, "january", january.Records[0].TradeID())
	assert.Equal(t, []string{"new york"}, d.exportIDs(`"start":"2026-02-01","end":"2026-03-01"`))
	assert.Equal(t, []string{"new york"}, d.exportIDs(`"start":"2026-02-01T03:00:00Z","end":"2026-03-01T00:00:00Z"`))
	assert.Equal(t, []string{"m3", "m2", "m1"}, d.exportIDs(`"start":"2026-03-01","end":"2026-03-02"`))
	assert.Equal(t, []string{"m3", "m2", "m1", "new york", "january"}, d.exportIDs(`"limit":2`))
	assert.Equal(t, []string{"m1"}, d.exportIDs(`"trade_id":"m1","strategy":"another"`))

	for members, code := range map[string]op.Code{
		`"start":"2026-03-02","end":"2026-03-01"`: op.InvalidArgument,
		`"start":"2026-03-01","end":"2026-03-01"`: op.InvalidArgument,
		`"start":"last week"`:                     op.InvalidArgument,
		`"cursor":"x"`:                            op.InvalidArgument,
		`"trade_id":"nobody's"`:                   op.NotFound,
	} {
		_, err := try(d, trail.ExportAuditTrail, "%s", members)
		assert.True(t, op.Is(err, code), "%s: %v", members, err)
	}
}

func TestARecordNeverChangesAndIsFoundByWhatItSays(t *testing.T) {
	d := newDesk(t)
	d.rememberAt("frozen", "2026-01-10")
	before := must(d, trail.ExportAuditTrail, `"trade_id":"frozen"`)
	for i := range 5 {
		must(d, ledger.RememberTrade, usual+`"trade_id":"loss %d","pnl":-500,"strategy_name":"other"`, i)
		must(d, ledger.CorrectTrade, usual+`"trade_id":"loss %d","pnl":-600,"reason":"fees"`, i)
	}
	assert.Equal(t, before, must(d, trail.ExportAuditTrail, `"trade_id":"frozen"`))

	must(d, ledger.CorrectTrade, usual+`"trade_id":"frozen","strategy_name":"other","timestamp":"2026-02-10","reason":"typo"`)
	must(d, ledger.VoidTrade, `"trade_id":"frozen","reason":"duplicate"`)
	after := must(d, trail.ExportAuditTrail, `"strategy":"s","end":"2026-01-31","limit":1`)
	assert.Equal(t, before.Records, after.Records)
	last := int64(len(d.Chain()))
	assert.Equal(t, []trail.Amendment{
		{RecordID: "frozen", Type: "trade.corrected", Seq: last - 1}, {RecordID: "frozen", Type: "trade.voided", Seq: last},
	}, after.Amended)
	assert.Len(t, d.exportIDs(`"strategy":"other","limit":2`), 5)
}

func TestARecordHoldsItsMarketMemoryAndRisk(t *testing.T) {
	d := newDesk(t)
	must(d, ledger.RememberTrade, usual+`"trade_id":"won","pnl":100,"pnl_r":1,"timestamp":"2026-02-01"`)
	must(d, ledger.RememberTrade, usual+`"trade_id":"lost","pnl":-100,"pnl_r":-1,"timestamp":"2026-02-02"`)
	recall := must(d, recall.RecallMemories, `"symbol":"XAUUSD","market_context":"quiet"`)
	const formula = `=HYPERLINK("x")`
	stored := must(d, ledger.RememberTrade, usual+`"trade_id":"next","pnl":300,"pnl_r":1.5,"lot_size":2,"context_regime":"ranging","context_atr_d1":25,
		"entry_timestamp":"2026-03-01T07:00:00Z","exit_timestamp":"2026-03-01T08:30:00Z","reflection":%q,"decision_id":%q`, formula, recall.DecisionID)

	record := tradememory.RecordOf(must(d, trail.ExportAuditTrail, `"trade_id":"next"`).Records[0])
	asJSON := func(value any) string {
		document, err := json.Marshal(value)
		require.NoError(t, err)
		return string(document)
	}
	assert.JSONEq(t, `{"price":100,"regime":"ranging","atr_d1":25,"session":null,"atr_m5":null,"atr_h1":null,
		"spread_points":null,"ema_fast_h1":null,"ema_slow_h1":null}`, asJSON(record.Market))
	// 300 at 1.5R risked 200, which is 2% of 10,000; the peak was 10,100.
	assert.JSONEq(t, fmt.Sprintf(`{"position_size":2,"risk_per_trade":200,"risk_percent":2,"max_loss_points":null,"equity":10000,
		"drawdown":%s,"consecutive_losses":1,"recommended_action":"normal"}`, record.Risk.Drawdown), asJSON(record.Risk))
	assert.InDelta(t, 100.0/10100, record.Risk.Drawdown.InexactFloat64(), 1e-4)
	assert.ElementsMatch(t, []string{"won", "lost"}, record.Memory.SimilarTrades)
	assert.Equal(t, []int{2, 1, 1}, []int{record.Memory.RecallCount, record.Memory.EvidenceSupportingCount, record.Memory.EvidenceOpposingCount})
	assert.Equal(t, &recall.DecisionID, record.Memory.DecisionID)
	assert.NotEmpty(t, record.Memory.RelevantBeliefs)
	assert.Equal(t, formula, *record.ExitReason)
	assert.EqualValues(t, 90, *record.HoldDurationMinutes)
	assert.Equal(t, stored.Seq, record.Seq)
	assert.Equal(t, must(d, trail.VerifyAuditHash, `"trade_id":"next"`).Events[0].ContentHash, record.DataHash)
}

func TestAnExportDoesNotPassOverALostRecord(t *testing.T) {
	d := newDesk(t)
	d.tamper(`DELETE FROM events WHERE team_id = $1 AND seq = $2`, d.remember("a"))
	_, err := try(d, trail.ExportAuditTrail, ``)
	assert.ErrorContains(t, err, "verify the audit chain to see where")
}
