package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/demo"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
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

// This fails if a feature that the demo uses stores a trade that no event vouches for.
func TestTheDemoTeamsChainVerifies(t *testing.T) {
	a := newApp(t)
	_, err := demo.Ensure(t.Context(), a.runner, a.teams, pgtest.Password)
	require.NoError(t, err)
	signedIn, err := team.SignIn.Call(t.Context(), a.runner, op.Actor{}, team.Credentials{Email: demo.Email, Password: pgtest.Password})
	require.NoError(t, err)
	verdict, err := trail.VerifyAuditChain.Call(t.Context(), a.runner, a.tenantOf(t, signedIn).owner, trail.ChainRange{})
	require.NoError(t, err)
	assert.Equal(t, trail.Verdict{Verified: true}, verdict.Verdict)
}
