package demo

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
)

// Symbol names the demo's bars. It is no market's, so that they never stand in for real prices.
const Symbol = "SYNTHUSD"

const (
	hoursOfBars = 365 * 24
	barNoise    = 0.004
	// The price drifts up in three hours of each day and gives it back over the rest, so that the lab has something to find.
	edgeFrom, edgeHours, edgeDrift = 13, 3, 0.003
)

// chartedID names the trade that is drawn on the bars.
const chartedID = "synthetic-charted"

func (s *seeder) addBars(ctx context.Context, agent op.Actor) error {
	listing, err := market.List.Call(ctx, s.runner, agent, op.None{})
	if err != nil || len(listing.Series) > 0 {
		return err
	}
	book, err := team.GetBook.Call(ctx, s.runner, agent, op.InBook{})
	if err != nil {
		return err
	}
	// The trade comes first, since the bars are what marks this step as done.
	candles := syntheticBars(book.CreatedAt)
	if _, err := ledger.RememberTrade.Call(ctx, s.runner, agent, chartedTrade(candles)); err != nil {
		return err
	}
	file := bytes.NewBufferString("time,open,high,low,close,volume\n")
	for _, c := range candles {
		fmt.Fprintf(file, "%d,%.2f,%.2f,%.2f,%.2f,%.0f\n", c.Time.Unix(), c.Open, c.High, c.Low, c.Close, c.Volume)
	}
	_, err = market.Upload.Call(ctx, s.runner, agent, market.UploadInput{File: file.Bytes(), Symbol: Symbol, Synthetic: true})
	return err
}

// chartedTrade holds one unit on paper through the last day's rising hours.
func chartedTrade(candles []market.Candle) ledger.RememberTradeInput {
	const stopShare = 0.99
	day := candles[len(candles)-24:]
	in, out := day[edgeFrom], day[edgeFrom+edgeHours]
	entry, exit := rounded(in.Open, 2), rounded(out.Open, 2)
	return ledger.RememberTradeInput{TradeID: chartedID, TradeInput: ledger.TradeInput{
		Symbol: Symbol, Direction: ledger.Long, StrategyName: "AfternoonDrift", Provenance: ledger.Paper, Tags: []string{"synthetic"},
		EntryPrice: entry, ExitPrice: exit, StopLoss: new(rounded(stopShare*in.Open, 2)), LotSize: new(rounded(1, 0)), PnL: op.Dec(exit.Sub(entry.Decimal)),
		EntryTimestamp: in.Time.Format(time.RFC3339), ExitTimestamp: out.Time.Format(time.RFC3339),
		MarketContext: "A first paper trade of the afternoon drift in the lab's bars",
	}}
}

// syntheticBars is a year of hourly bars, up to the midnight before a time.
func syntheticBars(until time.Time) (candles []market.Candle) {
	random := rand.New(rand.NewPCG(1, 1))
	opened, price := until.UTC().Truncate(24*time.Hour).Add(-hoursOfBars*time.Hour), 1000.0
	for range hoursOfBars {
		drift := -edgeDrift * edgeHours / (24 - edgeHours)
		if hour := opened.Hour(); hour >= edgeFrom && hour < edgeFrom+edgeHours {
			drift = edgeDrift
		}
		closing := price * math.Exp(drift+barNoise*random.NormFloat64())
		high, low := max(price, closing)*(1+barNoise*random.Float64()/2), min(price, closing)*(1-barNoise*random.Float64()/2)
		candles = append(candles, market.Candle{Time: opened, Open: price, High: high, Low: low, Close: closing, Volume: float64(500 + random.IntN(1000))})
		opened, price = opened.Add(time.Hour), closing
	}
	return candles
}
