package console_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/domain/op"
)

func TestACheckShowsItsVerdictIsRecordedOnceAndIsFoundFromTheTrade(t *testing.T) {
	d := newDesk(t)
	for range 10 {
		d.remember("strategy_name", "<b>Fade", "pnl", "-10")
	}
	b := d.owner()
	form := b.get(d.home + "/check?symbol=XAUUSD&direction=long")
	assert.Contains(t, form.text(), "No checks yet")

	question := []string{"strategy_name", "<b>Fade", "proposed_lot_size", "1"}
	answer := form.send("/check", question...).mustBeOK()
	assert.Contains(t, answer.text(), "The edge of <b>Fade (long XAUUSD) is probably negative")
	assert.Contains(t, answer.text(), "What would change it. Trade it on paper")
	form.send("/check", question...).mustBeOK()
	assert.Equal(t, 1, d.events("check.answered"))

	recorded := d.guest(op.Auditor).get(d.home + "/check").follow("<b>Fade (long XAUUSD)").mustBeOK()
	assert.Contains(t, recorded.text(), "Skip this trade")
	assert.Contains(t, recorded.text(), "from 10 trades")
	_, values := recorded.follow("Check again").form("/check")
	assert.Equal(t, []string{"<b>Fade", "1"}, []string{values.Get("strategy_name"), values.Get("proposed_lot_size")})

	trade := b.get(d.home+"/trades/new").send("/trades/new", goldTrade...).mustBeOK()
	assert.Contains(t, trade.text(), "Skip for <b>Fade")
	assert.Equal(t, recorded.address, trade.follow("<b>Fade").address)
}

func TestACheckWithABadSizeIsRefusedAtTheField(t *testing.T) {
	d := newDesk(t)
	refused := d.owner().get(d.home+"/check").send("/check", "strategy_name", "Fade", "symbol", "ES", "direction", "long", "proposed_lot_size", "0")
	assert.Equal(t, http.StatusBadRequest, refused.status)
	assert.Contains(t, refused.problemAt("proposed_lot_size"), "Size must be")
	assert.Zero(t, d.events("check.answered"))
}
