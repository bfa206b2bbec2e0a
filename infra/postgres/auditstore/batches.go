package auditstore

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"slices"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/infra/postgres"
)

// These queries use LATERAL, with OFFSET 0 to stop the planner from merging subqueries. That makes each step an index
// look-up, even when the statistics are stale because an import has just filled the table.

// vouchingBatches joins a batched_trades row b to the page p that holds its
// record, and to the event e that commits to that page.
const vouchingBatches = `
	LATERAL (SELECT * FROM batch_pages WHERE batch_id = b.batch_id AND page = b.page AND book_id = b.book_id AND page >= 0 OFFSET 0) p,
	LATERAL (SELECT * FROM events WHERE subject_id = b.batch_id AND book_id = b.book_id AND (starts_with(type, 'trades.') OR type = 'fills.recorded') OFFSET 0) e`

// filedOnPage selects the batched_trades rows that point to the page p.
const filedOnPage = `batched_trades WHERE batch_id = p.batch_id AND page = p.page AND book_id = p.book_id`

// Vouchers returns the events that say what a trade is, oldest first.
func (Chain) Vouchers(ctx context.Context, bookID, tradeID string) ([]audit.Voucher, error) {
	query := postgres.Tx(ctx).Raw(`
		SELECT `+linkColumns+`, NULL::integer, 0, NULL::bytea
		FROM (SELECT * FROM events WHERE subject_id = @trade AND book_id = @book AND starts_with(type, 'trade.') OFFSET 0) e
		UNION ALL
		SELECT e.seq, e.type, e.book_id, e.subject_id, e.chained_at, e.body, e.content_hash, e.prev_hash, e.data_hash, b.page, b.line, p.records
		FROM (SELECT * FROM batched_trades WHERE book_id = @book AND trade_id = @trade OFFSET 0) b,`+vouchingBatches,
		sql.Named("book", bookID), sql.Named("trade", tradeID))
	vouchers, err := postgres.AllRows(query, func(rows *sql.Rows) (v audit.Voucher, err error) {
		var page *int
		var content []byte
		err = rows.Scan(&v.Seq, &v.Type, &v.BookID, &v.SubjectID, &v.ChainedAt, &v.Body, &v.ContentHash, &v.PrevHash, &v.DataHash, &page, &v.Line, &content)
		if page != nil {
			v.Page = &audit.Page{Number: *page, Content: content}
		}
		return v, err
	})
	slices.SortFunc(vouchers, func(a, b audit.Voucher) int { return cmp.Compare(a.Seq, b.Seq) })
	return vouchers, err
}

// LastVouched returns, for each trade, the seq of the last event that recorded, corrected or voided it.
func (Chain) LastVouched(ctx context.Context, bookID string, tradeIDs []string) ([]int64, error) {
	rows, err := postgres.Tx(ctx).Statement.ConnPool.QueryContext(ctx, `
		SELECT coalesce(greatest(
			(SELECT max(seq) FROM (SELECT seq FROM events WHERE subject_id = t.id::id AND book_id = $1 AND starts_with(type, 'trade.') OFFSET 0) e),
			(SELECT max(e.seq) FROM (SELECT * FROM batched_trades WHERE book_id = $1 AND trade_id = t.id::id OFFSET 0) b,`+vouchingBatches+`)), 0)
		FROM unnest($2::text[]) WITH ORDINALITY t (id, place) ORDER BY place`, bookID, tradeIDs)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	seqs := make([]int64, len(tradeIDs))
	for i := 0; rows.Next(); i++ {
		if err := rows.Scan(&seqs[i]); err != nil {
			return nil, err
		}
	}
	return seqs, rows.Err()
}

// PagesOf returns some pages of an event's batch. If a record's index row names the wrong line, its trade id is left empty.
func (Chain) PagesOf(ctx context.Context, seq int64, from, limit int) ([]audit.Page, error) {
	query := postgres.Tx(ctx).Raw(`
		SELECT p.page, p.root, p.records, (
			SELECT coalesce(json_agg(CASE WHEN line = place - 1 THEN trade_id END ORDER BY line), '[]')
			FROM (SELECT line, trade_id, row_number() OVER (ORDER BY line) AS place FROM `+filedOnPage+`) filed)
		FROM events e, LATERAL (
			SELECT * FROM batch_pages WHERE batch_id = e.subject_id AND book_id = e.book_id AND page >= ? ORDER BY page LIMIT ?) p
		WHERE e.seq = ? ORDER BY p.page`, from, limit, seq)
	return postgres.AllRows(query, func(rows *sql.Rows) (page audit.Page, err error) {
		var tradeIDs []byte
		if err = rows.Scan(&page.Number, &page.Root, &page.Content, &tradeIDs); err == nil {
			err = json.Unmarshal(tradeIDs, &page.TradeIDs)
		}
		return page, err
	})
}

// PageRoots returns the stored roots of a batch's pages, in order.
func (Chain) PageRoots(ctx context.Context, batchID string) (roots []string, err error) {
	err = postgres.Tx(ctx).Table("batch_pages").Where("batch_id = ?", batchID).Order("page").Pluck("root", &roots).Error
	return roots, err
}
