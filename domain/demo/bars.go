package demo

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/ballast-desk/ballast/domain/lab/market"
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

func (s *seeder) addBars(ctx context.Context, agent op.Actor) error {
	listing, err := market.List.Call(ctx, s.runner, agent, op.None{})
	if err != nil || len(listing.Series) > 0 {
		return err
	}
	book, err := team.GetBook.Call(ctx, s.runner, agent, op.InBook{})
	if err != nil {
		return err
	}
	_, err = market.Upload.Call(ctx, s.runner, agent, market.UploadInput{File: syntheticBars(book.CreatedAt), Symbol: Symbol, Synthetic: true})
	return err
}

// syntheticBars is a CSV of a year of hourly bars, up to the midnight before a time.
func syntheticBars(until time.Time) []byte {
	random := rand.New(rand.NewPCG(1, 1))
	file := bytes.NewBufferString("time,open,high,low,close,volume\n")
	opened, price := until.UTC().Truncate(24*time.Hour).Add(-hoursOfBars*time.Hour), 1000.0
	for range hoursOfBars {
		drift := -edgeDrift * edgeHours / (24 - edgeHours)
		if hour := opened.Hour(); hour >= edgeFrom && hour < edgeFrom+edgeHours {
			drift = edgeDrift
		}
		closing := price * math.Exp(drift+barNoise*random.NormFloat64())
		high, low := max(price, closing)*(1+barNoise*random.Float64()/2), min(price, closing)*(1-barNoise*random.Float64()/2)
		fmt.Fprintf(file, "%d,%.2f,%.2f,%.2f,%.2f,%d\n", opened.Unix(), price, high, low, closing, 500+random.IntN(1000))
		opened, price = opened.Add(time.Hour), closing
	}
	return file.Bytes()
}
