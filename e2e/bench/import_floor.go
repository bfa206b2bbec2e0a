package main

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

// storedOrder has the column that gives the order in which each table's rows were stored.
var storedOrder = map[string]string{"trades": "closed_at, id", "fills": "id"}

// copyFloors times a superuser's COPY of the rows that an import made, already in Postgres's binary format, into an empty
// table with the indexes and checks of their own, and into one with neither. Neither has a foreign key or row security.
func copyFloors(ctx context.Context, url, importID, table string, count int) (indexed, heap time.Duration, err error) {
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return 0, 0, err
	}
	defer conn.Close(ctx)
	var bookID string
	if err := conn.QueryRow(ctx, `SELECT quote_literal(book_id) FROM imports WHERE id = $1`, importID).Scan(&bookID); err != nil {
		return 0, 0, err
	}
	var rows bytes.Buffer
	if _, err := conn.PgConn().CopyTo(ctx, &rows, `COPY (SELECT * FROM `+table+` WHERE book_id = `+bookID+` ORDER BY `+storedOrder[table]+`) TO STDOUT (FORMAT binary)`); err != nil {
		return 0, 0, err
	}
	copyInto := func(like string) (time.Duration, error) {
		if _, err := conn.Exec(ctx, `DROP TABLE IF EXISTS floor; CREATE TABLE floor (LIKE `+like+`)`); err != nil {
			return 0, err
		}
		started := time.Now()
		done, err := conn.PgConn().CopyFrom(ctx, bytes.NewReader(rows.Bytes()), `COPY floor FROM STDIN (FORMAT binary)`)
		if err == nil && done.RowsAffected() != int64(count) {
			err = fmt.Errorf("the floor copied %d rows, not %d", done.RowsAffected(), count)
		}
		return time.Since(started), err
	}
	if indexed, err = copyInto(table + " INCLUDING INDEXES INCLUDING CONSTRAINTS"); err != nil {
		return 0, 0, err
	}
	heap, err = copyInto(table)
	return indexed, heap, err
}
