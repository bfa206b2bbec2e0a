package settings

import (
	"slices"

	"github.com/ballast-desk/ballast/console/parts"
	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/desk"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
)

var roles = op.Roles()

func showTeam(v *web.Visit) error { return renderTeam(v, nil) }

func renderTeam(v *web.Visit, invited *team.NewInvitation) error {
	members, err := parts.LoadRoster(v)
	if err != nil {
		return err
	}
	var invitations team.InvitationList
	if v.May(team.ListInvitations) {
		if invitations, err = web.Call(v, team.ListInvitations, v.Paging()); err != nil {
			return err
		}
	}
	comparison, err := web.Call(v, desk.CompareBooks, op.None{})
	if err != nil {
		return err
	}
	security, err := web.Call(v, team.GetSecurity, op.None{})
	if err != nil {
		return err
	}
	return v.Render("Team", teamPage(v, members, comparison.Books, invitations, invited, security))
}

func setRole(v *web.Visit) error {
	changed, err := web.Submit(v, team.SetMemberRole)
	// A member who has just lowered their own role is forbidden to send the same form again. Treat that repeat as a success.
	if op.Is(err, op.Forbidden) && v.Query("id") == v.Actor.MemberID && v.Request().PostForm.Get("role") == string(v.Actor.Role) {
		changed, err = team.MemberView{Email: v.Account.Email, Role: v.Actor.Role}, nil
	}
	if err != nil {
		return v.Refuse(err, showTeam)
	}
	return v.Done(v.URL("/team"), changed.Email+" now has the role "+string(changed.Role)+".")
}

func transferOwnership(v *web.Visit) error {
	heir, err := web.Submit(v, team.TransferOwnership)
	// An owner who has just handed the team over is forbidden to send the same form again. Treat that repeat as a success.
	if op.Is(err, op.Forbidden) && v.Actor.Role == op.Admin {
		if owner, ok := findOwner(v, v.Request().PostForm.Get("id")); ok {
			heir, err = owner, nil
		}
	}
	if err != nil {
		return v.Refuse(err, showTeam)
	}
	return v.Done(v.URL("/team"), heir.Email+" now owns "+v.Team.Team+", and you are an admin.")
}

// findOwner finds the member, if they own the team.
func findOwner(v *web.Visit, memberID string) (team.MemberView, bool) {
	members, _ := parts.LoadRoster(v) // without it nobody is found, and the caller's refusal stands
	for _, m := range members {
		if m.ID == memberID && m.Role == op.Owner && m.LeftAt == nil {
			return m, true
		}
	}
	return team.MemberView{}, false
}

// possibleOwners are the members to whom the visitor could hand the team.
func possibleOwners(v *web.Visit, members parts.Roster) (options []ui.Option) {
	for _, m := range members {
		if m.LeftAt == nil && m.ID != v.Actor.MemberID {
			options = append(options, ui.Option{Value: m.ID, Label: m.Email})
		}
	}
	return options
}

func removeMember(v *web.Visit) error {
	if _, err := web.Submit(v, team.RemoveMember); err != nil {
		return v.Refuse(err, showTeam)
	}
	return v.Done(v.URL("/team"), "The member is removed, and their tokens and invitations have stopped.")
}

// leaveTeam also succeeds for someone who is not a member, so that pressing the button twice shows no error.
func leaveTeam(v *web.Visit) error {
	slug := v.TeamSlug()
	if slices.ContainsFunc(v.Account.Teams, func(t team.AccountTeam) bool { return t.Team == slug }) {
		if err := web.Member(v); err != nil {
			return err
		}
		if _, err := web.Submit(v, team.RemoveMember); err != nil {
			return v.Refuse(err, showTeam)
		}
	}
	return v.Done("/", "You have left "+slug+".")
}

// invite answers with the link itself, which is shown once.
func invite(v *web.Visit) error {
	if v.WasShown() {
		return v.Done(v.URL("/team"), "", "that link was made, and is not shown again. If you did not copy it, revoke it and make another")
	}
	invited, err := web.Submit(v, team.CreateInvitation)
	if err != nil {
		return v.Refuse(err, showTeam)
	}
	v.NoteShown()
	return renderTeam(v, &invited)
}

func revokeInvitation(v *web.Visit) error {
	if _, err := web.Submit(v, team.RevokeInvitation); err != nil {
		return v.Refuse(err, showTeam)
	}
	return v.Done(v.URL("/team"), "The invitation is revoked.")
}

func mayManage(v *web.Visit, m team.MemberView) bool {
	return v.May(team.SetMemberRole) && v.Actor.Role.AtLeast(m.Role)
}

func grantableRoles(v *web.Visit) []ui.Option {
	return ui.Options(roles[:slices.Index(roles, v.Actor.Role)+1]...)
}
