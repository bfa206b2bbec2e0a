package stream_test

import (
	"context"
	"errors"
	"iter"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/stream"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/recall"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

// large is more trades than a caller reads in its own transaction.
const large = 300

// holdLoads makes the book seem very large: no load ends until finish is called. started hears of each one.
func (s *server) holdLoads() (started <-chan struct{}, finish func()) {
	starts := make(chan struct{}, 100)
	held, finish := context.WithCancel(s.t.Context())
	s.beforeLoad = func() error {
		starts <- struct{}{}
		<-held.Done()
		return nil
	}
	s.left = make(chan struct{}, 100)
	return starts, finish
}

func TestBriefsThatWaitForALoadHoldUpNoWrite(t *testing.T) {
	s := newServer(t)
	_, err := team.CreateBook.Call(t.Context(), s.Runner, s.Owner, team.CreateBookInput{Name: "other"})
	require.NoError(t, err)
	s.importTrades(large)
	started, finish := s.holdLoads()

	var briefs errgroup.Group
	for range 5 {
		briefs.Go(func() error {
			brief, err := gate.PreTradeBrief.Call(t.Context(), s.runner, s.Owner, proposal)
			assert.Equal(t, large+1, brief.Evidence.SetupTrades)
			return err
		})
	}
	<-started
	for range 5 {
		<-s.left
	}
	assert.Equal(t, 1, pgtest.DB().Pool().Stats().InUse, "only the load has a connection")
	s.remember("other", 1, 1, "unaffected")
	s.remember("main", 1, 1, "so is a write to the same book")

	finish()
	require.NoError(t, briefs.Wait())
	assert.EqualValues(t, 2, s.loads.Load(), "one for the checks and one for recall")
}

func TestALoadGoesOnWhenItsCallersGiveUp(t *testing.T) {
	s := newServer(t)
	s.importTrades(large)
	_, finish := s.holdLoads()
	for range 3 {
		ctx, giveUp := context.WithCancel(t.Context())
		go func() {
			<-s.left
			giveUp()
		}()
		_, err := gate.PreTradeBrief.Call(ctx, s.runner, s.Owner, proposal)
		require.True(t, op.Is(err, op.Unavailable), err)
	}
	finish()
	assert.Equal(t, large, must(s, gate.PreTradeBrief, proposal).Evidence.SetupTrades)
	assert.EqualValues(t, 2, s.loads.Load(), "one for the checks and one for recall")
}

func TestALoadThatFailsOrPanicsFailsItsCallersAndIsTriedAgain(t *testing.T) {
	s := newServer(t)
	s.importTrades(large)
	for _, s.beforeLoad = range []func() error{func() error { return errors.New("lost") }, func() error { panic("lost") }} {
		_, err := gate.PreTradeBrief.Call(t.Context(), s.runner, s.Owner, proposal)
		require.ErrorContains(t, err, "lost")
	}
	s.beforeLoad = nil
	assert.Equal(t, []int{large, large, large}, s.counts())
}

func TestABookIsReadWholeOnlyOnceUntilItsTeamIsForgotten(t *testing.T) {
	s := newServer(t)
	s.importTrades(large)
	s.counts()
	s.remember("main", 1, 1, "one more")
	s.importTrades(large)
	assert.Equal(t, []int{2*large + 1, 2*large + 1, 2*large + 1}, s.counts())
	s.changes.Forget("another team")
	s.counts()
	assert.EqualValues(t, 3, s.loads.Load())

	s.changes.Forget(s.Owner.TeamID)
	s.counts()
	assert.EqualValues(t, 6, s.loads.Load())
}

// counter counts trades, and claims to be so large that the cache keeps only a few.
type counter struct{ trades int }

func (c *counter) Apply(trades iter.Seq[ledger.Trade]) bool {
	for range trades {
		c.trades++
	}
	return true
}

func (*counter) Bytes() int64 { return 1 << 40 }

func newCounter(op.Book) *counter { return &counter{} }

func TestACallThatNeedsMoreThanTheBudgetIsAnswered(t *testing.T) {
	s := newServer(t)
	s.importTrades(large)
	views := make([]stream.View[*counter], 6)
	for i := range views {
		views[i] = stream.NewView(s.changes, stream.Figures, newCounter)
	}
	sum := op.Define[op.InBook, struct{ Trades int }](op.Definition{Name: "sum"})
	op.Handle(s.runner, sum, func(ctx context.Context, call *op.Call, _ op.InBook) (out struct{ Trades int }, err error) {
		for _, view := range views {
			if err := view.Read(ctx, call, func(c *counter) { out.Trades += c.trades }); err != nil {
				return out, err
			}
		}
		return out, nil
	})
	assert.Equal(t, len(views)*large, must(s, sum, op.InBook{}).Trades)
	assert.EqualValues(t, len(views), s.loads.Load())
}

func TestNoOtherCallSeesTradesThatWereRolledBack(t *testing.T) {
	s := newServer(t)
	s.importTrades(2)
	view, seen := stream.NewView(s.changes, stream.Figures, newCounter), 0
	count := op.Define[op.InBook, op.None](op.Definition{Name: "count"})
	op.Handle(s.runner, count, func(ctx context.Context, call *op.Call, _ op.InBook) (op.None, error) {
		return op.None{}, view.Read(ctx, call, func(c *counter) { seen = c.trades })
	})

	undone := errors.New("undone")
	require.ErrorIs(t, s.InTeam(func(ctx context.Context) error {
		book, err := addTrades(ctx, 3)
		require.NoError(t, err)
		require.NoError(t, view.Read(ctx, &op.Call{Actor: s.Owner, Book: book}, func(c *counter) { seen = c.trades }))
		require.Equal(t, 5, seen)
		return undone
	}), undone)
	must(s, count, op.InBook{})
	assert.Equal(t, 2, seen)
}

func TestACallerWithAnOlderSnapshotCausesNoRebuild(t *testing.T) {
	s := newServer(t)
	s.importTrades(large)
	view, seen, overtaken := stream.NewView(s.changes, stream.Figures, newCounter), 0, false
	count := op.Define[op.InBook, op.None](op.Definition{Name: "count"})
	op.Handle(s.runner, count, func(ctx context.Context, call *op.Call, _ op.InBook) (op.None, error) {
		if seen > 0 && !overtaken {
			overtaken = true
			s.remember("main", 1, 1, "later than the snapshot")
			must(s, count, op.InBook{})
		}
		return op.None{}, view.Read(ctx, call, func(c *counter) { seen = c.trades })
	})
	must(s, count, op.InBook{})
	must(s, count, op.InBook{})
	assert.Equal(t, large+1, seen)
	assert.EqualValues(t, 1, s.loads.Load())
}

func TestABriefGivesItsVerdictWhileALargeBookIsRead(t *testing.T) {
	s := newServer(t)
	s.importTrades(stream.LongLoad + 1)
	verdict := must(s, gate.ComputeQuality, proposal.ProposalInput)
	started, finish := s.holdLoads()

	short := proposal
	short.Detail = ""
	for _, in := range []gate.BriefInput{proposal, short} {
		brief := must(s, gate.PreTradeBrief, in)
		assert.Equal(t, verdict.PositionMultiplier, brief.PositionMultiplier)
		assert.True(t, brief.RecallLoading)
		assert.Nil(t, brief.Recall)
		assert.Contains(t, strings.Join(brief.Reasons, " "), "no past trades were searched: there may be similar losses")
	}
	<-started
	finish()
	assert.Equal(t, stream.LongLoad+1, must(s, recall.RecallMemories, proposal.Recall()).TradesSearched, "recall itself waits")

	s.importTrades(500)
	brief := must(s, gate.PreTradeBrief, proposal)
	require.False(t, brief.RecallLoading, "a short load is waited for, however large the book")
	assert.Equal(t, stream.LongLoad+501, brief.Recall.TradesSearched)
}

func BenchmarkLoad(b *testing.B) {
	const trades = 50_000
	s := newServer(b)
	s.importTrades(trades)
	for name, fields := range map[string]stream.Fields{"recall": stream.Figures | stream.Texts, "checks": stream.Figures | stream.Prices, "search": stream.Texts} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				view := stream.NewView(s.changes, fields, newCounter)
				read, err := op.ReadBook(b.Context(), s.runner, s.Owner.TeamID, op.DefaultBook, func(ctx context.Context, call *op.Call) (n int, err error) {
					err = view.Read(ctx, call, func(c *counter) { n = c.trades })
					return n, err
				})
				require.NoError(b, err)
				require.Equal(b, trades, read)
			}
		})
	}
}
