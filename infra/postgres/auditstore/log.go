package auditstore

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/infra/postgres"
)

const (
	linkColumns = "seq, type, book_id, subject_id, chained_at, body, content_hash, prev_hash, data_hash"
	// linkBatch is how many events are read at once: about 1 MB of usual ones, and tens of MB of the largest.
	linkBatch = 500
)

var _ audit.Log = Chain{}

func scanLink(rows *sql.Rows) (l audit.Link, err error) {
	err = rows.Scan(&l.Seq, &l.Type, &l.BookID, &l.SubjectID, &l.ChainedAt, &l.Body, &l.ContentHash, &l.PrevHash, &l.DataHash)
	return l, err
}

// Head returns the head without locking it.
func (Chain) Head(ctx context.Context) (audit.Head, error) {
	var head audit.Head
	err := postgres.Tx(ctx).Raw(`SELECT seq, data_hash, not_before FROM chain_heads`).Row().Scan(&head.Seq, &head.DataHash, &head.NotBefore)
	if err != nil {
		return audit.Head{}, fmt.Errorf("read the chain's head: %w", err)
	}
	return head, nil
}

// EachLink visits the stored links from first to last, a batch at a time.
func (Chain) EachLink(ctx context.Context, first, last int64, visit func(audit.Link) error) error {
	for first <= last {
		// A closed range keeps each batch cheap whatever plan it gets, even on a table that was never analysed.
		end := first + min(last-first, linkBatch-1)
		links, err := postgres.AllRows(postgres.Tx(ctx).Table("events").Select(linkColumns).Where("seq BETWEEN ? AND ?", first, end).Order("seq"), scanLink)
		if err != nil {
			return fmt.Errorf("read events from %d: %w", first, err)
		}
		for _, link := range links {
			if err := visit(link); err != nil {
				return err
			}
		}
		if end == last {
			break
		}
		if first = end + 1; len(links) == 0 {
			var next sql.NullInt64
			if err := postgres.Tx(ctx).Raw(`SELECT min(seq) FROM events WHERE seq >= ?`, first).Row().Scan(&next); err != nil || !next.Valid {
				return err
			}
			first = next.Int64
		}
	}
	return nil
}

// SeqsOfDays returns the first and last seq chained in the days.
func (Chain) SeqsOfDays(ctx context.Context, first, last audit.Day) (firstSeq, lastSeq int64, err error) {
	err = postgres.Tx(ctx).Raw(`SELECT
		coalesce((SELECT seq FROM events WHERE chained_at >= @start AND chained_at < @end ORDER BY chained_at, seq LIMIT 1), 0),
		coalesce((SELECT seq FROM events WHERE chained_at >= @start AND chained_at < @end ORDER BY chained_at DESC, seq DESC LIMIT 1), 0)`,
		sql.Named("start", first.Start()), sql.Named("end", last.End())).Row().Scan(&firstSeq, &lastSeq)
	return firstSeq, lastSeq, err
}

// Seals returns the checkpoints of the days, each with its token or its attempts.
func (Chain) Seals(ctx context.Context, first, last audit.Day) ([]audit.Seal, error) {
	return postgres.AllRows(seals(ctx).Where("day BETWEEN ?::date AND ?::date", string(first), string(last)).Order("day, last_seq, final"), scanSeal)
}

// PublicKeys lists the stored keys, oldest first.
func (Chain) PublicKeys(ctx context.Context) ([]audit.PublicKey, error) {
	return postgres.AllRows(postgres.Tx(ctx).Table("signing_keys").Select("id, public_key").Order("added_at, id"), func(rows *sql.Rows) (key audit.PublicKey, err error) {
		err = rows.Scan(&key.ID, (*[]byte)(&key.Key))
		return key, err
	})
}
