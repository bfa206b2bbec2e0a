package team

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

// invitationLifetime gives the guest a working week and the weekend.
const invitationLifetime = 7 * 24 * time.Hour

// Invitation lets whoever holds its link join the team, once.
type Invitation struct {
	ID         string
	Role       op.Role
	InvitedBy  string
	CreatedAt  time.Time
	ExpiresAt  time.Time
	AcceptedAt *time.Time
	RevokedAt  *time.Time

	// These fields come from the author's membership. AuthorRoles has the author's present role, and each role
	// that they were given since making the invitation.
	AuthorLeft  bool
	AuthorRoles []op.Role
}

// lapsed reports whether the author has left, or has since held a role too low to make this invitation. A later
// promotion does not make it valid again.
func (i Invitation) lapsed() bool {
	return i.AuthorLeft || slices.ContainsFunc(i.AuthorRoles, func(role op.Role) bool { return !role.AtLeast(op.Admin) || !role.AtLeast(i.Role) })
}

// InvitationPending is the status of an invitation that can still be accepted.
const InvitationPending = "pending"

func (i Invitation) status(now time.Time) string {
	switch {
	case i.AcceptedAt != nil:
		return "accepted"
	case i.RevokedAt != nil:
		return "revoked"
	case !now.Before(i.ExpiresAt):
		return "expired"
	case i.lapsed():
		return "revoked"
	default:
		return InvitationPending
	}
}

// InvitationView is an invitation as the team sees it.
type InvitationView struct {
	ID        string    `json:"id"`
	Role      op.Role   `json:"role"`
	Status    string    `json:"status" enum:"pending,accepted,revoked,expired" doc:"It is also revoked once its author leaves, or is given a role that could not have made it."`
	InvitedBy string    `json:"invited_by" doc:"A member's id."`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at"`
}

func (i Invitation) view(now time.Time) InvitationView {
	return InvitationView{ID: i.ID, Role: i.Role, Status: i.status(now), InvitedBy: i.InvitedBy, CreatedAt: i.CreatedAt, ExpiresAt: i.ExpiresAt}
}

// CreateInvitationInput chooses the guest's role.
type CreateInvitationInput struct {
	Role op.Role `json:"role,omitempty" enum:"owner,admin,trader,auditor" default:"trader"`
}

// NewInvitation is an invitation with its link, which is shown once.
type NewInvitation struct {
	InvitationView
	URL  string `json:"url" doc:"Give this to the guest."`
	Code string `json:"code" doc:"The link's secret part, for accept_invitation."`
}

// CreateInvitation makes a link.
var CreateInvitation = op.Define[CreateInvitationInput, NewInvitation](op.Definition{
	Name: "create_invitation", Title: "Invite a member", Description: "Make a link that lets one person join with a role. It lasts 7 days and is shown once.",
	Effect: op.Writes, PersonOnly: true, Role: op.Admin,
	Method: http.MethodPost, Path: "/invitations", Status: http.StatusCreated,
})

func (s *Service) createInvitation(ctx context.Context, call *op.Call, in CreateInvitationInput) (NewInvitation, error) {
	if err := mayGrant(call.Actor, in.Role); err != nil {
		return NewInvitation{}, err
	}
	if _, err := s.lockRosterAs(ctx, call.Actor); err != nil {
		return NewInvitation{}, err
	}
	invitation := Invitation{
		ID: op.NewID("invitation"), Role: in.Role, InvitedBy: call.Actor.MemberID,
		CreatedAt: call.Now, ExpiresAt: call.Now.Add(invitationLifetime),
	}
	if err := s.Members.AddInvitation(ctx, invitation); err != nil {
		return NewInvitation{}, err
	}
	call.Record(invitationEvent("invitation.created", invitation))
	code, err := s.sign(forInvitation, invitation.ID, teamOf(call.Actor), call.Now, invitation.ExpiresAt)
	return NewInvitation{InvitationView: invitation.view(call.Now), URL: s.config.PublicURL + "/join?code=" + code, Code: code}, err
}

func teamOf(actor op.Actor) Team { return Team{ID: actor.TeamID, Slug: actor.TeamSlug} }

// InvitationList is a page of invitations.
type InvitationList struct {
	Invitations []InvitationView `json:"invitations"`
	op.Page
}

// ListInvitations lists the team's invitations.
var ListInvitations = op.Define[op.Paging, InvitationList](op.Definition{
	Name: "list_invitations", Title: "List invitations", Description: "The team's invitations, newest first, without their links.",
	PersonOnly: true, Role: op.Admin,
	Method: http.MethodGet, Path: "/invitations",
})

func (s *Service) listInvitations(ctx context.Context, call *op.Call, in op.Paging) (InvitationList, error) {
	before, err := op.ReadCursor[string](in.Cursor)
	if err != nil {
		return InvitationList{}, err
	}
	invitations, err := s.Members.Invitations(ctx, before, in.Limit+1)
	var list InvitationList
	invitations, list.Page = op.CutPage(invitations, in.Limit, func(i Invitation) string { return i.ID })
	for _, invitation := range invitations {
		list.Invitations = append(list.Invitations, invitation.view(call.Now))
	}
	return list, err
}

// InvitationRef names an invitation.
type InvitationRef struct {
	ID string `json:"id" doc:"The invitation's id."`
}

// RevokeInvitation stops a link from working.
var RevokeInvitation = op.Define[InvitationRef, op.None](op.Definition{
	Name: "revoke_invitation", Title: "Revoke an invitation", Description: "Stop an invitation's link from working.",
	Effect: op.Writes, PersonOnly: true, Role: op.Admin,
	Method: http.MethodDelete, Path: "/invitations/{id}", Status: http.StatusNoContent,
})

func (s *Service) revokeInvitation(ctx context.Context, call *op.Call, in InvitationRef) (op.None, error) {
	if err := s.Members.LockRoster(ctx); err != nil {
		return op.None{}, err
	}
	invitation, err := s.Members.InvitationByID(ctx, in.ID)
	switch {
	case err != nil || invitation.RevokedAt != nil:
		return op.None{}, err
	case invitation.AcceptedAt != nil:
		return op.None{}, op.Errorf(op.Conflict, "the invitation was accepted: remove the member instead")
	}
	invitation.RevokedAt = &call.Now
	call.Record(invitationEvent("invitation.revoked", invitation))
	return op.None{}, s.Members.SaveInvitation(ctx, invitation)
}
