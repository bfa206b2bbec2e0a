package report_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/report"
)

func TestACachedCurveFollowsCashThatIsCorrectedAndVoided(t *testing.T) {
	d := newDesk(t)
	curve := func() string {
		c := must(d, report.GetEquityCurve, "")
		return line(c.NetDeposits, c.CurrentEquity, c.MaxDrawdownPct)
	}
	d.remember(`"pnl":-2200,"timestamp":"2026-03-02"`)
	entry := must(d, ledger.RecordCashMovement, `"kind":"deposit","amount":100000,"reason":"r","timestamp":"2026-03-01"`)
	assert.Equal(t, "100000 107800 0.02", curve())
	entry = must(d, ledger.CorrectCashMovement, `"amount":10000,"reason":"r","adjustment_id":"`+entry.AdjustmentID+`"`)
	assert.Equal(t, "10000 17800 0.11", curve())
	must(d, ledger.VoidCashMovement, `"reason":"r","adjustment_id":"`+entry.AdjustmentID+`"`)
	assert.Equal(t, "0 7800 0.22", curve())
}
