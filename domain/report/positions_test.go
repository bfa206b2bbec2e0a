package report_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/domain/report"
)

func TestWinnersClosedInThirdsAreNoEvidenceOfAnEdge(t *testing.T) {
	whole := newDesk(t)
	thirds := desk{whole.NewDesk(t), t}
	at := func(day, hour int) string {
		return today.AddDate(0, 0, day-30).Add(time.Duration(hour) * time.Hour).Format(time.RFC3339)
	}
	const trade = `"entry_timestamp":%q,"exit_timestamp":%q,"pnl":%d,"pnl_r":%d,"lot_size":%d`
	for day := 0; day < 24; day += 2 {
		whole.remember(trade, at(day, 0), at(day, 3), 90, 1, 3)
		for hour := 1; hour <= 3; hour++ {
			thirds.remember(trade, at(day, 0), at(day, hour), 30, 1, 1)
		}
		for _, d := range []desk{whole, thirds} {
			d.remember(trade, at(day+1, 0), at(day+1, 1), -90, -1, 3)
		}
	}

	want, got := must(whole, report.GetStrategies, ""), must(thirds, report.GetStrategies, "")
	assert.Equal(t, []int{48, 36, 24, 12}, []int{got.All.TradeCount, got.All.Wins, got.All.PositionCount, got.All.PositionWins})
	assert.Equal(t, []*float64{new(0.0), want.All.AvgRLow, want.All.AvgRHigh}, []*float64{got.All.AvgR, got.All.AvgRLow, got.All.AvgRHigh})
	assert.Equal(t, want.RDistribution, got.RDistribution)

	habits := func(d desk) string {
		behavior := must(d, report.GetBehavior, "")
		return fmt.Sprint(behavior.Holds.Winners, *behavior.Holds.AvgHoldWinners, behavior.AfterLosses[1].TradeCount, behavior.Timing.Hours[12].TradeCount)
	}
	assert.Equal(t, "12 10800 11 24", habits(thirds))
	assert.Equal(t, habits(whole), habits(thirds))
	assert.Equal(t, 36, must(thirds, report.ListTrades, `"held":"win"`).Count, "a figure opens every trade of its positions")

	replay := must(thirds, report.ReplayGate, "")
	assert.Equal(t, 0.5, replay.AverageSize, "no position was opened at full size")
	assert.Len(t, replay.Verdicts, len(must(whole, report.ReplayGate, "").Verdicts))
}
