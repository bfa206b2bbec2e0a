package teamstore

import (
	"context"
	"time"

	"gorm.io/gorm"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres"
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

	AuthorLeft  bool      `gorm:"->"`
	AuthorRoles []op.Role `gorm:"->;serializer:json"`
}

func (invitationRow) TableName() string { return "invitations" }

// withAuthor adds whether an invitation's author has left, and their present and
// later roles. Role changes are read from the chain.
func withAuthor(db *gorm.DB) *gorm.DB {
	return db.Joins(`JOIN members m ON m.id = invitations.invited_by`).Select(`
		invitations.*, m.left_at IS NOT NULL AS author_left, jsonb_build_array(m.role) || (
			SELECT coalesce(jsonb_agg(convert_from(e.body, 'UTF8')::jsonb #> '{value,role}'), '[]') FROM events e
			WHERE e.subject_id = m.id AND e.type = 'member.role_changed'
			  AND e.seq > (SELECT min(seq) FROM events WHERE subject_id = invitations.id)
		) AS author_roles`)
}

// LockRoster holds off other changes to the team's members and invitations until the commit.
func (Members) LockRoster(ctx context.Context) error { return postgres.LockName(ctx, "roster") }

// Roster lists the team's members, past ones too, in the order of joining.
func (Members) Roster(ctx context.Context) ([]team.Member, error) {
	var rows []memberRow
	// With directory access every team's members are visible, so this query must name the team.
	err := postgres.Tx(ctx).Raw(`
		SELECT m.id, m.user_id, u.email, m.role, m.joined_at, m.left_at
		FROM members m LEFT JOIN users u ON u.id = m.user_id
		WHERE m.team_id = current_team() ORDER BY m.id`).Scan(&rows).Error
	return postgres.Convert(rows, func(r memberRow) team.Member { return team.Member(r) }), err
}

// AddMember stores a new member.
func (Members) AddMember(ctx context.Context, member team.Member) error {
	return postgres.OrConflict(postgres.Tx(ctx).Create(new(memberRow(member))).Error, "you are already a member of this team")
}

// SaveMember stores a member's new role, or departure.
func (Members) SaveMember(ctx context.Context, member team.Member) error {
	return postgres.Tx(ctx).Select("role", "left_at").Updates(new(memberRow(member))).Error
}

// AddInvitation stores a new invitation.
func (Members) AddInvitation(ctx context.Context, invitation team.Invitation) error {
	return postgres.Tx(ctx).Create(new(invitationRow(invitation))).Error
}

// InvitationByID finds an invitation.
func (Members) InvitationByID(ctx context.Context, id string) (team.Invitation, error) {
	var row invitationRow
	err := postgres.Tx(ctx).Scopes(withAuthor).Where("invitations.id = ?", id).Take(&row).Error
	return team.Invitation(row), postgres.OrNotFound(err, "this team has no invitation %q", id)
}

// Invitations lists up to limit invitations older than before, newest first.
func (Members) Invitations(ctx context.Context, before *string, limit int) ([]team.Invitation, error) {
	var rows []invitationRow
	err := postgres.Tx(ctx).Scopes(withAuthor, postgres.NewestFirst("invitations.id", before, limit)).Find(&rows).Error
	return postgres.Convert(rows, func(r invitationRow) team.Invitation { return team.Invitation(r) }), err
}

// SaveInvitation stores that an invitation was accepted or revoked.
func (Members) SaveInvitation(ctx context.Context, invitation team.Invitation) error {
	return postgres.Tx(ctx).Select("accepted_at", "revoked_at").Updates(new(invitationRow(invitation))).Error
}
