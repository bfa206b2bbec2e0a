package reports

import (
	"github.com/ballast-desk/ballast/console/chart"
	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/console/parts"
	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/report"
)

func showReplay(v *web.Visit) error {
	replay, err := web.Submit(v, report.ReplayGate)
	if err != nil {
		return err
	}
	roundToAddUp(&replay)
	r := reportOf(v, replay.Coverage)
	return r.renderReport("Replay", replayPage(r, replay))
}

// roundToAddUp rounds the parts of each effect as they are shown, and takes its sums from those.
// Half a size makes half cents, so figures that were each rounded alone could be a cent apart.
func roundToAddUp(replay *report.Replay) {
	currency := format.Currency(replay.Currency)
	oneSize := replay.EvenSizePnL.Equal(replay.All.GatedPnL.Decimal)
	effects := []*report.Effect{&replay.All}
	for i := range replay.Strategies {
		effects = append(effects, &replay.Strategies[i].Effect)
	}
	for i := range replay.Verdicts {
		effects = append(effects, &replay.Verdicts[i].Effect)
	}
	for _, e := range effects {
		e.ActualPnL, e.LossAvoided, e.ProfitMissed = currency.Round(e.ActualPnL), currency.Round(e.LossAvoided), currency.Round(e.ProfitMissed)
		e.Difference = op.Dec(e.LossAvoided.Sub(e.ProfitMissed.Decimal))
		e.GatedPnL = op.Dec(e.ActualPnL.Add(e.Difference.Decimal))
	}
	replay.EvenSizePnL = currency.Round(replay.EvenSizePnL)
	// With one size for every trade the two are the same figure.
	if oneSize {
		replay.EvenSizePnL = replay.All.GatedPnL
	}
}

// replayAnswer leads with whichever side was the larger.
func replayAnswer(all report.Effect, currency string) string {
	opening := "Over " + parts.TradeCount(all.TradeCount) + ", following the gate would have "
	size, avoided, missed := format.Currency(currency).Money(op.Dec(all.Difference.Abs()))+" "+currency, format.Currency(currency).Money(all.LossAvoided), format.Currency(currency).Money(all.ProfitMissed)
	switch {
	case all.Difference.IsPositive():
		return opening + "left the book " + size + " better off: it would have avoided " + avoided + " of losses, and missed " + missed + " of profits."
	case all.Difference.IsNegative():
		return opening + "left the book " + size + " worse off: it would have missed " + missed + " of profits, and avoided only " + avoided + " of losses."
	default:
		return opening + "made no difference."
	}
}

// choiceAnswer says what the gate added or cost compared with trading smaller throughout. That
// is the baseline because smaller trades alone help any losing book.
func choiceAnswer(replay report.Replay) string {
	currency := replay.Currency
	switch excess := replay.All.GatedPnL.Sub(replay.EvenSizePnL.Decimal); {
	case excess.IsPositive():
		return "added " + format.Currency(currency).Money(op.Dec(excess))
	case excess.IsNegative():
		return "cost " + format.Currency(currency).Money(op.Dec(excess.Neg()))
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
	return chart.Lines{Title: title, X: chart.Time(r.Zone), Y: y, Series: []chart.Series{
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
