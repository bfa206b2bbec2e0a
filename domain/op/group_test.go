package op_test

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/limit"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/postgres"
	"github.com/ballast-desk/ballast/infra/postgres/auditstore"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
	"github.com/ballast-desk/ballast/infra/postgres/teamstore"
)

type shared struct {
	Transaction int64 `json:"transaction"`
	op.Receipt
}

var sharedNote = op.Define[noteInput, shared](op.Definition{Name: "note", Scope: op.ScopeMemory, Effect: op.Writes, SharesCommit: true})

// crowd is writers of one book. Each records its text, and then does what act says.
type crowd struct {
	*pgtest.Desk
	t      *testing.T
	runner *op.Runner
	// act is told whether an earlier write ran in the same transaction.
	act    func(ctx context.Context, text string, follows bool) error
	rounds int
}

func newCrowd(t *testing.T) *crowd {
	replica := pgtest.NewReplica(t)
	answers, err := postgres.NewAnswers(make([]byte, 32))
	require.NoError(t, err)
	c := &crowd{Desk: replica.NewDesk(t), t: t, act: func(context.Context, string, bool) error { return nil }}
	c.runner = op.NewRunner(op.Ports{
		Transactor: pgtest.DB(), Books: teamstore.Books{}, Chain: audit.Chain{Store: auditstore.Chain{}}, Answers: answers,
		Clock: replica.Clock, Logger: slog.New(slog.DiscardHandler), Limits: limit.NewService(limit.Ports{Clock: replica.Clock}, limit.Limits{}),
	})
	var last atomic.Int64
	op.Handle(c.runner, sharedNote, func(ctx context.Context, call *op.Call, in noteInput) (out shared, err error) {
		if err := postgres.Tx(ctx).Raw("SELECT txid_current()").Scan(&out.Transaction).Error; err != nil {
			return out, err
		}
		call.Record(op.Event{Type: "note.made", BookID: call.Book.ID, SubjectID: in.Text, Value: in.Text})
		return out, c.act(ctx, in.Text, last.Swap(out.Transaction) == out.Transaction)
	})
	return c
}

func (c *crowd) write(ctx context.Context, text string) (shared, error) {
	return sharedNote.Call(op.WithRequest(ctx, op.Request{ID: "request of " + text, IdempotencyKey: text}), c.runner, c.Owner, noteInput{Text: text})
}

// until repeats rounds of 16 writers until what the test is about has happened, since timing decides who shares a commit.
func (c *crowd) until(happened *atomic.Bool, writer func(i int, text string)) {
	for ; !happened.Load(); c.rounds++ {
		require.Less(c.t, c.rounds, 300, "no round had such a group")
		var writers sync.WaitGroup
		for i := range 16 {
			writers.Go(func() { writer(i, fmt.Sprintf("%d-%d", c.rounds, i)) })
		}
		writers.Wait()
	}
}

// stored lists the notes' texts, and checks that the chain is whole and that each event names its own request.
func (c *crowd) stored() (texts []string) {
	hash := audit.GenesisHash
	for _, link := range c.Chain() {
		hash = audit.DataHash(hash, audit.ContentHash(link.Body))
		require.Equal(c.t, hash, link.DataHash)
		if link.Type == "note.made" {
			texts = append(texts, link.SubjectID)
			assert.Contains(c.t, string(link.Body), `"request of `+link.SubjectID+`"`)
		}
	}
	return texts
}

func TestWritesThatWaitForOneBookShareACommitAndEachKeepsItsOwnEvent(t *testing.T) {
	t.Parallel()
	c := newCrowd(t)
	var sharedOne atomic.Bool
	var transactions sync.Map
	c.until(&sharedOne, func(_ int, text string) {
		out, err := c.write(t.Context(), text)
		if !assert.NoError(t, err) {
			return
		}
		link := c.Chain()[out.Seq-1] // read in another transaction, so it was committed before the answer
		assert.Equal(t, []string{text, out.DataHash}, []string{link.SubjectID, link.DataHash})
		if _, seen := transactions.LoadOrStore(out.Transaction, true); seen {
			sharedOne.Store(true)
		}
	})
	assert.Len(t, c.stored(), 16*c.rounds)
}

func TestABadWriteFailsNoOtherInItsGroup(t *testing.T) {
	t.Parallel()
	for name, fail := range map[string]func(context.Context) error{
		"refused": func(context.Context) error { return op.Errorf(op.Conflict, "no") },
		"panics":  func(context.Context) error { panic("a bug") },
		"fails after its handler has returned": func(ctx context.Context) error {
			postgres.Later(ctx, "SELECT 1/0")
			return nil
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCrowd(t)
			var followed atomic.Bool
			c.act = func(ctx context.Context, text string, follows bool) error {
				if !strings.HasSuffix(text, "-9") {
					return nil
				}
				followed.CompareAndSwap(false, follows)
				return fail(ctx)
			}
			c.until(&followed, func(i int, text string) {
				defer func() { assert.Equal(t, i == 9 && name == "panics", recover() != nil) }()
				_, err := c.write(t.Context(), text)
				assert.Equal(t, i == 9, err != nil, "%s: %v", text, err)
			})
			texts := c.stored()
			assert.Len(t, texts, 15*c.rounds)
			assert.Len(t, slices.Compact(slices.Sorted(slices.Values(texts))), 15*c.rounds)
		})
	}
}

func TestTheFirstCallersHangUpFailsNoOtherInItsGroup(t *testing.T) {
	t.Parallel()
	c := newCrowd(t)
	var hungUp atomic.Bool
	var hangUps sync.Map
	var first atomic.Value
	c.act = func(_ context.Context, text string, follows bool) error {
		if !follows {
			first.Store(text)
			return nil
		}
		hangUp, _ := hangUps.Load(first.Load())
		hangUp.(context.CancelFunc)()
		hungUp.Store(true)
		return nil
	}
	var acknowledged atomic.Int64
	c.until(&hungUp, func(_ int, text string) {
		ctx, hangUp := context.WithCancel(t.Context())
		defer hangUp()
		hangUps.Store(text, hangUp)
		if _, err := c.write(ctx, text); err == nil {
			acknowledged.Add(1)
		} else {
			assert.Error(t, ctx.Err(), "only a caller that hung up may fail: %v", err)
		}
	})
	assert.Len(t, c.stored(), int(acknowledged.Load()))
}

func TestASlowWriteIsTakenOutOfItsGroupAndStillStoredOnce(t *testing.T) {
	t.Parallel()
	c := newCrowd(t)
	var aborted atomic.Bool
	c.act = func(ctx context.Context, _ string, follows bool) error {
		if follows && !aborted.Load() {
			select {
			case <-ctx.Done():
				aborted.Store(true)
			case <-time.After(time.Minute):
				t.Error("the group held the chain's head for as long as its write took")
			}
		}
		return nil
	}
	c.until(&aborted, func(_ int, text string) {
		_, err := c.write(t.Context(), text)
		assert.NoError(t, err)
	})
	assert.Len(t, c.stored(), 16*c.rounds)
}

func TestARetryInTheSameGroupAsItsFirstTryIsStoredOnce(t *testing.T) {
	t.Parallel()
	c := newCrowd(t)
	var followed atomic.Bool
	c.act = func(_ context.Context, _ string, follows bool) error {
		followed.CompareAndSwap(false, follows)
		return nil
	}
	c.until(&followed, func(i int, _ string) {
		_, err := c.write(t.Context(), fmt.Sprintf("%d-%d", c.rounds, i/2))
		assert.NoError(t, err)
	})
	assert.Len(t, c.stored(), 8*c.rounds)
}
