// Package prices trades textbook strategies on real bars, under the verdict and under simpler rules.
// Its markets, strategies, fees and periods were fixed before any result was seen.
package prices

import (
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/infra/files/barfile"
)

// Market is one file of the corpus.
type Market struct {
	Name, symbol, file string
	// fee is the share of the price that each side of a trade pays, slippage included.
	fee  float64
	read func(context.Context, []byte) ([]bars.Bar, error)
}

// Markets are all of the corpus's series that span years.
var Markets = []Market{
	{"BTCUSDT, hourly", "BTCUSDT", "btcusdt_1h_2020_2025.csv", 0.0005, readBars},
	{"BTCUSD, hourly", "BTCUSD", "coinbase_btcusd_1h_cryptodatadownload.csv", 0.0005, readBars},
	{"GOOG, daily", "GOOG", "goog_daily_2004_2018.csv", 0.0002, readBars},
	{"SPY, daily closes", "SPY", "returns_spy_1993_2018.csv", 0.0002, readReturns},
}

// Period is a stretch of a market, with every trade that the strategies signal in it.
type Period struct {
	symbol string
	bars   []bars.Bar
	// trades are in order of entry.
	trades []trade
}

// Halves cuts the market in two. The estimate may be tuned on the first, and never on the second.
func (m Market) Halves(ctx context.Context, corpus string) (tuning, heldOut Period, err error) {
	content, err := os.ReadFile(filepath.Join(corpus, m.file))
	if err != nil {
		return Period{}, Period{}, err
	}
	series, err := m.read(ctx, content)
	if err != nil {
		return Period{}, Period{}, fmt.Errorf("%s: %w", m.file, err)
	}
	slices.SortFunc(series, func(a, b bars.Bar) int { return a.Time.Compare(b.Time) })
	return m.period(series[:len(series)/2]), m.period(series[len(series)/2:]), nil
}

func (m Market) period(series []bars.Bar) Period {
	p, c := Period{symbol: m.symbol, bars: series}, chartOf(series)
	for _, s := range strategies {
		p.trades = append(p.trades, s.trades(c, m.fee)...)
	}
	slices.SortStableFunc(p.trades, func(a, b trade) int { return a.entry - b.entry })
	return p
}

// String gives the first and the last month.
func (p Period) String() string {
	return p.bars[0].Time.Format("2006-01") + " to " + p.bars[len(p.bars)-1].Time.Format("2006-01")
}

// Trades counts the signals.
func (p Period) Trades() int { return len(p.trades) }

func readBars(ctx context.Context, content []byte) ([]bars.Bar, error) {
	file, err := barfile.Reader{}.ReadBars(ctx, content, market.Hints{BookZone: time.UTC})
	if err != nil {
		return nil, err
	}
	series := make([]bars.Bar, len(file.Rows))
	for i, row := range file.Rows {
		series[i] = row.Bar
	}
	return series, nil
}

// readReturns compounds daily returns into bars that have one price, so that every order fills at a close.
func readReturns(_ context.Context, content []byte) (series []bars.Bar, err error) {
	rows, err := csv.NewReader(bytes.NewReader(content)).ReadAll()
	if err != nil {
		return nil, err
	}
	price := 100.0
	for _, row := range rows[1:] {
		at, err := time.Parse(time.DateTime+"Z07:00", row[0])
		if err != nil {
			return nil, err
		}
		change, err := strconv.ParseFloat(row[1], 64)
		if err != nil {
			return nil, err
		}
		price *= 1 + change
		series = append(series, bars.Bar{Time: at, Open: price, High: price, Low: price, Close: price})
	}
	return series, nil
}
