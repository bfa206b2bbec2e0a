package app

import (
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSignUpIsOpenByDefaultOnlyWhereNoProxyLeadsToALoopbackAddress(t *testing.T) {
	loopback := &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}
	for publicURL, want := range map[string]bool{
		"": true, "http://localhost:8080": true, "http://[::1]:9000": true,
		"https://ballast.example": false, "https://localhost": false, "http://ballast.example": false,
	} {
		assert.Equal(t, want, Settings{PublicURL: publicURL}.listeningOn(loopback).openSignup(), publicURL)
		assert.True(t, Settings{PublicURL: publicURL, Signup: "open"}.listeningOn(loopback).openSignup(), publicURL)
	}
	assert.False(t, Settings{TrustedProxies: []string{"127.0.0.1/32"}}.listeningOn(loopback).openSignup())
	assert.True(t, Settings{TrustedProxies: []string{""}}.listeningOn(loopback).openSignup())
	assert.False(t, Settings{}.listeningOn(&net.TCPAddr{IP: net.IPv4zero}).openSignup())
}

func TestAResetLinkBeginsWithTheAddressThatTheServerHas(t *testing.T) {
	for want, command := range map[string]resetLinkCommand{
		"http://127.0.0.1:9000":   {Addr: "127.0.0.1:9000"},
		"http://localhost:9001":   {Addr: ":9001"},
		"http://localhost:9002":   {Addr: "0.0.0.0:9002"},
		"https://ballast.example": {Addr: ":9000", PublicURL: "https://ballast.example/"},
	} {
		got, err := command.publicURL()
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	_, err := (&resetLinkCommand{Addr: "127.0.0.1:0"}).publicURL()
	assert.ErrorContains(t, err, "or give --public-url")
}

func TestAlertHostsAreHostsWithOrWithoutAPort(t *testing.T) {
	assert.NoError(t, (&Settings{AlertHosts: []string{"ntfy.internal", "127.0.0.1:9000", "::1", "[::1]:80"}}).Validate())
	for _, host := range []string{"", "http://ntfy.internal", "10.0.0.0/8", "*.internal", "me@ntfy.internal", "ntfy.internal:port"} {
		assert.ErrorContains(t, (&Settings{AlertHosts: []string{host}}).Validate(), "--alert-hosts", host)
	}
}
