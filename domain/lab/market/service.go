// Package market gives the lab its bars: a team's own uploads, else Binance's through a cache.
// [Service.Load] is the one way to get them, and it never invents any.
package market

import (
	"context"
	"time"

	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/op"
)

// Source is where bars came from.
type Source string

// The sources. Their values are part of the audit format.
const (
	Uploaded Source = "upload"
	// Synthetic bars were uploaded as invented prices.
	Synthetic Source = "synthetic"
	Binance   Source = "binance"
)

// Summary identifies some bars. A result that was computed on bars carries theirs.
type Summary struct {
	Symbol    string         `json:"symbol"`
	Timeframe bars.Timeframe `json:"timeframe"`
	Source    Source         `json:"source" enum:"upload,synthetic,binance"`
	BarsCount int            `json:"bars_count"`
	StartDate time.Time      `json:"start_date" doc:"When the first bar opened."`
	EndDate   time.Time      `json:"end_date" doc:"When the last bar opened."`
	Gaps      int            `json:"gaps" doc:"How many stretches have no bars, closed markets included."`
	// WarmUpBars is 0 for a whole upload, which has nothing before it.
	WarmUpBars int    `json:"warm_up_bars" doc:"How many bars before start_date feed the indicators. They are never traded, and are not in bars_count."`
	BarsHash   string `json:"bars_hash" doc:"The SHA-256 that identifies these bars and their warm-up."`
	// LastClose marks the open positions in the symbol.
	LastClose float64 `json:"-"`
}

// summarise needs at least one bar after the warm-up.
func summarise(all *bars.Series, warmUp int, source Source) Summary {
	series := all.Slice(warmUp, all.Len())
	return Summary{
		Symbol: series.Symbol, Timeframe: series.Timeframe, Source: source, BarsCount: series.Len(),
		StartDate: series.OpenTime(0), EndDate: series.OpenTime(series.Len() - 1), Gaps: len(series.Gaps()),
		WarmUpBars: warmUp, BarsHash: all.Hash(), LastClose: series.Close[series.Len()-1],
	}
}

// span runs from the first bar's open to the last one's close.
func (s Summary) span() Span { return Span{s.StartDate, s.EndDate.Add(s.Timeframe.Duration())} }

// Reach is the time that the bars and their warm-up cover.
func (s Summary) Reach() Span {
	return Span{s.StartDate.Add(-time.Duration(s.WarmUpBars) * s.Timeframe.Duration()), s.span().End}
}

// Series is an entry in a team's list: all that it uploaded of a symbol and timeframe, or what it last fetched of them.
type Series struct {
	SeriesID string `json:"series_id"`
	Summary
	UpdatedAt time.Time `json:"updated_at"`
}

// Store holds the series of the open transaction's team.
type Store interface {
	// LockSeries makes other writers of the team's series wait until the commit.
	LockSeries(ctx context.Context) error
	// AllSeries is in order of symbol, timeframe and source.
	AllSeries(ctx context.Context) ([]Series, error)
	SaveSeries(ctx context.Context, series Series) error
	DeleteSeries(ctx context.Context, id string) error
	// Bars returns an upload's bars that open within the span, preceded by up to earlier bars from before it.
	Bars(ctx context.Context, series Series, span Span, earlier int) (*bars.Series, error)
	// SaveBars replaces an upload's bars. unchanged is how many at the start are the same as those stored.
	SaveBars(ctx context.Context, id string, all *bars.Series, unchanged int) error
}

// Key names a cached history.
type Key struct {
	// Origin is the exchange's address: Binance.US has other prices under the same symbols.
	Origin    string
	Symbol    string
	Timeframe bars.Timeframe
}

// Cache holds an exchange's public bars for all teams, and remembers where it has none.
type Cache interface {
	// LockKlines makes other writers of the history wait until the commit.
	LockKlines(ctx context.Context, key Key) error
	// Covered lists, oldest first, the spans in which every bar is known. They may touch but never overlap.
	Covered(ctx context.Context, key Key) ([]Span, error)
	// AddKlines stores all the bars, if any, of a span that is not yet covered.
	AddKlines(ctx context.Context, key Key, span Span, page *bars.Series) error
	Klines(ctx context.Context, key Key, span Span) (*bars.Series, error)
	// NewestKline is when the newest cached bar opened, or zero if there is none.
	NewestKline(ctx context.Context, key Key) (time.Time, error)
}

// Exchange is Binance. Its bars may include one that is unfinished. Its failures are coded and fit to show.
type Exchange interface {
	Now(ctx context.Context) (time.Time, error)
	// Oldest is a page of the first bars that open within the span.
	Oldest(ctx context.Context, symbol string, timeframe bars.Timeframe, span Span) (*bars.Series, error)
	// Newest is a page of the last bars that open before a time.
	Newest(ctx context.Context, symbol string, timeframe bars.Timeframe, before time.Time) (*bars.Series, error)
}

// Service runs the package's operations.
type Service struct {
	Transactor op.Transactor
	Clock      op.Clock
	Books      op.Books
	Store      Store
	Reader     Reader
	// Repriced, if set, is called once bars have been committed, since their last close marks open positions.
	Repriced func(ctx context.Context, call *op.Call) error

	Cache Cache
	// Origin is the exchange's address. Exchange is nil if it may not be contacted.
	Origin   string
	Exchange Exchange
}

// answer is [op.Answer] for a step that may store bars.
func answer[Out any](ctx context.Context, s *Service, call *op.Call, step func(context.Context) (Out, error)) (Out, error) {
	out, err := op.Answer(ctx, call, step)
	if err == nil && s.Repriced != nil {
		err = s.Repriced(ctx, call)
	}
	return out, err
}

// Register attaches the operations.
func (s *Service) Register(r *op.Runner) {
	op.Handle(r, Upload, s.upload)
	op.Handle(r, Fetch, s.fetch)
	op.Handle(r, List, s.list)
	op.Handle(r, GetCandles, s.candles)
	op.Handle(r, Delete, s.delete)
}
