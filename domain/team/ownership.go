package team

import (
	"context"
	"net/http"

	"github.com/ballast-desk/ballast/domain/op"
)

// TransferOwnership hands the team over in one step.
var TransferOwnership = op.Define[MemberRef, MemberView](op.Definition{
	Name: "transfer_ownership", Title: "Transfer ownership",
	Description: "Make another member an owner, and yourself an admin. To share ownership instead, use set_member_role.",
	Effect:      op.Writes, PersonOnly: true, Role: op.Owner, Staged: true,
	Method: http.MethodPost, Path: "/members/{id}/ownership",
})

func (s *Service) transferOwnership(ctx context.Context, call *op.Call, in MemberRef) (MemberView, error) {
	if in.ID == call.Actor.MemberID {
		return MemberView{}, op.Invalid("id", "must be another member's: you are an owner already")
	}
	return s.answerWithMember(ctx, call, func(ctx context.Context) (Member, error) { return s.handOver(ctx, call, in.ID) })
}

func (s *Service) handOver(ctx context.Context, call *op.Call, heirID string) (Member, error) {
	heir, err := s.memberToChange(ctx, call.Actor, heirID, true)
	if err != nil {
		return Member{}, err
	}
	caller, err := s.memberToChange(ctx, call.Actor, call.Actor.MemberID, true)
	if err != nil {
		return Member{}, err
	}
	if err := s.changeRole(ctx, call, &heir, op.Owner); err != nil {
		return Member{}, err
	}
	return heir, s.changeRole(ctx, call, &caller, op.Admin)
}

// changeRole does nothing if the member has the role. The caller holds the roster's lock.
func (s *Service) changeRole(ctx context.Context, call *op.Call, member *Member, role op.Role) error {
	if member.Role == role {
		return nil
	}
	member.Role = role
	call.Record(memberEvent("member.role_changed", *member, nil))
	return s.Members.SaveMember(ctx, *member)
}
