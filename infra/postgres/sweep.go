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
		return tx(ctx).Model(&teamRow{}).Order("id").Pluck("id", &ids).Error
	})
	return ids, err
}

// DropExpired removes the sessions, idempotency keys and files awaiting import that have run out.
func (db *DB) DropExpired(ctx context.Context, now time.Time) error {
	teamIDs, err := db.TeamIDs(ctx)
	if err != nil {
		return fmt.Errorf("list the teams: %w", err)
	}
	err = db.Transact(ctx, op.Access{Directory: true}, func(ctx context.Context) error {
		return tx(ctx).Where("expires_at < ?", now).Delete(&sessionRow{}).Error
	})
	for _, teamID := range teamIDs {
		err = errors.Join(err, db.Transact(ctx, op.Access{TeamID: teamID}, func(ctx context.Context) error {
			if err := tx(ctx).Exec("DELETE FROM import_files WHERE expires_at < ?", now).Error; err != nil {
				return err
			}
			return tx(ctx).Where("created_at < ?", now.Add(-op.AnswerLifetime)).Delete(&answerRow{}).Error
		}))
	}
	return err
}
