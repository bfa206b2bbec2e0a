package redis_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/infra/redis/redistest"
)

func TestForgettingATeamLeavesTheOthersKeys(t *testing.T) {
	client, ctx := redistest.New(t), t.Context()
	for _, teamID := range []string{"team_gone", "team_kept"} {
		require.NoError(t, client.StartTimer(ctx, "cooldown:"+teamID+":intent_1", time.Hour))
		require.NoError(t, client.LogRun(ctx, teamID, "run_1", []byte("{}")))
		_, err := client.Allow(ctx, "calls:"+teamID+":token_1", 1, 1, time.Hour)
		require.NoError(t, err)
	}
	require.Error(t, client.ForgetTeam(ctx, ""))
	require.NoError(t, client.ForgetTeam(ctx, "team_gone"))

	left, err := client.Pool().Keys(ctx, client.KeyPrefix()+"*").Result()
	require.NoError(t, err)
	assert.Len(t, left, 3)
	for _, key := range left {
		assert.Contains(t, key, "team_kept")
	}
}
