package report_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/report"
)

func verdicts(replay report.Replay) (lines []string) {
	for _, v := range replay.Verdicts {
		lines = append(lines, line(v.Tier, v.Reason, v.TradeCount, v.ActualPnL, v.GatedPnL))
	}
	return lines
}

func TestATradeIsSizedOnlyByThoseThatClosedBeforeItOpened(t *testing.T) {
	d := newDesk(t)
	for _, provenance := range []string{"backtest", "live"} {
		const trade = `"provenance":%q,"trade_id":"%[1]s-%s","pnl":%v,"entry_timestamp":"2026-03-%s","exit_timestamp":"2026-03-%s"`
		d.remember(trade, provenance, "crash", -3000, "01", "05")
		d.remember(trade, provenance, "open-during", -100.02, "04", "06")
		d.remember(trade, provenance, "same-moment", 40, "05", "07")
		d.remember(trade, provenance, "after", 500, "06", "08")

		// A new strategy trades at half size, and the crash is past the limit of 20%.
		replay := must(d, report.ReplayGate, fmt.Sprintf(`"provenance":%q`, provenance))
		assert.Equal(t, []string{"reduced few_trades 3 -3060.02 -1530.01", "skip drawdown_at_limit 1 500 0"}, verdicts(replay))
		all := replay.All
		assert.Equal(t, "1550.01 2 520 2 1030.01", line(all.LossAvoided, all.LossesCut, all.ProfitMissed, all.WinsCut, all.Difference))
		assert.Equal(t, "0.375 -960.0075 0", line(replay.AverageSize, replay.EvenSizePnL, replay.NoEntryTime))
		assert.Equal(t, "7439.98 0.310002 8469.99 0.155001",
			line(replay.Actual.CurrentEquity, replay.Actual.MaxDrawdownPct, replay.Gated.CurrentEquity, replay.Gated.MaxDrawdownPct))
		assert.Equal(t, provenance+"-crash 1500", line(replay.Avoided[0].TradeID, replay.Avoided[0].Difference))
		assert.Equal(t, provenance+"-after -500", line(replay.Missed[0].TradeID, replay.Missed[0].Difference))
	}
}

func TestTheReplayGivesTheVerdictsThatTheToolGaveAtTheTime(t *testing.T) {
	d, random := newDesk(t), rand.New(rand.NewPCG(3, 4))
	now, gated := today, decimal.Zero
	said := map[gate.Tier]int{}
	for i := range 120 {
		strategy, winRate := "Sound", 0.7
		if i%2 == 1 {
			strategy, winRate = "Poor", 0.1
		}
		setup := fmt.Sprintf(`"strategy_name":%q,"symbol":"XAUUSD","direction":%q`, strategy, []string{"long", "short"}[random.IntN(2)])
		regime, pnl := []string{"calm", "wild"}[i/20%2], -150
		if random.Float64() < winRate {
			pnl = 210
		}
		now = now.Add(7 * time.Hour)
		d.SetTime(now)
		verdict := must(d, gate.CheckLegitimacy, fmt.Sprintf(`%s,"current_regime":%q`, setup, regime))
		provenance := "live"
		if i%9 == 8 {
			provenance = "paper"
		} else {
			said[verdict.Tier]++
			gated = gated.Add(decimal.NewFromFloat(float64(pnl) * verdict.PositionMultiplier))
		}
		d.remember(`%s,"context_regime":%q,"pnl":%d,"pnl_r":%g,"provenance":%q,"entry_timestamp":%q,"exit_timestamp":%q`,
			setup, regime, pnl, float64(pnl)/150, provenance, now.Format(time.RFC3339), now.Add(time.Hour).Format(time.RFC3339))
		if i%25 == 24 {
			d.SetTime(now.Add(2 * time.Hour))
			must(d, ledger.ResetPeak, `"reason":"r"`)
		}
	}

	replay := must(d, report.ReplayGate, "")
	replayed := map[gate.Tier]int{}
	for _, v := range replay.Verdicts {
		replayed[v.Tier] += v.TradeCount
	}
	assert.Len(t, said, 3)
	assert.Equal(t, said, replayed)
	assert.Equal(t, gated.String(), replay.All.GatedPnL.String())
	assert.Equal(t, "Poor 5 5", line(replay.Strategies[0].Name, len(replay.Avoided), len(replay.Missed)))
}
