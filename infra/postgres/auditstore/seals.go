package auditstore

import (
	"context"
	"database/sql"
	"time"

	"gorm.io/gorm"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/infra/postgres"
)

// thisSeal is the condition that finds a seal's row in any of its tables. sealKey gives its arguments.
const thisSeal = "day = ?::date AND last_seq = ? AND final = ?"

func sealKey(seal audit.Seal, more ...any) []any {
	return append([]any{string(seal.Day), seal.LastSeq, seal.Final}, more...)
}

func seals(ctx context.Context) *gorm.DB {
	return postgres.Tx(ctx).Table("checkpoints").
		Select("day, last_seq, final, body, signature, token, coalesce(attempts, 0), coalesce(failure, ''), next_attempt_at").
		Joins("LEFT JOIN anchor_requests USING (team_id, day, last_seq, final)").
		Joins(`LEFT JOIN LATERAL (
			SELECT token FROM anchors a
			WHERE (a.day, a.last_seq, a.final) = (checkpoints.day, checkpoints.last_seq, checkpoints.final)
			ORDER BY trusted DESC LIMIT 1) best ON true`)
}

func scanSeal(rows *sql.Rows) (s audit.Seal, err error) {
	var day time.Time
	err = rows.Scan(&day, &s.LastSeq, &s.Final, &s.Body, &s.Signature, &s.Token, &s.Attempts, &s.Failure, &s.NextAttemptAt)
	s.Day = audit.DayOf(day)
	return s, err
}

// Fence stops any further event from being recorded before midnight. It waits for a
// writer that has locked the head and may still be recording one.
func (Chain) Fence(ctx context.Context, midnight time.Time) error {
	*postgres.Memo[*audit.Head](ctx) = nil
	return postgres.Tx(ctx).Exec(`UPDATE chain_heads SET not_before = ? WHERE not_before < ?`, midnight, midnight).Error
}

// AddSeal stores a checkpoint, unless it is there or its day already has a final one.
func (Chain) AddSeal(ctx context.Context, seal audit.Seal) (bool, error) {
	result := postgres.Tx(ctx).Exec(`INSERT INTO checkpoints (day, last_seq, final, body, signature) VALUES (?::date, ?, ?, ?, ?) ON CONFLICT DO NOTHING`,
		sealKey(seal, seal.Body, seal.Signature)...)
	return result.RowsAffected == 1, result.Error
}

// FinalBefore returns the last final seal of the days before this one, or nil.
func (Chain) FinalBefore(ctx context.Context, day audit.Day) (*audit.Seal, error) {
	return postgres.FirstRow(seals(ctx).Where("final AND day < ?::date", string(day)).Order("day DESC"), scanSeal)
}

// SealsFrom finds the first day on or after this one that has seals, and returns them.
func (Chain) SealsFrom(ctx context.Context, day audit.Day) ([]audit.Seal, error) {
	return postgres.AllRows(seals(ctx).Where("day = (SELECT min(day) FROM checkpoints WHERE day >= ?::date)", string(day)).Order("last_seq, final"), scanSeal)
}

// Unanchored counts the final seals with no token, and gives the first one's day.
func (Chain) Unanchored(ctx context.Context) (count int, first audit.Day, err error) {
	err = postgres.Tx(ctx).Raw(`
		SELECT count(*), coalesce(to_char(min(day), 'YYYY-MM-DD'), '')
		FROM checkpoints LEFT JOIN anchors USING (team_id, day, last_seq, final)
		WHERE final AND token IS NULL`).Row().Scan(&count, &first)
	return count, first, err
}

// RequestAnchor queues a seal for its timestamp, unless it is queued.
func (Chain) RequestAnchor(ctx context.Context, seal audit.Seal, at time.Time) error {
	return postgres.Tx(ctx).Exec(`INSERT INTO anchor_requests (day, last_seq, final, next_attempt_at) VALUES (?::date, ?, ?, ?) ON CONFLICT DO NOTHING`,
		sealKey(seal, at)...).Error
}

// DueSeal returns the seal that has been due for longest, or nil.
func (Chain) DueSeal(ctx context.Context, now time.Time) (*audit.Seal, error) {
	return postgres.FirstRow(seals(ctx).Where("next_attempt_at <= ?", now).Order("next_attempt_at, day, last_seq"), scanSeal)
}

// ClaimAttempt counts an attempt and sets the time of the next, unless another was counted since the seal was read.
func (Chain) ClaimAttempt(ctx context.Context, seal audit.Seal, next time.Time) (bool, error) {
	result := postgres.Tx(ctx).Table("anchor_requests").Where(thisSeal+" AND attempts = ?", sealKey(seal, seal.Attempts)...).
		Updates(map[string]any{"attempts": seal.Attempts + 1, "next_attempt_at": next})
	return result.RowsAffected == 1, result.Error
}

// NoteFailure keeps why the last attempt failed.
func (Chain) NoteFailure(ctx context.Context, seal audit.Seal, failure string) error {
	return postgres.Tx(ctx).Table("anchor_requests").Where(thisSeal, sealKey(seal)...).Update("failure", failure).Error
}

// AddToken stores a timestamp token. A seal keeps only its first trusted token and its first untrusted one.
func (Chain) AddToken(ctx context.Context, seal audit.Seal, token []byte, trusted bool) error {
	return postgres.Tx(ctx).Exec(`INSERT INTO anchors (day, last_seq, final, trusted, token) VALUES (?::date, ?, ?, ?, ?) ON CONFLICT DO NOTHING`,
		sealKey(seal, trusted, token)...).Error
}

// CloseRequest takes a seal off the queue.
func (Chain) CloseRequest(ctx context.Context, seal audit.Seal) error {
	return postgres.Tx(ctx).Exec(`DELETE FROM anchor_requests WHERE `+thisSeal, sealKey(seal)...).Error
}

// TeamsDue lists the teams for which the periodic sweep has work to do.
func (Chain) TeamsDue(ctx context.Context, midnight, now time.Time) ([]trail.Due, error) {
	query := postgres.Tx(ctx).Raw(`SELECT team, to_seal FROM teams_due(?, ?)`, midnight, now)
	return postgres.AllRows(query, func(rows *sql.Rows) (due trail.Due, err error) {
		err = rows.Scan(&due.TeamID, &due.ToSeal)
		return due, err
	})
}

// AddPublicKey stores a key so that it can be published, and notes that a server has just started with it.
func (Chain) AddPublicKey(ctx context.Context, key audit.PublicKey, now time.Time) error {
	return postgres.Tx(ctx).Exec(`INSERT INTO signing_keys (id, public_key, added_at, started_at) VALUES (?, ?, ?, now())
		ON CONFLICT (id) DO UPDATE SET started_at = now()`, key.ID, []byte(key.Key), now).Error
}

// LastStartedKey is the id of the key that a server last started with, or "". Other callers wait until the transaction ends.
func (Chain) LastStartedKey(ctx context.Context) (id string, err error) {
	if err := postgres.LockName(ctx, "signing keys"); err != nil {
		return "", err
	}
	// This runs before migrating, so started_at is read in a way that allows for its absence.
	err = postgres.Tx(ctx).Raw(`SELECT id FROM signing_keys k
		ORDER BY (to_jsonb(k) ->> 'started_at')::timestamptz DESC NULLS LAST, added_at DESC LIMIT 1`).Scan(&id).Error
	return id, err
}
