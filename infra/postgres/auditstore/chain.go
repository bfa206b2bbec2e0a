// Package auditstore stores the chain of events, its checkpoints and its batches.
package auditstore

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/infra/postgres"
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

// LockHead returns the head, and locks it until the commit.
func (Chain) LockHead(ctx context.Context) (audit.Head, error) {
	if moved := *postgres.Memo[*audit.Head](ctx); moved != nil {
		return *moved, nil
	}
	head, err := postgres.Find(ctx, func(row postgres.Scanner) (head audit.Head, err error) {
		err = row.Scan(&head.Seq, &head.DataHash, &head.NotBefore)
		return head, err
	}, `SELECT seq, data_hash, not_before FROM chain_heads FOR UPDATE`)
	switch {
	case err != nil:
		return audit.Head{}, fmt.Errorf("lock the chain's head: %w", err)
	case head == nil:
		return audit.Head{}, errors.New("the team's chain has no head")
	}
	return *head, nil
}

// Extend stores the links and moves the head. Its statements are sent in the same round trip as the commit.
func (Chain) Extend(ctx context.Context, links []audit.Link) error {
	for _, link := range links {
		postgres.Later(ctx, `
			WITH added AS (
				INSERT INTO events (seq, type, book_id, subject_id, chained_at, body, content_hash, prev_hash, data_hash)
				VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9))
			UPDATE chain_heads SET seq = $1, data_hash = $9, not_before = $5, event_bytes = event_bytes + $10`,
			link.Seq, link.Type, link.BookID, link.SubjectID, link.ChainedAt, link.Body, link.ContentHash, link.PrevHash, link.DataHash, len(link.Body))
		*postgres.Memo[*audit.Head](ctx) = &audit.Head{Seq: link.Seq, DataHash: link.DataHash, NotBefore: link.ChainedAt}
	}
	return nil
}

// LinksAbout returns a subject's events, oldest first.
func (Chain) LinksAbout(ctx context.Context, bookID, subjectID string) ([]audit.Link, error) {
	var rows []eventRow
	// MATERIALIZED stops the planner from scanning the whole chain in order of seq.
	err := postgres.Tx(ctx).Raw(`
		WITH about AS MATERIALIZED (SELECT * FROM events WHERE subject_id = ? AND book_id = ?)
		SELECT * FROM about ORDER BY seq`, subjectID, bookID).Scan(&rows).Error
	return postgres.Convert(rows, eventRow.link), err
}
