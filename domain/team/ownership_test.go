package team_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func TestAnOwnerHandsTheTeamOverOnce(t *testing.T) {
	t.Parallel()
	desk := pgtest.NewReplica(t).NewDesk(t)
	heir, admin := desk.Member(op.Trader), desk.Member(op.Admin)
	transfer := func(by op.Actor, to string) op.Code {
		return codeOf(team.TransferOwnership.Call(t.Context(), desk.Runner, by, team.MemberRef{ID: to}))
	}
	assert.Equal(t, op.Forbidden, transfer(admin, heir.MemberID))
	assert.Equal(t, op.InvalidArgument, transfer(desk.Owner, desk.Owner.MemberID))
	assert.Equal(t, op.NotFound, transfer(desk.Owner, "member_nobody"))

	before := len(desk.Chain())
	require.Empty(t, transfer(desk.Owner, heir.MemberID))
	assert.Equal(t, op.Forbidden, transfer(desk.Owner, admin.MemberID), "a call that was authenticated before the transfer")
	back := team.SetMemberRoleInput{ID: desk.Owner.MemberID, Role: op.Owner}
	assert.Equal(t, op.Forbidden, codeOf(team.SetMemberRole.Call(t.Context(), desk.Runner, desk.Owner, back)), "nor can such a call take it back")
	assert.Len(t, desk.Chain(), before+2)

	list, err := team.ListMembers.Call(t.Context(), desk.Runner, heir, op.None{})
	require.NoError(t, err)
	roles := map[string]op.Role{}
	for _, member := range list.Members {
		roles[member.ID] = member.Role
	}
	assert.Equal(t, map[string]op.Role{desk.Owner.MemberID: op.Admin, heir.MemberID: op.Owner, admin.MemberID: op.Admin}, roles)
}
