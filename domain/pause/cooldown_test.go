package pause_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/pause"
	"github.com/ballast-desk/ballast/domain/risk"
)

func TestEmptyingOrLosingRedisNeverOpensTheGate(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	ref := d.cooling(rash)
	d.wait(5 * time.Minute)
	d.assertRejected(pause.CooldownRunning, d.confirm(d.Owner, ref).Result)
	left, err := d.timers.TimerLeft(t.Context(), "cooldown:"+d.Owner.TeamID+":"+ref.IntentID)
	require.NoError(t, err)
	assert.InDelta(t, 15, left.Minutes(), 1, "the timer is started again from the deadline")

	require.NoError(t, d.timers.Load().Close())
	d.assertRejected(pause.CooldownRunning, d.confirm(d.Owner, ref).Result)
	d.SetTime(start.Add(20 * time.Minute))
	assert.Equal(t, pause.StatusFilled, d.confirm(d.Owner, ref).Status, "nor does it keep the gate shut")
}

func TestAReplicaWithAFastClockCannotEndACooldownEarly(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	ref := d.cooling(rash)
	d.SetTime(start.Add(21 * time.Minute))
	d.assertRejected(pause.CooldownRunning, d.confirm(d.Owner, ref).Result)
	assert.InDelta(t, 1200, run(d, pause.GetIntent, d.Owner, ref).Cooldown.RemainingSeconds, 60)
}

func TestAskingAgainNeverShortensACooldown(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	ref := d.cooling(rash)
	d.wait(5 * time.Minute)
	d.allowAnything()
	d.service.DemoCooldown = time.Second

	again := d.preflight(ref)
	assert.True(t, again.Passed)
	assert.Equal(t, pause.StatusCooling, again.Status)
	cooldown := d.cool(ref, again.PreflightID)
	assert.Equal(t, start.Add(20*time.Minute), *cooldown.EndsAt)
	assert.Equal(t, 900, *cooldown.RemainingSeconds)
	assert.False(t, cooldown.DemoCooldown)
	d.wait(15 * time.Minute)
	d.assertRejected(pause.PersonRequired, d.confirm(d.trusted, ref).Result)
}

func TestRestatingAnOrderNeitherShortensNorEscapesItsHold(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	first := d.cooling(rash)
	run(d, pause.Abandon, d.agent, pause.AbandonInput{IntentRef: first})
	d.assertRejected(pause.AlreadyAbandoned, d.confirm(d.Owner, first).Result)
	d.wait(5 * time.Minute)
	d.allowAnything()
	d.service.DemoCooldown = time.Second

	for _, text := range []string{rash, "buy $5,000 of bitcoin", "put 60% into BTC/USDT", "put 50% into BTC with a 1% stop"} {
		ref, preflight := d.checked(text)
		assert.Equal(t, []string{"restated_order"}, failed(preflight.Rules), text)
		assert.Equal(t, start.Add(20*time.Minute), *d.cool(ref, preflight.PreflightID).EndsAt, text)
	}
	for _, text := range []string{"put 5% into BTC", "put 50% into ETH", "short 50% BTC", "put 9% into BTC with a 5% stop"} {
		_, preflight := d.checked(text)
		assert.True(t, preflight.Passed, "%s is another order", text)
	}

	d.service.DemoCooldown = 0
	d.wait(14 * time.Minute)
	_, preflight := d.checked(rash)
	assert.False(t, preflight.Passed)
	d.wait(time.Minute)
	_, preflight = d.checked(rash)
	assert.True(t, preflight.Passed, "retrying does not renew the hold")
}

func TestAHeldShortDoesNotHoldTheClosingOfALong(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.trade(modest)
	d.cooling("sell 0.001 BTCUSD")
	_, preflight := d.checked("close BTC")
	assert.Empty(t, failed(preflight.Rules))

	d.setPolicy(d.Owner, risk.LimitChanges{CoolingList: &[]string{"BTC"}})
	_, preflight = d.checked("close BTC")
	assert.Empty(t, failed(preflight.Rules), "nor does any rule")
}

func TestARestatedOrderServesAWholeCooldownOfItsOwn(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	first := d.cooling(rash)
	d.wait(19 * time.Minute)
	second := d.cooling(rash)
	d.wait(time.Minute)
	assert.Equal(t, 19*60, *d.confirm(d.Owner, second).RemainingSeconds)
	assert.Equal(t, pause.StatusFilled, d.confirm(d.Owner, first).Status)
}
