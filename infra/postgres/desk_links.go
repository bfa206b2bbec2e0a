package postgres

import (
	"context"
	"database/sql"
	"time"

	"gorm.io/gorm"

	"github.com/ballast-desk/ballast/domain/desk"
	"github.com/ballast-desk/ballast/domain/memory"
)

// Desk reads across the features' tables. It is a [desk.LinkStore] and a [desk.SearchStore].
type Desk struct{}

// Named finds what has the id.
func (Desk) Named(ctx context.Context, bookID, id string) ([]desk.Subject, error) {
	query := tx(ctx).Raw(`
		SELECT 'decision', id FROM decisions WHERE book_id = @book AND id = @id
		UNION ALL SELECT 'intent', id FROM intents WHERE book_id = @book AND id = @id
		UNION ALL SELECT 'intent', intent_id FROM preflights WHERE book_id = @book AND id = @id
		UNION ALL SELECT 'intent', intent_id FROM paper_fills WHERE book_id = @book AND id = @id
		UNION ALL SELECT 'lesson', id FROM lessons
			WHERE id = coalesce((SELECT lesson_id FROM bans WHERE id = @id), @id) AND coalesce(book_id, @book) = @book
		UNION ALL SELECT 'trade', id FROM trades WHERE book_id = @book AND id = @id`, sql.Named("book", bookID), sql.Named("id", id))
	return allRows(query, func(rows *sql.Rows) (s desk.Subject, err error) {
		err = rows.Scan(&s.Kind, &s.ID)
		return s, err
	})
}

func moments(ctx context.Context, bookID string) *gorm.DB {
	return ofBook(ctx, "decisions", "id, token_id, symbol, made_at, kind", bookID)
}

func momentsLike(ctx context.Context, bookID string, m desk.Moment) *gorm.DB {
	return moments(ctx, bookID).Where("token_id = ? AND symbol = ?", m.TokenID, m.Symbol)
}

func scanMoment(rows *sql.Rows) (m desk.Moment, err error) {
	var kind string
	err = rows.Scan(&m.ID, &m.TokenID, &m.Symbol, &m.At, &kind)
	m.Recall = kind == memory.RecallKind
	return m, err
}

// Decision finds a recall or check.
func (Desk) Decision(ctx context.Context, bookID, id string) (*desk.Moment, error) {
	return firstRow(moments(ctx, bookID).Where("id = ?", id), scanMoment)
}

// LastDecision finds the latest recall, or the latest check, up to a moment.
func (Desk) LastDecision(ctx context.Context, bookID string, until desk.Moment, since time.Time, recall bool) (*desk.Moment, error) {
	query := momentsLike(ctx, bookID, until).Where("made_at BETWEEN ? AND ? AND (kind = ?) = ?", since, until.At, memory.RecallKind, recall)
	return firstRow(query.Order("made_at DESC, id DESC"), scanMoment)
}

// DecisionsAfter lists the token's next decisions about the symbol.
func (Desk) DecisionsAfter(ctx context.Context, bookID string, after desk.Moment, until time.Time, limit int) ([]desk.Moment, error) {
	query := momentsLike(ctx, bookID, after).Where("(made_at, id) > (?, ?) AND made_at <= ?", after.At, after.ID, until)
	return allRows(query.Order("made_at, id").Limit(limit), scanMoment)
}

// IntentsAfter lists the next intents in the symbol.
func (Desk) IntentsAfter(ctx context.Context, bookID string, after desk.Moment, until time.Time, limit int) ([]string, error) {
	query := ofBook(ctx, "intents", "id", bookID).Where("symbol = ? AND created_at BETWEEN ? AND ?", after.Symbol, after.At, until)
	return allRows(query.Order("created_at").Limit(limit), scanID)
}

// Citers lists the trades that cite a decision.
func (Desk) Citers(ctx context.Context, bookID, decisionID string, limit int) ([]desk.Citer, error) {
	query := ofBook(ctx, "citations", "trade_id, inferred", bookID).Where("decision_id = ?", decisionID)
	return allRows(query.Order("inferred, trade_id").Limit(limit), func(rows *sql.Rows) (c desk.Citer, err error) {
		err = rows.Scan(&c.TradeID, &c.Inferred)
		return c, err
	})
}

// openingFill is the number of the fill that opened the position which the fill "closing" closed. The pause gives that one's intent
// as the trade's first tag. Once that may have been corrected, the position is taken to begin after the symbol's closing before.
const openingFill = `coalesce(
	(SELECT f.number FROM trades t JOIN paper_fills f ON f.book_id = t.book_id AND f.intent_id = t.tags ->> 0
		WHERE t.book_id = closing.book_id AND t.id = closing.trade_id AND NOT t.corrected),
	(SELECT max(number) + 1 FROM paper_fills WHERE book_id = closing.book_id AND symbol = closing.symbol AND trade_id <> '' AND number < closing.number),
	0)`

// TradesOfIntent lists the closed positions that an intent's fill was part of: two, if it closed one and opened another.
func (Desk) TradesOfIntent(ctx context.Context, bookID, intentID string) ([]string, error) {
	return allRows(tx(ctx).Raw(`
		SELECT closing.trade_id FROM paper_fills own, LATERAL (
			SELECT * FROM paper_fills WHERE book_id = own.book_id AND symbol = own.symbol AND trade_id <> '' AND number >= own.number
			ORDER BY number LIMIT 2) closing
		WHERE own.book_id = ? AND own.intent_id = ? AND `+openingFill+` <= own.number`, bookID, intentID), scanID)
}

// IntentsOfTrade lists the intents whose fills made up a paper position.
func (Desk) IntentsOfTrade(ctx context.Context, bookID, tradeID string, limit int) ([]string, error) {
	return allRows(tx(ctx).Raw(`
		SELECT part.intent_id FROM paper_fills closing, LATERAL (
			SELECT * FROM paper_fills WHERE book_id = closing.book_id AND symbol = closing.symbol AND number BETWEEN `+openingFill+` AND closing.number
			ORDER BY number LIMIT ?) part
		WHERE closing.book_id = ? AND closing.trade_id = ? AND closing.trade_id <> ''`, limit, bookID, tradeID), scanID)
}

// LessonsOf lists what a trade taught.
func (Desk) LessonsOf(ctx context.Context, bookID, tradeID string, limit int) ([]string, error) {
	query := ofBook(ctx, "lessons", "id", bookID).Where("source = 'trade' AND source_id = ? AND source_id <> ''", tradeID)
	return allRows(query.Order("id").Limit(limit), scanID)
}

// TradesOfLesson lists the trade that taught a lesson, if one did.
func (Desk) TradesOfLesson(ctx context.Context, bookID, lessonID string) ([]string, error) {
	return allRows(ofBook(ctx, "lessons", "source_id", bookID).Where("id = ? AND source = 'trade'", lessonID), scanID)
}

// BansOf lists a lesson's bans, lifted or not.
func (Desk) BansOf(ctx context.Context, lessonID string, limit int) ([]string, error) {
	return allRows(tx(ctx).Table("bans").Select("id").Where("lesson_id = ?", lessonID).Order("id").Limit(limit), scanID)
}

func scanID(rows *sql.Rows) (id string, err error) {
	err = rows.Scan(&id)
	return id, err
}
