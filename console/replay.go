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

func replayAnswer(all report.Effect, currency string) string {
	outcome := "made no difference"
	if size := format.Money(op.Dec(all.Difference.Abs())) + " " + currency; all.Difference.IsPositive() {
		outcome = "left the book " + size + " better off"
	} else if all.Difference.IsNegative() {
		outcome = "left the book " + size + " worse off"
	}
	return "Over " + tradeCount(all.TradeCount) + ", following the gate would have " + outcome + ": it avoids " +
		format.Money(all.LossAvoided) + " of losses and misses " + format.Money(all.ProfitMissed) + " of profits."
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
