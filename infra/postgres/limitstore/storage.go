// Package limitstore measures what a team has stored.
package limitstore

import (
	"context"

	"github.com/ballast-desk/ballast/domain/limit"
	"github.com/ballast-desk/ballast/infra/postgres"
	"github.com/ballast-desk/ballast/infra/postgres/labstore"
)

// Store measures teams. It is a [limit.Store].
type Store struct{}

// Storage measures the team's data. It is cheap, because Postgres knows a large value's length without reading it.
func (Store) Storage(ctx context.Context) (s limit.Storage, err error) {
	err = postgres.Tx(ctx).Raw(`
		SELECT (SELECT event_bytes FROM chain_heads),
		       (SELECT coalesce(sum(octet_length(records)), 0) FROM batch_pages)
		         + (SELECT coalesce(sum(fills + duplicates + matched), 0)::bigint * ? FROM imports WHERE voided_at IS NULL)
		         + (SELECT coalesce(sum(octet_length(content)), 0) FROM import_files),
		       (SELECT coalesce(sum(bars_count), 0) * ? FROM bar_series WHERE source <> 'binance')
		         + (SELECT coalesce(sum(generations * population), 0) * ? FROM lab_runs)`,
		limit.FillBytes, labstore.BarBytes, limit.TrialBytes).Row().Scan(&s.Events, &s.Imports, &s.Lab)
	return s, err
}
