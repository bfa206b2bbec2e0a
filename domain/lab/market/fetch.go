package market

import (
	"context"
	"net/http"

	"github.com/ballast-desk/ballast/domain/op"
)

// FetchInput names some bars.
type FetchInput struct {
	Symbol string `json:"symbol" example:"BTCUSDT" doc:"An uploaded symbol, or a Binance spot pair such as BTCUSDT."`
	Window
}

// Fetched describes the bars that the lab would use.
type Fetched struct {
	Summary
	Warnings []string `json:"warnings"`
}

// Fetch makes bars ready for the lab.
var Fetch = op.Define[FetchInput, Fetched](op.Definition{
	Name: "evolution_fetch_market_data", Title: "Fetch market data",
	Description: "Make price bars ready for backtests and evolution: the team's uploaded series if it has one, else finished Binance spot bars, which are cached. Returns their count, dates, source and hash, not the bars.",
	Scope:       op.ScopeLab, Effect: op.Records, Tool: true, Idempotent: true, OpenWorld: true, Staged: true, Heavy: true,
	Method: http.MethodPost, Path: "/bars/fetches",
})

func (s *Service) fetch(ctx context.Context, call *op.Call, in FetchInput) (Fetched, error) {
	loaded, err := s.Load(ctx, call.Actor.TeamID, in.Symbol, in.Window)
	if err != nil {
		return Fetched{}, err
	}
	return answer(ctx, s, call, func(ctx context.Context) (Fetched, error) {
		fetched := Fetched{Summary: loaded.Summary, Warnings: loaded.Warnings}
		if loaded.Source != Binance {
			return fetched, nil
		}
		return fetched, s.noteFetch(ctx, call, loaded.Summary)
	})
}

// noteFetch puts the bars in the team's list, and their hash in its chain, unless they are there.
func (s *Service) noteFetch(ctx context.Context, call *op.Call, fetched Summary) error {
	all, err := s.lockedSeries(ctx)
	if err != nil {
		return err
	}
	series, listed := find(all, func(s Series) bool {
		return s.Source == Binance && s.Symbol == fetched.Symbol && s.Timeframe == fetched.Timeframe
	})
	switch {
	case !listed && len(all) >= maxSeries:
		return tooManySeries()
	case !listed:
		series.SeriesID = op.NewID("series")
	case series.BarsHash == fetched.BarsHash:
		return nil
	}
	series.Summary, series.UpdatedAt = fetched, call.Now
	call.Record(seriesEvent("bars.fetched", series, nil))
	return s.Store.SaveSeries(ctx, series)
}

func (s *Service) lockedSeries(ctx context.Context) ([]Series, error) {
	if err := s.Store.LockSeries(ctx); err != nil {
		return nil, err
	}
	return s.Store.AllSeries(ctx)
}
