package console

import (
	"slices"

	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/domain/desk"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
)

var (
	roles        = op.Roles()
	roleMeanings = map[op.Role]string{
		op.Auditor: "An auditor reads and exports.",
		op.Trader:  "A trader records trades and plans.",
		op.Admin:   "An admin also manages books and members.",
		op.Owner:   "An owner also appoints other owners.",
	}
)

// roster is the team's members, past ones too.
type roster []team.MemberView

func (v *visit) roster() (roster, error) {
	list, err := call(v, team.ListMembers, op.None{})
	return list.Members, err
}

// name is the member's address, or the id where no address is known.
func (r roster) name(memberID string) string {
	if i := slices.IndexFunc(r, func(m team.MemberView) bool { return m.ID == memberID }); i >= 0 && r[i].Email != "" {
		return r[i].Email
	}
	return memberID
}

// actor names a member, or an agent of theirs.
func (r roster) actor(kind op.ActorKind, memberID string) string {
	if kind == op.Agent {
		return "An agent of " + r.name(memberID)
	}
	return r.name(memberID)
}

func showTeam(v *visit) error { return renderTeam(v, nil) }

func renderTeam(v *visit, invited *team.NewInvitation) error {
	members, err := v.roster()
	if err != nil {
		return err
	}
	var invitations team.InvitationList
	if v.may(team.ListInvitations) {
		if invitations, err = call(v, team.ListInvitations, v.paging()); err != nil {
			return err
		}
	}
	comparison, err := call(v, desk.CompareBooks, op.None{})
	if err != nil {
		return err
	}
	return v.render("Team", teamPage(v, members, comparison.Books, invitations, invited))
}

func setRole(v *visit) error {
	changed, err := submit(v, team.SetMemberRole)
	if err != nil {
		return v.refuse(err, showTeam)
	}
	return v.done(v.url("/team"), changed.Email+" now has the role "+string(changed.Role)+".")
}

func transferOwnership(v *visit) error {
	heir, err := submit(v, team.TransferOwnership)
	if err != nil {
		return v.refuse(err, showTeam)
	}
	return v.done(v.url("/team"), heir.Email+" now owns "+v.team.Team+", and you are an admin.")
}

// heirs are the members to whom the visitor could hand the team.
func (v *visit) heirs(members roster) (options []ui.Option) {
	for _, m := range members {
		if m.LeftAt == nil && m.ID != v.actor.MemberID {
			options = append(options, ui.Option{Value: m.ID, Label: m.Email})
		}
	}
	return options
}

func removeMember(v *visit) error {
	if _, err := submit(v, team.RemoveMember); err != nil {
		return v.refuse(err, showTeam)
	}
	if v.query("id") == v.actor.MemberID {
		return v.done("/", "You have left "+v.team.Team+".")
	}
	return v.done(v.url("/team"), "The member is removed, and their tokens have stopped.")
}

// invite answers with the link itself, which is shown once.
func invite(v *visit) error {
	invited, err := submit(v, team.CreateInvitation)
	if err != nil {
		return v.refuse(err, showTeam)
	}
	return renderTeam(v, &invited)
}

func revokeInvitation(v *visit) error {
	if _, err := submit(v, team.RevokeInvitation); err != nil {
		return v.refuse(err, showTeam)
	}
	return v.done(v.url("/team"), "The invitation is revoked.")
}

func (v *visit) mayManage(m team.MemberView) bool {
	return v.may(team.SetMemberRole) && v.actor.Role.AtLeast(m.Role)
}

func (v *visit) grantableRoles() []ui.Option {
	return ui.Options(roles[:slices.Index(roles, v.actor.Role)+1]...)
}
