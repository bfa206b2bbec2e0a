// Package parts has the fragments that several sections of the console show, so that the sections need not import each other.
package parts

import (
	"slices"

	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
)

// Roster is the team's members, past ones too.
type Roster []team.MemberView

// LoadRoster reads the team's members.
func LoadRoster(v *web.Visit) (Roster, error) {
	list, err := web.Call(v, team.ListMembers, op.None{})
	return list.Members, err
}

// Name is the member's address, or the id where no address is known.
func (r Roster) Name(memberID string) string {
	if i := slices.IndexFunc(r, func(m team.MemberView) bool { return m.ID == memberID }); i >= 0 && r[i].Email != "" {
		return r[i].Email
	}
	return memberID
}

// Actor names a member, or an agent or a feed of theirs.
func (r Roster) Actor(kind op.ActorKind, memberID string) string {
	switch kind {
	case op.Agent:
		return "An agent of " + r.Name(memberID)
	case op.Feed:
		return "A feed of " + r.Name(memberID)
	default:
		return r.Name(memberID)
	}
}

// RoleMeanings say what each role may do.
var RoleMeanings = map[op.Role]string{
	op.Auditor: "An auditor reads and exports everything, runs checks and connects read-only agents, but changes nothing.",
	op.Trader:  "A trader records, imports, corrects and voids trades and cash, confirms orders, writes plans, lessons and bans, runs the lab, connects agents and tightens limits.",
	op.Admin:   "An admin does all that a trader does, and also loosens limits, lifts stops and bans, resets the peak, manages books, revokes anyone's agents, and invites, changes and removes members other than owners.",
	op.Owner:   "An owner does all that an admin does, and also appoints and removes owners, erases past members and deletes the team.",
}

// ChannelName names the way by which a request came.
func ChannelName(channel op.Channel) string {
	switch channel {
	case op.ChannelMCP:
		return "MCP"
	case op.ChannelREST:
		return "REST"
	default:
		return format.Words(channel)
	}
}
