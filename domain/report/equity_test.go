package report_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/report"
	"github.com/ballast-desk/ballast/domain/team"
)

func points(curve report.Curve) (lines []string) {
	for _, p := range curve.Points {
		lines = append(lines, line(p.At.Format("Jan 2"), p.Equity, p.NetPnL, p.DrawdownPct))
	}
	return lines
}

func TestCashIsNeitherProfitNorDrawdown(t *testing.T) {
	d := newDesk(t)
	assert.Empty(t, must(d, report.GetEquityCurve, "").Points)
	d.remember(`"pnl":2000,"timestamp":"2026-03-01"`)
	d.remember(`"pnl":-1200,"timestamp":"2026-03-02"`)
	d.remember(`"pnl":-9000,"timestamp":"2026-03-02","provenance":"paper"`)
	d.remember(`"pnl":300,"timestamp":"2026-03-04"`)
	must(d, ledger.RecordCashMovement, `"kind":"withdrawal","amount":5400,"reason":"r","timestamp":"2026-03-03"`)
	must(d, ledger.RecordCashMovement, `"kind":"deposit","amount":11400,"reason":"r","timestamp":"2026-03-05"`)

	live := must(d, report.GetEquityCurve, "")
	assert.Equal(t, []string{
		"Mar 1 10000 0 0", "Mar 1 12000 2000 0", "Mar 2 10800 800 0.1", "Mar 3 5400 800 0.1", "Mar 4 5700 1100 0.05", "Mar 5 17100 1100 0.05",
	}, points(live.Curve))
	assert.Equal(t, "3 1100 6000 17100 18000 0.1", line(live.TradeCount, live.NetPnL, live.NetDeposits, live.CurrentEquity, live.PeakEquity, live.MaxDrawdownPct))
	assert.Equal(t, []report.Holding{{Provenance: ledger.Live, TradeCount: 3}, {Provenance: ledger.Paper, TradeCount: 1}}, live.Holdings)
	assert.Equal(t, []string{"Mar 2 10000 0 0", "Mar 2 1000 -9000 0.9"}, points(must(d, report.GetEquityCurve, `"provenance":"paper"`).Curve))
}

func TestTheCurveEndsAtTheAgentsStateAfterEveryKindOfChange(t *testing.T) {
	d := newDesk(t)
	for _, change := range []func(){
		func() { d.remember(`"trade_id":"a","pnl":100.10000000000000142,"timestamp":"2026-03-02"`) },
		func() { d.remember(`"trade_id":"b","pnl":-733.33,"timestamp":"2026-03-04"`) },
		func() { d.remember(`"trade_id":"late","pnl":900,"timestamp":"2026-03-01"`) },
		func() {
			must(d, ledger.RecordCashMovement, `"kind":"deposit","amount":777,"reason":"r","timestamp":"2026-03-04"`)
		},
		func() {
			must(d, ledger.CorrectTrade, usual+`"trade_id":"late","pnl":-50,"timestamp":"2026-03-05","reason":"r"`)
		},
		func() { must(d, ledger.VoidTrade, `"trade_id":"a","reason":"r"`) },
		func() { must(d, team.UpdateBook, `"starting_equity":5000,"reason":"r"`) },
		func() { must(d, ledger.ResetPeak, `"reason":"r"`) },
		func() { d.remember(`"pnl":-20000,"timestamp":"2026-06-01T13:00"`) },
	} {
		change()
		state, curve := must(d, ledger.GetAgentState, ""), must(d, report.GetEquityCurve, "")
		last := curve.Points[len(curve.Points)-1]
		assert.Equal(t, line(state.TradeCount, state.CurrentEquity, state.PeakEquity, state.DrawdownPct), line(curve.TradeCount, curve.CurrentEquity, curve.PeakEquity, curve.DrawdownPct))
		assert.Equal(t, line(state.CurrentEquity, state.DrawdownPct), line(last.Equity, last.DrawdownPct))
	}
}
