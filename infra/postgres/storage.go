package postgres

import (
	"context"

	"github.com/ballast-desk/ballast/domain/limit"
)

// What a row counts for, where its kind is too many to measure one by one.
const fillBytes, trialBytes = 200, 1000

// Usage measures teams. It is a [limit.Store].
type Usage struct{}

// Storage reads no large value: Postgres keeps each one's length beside it.
func (Usage) Storage(ctx context.Context) (s limit.Storage, err error) {
	err = tx(ctx).Raw(`
		SELECT (SELECT event_bytes FROM chain_heads),
		       (SELECT coalesce(sum(octet_length(records)), 0) FROM batch_pages)
		         + (SELECT coalesce(sum(fills), 0)::bigint * ? FROM imports WHERE voided_at IS NULL)
		         + (SELECT coalesce(sum(octet_length(content)), 0) FROM import_files),
		       (SELECT coalesce(sum(bars_count), 0) * ? FROM bar_series WHERE source <> 'binance')
		         + (SELECT coalesce(sum(generations * population), 0) * ? FROM lab_runs)`,
		fillBytes, barBytes, trialBytes).Row().Scan(&s.Events, &s.Imports, &s.Lab)
	return s, err
}
