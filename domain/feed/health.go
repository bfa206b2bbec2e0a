package feed

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// inFlight is how long a pending delivery may simply be on its way into the ledger.
	inFlight = 10 * time.Second
	// shownBytes of a kept body are enough to see what is wrong with it.
	shownBytes = 2000
)

// own picks the feed's deliveries from among its book's, but for those that are still on their way.
func (f Feed) own(kept []Kept, now time.Time) []Kept {
	return slices.DeleteFunc(slices.Clone(kept), func(k Kept) bool {
		return k.FeedID != f.ID || k.Kind == Pending && now.Sub(k.ReceivedAt) < inFlight
	})
}

// trouble says why the feed may have missed fills, or is blank.
func (f Feed) trouble(kept []Kept, now time.Time) string {
	if f.lapsed() {
		return "must be rotated by an admin, since its address was given to a member who has left or may no longer trade"
	}
	for _, k := range f.own(kept, now) {
		switch {
		case k.Kind == Stray, k.Kind == Unpriced:
		case k.Kind == Readdressed:
			return "has not reported at its new address"
		case k.Kind == Garbled && f.HeardAt != nil && !k.LastAt.After(*f.HeardAt):
			// A later good delivery shows that the sender has been fixed.
		default:
			return "has fills that could not be recorded"
		}
	}
	if quiet := now.Sub(*cmp.Or(f.HeardAt, &f.CreatedAt)); f.QuietMinutes > 0 && quiet > time.Duration(f.QuietMinutes)*time.Minute {
		return fmt.Sprintf("has not reported for %d minutes", int(quiet.Minutes()))
	}
	return ""
}

// blind implements [order.Blind].
func (s *Service) blind(ctx context.Context, call *op.Call) (string, error) {
	feeds, err := s.Store.Feeds(ctx, call.Book.ID)
	if err != nil {
		return "", err
	}
	kept, err := s.Store.Kept(ctx, call.Book.ID, 0)
	for _, f := range feeds {
		if why := f.trouble(kept, call.Now); f.witnesses() && why != "" {
			return fmt.Sprintf("The feed %q %s, so the room is not known. A person must see to it on the Connect page.", f.Name, why), err
		}
	}
	return "", err
}

func (f Feed) view(kept []Kept, now time.Time) View {
	view := View{
		ID: f.ID, Name: f.Name, Format: f.Format, Book: f.BookName, MemberID: f.MemberID,
		Provenance: f.Provenance, Address: f.Address, QuietMinutes: f.QuietMinutes,
		Rates: map[string]op.Decimal{}, Status: Working, CreatedAt: f.CreatedAt, HeardAt: f.HeardAt, Recorded: f.Recorded, Note: f.Note, Failure: f.Failure,
	}
	for currency, rate := range f.Rates {
		view.Rates[currency] = op.Dec(rate)
	}
	for _, k := range f.own(kept, now) {
		view.Kept = append(view.Kept, KeptView{k.ID, k.ReceivedAt, k.Cause, strings.ToValidUTF8(strings.ReplaceAll(string(k.Body), "\x00", ""), "")})
	}
	switch why := f.trouble(kept, now); {
	case f.RevokedAt != nil:
		view.Status = IsRevoked
	case why != "":
		view.Status, view.Trouble = Down, "It "+why+"."
	case f.HeardAt == nil:
		view.Status = Waiting
	}
	return view
}

func (s *Service) viewOf(ctx context.Context, call *op.Call, f Feed) (View, error) {
	kept, err := s.Store.Kept(ctx, call.Book.ID, shownBytes)
	return f.view(kept, call.Now), err
}

func (s *Service) list(ctx context.Context, call *op.Call, _ op.InBook) (out Listing, err error) {
	feeds, err := s.Store.Feeds(ctx, call.Book.ID)
	if err != nil {
		return out, err
	}
	kept, err := s.Store.Kept(ctx, call.Book.ID, shownBytes)
	for _, f := range feeds {
		out.Feeds = append(out.Feeds, f.view(kept, call.Now))
	}
	return out, err
}
