package evolve

import (
	"slices"

	"github.com/ballast-desk/ballast/domain/lab/backtest"
	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/lab/pattern"
	"github.com/ballast-desk/ballast/domain/stats"
)

// judge graduates or eliminates a finalist. The held-out bars played no part in choosing
// it, so its ratio on them is deflated for the finalists, and not for every trial.
func (t *trial) judge(holdOut *backtest.Engine, finalists int) error {
	run, err := holdOut.Run(t.Pattern)
	if err != nil {
		return err
	}
	t.HoldOut, t.HoldOutDSR = new(run.Metrics), deflate(run.Curve.Returns, finalists)
	confidence, beyondDrift := shownDown(t.HoldOutDSR), shownDown(deflate(withoutDrift(run, holdOut.Bars()), finalists))
	switch {
	case run.TradeCount < MinHoldOutTrades:
		t.eliminate(HoldOutTooFewTrades, "Too few trades on the held-out bars to judge: %d, where %d are needed.", run.TradeCount, MinHoldOutTrades)
	case run.TotalReturnPct <= 0:
		t.eliminate(HoldOutUnprofitable, "No profit on the held-out bars after costs: a return of %.1f%% over %d trades.", run.TotalReturnPct, run.TradeCount)
	case confidence < stats.Confidence:
		t.eliminate(HoldOutLuck, "Its Sharpe ratio of %.2f on the held-out bars could be luck: the deflated Sharpe ratio is %.3f, where %.2f is needed.",
			run.SharpeRatio, confidence, stats.Confidence)
	case beyondDrift < stats.Confidence:
		t.eliminate(HoldOutDrift, "It rode the market on the held-out bars: without the market's own drift its deflated Sharpe ratio is %.3f, where %.2f is needed.",
			beyondDrift, stats.Confidence)
	default:
		t.Status = Graduated
	}
	return nil
}

// shownDown rounds a probability down to the three decimals that a reason shows. No ratio counts as 0.
func shownDown(probability *float64) float64 {
	if probability == nil {
		return 0
	}
	return stats.RoundDown(*probability)
}

// withoutDrift takes the market's mean return out of each bar held, where that helped:
// in a rising market any long pattern makes money, and has found nothing.
func withoutDrift(run backtest.Result, market *bars.Series) []float64 {
	drift, previous := 0.0, market.Open[0]
	for _, price := range market.Close {
		drift += (price/previous - 1) / float64(market.Len())
		previous = price
	}
	returns := slices.Clone(run.Curve.Returns)
	for _, trade := range run.Trades {
		help := max(drift, 0)
		if trade.Direction == pattern.Short {
			help = max(-drift, 0)
		}
		for bar := trade.EntryBar; bar <= trade.ExitBar; bar++ {
			returns[bar] -= help
		}
	}
	return returns
}
