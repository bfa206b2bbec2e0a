package postgres

import (
	"database/sql"

	"gorm.io/gorm"
)

// ConductOfTrade is a FROM clause that finds c, the row of conduct that covers the trade t. A trade that was judged whole has its own row.
// Any other trade uses its position's row or, if several agents built that position, the row of its own agent.
const ConductOfTrade = `FROM (SELECT c.* FROM (
		SELECT position_id, CASE kind WHEN 'trade' THEN 0 ELSE 2 END + 3 * (ref <> t.id)::int AS rank FROM conduct_links
		WHERE book_id = t.book_id AND ref IN (t.id, t.position_id) AND kind <> 'decision'
		UNION ALL SELECT t.position_id, 1
	) linked, LATERAL (SELECT * FROM conduct WHERE book_id = t.book_id AND position_id = linked.position_id OFFSET 0) c
	ORDER BY linked.rank, c.token_id <> t.token_id, c.opened_at LIMIT 1) c`

// Names reads rows of an id and a name.
func Names(query *gorm.DB) (map[string]string, error) {
	names := map[string]string{}
	return names, EachRow(query, func(rows *sql.Rows) (row [2]string, err error) {
		err = rows.Scan(&row[0], &row[1])
		return row, err
	}, func(row [2]string) { names[row[0]] = row[1] })
}
