package oauth_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/oauth"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/postgres/oauthstore"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
	"github.com/ballast-desk/ballast/infra/redis/redistest"
)

func TestRegistrationRefusesWhatCouldNotBeUsed(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	for _, redirect := range []string{
		"", "/callback", "http://app.example.com/cb", "http://localhost.example.com/cb", "javascript:alert(1)", "app://callback", callback + "#part",
		"https://app.example.com@other.example.com/", `https://app.example.com\@other.example.com/`, "https://\u0430pp.example.com/", "https:///cb",
		callback + " x", callback + "/%zz", callback + "/" + strings.Repeat("a", 512),
	} {
		assert.Equal(t, "invalid_redirect_uri", codeOf(d.RegisterClient(t.Context(), oauth.ClientMetadata{RedirectURIs: []string{redirect}})), redirect)
	}
	assert.Equal(t, "invalid_redirect_uri", codeOf(d.RegisterClient(t.Context(), oauth.ClientMetadata{RedirectURIs: slices.Repeat([]string{callback}, 11)})))
	for _, metadata := range []oauth.ClientMetadata{{AuthMethod: "private_key_jwt"}, {GrantTypes: []string{"implicit"}}, {ResponseTypes: []string{"token"}}} {
		metadata.RedirectURIs = []string{callback}
		assert.Equal(t, "invalid_client_metadata", codeOf(d.RegisterClient(t.Context(), metadata)), metadata)
	}

	made, err := d.RegisterClient(t.Context(), oauth.ClientMetadata{Name: "Sc\x00out\u202e", RedirectURIs: []string{"app://callback", callback}})
	require.NoError(t, err)
	assert.Equal(t, []string{callback}, made.RedirectURIs)
	assert.Equal(t, []string{"Scout", "client_secret_basic"}, []string{made.Name, made.AuthMethod})
}

func TestAClientWithASecretMustGiveIt(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	assert.Empty(t, d.client.Secret)
	confidential := d.register("client_secret_basic", callback)
	d.client = confidential
	_, code := d.allow(d.Owner, oauth.CreateGrantInput{})
	for _, secret := range []string{"", "wrong"} {
		d.client.Secret = secret
		assert.Equal(t, "invalid_client", codeOf(d.redeem(code)))
	}
	d.client = confidential
	assert.Empty(t, codeOf(d.redeem(code)))
}

func TestOneAddressMayRegisterTwentyClientsAMinute(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.RateLimit, d.Limiter = 100, redistest.New(t)
	from := func(address string) string {
		return codeOf(d.RegisterClient(op.WithRequest(t.Context(), op.Request{Address: address}), oauth.ClientMetadata{RedirectURIs: []string{callback}}))
	}
	for range 20 {
		require.Empty(t, from("192.0.2.1"))
	}
	// The allowance returns as time passes, so a slow machine gets a few more.
	refused := ""
	for i := 0; i < 20 && refused == ""; i++ {
		refused = from("192.0.2.1")
	}
	assert.Equal(t, "rate_limited", refused)
	assert.Empty(t, from("192.0.2.2"))
}

// Clients belong to no team, so the two tests that remove them run alone.
func TestAClientIsSweptAWeekAfterItRegisteredOrLongAfterItsLastGrant(t *testing.T) {
	d := newDesk(t)
	unused := d.register("none", callback)
	d.connect()
	for _, step := range []struct{ days, want int }{{6, 2}, {7, 1}, {179, 1}, {180, 0}} {
		d.SetTime(start.AddDate(0, 0, step.days))
		require.NoError(t, d.DropExpiredClients(t.Context()))
		var left int
		require.NoError(t, pgtest.DB().Pool().QueryRowContext(t.Context(), `SELECT count(*) FROM oauth_clients WHERE id IN ($1, $2)`, unused.ID, d.client.ID).Scan(&left))
		assert.Equal(t, step.want, left, "after %d days", step.days)
	}
}

func TestTheOldestUnapprovedClientsMakeWay(t *testing.T) {
	d := newDesk(t)
	d.connect()
	var ids []string
	require.NoError(t, pgtest.DB().Transact(t.Context(), op.Access{Directory: true}, func(ctx context.Context) (err error) {
		for i := range 3 {
			made := start.Add(time.Duration(i+1) * time.Hour)
			ids = append(ids, op.NewID("client"))
			client := oauth.Client{ID: ids[i], RedirectURIs: []string{callback}, CreatedAt: made, ExpiresAt: made}
			err = errors.Join(err, oauthstore.Store{}.SaveClient(ctx, client, 2))
		}
		return err
	}))
	var known []bool
	for _, id := range append(ids, d.client.ID) {
		known = append(known, codeOf(d.review(d.request("client_id", id))) == "")
	}
	assert.Equal(t, []bool{false, true, true, true}, known)
}

// publisher stands in for the hosts of documents.
type publisher struct {
	document string
	freshFor time.Duration
	fetches  int
}

func (p *publisher) Fetch(_ context.Context, address string) ([]byte, time.Duration, error) {
	p.fetches++
	return []byte(strings.ReplaceAll(p.document, "SELF", address)), p.freshFor, nil
}

const goodDocument = `{"client_id": "SELF", "client_name": "Scout", "redirect_uris": ["` + callback + `"]}`

func (d *desk) publish(document string, freshFor time.Duration) *publisher {
	p := &publisher{document: document, freshFor: freshFor}
	d.Documents, d.client = p, oauth.Credentials{ID: "https://maker.example.com/" + pgtest.UniqueName() + ".json"}
	return p
}

func TestAClientWithADocumentConnectsAndItIsCachedForAtMostAnHour(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	p := d.publish(goodDocument, 24*time.Hour)
	review, err := d.review(d.request())
	require.NoError(t, err)
	assert.Equal(t, []string{"Scout", "maker.example.com"}, []string{review.ClientName, review.Publisher})
	tokens := d.connect()
	assert.Equal(t, 1, p.fetches)

	p.document = strings.Replace(goodDocument, "callback", "moved", 1)
	d.SetTime(start.Add(time.Hour))
	assert.True(t, d.works(d.must(d.refresh(tokens.RefreshToken))))
	assert.Equal(t, 1, p.fetches, "a refresh fetches nothing")
	for range 2 {
		_, err = d.review(d.request())
		assert.ErrorContains(t, err, "redirect_uri")
	}
	assert.Equal(t, 2, p.fetches)
}

func TestAFaultyDocumentIsRefusedWithItsFault(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	adding := func(members string) string { return strings.Replace(goodDocument, "{", "{"+members+",", 1) }
	for document, want := range map[string]string{
		"<html>": "not a JSON object",
		strings.Replace(goodDocument, "SELF", "SELF/", 1):         "not its own address",
		strings.Replace(goodDocument, "Scout", " ", 1):            "no client_name",
		strings.Replace(goodDocument, "https", "http", 1):         "redirect_uris",
		adding(`"client_secret": "s"`):                            "client_secret",
		adding(`"token_endpoint_auth_method": "private_key_jwt"`): "must be none",
	} {
		d.publish(document, time.Hour)
		_, err := d.review(d.request())
		assert.ErrorContains(t, err, want)
	}
	d.publish(adding(`"token_endpoint_auth_method": "private_key_jwt", "token_endpoint_auth_methods_supported": ["none", "private_key_jwt"]`), 0)
	assert.True(t, d.works(d.connect()))
}

func TestNothingIsFetchedForAStrangerABadAddressOrAnOfflineServer(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	p := d.publish(goodDocument, time.Hour)
	assert.Equal(t, "unauthenticated", codeOf(oauth.ReviewRequest.Call(t.Context(), d.Runner, op.Actor{}, d.request())))
	for _, id := range []string{
		"http://maker.example.com/c", "https://maker.example.com", "https://maker.example.com/", "https://maker.example.com/a/../c",
		"https://maker.example.com/%2e/c", "https://me@maker.example.com/c", "https://maker.example.com/c#part",
	} {
		assert.Equal(t, "invalid_argument", codeOf(d.review(d.request("client_id", id))), id)
	}
	assert.Zero(t, p.fetches)
	assert.True(t, d.ServerMetadata().ReadsDocuments)

	d.Documents = nil
	_, err := d.review(d.request())
	assert.ErrorContains(t, err, "offline")
	assert.False(t, d.ServerMetadata().ReadsDocuments)
}
