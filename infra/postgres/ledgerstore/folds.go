package ledgerstore

import (
	"context"
	"database/sql"

	"github.com/ballast-desk/ballast/domain/ledger/stream"
	"github.com/ballast-desk/ballast/infra/postgres"
)

// Fold implements [stream.FoldStore].
func (Store) Fold(ctx context.Context, key stream.FoldKey) (*stream.StoredFold, error) {
	return postgres.Find(ctx, func(row postgres.Scanner) (fold stream.StoredFold, err error) {
		err = row.Scan(&fold.Cursor.Revision, &fold.Cursor.ChangeID, &fold.Content)
		return fold, err
	}, "SELECT revision, change_id, content FROM folds WHERE book_id = $1 AND name = $2 AND build = $3 AND basis = $4", key.BookID, key.Name, key.Build, key.Basis)
}

// SaveFold implements [stream.FoldStore].
func (Store) SaveFold(ctx context.Context, key stream.FoldKey, fold stream.StoredFold) error {
	const columns = "build, basis, revision, change_id, content"
	postgres.Later(ctx, "INSERT INTO folds (book_id, name, "+columns+") VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (book_id, name) DO UPDATE SET "+postgres.SetExcluded(columns),
		key.BookID, key.Name, key.Build, key.Basis, fold.Cursor.Revision, fold.Cursor.ChangeID, fold.Content)
	return nil
}

// The ORDER BY clauses keep each subquery on its index, and it stops reading once it passes the offset.
const booksAheadOfFolds = `SELECT b.team_id, b.name FROM books b LEFT JOIN folds f ON f.book_id = b.id AND f.name = $1 AND f.build = $2
	WHERE CASE WHEN f.revision IS NULL THEN (SELECT true FROM trades WHERE book_id = b.id ORDER BY closed_at OFFSET $3 LIMIT 1)
	ELSE (SELECT true FROM (SELECT change_id FROM book_changes WHERE book_id = b.id AND revision > f.revision ORDER BY revision) c,
		LATERAL (SELECT FROM trades WHERE book_id = b.id AND change_id BETWEEN c.change_id AND c.change_id ORDER BY change_id) t OFFSET $3 LIMIT 1) END
	ORDER BY b.id`

// BooksAheadOfFolds lists the books, of all teams, with at least [stream.WorthStoring] trades that this build's named fold does not cover.
func BooksAheadOfFolds(ctx context.Context, db *postgres.DB, name, build string) (books []postgres.TeamBook, err error) {
	err = db.ReadAsOwner(ctx, func(tx *sql.Tx) error {
		// The planner takes this for a long query, and compiling it would take longer than running it.
		if _, err := tx.ExecContext(ctx, "SET LOCAL jit = off"); err != nil {
			return err
		}
		rows, err := tx.QueryContext(ctx, booksAheadOfFolds, name, build, stream.WorthStoring-1)
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			var book postgres.TeamBook
			if err := rows.Scan(&book.TeamID, &book.Name); err != nil {
				return err
			}
			books = append(books, book)
		}
		return rows.Err()
	})
	return books, err
}
