package ledgerstore

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/ballast-desk/ballast/domain/recall"
	"github.com/ballast-desk/ballast/infra/postgres"
)

// Synonyms implements [recall.SynonymStore]. Ids sort by age.
func (Store) Synonyms(ctx context.Context) func() ([]recall.Synonyms, error) {
	var sets []recall.Synonyms
	postgres.Later(ctx, "SELECT id, terms FROM synonyms ORDER BY id").Query(func(rows pgx.Rows) (err error) {
		sets, err = pgx.CollectRows(rows, pgx.RowToStructByPos[recall.Synonyms])
		return err
	})
	return func() ([]recall.Synonyms, error) {
		err := postgres.SendNow(ctx)
		return sets, err
	}
}

// AddSynonyms stores a new set.
func (Store) AddSynonyms(ctx context.Context, set recall.Synonyms) error {
	postgres.Later(ctx, "INSERT INTO synonyms (id, terms) VALUES ($1, $2)", set.ID, set.Terms)
	return nil
}

// RemoveSynonyms deletes a set.
func (Store) RemoveSynonyms(ctx context.Context, id string) error {
	postgres.Later(ctx, "DELETE FROM synonyms WHERE id = $1", id)
	return nil
}
