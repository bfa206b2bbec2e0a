package app

import (
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/infra/binance"
	"github.com/ballast-desk/ballast/infra/tsa"
)

func TestOfflineDropsOnlyBinancesDefaultAddress(t *testing.T) {
	for _, c := range []struct {
		given   string
		offline bool
		want    string
	}{{"", false, "https://data-api.binance.vision"}, {"", true, ""}, {"http://127.0.0.1:9/", true, "http://127.0.0.1:9"}} {
		address, err := Settings{Offline: c.offline}.publicAPI("--binance-url", c.given, binance.DefaultURL)
		require.NoError(t, err)
		assert.Equal(t, c.want, address)
	}
	for _, bad := range []string{"localhost:9", "http://me:hidden@127.0.0.1:9", "http://127.0.0.1:9?key=hidden"} {
		_, err := Settings{}.publicAPI("--binance-url", bad, binance.DefaultURL)
		require.ErrorContains(t, err, "--binance-url must be")
		assert.NotContains(t, err.Error(), "hidden")
	}
}

func TestAModelNeedsAKeyAndOfflineDropsOnlyTheDefaultEndpoint(t *testing.T) {
	const given = "http://127.0.0.1:1" // never contacted
	for _, c := range []struct {
		key, url      string
		offline, want bool
	}{
		{key: "k", want: true},
		{key: "k", offline: true},
		{key: "k", url: given, offline: true, want: true},
		{url: given},
		{},
	} {
		t.Setenv("ANTHROPIC_API_KEY", c.key)
		model, err := Settings{LLMURL: c.url, LLMModel: "m", Offline: c.offline}.model(slog.New(slog.DiscardHandler))
		assert.NoError(t, err)
		assert.Equal(t, c.want, model != nil, "%+v", c)
	}
	_, err := Settings{LLMURL: "localhost:8080"}.model(slog.Default())
	assert.ErrorContains(t, err, "--llm-url must be an http or https address")
}

func TestAnOfflineServerHasNoFetcherOfClientsDocumentsUnlessHostsAreNamed(t *testing.T) {
	assert.Nil(t, Settings{Offline: true}.clientDocuments())
	assert.NotNil(t, Settings{}.clientDocuments())

	named := Settings{Offline: true, OAuthClientHosts: []string{"maker.example.com"}}
	assert.NotNil(t, named.clientDocuments())
	assert.NoError(t, named.Validate())
	assert.ErrorContains(t, (&Settings{OAuthClientHosts: []string{"https://maker.example.com"}}).Validate(), "must be host names")
}

func TestOfflineDropsOnlyTheDefaultAuthority(t *testing.T) {
	const given = "http://127.0.0.1:1/tsa"
	for _, c := range []struct {
		flag    string
		offline bool
		want    string
	}{
		{"", false, tsa.DefaultURL},
		{"", true, ""},
		{"off", false, ""},
		{given, true, given},
	} {
		got, err := Settings{TSAURL: c.flag, Offline: c.offline}.authorityURL()
		require.NoError(t, err)
		assert.Equal(t, c.want, got, "%+v", c)
	}
}

func TestATokenOfAnUnknownRootIsAskedForAgainOnlyWhereTheRootShouldBeKnown(t *testing.T) {
	for address, want := range map[string]bool{"": true, tsa.DefaultURL: true, "http://127.0.0.1:1/tsa": false} {
		read, err := Settings{TSAURL: address, SigningKey: 1}.readOutside(slog.New(slog.DiscardHandler))
		require.NoError(t, err)
		assert.NotNil(t, read.timestamps.Roots)
		assert.Equal(t, want, read.rootsKnown, address)
	}
}

func TestAForwardedAddressCountsOnlyFromATrustedProxy(t *testing.T) {
	for _, c := range []struct{ trusted, peer, forwarded, want string }{
		{"", "127.0.0.1:1", "192.0.2.1", "127.0.0.1"},
		{"", "10.0.0.1:1", "192.0.2.1", "10.0.0.1"},
		{"10.0.0.0/24", "10.0.1.1:1", "192.0.2.1", "10.0.1.1"},
		{"10.0.0.0/24", "10.0.0.1:1", "192.0.2.1", "192.0.2.1"},
		{"10.0.0.0/24", "10.0.0.1:1", "made up, 198.51.100.1, 192.0.2.1, 10.0.0.2", "192.0.2.1"},
		{"10.0.0.0/24", "10.0.0.1:1", "unknown", "10.0.0.1"},
		{"10.0.0.0/24, ::1/128", "[::1]:1", "2001:db8::1", "2001:db8::1"},
	} {
		proxies, err := parseProxies(strings.Split(c.trusted, ","))
		require.NoError(t, err)
		request := &http.Request{RemoteAddr: c.peer, Header: http.Header{"X-Forwarded-For": {c.forwarded}, "X-Real-Ip": {"203.0.113.1"}}}
		assert.Equal(t, c.want, clientAddress(proxies)(request), "%+v", c)
	}
	_, err := parseProxies([]string{"proxy.test"})
	assert.ErrorContains(t, err, "--trusted-proxies must be networks")
}
