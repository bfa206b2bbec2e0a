package postgres

import (
	"context"
	"database/sql"
)

// TeamBook names a book in any team.
type TeamBook struct{ TeamID, Name string }

// OutdatedBooks lists the books that have a tally with no positions, a fill with no instrument or a row in paper_positions,
// which is how a migration asks for one to be rebuilt.
// It reads as the tables' owner, so that a start costs one query however many teams there are.
func (db *DB) OutdatedBooks(ctx context.Context) (books []TeamBook, err error) {
	tx, err := db.sql.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return nil, err
	}
	defer func() { _ = tx.Rollback() }() // it wrote nothing
	if _, err := tx.ExecContext(ctx, ReadAll); err != nil {
		return nil, err
	}
	rows, err := tx.QueryContext(ctx, `SELECT team_id, name FROM books WHERE id IN (SELECT book_id FROM tallies WHERE positions = 0 UNION SELECT book_id FROM fills WHERE instrument = ''
		UNION SELECT book_id FROM paper_positions) ORDER BY id`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var book TeamBook
		if err := rows.Scan(&book.TeamID, &book.Name); err != nil {
			return nil, err
		}
		books = append(books, book)
	}
	return books, rows.Err()
}
