package position

import (
	"cmp"
	"context"
	"sync"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// Bars belong to the team, and storing them locks no book. They are therefore applied as positions are read.

// Open reads the positions whose instrument or underlying has the name, or all if it is empty, the oldest first.
func (s *Service) Open(ctx context.Context, book op.Book, provenance ledger.Provenance, name string) Pending[[]Position] {
	stored, bars := s.Store.Positions(ctx, Set{book.ID, provenance}, name), s.newestBars(ctx, book, provenance)
	return func() ([]Position, error) {
		open, err := stored()
		newest, barsErr := bars()
		for i := range open {
			open[i].followBar(newest)
		}
		return open, cmp.Or(err, barsErr)
	}
}

// Totals reads the sums of the open positions. With an assumedPct of zero, OpenRisk covers only those that have a stop.
func (s *Service) Totals(ctx context.Context, book op.Book, provenance ledger.Provenance, assumedPct decimal.Decimal) Pending[Totals] {
	set := Set{book.ID, provenance}
	stored := s.Store.Totals(ctx, set, assumedPct)
	if book.BarsID == "" {
		return stored
	}
	behind := s.Store.BehindBars(ctx, set)
	risk := func(p *Position) decimal.Decimal {
		if assumedPct.IsZero() {
			return p.riskToStop()
		}
		return p.OpenRisk(assumedPct)
	}
	return func() (Totals, error) {
		totals, err := stored()
		stale, staleErr := behind()
		if err := cmp.Or(err, staleErr); err != nil || len(stale) == 0 {
			return totals, err
		}
		newest, err := s.newestBars(ctx, book, provenance)()
		for _, p := range stale {
			totals.add(-1, &p, risk(&p))
			p.followBar(newest)
			totals.add(1, &p, risk(&p))
		}
		return totals, err
	}
}

// Mark reads the newest price of a symbol, whether it is held or not. It is nil if there is none.
func (s *Service) Mark(ctx context.Context, book op.Book, provenance ledger.Provenance, symbol string) Pending[*Mark] {
	name := book.Instrument(symbol).Name
	stored, bars := s.Store.Marks(ctx, Set{book.ID, provenance}, name), s.newestBars(ctx, book, provenance)
	return func() (*Mark, error) {
		marks, err := stored()
		newestBars, barsErr := bars()
		if bar, ok := newestBars[name]; ok {
			marks = append(marks, bar)
		}
		var newest *Mark
		for _, mark := range marks {
			if newest == nil || mark.At.After(newest.At) {
				newest = &mark
			}
		}
		return newest, cmp.Or(err, barsErr)
	}
}

// SharingBars returns the service for several reads of one book in one transaction, which then read the bars only once.
func (s *Service) SharingBars() *Service {
	sharing := *s
	sharing.Store = &barsOnce{Store: s.Store}
	return &sharing
}

type barsOnce struct {
	Store
	read Pending[[]Mark]
}

func (b *barsOnce) Bars(ctx context.Context, bookID string) Pending[[]Mark] {
	if b.read == nil {
		b.read = sync.OnceValues(b.Store.Bars(ctx, bookID))
	}
	return b.read
}

func (p *Position) followBar(newest map[string]Mark) {
	if bar := newest[p.Symbol]; bar.At.After(p.MarkedAt) {
		p.mark(bar)
	}
}

func (s *Service) newestBars(ctx context.Context, book op.Book, provenance ledger.Provenance) Pending[map[string]Mark] {
	if provenance == ledger.Mock {
		// A real price says nothing of a position at invented ones.
		return func() (map[string]Mark, error) { return map[string]Mark{}, nil }
	}
	read := s.Store.Bars(ctx, book.ID)
	return func() (map[string]Mark, error) {
		bars, err := read()
		newest := make(map[string]Mark, len(bars))
		for _, bar := range bars {
			if book.Witnessed && provenance == ledger.Live {
				bar.Source = Claimed // an agent can upload bars
			}
			if bar.At.After(newest[bar.Instrument].At) {
				newest[bar.Instrument] = bar
			}
		}
		return newest, err
	}
}

// HasFills reports whether the book has any fill that is not mock. Their money is in the book's currency.
func (s *Service) HasFills(ctx context.Context, book op.Book) (bool, error) {
	spellings, err := s.Store.Spellings(ctx, book.ID, "")()
	for _, spelling := range spellings {
		if spelling.Provenance != ledger.Mock {
			return true, err
		}
	}
	return false, err
}
