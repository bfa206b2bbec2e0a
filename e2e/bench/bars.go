package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/ballast-desk/ballast/api/cli"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/e2e/harness"
)

// barRounds is few, since each round reads the whole series.
const barRounds = 5

// measureBars times the upload of a long series of minutes, and reading it back.
func measureBars(ctx context.Context, b *bench) (err error) {
	server, err := b.serve("bars")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Close()) }()
	owner, err := server.SignUp(ctx, harness.NewAccount())
	if err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(b.Seed, b.Seed))
	file := minuteBars(random, b.Bars)
	started := time.Now()
	stored, err := cli.Call(ctx, cli.Target{Server: owner.URL, Team: owner.Team, Token: owner.Token}, market.Upload, market.UploadInput{File: file, Symbol: "BENCH"})
	if err != nil {
		return err
	}
	upload := time.Since(started)
	afterUpload, err := server.Memory()
	if err != nil {
		return err
	}

	// A restart leaves the peak to the reads alone.
	if err := server.Restart(); err != nil {
		return err
	}
	session, err := owner.On(server).Connect(ctx)
	if err != nil {
		return err
	}
	defer session.Close()
	fetch := func(window market.Window, want int) *probe {
		input := func() market.FetchInput { return market.FetchInput{Symbol: "BENCH", Window: window} }
		return toolProbe(session, market.Fetch.Name, input, func(out market.Fetched) error {
			if out.BarsCount != want || want == b.Bars && out.BarsHash != stored.BarsHash {
				return fmt.Errorf("read %d bars with the hash %s; want %d of those uploaded", out.BarsCount, out.BarsHash, want)
			}
			return nil
		})
	}
	all, day := fetch(market.Window{Timeframe: "1m", Start: "2000-01-01"}, b.Bars), fetch(market.Window{Timeframe: "1m", Days: 1}, min(b.Bars, 24*60))
	if err := interleave(ctx, random, barRounds, []*probe{all, day}); err != nil {
		return err
	}
	afterReads, err := server.Memory()
	if err != nil {
		return err
	}

	b.table(fmt.Sprintf("With %d bars", b.Bars), "Time", "The server's peak memory")
	b.row(fmt.Sprintf("Upload a CSV of %d MB", len(file)/1e6), ms(milliseconds(upload)), fmt.Sprintf("%d MB", afterUpload.Peak/1e6))
	b.row("Read, check and hash them all", ms(all.median()), fmt.Sprintf("%d MB", afterReads.Peak/1e6))
	b.row("The same for the last day, with its warm-up", ms(day.median()), "")
	return nil
}

// minuteBars is a CSV of a random walk that ends with 2024.
func minuteBars(random *rand.Rand, count int) []byte {
	file := bytes.NewBufferString("timestamp,open,high,low,close,volume\n")
	opened, price := time.Date(2025, 1, 1, 0, -count, 0, 0, time.UTC), 30_000.0
	for range count {
		closing := price * math.Exp(0.0005*random.NormFloat64())
		fmt.Fprintf(file, "%s,%.2f,%.2f,%.2f,%.2f,%.3f\n", opened.Format(time.DateTime), price, max(price, closing)+1, min(price, closing)-1, closing, 100*random.Float64())
		opened, price = opened.Add(time.Minute), closing
	}
	return file.Bytes()
}
