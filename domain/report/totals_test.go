package report_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/report"
	"github.com/ballast-desk/ballast/domain/team"
)

func TestTotalsAgreeEverywhereAfterCorrectionsAndVoids(t *testing.T) {
	d, random := newDesk(t), rand.New(rand.NewPCG(1, 2))
	must(d, team.UpdateBook, `"timezone":"Australia/Adelaide","reason":"r"`)
	invent := func(id int) string {
		closed := today.Add(-time.Duration(random.IntN(70*24*60)) * time.Minute)
		return fmt.Sprintf(`"trade_id":"t%d","pnl":%v,"strategy_name":"s%d","context_regime":"r%d","provenance":%q,"entry_timestamp":%q,"exit_timestamp":%q`,
			id, 100*random.NormFloat64(), random.IntN(3), random.IntN(2), []string{"live", "live", "live", "paper"}[random.IntN(4)],
			closed.Add(-time.Hour).Format(time.RFC3339), closed.Format(time.RFC3339))
	}
	for round := range 3 {
		for i := range 20 {
			d.remember("%s", invent(20*round+i))
		}
		must(d, ledger.RecordCashMovement, `"kind":"deposit","amount":100,"reason":"r","timestamp":"2026-05-01"`)
		d.compareTotals()
		for i := range 3 {
			must(d, ledger.CorrectTrade, usual+invent(3*round+i)+`,"reason":"r"`)
		}
		must(d, ledger.VoidTrade, fmt.Sprintf(`"trade_id":"t%d","reason":"r"`, 10+round))
		d.compareTotals()
	}
}

func sumOf[T any](rows []T, totalsOf func(T) report.Totals) string {
	count, net := 0, decimal.Zero
	for _, row := range rows {
		count, net = count+totalsOf(row).TradeCount, net.Add(totalsOf(row).NetPnL.Decimal)
	}
	return line(count, net)
}

func (d desk) compareTotals() {
	t := d.t
	listed := func(members string) string {
		list := must(d, ledger.ListTrades, `"provenance":"live"`+members)
		return line(list.Count, list.NetPnL)
	}
	want := listed("")
	performance, state := must(d, ledger.GetStrategyPerformance, ""), must(d, ledger.GetAgentState, "")
	equity, calendar, strategies := must(d, report.GetEquityCurve, ""), must(d, report.GetCalendar, ""), must(d, report.GetStrategies, "")
	behavior, replay := must(d, report.GetBehavior, ""), must(d, report.ReplayGate, "")
	itself := func(totals report.Totals) report.Totals { return totals }
	for name, got := range map[string]string{
		"performance":  line(performance.TotalClosedTrades, performance.TotalPnL),
		"state":        line(state.TradeCount, state.CurrentEquity.Sub(equity.StartingEquity.Decimal).Sub(equity.NetDeposits.Decimal)),
		"equity":       line(equity.TradeCount, equity.NetPnL),
		"months":       sumOf(calendar.Months, func(p report.Period) report.Totals { return p.Totals }),
		"strategies":   line(strategies.All.TradeCount, strategies.All.NetPnL),
		"hours":        sumOf(behavior.Timing.Hours, itself),
		"weekdays":     sumOf(behavior.Timing.Weekdays, itself),
		"after losses": sumOf(behavior.AfterLosses, func(a report.AfterLosses) report.Totals { return a.Totals }),
		"replay":       line(replay.All.TradeCount, replay.All.ActualPnL),
	} {
		assert.Equal(t, want, got, name)
	}
	assert.Equal(t, line(state.PeakEquity, state.DrawdownPct), line(equity.PeakEquity, equity.DrawdownPct))
	assert.Equal(t, equity.Curve, replay.Actual)
	assert.Equal(t, line(replay.All.GatedPnL), line(replay.Gated.NetPnL))
	for _, week := range calendar.Weeks {
		assert.Equal(t, listed(fmt.Sprintf(`,"start":%q,"end":%q`, week.Start, week.End)), line(week.TradeCount, week.NetPnL))
	}
	assert.Len(t, strategies.Strategies, len(performance.Strategies))
	for _, s := range strategies.Strategies {
		p, regime := performance.Strategies[s.Name], s.Regimes[0]
		assert.Equal(t, line(p.TradeCount, p.Wins, p.Losses, p.WinRate, p.TotalPnL, p.AvgPnL), line(s.TradeCount, s.Wins, s.Losses, *s.WinRate, s.NetPnL, s.AvgPnL))
		assert.Equal(t, p.ProfitFactor, s.ProfitFactor)
		assert.Equal(t, listed(fmt.Sprintf(`,"strategy":%q,"regime":%q`, s.Name, regime.Regime)), line(regime.TradeCount, regime.NetPnL))
	}
}
