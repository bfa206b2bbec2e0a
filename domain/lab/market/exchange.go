package market

import (
	"context"
	"fmt"
	"time"

	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/lab/feature"
	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// maxFetchedBars is over a year of minutes, and a quarter of the requests that all teams share in a minute.
	maxFetchedBars = 600_000
	// settling gives the exchange time to count a bar's last trades: what is cached is never fetched again.
	settling = 2 * time.Second
	// maxStaleness is how far behind the cache may be and still stand in for an exchange that does not answer.
	maxStaleness = day
)

// exchangeOpened is before Binance's first bar, in July 2017.
var exchangeOpened = time.Date(2017, time.January, 1, 0, 0, 0, 0, time.UTC)

// fetcher fills the cache for one query. No transaction is open while it waits on the exchange.
type fetcher struct {
	*Service
	query
	key Key
	// horizon is when the bar that is still open began, by our clock.
	horizon time.Time
	// settled is the exchange's own time, less settling. It is read before the first bars are.
	settled time.Time
}

func (s *Service) fromExchange(ctx context.Context, q query) (history, error) {
	// Truncate counts from a Monday at midnight in UTC, as Binance does.
	horizon := s.Clock.Now().Truncate(q.timeframe.Duration())
	f := &fetcher{Service: s, query: q, key: Key{s.Origin, q.symbol, q.timeframe}, horizon: horizon}
	h := history{source: Binance}
	var err error
	if h.asked, err = f.fillAsked(ctx); op.Is(err, op.Unavailable) && q.countsBackFromNewest() {
		if cached, ok := f.recentlyCached(ctx); ok {
			h.warnings = append(h.warnings, fmt.Sprintf("Cached bars were used, which end at %s: %s.", stamp(cached.End), op.AsError(err).Message))
			h.asked, err = cached, nil
		}
	} else if err == nil && q.countsBackFromNewest() && horizon.Sub(h.asked.End) > q.timeframe.Duration() {
		h.warnings = append(h.warnings, fmt.Sprintf("Binance has no bars after %s, so days counts back from then.", stamp(h.asked.End)))
	}
	if err != nil {
		return h, err
	}
	err = f.readCache(ctx, func(ctx context.Context) (err error) {
		h.bars, err = s.Cache.Klines(ctx, f.key, f.withWarmUp(h.asked))
		return err
	})
	if err != nil {
		return h, err
	}
	period := h.asked.Of(h.bars)
	if period.Len() == 0 {
		return h, op.Errorf(op.NotFound, "Binance has no finished %s bars in the period asked for", q)
	}
	h.has = Span{period.OpenTime(0), period.CloseTime(period.Len() - 1)}
	return h, nil
}

// fillAsked caches what the query asks for, and returns its span.
func (f *fetcher) fillAsked(ctx context.Context) (Span, error) {
	asked := f.span(f.horizon)
	if err := f.fill(ctx, asked); err != nil || !f.countsBackFromNewest() {
		return asked, err
	}
	newest, err := f.newest(ctx, asked.Start)
	if err != nil || newest.IsZero() {
		return asked, err
	}
	asked = f.span(op.Earlier(f.horizon, newest.Add(f.timeframe.Duration())))
	return asked, f.fill(ctx, asked)
}

// newest returns when the exchange's newest finished bar opened, or zero if there is none. Every bar from
// cachedFrom on must already be cached.
func (f *fetcher) newest(ctx context.Context, cachedFrom time.Time) (time.Time, error) {
	newest, covered, err := f.cached(ctx)
	unknown := Span{op.Later(newest, exchangeOpened), cachedFrom}
	if err != nil || len(unknown.without(covered)) == 0 {
		return newest, err
	}
	if unknown.End, err = f.finishedBefore(ctx, unknown.End); err != nil {
		return newest, err
	}
	page, err := f.Exchange.Newest(ctx, f.symbol, f.timeframe, unknown.End)
	if err != nil {
		return newest, err
	}
	if page.Len() > 0 {
		unknown.Start, newest = page.OpenTime(0), page.OpenTime(page.Len()-1)
	}
	return newest, f.keep(ctx, unknown, page)
}

// recentlyCached is the days asked for, up to the newest cached bar, if that is recent and none of them is missing.
func (f *fetcher) recentlyCached(ctx context.Context) (Span, bool) {
	newest, covered, err := f.cached(ctx)
	span := f.span(newest.Add(f.timeframe.Duration()))
	recent := f.horizon.Sub(span.End) <= max(maxStaleness, f.timeframe.Duration())
	return span, err == nil && recent && len(f.withWarmUp(span).without(covered)) == 0
}

// possible is the part of a span in which finished bars can have opened.
func (f *fetcher) possible(span Span) Span {
	return Span{op.Later(span.Start, exchangeOpened), op.Earlier(span.End, f.horizon)}
}

// withWarmUp is the possible part of a span and of the time before it that indicators need. It is empty if the span has no such part.
func (f *fetcher) withWarmUp(span Span) Span {
	if span = f.possible(span); span.isEmpty() {
		return span
	}
	warmUp := time.Duration(feature.WarmUp(f.timeframe)) * f.timeframe.Duration()
	return f.possible(Span{span.Start.Add(-warmUp), span.End})
}

// fill fetches the parts of a span and its warm-up that are not cached.
func (f *fetcher) fill(ctx context.Context, span Span) error {
	span = f.possible(span)
	if size := span.End.Sub(span.Start) / f.timeframe.Duration(); size > maxFetchedBars {
		return op.Errorf(op.TooLarge, "that is %d bars, and one call takes at most %d from Binance: ask for fewer days or a longer timeframe", int64(size), maxFetchedBars)
	}
	_, covered, err := f.cached(ctx)
	if err != nil {
		return err
	}
	for _, missing := range f.withWarmUp(span).without(covered) {
		if err := f.fetchPages(ctx, missing); err != nil {
			return err
		}
	}
	return nil
}

// fetchPages keeps each page as it comes, so a call that fails is continued by the next.
func (f *fetcher) fetchPages(ctx context.Context, rest Span) (err error) {
	if rest.End, err = f.finishedBefore(ctx, rest.End); err != nil {
		return err
	}
	for !rest.isEmpty() {
		page, err := f.Exchange.Oldest(ctx, f.symbol, f.timeframe, rest)
		if err != nil {
			return err
		}
		known := rest
		switch last := page.Len() - 1; {
		case last < 0:
		case page.CloseTime(last).After(f.settled):
			// After an outage, bars can be off the grid, and so still open although they began before it.
			known.End, rest.End = page.OpenTime(last), page.OpenTime(last)
		case !page.CloseTime(last).Equal(rest.End):
			known.End = op.Earlier(rest.End, page.OpenTime(last).Add(time.Millisecond))
		}
		if err := f.keep(ctx, known, page); err != nil {
			return err
		}
		rest.Start = known.End
	}
	return nil
}

// finishedBefore moves a time back, if need be, to when the exchange's open bar began.
func (f *fetcher) finishedBefore(ctx context.Context, end time.Time) (time.Time, error) {
	if f.Exchange == nil {
		return end, op.Errorf(op.Unavailable, "Binance cannot be reached: the server runs with --offline and no --binance-url")
	}
	if f.settled.IsZero() {
		now, err := f.Exchange.Now(ctx)
		if err != nil {
			return end, err
		}
		f.settled = now.Add(-settling)
	}
	return op.Earlier(end, f.settled.Truncate(f.timeframe.Duration())), nil
}

// keep caches what another call has not cached meanwhile.
func (f *fetcher) keep(ctx context.Context, known Span, page *bars.Series) error {
	return f.Transactor.Transact(ctx, op.Access{}, func(ctx context.Context) error {
		if err := f.Cache.LockKlines(ctx, f.key); err != nil {
			return err
		}
		covered, err := f.Cache.Covered(ctx, f.key)
		if err != nil {
			return err
		}
		for _, part := range known.without(covered) {
			if err := f.Cache.AddKlines(ctx, f.key, part, part.Of(page)); err != nil {
				return err
			}
		}
		return nil
	})
}

func (f *fetcher) cached(ctx context.Context) (newest time.Time, covered []Span, err error) {
	err = f.readCache(ctx, func(ctx context.Context) (err error) {
		if newest, err = f.Cache.NewestKline(ctx, f.key); err != nil {
			return err
		}
		covered, err = f.Cache.Covered(ctx, f.key)
		return err
	})
	return newest, covered, err
}

func (f *fetcher) readCache(ctx context.Context, read func(context.Context) error) error {
	return f.Transactor.Transact(ctx, op.Access{ReadOnly: true}, read)
}
