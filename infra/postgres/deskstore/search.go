package deskstore

import (
	"context"
	"database/sql"
	"unicode"

	"github.com/ballast-desk/ballast/domain/desk"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/infra/postgres"
	"github.com/ballast-desk/ballast/infra/postgres/ledgerstore"
)

// Each of these selects a hit from a table named t, with its book as b.
const (
	decisionHit = "'decision', t.id, b.name, initcap(t.kind) || ' of ' || t.symbol, '', t.made_at, 0"
	intentHit   = "'intent', t.id, b.name, concat_ws(' ', initcap(t.side), trim_scale(t.quantity), t.symbol), t.reasoning, t.created_at, 0"
	lessonHit   = "'lesson', t.id, '', 'Lesson from ' || t.strategy, concat_ws(' · ', t.description, nullif(t.evidence, '')), t.created_at, 0"
	planHit     = "'plan', t.id, b.name, 'Plan' || coalesce(' for ' || nullif(t.regime, ''), ''), t.reasoning, t.created_at, 0"
	eventHit    = "'event', t.subject_id, coalesce(b.name, ''), t.type, '', t.chained_at, t.seq"
)

func scanHit(rows *sql.Rows) (h desk.Hit, err error) {
	err = rows.Scan(&h.Kind, &h.ID, &h.Book, &h.Title, &h.Excerpt, &h.At, &h.Seq)
	return h, err
}

// WithID finds the records that have the id. It looks in each book in turn, since the tables' keys start with book_id.
func (Store) WithID(ctx context.Context, id string) ([]desk.Hit, error) {
	return postgres.AllRows(postgres.Tx(ctx).Raw(`
		SELECT `+decisionHit+` FROM books b, LATERAL (SELECT * FROM decisions WHERE book_id = b.id AND id = @id OFFSET 0) t
		UNION ALL SELECT `+intentHit+` FROM books b, LATERAL (SELECT * FROM intents WHERE book_id = b.id AND id = coalesce(
			(SELECT intent_id FROM preflights WHERE book_id = b.id AND id = @id),
			(SELECT intent_id FROM paper_fills WHERE book_id = b.id AND id = @id), @id) OFFSET 0) t
		UNION ALL SELECT `+lessonHit+` FROM lessons t WHERE t.id = @id
		UNION ALL SELECT `+planHit+` FROM plans t JOIN books b ON b.id = t.book_id WHERE t.id = @id`, sql.Named("id", id)), scanHit)
}

// EventAbout finds a subject's latest event.
func (Store) EventAbout(ctx context.Context, subjectID string) ([]desk.Hit, error) {
	return latestEvent(ctx, "subject_id = ?", subjectID)
}

// EventHashed reads the chain for an event with the hash.
func (Store) EventHashed(ctx context.Context, hash string) ([]desk.Hit, error) {
	return latestEvent(ctx, "? IN (data_hash, content_hash)", hash)
}

func latestEvent(ctx context.Context, condition, value string) ([]desk.Hit, error) {
	// The offset keeps the planner from walking the whole chain in order of seq.
	return postgres.AllRows(postgres.Tx(ctx).Raw(`SELECT `+eventHit+` FROM (SELECT * FROM events WHERE `+condition+` OFFSET 0) t
		LEFT JOIN books b ON b.id = t.book_id ORDER BY t.seq DESC LIMIT 1`, value), scanHit)
}

// LessonsWith finds the lessons that have all the words, or whose bans do.
func (Store) LessonsWith(ctx context.Context, words []string, limit int) ([]desk.Hit, error) {
	const text = "t.strategy, t.category, t.description, t.evidence, (SELECT string_agg(pattern, ' ') FROM bans WHERE lesson_id = t.id)"
	return postgres.AllRows(postgres.WithWords(postgres.Tx(ctx).Table("lessons t").Select(lessonHit), text, words).Order("t.id DESC").Limit(limit), scanHit)
}

// PlansWith finds the plans that have all the words.
func (Store) PlansWith(ctx context.Context, words []string, limit int) ([]desk.Hit, error) {
	query := postgres.Tx(ctx).Table("plans t").Select(planHit).Joins("JOIN books b ON b.id = t.book_id")
	return postgres.AllRows(postgres.WithWords(query, "t.regime, t.planned_action, t.reasoning", words).Order("t.id DESC").Limit(limit), scanHit)
}

// TradesStarting finds trades by the start of their id, as a range of the primary key.
func (Store) TradesStarting(ctx context.Context, bookID, prefix string, limit int) ([]ledger.Trade, error) {
	query := postgres.OfBook(ctx, "trades", ledgerstore.TradeColumns.Names(), bookID).Where("id BETWEEN ? AND ?", prefix, prefix+string(unicode.MaxRune))
	return postgres.AllRows(query.Order("id").Limit(limit), ledgerstore.ScanTrade)
}
