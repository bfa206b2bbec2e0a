package team

import (
	"context"
	"net/http"
	"slices"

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
	// The caller's role was read before the roster's lock, which another transfer may have held.
	roster, err := s.currentMembers(ctx)
	if err != nil {
		return Member{}, err
	}
	caller := slices.IndexFunc(roster, func(m Member) bool { return m.ID == call.Actor.MemberID && m.Role == op.Owner })
	if caller < 0 {
		return Member{}, op.Errorf(op.Forbidden, "you are no longer an owner of this team")
	}
	if err := s.changeRole(ctx, call, &heir, op.Owner); err != nil {
		return Member{}, err
	}
	return heir, s.changeRole(ctx, call, &roster[caller], op.Admin)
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
