package ledger_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/domain/ledger"
)

func TestACorrectionChangesOnlyWhatItNames(t *testing.T) {
	d := newDesk(t)
	d.remember(`"trade_id":"t","provenance":"paper","confidence":0.9,"pnl_r":1,"fees":2,"lot_size":3,"max_adverse_excursion":4,"context_atr_d1":5,
		"context_regime":"ranging","reflection":"x","tags":["a"],"timestamp":"2026-03-01","entry_timestamp":"2026-03-01T01:02:03.000004","exit_timestamp":"2026-03-02"`)
	const ref = `"trade_id":"t","reason":"r",`
	changes := func(members string) []ledger.Change {
		must(d, ledger.CorrectTrade, ref+members)
		history := must(d, ledger.GetTrade, `"trade_id":"t"`).History
		return history[len(history)-1].Changes
	}
	assert.Equal(t, []ledger.Change{{Field: "pnl", From: "1", To: "0"}}, changes(`"pnl":0,"fees":null,"reflection":""`))
	assert.Equal(t, []ledger.Change{{Field: "fees", From: "2"}, {Field: "confidence", From: "0.9", To: "0.5"}}, changes(`"clear":["fees","confidence"]`))
	assert.Equal(t, []ledger.Change{{Field: "tags", From: "a"}}, changes(`"tags":[]`))
	refused(d, ledger.CorrectTrade, ref+`"clear":["pnl"]`, "must be one of")
	refused(d, ledger.CorrectTrade, ref+`"clear":["lot_size"],"lot_size":1`, "both cleared and given")
}

func TestACorrectionDropsAnRThatNoLongerFollowsFromTheStop(t *testing.T) {
	d := newDesk(t)
	for members, want := range map[string]*float64{
		`"reflection":"x"`:               new(5.0),
		`"exit_price":104,"pnl":40`:      new(2.0),
		`"exit_price":100.1,"pnl":1`:     nil,
		`"stop_loss":101`:                nil,
		`"clear":["stop_loss"],"pnl":50`: nil,
	} {
		id := d.remember(`"exit_price":110,"pnl":100,"stop_loss":98`).TradeID
		assert.Equal(t, want, must(d, ledger.CorrectTrade, `"trade_id":"`+id+`","reason":"r",`+members).PnLR, members)
	}
}

func TestATradeCannotCloseBeforeItOpens(t *testing.T) {
	d := newDesk(t)
	soon := fmt.Sprintf(`"entry_timestamp":%q`, time.Now().Add(time.Hour).Format(time.RFC3339))
	refused(d, ledger.RememberTrade, usual+soon, "must not be after the trade closed")
	d.remember(`"trade_id":"undated"`)
	d.SetTime(time.Now().Add(2 * time.Hour))
	refused(d, ledger.CorrectTrade, `"trade_id":"undated","reason":"r",`+soon, "must not be after the trade closed")
	d.remember(`"trade_id":"dated","entry_timestamp":"2026-03-02","exit_timestamp":"2026-03-03"`)
	refused(d, ledger.CorrectTrade, `"trade_id":"dated","reason":"r","exit_timestamp":"2026-03-01"`, "before the trade opened")
}

func TestSearchFindsSymbolsStrategiesAndTags(t *testing.T) {
	d := newDesk(t)
	d.remember(`"trade_id":"a","symbol":"EURUSD","strategy_name":"London Fade","tags":["FOMC","Überhang"]`)
	d.remember(`"trade_id":"b#12","reflection":"sold before the fomc","tags":["news day"]`)
	for text, want := range map[string][]string{
		"eurusd": {"a"}, "london fade": {"a"}, "#fomc": {"a"}, "#überhang": {"a"}, "fomc": {"b#12", "a"}, "xau fomc": {"b#12"},
		"#news day": {"b#12"}, "#12": {"b#12"}, "#fom": nil, "%": nil, `"`: nil,
	} {
		var found []string
		for _, trade := range must(d, ledger.ListTrades, fmt.Sprintf(`"text":%q`, text)).Trades {
			found = append(found, trade.TradeID)
		}
		assert.Equal(t, want, found, text)
	}
}
