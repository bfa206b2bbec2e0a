package postgres

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

// teamTables lists the tables with a team_id. It reads the catalogue, so that a table added later cannot be forgotten.
const teamTables = `
	SELECT c.oid::regclass::text FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid
	WHERE c.relnamespace = quote_ident(current_schema())::regnamespace AND c.relkind IN ('r', 'p') AND NOT c.relispartition
	  AND a.attname = 'team_id' AND NOT a.attisdropped`

// TeamsDue lists the teams whose notice of deletion has run out.
func (db *DB) TeamsDue(ctx context.Context, now time.Time) ([]string, error) {
	var ids []string
	err := db.Transact(ctx, op.Access{Directory: true, ReadOnly: true}, func(ctx context.Context) error {
		return Tx(ctx).Table("team_deletions").Where("delete_after <= ?", now).Order("delete_after").Pluck("team_id", &ids).Error
	})
	return ids, err
}

// PurgeTeam removes a team that is due: its rows, its jobs, and the accounts that belong to no other team. It
// runs under the login role, since the application's role may not delete events.
func (db *DB) PurgeTeam(ctx context.Context, teamID string, now time.Time) (bool, error) {
	open, err := db.sql.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
	if err != nil {
		return false, err
	}
	defer func() { _ = open.Rollback() }() // it does nothing after the commit

	// Row-level security also applies to the login role, unless it is a superuser, so the team must be set. The
	// statement timeout is lifted because a large team takes longer to delete than any call may.
	_, err = open.ExecContext(ctx, `
		SELECT set_config('ballast.team_id', $1, true), set_config('ballast.directory', 'on', true), set_config('statement_timeout', '0', true)`, teamID)
	if err != nil {
		return false, err
	}
	// Deleting the notice first settles a race with someone who cancels the deletion: only one of the two finds it.
	due, err := texts(ctx, open, `DELETE FROM team_deletions WHERE team_id = $1 AND delete_after <= $2 RETURNING team_id`, teamID, now)
	if err != nil || len(due) == 0 {
		return false, err
	}
	if err := removeTeam(ctx, open, teamID); err != nil {
		return false, err
	}
	if err := open.Commit(); err != nil {
		return false, err
	}
	return true, nil
}

func removeTeam(ctx context.Context, open *sql.Tx, teamID string) error {
	// This waits for the team's current writers, and blocks new ones.
	if _, err := open.ExecContext(ctx, `SELECT FROM teams WHERE id = $1 FOR UPDATE`, teamID); err != nil {
		return fmt.Errorf("lock the team: %w", err)
	}
	people, err := texts(ctx, open, `SELECT user_id FROM members WHERE team_id = $1 AND user_id IS NOT NULL`, teamID)
	if err != nil {
		return fmt.Errorf("list the members: %w", err)
	}
	tables, err := texts(ctx, open, teamTables)
	if err != nil {
		return fmt.Errorf("list the tables: %w", err)
	}
	// Foreign keys are checked at the end of a statement, so within one the order does not matter.
	deletes := []string{`jobs AS (DELETE FROM river_job WHERE args->>'team_id' = $1)`}
	for i, table := range tables {
		deletes = append(deletes, fmt.Sprintf(`rows_%d AS (DELETE FROM %s WHERE team_id = $1)`, i, table))
	}
	if _, err := open.ExecContext(ctx, `WITH `+strings.Join(deletes, ", ")+` DELETE FROM teams WHERE id = $1`, teamID); err != nil {
		return fmt.Errorf("remove the rows: %w", err)
	}
	for _, statement := range []string{LockUsers, RemoveUnknownUsers} {
		if _, err := open.ExecContext(ctx, statement, people); err != nil {
			return fmt.Errorf("remove the accounts: %w", err)
		}
	}
	return nil
}

// texts runs a query of one column.
func texts(ctx context.Context, open *sql.Tx, query string, args ...any) ([]string, error) {
	rows, err := open.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var values []string
	for rows.Next() {
		var value string
		if err := rows.Scan(&value); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, rows.Err()
}

const (
	// LockUsers waits for any transaction that is adding one of the accounts to a
	// team, so that [RemoveUnknownUsers] sees the new member.
	LockUsers = `SELECT FROM users WHERE id = ANY($1) ORDER BY id FOR UPDATE`
	// RemoveUnknownUsers deletes those of the accounts that belong to no team. It
	// needs [op.Access.Directory] to see other teams' members.
	RemoveUnknownUsers = `
		WITH removed AS (
			DELETE FROM users WHERE id = ANY($1) AND NOT EXISTS (SELECT FROM members WHERE user_id = users.id) RETURNING email
		)
		DELETE FROM reset_requests WHERE email IN (SELECT email FROM removed)`
)
