package ledgerstore

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/infra/postgres"
)

var spansBetween = "SELECT last_at, last_id, summary FROM state_spans WHERE " + postgres.InBook + " AND level = (SELECT $6::smallint) AND " +
	between("last_at", "last_id") + " ORDER BY last_at, last_id"

const (
	deleteSpan  = "DELETE FROM state_spans WHERE book_id = $1 AND level = $2 AND last_at = $3 AND last_id = $4"
	upsertSpans = `INSERT INTO state_spans (book_id, level, last_at, last_id, summary)
		SELECT $1::text, $2::smallint, unnest($3::timestamptz[]), unnest($4::text[]), unnest($5::bytea[])
		ON CONFLICT (book_id, level, last_at, last_id) DO UPDATE SET summary = excluded.summary`
)

// Spans returns a level's spans between two places.
func (Store) Spans(ctx context.Context, bookID string, level ledger.Level, after, upTo ledger.Place) (spans []ledger.Span, err error) {
	postgres.Later(ctx, spansBetween, bookID, after.At, after.ID, upTo.At, upTo.ID, int(level)).Query(func(rows pgx.Rows) error {
		var last ledger.Place
		var summary []byte
		_, err := pgx.ForEachRow(rows, []any{&last.At, &last.ID, &summary}, func() error {
			spans = append(spans, ledger.ParseSpan(last, summary))
			return nil
		})
		return err
	})
	err = postgres.SendNow(ctx)
	return spans, err
}

// SaveSpans stores some spans of a level, and deletes others.
func (Store) SaveSpans(ctx context.Context, bookID string, level ledger.Level, spans []ledger.Span, gone []ledger.Place) error {
	for _, last := range gone {
		postgres.Later(ctx, deleteSpan, bookID, int(level), last.At, last.ID)
	}
	if len(spans) > 0 {
		postgres.Later(ctx, upsertSpans, bookID, int(level),
			postgres.Convert(spans, func(s ledger.Span) time.Time { return s.Last().At }),
			postgres.Convert(spans, func(s ledger.Span) string { return s.Last().ID }),
			postgres.Convert(spans, ledger.Span.Bytes))
	}
	return nil
}
