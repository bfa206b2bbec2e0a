package team_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func TestAnInvitationWorksOnceAndOnlyWhileItsAuthorCouldMakeIt(t *testing.T) {
	t.Parallel()
	desk := pgtest.NewReplica(t).NewDesk(t)
	invite := func(by op.Actor) team.NewInvitation {
		invitation, err := team.CreateInvitation.Call(t.Context(), desk.Runner, by, team.CreateInvitationInput{Role: op.Auditor})
		require.NoError(t, err)
		return invitation
	}
	accept := func(code string, guest team.Credentials) op.Code {
		return codeOf(team.AcceptInvitation.Call(t.Context(), desk.Runner, anonymous, team.AcceptInvitationInput{InvitationCode: team.InvitationCode{Code: code}, Credentials: guest}))
	}

	used := invite(desk.Owner)
	preview, err := team.PreviewInvitation.Call(t.Context(), desk.Runner, anonymous, team.InvitationCode{Code: used.Code})
	require.NoError(t, err)
	assert.Equal(t, team.InvitationPreview{Team: desk.Owner.TeamSlug, Role: op.Auditor}, preview)
	assert.Equal(t, op.Conflict, accept(used.Code, credentialsOf(desk)), "a member cannot join again")
	assert.Empty(t, accept(used.Code, credentialsOf(desk.NewDesk(t))), "another team's owner can")
	assert.Equal(t, op.NotFound, accept(used.Code, newCredentials()))

	revoked := invite(desk.Owner)
	require.Empty(t, codeOf(team.RevokeInvitation.Call(t.Context(), desk.Runner, desk.Owner, team.InvitationRef{ID: revoked.ID})))
	assert.Equal(t, op.NotFound, accept(revoked.Code, newCredentials()))

	admin := desk.Member(op.Admin)
	orphaned := invite(admin)
	require.Empty(t, codeOf(team.RemoveMember.Call(t.Context(), desk.Runner, desk.Owner, team.MemberRef{ID: admin.MemberID})))
	assert.Equal(t, op.NotFound, accept(orphaned.Code, newCredentials()))

	assert.Equal(t, op.NotFound, accept(desk.OwnerToken, newCredentials()), "a token is no invitation")
	expired := invite(desk.Owner)
	assert.Equal(t, op.Unauthenticated, codeOf(desk.Teams.Authenticate(t.Context(), expired.Code, desk.Owner.TeamSlug)), "nor the reverse")
	desk.SetTime(time.Now().AddDate(0, 0, 8))
	assert.Equal(t, op.NotFound, accept(expired.Code, newCredentials()))
}

func TestNobodyGrantsOrChangesARoleAboveTheirOwn(t *testing.T) {
	t.Parallel()
	desk := pgtest.NewReplica(t).NewDesk(t)
	admin, trader, auditor := desk.Member(op.Admin), desk.Member(op.Trader), desk.Member(op.Auditor)
	setRole := func(by, of op.Actor, role op.Role) op.Code {
		return codeOf(team.SetMemberRole.Call(t.Context(), desk.Runner, by, team.SetMemberRoleInput{ID: of.MemberID, Role: role}))
	}
	remove := func(by, of op.Actor) op.Code {
		return codeOf(team.RemoveMember.Call(t.Context(), desk.Runner, by, team.MemberRef{ID: of.MemberID}))
	}

	assert.Equal(t, op.Forbidden, setRole(trader, trader, op.Admin))
	assert.Equal(t, op.Forbidden, setRole(admin, admin, op.Owner))
	assert.Equal(t, op.Forbidden, setRole(admin, desk.Owner, op.Trader))
	assert.Equal(t, op.Forbidden, remove(admin, desk.Owner))
	assert.Equal(t, op.Forbidden, remove(trader, auditor))
	assert.Equal(t, op.Forbidden, codeOf(team.CreateInvitation.Call(t.Context(), desk.Runner, admin, team.CreateInvitationInput{Role: op.Owner})))
	assert.Empty(t, setRole(admin, trader, op.Admin))
	assert.Empty(t, remove(auditor, auditor), "anyone may leave")

	assert.Equal(t, op.Conflict, remove(desk.Owner, desk.Owner), "the last owner stays")
	assert.Equal(t, op.Conflict, setRole(desk.Owner, desk.Owner, op.Admin))
	assert.Empty(t, setRole(desk.Owner, admin, op.Owner))
	assert.Empty(t, remove(desk.Owner, desk.Owner))
}

func TestAnInvitationIsDeadForGoodOnceItsAuthorCouldNotHaveMadeIt(t *testing.T) {
	t.Parallel()
	p := newPerson(t)
	invite := func(by op.Actor, role op.Role) team.NewInvitation {
		return must(p, by, team.CreateInvitation, team.CreateInvitationInput{Role: role})
	}
	setRole := func(by, of op.Actor, role op.Role) {
		must(p, by, team.SetMemberRole, team.SetMemberRoleInput{ID: of.MemberID, Role: role})
	}
	demoted, removed, heir := p.Member(op.Admin), p.Member(op.Admin), p.Member(op.Owner)
	ofDemoted, ofRemoved := invite(demoted, op.Auditor), invite(removed, op.Trader)
	forOwner, forAdmin := invite(p.Owner, op.Owner), invite(p.Owner, op.Admin)

	setRole(p.Owner, demoted, op.Trader)
	assert.Equal(t, op.Forbidden, codeOf(do(p, demoted, team.CreateInvitation, team.CreateInvitationInput{})), "a call that began before the demotion")
	setRole(p.Owner, demoted, op.Admin)
	afterwards := invite(demoted, op.Auditor)
	must(p, p.Owner, team.RemoveMember, team.MemberRef{ID: removed.MemberID})
	must(p, p.Owner, team.TransferOwnership, team.MemberRef{ID: heir.MemberID})
	setRole(heir, p.Owner, op.Owner)

	shown := map[string]string{}
	for _, invitation := range must(p, heir, team.ListInvitations, op.Paging{}).Invitations {
		shown[invitation.ID] = invitation.Status
	}
	for status, invitations := range map[string][]team.NewInvitation{"revoked": {ofDemoted, ofRemoved, forOwner}, "pending": {forAdmin, afterwards}} {
		for _, invitation := range invitations {
			assert.Equal(t, status, shown[invitation.ID])
			_, err := do(p, anonymous, team.AcceptInvitation, team.AcceptInvitationInput{InvitationCode: team.InvitationCode{Code: invitation.Code}, Credentials: newCredentials()})
			assert.Equal(t, status == "revoked", op.Is(err, op.NotFound), err)
		}
	}
}
