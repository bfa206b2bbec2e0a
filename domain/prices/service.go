// Package prices derives what a team's bars say of its trades, and of the market now: the regime, the daily ATR and a trade's excursions.
//
// Nothing is stored. Each series is kept in memory as one reading a day, from which the stream fills in what a trade
// does not state. So derived values follow the bars, and are in no row and no event.
package prices

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/stream"
	"github.com/ballast-desk/ballast/domain/lru"
	"github.com/ballast-desk/ballast/domain/op"
)

// budget holds about 1,900 years of readings, for all teams together.
const budget = 32 << 20

type service struct {
	bars   *market.Service
	trades ledger.Store
	teams  *lru.Cache[string, *teamBars]
}

// teamBars is what has been read of one team's bars.
type teamBars struct {
	mu sync.Mutex
	// bySeries is kept when a read fails half way, so that the next read resumes from there.
	bySeries map[string]*history
	barsID   string
	all      []*history
	// byCatalog is keyed by the id of a book's catalog, whose aliases say which bars are an instrument's.
	byCatalog map[string]*markets
	bytes     atomic.Int64
}

// Register attaches the operation, and has the stream derive from the bars.
func Register(r *op.Runner, source *market.Service, trades ledger.Store, changes *stream.Stream) {
	create := func() *teamBars { return &teamBars{bySeries: map[string]*history{}} }
	s := &service{bars: source, trades: trades, teams: lru.New[string](budget, create, func(t *teamBars) int64 { return t.bytes.Load() })}
	changes.DeriveWith(s)
	op.Handle(r, GetTradePrices, s.tradePrices)
}

// Markets implements [stream.Deriver].
func (s *service) Markets(ctx context.Context, teamID string, book op.Book) (stream.Markets, error) {
	return s.markets(ctx, teamID, book)
}

// Forget implements [stream.Deriver].
func (s *service) Forget(teamID string) { s.teams.Drop(func(id string) bool { return id == teamID }) }

// markets reads nothing unless the team's bars have changed.
func (s *service) markets(ctx context.Context, teamID string, book op.Book) (*markets, error) {
	team, release := s.teams.Borrow(teamID)
	defer release()
	team.mu.Lock()
	defer team.mu.Unlock()
	if team.barsID != book.BarsID {
		if err := s.refresh(ctx, team); err != nil {
			return nil, err
		}
		team.barsID = book.BarsID
	}
	var catalogID string
	if book.Catalog != nil {
		catalogID = book.Catalog.ID
	}
	if team.byCatalog[catalogID] == nil {
		team.byCatalog[catalogID] = newMarkets(team.all, book.Catalog)
	}
	return team.byCatalog[catalogID], nil
}

// refresh reads the series that are new or changed, one at a time. Weekly bars say nothing of a day.
func (s *service) refresh(ctx context.Context, team *teamBars) error {
	const historyBytes = 600
	listed, err := s.bars.Store.AllSeries(ctx)
	if err != nil {
		return err
	}
	listed = slices.DeleteFunc(listed, func(series market.Series) bool { return series.Timeframe == bars.Week })
	slices.SortStableFunc(listed, func(a, b market.Series) int { return cmp.Compare(b.Timeframe.Duration(), a.Timeframe.Duration()) })
	all, bySeries, bytes := make([]*history, len(listed)), map[string]*history{}, historyBytes
	for i, series := range listed {
		h := team.bySeries[series.SeriesID]
		if h == nil || h.series.BarsHash != series.BarsHash {
			read, err := s.bars.Read(ctx, series, series.Reach())
			if err != nil {
				return err
			}
			h = newHistory(series, read)
			team.bySeries[series.SeriesID] = h
		}
		all[i], bySeries[series.SeriesID], bytes = h, h, bytes+historyBytes+readingBytes*cap(h.readings)
	}
	team.all, team.bySeries, team.byCatalog = all, bySeries, map[string]*markets{}
	team.bytes.Store(int64(bytes))
	return nil
}
