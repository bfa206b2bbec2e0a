package team_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
	"github.com/ballast-desk/ballast/infra/postgres/teamstore"
)

// invite brings in the holder of the credentials as a trader.
func (p *person) invite(guest team.Credentials) op.Actor {
	p.t.Helper()
	invitation := must(p, p.Owner, team.CreateInvitation, team.CreateInvitationInput{Role: op.Trader})
	joined := must(p, anonymous, team.AcceptInvitation, team.AcceptInvitationInput{InvitationCode: team.InvitationCode{Code: invitation.Code}, Credentials: guest})
	return p.Actor(joined.Token)
}

func (p *person) deletion() team.DeleteTeamInput {
	return team.DeleteTeamInput{Confirm: p.Owner.TeamSlug, Proof: rightPassword}
}

func errorOf[Out any](_ Out, err error) error { return err }

func (p *person) addresses() (emails []string) {
	for _, member := range must(p, p.Owner, team.ListMembers, op.None{}).Members {
		emails = append(emails, member.Email)
	}
	return emails
}

func TestAnErasedMembersAddressIsInNoTableOrKeptAnswer(t *testing.T) {
	t.Parallel()
	p, _ := newPersonWithMail(t)
	guest := newCredentials()
	first := p.invite(guest)
	must(p, first, team.RemoveMember, team.MemberRef{ID: first.MemberID})
	member := p.invite(guest)
	agent := must(p, member, team.CreateToken, team.CreateTokenInput{Name: "Their agent"}).Token
	must(p, anonymous, team.RequestPasswordReset, team.RequestResetInput{Email: guest.Email})
	promote := func() string {
		keyed := op.WithRequest(t.Context(), op.Request{IdempotencyKey: "promote"})
		view, err := team.SetMemberRole.Call(keyed, p.Runner, p.Owner, team.SetMemberRoleInput{ID: member.MemberID, Role: op.Admin})
		require.NoError(t, err)
		return view.Email
	}
	require.Equal(t, []string{guest.Email, guest.Email}, []string{promote(), promote()})
	require.ElementsMatch(t, []string{"users", "reset_requests"}, tablesHolding(t, guest.Email))

	assert.Equal(t, op.Conflict, codeOf(do(p, p.Owner, team.EraseMember, team.MemberRef{ID: first.MemberID})), "they are back in the team")
	must(p, p.Owner, team.RemoveMember, team.MemberRef{ID: member.MemberID})
	must(p, p.Owner, team.EraseMember, team.MemberRef{ID: member.MemberID})

	assert.Empty(t, tablesHolding(t, guest.Email))
	assert.Empty(t, tablesHolding(t, member.UserID))
	assert.Equal(t, []string{p.email, "", ""}, p.addresses())
	assert.False(t, p.works(agent))
	assert.Len(t, must(p, p.Owner, team.ListTokens, op.Paging{}).Tokens, 1)
	answers, err := postgres.NewAnswers([]byte("a key of 32 bytes for tests only"))
	require.NoError(t, err)
	require.NoError(t, p.InTeam(func(ctx context.Context) error {
		kept, err := answers.Claim(ctx, p.Owner.MemberID, "promote")
		require.NoError(t, err)
		assert.NotContains(t, string(kept.Answer), guest.Email)
		return nil
	}))
}

func TestOneTeamsErasureLeavesTheAccountThatAnotherKnows(t *testing.T) {
	t.Parallel()
	p, guest := newPerson(t), newPerson(t)
	member := p.invite(credentialsOf(guest.Desk))
	must(p, p.Owner, team.RemoveMember, team.MemberRef{ID: member.MemberID})
	must(p, p.Owner, team.EraseMember, team.MemberRef{ID: member.MemberID})
	assert.Equal(t, []string{p.email, ""}, p.addresses())
	assert.Equal(t, []string{guest.email}, guest.addresses())
	assert.True(t, guest.works(guest.OwnerToken))
}

func TestErasingAnAccountNeedsItsProofAndLeavesNoLiveTeamOwnerless(t *testing.T) {
	t.Parallel()
	p, host, formerHost := newPerson(t), newPerson(t), newPerson(t)
	host.invite(credentialsOf(p.Desk))
	former := formerHost.invite(credentialsOf(p.Desk))
	must(p, former, team.RemoveMember, team.MemberRef{ID: former.MemberID})
	colleague := p.Member(op.Trader)
	p.turnTOTPOn()
	proof := team.Proof{Password: pgtest.Password, OTP: p.code(0)}

	_, err := do(p, p.Owner, team.EraseAccount, proof)
	assert.ErrorContains(t, err, "you are the only owner of "+p.Owner.TeamSlug)
	deletion := p.deletion()
	assert.EqualError(t, errorOf(do(p, p.Owner, team.DeleteTeam, deletion)), "otp is required, since this account has a second factor: give the authenticator's code, or a recovery code")
	deletion.OTP = p.recoveryCodes[0]
	must(p, p.Owner, team.DeleteTeam, deletion)
	assert.ErrorContains(t, errorOf(do(p, p.Owner, team.EraseAccount, proof)), "which has other members", "they would have nobody to cancel the deletion")
	must(p, colleague, team.RemoveMember, team.MemberRef{ID: colleague.MemberID})
	assert.Equal(t, op.InvalidArgument, codeOf(do(p, p.Owner, team.EraseAccount, rightPassword)))
	require.Equal(t, []string{host.email, p.email}, host.addresses())

	must(p, p.Owner, team.EraseAccount, proof)
	assert.Empty(t, tablesHolding(t, p.email))
	assert.Empty(t, tablesHolding(t, p.Owner.UserID))
	assert.False(t, p.works(p.OwnerToken))
	for _, other := range []*person{host, formerHost} {
		assert.Equal(t, []string{other.email, ""}, other.addresses())
		assert.Equal(t, "member.erased", other.Chain()[len(other.Chain())-1].Type)
	}
}

func TestEveryMemberSeesADeletionThatOnlyAnOwnerCanAskForOrCancel(t *testing.T) {
	t.Parallel()
	p := newPerson(t)
	admin, named := p.Member(op.Admin), p.deletion()
	seen := func() *time.Time { return must(p, admin, team.GetAccount, op.None{}).Teams[0].DeleteAfter }
	assert.Equal(t, op.Forbidden, codeOf(do(p, admin, team.DeleteTeam, named)))
	assert.Equal(t, op.InvalidArgument, codeOf(do(p, p.Owner, team.DeleteTeam, team.DeleteTeamInput{Confirm: "another-team", Proof: rightPassword})))
	assert.EqualError(t, errorOf(do(p, p.Owner, team.DeleteTeam, team.DeleteTeamInput{Confirm: p.Owner.TeamSlug})), "password is required")
	assert.EqualError(t, errorOf(do(p, p.Owner, team.DeleteTeam, team.DeleteTeamInput{Confirm: p.Owner.TeamSlug, Proof: team.Proof{Password: "a slip"}})), "password is wrong")
	assert.Nil(t, seen())

	want := time.Date(2126, 4, 9, 14, 30, 0, 0, time.UTC)
	assert.Equal(t, want, must(p, p.Owner, team.DeleteTeam, named).DeleteAfter)
	p.wait(time.Hour)
	assert.Equal(t, want, must(p, p.Owner, team.DeleteTeam, named).DeleteAfter)
	assert.Equal(t, &want, seen())

	assert.Equal(t, op.Forbidden, codeOf(do(p, admin, team.CancelTeamDeletion, op.None{})))
	must(p, p.Owner, team.CancelTeamDeletion, op.None{})
	assert.Nil(t, seen())
	gone, err := pgtest.DB().PurgeTeam(t.Context(), p.Owner.TeamID, want)
	require.NoError(t, err)
	assert.False(t, gone)
}

func TestTheApplicationCannotShortenTheNotice(t *testing.T) {
	t.Parallel()
	err := newPerson(t).InTeam(func(ctx context.Context) error {
		return teamstore.Members{}.ScheduleDeletion(ctx, time.Now().AddDate(0, 0, 29))
	})
	assert.ErrorContains(t, err, "full_notice")
}

func TestTheEventsOfErasureAndDeletionKeepTheirBytes(t *testing.T) {
	t.Parallel()
	p := newPerson(t)
	member := team.MemberRef{ID: p.Member(op.Trader).MemberID}
	must(p, p.Owner, team.RemoveMember, member)
	before := len(p.Chain())
	for range 2 {
		must(p, p.Owner, team.EraseMember, member)
		must(p, p.Owner, team.DeleteTeam, p.deletion())
	}
	for range 2 {
		must(p, p.Owner, team.CancelTeamDeletion, op.None{})
	}
	p.AssertGolden(t, p.Chain()[before:], "erasure.jsonl")
}

func TestADeletionsIdempotencyKeyKeepsNoDigestOfThePassword(t *testing.T) {
	t.Parallel()
	p := newPerson(t)
	keyed := op.WithRequest(t.Context(), op.Request{IdempotencyKey: "delete"})
	require.NoError(t, errorOf(team.DeleteTeam.Call(keyed, p.Runner, p.Owner, p.deletion())))
	must(p, p.Owner, team.CancelTeamDeletion, op.None{})
	must(p, p.Owner, team.ChangePassword, team.ChangePasswordInput{Proof: rightPassword, NewPassword: newPassword})

	retry := team.DeleteTeamInput{Confirm: p.Owner.TeamSlug, Proof: team.Proof{Password: newPassword}}
	require.NoError(t, errorOf(team.DeleteTeam.Call(keyed, p.Runner, p.Owner, retry)), "with another password it is the same request")
	assert.Nil(t, must(p, p.Owner, team.GetAccount, op.None{}).Teams[0].DeleteAfter)
}
