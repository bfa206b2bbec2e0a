package trail_test

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/infra/tsa"
	"github.com/ballast-desk/ballast/infra/tsa/tsatest"
)

func TestOpenSSLStampsARootAndAcceptsTheStoredToken(t *testing.T) {
	d := newDesk(t)
	d.trail.Authority = tsa.Client{URL: tsatest.StartOpenSSL(t, d.authority.Identity, "sha1")}
	d.sweepAt(march(2, 0))

	assert.Nil(t, d.root(1, ``).TSATokenB64)
	stored := d.root(1, `"include_token":true,`)
	assert.Equal(t, trail.TimestampVerified, stored.Checkpoint.Timestamp.Status)
	root, err := hex.DecodeString(d.rootOf(1))
	require.NoError(t, err)
	assert.True(t, d.authority.OpenSSLAccepts(t, stored.TSATokenB64, root))
}

func TestADayStaysUnanchoredWithBackOffUntilTheAuthorityReturns(t *testing.T) {
	d := newDesk(t)
	d.authority.Down.Store(true)
	now := march(2, 0)
	for attempt, minutes := range []int{1, 2, 4, 8, 16, 32, 60, 60} {
		d.SetTime(now)
		require.ErrorContains(t, d.trail.Sweep(t.Context()), "503")
		now = now.Add(time.Duration(minutes) * time.Minute)
		d.sweepAt(now.Add(-time.Second))
		require.EqualValues(t, attempt+1, d.authority.Requests.Load())
	}
	waiting := d.root(1, ``)
	assert.True(t, waiting.Verified && !waiting.HasToken())
	assert.Equal(t, trail.TimestampView{
		Status: trail.TimestampUnanchored, Reason: "the authority answered with HTTP status 503", Attempts: 8, NextAttemptAt: &now,
	}, waiting.Checkpoint.Timestamp)
	assert.Equal(t, 1, must(d, trail.GetAuditStatus, ``).UnanchoredDays)

	d.authority.Down.Store(false)
	d.sweepAt(now)
	assert.Equal(t, trail.TimestampVerified, d.root(1, ``).Checkpoint.Timestamp.Status)
	assert.Zero(t, must(d, trail.GetAuditStatus, ``).UnanchoredDays)
}

func TestASweepSealsEveryDayButSoonStopsAskingADeadAuthority(t *testing.T) {
	d := newDesk(t)
	d.authority.Down.Store(true)
	for day := 2; day <= 6; day++ {
		d.SetTime(march(day, 9))
		d.remember(fmt.Sprint(day))
	}
	require.Error(t, d.trail.Sweep(t.Context()))
	assert.Len(t, d.seals(), 5)
	assert.EqualValues(t, 3, d.authority.Requests.Load())
}

type authorityFunc func() ([]byte, error)

func (f authorityFunc) Stamp(context.Context, []byte) ([]byte, error) { return f() }

func TestAWriteGoesThroughWhileTheAuthorityHangs(t *testing.T) {
	d := newDesk(t)
	// If any lock were held across the request, this write would never end.
	d.trail.Authority = authorityFunc(func() ([]byte, error) {
		d.remember(fmt.Sprint("during request ", len(d.Chain())))
		return nil, errors.New("no \x00answer\xff")
	})
	d.SetTime(march(2, 0))
	require.ErrorContains(t, d.trail.Sweep(t.Context()), "no answer")
	assert.Equal(t, "no answer", d.root(2, `"rebuild":true,`).TSAError)
	assert.EqualValues(t, 2, must(d, trail.GetAuditStatus, ``).UnsealedEvents)
}

func TestRequestTSAReportsAFailureAndTheSweepTakesOver(t *testing.T) {
	d := newDesk(t)
	assert.Equal(t, "the day has no root to timestamp", d.root(1, `"request_tsa":true,`).TSAError)

	d.authority.Down.Store(true)
	failed := d.root(1, `"rebuild":true,"request_tsa":true,`)
	assert.True(t, failed.Verified && !failed.HasToken())
	assert.Contains(t, failed.TSAError, "503")

	d.authority.Down.Store(false)
	d.sweepAt(march(1, 10))
	assert.True(t, d.root(1, `"request_tsa":true,`).HasToken())
	assert.EqualValues(t, 2, d.authority.Requests.Load())
}

func TestDaysSealedWithAnchoringOffAreAnchoredOnceItIsOn(t *testing.T) {
	d := newDesk(t)
	authority := d.trail.Authority
	d.trail.Authority = nil
	d.sweepAt(march(2, 0))
	assert.Empty(t, d.root(1, `"rebuild":true,`).TSAError)
	assert.Equal(t, "anchoring is off on this server", d.root(1, `"request_tsa":true,`).TSAError)

	d.trail.Authority = authority
	d.sweepAt(march(3, 0))
	assert.True(t, d.root(1, ``).HasToken())
}

func TestATokenIsKeptButNotVerifiedUntilItsRootIsGiven(t *testing.T) {
	d := newDesk(t)
	trusting := d.trail.Checker
	d.trail.Checker, d.trail.RootsGiven = tsa.Checker{}, false
	d.sweepAt(march(2, 0))
	d.sweepAt(march(3, 0))
	assert.EqualValues(t, 1, d.authority.Requests.Load())
	assert.Equal(t, trail.TimestampUnknownRoot, d.root(1, ``).Checkpoint.Timestamp.Status)
	assert.Zero(t, must(d, trail.VerifyAuditChain, ``).TimestampedThrough)

	d.trail.Checker = trusting
	assert.Equal(t, trail.TimestampVerified, d.root(1, ``).Checkpoint.Timestamp.Status)
}

func TestAnImpostorsTokenDoesNotKeepOutTheAuthoritys(t *testing.T) {
	d := newDesk(t)
	genuine := d.trail.Authority
	d.trail.Authority = tsa.Client{URL: tsatest.Start(t).URL}
	doubted := d.root(1, `"rebuild":true,`)
	assert.Equal(t, trail.TimestampUnknownRoot, doubted.Checkpoint.Timestamp.Status)
	assert.Contains(t, doubted.TSAError, "does not chain to a trusted root")

	d.trail.Authority = genuine
	d.sweepAt(march(1, 10))
	assert.Equal(t, trail.TimestampVerified, d.root(1, ``).Checkpoint.Timestamp.Status)
	assert.Len(t, d.seals(), 1)
}
