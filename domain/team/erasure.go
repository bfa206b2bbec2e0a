package team

import (
	"context"
	"net/http"
	"slices"

	"github.com/ballast-desk/ballast/domain/op"
)

// EraseMember cuts the tie between a past member's id and the person.
var EraseMember = op.Define[MemberRef, op.None](op.Definition{
	Name: "erase_member", Title: "Erase a member",
	Description: "Erase for good who a past member was. Events keep the member's id and texts. The account goes too, unless another team knows it.",
	Effect:      op.Writes, PersonOnly: true, Role: op.Owner,
	Method: http.MethodPost, Path: "/members/{id}/erasure", Status: http.StatusNoContent,
})

func (s *Service) eraseMember(ctx context.Context, call *op.Call, in MemberRef) (op.None, error) {
	roster, err := s.lockedRoster(ctx)
	if err != nil {
		return op.None{}, err
	}
	i := slices.IndexFunc(roster, func(m Member) bool { return m.ID == in.ID })
	if i < 0 {
		return op.None{}, op.Errorf(op.NotFound, "this team has no member %q", in.ID)
	}
	userID := roster[i].UserID
	if userID == "" {
		return op.None{}, nil
	}
	if slices.ContainsFunc(roster, func(m Member) bool { return m.UserID == userID && m.LeftAt == nil }) {
		return op.None{}, op.Errorf(op.Conflict, "that person is still in the team: remove them first")
	}
	if err := s.eraseStays(ctx, call, roster, userID); err != nil {
		return op.None{}, err
	}
	_, err = s.Accounts.RemoveUserIfUnknown(ctx, userID)
	return op.None{}, err
}

func (s *Service) lockedRoster(ctx context.Context) ([]Member, error) {
	if err := s.Members.LockRoster(ctx); err != nil {
		return nil, err
	}
	return s.Members.Roster(ctx)
}

// eraseStays erases each of a person's memberships of the team. A current membership is ended first.
func (s *Service) eraseStays(ctx context.Context, call *op.Call, roster []Member, userID string) error {
	for _, member := range roster {
		if member.UserID != userID {
			continue
		}
		if member.LeftAt == nil {
			if err := s.endStay(ctx, call, &member); err != nil {
				return err
			}
		}
		call.Record(memberEvent("member.erased", member, nil))
		if err := s.Members.EraseMember(ctx, member.ID); err != nil {
			return err
		}
	}
	return nil
}

// EraseAccount erases the caller from every team, and removes the account.
var EraseAccount = op.Define[Proof, op.None](op.Definition{
	Name: "erase_account", Title: "Erase your account",
	Description: "Leave every team and erase your address for good. Events keep your member ids and texts. A team's last owner must first hand it over, or be its only member and delete it.",
	Audience:    op.SignedIn, Effect: op.Writes, Staged: true,
	Method: http.MethodPost, Path: "/account/erasure", Status: http.StatusNoContent,
})

// eraseAccount takes a transaction for each team, since each has its own chain. The account
// goes last, so a call that was cut short is finished by making it again.
func (s *Service) eraseAccount(ctx context.Context, call *op.Call, in Proof) (op.None, error) {
	userID := call.Actor.UserID
	if err := s.inEachTeam(ctx, call, func(context.Context, []Member) error { return nil }); err != nil {
		return op.None{}, err
	}
	if _, err := withProof(ctx, s, call, in, func(context.Context, User) (op.None, error) { return op.None{}, nil }); err != nil {
		return op.None{}, err
	}
	err := s.inEachTeam(ctx, call, func(ctx context.Context, roster []Member) error { return s.eraseStays(ctx, call, roster, userID) })
	if err != nil {
		return op.None{}, err
	}
	return op.Answer(ctx, call, func(ctx context.Context) (op.None, error) {
		gone, err := s.Accounts.RemoveUserIfUnknown(ctx, userID)
		if err == nil && !gone {
			err = op.Errorf(op.Conflict, "you joined a team meanwhile: erase the account again")
		}
		return op.None{}, err
	})
}

// inEachTeam runs step as the caller in each team that they are or were in. It stops with an error at a team that
// [Service.checkCanDoWithout] does not let them leave.
func (s *Service) inEachTeam(ctx context.Context, call *op.Call, step func(ctx context.Context, roster []Member) error) error {
	var stays []Membership
	err := call.Transact(ctx, func(ctx context.Context) (err error) {
		stays, err = s.Accounts.LastStays(ctx, call.Actor.UserID)
		return err
	})
	if err != nil {
		return err
	}
	defer Membership{}.admit(&call.Actor)
	for _, stay := range stays {
		stay.admit(&call.Actor)
		err := call.Transact(ctx, func(ctx context.Context) error {
			roster, err := s.lockedRoster(ctx)
			if err != nil {
				return err
			}
			if err := s.checkCanDoWithout(ctx, roster, stay); err != nil {
				return err
			}
			return step(ctx, roster)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// checkCanDoWithout lets a team's last owner leave only if the team has no other members and is scheduled for deletion. Any remaining
// members would have no owner who could cancel the deletion.
func (s *Service) checkCanDoWithout(ctx context.Context, roster []Member, stay Membership) error {
	if !isLastOwner(roster, stay.MemberID) {
		return nil
	}
	if slices.ContainsFunc(roster, func(m Member) bool { return m.LeftAt == nil && m.ID != stay.MemberID }) {
		return op.Errorf(op.Conflict, "you are the only owner of %s, which has other members: hand it over first", stay.Team.Slug)
	}
	deleteAfter, err := s.Members.DeletionDate(ctx)
	if err == nil && deleteAfter == nil {
		return op.Errorf(op.Conflict, "you are the only owner of %s: hand it over or delete it first", stay.Team.Slug)
	}
	return err
}
