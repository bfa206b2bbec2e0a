package postgres

import (
	"context"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
)

// Members stores a team's members and invitations.
type Members struct{}

type memberRow struct {
	ID       string
	UserID   string
	Email    string `gorm:"->"`
	Role     op.Role
	JoinedAt time.Time
	LeftAt   *time.Time
}

func (memberRow) TableName() string { return "members" }

type invitationRow struct {
	ID         string
	Role       op.Role
	InvitedBy  string
	CreatedAt  time.Time
	ExpiresAt  time.Time
	AcceptedAt *time.Time
	RevokedAt  *time.Time
}

func (invitationRow) TableName() string { return "invitations" }

// LockRoster holds off other changes to the team's members and invitations until the commit.
func (Members) LockRoster(ctx context.Context) error { return lockName(ctx, "roster") }

// Roster lists the team's members, past ones too, in the order of joining.
func (Members) Roster(ctx context.Context) ([]team.Member, error) {
	var rows []memberRow
	// The directory opens every team's members, so this query names its own.
	err := tx(ctx).Raw(`
		SELECT m.id, m.user_id, u.email, m.role, m.joined_at, m.left_at
		FROM members m LEFT JOIN users u ON u.id = m.user_id
		WHERE m.team_id = current_team() ORDER BY m.id`).Scan(&rows).Error
	return convert(rows, func(r memberRow) team.Member { return team.Member(r) }), err
}

// AddMember stores a new member.
func (Members) AddMember(ctx context.Context, member team.Member) error {
	return orConflict(tx(ctx).Create(new(memberRow(member))).Error, "you are already a member of this team")
}

// SaveMember stores a member's new role, or departure.
func (Members) SaveMember(ctx context.Context, member team.Member) error {
	return tx(ctx).Select("role", "left_at").Updates(new(memberRow(member))).Error
}

// AddInvitation stores a new invitation.
func (Members) AddInvitation(ctx context.Context, invitation team.Invitation) error {
	return tx(ctx).Create(new(invitationRow(invitation))).Error
}

// InvitationByID finds an invitation.
func (Members) InvitationByID(ctx context.Context, id string) (team.Invitation, error) {
	var row invitationRow
	err := tx(ctx).Where("id = ?", id).Take(&row).Error
	return team.Invitation(row), orNotFound(err, "this team has no invitation %q", id)
}

// Invitations lists up to limit invitations older than before, newest first.
func (Members) Invitations(ctx context.Context, before *string, limit int) ([]team.Invitation, error) {
	var rows []invitationRow
	err := tx(ctx).Scopes(newestFirst("id", before, limit)).Find(&rows).Error
	return convert(rows, func(r invitationRow) team.Invitation { return team.Invitation(r) }), err
}

// SaveInvitation stores that an invitation was accepted or revoked.
func (Members) SaveInvitation(ctx context.Context, invitation team.Invitation) error {
	return tx(ctx).Select("accepted_at", "revoked_at").Updates(new(invitationRow(invitation))).Error
}
