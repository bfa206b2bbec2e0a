package team

import (
	"context"
	"net/http"

	"github.com/ballast-desk/ballast/domain/op"
)

// InvitationCode is the secret part of an invitation's link.
type InvitationCode struct {
	Code string `json:"code" maxLength:"1000" doc:"The code in the invitation's link."`
}

// InvitationPreview is what a link offers.
type InvitationPreview struct {
	Team string  `json:"team"`
	Role op.Role `json:"role"`
}

// PreviewInvitation reads a link without using it. It is a POST to keep the code out of access logs.
var PreviewInvitation = op.Define[InvitationCode, InvitationPreview](op.Definition{
	Name: "preview_invitation", Title: "Preview an invitation", Description: "The team and role that an invitation offers, if it can still be accepted.",
	Audience: op.Anyone, Staged: true,
	Method: http.MethodPost, Path: "/invitations/preview",
})

func (s *Service) previewInvitation(ctx context.Context, call *op.Call, in InvitationCode) (InvitationPreview, error) {
	claimed, err := s.readInvitationCode(call, in.Code)
	if err != nil {
		return InvitationPreview{}, err
	}
	call.Actor.TeamID = claimed.TeamID
	return op.Answer(ctx, call, func(ctx context.Context) (InvitationPreview, error) {
		invitation, err := s.openInvitation(ctx, call, claimed.ID)
		return InvitationPreview{Team: claimed.Team, Role: invitation.Role}, err
	})
}

// AcceptInvitationInput is a link's code with the guest's account, new or old.
type AcceptInvitationInput struct {
	InvitationCode
	Credentials
}

// AcceptInvitation joins a team.
var AcceptInvitation = op.Define[AcceptInvitationInput, SignedIn](op.Definition{
	Name: "accept_invitation", Title: "Accept an invitation",
	Description: "Join a team by its link's code, and get a person's token. An address with no account gets one; otherwise the password must be that account's.",
	Audience:    op.Anyone, Effect: op.Writes, Staged: true,
	Method: http.MethodPost, Path: "/invitations/accept", Status: http.StatusCreated,
})

func (s *Service) acceptInvitation(ctx context.Context, call *op.Call, in AcceptInvitationInput) (SignedIn, error) {
	claimed, err := s.readInvitationCode(call, in.Code)
	if err != nil {
		return SignedIn{}, err
	}
	team := Team{ID: claimed.TeamID, Slug: claimed.Team}
	call.Actor.TeamID = team.ID
	// Check the invitation before the credentials, so that a dead link cannot reveal whether an address has an account.
	err = call.Transact(ctx, func(ctx context.Context) error {
		_, err := s.openInvitation(ctx, call, claimed.ID)
		return err
	})
	if err != nil {
		return SignedIn{}, err
	}
	guest, err := s.examineJoiner(ctx, call, in.Credentials)
	if err != nil {
		return SignedIn{}, err
	}
	return op.Answer(ctx, call, func(ctx context.Context) (SignedIn, error) {
		if err := s.Members.LockRoster(ctx); err != nil {
			return SignedIn{}, err
		}
		invitation, err := s.openInvitation(ctx, call, claimed.ID)
		if err != nil {
			return SignedIn{}, err
		}
		invitation.AcceptedAt = &call.Now
		if err := s.Members.SaveInvitation(ctx, invitation); err != nil {
			return SignedIn{}, err
		}
		signedIn, err := s.openSession(ctx, call, guest, team)
		if err != nil {
			return SignedIn{}, err
		}
		Membership{Team: team, MemberID: op.NewID("member"), Role: invitation.Role}.admit(&call.Actor)
		return signedIn, s.addCaller(ctx, call, &invitation.ID)
	})
}

var errDeadInvitation = op.Errorf(op.NotFound, "the invitation is mistyped, used, revoked or expired: ask for a new link")

func (s *Service) readInvitationCode(call *op.Call, code string) (claims, error) {
	claimed, err := s.verify(code, call.Now)
	if err != nil || claimed.Purpose != forInvitation {
		return claims{}, errDeadInvitation
	}
	return claimed, nil
}

// openInvitation finds a pending invitation.
func (s *Service) openInvitation(ctx context.Context, call *op.Call, id string) (Invitation, error) {
	invitation, err := s.Members.InvitationByID(ctx, id)
	if op.Is(err, op.NotFound) {
		return Invitation{}, errDeadInvitation
	} else if err != nil {
		return Invitation{}, err
	}
	if invitation.status(call.Now) != InvitationPending {
		return Invitation{}, errDeadInvitation
	}
	return invitation, nil
}
