package feed

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/ballast-desk/ballast/domain/feed/format"
	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// SweepInterval is how often to call [Service.Sweep].
	SweepInterval = 15 * time.Second
	// pollEvery keeps about a dozen accounts within Hyperliquid's limit for one address. The wait doubles with each failure.
	pollEvery, longestBackOff = 30 * time.Second, 4 * time.Minute
	// Hyperliquid keeps an account's last 10,000 fills, in pages of 2,000. Funding may lag, and catches up over several polls.
	fillPages, fundingPages = 20, 10
	// markEvery is how often a poll with no entries records marks. That avoids an audit event for each
	// poll, and keeps marks fresh enough for orders.
	markEvery = 2 * time.Minute
)

// Exchange asks Hyperliquid about an account. It fails with [op.RateLimited] when it is told to slow down.
type Exchange interface {
	// Fills and Funding return the first page from a millisecond on, which is included.
	Fills(ctx context.Context, address string, from int64) ([]gjson.Result, error)
	Funding(ctx context.Context, address string, from int64) ([]gjson.Result, error)
	Positions(ctx context.Context, address string) ([]gjson.Result, error)
}

// Sweep polls the feeds that are due, the longest waiting first, and tries pending deliveries again.
func (s *Service) Sweep(ctx context.Context) error {
	started, now := time.Now(), s.Clock.Now()
	var due []Feed
	err := s.Transactor.Transact(ctx, op.Access{Directory: true, ReadOnly: true}, func(ctx context.Context) (err error) {
		due, err = s.Store.Due(ctx, now, now.Add(-inFlight))
		return err
	})
	throttled := false
	for _, f := range due {
		switch {
		case time.Since(started) > SweepInterval:
			return err // the next sweep has begun
		case f.Format != format.Hyperliquid:
			_, _, failure := s.retry(ctx, f, Pending)
			err = errors.Join(err, failure)
		case !throttled:
			// Hyperliquid's limit is on this server, whichever account it asks about.
			_, failure := s.poll(ctx, f)
			throttled = op.Is(failure, op.RateLimited)
		}
	}
	return err
}

// poll reads what is new in an account. A failure is stored with the feed, which is tried again later.
func (s *Service) poll(ctx context.Context, f Feed) (recorded int, err error) {
	started := s.Clock.Now()
	account, whole, err := s.fetch(ctx, f)
	var answer Answer
	if err == nil {
		answer, err = deliver.Call(ctx, s.runner, f.actor(), delivery{at: started, fresh: whole, read: f.readPoll(account)})
	}
	if err == nil {
		return answer.Recorded, nil
	}
	failure := op.AsError(err)
	s.Logger.WarnContext(ctx, "a feed could not be polled", "feed_id", f.ID, "cause", cmp.Or(failure.Cause, err))
	wait := max(min(pollEvery<<min(f.Failures, 8), longestBackOff), failure.RetryAfter)
	f.PollAt, f.Failures, f.Failure = new(started.Add(wait)), f.Failures+1, op.Clip(failure.Message, 500)
	return 0, errors.Join(err, s.Transactor.Transact(ctx, op.Access{TeamID: f.TeamID}, func(ctx context.Context) error { return s.Store.SavePoll(ctx, f) }))
}

// readPoll returns a function that parses an account, which was fetched from f's progress, and advances the stored feed's progress.
func (f Feed) readPoll(account format.Account) func(format.Reader, *Feed) (format.Reading, error) {
	return func(r format.Reader, stored *Feed) (format.Reading, error) {
		if stored.Progress.Fills != f.Progress.Fills || stored.Progress.Funding != f.Progress.Funding {
			return format.Reading{}, nil // another poll has read the same
		}
		polled, err := r.Hyperliquid(account, stored.Progress)
		if len(polled.Entries) == 0 && stored.HeardAt != nil && stored.HeardAt.Truncate(markEvery).Equal(r.At.Truncate(markEvery)) {
			polled.Marks = nil
		}
		stored.Progress, stored.PollAt, stored.Failures, stored.Failure = polled.Progress, new(r.At.Add(pollEvery)), 0, ""
		return polled.Reading, err
	}
}

// fetch reports whether it reached the account's latest fill.
func (s *Service) fetch(ctx context.Context, f Feed) (account format.Account, whole bool, err error) {
	if s.Exchange == nil {
		return account, false, op.Errorf(op.Unavailable, "this server does not contact Hyperliquid: its operator must give it --hyperliquid-url")
	}
	account.Address = f.Address
	// The positions come first, so that a fill in between is never taken for a holding from before the history.
	if account.Positions, err = s.Exchange.Positions(ctx, f.Address); err != nil {
		return account, false, err
	}
	if account.Fills, whole, err = pages(ctx, s.Exchange.Fills, f.Address, f.Progress.Fills, fillPages); err != nil {
		return account, false, err
	}
	if !whole {
		account.Positions = nil
	}
	from := cmp.Or(f.Progress.Funding, format.StartOf(account.Fills, s.Clock.Now())-format.EarlierFunding.Milliseconds())
	account.Funding, _, err = pages(ctx, s.Exchange.Funding, f.Address, from, fundingPages)
	return account, whole, err
}

func timeOf(item gjson.Result) int64 { return item.Get("time").Int() }

// pages fetches up to most pages from a millisecond on, and reports whether it reached the end. A page may end within a millisecond, so
// the items of its last millisecond are fetched again with the next page, unless the page has no others.
func pages(ctx context.Context, page func(context.Context, string, int64) ([]gjson.Result, error), address string, from int64, most int) (all []gjson.Result, whole bool, err error) {
	for range most {
		items, err := page(ctx, address, from)
		if err != nil {
			return nil, false, err
		}
		if slices.ContainsFunc(items, func(item gjson.Result) bool { return timeOf(item) <= 0 }) {
			return nil, false, op.Errorf(op.Unavailable, "Hyperliquid's reply has an item with no time")
		}
		if items = slices.DeleteFunc(items, func(item gjson.Result) bool { return timeOf(item) < from }); len(items) == 0 {
			return all, true, nil
		}
		slices.SortStableFunc(items, func(a, b gjson.Result) int { return cmp.Compare(timeOf(a), timeOf(b)) })
		last := timeOf(items[len(items)-1])
		if end := slices.IndexFunc(items, func(item gjson.Result) bool { return timeOf(item) == last }); end > 0 {
			all, from = append(all, items[:end]...), last
		} else {
			all, from = append(all, items...), last+1
		}
	}
	return all, false, nil
}
