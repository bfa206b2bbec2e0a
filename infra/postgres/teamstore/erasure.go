package teamstore

import (
	"context"
	"time"

	"github.com/ballast-desk/ballast/infra/postgres"
)

// EraseMember cuts a past member off from their account, and drops their conversations.
func (Members) EraseMember(ctx context.Context, id string) error {
	if err := postgres.Tx(ctx).Exec(`DELETE FROM conversation_turns WHERE member_id = ?`, id).Error; err != nil {
		return err
	}
	return postgres.Tx(ctx).Exec(`UPDATE members SET user_id = NULL WHERE id = ?`, id).Error
}

// RemoveUserIfUnknown removes an account that no team has as a member, and reports whether it is gone. It
// turns on directory access during the call, in order to see every team's members.
func (Accounts) RemoveUserIfUnknown(ctx context.Context, id string) (gone bool, err error) {
	open := postgres.Tx(ctx).Statement.ConnPool
	var before string
	if err := open.QueryRowContext(ctx, `SELECT current_setting('ballast.directory')`).Scan(&before); err != nil {
		return false, err
	}
	if _, err := open.ExecContext(ctx, `SET LOCAL ballast.directory = 'on'`); err != nil {
		return false, err
	}
	for _, statement := range []string{postgres.LockUsers, postgres.RemoveUnknownUsers} {
		if _, err := open.ExecContext(ctx, statement, []string{id}); err != nil {
			return false, err
		}
	}
	if err := open.QueryRowContext(ctx, `SELECT NOT EXISTS (SELECT FROM users WHERE id = $1)`, id).Scan(&gone); err != nil {
		return false, err
	}
	_, err = open.ExecContext(ctx, `SELECT set_config('ballast.directory', $1, true)`, before)
	return gone, err
}

// DeletionDate is nil unless the team is to be deleted.
func (Members) DeletionDate(ctx context.Context) (date *time.Time, err error) {
	// With directory access every team's row is visible, so this query must name the team.
	err = postgres.Tx(ctx).Raw(`SELECT min(delete_after) FROM team_deletions WHERE team_id = current_team()`).Row().Scan(&date)
	return date, err
}

// ScheduleDeletion gives notice of the team's deletion.
func (Members) ScheduleDeletion(ctx context.Context, deleteAfter time.Time) error {
	return postgres.Tx(ctx).Exec(`INSERT INTO team_deletions (delete_after) VALUES (?)`, deleteAfter).Error
}

// CancelDeletion takes the notice back.
func (Members) CancelDeletion(ctx context.Context) error {
	return postgres.Tx(ctx).Exec(`DELETE FROM team_deletions WHERE team_id = current_team()`).Error
}
