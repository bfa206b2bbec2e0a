package postgres

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

// TeamIDs lists every team, for work that visits each in turn.
func (db *DB) TeamIDs(ctx context.Context) ([]string, error) {
	var ids []string
	err := db.Transact(ctx, op.Access{Directory: true, ReadOnly: true}, func(ctx context.Context) error {
		return Tx(ctx).Table("teams").Order("id").Pluck("id", &ids).Error
	})
	return ids, err
}

// DropExpired removes the sessions, kept answers, changes of address and files awaiting import that have run out.
func (db *DB) DropExpired(ctx context.Context, now time.Time) error {
	teamIDs, err := db.TeamIDs(ctx)
	if err != nil {
		return fmt.Errorf("list the teams: %w", err)
	}
	err = db.Transact(ctx, op.Access{Directory: true}, func(ctx context.Context) error {
		for _, table := range []string{"sessions", "form_answers", "email_changes"} {
			if err := Tx(ctx).Exec("DELETE FROM "+table+" WHERE expires_at < ?", now).Error; err != nil {
				return err
			}
		}
		return nil
	})
	for _, teamID := range teamIDs {
		err = errors.Join(err, db.Transact(ctx, op.Access{TeamID: teamID}, func(ctx context.Context) error {
			Later(ctx, "DELETE FROM import_files WHERE expires_at < $1", now)
			Later(ctx, "DELETE FROM idempotency_keys WHERE created_at < $1", now.Add(-op.AnswerLifetime))
			return nil
		}))
	}
	return err
}
