package feed

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"regexp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/feed/format"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// mostFeeds and mostRates bound what each order and delivery reads.
	mostFeeds, mostRates = 20, 50
	// polledQuietMinutes outlasts a few failed polls.
	polledQuietMinutes = 5
)

var accountAddress = regexp.MustCompile(`^0x[0-9a-f]{40}$`)

func (s *Service) create(ctx context.Context, call *op.Call, in CreateInput) (Issued, error) {
	f := Feed{
		ID: op.NewID(position.FeedKind), TeamID: call.Actor.TeamID, BookID: call.Book.ID, BookName: call.Book.Name,
		MemberID: call.Actor.MemberID, MemberRole: call.Actor.Role,
		Name: strings.Join(strings.Fields(in.Name), " "), Format: in.Format, Provenance: cmp.Or(in.Provenance, ledger.Live),
		Address: strings.ToLower(strings.TrimSpace(in.Address)), QuietMinutes: in.QuietMinutes, CreatedAt: call.Now,
	}
	if f.Format == format.TradingView {
		f.Provenance = cmp.Or(in.Provenance, ledger.Paper)
	}
	feeds, err := s.Store.Feeds(ctx, call.Book.ID)
	if err != nil {
		return Issued{}, err
	}
	feeds = slices.DeleteFunc(feeds, func(other Feed) bool { return other.RevokedAt != nil })
	var url string
	switch {
	case len(feeds) >= mostFeeds:
		return Issued{}, op.Errorf(op.Conflict, "a book may have at most %d feeds: revoke one first", mostFeeds)
	case f.Format != format.Hyperliquid && f.Address != "":
		return Issued{}, op.Invalid("address", "is only for Hyperliquid: leave it out")
	case f.Format != format.Hyperliquid:
		url = s.issue(&f)
	case !accountAddress.MatchString(f.Address):
		// The value is not quoted back, in case it is a private key.
		return Issued{}, op.Invalid("address", "must be the account's public address: 0x and 40 hexadecimal digits")
	case s.Exchange == nil:
		return Issued{}, op.Errorf(op.Conflict, "this server does not contact Hyperliquid: its operator must give it --hyperliquid-url")
	case slices.ContainsFunc(feeds, func(other Feed) bool { return other.Address == f.Address }):
		return Issued{}, op.Invalid("address", "already has a feed in this book")
	default:
		f.PollAt, f.QuietMinutes = &call.Now, cmp.Or(f.QuietMinutes, polledQuietMinutes)
	}
	f.record(call, Created, Value{})
	return Issued{f.view(nil, call.Now), url}, cmp.Or(s.Store.SaveFeed(ctx, f), s.witness(ctx, call, append(feeds, f)))
}

// issue gives a feed a new secret, and returns its address.
func (s *Service) issue(f *Feed) string {
	secret := rand.Text()
	f.Digest = digest([]byte(secret))
	return s.PublicURL + Path + secret
}

func digest(data []byte) []byte {
	sum := sha256.Sum256(data)
	return sum[:]
}

// find returns the book's feeds, and the one among them that has the id. It fails if that is revoked.
func (s *Service) find(ctx context.Context, book op.Book, id string) (*Feed, []Feed, error) {
	feeds, err := s.Store.Feeds(ctx, book.ID)
	switch i := slices.IndexFunc(feeds, func(f Feed) bool { return f.ID == id }); {
	case err != nil:
		return nil, nil, err
	case i < 0:
		return nil, nil, op.Errorf(op.NotFound, "the book %q has no feed %q", book.Name, id)
	case feeds[i].RevokedAt != nil:
		return nil, nil, op.Errorf(op.Conflict, "the feed is revoked: make a new one")
	default:
		return &feeds[i], feeds, nil
	}
}

// save stores a change that a person made, with its event.
func (s *Service) save(ctx context.Context, call *op.Call, f Feed, eventType string) (View, error) {
	f.record(call, eventType, Value{})
	if err := s.Store.SaveFeed(ctx, f); err != nil {
		return View{}, err
	}
	return s.viewOf(ctx, call, f)
}

// mayRotate allows only the feed's own member or an admin. Otherwise a trader could cut off another member's sender and impersonate it.
func mayRotate(actor op.Actor, memberID string) bool {
	return actor.MemberID == memberID || actor.Role.AtLeast(op.Admin)
}

// readdressed takes the place of a digest in a feed's one notice of the kind [Readdressed]. It is too short to be that of a body.
var readdressed = []byte(Readdressed)

func (s *Service) rotate(ctx context.Context, call *op.Call, in Ref) (out Issued, err error) {
	f, _, err := s.find(ctx, call.Book, in.FeedID)
	if err != nil {
		return out, err
	}
	if f.Format == format.Hyperliquid {
		return out, op.Errorf(op.Conflict, "a feed that is polled has no secret to rotate")
	}
	if !mayRotate(call.Actor, f.MemberID) {
		return out, op.Errorf(op.Forbidden, "only an admin, or the member who was given its address, may rotate this feed")
	}
	f.MemberID, f.MemberRole = call.Actor.MemberID, call.Actor.Role
	out.URL = s.issue(f)
	notice := f.delivery(nil, call.Now)
	notice.Digest, notice.Kind = readdressed, Readdressed
	notice.Cause = "the feed was rotated, and what is sent to its old address is lost: give its sender the new one, and have it repeat what was refused"
	if _, err := s.Store.Keep(ctx, notice, mostKept); err != nil {
		return Issued{}, err
	}
	out.View, err = s.save(ctx, call, *f, Rotated)
	return out, err
}

func (s *Service) setRate(ctx context.Context, call *op.Call, in RateInput) (View, error) {
	f, _, err := s.find(ctx, call.Book, in.FeedID)
	if err != nil {
		return View{}, err
	}
	if f.Rates == nil {
		f.Rates = map[string]decimal.Decimal{}
	}
	if f.Rates[strings.ToUpper(strings.TrimSpace(in.Currency))] = in.Rate.Decimal; len(f.Rates) > mostRates {
		return View{}, op.Invalid("currency", "would be one too many: a feed may have %d rates", mostRates)
	}
	return s.save(ctx, call, *f, RateSet)
}

func (s *Service) revoke(ctx context.Context, call *op.Call, in Ref) (View, error) {
	f, feeds, err := s.find(ctx, call.Book, in.FeedID)
	if err != nil {
		return View{}, err
	}
	f.RevokedAt, f.PollAt = &call.Now, nil
	view, err := s.save(ctx, call, *f, Revoked)
	if err != nil {
		return View{}, err
	}
	return view, s.witness(ctx, call, feeds)
}

// witness sets the book's Witnessed flag to whether it has a live feed. When the flag is cleared, the
// agents' reports that were withheld start to count.
func (s *Service) witness(ctx context.Context, call *op.Call, feeds []Feed) error {
	witnessed := slices.ContainsFunc(feeds, Feed.witnesses)
	if witnessed == call.Book.Witnessed {
		return nil
	}
	call.Book.Witnessed = witnessed
	if err := s.Books.SaveBook(ctx, call.Book); err != nil || witnessed {
		return err
	}
	if err := s.Positions.TrustHearsay(ctx, call); err != nil {
		return err
	}
	if err := s.Ledger.AcceptHearsay(ctx, call.Book); err != nil {
		return err
	}
	if err := s.Orders.FinishReleases(ctx, call, call.Now); err != nil {
		return err
	}
	return s.Ledger.Moved(ctx, call, ledger.Move{Restated: true})
}
