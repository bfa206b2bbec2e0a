package postgres

import (
	"context"
	"fmt"
	"time"

	"github.com/ballast-desk/ballast/domain/audit"
)

// Chain stores each team's events. It is an [audit.ChainStore] and an [audit.History].
type Chain struct{}

type eventRow struct {
	Seq       int64
	Type      string
	BookID    string
	SubjectID string
	ChainedAt time.Time

	Body        []byte
	ContentHash string
	PrevHash    string
	DataHash    string
}

func (eventRow) TableName() string { return "events" }

func (r eventRow) link() audit.Link { return audit.Link(r) }

// LockHead returns the head, and holds it until the commit.
func (Chain) LockHead(ctx context.Context) (audit.Head, error) {
	var head audit.Head
	err := tx(ctx).Raw(`SELECT seq, data_hash, not_before FROM chain_heads FOR UPDATE`).Row().
		Scan(&head.Seq, &head.DataHash, &head.NotBefore)
	if err != nil {
		return audit.Head{}, fmt.Errorf("lock the chain's head: %w", err)
	}
	return head, nil
}

// Extend stores the links and moves the head, in one round trip for each.
func (Chain) Extend(ctx context.Context, links []audit.Link) error {
	for _, link := range links {
		err := tx(ctx).Exec(`
			WITH added AS (
				INSERT INTO events (seq, type, book_id, subject_id, chained_at, body, content_hash, prev_hash, data_hash)
				VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
				RETURNING seq, data_hash, chained_at, octet_length(body) AS bytes)
			UPDATE chain_heads SET seq = added.seq, data_hash = added.data_hash, not_before = added.chained_at, event_bytes = event_bytes + added.bytes
			FROM added`,
			link.Seq, link.Type, link.BookID, link.SubjectID, link.ChainedAt, link.Body, link.ContentHash, link.PrevHash, link.DataHash).Error
		if err != nil {
			return fmt.Errorf("store event %d: %w", link.Seq, err)
		}
	}
	return nil
}

// LinksAbout returns a subject's events, oldest first.
func (Chain) LinksAbout(ctx context.Context, bookID, subjectID string) ([]audit.Link, error) {
	var rows []eventRow
	// The fence keeps the planner from walking the whole chain in order of seq.
	err := tx(ctx).Raw(`
		WITH about AS MATERIALIZED (SELECT * FROM events WHERE subject_id = ? AND book_id = ?)
		SELECT * FROM about ORDER BY seq`, subjectID, bookID).Scan(&rows).Error
	return convert(rows, eventRow.link), err
}
