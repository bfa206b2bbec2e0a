package audit_test

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gotest.tools/v3/golden"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// collector starts at genesis and keeps what it is given, so that a test can fix every byte.
type collector struct{ links []audit.Link }

func (*collector) LockHead(context.Context) (audit.Head, error) {
	return audit.Head{DataHash: audit.GenesisHash}, nil
}

func (c *collector) Extend(_ context.Context, links []audit.Link) error {
	c.links = links
	return nil
}

func TestTheBytesAndHashesOfFormatOneNeverChange(t *testing.T) {
	t.Parallel()
	store := &collector{}
	ctx := op.WithRequest(t.Context(), op.Request{ID: "request_1", Channel: op.ChannelMCP, Client: "café <agent>"})
	actor := op.Actor{Kind: op.Agent, TeamID: "team_1", MemberID: "member_1", TokenID: "token_1", UserID: "user_1", TeamSlug: "desk"}
	now := time.Date(2026, 3, 10, 14, 30, 0, 120_000_000, time.UTC)
	type value struct {
		Text   string          `json:"text"`
		Amount decimal.Decimal `json:"amount"`
	}

	_, err := audit.Chain{Store: store}.Append(ctx, actor, now, []op.Event{
		{Type: "example.made", BookID: "book_1", SubjectID: "t1", OccurredAt: now.In(time.FixedZone("", 3600)).AddDate(0, 0, -9),
			Value: value{Text: "回撤 \"a\" & \\ \n \u2028 😀", Amount: decimal.RequireFromString("-9007199254740993.10")}},
		{Type: "example.ended", SubjectID: "team_1", Value: struct{}{}},
	})
	require.NoError(t, err)

	golden.Assert(t, string(store.links[0].Body)+"\n"+string(store.links[1].Body)+"\n", "events.jsonl")
	// Computed with sha256sum from the golden file's lines.
	assert.Equal(t, "d5d8a945c33bd653580c70b5fb0f54b54867cdd34fbedb136f11928f80cb5ed4", store.links[0].ContentHash)
	assert.Equal(t, "652e82c71517b5df5a341daaa4a3a843f4ad2e58fe07e8db511659fdff344510", store.links[0].DataHash)
	assert.Equal(t, "eecb3b12e6de5fb2153f776021cf72a8445e0527a8bf58a78486e346d10570d2", store.links[1].DataHash)
}

func TestConcurrentWritersLeaveOneGaplessChainWhoseTimeNeverGoesBack(t *testing.T) {
	t.Parallel()
	desk := pgtest.NewReplica(t).NewDesk(t)
	late := pgtest.NewReplica(t)
	late.SetTime(time.Now().Add(-time.Hour))

	var writers sync.WaitGroup
	for _, replica := range []*pgtest.Replica{desk.Replica, late, desk.Replica, late} {
		writers.Go(func() {
			for range 10 {
				_, err := team.CreateInvitation.Call(t.Context(), replica.Runner, desk.Owner, team.CreateInvitationInput{})
				assert.NoError(t, err)
			}
		})
	}
	writers.Wait()

	chain := desk.Chain()
	require.Len(t, chain, 3+40)
	previous := audit.Link{DataHash: audit.GenesisHash}
	for _, link := range chain {
		event, err := link.Event()
		require.NoError(t, err)
		assert.Equal(t, previous.Seq+1, event.Seq)
		assert.Equal(t, audit.DataHash(previous.DataHash, audit.ContentHash(link.Body)), link.DataHash)
		assert.Equal(t, link.ChainedAt, event.RecordedAt.UTC())
		assert.False(t, link.ChainedAt.Before(previous.ChainedAt))
		previous = link
	}
}

func TestAnEventTooLongForAVerifierIsRefused(t *testing.T) {
	t.Parallel()
	store := &collector{}
	_, err := audit.Chain{Store: store}.Append(t.Context(), op.Actor{}, time.Now(), []op.Event{
		{Type: "example.made", Value: struct{}{}},
		{Type: "example.grown", Value: strings.Repeat("x", 16<<20)},
	})
	assert.True(t, op.Is(err, op.TooLarge), "%v", err)
	assert.Empty(t, store.links)
}

func TestBytesThatTwoReadersCouldReadDifferentlyAreNoEvent(t *testing.T) {
	t.Parallel()
	_, err := audit.Link{Body: []byte(`{"seq":1,"value":{"pnl":"10","pnl":"99"}}`)}.Event()
	assert.ErrorContains(t, err, "duplicate")
}
