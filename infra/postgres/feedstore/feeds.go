// Package feedstore stores feeds, and the deliveries that they keep.
package feedstore

import (
	"context"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/feed"
	"github.com/ballast-desk/ballast/infra/postgres"
)

// Store is a [feed.Store].
type Store struct{}

const (
	// madeColumns never change.
	madeColumns  = "id, team_id, book_id, book_name, name, format, provenance, address, quiet_minutes, created_at"
	stateColumns = "member_id, digest, rates, revoked_at, heard_at, recorded, note, poll_at, failures, failure, progress"
	memberRole   = "coalesce((SELECT m.role FROM members m WHERE m.id = feeds.member_id AND m.left_at IS NULL), '')"
	selectFeeds  = "SELECT " + madeColumns + ", " + stateColumns + ", " + memberRole + " FROM feeds WHERE "
)

var saveFeed = postgres.Numbered("INSERT INTO feeds (" + madeColumns + ", " + stateColumns + ") VALUES (" + postgres.Marks(madeColumns+","+stateColumns) +
	") ON CONFLICT (id) DO UPDATE SET " + postgres.SetExcluded(stateColumns))

func feedFields(f *feed.Feed) []any {
	return []any{
		&f.ID, &f.TeamID, &f.BookID, &f.BookName, &f.Name, &f.Format, &f.Provenance, &f.Address, &f.QuietMinutes, &f.CreatedAt,
		&f.MemberID, &f.Digest, &f.Rates, &f.RevokedAt, &f.HeardAt, &f.Recorded, &f.Note, &f.PollAt, &f.Failures, &f.Failure, &f.Progress,
	}
}

func selectedFields(f *feed.Feed) []any { return append(feedFields(f), &f.MemberRole) }

// SaveFeed adds or overwrites a feed.
func (Store) SaveFeed(ctx context.Context, f feed.Feed) error {
	if f.Rates == nil {
		f.Rates = map[string]decimal.Decimal{}
	}
	postgres.Later(ctx, saveFeed, feedFields(&f)...)
	return nil
}

// Feeds lists a book's feeds.
func (Store) Feeds(ctx context.Context, bookID string) ([]feed.Feed, error) {
	return postgres.FindAllInto(ctx, selectedFields, selectFeeds+"book_id = $1 ORDER BY id", bookID)
}

// SavePoll stores a poll's failure.
func (Store) SavePoll(ctx context.Context, f feed.Feed) error {
	postgres.Later(ctx, "UPDATE feeds SET poll_at = $2, failures = $3, failure = $4 WHERE id = $1 AND revoked_at IS NULL", f.ID, f.PollAt, f.Failures, f.Failure)
	return nil
}

// FeedByDigest finds the feed that has a secret.
func (Store) FeedByDigest(ctx context.Context, digest []byte) (*feed.Feed, error) {
	found, err := postgres.FindAllInto(ctx, selectedFields, selectFeeds+"digest = $1 AND revoked_at IS NULL", digest)
	if len(found) == 0 {
		return nil, err
	}
	return &found[0], err
}

// Due lists the feeds that have work waiting.
func (Store) Due(ctx context.Context, now, pendingBefore time.Time) ([]feed.Feed, error) {
	return postgres.FindAllInto(ctx, selectedFields, selectFeeds+`revoked_at IS NULL
		AND (poll_at <= $1 OR id IN (SELECT feed_id FROM feed_deliveries WHERE kind = 'pending' AND received_at <= $2)) ORDER BY poll_at NULLS FIRST`, now, pendingBefore)
}

// Keep stores a delivery if the quota allows. A delivery that was refused does not go back to pending when it is tried again.
func (Store) Keep(ctx context.Context, k feed.Kept, most feed.Quota) (bool, error) {
	fresh, err := postgres.FindAllInto(ctx, func(fresh *bool) []any { return []any{fresh} }, `
		WITH was AS (SELECT kind FROM feed_deliveries WHERE feed_id = $2 AND digest = $3)
		INSERT INTO feed_deliveries (id, feed_id, digest, body, kind, cause, received_at, last_at)
		SELECT $1::text, $2::text, $3::bytea, coalesce($4::bytea, ''), $5::text, $6::text, $7::timestamptz, $8::timestamptz WHERE EXISTS (SELECT FROM was)
			OR (SELECT count(*) < $9 AND coalesce(sum(octet_length(body)), 0) < $10::bigint FROM feed_deliveries WHERE feed_id = $2 AND kind = $5)
		ON CONFLICT (feed_id, digest) DO UPDATE SET kind = excluded.kind, cause = excluded.cause, last_at = excluded.last_at
			WHERE excluded.kind <> 'pending' OR feed_deliveries.kind = 'pending'
		RETURNING NOT EXISTS (SELECT FROM was WHERE kind = $5)`,
		k.ID, k.FeedID, k.Digest, k.Body, k.Kind, k.Cause, k.ReceivedAt, k.LastAt, most.Count, most.Bytes)
	return len(fresh) > 0 && fresh[0], err
}

// Kept lists the deliveries of a book's feeds, but for those that are revoked.
func (Store) Kept(ctx context.Context, bookID string, bodyBytes int) ([]feed.Kept, error) {
	return postgres.FindAllInto(ctx, func(k *feed.Kept) []any {
		return []any{&k.ID, &k.FeedID, &k.Digest, &k.Body, &k.Kind, &k.Cause, &k.ReceivedAt, &k.LastAt}
	}, `SELECT id, feed_id, digest, substr(body, 1, $2), kind, cause, received_at, last_at FROM feed_deliveries
		WHERE feed_id IN (SELECT id FROM feeds WHERE book_id = $1 AND revoked_at IS NULL) ORDER BY id`, bookID, bodyBytes)
}

// Body reads the whole of a kept delivery.
func (Store) Body(ctx context.Context, id string) ([]byte, error) {
	found, err := postgres.FindAllInto(ctx, func(body *[]byte) []any { return []any{body} }, "SELECT body FROM feed_deliveries WHERE id = $1", id)
	if len(found) == 0 {
		return nil, err
	}
	return found[0], err
}

// Forget drops kept deliveries.
func (Store) Forget(ctx context.Context, feedID string, digests ...[]byte) error {
	postgres.Later(ctx, "DELETE FROM feed_deliveries WHERE feed_id = $1 AND digest = ANY($2)", feedID, digests)
	return nil
}
