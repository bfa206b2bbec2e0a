package orders_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/domain/pause"
)

// newPaperDesk has the default limits on value.
func newPaperDesk(t *testing.T) desk {
	d := newDesk(t)
	d.policy(`"max_position_pct":10,"max_symbol_pct":25,"max_exposure_pct":100`)
	return d
}

// paper states a paper order, and returns the rules that it fails. It is then filled if there are none, and else abandoned.
func (d desk) paper(text string) (failed []string) {
	d.t.Helper()
	id := `"intent_id":"` + must(d, d.agent, pause.Capture, `"text":"`+text+`"`).IntentID + `"`
	for _, rule := range must(d, d.agent, pause.RunPreflight, id).Rules {
		if !rule.Passed {
			failed = append(failed, rule.Code)
		}
	}
	if len(failed) > 0 {
		must(d, d.agent, pause.Abandon, id)
	} else {
		assert.Equal(d.t, pause.StatusFilled, must(d, d.Owner, pause.Confirm, id, `"phrase":"`+pause.Phrase+`"`).Status)
	}
	return failed
}

func TestAHaltHoldsAPaperOrderButNotItsExit(t *testing.T) {
	d := newPaperDesk(t)
	assert.Empty(t, d.paper("put 5% into BTC with a 5% stop"))
	d.halt()
	d.policy(`"max_orders_per_day":1,"cooling_list":["BTC"]`)
	assert.Equal(t, []string{"daily_frequency", "halted"}, d.paper("put 5% into ETH with a 5% stop"))
	assert.Empty(t, d.paper("sell my BTC"))
}

func TestABookAtItsDrawdownLimitHoldsAPaperOrder(t *testing.T) {
	d := newPaperDesk(t)
	d.report("Fade", -2500)
	assert.Equal(t, []string{"halted"}, d.paper("put 5% into BTC with a 5% stop"))
}

func TestAHeldPaperOrderDoesNotFillInPieces(t *testing.T) {
	d := newPaperDesk(t)
	assert.Equal(t, []string{"position_size"}, d.paper("put 24% into BTC with a 2% stop"))
	for range 3 {
		assert.Equal(t, []string{"restated_order"}, d.paper("put 8% into BTC with a 2% stop"))
	}
	for range 2 {
		assert.Empty(t, d.paper("put 4% into BTC with a 2% stop"), "a far smaller order is a different one")
	}
	assert.Equal(t, []string{"restated_order"}, d.paper("put 4% into BTC with a 2% stop"), "until such orders add up")
	d.wait(20 * time.Minute)
	assert.Empty(t, d.paper("put 8% into BTC with a 2% stop"))
}

func TestALooserPolicyDoesNotEndAHoldOnPaper(t *testing.T) {
	d := newPaperDesk(t)
	d.paper("put 24% into BTC with a 2% stop")
	d.policy(`"max_position_pct":25`)
	assert.Equal(t, []string{"restated_order"}, d.paper("put 23.99% into BTC with a 2% stop"))
}

func TestPaperOrdersHaveTheSameLimitsOnRisk(t *testing.T) {
	d := newPaperDesk(t)
	assert.Contains(t, d.paper("put 5% into SOL with a stop at 0.00000001"), "trade_risk")
	d.policy(`"max_daily_loss":70,"cooling_list":["BTC"]`)
	assert.Empty(t, d.paper("put 8% into ETH with a 5% stop"))
	assert.Equal(t, []string{"daily_loss"}, d.paper("put 8% into AAPL with a 5% stop"))
	for _, symbol := range []string{"BTCFDUSD", "BTC."} {
		id := must(d, d.agent, pause.Capture, `"symbol":"`+symbol+`","side":"buy","quantity":0.001`).IntentID
		must(d, d.agent, pause.RunPreflight, `"intent_id":"`+id+`"`)
		assert.Contains(t, must(d, d.agent, pause.GetIntent, `"intent_id":"`+id+`"`).HeldFor, "cooling_list", symbol)
	}
}
