package lab_test

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/lab"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/claude/claudetest"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
	"github.com/ballast-desk/ballast/infra/redis/redistest"
)

func TestASmallRunIsAnsweredInFullWithItsProgress(t *testing.T) {
	d := newDesk(t)
	var done []int
	ctx := op.WithProgress(t.Context(), func(p op.Progress) { done = append(done, p.Done) })
	run, err := lab.Evolve.Call(ctx, d.Runner, d.Owner, lab.EvolveInput{SearchInput: search()})
	require.NoError(t, err)

	assert.Equal(t, lab.Completed, run.Status)
	assert.Subset(t, done, []int{1, 2, 3})
	assert.Equal(t, 30, run.Trials)
	assert.Equal(t, run.Trials, len(run.Graduated)+len(run.Graveyard))
	for _, h := range run.Graveyard {
		assert.NotEmpty(t, h.Reason)
	}
	assert.Equal(t, []string{"evolution.started", "evolution.completed"}, d.eventsAbout(run.RunID))
	assert.Equal(t, run, d.finish(run.RunID), "its job finds nothing to do")
	assert.Zero(t, d.count(`SELECT count(*) FROM lab_run_bars WHERE team_id = $1`))
}

func TestASmallSearchThatFindsNothingSaysThatItWasSmall(t *testing.T) {
	d := newDesk(t)
	// No trade can pay such fees.
	in := queued(1, 10)
	in.FeePct = new(5.0)
	run := d.finish(must(d, lab.Evolve, in).RunID)
	assert.Equal(t, lab.Completed, run.Status)
	assert.Contains(t, run.Verdict, "Nothing survived")
	require.Len(t, run.Warnings, 1)
	assert.Contains(t, run.Warnings[0], "can miss a real edge")
}

func TestARunKeepsItsBarsWhenTheSeriesIsDeleted(t *testing.T) {
	d := newDesk(t)
	undisturbed := d.finish(d.start(2, 40))
	waiting := d.start(2, 40)
	assert.Equal(t, lab.Running, d.run(waiting).Status)
	must(d, market.Delete, market.SeriesRef{SeriesID: must(d, market.List, op.None{}).Series[0].SeriesID})

	run := d.finish(waiting)
	assert.Equal(t, undisturbed.Outcome, run.Outcome)
	assert.Equal(t, undisturbed.Graveyard, run.Graveyard)
}

func TestARetryStartsNoSecondRun(t *testing.T) {
	d := newDesk(t, func(l *lab.Limits) { l.RunsAtOnce = 1 })
	ctx := op.WithRequest(t.Context(), op.Request{Channel: op.ChannelREST, IdempotencyKey: "once"})
	in := queued(1, 5)
	in.Seed = nil
	first, err := lab.Evolve.Call(ctx, d.Runner, d.Owner, in)
	require.NoError(t, err)
	second, err := lab.Evolve.Call(ctx, d.Runner, d.Owner, in)
	require.NoError(t, err)
	assert.Equal(t, first, second)
	assert.Equal(t, 1, d.jobs())
}

func TestATeamsRunsAreLimitedInNumber(t *testing.T) {
	d := newDesk(t, func(l *lab.Limits) { l.RunsAtOnce, l.RunsADay = 2, 3 })
	var starting sync.WaitGroup
	var refused atomic.Int32
	for range 6 {
		starting.Go(func() {
			if _, err := try(d, lab.Evolve, queued(1, 5)); op.Is(err, op.RateLimited) {
				refused.Add(1)
			}
		})
	}
	starting.Wait()
	assert.EqualValues(t, 4, refused.Load())
	assert.Equal(t, 2, d.jobs(), "a refused run has no job")
	d.neighbour().start(1, 5)

	for _, run := range must(d, lab.GetLog, lab.LogInput{}).Runs {
		must(d, lab.Cancel, lab.RunRef{RunID: run.RunID})
	}
	d.start(1, 5)
	_, err := try(d, lab.Evolve, queued(1, 5))
	assert.ErrorContains(t, err, "24 hours")
	d.SetTime(today.Add(24 * time.Hour))
	d.start(1, 5)
}

func TestARunThatCannotBeDoneIsRefusedBeforeItIsQueued(t *testing.T) {
	d := newDesk(t)
	short, modelled := queued(1, 5), queued(1, 5)
	short.Days, modelled.Generator = 2, lab.Claude
	for want, in := range map[string]lab.EvolveInput{"at most 5000": queued(20, 1000), "at least 200 bars": short, "ANTHROPIC_API_KEY": modelled} {
		_, err := try(d, lab.Evolve, in)
		assert.True(t, op.Is(err, op.InvalidArgument), want)
		assert.ErrorContains(t, err, want)
	}
	d.withModel()
	_, err := try(d, lab.Evolve, queued(1, 31))
	assert.ErrorContains(t, err, "at most 30 with the generator claude")
	assert.Zero(t, d.jobs())
}

func TestAWaitEndsAtItsTimeOrWhenTheServerStops(t *testing.T) {
	d := newDesk(t)
	in := queued(2, 200)
	in.WaitSeconds = new(1)
	assert.Equal(t, lab.Running, must(d, lab.Evolve, in).Status)

	in.WaitSeconds = nil
	ctx, cancel := context.WithTimeout(op.WithProgress(t.Context(), func(op.Progress) { d.lab.StopWaiting() }), 40*time.Second)
	defer cancel()
	run, err := lab.Evolve.Call(ctx, d.Runner, d.Owner, in)
	require.NoError(t, err)
	assert.Equal(t, lab.Running, run.Status)
	assert.NoError(t, ctx.Err())
}

// stalled starts a run of two generations, whose worker has finished the first and waits on the model for the second.
func (d *desk) stalled(ctx context.Context) (model *claudetest.Server, runID string, wait func()) {
	model = d.withModel()
	model.Queue(answer(atHour("long", 13), atHour("long", 5)), claudetest.Hang())
	runID = d.start(2, 2)
	wait = d.workAside(ctx, runID)
	require.Eventually(d.t, func() bool { return len(model.Requests()) == 2 }, time.Minute, 10*time.Millisecond)
	return model, runID, wait
}

func TestCancellingStopsTheWorkerAndKeepsTheFinishedGenerations(t *testing.T) {
	d := newDesk(t)
	_, runID, wait := d.stalled(t.Context())
	assert.Equal(t, lab.Running, must(d, lab.GetLog, lab.LogInput{}).Runs[0].Status)
	must(d, lab.Cancel, lab.RunRef{RunID: runID})
	wait()

	run := d.finish(runID)
	assert.Equal(t, lab.Cancelled, run.Status)
	assert.Equal(t, 2, run.Trials)
	assert.Len(t, run.Graveyard, 1)
	assert.Empty(t, run.Graduated)
	assert.Nil(t, run.HoldOut)
	assert.Equal(t, lab.Cancelled, must(d, lab.GetLog, lab.LogInput{}).Runs[0].Status, "the log's older entry is not believed")
	must(d, lab.Cancel, lab.RunRef{RunID: runID})
	assert.Equal(t, []string{"evolution.started", "evolution.cancelled"}, d.eventsAbout(runID))

	d.lab.Model = nil
	_, err := try(d, lab.Cancel, lab.RunRef{RunID: d.finish(d.start(1, 5)).RunID})
	assert.True(t, op.Is(err, op.Conflict))
}

func TestAStoppedRunGoesOnWithoutAskingTheModelTwice(t *testing.T) {
	d := newDesk(t)
	ctx, stop := context.WithCancel(t.Context())
	model, runID, wait := d.stalled(ctx)
	assert.Equal(t, 2, d.jobs(), "one stands by")
	again, err := d.lab.Work(t.Context(), d.Owner.TeamID, runID)
	require.NoError(t, err)
	assert.Positive(t, again, "while the lease is held")
	stop()
	wait()

	model.Queue(answer(atHour("short", 1)))
	run := d.finish(runID)
	assert.Equal(t, lab.Completed, run.Status)
	assert.Equal(t, 3, run.Trials)
	assert.Len(t, run.Graveyard, 1)
	assert.EqualValues(t, 2*tokensPerAnswer, run.Tokens)
	assert.Equal(t, model.Requests()[1], model.Requests()[2])
}

func TestAWorkerThatLostItsLeaseStoresNothing(t *testing.T) {
	d := newDesk(t)
	model, runID, wait := d.stalled(t.Context())
	model.Queue(answer(atHour("short", 1)))
	// The first worker still renews, so the clock must outrun it.
	now := today
	require.Eventually(t, func() bool {
		now = now.Add(time.Minute)
		d.SetTime(now)
		again, err := d.lab.Work(t.Context(), d.Owner.TeamID, runID)
		return err == nil && again == 0
	}, time.Minute, time.Millisecond)
	wait()
	assert.Equal(t, 3, d.run(runID).Trials)
	assert.Equal(t, []string{"evolution.started", "evolution.completed"}, d.eventsAbout(runID))
}

func TestARunFailsIfItKeepsDyingOrItsBarsAreChanged(t *testing.T) {
	d := newDesk(t)
	for want, damage := range map[string]string{
		"interrupted 5 times": `UPDATE lab_runs SET attempt = 5 WHERE id = $1`,
		"hash":                `UPDATE lab_run_bars SET bars = substring(bars FROM 49) WHERE run_id = $1`,
	} {
		runID := d.start(1, 5)
		_, err := pgtest.DB().Pool().ExecContext(t.Context(), damage, runID)
		require.NoError(t, err)
		run := d.finish(runID)
		assert.Equal(t, lab.Failed, run.Status)
		assert.Contains(t, run.Failure, want)
		assert.Equal(t, []string{"evolution.started", "evolution.failed"}, d.eventsAbout(runID))
	}
}

func TestARunsGraveyardComesInPagesThatSaySo(t *testing.T) {
	d := newDesk(t)
	run := d.finish(d.start(2, 25))
	in := lab.LogInput{RunID: run.RunID}
	page := must(d, lab.GetLog, in)
	assert.Len(t, page.Runs[0].Graveyard, 20)
	assert.Contains(t, page.Note, fmt.Sprintf("1 to 20 of %d", run.TotalGraveyard))

	paged := page.Runs[0].Graveyard
	for page.GraveyardNextOffset > 0 {
		in.GraveyardOffset = page.GraveyardNextOffset
		page = must(d, lab.GetLog, in)
		paged = append(paged, page.Runs[0].Graveyard...)
	}
	assert.Len(t, paged, 50-run.TotalGraduated)
	assert.Equal(t, run.Graveyard, paged)
	assert.Empty(t, page.Note)
	_, err := try(d, lab.GetLog, lab.LogInput{RunID: run.RunID, GraveyardCause: "unlucky"})
	assert.ErrorContains(t, err, "holdout_within_luck", "an unknown cause is not an empty page")
	for cause, n := range run.EliminatedBy {
		assert.Zero(t, must(d, lab.GetLog, lab.LogInput{RunID: run.RunID, GraveyardCause: cause, GraveyardLimit: &n}).GraveyardNextOffset)
	}
}

func TestTheLogIsBriefPagedAndOutlivesRedis(t *testing.T) {
	d := newDesk(t)
	older, newer := d.finish(d.start(1, 20)), d.finish(d.start(2, 20))
	logged := func() []byte {
		entries, err := d.lab.Log.LoggedRuns(t.Context(), d.Owner.TeamID, []string{newer.RunID})
		require.NoError(t, err)
		return entries[0]
	}
	assert.Contains(t, string(logged()), `"status":"completed"`)

	log := must(d, lab.GetLog, lab.LogInput{})
	assert.Equal(t, 2, log.TotalRuns)
	assert.Equal(t, newer.RunID, log.Runs[0].RunID)
	assert.Empty(t, log.Runs[0].Graveyard)
	assert.Equal(t, len(newer.Graveyard), log.Runs[0].GraveyardOmitted)
	first := must(d, lab.GetLog, lab.LogInput{Limit: 1})
	assert.Equal(t, older.RunID, must(d, lab.GetLog, lab.LogInput{Limit: 1, Cursor: first.NextCursor}).Runs[0].RunID)
	part := must(d, lab.GetLog, lab.LogInput{RunID: newer.RunID, GraveyardOffset: 5, GraveyardLimit: new(3)})
	assert.Equal(t, newer.Graveyard[5:8], part.Runs[0].Graveyard)
	assert.Empty(t, must(d, lab.GetLog, lab.LogInput{RunID: newer.RunID, GraveyardLimit: new(0)}).Runs[0].Graveyard)
	for cause, n := range newer.EliminatedBy {
		assert.Len(t, must(d, lab.GetLog, lab.LogInput{RunID: newer.RunID, GraveyardCause: cause, GraveyardLimit: new(40)}).Runs[0].Graveyard, n)
	}
	assert.Empty(t, must(d.neighbour(), lab.GetLog, lab.LogInput{}).Runs)

	emptied := redistest.New(t)
	d.lab.Log = emptied
	require.Empty(t, logged())
	assert.Equal(t, log, must(d, lab.GetLog, lab.LogInput{}))
	assert.NotEmpty(t, logged(), "reading mends the log")

	require.NoError(t, emptied.Close())
	assert.Equal(t, log, must(d, lab.GetLog, lab.LogInput{}))
	assert.Equal(t, lab.Completed, d.finish(d.start(1, 5)).Status)
}
