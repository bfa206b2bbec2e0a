// Package feed lets a broker tell a book of its fills, so that the brakes need not take an agent's word.
//
// A feed is a secret address that takes deliveries, or a public account that Ballast polls. Its fills are confirmed.
// While a book has a live feed it is witnessed: see [op.Book]. A feed that may have missed a fill stops new risk.
package feed

import (
	"context"
	"log/slog"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/feed/format"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk/order"
	"github.com/ballast-desk/ballast/domain/team"
)

// Feed is one source of a book's fills.
type Feed struct {
	ID, TeamID, BookID, BookName string
	// MemberID made it or last rotated it, and so knows its secret. MemberRole is their present role, or blank once they have left.
	MemberID   string
	MemberRole op.Role
	Name       string
	Format     format.Format
	Provenance ledger.Provenance
	// Digest is the hash of its secret. A feed that is polled has none, and has the account's Address instead.
	Digest  []byte
	Address string
	// QuietMinutes is how long it may go unheard, or 0 for any time.
	QuietMinutes int
	Rates        map[string]decimal.Decimal
	CreatedAt    time.Time
	RevokedAt    *time.Time

	// HeardAt is the time of its last good delivery, and Note the latest remark on what one left out. Recorded counts all of its fills.
	HeardAt  *time.Time
	Recorded int
	Note     string

	// PollAt is when it is next polled. Failures counts the polls that have failed in a row, and Failure says why the last did.
	PollAt   *time.Time
	Failures int
	Failure  string
	Progress format.Progress
}

func (f Feed) witnesses() bool { return f.RevokedAt == nil && f.Provenance == ledger.Live }

// lapsed reports whether the feed's secret is known to a member who may no longer add fills. A feed that is polled has no secret.
func (f Feed) lapsed() bool {
	return f.Format != format.Hyperliquid && !f.MemberRole.AtLeast(op.Trader)
}

func (f Feed) actor() op.Actor {
	return op.Actor{Kind: op.Feed, TokenID: f.ID, TeamID: f.TeamID, MemberID: f.MemberID, Role: op.Trader, BookName: f.BookName}
}

// Kind is why a delivery is kept. Its values are stored.
type Kind string

// The kinds.
const (
	// Pending was not refused, and is tried again until it is recorded.
	Pending Kind = "pending"
	// Refused has fills that cannot be recorded as they are.
	Refused Kind = "refused"
	// Garbled is not JSON, or is too large to keep.
	Garbled Kind = "garbled"
	// Stray could not be read, and has no sign of a fill.
	Stray Kind = "stray"
	// Unpriced is in the ledger, but for fees in a currency that has no rate.
	Unpriced Kind = "unpriced"
	// Missing stands for fills that never came. It has no body.
	Missing Kind = "missing"
	// Readdressed stands for what may still be sent to the address that a feed had before it was rotated. It has no body.
	Readdressed Kind = "readdressed"
)

// Kept is a delivery that is not, or not wholly, in the ledger. Those of a feed with the same Digest are one.
type Kept struct {
	ID, FeedID   string
	Digest, Body []byte
	Kind         Kind
	Cause        string
	// ReceivedAt is when it first came, and LastAt when it last did.
	ReceivedAt, LastAt time.Time
}

// Store holds the feeds of the open transaction's team.
type Store interface {
	// SaveFeed adds or overwrites a feed. It needs the book's lock.
	SaveFeed(ctx context.Context, f Feed) error
	// Feeds lists a book's, the oldest first.
	Feeds(ctx context.Context, bookID string) ([]Feed, error)
	// SavePoll stores only PollAt, Failures and Failure.
	SavePoll(ctx context.Context, f Feed) error

	// Keep stores a delivery, or its new kind and cause. It stores no new one once the feed has the most of its kind.
	// It reports whether the delivery was not already there with that kind.
	Keep(ctx context.Context, k Kept, most Quota) (fresh bool, err error)
	// Kept lists what a book's feeds have kept, the oldest first, each with no more than so many bytes of its body.
	Kept(ctx context.Context, bookID string, bodyBytes int) ([]Kept, error)
	// Body is nil if the delivery is no longer kept.
	Body(ctx context.Context, id string) ([]byte, error)
	Forget(ctx context.Context, feedID string, digests ...[]byte) error

	// The rest read the directory. FeedByDigest is nil unless a feed that is not revoked has the digest.
	FeedByDigest(ctx context.Context, digest []byte) (*Feed, error)
	// Due lists the feeds that are to be polled by a time, or that have had a pending delivery since before another.
	Due(ctx context.Context, now, pendingBefore time.Time) ([]Feed, error)
}

// Quota bounds the deliveries of one kind that a feed keeps.
type Quota struct{ Count, Bytes int }

// Books stores a book's settings.
type Books interface {
	SaveBook(ctx context.Context, book op.Book) error
}

// Service runs the feeds.
type Service struct {
	Store      Store
	Books      Books
	Ledger     *ledger.Service
	Positions  *position.Service
	Orders     *order.Service
	Transactor op.Transactor
	Limiter    team.Limiter
	Clock      op.Clock
	Logger     *slog.Logger
	// Exchange is nil if Hyperliquid may not be contacted.
	Exchange  Exchange
	PublicURL string
	// Rate is the deliveries a second of each feed, or 0 for any number.
	Rate int

	runner *op.Runner
}

// Register attaches the operations, and gives the order service its check of the feeds' health.
func (s *Service) Register(r *op.Runner) {
	op.Handle(r, Create, s.create)
	op.Handle(r, List, s.list)
	op.Handle(r, Rotate, s.rotate)
	op.Handle(r, SetRate, s.setRate)
	op.Handle(r, Replay, s.replay)
	op.Handle(r, Dismiss, s.dismiss)
	op.Handle(r, Revoke, s.revoke)
	op.HandleInternal(r, deliver, s.deliver)
	op.HandleInternal(r, keep, s.keep)
	s.runner, s.Orders.Blind = r, s.blind
}

// The types of event, whose subject is the feed. Its fills are in fills.recorded, with the feed as the actor.
const (
	Created         = "feed.created"
	Rotated         = "feed.rotated"
	RateSet         = "feed.rate_set"
	Revoked         = "feed.revoked"
	DeliveryRefused = "feed.refused"
	Replayed        = "feed.replayed"
	Dismissed       = "feed.dismissed"
)

// Value is the value of every event. It is hashed into the chain, so its JSON is a released format.
// It has neither the secret nor the polled address, which may identify a person.
type Value struct {
	Name         string                     `json:"name"`
	Format       format.Format              `json:"format"`
	Provenance   ledger.Provenance          `json:"provenance"`
	QuietMinutes int                        `json:"quiet_minutes,omitzero"`
	Rates        map[string]decimal.Decimal `json:"rates,omitempty"`
	// Cause is why a delivery was refused, and Deliveries how many were replayed or dismissed.
	Cause      string `json:"cause,omitzero"`
	Deliveries int    `json:"deliveries,omitzero"`
}

func (f Feed) record(call *op.Call, eventType string, value Value) {
	value.Name, value.Format, value.Provenance, value.QuietMinutes, value.Rates = f.Name, f.Format, f.Provenance, f.QuietMinutes, f.Rates
	call.Record(op.Event{Type: eventType, BookID: f.BookID, SubjectID: f.ID, Value: value})
}
