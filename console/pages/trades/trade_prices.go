package trades

import (
	"time"

	"github.com/ballast-desk/ballast/console/chart"
	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/prices"
)

// tradeChart draws a position on its candles. An entry that has no time among them is a line, as the stop is.
func tradeChart(v *web.Visit, t ledger.TradeView, priced prices.TradePrices) chart.Candles {
	c := chart.Candles{Title: "The trade on " + priced.Bars + " bars", Zone: v.Zone}
	for _, candle := range priced.Candles {
		c.Candles = append(c.Candles, chart.Candle{Time: candle.Time, Open: candle.Open, High: candle.High, Low: candle.Low, Close: candle.Close})
	}
	if at := t.EntryTimestamp; at != nil && !at.Before(c.Candles[0].Time) {
		c.Marks = append(c.Marks, chart.Mark{Label: "Entry", Time: onCandles(*at, c), Price: t.EntryPrice.InexactFloat64(), Tone: ui.Info})
	} else {
		c.Guides = append(c.Guides, chart.Guide{Label: "Entry " + format.Price(t.EntryPrice), Y: t.EntryPrice.InexactFloat64()})
	}
	if t.StopLoss != nil {
		c.Guides = append(c.Guides, chart.Guide{Label: "Stop " + format.Price(*t.StopLoss), Y: t.StopLoss.InexactFloat64()})
	}
	for _, exit := range priced.Exits {
		mark := chart.Mark{Label: "Exit", Time: onCandles(exit.Time, c), Price: exit.Price.InexactFloat64(), Tone: ui.Warn}
		if exit.TradeID != t.TradeID {
			mark.Label, mark.Tone = "Other exit", ui.Neutral
		}
		c.Marks = append(c.Marks, mark)
	}
	return c
}

// onCandles moves a bare date to the daily candle of that date. East of Greenwich, its midnight lies in the candle before.
func onCandles(at time.Time, c chart.Candles) time.Time {
	if len(c.Candles) < 2 || c.Candles[1].Time.Sub(c.Candles[0].Time) < 24*time.Hour {
		return at
	}
	if local := at.In(c.Zone); local.Format(time.TimeOnly) == "00:00:00" {
		return time.Date(local.Year(), local.Month(), local.Day(), 12, 0, 0, 0, time.UTC)
	}
	return at
}
