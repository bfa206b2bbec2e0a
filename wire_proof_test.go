package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOfflineDropsOnlyTheDefaultAuthority(t *testing.T) {
	const given = "http://127.0.0.1:1/tsa"
	for _, c := range []struct {
		flag    string
		offline bool
		want    string
	}{
		{"", false, defaultAuthority},
		{"", true, ""},
		{"off", false, ""},
		{given, true, given},
	} {
		got, err := proofFlags{TSAURL: c.flag}.authorityURL(c.offline)
		require.NoError(t, err)
		assert.Equal(t, c.want, got, "%+v", c)
	}
}
