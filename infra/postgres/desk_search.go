package postgres

import (
	"context"
	"database/sql"
	"unicode"

	"gorm.io/gorm"

	"github.com/ballast-desk/ballast/domain/desk"
	"github.com/ballast-desk/ballast/domain/memory"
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

// WithID finds what has the id. It goes through the books, since they lead the keys.
func (Desk) WithID(ctx context.Context, id string) ([]desk.Hit, error) {
	return allRows(tx(ctx).Raw(`
		SELECT `+decisionHit+` FROM books b, LATERAL (SELECT * FROM decisions WHERE book_id = b.id AND id = @id OFFSET 0) t
		UNION ALL SELECT `+intentHit+` FROM books b, LATERAL (SELECT * FROM intents WHERE book_id = b.id AND id = coalesce(
			(SELECT intent_id FROM preflights WHERE book_id = b.id AND id = @id),
			(SELECT intent_id FROM paper_fills WHERE book_id = b.id AND id = @id), @id) OFFSET 0) t
		UNION ALL SELECT `+lessonHit+` FROM lessons t WHERE t.id = @id
		UNION ALL SELECT `+planHit+` FROM plans t JOIN books b ON b.id = t.book_id WHERE t.id = @id`, sql.Named("id", id)), scanHit)
}

// EventAbout finds a subject's latest event.
func (Desk) EventAbout(ctx context.Context, subjectID string) ([]desk.Hit, error) {
	return latestEvent(ctx, "subject_id = ?", subjectID)
}

// EventHashed reads the chain for an event with the hash.
func (Desk) EventHashed(ctx context.Context, hash string) ([]desk.Hit, error) {
	return latestEvent(ctx, "? IN (data_hash, content_hash)", hash)
}

func latestEvent(ctx context.Context, condition, value string) ([]desk.Hit, error) {
	// The offset keeps the planner from walking the whole chain in order of seq.
	return allRows(tx(ctx).Raw(`SELECT `+eventHit+` FROM (SELECT * FROM events WHERE `+condition+` OFFSET 0) t
		LEFT JOIN books b ON b.id = t.book_id ORDER BY t.seq DESC LIMIT 1`, value), scanHit)
}

// LessonsWith finds the lessons that have all the words, or whose bans do.
func (Desk) LessonsWith(ctx context.Context, words []string, limit int) ([]desk.Hit, error) {
	const text = "t.strategy, t.category, t.description, t.evidence, (SELECT string_agg(pattern, ' ') FROM bans WHERE lesson_id = t.id)"
	return allRows(withWords(tx(ctx).Table("lessons t").Select(lessonHit), text, words).Order("t.id DESC").Limit(limit), scanHit)
}

// PlansWith finds the plans that have all the words.
func (Desk) PlansWith(ctx context.Context, words []string, limit int) ([]desk.Hit, error) {
	query := tx(ctx).Table("plans t").Select(planHit).Joins("JOIN books b ON b.id = t.book_id")
	return allRows(withWords(query, "t.regime, t.planned_action, t.reasoning", words).Order("t.id DESC").Limit(limit), scanHit)
}

// TradesStarting finds trades by the start of their id, as a range of the primary key.
func (Desk) TradesStarting(ctx context.Context, bookID, prefix string, limit int) ([]memory.Trade, error) {
	query := ofBook(ctx, "trades", revisedTrade, bookID).Where("id BETWEEN ? AND ?", prefix, prefix+string(unicode.MaxRune))
	return allRows(query.Order("id").Limit(limit), scanTrade)
}

// EachText streams the words of the trades that were written after a revision.
func (Desk) EachText(ctx context.Context, bookID string, revision int64, visit func(desk.TradeText)) error {
	const columns = "id, closed_at, revision, concat_ws(' ', symbol, direction, strategy, regime, market_context, reflection, tags)"
	scan := func(rows *sql.Rows) (t desk.TradeText, err error) {
		err = rows.Scan(&t.ID, &t.At, &t.Revision, &t.Text)
		return t, err
	}
	return eachRow(ofBook(ctx, "trades", columns, bookID).Where("revision > ?", revision).Order("revision"), scan, visit)
}

// withWords keeps the rows in whose columns each word appears, in any letter case.
func withWords(query *gorm.DB, columns string, words []string) *gorm.DB {
	for _, word := range words {
		query = query.Where(`strpos(lower(concat_ws(' ', `+columns+`) COLLATE "default"), lower(?)) > 0`, word)
	}
	return query
}
