package conductstore

import (
	"context"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/risk/conduct"
	"github.com/ballast-desk/ballast/infra/postgres"
)

type judgement = *conduct.Position

var (
	savedPositions = newUpsert("conduct", "position_id, book_id, token_id", postgres.SetExcluded(judgedColumns), postgres.Columns[judgement]{
		postgres.Text("position_id", func(p *judgement) *string { return &(*p).ID }),
		postgres.Text("token_id", func(p *judgement) *string { return &(*p).TokenID }),
		postgres.Text("symbol", func(p *judgement) *string { return &(*p).Symbol }),
		postgres.Text("side", func(p *judgement) *ledger.Direction { return &(*p).Side }),
		postgres.Plain("opened_at", "timestamptz", func(p *judgement) *time.Time { return &(*p).OpenedAt }),
		postgres.Text("class", func(p *judgement) *conduct.Class { return &(*p).Class }),
		postgres.Text("cause", func(p *judgement) *conduct.Cause { return &(*p).Cause }),
		postgres.Text("decision_id", func(p *judgement) *string { return &(*p).DecisionID }),
		postgres.Text("verdict", func(p *judgement) *string { return &(*p).Verdict }),
		postgres.Text("halt_id", func(p *judgement) *string { return &(*p).HaltID }),
		postgres.Amount("quantity", func(p *judgement) *decimal.Decimal { return &(*p).Quantity }),
		postgres.Amount("unasked", func(p *judgement) *decimal.Decimal { return &(*p).Unasked }),
		postgres.OptionalAmount("asked", func(p *judgement) **decimal.Decimal { return &(*p).Asked }),
		postgres.OptionalAmount("allowed", func(p *judgement) **decimal.Decimal { return &(*p).Allowed }),
		postgres.Plain("judged_at", "timestamptz", func(p *judgement) *time.Time { return &(*p).JudgedAt }),
	})
	savedLinks = newUpsert("conduct_links", "ref, book_id, kind", "position_id = excluded.position_id", postgres.Columns[conduct.Link]{
		postgres.Text("kind", func(l *conduct.Link) *conduct.LinkKind { return &l.Kind }),
		postgres.Text("ref", func(l *conduct.Link) *string { return &l.Ref }),
		postgres.Text("position_id", func(l *conduct.Link) *string { return &l.PositionID }),
	})
)

// Save stores judgements and links.
func (Store) Save(ctx context.Context, bookID string, positions []*conduct.Position, links []conduct.Link) {
	savedPositions.later(ctx, bookID, positions, func(p judgement) [2]string { return [2]string{p.ID, p.TokenID} })
	savedLinks.later(ctx, bookID, links, func(l conduct.Link) [2]string { return [2]string{l.Ref, string(l.Kind)} })
}

// upsert writes a book's rows to one table.
type upsert[Row any] struct {
	table, onConflict, one string
	columns                postgres.Columns[Row]
}

func newUpsert[Row any](table, key, set string, columns postgres.Columns[Row]) upsert[Row] {
	names, onConflict := columns.Names()+", book_id", "ON CONFLICT ("+key+") DO UPDATE SET "+set
	return upsert[Row]{table, onConflict, postgres.Numbered("INSERT INTO " + table + " (" + names + ") VALUES (" + postgres.Marks(names) + ") " + onConflict), columns}
}

// later queues the rows. A few are sent one by one, which costs less than arrays. If rows share a key, the last one wins.
func (u upsert[Row]) later(ctx context.Context, bookID string, rows []Row, keyOf func(Row) [2]string) {
	const few = 16
	if len(rows) <= few {
		for i := range rows {
			postgres.Later(ctx, u.one, append(u.columns.Values(&rows[i]), bookID)...)
		}
		return
	}
	// One statement cannot write a row twice.
	distinct, seen := make([]Row, 0, len(rows)), make(map[[2]string]bool, len(rows))
	for _, row := range slices.Backward(rows) {
		if key := keyOf(row); !seen[key] {
			seen[key], distinct = true, append(distinct, row)
		}
	}
	slices.Reverse(distinct)
	postgres.InsertLater(ctx, u.table, bookID, u.columns, distinct, u.onConflict)
}
