// Package teamstore stores accounts, members, books and tokens.
package teamstore

import (
	"context"
	"time"

	"gorm.io/gorm/clause"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres"
)

// Accounts is the directory: people, their sessions, and the list of teams.
type Accounts struct{}

type userRow struct {
	ID           string
	Email        string
	PasswordHash string
	CreatedAt    time.Time
}

func (userRow) TableName() string { return "users" }

type sessionRow struct {
	ID        string
	UserID    string
	CreatedAt time.Time
	ExpiresAt time.Time
}

func (sessionRow) TableName() string { return "sessions" }

type teamRow struct {
	ID        string
	Slug      string
	Demo      bool
	CreatedAt time.Time
}

func (teamRow) TableName() string { return "teams" }

// UserByEmail finds an account.
func (Accounts) UserByEmail(ctx context.Context, email string) (team.User, error) {
	var row userRow
	err := postgres.Tx(ctx).Where("email = ?", email).Take(&row).Error
	return team.User(row), postgres.OrNotFound(err, "no such account")
}

// UserByID finds an account.
func (Accounts) UserByID(ctx context.Context, id string) (team.User, error) {
	var row userRow
	err := postgres.Tx(ctx).Where("id = ?", id).Take(&row).Error
	return team.User(row), postgres.OrNotFound(err, "no such account")
}

// LockUser finds an account, and holds off others who lock it until the commit.
func (Accounts) LockUser(ctx context.Context, id string) (team.User, error) {
	var row userRow
	err := postgres.Tx(ctx).Clauses(clause.Locking{Strength: "NO KEY UPDATE"}).Where("id = ?", id).Take(&row).Error
	return team.User(row), postgres.OrNotFound(err, "no such account")
}

// SetPassword replaces a password's hash.
func (Accounts) SetPassword(ctx context.Context, userID, hash string) error {
	return postgres.Tx(ctx).Exec(`UPDATE users SET password_hash = ? WHERE id = ?`, hash, userID).Error
}

// AddUser stores a new account.
func (Accounts) AddUser(ctx context.Context, user team.User) error {
	return postgres.OrConflict(postgres.Tx(ctx).Create(new(userRow(user))).Error, "that address has just been registered: sign in instead")
}

// AddSession stores a new session.
func (Accounts) AddSession(ctx context.Context, session team.Session) error {
	return postgres.Tx(ctx).Create(new(sessionRow(session))).Error
}

// SessionByID finds a session that has not been ended.
func (Accounts) SessionByID(ctx context.Context, id string) (team.Session, error) {
	var row sessionRow
	err := postgres.Tx(ctx).Where("id = ?", id).Take(&row).Error
	return team.Session(row), postgres.OrNotFound(err, "no such session")
}

// EndSession removes a session.
func (Accounts) EndSession(ctx context.Context, id string) error {
	return postgres.Tx(ctx).Where("id = ?", id).Delete(&sessionRow{}).Error
}

// EndSessions removes all of a person's sessions but the one named.
func (Accounts) EndSessions(ctx context.Context, userID, except string) error {
	return postgres.Tx(ctx).Where("user_id = ? AND id <> ?", userID, except).Delete(&sessionRow{}).Error
}

// CountSessions counts a person's sessions that have not expired.
func (Accounts) CountSessions(ctx context.Context, userID string, now time.Time) (n int, err error) {
	err = postgres.Tx(ctx).Raw(`SELECT count(*) FROM sessions WHERE user_id = ? AND expires_at > ?`, userID, now).Row().Scan(&n)
	return n, err
}

// AddTeam stores a new team with an empty chain.
func (Accounts) AddTeam(ctx context.Context, t team.Team) error {
	if err := postgres.Tx(ctx).Create(new(teamRow(t))).Error; err != nil {
		return postgres.OrConflict(err, "the team name %q is taken: choose another", t.Slug)
	}
	return postgres.Tx(ctx).Exec(`INSERT INTO chain_heads (seq, data_hash, not_before) VALUES (0, ?, ?)`, audit.GenesisHash, t.CreatedAt).Error
}

// HasRealTeam reports whether any team but a demo exists. It holds off other callers until the commit.
func (Accounts) HasRealTeam(ctx context.Context) (bool, error) {
	if err := postgres.Tx(ctx).Exec(`SELECT pg_advisory_xact_lock(hashtextextended('first team', 0))`).Error; err != nil {
		return false, err
	}
	var exists bool
	err := postgres.Tx(ctx).Raw(`SELECT EXISTS (SELECT FROM teams WHERE NOT demo)`).Row().Scan(&exists)
	return exists, err
}

// Memberships lists the teams that a person is in, in the order of joining.
func (Accounts) Memberships(ctx context.Context, userID string) ([]team.Membership, error) {
	return membershipsWhere(ctx, `m.user_id = ? AND m.left_at IS NULL`, userID)
}

// LastStays lists a person's latest membership of each team, whether or not they have left.
func (Accounts) LastStays(ctx context.Context, userID string) ([]team.Membership, error) {
	return membershipsWhere(ctx, `m.id IN (SELECT max(id) FROM members WHERE user_id = ? GROUP BY team_id)`, userID)
}

func membershipsWhere(ctx context.Context, condition, userID string) ([]team.Membership, error) {
	type membershipRow struct {
		Team        teamRow `gorm:"embedded"`
		MemberID    string
		Role        op.Role
		DeleteAfter *time.Time
	}
	var rows []membershipRow
	err := postgres.Tx(ctx).Raw(`
		SELECT t.id, t.slug, t.demo, t.created_at, m.id AS member_id, m.role, d.delete_after
		FROM members m JOIN teams t ON t.id = m.team_id LEFT JOIN team_deletions d ON d.team_id = t.id
		WHERE `+condition+` ORDER BY m.id`, userID).Scan(&rows).Error
	return postgres.Convert(rows, func(r membershipRow) team.Membership {
		return team.Membership{Team: team.Team(r.Team), MemberID: r.MemberID, Role: r.Role, DeleteAfter: r.DeleteAfter}
	}), err
}
