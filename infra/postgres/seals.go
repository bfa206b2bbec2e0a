package postgres

import (
	"context"
	"database/sql"
	"time"

	"gorm.io/gorm"

	"github.com/ballast-desk/ballast/domain/audit"
)

func seals(ctx context.Context) *gorm.DB {
	return tx(ctx).Table("checkpoints").
		Select("day, last_seq, final, body, signature, token, coalesce(attempts, 0), coalesce(failure, ''), next_attempt_at").
		Joins("LEFT JOIN anchors USING (team_id, day, last_seq, final)").
		Joins("LEFT JOIN anchor_requests USING (team_id, day, last_seq, final)")
}

func scanSeal(rows *sql.Rows) (s audit.Seal, err error) {
	var day time.Time
	err = rows.Scan(&day, &s.LastSeq, &s.Final, &s.Body, &s.Signature, &s.Token, &s.Attempts, &s.Failure, &s.NextAttemptAt)
	s.Day = audit.DayOf(day)
	return s, err
}
