package market

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/op"
)

// Listing is all of a team's series.
type Listing struct {
	Series []Series `json:"series"`
}

// List lists a team's series.
var List = op.Define[op.None, Listing](op.Definition{
	Name: "list_bar_series", Title: "List bar series",
	Description: "The series that the team uploaded, and what it last fetched of each Binance pair.",
	Scope:       op.ScopeLab, Method: http.MethodGet, Path: "/bars",
})

func (s *Service) list(ctx context.Context, _ *op.Call, _ op.None) (Listing, error) {
	all, err := s.Store.AllSeries(ctx)
	return Listing{Series: all}, err
}

// CandlesInput names the bars to draw.
type CandlesInput struct {
	FetchInput
	MaxCandles int `json:"max_candles,omitempty" default:"500" minimum:"1" maximum:"10000" doc:"With more bars than this, neighbours are joined."`
}

// Candle is one bar, or several neighbours joined.
type Candle struct {
	Time   time.Time `json:"time" doc:"When it opened."`
	Open   float64   `json:"open"`
	High   float64   `json:"high"`
	Low    float64   `json:"low"`
	Close  float64   `json:"close"`
	Volume float64   `json:"volume"`
}

// Candles are all the bars of a window, oldest first.
type Candles struct {
	Fetched
	BarsPerCandle int      `json:"bars_per_candle" doc:"The last candle may hold fewer."`
	Candles       []Candle `json:"candles"`
}

// GetCandles reads bars for a chart.
var GetCandles = op.Define[CandlesInput, Candles](op.Definition{
	Name: "get_candles", Title: "Read bars",
	Description: "The bars that the lab would use for a symbol and period, joined into as many candles as a chart can show.",
	Scope:       op.ScopeLab, OpenWorld: true, Staged: true, Method: http.MethodGet, Path: "/bars/candles",
})

func (s *Service) candles(ctx context.Context, call *op.Call, in CandlesInput) (Candles, error) {
	loaded, err := s.Load(ctx, call.Actor.TeamID, in.Symbol, in.Window)
	if err != nil {
		return Candles{}, err
	}
	out := Candles{Fetched: Fetched{Summary: loaded.Summary, Warnings: loaded.Warnings}}
	out.Candles, out.BarsPerCandle = Join(loaded.Bars, in.MaxCandles)
	return out, nil
}

// Join makes at most so many candles of some bars.
func Join(series *bars.Series, most int) (candles []Candle, barsPerCandle int) {
	barsPerCandle = (series.Len() + most - 1) / most
	for from := 0; from < series.Len(); from += barsPerCandle {
		candles = append(candles, join(series.Slice(from, min(from+barsPerCandle, series.Len()))))
	}
	return candles, barsPerCandle
}

func join(part *bars.Series) Candle {
	candle := Candle{Time: part.OpenTime(0), Open: part.Open[0], High: slices.Max(part.High), Low: slices.Min(part.Low), Close: part.Close[part.Len()-1]}
	for _, volume := range part.Volume {
		candle.Volume += volume
	}
	return candle
}

// SeriesRef names a series.
type SeriesRef struct {
	SeriesID string `json:"series_id"`
}

// Delete removes a series.
var Delete = op.Define[SeriesRef, op.None](op.Definition{
	Name: "delete_bar_series", Title: "Delete a bar series",
	Description: "Remove a series and its uploaded bars. Results that were computed on it keep its hash.",
	Scope:       op.ScopeLab, Effect: op.Writes, Destructive: true, AllowedWhenFull: true,
	Method: http.MethodDelete, Path: "/bars/{series_id}", Status: http.StatusNoContent,
})

func (s *Service) delete(ctx context.Context, call *op.Call, in SeriesRef) (op.None, error) {
	all, err := s.lockedSeries(ctx)
	if err != nil {
		return op.None{}, err
	}
	series, ok := find(all, func(s Series) bool { return s.SeriesID == in.SeriesID })
	if !ok {
		return op.None{}, op.Errorf(op.NotFound, "the team has no series %q", in.SeriesID)
	}
	call.Record(seriesEvent("bars.deleted", series, nil))
	return op.None{}, s.Store.DeleteSeries(ctx, series.SeriesID)
}
