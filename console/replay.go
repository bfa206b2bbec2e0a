package console

import (
	"github.com/ballast-desk/ballast/console/chart"
	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/report"
)

func showReplay(v *visit) error {
	replay, err := submit(v, report.ReplayGate)
	if err != nil {
		return err
	}
	r := v.reportOf(replay.Coverage)
	return r.renderReport("Replay", replayPage(r, replay))
}

// replayAnswer leads with whichever side was the larger.
func replayAnswer(all report.Effect, currency string) string {
	opening := "Over " + tradeCount(all.TradeCount) + ", following the gate would have "
	size, avoided, missed := format.Money(op.Dec(all.Difference.Abs()))+" "+currency, format.Money(all.LossAvoided), format.Money(all.ProfitMissed)
	switch {
	case all.Difference.IsPositive():
		return opening + "left the book " + size + " better off: it would have avoided " + avoided + " of losses, and missed " + missed + " of profits."
	case all.Difference.IsNegative():
		return opening + "left the book " + size + " worse off: it would have missed " + missed + " of profits, and avoided only " + avoided + " of losses."
	default:
		return opening + "made no difference."
	}
}

// choiceAnswer is what the gate made over trading smaller throughout, which helps any losing book.
func choiceAnswer(replay report.Replay) string {
	switch excess := replay.All.GatedPnL.Sub(replay.EvenSizePnL.Decimal); {
	case excess.IsPositive():
		return "added " + format.Money(op.Dec(excess))
	case excess.IsNegative():
		return "cost " + format.Money(op.Dec(excess.Neg()))
	default:
		return "made no difference"
	}
}

// cutForDrawdown counts the trades whose size the book's drawdown decided.
func cutForDrawdown(verdicts []report.VerdictEffect) (trades int) {
	for _, verdict := range verdicts {
		if verdict.Reason == gate.DrawdownHalfway || verdict.Reason == gate.DrawdownAtLimit {
			trades += verdict.TradeCount
		}
	}
	return trades
}

func (r reportView) comparison(title string, y chart.Axis, replay report.Replay, points func(report.Curve) []chart.Point) chart.Lines {
	return chart.Lines{Title: title, X: chart.Time(r.zone), Y: y, Series: []chart.Series{
		{Name: "With the gate", Shape: chart.Step, Points: points(replay.Gated)},
		{Name: "As traded", Shape: chart.Step, Tone: ui.Neutral, Points: points(replay.Actual)},
	}}
}

func effectColumns(label string) []ui.Column {
	return []ui.Column{
		ui.Col(label), ui.Num("Trades").Wide(), ui.Num("As traded").Wide(), ui.Num("With the gate").Wide(),
		ui.Num("Loss avoided"), ui.Num("Profit missed"), ui.Num("Difference").Wide(),
	}
}
