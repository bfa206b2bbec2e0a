package feed

import (
	"context"
	"fmt"
	"slices"

	"github.com/ballast-desk/ballast/domain/feed/format"
	"github.com/ballast-desk/ballast/domain/op"
)

// mostKept bounds what a sender that fails for ever can store. By then its feed has long been down.
var mostKept = Quota{Count: 200, Bytes: 32 << 20}

// keeping is the input of [keep].
type keeping struct {
	feed Feed
	kept Kept
}

// keep takes no book's lock and waits in no queue, since the delivery may have failed while waiting for one of those.
var keep = op.Define[keeping, op.None](op.Definition{Name: "keep_delivery", Effect: op.Writes, Urgent: true})

// refuse keeps a delivery with the cause of its failure. The Runner logs any failure to do so.
func (s *Service) refuse(ctx context.Context, f Feed, k Kept, kind Kind, cause error) {
	k.Kind, k.Cause = kind, op.Clip(op.AsError(cause).Message, 500)
	_, _ = keep.Call(ctx, s.runner, f.actor(), keeping{f, k})
}

func (s *Service) keep(ctx context.Context, call *op.Call, in keeping) (op.None, error) {
	_, err := s.keepWithin(ctx, call, in.feed, in.kept)
	return op.None{}, err
}

// keepWithin reports whether the delivery is newly kept.
func (s *Service) keepWithin(ctx context.Context, call *op.Call, f Feed, k Kept) (bool, error) {
	fresh, err := s.Store.Keep(ctx, k, mostKept)
	if fresh && k.Kind != Pending {
		f.record(call, DeliveryRefused, Value{Cause: k.Cause})
	}
	return fresh, err
}

// file runs after a delivery is recorded. It deletes the kept copy, unless some of the delivery's fees still need a rate.
func (s *Service) file(ctx context.Context, call *op.Call, f Feed, in delivery, unpriced string, answer *Answer) error {
	if unpriced == "" {
		return s.Store.Forget(ctx, f.ID, in.kept.Digest)
	}
	k := in.kept
	k.Kind, k.Cause = Unpriced, fmt.Sprintf("its fees in %s are left out, though its fills count: give the feed a rate for %[1]s, and replay the delivery", unpriced)
	if answer.Notes = append(answer.Notes, k.Cause); in.fresh && answer.Recorded == 0 {
		return nil // an earlier delivery has the same fees
	}
	kept, err := s.keepWithin(ctx, call, f, k)
	if err == nil && !kept && answer.Recorded > 0 {
		// Too many unpriced deliveries are kept already. Keep this one as refused, which marks the feed as down.
		k.Kind = Refused
		_, err = s.keepWithin(ctx, call, f, k)
	}
	return err
}

// forgetMended drops the refused deliveries whose sender has now sent all of their fills again.
func (s *Service) forgetMended(ctx context.Context, f Feed, recorded []byte) error {
	// A larger body is truncated, so it never matches, and a person must deal with it.
	const mostBytes = 16 << 10
	kept, err := s.Store.Kept(ctx, f.BookID, mostBytes)
	var mended [][]byte
	for _, k := range kept {
		if k.FeedID == f.ID && k.Kind == Refused && format.Mends(f.Format, recorded, k.Body) {
			mended = append(mended, k.Digest)
		}
	}
	if len(mended) == 0 {
		return err
	}
	return s.Store.Forget(ctx, f.ID, mended...)
}

// retry tries the feed's kept deliveries of some kinds again, and returns how many there were and how many fills were new.
func (s *Service) retry(ctx context.Context, f Feed, kinds ...Kind) (tried, recorded int, err error) {
	read := func(body func(context.Context) error) error {
		return s.Transactor.Transact(ctx, op.Access{TeamID: f.TeamID, ReadOnly: true}, body)
	}
	var kept []Kept
	if err := read(func(ctx context.Context) (err error) { kept, err = s.Store.Kept(ctx, f.BookID, 0); return err }); err != nil {
		return 0, 0, err
	}
	for _, k := range f.own(kept, s.Clock.Now()) {
		if !slices.Contains(kinds, k.Kind) {
			continue
		}
		if err := read(func(ctx context.Context) (err error) { k.Body, err = s.Store.Body(ctx, k.ID); return err }); err != nil {
			return tried, recorded, err
		}
		if k.Body != nil {
			answer, _ := s.attempt(ctx, f, k, false) // its failure is kept with it
			tried, recorded = tried+1, recorded+answer.Recorded
		}
	}
	return tried, recorded, nil
}

func (s *Service) replay(ctx context.Context, call *op.Call, in Ref) (out ReplayOutput, err error) {
	var f *Feed
	find := func(ctx context.Context) (err error) {
		f, _, err = s.find(ctx, call.Book, in.FeedID)
		return err
	}
	if err := call.Transact(ctx, find); err != nil {
		return out, err
	}
	// The idempotency key belongs to the person's request, and must not be reused for each delivery.
	request := op.RequestFrom(ctx)
	request.IdempotencyKey = ""
	asFeed := op.WithRequest(ctx, request)
	var tried int
	if f.Format == format.Hyperliquid {
		out.Recorded, _ = s.poll(asFeed, *f) // its failure is in the view
	} else if tried, out.Recorded, err = s.retry(asFeed, *f, Pending, Refused, Unpriced); err != nil {
		return out, err
	}
	return op.Answer(ctx, call, func(ctx context.Context) (ReplayOutput, error) {
		if err := find(ctx); err != nil {
			return out, err
		}
		f.record(call, Replayed, Value{Deliveries: tried})
		out.Feed, err = s.viewOf(ctx, call, *f)
		return out, err
	})
}

func (s *Service) dismiss(ctx context.Context, call *op.Call, in DismissInput) (View, error) {
	f, _, err := s.find(ctx, call.Book, in.FeedID)
	if err != nil {
		return View{}, err
	}
	kept, err := s.Store.Kept(ctx, call.Book.ID, 0)
	if err != nil {
		return View{}, err
	}
	var digests [][]byte
	for _, k := range f.own(kept, call.Now) {
		if in.Through == "" || k.ID <= in.Through {
			digests = append(digests, k.Digest)
		}
	}
	if len(digests) > 0 {
		f.record(call, Dismissed, Value{Deliveries: len(digests)})
		if err := s.Store.Forget(ctx, f.ID, digests...); err != nil {
			return View{}, err
		}
	}
	return s.viewOf(ctx, call, *f)
}
