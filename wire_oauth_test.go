package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnOfflineServerHasNoFetcherOfClientsDocumentsUnlessHostsAreNamed(t *testing.T) {
	assert.Nil(t, oauthFlags{}.clientDocuments(true))
	assert.NotNil(t, oauthFlags{}.clientDocuments(false))

	named := oauthFlags{OAuthClientHosts: []string{"maker.example.com"}}
	assert.NotNil(t, named.clientDocuments(true))
	assert.NoError(t, named.checkClientHosts())
	assert.ErrorContains(t, oauthFlags{OAuthClientHosts: []string{"https://maker.example.com"}}.checkClientHosts(), "must be host names")
}
