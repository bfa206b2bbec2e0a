package report_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/report"
	"github.com/ballast-desk/ballast/domain/team"
)

func TestEachFigureListsExactlyItsTrades(t *testing.T) {
	d, random := newDesk(t), rand.New(rand.NewPCG(3, 4))
	must(d, team.UpdateBook, `"timezone":"Asia/Kolkata","reason":"r"`)
	for i := range 60 {
		// Tenths fall on the edges of bins and bands.
		closed, r := today.Add(-time.Duration(random.IntN(30*24*60))*time.Minute), float64(random.IntN(100)-55)/10
		times := fmt.Sprintf(`"entry_timestamp":%q,"exit_timestamp":%q`, closed.Add(-5*time.Hour).Format(time.RFC3339), closed.Format(time.RFC3339))
		if i%6 == 0 {
			times = fmt.Sprintf(`"timestamp":%q`, closed.Format(time.DateOnly))
		}
		d.remember(`"pnl":%.2f,"pnl_r":%.1f,"confidence":%.1f,"strategy_name":"s%d",%s`, r/10, r, float64(random.IntN(11))/10, i%2, times)
	}

	for _, chosen := range []string{`"provenance":"live"`, `"strategy_name":"s1"`} {
		list := func(format string, args ...any) report.TradeList {
			return must(d, report.ListTrades, chosen+fmt.Sprintf(format, args...))
		}
		agrees := func(figure report.Totals, format string, value any) {
			listed := list(format, value)
			assert.Equal(t, line(figure.TradeCount, figure.NetPnL), line(listed.Count, listed.NetPnL), "%s %s %v", chosen, format, value)
		}
		behavior, strategies := must(d, report.GetBehavior, chosen), must(d, report.GetStrategies, chosen)
		require.NotEmpty(t, behavior.Timing.Hours)
		for hour, figure := range behavior.Timing.Hours {
			agrees(figure, `,"hour":%d`, hour)
		}
		for day, figure := range behavior.Timing.Weekdays {
			agrees(figure, `,"weekday":%q`, report.Weekdays[day])
		}
		for _, row := range behavior.AfterLosses {
			agrees(row.Totals, `,"losses_before":%d`, row.LossesBefore)
		}
		for _, band := range behavior.Confidence {
			agrees(band.Totals, `,"confidence":%v`, band.From)
		}
		assert.Equal(t, line(behavior.Holds.Winners, behavior.Holds.Losers), line(list(`,"held":"win"`).Count, list(`,"held":"loss"`).Count))
		for name, bins := range map[string][]report.Bin{"r": strategies.RDistribution, "pnl": strategies.PnLDistribution} {
			for _, bin := range bins {
				assert.Equal(t, bin.TradeCount, list(`,"%s_from":%s,"%[1]s_to":%[3]s`, name, bound(bin.From), bound(bin.To)).Count, "%s from %s", name, bound(bin.From))
			}
		}
	}
	for _, verdict := range must(d, report.ReplayGate, "").Verdicts {
		listed := must(d, report.ListTrades, fmt.Sprintf(`"reason":%q`, verdict.Reason))
		assert.Equal(t, line(verdict.TradeCount, verdict.ActualPnL), line(listed.Count, listed.NetPnL), verdict.Reason)
	}

	first := must(d, report.ListTrades, `"limit":40`)
	rest := must(d, report.ListTrades, fmt.Sprintf(`"cursor":%q`, first.NextCursor))
	assert.Equal(t, must(d, ledger.ListTrades, `"limit":60`).Trades, append(first.Trades, rest.Trades...))
	assert.Empty(t, rest.NextCursor)
}

func bound(edge *op.Decimal) string {
	if edge == nil {
		return "null"
	}
	return edge.String()
}

func TestKellysFindingIsOfTheWholeBooksEquityAtEachTrade(t *testing.T) {
	d := newDesk(t)
	for day := range 30 {
		d.remember(`"pnl":-100,"pnl_r":-1,"timestamp":%q`, today.AddDate(0, 0, -1-day).Format(time.DateOnly))
	}
	d.remember(`"pnl":500,"strategy_name":"Other","timestamp":"2026-01-01"`)
	d.remember(`"pnl":9000,"provenance":"paper","timestamp":"2026-01-01"`)
	must(d, ledger.RecordCashMovement, `"kind":"withdrawal","amount":4050,"reason":"r","timestamp":"2026-01-02"`)
	must(d, ledger.RecordCashMovement, `"kind":"deposit","amount":90000,"reason":"r"`)
	// The trades open on 6,450, 6,350 and so on down to 3,550, which is 5,000 on average. Today's deposit came after them all.
	findings := must(d, report.GetBehavior, `"strategy_name":"Breakout"`).Findings
	require.Len(t, findings, 1)
	assert.Equal(t, "Breakout in XAUUSD usually risks 2.00% of equity, more than Kelly allows for a record that averages -1.00R (30 trades).", findings[0].Sentence)
}
