package oauth_test

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/oauth"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/postgres/auditstore"
	"github.com/ballast-desk/ballast/infra/postgres/oauthstore"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	issuer   = "http://ballast.test"
	callback = "https://app.example.com/callback"
	// The verifier and its challenge are those of RFC 7636, appendix B.
	verifier  = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk"
	challenge = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM"
)

var start = time.Date(2026, 3, 10, 14, 30, 0, 0, time.UTC)

// desk is a team, on a stopped clock, with one public client.
type desk struct {
	*pgtest.Desk
	*oauth.Service
	t      *testing.T
	client oauth.Credentials
}

func newDesk(t *testing.T) *desk {
	t.Helper()
	replica := pgtest.NewReplica(t)
	replica.SetTime(start)
	d := &desk{t: t, Desk: replica.NewDesk(t), Service: &oauth.Service{
		Issuer: issuer, Transactor: pgtest.DB(), Chain: audit.Chain{Store: auditstore.Chain{}}, Clock: replica.Clock,
		Teams: replica.Teams, Clients: oauthstore.Store{}, Grants: oauthstore.Store{},
	}}
	d.Register(replica.Runner)
	d.client = d.register("none", callback)
	return d
}

func (d *desk) register(method string, redirects ...string) oauth.Credentials {
	d.t.Helper()
	made, err := d.RegisterClient(d.t.Context(), oauth.ClientMetadata{Name: "Scout", RedirectURIs: redirects, AuthMethod: method})
	require.NoError(d.t, err)
	return oauth.Credentials{ID: made.ClientID, Secret: made.Secret}
}

func (d *desk) resource() string { return issuer + "/t/" + d.Owner.TeamSlug + "/mcp" }

// with sets names to values, given in turn. An empty value removes its name.
func with(values url.Values, changes ...string) url.Values {
	for pair := range slices.Chunk(changes, 2) {
		values.Set(pair[0], pair[1])
		if pair[1] == "" {
			values.Del(pair[0])
		}
	}
	return values
}

func (d *desk) request(changes ...string) oauth.RequestInput {
	return oauth.RequestInput{Request: with(url.Values{
		"response_type": {"code"}, "client_id": {d.client.ID}, "redirect_uri": {callback}, "state": {"a b&c"},
		"code_challenge": {challenge}, "code_challenge_method": {"S256"}, "resource": {d.resource()},
	}, changes...).Encode()}
}

func (d *desk) review(in oauth.RequestInput) (oauth.Review, error) {
	return oauth.ReviewRequest.Call(d.t.Context(), d.Runner, d.Owner, in)
}

// allow consents as the member, and returns the grant's id and its code.
func (d *desk) allow(member op.Actor, in oauth.CreateGrantInput) (id, code string) {
	d.t.Helper()
	if in.Request == "" {
		in.RequestInput = d.request()
	}
	grant, err := oauth.CreateGrant.Call(d.t.Context(), d.Runner, member, in)
	require.NoError(d.t, err)
	return grant.ID, queryOf(d.t, grant.RedirectURL).Get("code")
}

func queryOf(t *testing.T, address string) url.Values {
	t.Helper()
	parsed, err := url.Parse(address)
	require.NoError(t, err)
	return parsed.Query()
}

func (d *desk) redeem(code string, changes ...string) (oauth.Tokens, error) {
	return d.Exchange(d.t.Context(), d.client, with(url.Values{
		"grant_type": {"authorization_code"}, "code": {code}, "code_verifier": {verifier}, "redirect_uri": {callback}, "resource": {d.resource()},
	}, changes...))
}

func (d *desk) refresh(token string, changes ...string) (oauth.Tokens, error) {
	return d.Exchange(d.t.Context(), d.client, with(url.Values{"grant_type": {"refresh_token"}, "refresh_token": {token}}, changes...))
}

func (d *desk) must(tokens oauth.Tokens, err error) oauth.Tokens {
	d.t.Helper()
	require.NoError(d.t, err)
	return tokens
}

// connect goes through the whole flow as the owner.
func (d *desk) connect() oauth.Tokens {
	d.t.Helper()
	_, code := d.allow(d.Owner, oauth.CreateGrantInput{})
	return d.must(d.redeem(code))
}

func (d *desk) over(channel op.Channel) context.Context {
	return op.WithRequest(d.t.Context(), op.Request{Channel: channel})
}

func (d *desk) agent(tokens oauth.Tokens) (op.Actor, error) {
	return d.Desk.Teams.Authenticate(d.over(op.ChannelMCP), tokens.AccessToken, d.Owner.TeamSlug)
}

func (d *desk) works(tokens oauth.Tokens) bool {
	d.t.Helper()
	_, err := d.agent(tokens)
	require.True(d.t, err == nil || op.Is(err, op.Unauthenticated), err)
	return err == nil
}

// codeOf is the protocol's code for a refusal, or else the operation's, or "" for none.
func codeOf[T any](_ T, err error) string {
	if refusal, ok := errors.AsType[*oauth.Error](err); ok {
		return refusal.Code
	} else if err != nil {
		return string(op.AsError(err).Code)
	}
	return ""
}
