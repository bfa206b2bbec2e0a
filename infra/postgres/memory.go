package postgres

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"strings"

	"gorm.io/gorm"

	"github.com/ballast-desk/ballast/domain/memory"
)

// Memory stores trades and what is derived from them. It is a [memory.Store].
// It scans rows itself: GORM's reflection would cost more than the queries do.
type Memory struct{ Books }

// eachRow streams a query's rows.
func eachRow[T any](query *gorm.DB, scan func(*sql.Rows) (T, error), visit func(T)) error {
	rows, err := query.Rows()
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		value, err := scan(rows)
		if err != nil {
			return err
		}
		visit(value)
	}
	return rows.Err()
}

func allRows[T any](query *gorm.DB, scan func(*sql.Rows) (T, error)) (values []T, err error) {
	err = eachRow(query, scan, func(value T) { values = append(values, value) })
	return values, err
}

// firstRow is nil if there is no row.
func firstRow[T any](query *gorm.DB, scan func(*sql.Rows) (T, error)) (*T, error) {
	values, err := allRows(query.Limit(1), scan)
	if err != nil || len(values) == 0 {
		return nil, err
	}
	return &values[0], nil
}

func ofBook(ctx context.Context, table, columns, bookID string) *gorm.DB {
	return tx(ctx).Table(table).Select(columns).Where("book_id = ?", bookID)
}

// marks has a placeholder for each column of a list.
func marks(columns string) string { return "?" + strings.Repeat(", ?", strings.Count(columns, ",")) }

// setExcluded is the assignment with which an upsert overwrites the columns.
func setExcluded(columns string) string {
	return "(" + columns + ") = (excluded." + strings.ReplaceAll(columns, ",", ", excluded.") + ")"
}

const (
	decisionColumns = "id, kind, token_id, symbol, made_at, shown"
	decisionByID    = "SELECT " + decisionColumns + " FROM decisions WHERE book_id = $1 AND id = $2"
	lastDecision    = "SELECT " + decisionColumns + " FROM decisions WHERE book_id = $1 AND token_id = $2 AND symbol = $3 ORDER BY made_at DESC, id DESC LIMIT 1"
)

func scanDecision(row scanner) (d memory.Decision, err error) {
	var shown []byte
	if err := row.Scan(&d.ID, &d.Kind, &d.TokenID, &d.Symbol, &d.MadeAt, &shown); err != nil {
		return d, err
	}
	err = json.Unmarshal(shown, &d.Shown)
	return d, err
}

// InsertDecision stores a recall or check.
func (Memory) InsertDecision(ctx context.Context, bookID string, d memory.Decision) error {
	shown, err := json.Marshal(d.Shown)
	if err != nil {
		return fmt.Errorf("encode what was shown: %w", err)
	}
	later(ctx, "INSERT INTO decisions (book_id, "+decisionColumns+") VALUES ($1, $2, $3, $4, $5, $6, $7)",
		bookID, d.ID, d.Kind, d.TokenID, d.Symbol, d.MadeAt, string(shown))
	return nil
}

// InsertCitation stores that a trade cites a decision.
func (Memory) InsertCitation(ctx context.Context, bookID, tradeID string, c memory.Citation) error {
	later(ctx, "INSERT INTO citations (book_id, decision_id, inferred, trade_id) VALUES ($1, $2, $3, $4)", bookID, c.DecisionID, c.Inferred, tradeID)
	return nil
}

// Decision finds a decision by its id.
func (Memory) Decision(ctx context.Context, bookID, id string) (*memory.Decision, error) {
	return find(ctx, scanDecision, decisionByID, bookID, id)
}

// PageDecisions returns a page of matches, the latest first.
func (Memory) PageDecisions(ctx context.Context, bookID string, filter memory.DecisionFilter, before *string, limit int) ([]memory.Decision, error) {
	query := ofBook(ctx, "decisions", decisionColumns, bookID)
	for _, match := range [][2]string{{"kind = ?", filter.Kind}, {"kind <> ?", filter.NotKind}, {"symbol = ?", filter.Symbol}} {
		if match[1] != "" {
			query = query.Where(match[0], match[1])
		}
	}
	return allRows(query.Scopes(newestFirst("id", before, limit)), func(rows *sql.Rows) (memory.Decision, error) { return scanDecision(rows) })
}
