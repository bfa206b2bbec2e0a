package oauth_test

import (
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/oauth"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func TestAnAccessTokenWorksForAnHourAtItsOwnEndpointAlone(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	tokens := d.connect()
	assert.Equal(t, 3600, tokens.ExpiresIn)
	assert.Equal(t, "unauthenticated", codeOf(d.Desk.Teams.Authenticate(d.over(op.ChannelREST), tokens.AccessToken, d.Owner.TeamSlug)))
	assert.Equal(t, "unauthenticated", codeOf(d.Desk.Teams.Authenticate(d.over(op.ChannelMCP), tokens.AccessToken, d.NewDesk(t).Owner.TeamSlug)))
	assert.False(t, d.works(oauth.Tokens{AccessToken: tokens.RefreshToken}))

	d.SetTime(start.Add(59 * time.Minute))
	assert.True(t, d.works(tokens))
	d.SetTime(start.Add(time.Hour))
	assert.False(t, d.works(tokens))
	assert.True(t, d.works(d.must(d.refresh(tokens.RefreshToken))))
}

func TestAWrongExchangeIsRefusedAndLeavesTheCodeUnspent(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	_, code := d.allow(d.Owner, oauth.CreateGrantInput{})
	other := d.NewDesk(t).Owner
	for _, test := range []struct{ name, value, want string }{
		{"grant_type", "", "invalid_request"},
		{"grant_type", "client_credentials", "unsupported_grant_type"},
		{"code", "", "invalid_request"},
		{"code", "\x00\xff", "invalid_grant"},
		{"code", code + "A", "invalid_grant"},
		{"code", strings.Replace(code, d.Owner.TeamID, other.TeamID, 1), "invalid_grant"},
		{"code_verifier", "", "invalid_request"},
		{"code_verifier", verifier[1:], "invalid_request"},
		{"code_verifier", challenge, "invalid_grant"},
		{"redirect_uri", callback + "/", "invalid_grant"},
		{"resource", issuer + "/t/" + other.TeamSlug + "/mcp", "invalid_target"},
	} {
		assert.Equal(t, test.want, codeOf(d.redeem(code, test.name, test.value)), "%s=%q", test.name, test.value)
	}
	assert.Equal(t, "invalid_request", codeOf(d.Exchange(t.Context(), d.client, url.Values{
		"grant_type": {"authorization_code"}, "code": {code, code}, "code_verifier": {verifier},
	})))

	own := d.client
	d.client = d.register("none", callback)
	assert.Equal(t, "invalid_grant", codeOf(d.redeem(code)), "another client")
	d.client = oauth.Credentials{ID: "\x00"}
	assert.Equal(t, "invalid_client", codeOf(d.redeem(code)))
	d.client = own
	assert.True(t, d.works(d.must(d.redeem(code, "redirect_uri", "", "resource", ""))))
}

func TestACodeLastsFiveMinutes(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	_, code := d.allow(d.Owner, oauth.CreateGrantInput{})
	d.SetTime(start.Add(5 * time.Minute))
	assert.Equal(t, "invalid_grant", codeOf(d.redeem(code)))
	d.SetTime(start.Add(5*time.Minute - time.Second))
	assert.Empty(t, codeOf(d.redeem(code)))
}

func TestACodeUsedTwiceEndsItsGrantUnlessTheVerifierIsWrong(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	_, code := d.allow(d.Owner, oauth.CreateGrantInput{})
	tokens := d.must(d.redeem(code))
	assert.Equal(t, "invalid_grant", codeOf(d.redeem(code, "code_verifier", challenge)))
	assert.True(t, d.works(tokens))

	assert.Equal(t, "invalid_grant", codeOf(d.redeem(code)))
	assert.False(t, d.works(tokens))
	assert.Equal(t, "invalid_grant", codeOf(d.refresh(tokens.RefreshToken)))
}

// together makes eight calls at once, and returns the refresh tokens that they got.
func together(call func() (oauth.Tokens, error)) (refreshTokens []string) {
	var calls sync.WaitGroup
	var mutex sync.Mutex
	for range 8 {
		calls.Go(func() {
			if tokens, err := call(); err == nil {
				mutex.Lock()
				defer mutex.Unlock()
				refreshTokens = append(refreshTokens, tokens.RefreshToken)
			}
		})
	}
	calls.Wait()
	return refreshTokens
}

func TestOnlyOneOfManyCallsAtOnceRedeemsACode(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	_, code := d.allow(d.Owner, oauth.CreateGrantInput{})
	assert.Len(t, together(func() (oauth.Tokens, error) { return d.redeem(code) }), 1)
}

func TestRefreshesAtOnceAllGetTheSameNextToken(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	first := d.connect()
	next := together(func() (oauth.Tokens, error) { return d.refresh(first.RefreshToken) })
	require.Len(t, next, 8)
	for _, token := range next {
		assert.Equal(t, next[0], token)
	}
	assert.NotEqual(t, first.RefreshToken, next[0])
	assert.True(t, d.works(d.must(d.refresh(next[0]))))
}

func TestASpentRefreshTokenEndsItsGrantAndNoOther(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	bystander := d.connect()

	first := d.connect()
	third := d.must(d.refresh(d.must(d.refresh(first.RefreshToken)).RefreshToken))
	assert.Equal(t, "invalid_grant", codeOf(d.refresh(first.RefreshToken)), "two turns old, however soon")
	assert.False(t, d.works(third))

	first = d.connect()
	second := d.must(d.refresh(first.RefreshToken))
	d.SetTime(start.Add(30 * time.Second))
	assert.Equal(t, second.RefreshToken, d.must(d.refresh(first.RefreshToken)).RefreshToken, "a retry")
	d.SetTime(start.Add(31 * time.Second))
	assert.Equal(t, "invalid_grant", codeOf(d.refresh(first.RefreshToken)))
	assert.False(t, d.works(second))
	assert.Equal(t, "invalid_grant", codeOf(d.refresh(second.RefreshToken)))

	assert.True(t, d.works(bystander))
}

func TestARefreshNeitherWidensNorOutlastsItsGrant(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	_, code := d.allow(d.Owner, oauth.CreateGrantInput{Scopes: []op.Scope{op.ScopeMemory}, ExpiresInDays: 1})
	tokens := d.must(d.redeem(code))
	assert.Equal(t, "invalid_target", codeOf(d.refresh(tokens.RefreshToken, "resource", issuer+"/t/other/mcp")))
	assert.Equal(t, "invalid_request", codeOf(d.refresh("")))
	assert.Equal(t, "invalid_grant", codeOf(d.refresh(code)))

	d.SetTime(start.Add(24*time.Hour - time.Minute))
	tokens = d.must(d.refresh(tokens.RefreshToken, "scope", "memory confirm"))
	assert.Equal(t, "memory", tokens.Scope)
	assert.Equal(t, 60, tokens.ExpiresIn)
	d.SetTime(start.Add(24 * time.Hour))
	assert.Equal(t, "invalid_grant", codeOf(d.refresh(tokens.RefreshToken)))
}

func TestAGrantStopsWhenItIsRevokedOrItsMemberLeaves(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	trader := d.Member(op.Trader)
	id, code := d.allow(trader, oauth.CreateGrantInput{})
	revoked := d.must(d.redeem(code))
	_, code = d.allow(trader, oauth.CreateGrantInput{})
	orphaned := d.must(d.redeem(code))

	require.Empty(t, codeOf(team.RevokeToken.Call(t.Context(), d.Runner, d.Owner, team.TokenRef{ID: id})))
	assert.Equal(t, []bool{false, true}, []bool{d.works(revoked), d.works(orphaned)})
	assert.Equal(t, "invalid_grant", codeOf(d.refresh(revoked.RefreshToken)))

	require.Empty(t, codeOf(team.RemoveMember.Call(t.Context(), d.Runner, d.Owner, team.MemberRef{ID: trader.MemberID})))
	assert.False(t, d.works(orphaned))
	assert.Equal(t, "invalid_grant", codeOf(d.refresh(orphaned.RefreshToken)))
}

func TestAClientRevokesItsOwnGrantByEitherTokenAndNothingElse(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	revoke := func(client oauth.Credentials, token string) {
		require.NoError(t, d.Revoke(t.Context(), client, url.Values{"token": {token}}))
	}
	one, two, copied := d.connect(), d.connect(), d.Token(team.CreateTokenInput{})
	revoke(d.register("none", callback), one.RefreshToken)
	revoke(d.client, "nonsense")
	revoke(d.client, copied)
	assert.True(t, d.works(one) && d.works(oauth.Tokens{AccessToken: copied}))

	revoke(d.client, one.RefreshToken)
	revoke(d.client, two.AccessToken)
	assert.False(t, d.works(one) || d.works(two))
	assert.Equal(t, "invalid_grant", codeOf(d.refresh(two.RefreshToken)))

	events := len(d.Desk.Chain())
	revoke(d.client, one.RefreshToken)
	assert.Len(t, d.Desk.Chain(), events)
	assert.Equal(t, "invalid_request", codeOf(0, d.Revoke(t.Context(), d.client, nil)))
}

func TestNoSecretIsStored(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.client = d.register("client_secret_post", callback)
	id, code := d.allow(d.Owner, oauth.CreateGrantInput{})
	tokens := d.must(d.redeem(code))
	var hashed bool
	require.NoError(t, pgtest.DB().Pool().QueryRowContext(t.Context(), `
		SELECT code_hash = sha256($2) AND refresh_hash = sha256($3) AND secret_hash = sha256($4)
		FROM oauth_grants g JOIN tokens t ON t.id = g.token_id JOIN oauth_clients c ON c.id = t.client_id WHERE token_id = $1`,
		id, []byte(code), []byte(tokens.RefreshToken), []byte(d.client.Secret)).Scan(&hashed))
	assert.True(t, hashed)
}

func TestTheEventsOfAGrantKeepTheirBytes(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	before := len(d.Desk.Chain())
	require.NoError(t, d.Revoke(t.Context(), d.client, url.Values{"token": {d.connect().RefreshToken}}))

	_, code := d.allow(d.Owner, oauth.CreateGrantInput{})
	d.must(d.redeem(code))
	require.NotEmpty(t, codeOf(d.redeem(code)))

	spent := d.connect().RefreshToken
	d.must(d.refresh(spent))
	d.SetTime(start.Add(time.Minute))
	require.NotEmpty(t, codeOf(d.refresh(spent)))

	d.AssertGolden(t, d.Desk.Chain()[before:], "events.jsonl")
}
