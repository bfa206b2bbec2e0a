// Package deskstore has the queries that read across features: search, and the links of a timeline.
package deskstore

import (
	"context"
	"database/sql"
	"time"

	"gorm.io/gorm"

	"github.com/ballast-desk/ballast/domain/desk"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/infra/postgres"
)

// Store reads across the features' tables. It is a [desk.LinkStore] and a [desk.SearchStore].
type Store struct{}

// Named finds what has the id.
func (Store) Named(ctx context.Context, bookID, id string) ([]desk.Subject, error) {
	query := postgres.Tx(ctx).Raw(`
		SELECT 'decision', id FROM decisions WHERE book_id = @book AND id = @id
		UNION ALL SELECT 'intent', id FROM intents WHERE book_id = @book AND id = @id
		UNION ALL SELECT 'intent', intent_id FROM preflights WHERE book_id = @book AND id = @id
		UNION ALL SELECT 'intent', intent_id FROM paper_fills WHERE book_id = @book AND id = @id
		UNION ALL SELECT 'lesson', id FROM lessons
			WHERE id = coalesce((SELECT lesson_id FROM bans WHERE id = @id), @id) AND coalesce(book_id, @book) = @book
		UNION ALL SELECT 'trade', id FROM trades WHERE book_id = @book AND id = @id`, sql.Named("book", bookID), sql.Named("id", id))
	return postgres.AllRows(query, func(rows *sql.Rows) (s desk.Subject, err error) {
		err = rows.Scan(&s.Kind, &s.ID)
		return s, err
	})
}

const momentColumns = "id, token_id, symbol, made_at, kind"

func momentsLike(ctx context.Context, bookID string, m desk.Moment) *gorm.DB {
	return postgres.OfInstrument(ctx, "decisions", momentColumns, bookID, m.Symbol).Where("token_id = ?", m.TokenID)
}

func scanMoment(rows *sql.Rows) (m desk.Moment, err error) {
	var kind string
	err = rows.Scan(&m.ID, &m.TokenID, &m.Symbol, &m.At, &kind)
	m.Recall, m.Order = kind == ledger.RecallKind, kind == ledger.OrderKind
	return m, err
}

// Decision finds a recall or check.
func (Store) Decision(ctx context.Context, bookID, id string) (*desk.Moment, error) {
	return postgres.FirstRow(postgres.OfBook(ctx, "decisions", momentColumns, bookID).Where("id = ?", id), scanMoment)
}

// LastDecision finds the latest recall, or the latest check, up to a moment.
func (Store) LastDecision(ctx context.Context, bookID string, until desk.Moment, since time.Time, recall bool) (*desk.Moment, error) {
	query := momentsLike(ctx, bookID, until).Where("made_at BETWEEN ? AND ? AND (kind = ?) = ? AND kind <> ?", since, until.At, ledger.RecallKind, recall, ledger.OrderKind)
	return postgres.FirstRow(query.Order("made_at DESC, id DESC"), scanMoment)
}

// DecisionsAfter lists the token's next decisions about the symbol.
func (Store) DecisionsAfter(ctx context.Context, bookID string, after desk.Moment, until time.Time, limit int) ([]desk.Moment, error) {
	query := momentsLike(ctx, bookID, after).Where("(made_at, id) > (?, ?) AND made_at <= ?", after.At, after.ID, until)
	return postgres.AllRows(query.Order("made_at, id").Limit(limit), scanMoment)
}

// IntentsAfter lists the next intents in the symbol.
func (Store) IntentsAfter(ctx context.Context, bookID string, after desk.Moment, until time.Time, limit int) ([]string, error) {
	query := postgres.OfInstrument(ctx, "intents", "id", bookID, after.Symbol).Where("created_at BETWEEN ? AND ?", after.At, until)
	return postgres.AllRows(query.Order("created_at").Limit(limit), postgres.ScanID)
}

// Citers lists the trades that cite a decision.
func (Store) Citers(ctx context.Context, bookID, decisionID string, limit int) ([]desk.Citer, error) {
	query := postgres.OfBook(ctx, "citations", "trade_id, inferred", bookID).Where("decision_id = ?", decisionID)
	return postgres.AllRows(query.Order("inferred, trade_id").Limit(limit), func(rows *sql.Rows) (c desk.Citer, err error) {
		err = rows.Scan(&c.TradeID, &c.Inferred)
		return c, err
	})
}

// TradesOfIntent lists the trades, from an intent's fill on, of the positions that it reduced or left open.
func (Store) TradesOfIntent(ctx context.Context, bookID, intentID string) ([]string, error) {
	return postgres.AllRows(postgres.Tx(ctx).Raw(`
		SELECT closing.trade_id FROM paper_fills own JOIN paper_fills closing ON closing.book_id = own.book_id
			AND closing.reduces IN (own.reduces, own.leaves) AND closing.reduces <> '' AND closing.number >= own.number
		WHERE own.book_id = ? AND own.intent_id = ? AND closing.trade_id <> '' ORDER BY closing.number`, bookID, intentID), postgres.ScanID)
}

// IntentsOfTrade lists the intents whose fills made up a paper position, up to the one that made the trade.
func (Store) IntentsOfTrade(ctx context.Context, bookID, tradeID string, limit int) ([]string, error) {
	return postgres.AllRows(postgres.Tx(ctx).Raw(`
		SELECT part.intent_id FROM paper_fills closing JOIN paper_fills part ON part.book_id = closing.book_id
			AND (part.leaves = closing.reduces AND part.number < closing.number OR part.number = closing.number)
		WHERE closing.book_id = ? AND closing.trade_id = ? AND closing.trade_id <> '' ORDER BY part.number LIMIT ?`, bookID, tradeID, limit), postgres.ScanID)
}

// LessonsOf lists what a trade taught.
func (Store) LessonsOf(ctx context.Context, bookID, tradeID string, limit int) ([]string, error) {
	query := postgres.OfBook(ctx, "lessons", "id", bookID).Where("source = 'trade' AND source_id = ? AND source_id <> ''", tradeID)
	return postgres.AllRows(query.Order("id").Limit(limit), postgres.ScanID)
}

// TradesOfLesson lists the trade that taught a lesson, if one did.
func (Store) TradesOfLesson(ctx context.Context, bookID, lessonID string) ([]string, error) {
	return postgres.AllRows(postgres.OfBook(ctx, "lessons", "source_id", bookID).Where("id = ? AND source = 'trade'", lessonID), postgres.ScanID)
}

// BansOf lists a lesson's bans, lifted or not.
func (Store) BansOf(ctx context.Context, lessonID string, limit int) ([]string, error) {
	return postgres.AllRows(postgres.Tx(ctx).Table("bans").Select("id").Where("lesson_id = ?", lessonID).Order("id").Limit(limit), postgres.ScanID)
}
