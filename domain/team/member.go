package team

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

// Member is a person's stay in a team. One who leaves and returns is a new member.
type Member struct {
	ID string
	// UserID and Email are empty once the member is erased.
	UserID   string
	Email    string
	Role     op.Role
	JoinedAt time.Time
	LeftAt   *time.Time
}

// MemberStore holds the members, invitations and deletion of the open transaction's team.
type MemberStore interface {
	// LockRoster holds off other changes to any of them until the commit.
	LockRoster(ctx context.Context) error
	// Roster includes members who have left.
	Roster(ctx context.Context) ([]Member, error)
	AddMember(ctx context.Context, member Member) error
	SaveMember(ctx context.Context, member Member) error
	// EraseMember cuts a past member off from their account, and drops their conversations.
	EraseMember(ctx context.Context, id string) error

	AddInvitation(ctx context.Context, invitation Invitation) error
	InvitationByID(ctx context.Context, id string) (Invitation, error)
	Invitations(ctx context.Context, before *string, limit int) ([]Invitation, error)
	SaveInvitation(ctx context.Context, invitation Invitation) error

	// DeletionDate is nil unless the team is to be deleted.
	DeletionDate(ctx context.Context) (*time.Time, error)
	ScheduleDeletion(ctx context.Context, deleteAfter time.Time) error
	CancelDeletion(ctx context.Context) error
}

// MemberView is a member as the team sees it.
type MemberView struct {
	ID       string     `json:"id"`
	Email    string     `json:"email" doc:"Empty once the member is erased."`
	Role     op.Role    `json:"role"`
	JoinedAt time.Time  `json:"joined_at"`
	LeftAt   *time.Time `json:"left_at"`
}

func (m Member) view() MemberView {
	return MemberView{ID: m.ID, Email: m.Email, Role: m.Role, JoinedAt: m.JoinedAt, LeftAt: m.LeftAt}
}

// MemberList is a team's members.
type MemberList struct {
	Members []MemberView `json:"members"`
}

// ListMembers lists the team.
var ListMembers = op.Define[op.None, MemberList](op.Definition{
	Name: "list_members", Title: "List members", Description: "The team's members, past ones too: events name them by these ids.",
	PersonOnly: true,
	Method:     http.MethodGet, Path: "/members",
})

func (s *Service) listMembers(ctx context.Context, _ *op.Call, _ op.None) (MemberList, error) {
	roster, err := s.Members.Roster(ctx)
	var list MemberList
	for _, member := range roster {
		list.Members = append(list.Members, member.view())
	}
	return list, err
}

// SetMemberRoleInput gives a member a role.
type SetMemberRoleInput struct {
	ID           string  `json:"id" doc:"The member's id."`
	Role         op.Role `json:"role" enum:"owner,admin,trader,auditor"`
	ExpectedRole op.Role `json:"expected_role,omitempty" enum:"owner,admin,trader,auditor" doc:"The role that you last saw. If someone has given the member another since, the call is a conflict."`
}

// SetMemberRole changes a member's role, and with it the bounds of their tokens.
var SetMemberRole = op.Define[SetMemberRoleInput, MemberView](op.Definition{
	Name: "set_member_role", Title: "Set a member's role", Description: "Change a member's role. Only an owner makes or changes an owner, and a team always keeps one. Invitations that the new role could not make end for good.",
	Effect: op.Writes, PersonOnly: true, Role: op.Admin, Staged: true,
	Method: http.MethodPatch, Path: "/members/{id}",
})

func (s *Service) setMemberRole(ctx context.Context, call *op.Call, in SetMemberRoleInput) (MemberView, error) {
	if err := mayGrant(call.Actor, in.Role); err != nil {
		return MemberView{}, err
	}
	return s.answerWithMember(ctx, call, func(ctx context.Context) (Member, error) {
		member, err := s.memberToChange(ctx, call.Actor, in.ID, in.Role == op.Owner)
		if err != nil {
			return Member{}, err
		}
		if in.ExpectedRole != "" && member.Role != in.ExpectedRole && member.Role != in.Role {
			return Member{}, op.Errorf(op.Conflict, "%s was given the role %s meanwhile, so nothing was changed: choose again if you still mean to", member.Email, member.Role)
		}
		err = s.changeRole(ctx, call, &member, in.Role)
		return member, err
	})
}

// answerWithMember is [op.Answer] that keeps the address out of the answer stored for a retry, where an erasure would miss it.
func (s *Service) answerWithMember(ctx context.Context, call *op.Call, step func(context.Context) (Member, error)) (MemberView, error) {
	var email string
	view, err := op.Answer(ctx, call, func(ctx context.Context) (MemberView, error) {
		member, err := step(ctx)
		email, member.Email = member.Email, ""
		return member.view(), err
	})
	if isRetry := err == nil && email == ""; isRetry {
		err = call.Transact(ctx, func(ctx context.Context) error {
			roster, err := s.Members.Roster(ctx)
			if i := slices.IndexFunc(roster, func(m Member) bool { return m.ID == view.ID }); i >= 0 {
				email = roster[i].Email
			}
			return err
		})
	}
	view.Email = email
	return view, err
}

// MemberRef names a member.
type MemberRef struct {
	ID string `json:"id" doc:"The member's id."`
}

// RemoveMember takes a member out of the team.
var RemoveMember = op.Define[MemberRef, op.None](op.Definition{
	Name: "remove_member", Title: "Remove a member", Description: "Leave the team, or as an admin remove someone. The member's tokens and invitations stop at once. So do the feeds and alert channels whose addresses they set, until an admin gives those new ones.",
	Effect: op.Writes, PersonOnly: true, Role: op.Auditor,
	Method: http.MethodDelete, Path: "/members/{id}", Status: http.StatusNoContent,
})

func (s *Service) removeMember(ctx context.Context, call *op.Call, in MemberRef) (op.None, error) {
	member, err := s.memberToChange(ctx, call.Actor, in.ID, false)
	if err != nil {
		return op.None{}, err
	}
	return op.None{}, s.endStay(ctx, call, &member)
}

func (s *Service) endStay(ctx context.Context, call *op.Call, member *Member) error {
	member.LeftAt = &call.Now
	call.Record(memberEvent("member.left", *member, nil))
	return s.Members.SaveMember(ctx, *member)
}

// memberToChange locks the roster and finds a member whom the actor may change without leaving the team ownerless.
func (s *Service) memberToChange(ctx context.Context, actor op.Actor, id string, staysOwner bool) (Member, error) {
	roster, err := s.lockRosterAs(ctx, actor)
	if err != nil {
		return Member{}, err
	}
	i := slices.IndexFunc(roster, func(m Member) bool { return m.ID == id })
	if i < 0 {
		return Member{}, op.Errorf(op.NotFound, "this team has no member %q: they may have left", id)
	}
	member := roster[i]
	if id != actor.MemberID && (!actor.Role.AtLeast(op.Admin) || !actor.Role.AtLeast(member.Role)) {
		return Member{}, op.Errorf(op.Forbidden, "a member with the role %s cannot change one with the role %s", actor.Role, member.Role)
	}
	if !staysOwner && isLastOwner(roster, id) {
		return Member{}, op.Errorf(op.Conflict, "a team needs an owner: make another member the owner first")
	}
	return member, nil
}

func isLastOwner(roster []Member, id string) bool {
	owners := slices.DeleteFunc(slices.Clone(roster), func(m Member) bool { return m.Role != op.Owner || m.LeftAt != nil })
	return len(owners) == 1 && owners[0].ID == id
}

// lockRosterAs locks the roster, and returns its present members if the actor still has their role. The role is checked again because
// it may have changed while this call waited for the lock.
func (s *Service) lockRosterAs(ctx context.Context, actor op.Actor) ([]Member, error) {
	roster, err := s.lockedRoster(ctx)
	if err != nil {
		return nil, err
	}
	roster = slices.DeleteFunc(roster, func(m Member) bool { return m.LeftAt != nil })
	if !slices.ContainsFunc(roster, func(m Member) bool { return m.ID == actor.MemberID && m.Role.AtLeast(actor.Role) }) {
		return nil, op.Errorf(op.Forbidden, "you no longer have the role %s in this team", actor.Role)
	}
	return roster, nil
}

func mayGrant(actor op.Actor, role op.Role) error {
	if !actor.Role.AtLeast(role) {
		return op.Errorf(op.Forbidden, "a member with the role %s cannot give the role %s", actor.Role, role)
	}
	return nil
}

// addCaller stores the membership that the call's actor has just been given.
func (s *Service) addCaller(ctx context.Context, call *op.Call, invitationID *string) error {
	member := Member{ID: call.Actor.MemberID, UserID: call.Actor.UserID, Role: call.Actor.Role, JoinedAt: call.Now}
	call.Record(memberEvent("member.joined", member, invitationID))
	return s.Members.AddMember(ctx, member)
}
