package feed

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/feed/format"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// patience is how long a TradingView delivery waits to be recorded before it is answered as queued.
	// TradingView hangs up after 3 seconds.
	patience = 2 * time.Second
	// longestDelivery is the timeout for recording one delivery. The work continues if the sender disconnects.
	longestDelivery = time.Minute
)

// Answer is what the sender of a delivery is told. It learns nothing else about the book.
type Answer struct {
	Recorded   int      `json:"recorded"`
	Duplicates int      `json:"duplicates"`
	Notes      []string `json:"notes,omitempty"`
	// Queued means that the delivery is stored, and is still to be recorded.
	Queued bool `json:"queued,omitempty"`
}

// Receive takes a delivery at a feed's address. One that fails is kept with its cause.
func (s *Service) Receive(ctx context.Context, secret string, from io.Reader) (Answer, error) {
	f, err := s.admit(ctx, secret)
	if err != nil {
		return Answer{}, err
	}
	body, err := io.ReadAll(io.LimitReader(from, op.MaxCallBytes+1))
	// The secret must not be kept, even if the sender has pasted it into the message.
	k := f.delivery(bytes.ReplaceAll(body, []byte(secret), []byte("SECRET")), s.Clock.Now())
	unread := Garbled
	switch {
	case err != nil:
		err = op.Errorf(op.InvalidArgument, "the body was cut short: send it again")
	case len(body) > op.MaxCallBytes:
		k.Body, err = k.Body[:shownBytes], op.Errorf(op.TooLarge, "the body may be at most %d MiB: send less at once", op.MaxCallBytes>>20)
	default:
		err = format.CheckJSON(k.Body)
		unread = kindOf(k, Garbled)
	}
	ctx = context.WithoutCancel(ctx)
	switch {
	case err != nil:
		s.refuse(ctx, f, k, unread, err)
		return Answer{}, err
	case f.Format == format.TradingView:
		return s.hurry(ctx, f, k)
	default:
		return s.attempt(ctx, f, k, true)
	}
}

// kindOf classifies a failed delivery: withFills if its body may hold a fill, and otherwise Stray, which does not stop new risk.
func kindOf(k Kept, withFills Kind) Kind {
	if format.MayHoldFills(k.Body) {
		return withFills
	}
	return Stray
}

// admit applies the rate limit of a secret address, and returns its feed.
func (s *Service) admit(ctx context.Context, secret string) (Feed, error) {
	hashed := digest([]byte(secret))
	if s.Rate > 0 {
		// Like the other rates, this one lets calls through when the limiter is down.
		if wait, err := s.Limiter.Allow(ctx, fmt.Sprintf("calls:feed:%.16x", hashed), s.Rate, 2*s.Rate, time.Second); err == nil && wait > 0 {
			return Feed{}, op.Throttle(ctx, wait, fmt.Sprintf("a feed may have %d deliveries a second", s.Rate))
		}
	}
	var f *Feed
	err := s.Transactor.Transact(ctx, op.Access{Directory: true, ReadOnly: true}, func(ctx context.Context) (err error) {
		f, err = s.Store.FeedByDigest(ctx, hashed)
		return err
	})
	if f == nil {
		return Feed{}, cmp.Or(err, op.Errorf(op.NotFound, "no feed has this address: it may have been rotated or revoked"))
	}
	return *f, err
}

func (f Feed) delivery(body []byte, at time.Time) Kept {
	return Kept{ID: op.NewID("delivery"), FeedID: f.ID, Digest: digest(body), Body: body, Kind: Pending, ReceivedAt: at, LastAt: at}
}

// hurry stores a delivery first, so that it can be acknowledged even while its book is busy.
func (s *Service) hurry(ctx context.Context, f Feed, k Kept) (Answer, error) {
	timeUp := time.After(patience)
	k.Cause = "it is waiting for its book"
	var stored bool
	err := s.Transactor.Transact(ctx, op.Access{TeamID: f.TeamID}, func(ctx context.Context) (err error) {
		stored, err = s.Store.Keep(ctx, k, mostKept)
		return err
	})
	if err != nil || !stored {
		return s.attempt(ctx, f, k, true)
	}
	var answer Answer
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("record a delivery: %v", cause)
				s.Logger.ErrorContext(ctx, "panic", "feed_id", f.ID, "cause", err)
			}
			done <- err
		}()
		answer, err = s.attempt(ctx, f, k, true)
	}()
	select {
	case err := <-done:
		return answer, err
	case <-timeUp:
		return Answer{Queued: true}, nil
	}
}

// attempt records a delivery, or keeps it if that fails. fresh is false for a replay, which does not show that the feed is working now.
func (s *Service) attempt(ctx context.Context, f Feed, k Kept, fresh bool) (Answer, error) {
	bounded, cancel := context.WithTimeout(ctx, longestDelivery)
	defer cancel()
	answer, err := deliver.Call(bounded, s.runner, f.actor(), delivery{
		at: k.ReceivedAt, fresh: fresh, kept: k, address: f.Digest,
		read: func(r format.Reader, _ *Feed) (format.Reading, error) { return r.Read(f.Format, k.Body) },
	})
	switch {
	case err == nil:
	case op.Is(err, op.InvalidArgument) || op.Is(err, op.Conflict) || op.Is(err, op.TooLarge):
		s.refuse(ctx, f, k, kindOf(k, Refused), err)
	default:
		s.refuse(ctx, f, k, Pending, err)
	}
	return answer, err
}

// delivery is the input of [deliver].
type delivery struct {
	op.InBook
	at    time.Time
	fresh bool
	// kept is zero for a poll.
	kept Kept
	// address is the digest of the secret that the feed had when the delivery was taken up.
	address []byte
	// read parses the delivery. A poll's also updates the feed's progress.
	read func(format.Reader, *Feed) (format.Reading, error)
}

var deliver = op.Define[delivery, Answer](op.Definition{Name: "deliver_to_feed", Effect: op.Writes, UsesMargin: true})

func (s *Service) deliver(ctx context.Context, call *op.Call, in delivery) (Answer, error) {
	f, feeds, err := s.find(ctx, call.Book, call.Actor.TokenID)
	if err != nil {
		return Answer{}, err
	}
	if f.lapsed() {
		// Returning Conflict keeps the delivery. It may really be from the broker, and some senders never retry.
		return Answer{}, op.Errorf(op.Conflict, "it came to an address whose member has left or may no longer trade: an admin must rotate the feed, "+
			"and replay its kept deliveries only if the broker sent them all")
	}
	reading, err := in.read(format.Reader{Book: call.Book, Provenance: f.Provenance, Rates: f.Rates, At: in.at}, f)
	if err != nil {
		return Answer{}, err
	}
	recorded, err := s.Positions.RecordFeed(ctx, call, position.Delivery{
		FeedID: f.ID, Provenance: f.Provenance, Since: f.CreatedAt, Entries: reading.Entries, Stops: reading.Stops, Marks: reading.Marks,
	})
	if err != nil {
		return Answer{}, err
	}
	if len(reading.Gaps) > 0 {
		gap := f.delivery(nil, in.at)
		gap.Digest, gap.Kind = digest([]byte(gap.ID)), Missing
		gap.Cause = "some fills of " + strings.Join(reading.Gaps, ", ") + " are no longer to be had, so the book's positions differ from the account's: import a statement that has them"
		if _, err := s.keepWithin(ctx, call, *f, gap); err != nil {
			return Answer{}, err
		}
	}
	answer := Answer{Recorded: recorded.Recorded, Duplicates: recorded.Duplicates, Notes: append(reading.Notes, recorded.Notes...)}
	if answer.Recorded > 0 && in.kept.Body != nil {
		if err := s.forgetMended(ctx, *f, in.kept.Body); err != nil {
			return Answer{}, err
		}
	}
	if err := s.file(ctx, call, *f, in, reading.Unpriced, &answer); err != nil {
		return Answer{}, err
	}
	if f.Recorded += answer.Recorded; len(answer.Notes) > 0 {
		f.Note = op.Clip(strings.Join(answer.Notes, "; "), 500)
	}
	if in.fresh && (f.HeardAt == nil || in.at.After(*f.HeardAt)) {
		f.HeardAt = &in.at
	}
	if in.fresh && in.address != nil && bytes.Equal(in.address, f.Digest) {
		if err := s.Store.Forget(ctx, f.ID, readdressed); err != nil {
			return Answer{}, err
		}
	}
	if err := s.Store.SaveFeed(ctx, *f); err != nil || !f.witnesses() {
		return answer, err
	}
	return answer, s.Orders.FinishReleases(ctx, call, heardByAll(feeds, call.Now))
}

// heardByAll is the time up to which every live feed has reported.
func heardByAll(feeds []Feed, now time.Time) time.Time {
	for _, f := range feeds {
		if heard := *cmp.Or(f.HeardAt, &time.Time{}); f.witnesses() && heard.Before(now) {
			now = heard
		}
	}
	return now
}
