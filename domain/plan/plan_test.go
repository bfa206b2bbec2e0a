package plan_test

import (
	"encoding/json"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/plan"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
	"github.com/ballast-desk/ballast/infra/postgres/planstore"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

var start = time.Date(2026, 3, 10, 14, 30, 0, 0, time.UTC)

type desk struct {
	*pgtest.Desk
	t *testing.T
}

func newDesk(t *testing.T) desk {
	replica := pgtest.NewReplica(t)
	replica.SetTime(start)
	plan.NewService(planstore.Store{}).Register(replica.Runner)
	return desk{replica.NewDesk(t), t}
}

func draft(trigger string) plan.CreateInput {
	return plan.CreateInput{TriggerType: "market_condition", TriggerCondition: op.JSONText(trigger), PlannedAction: `{"type": "skip", "ticket": 9007199254740993}`, Reasoning: "calm now"}
}

func (d desk) create(in plan.CreateInput) string {
	created, err := plan.Create.Call(d.t.Context(), d.Runner, d.Owner, in)
	require.NoError(d.t, err)
	return created.PlanID
}

func (d desk) check(market string) plan.Checked {
	args, err := op.ParseArgs([]byte(market))
	require.NoError(d.t, err)
	checked, err := d.Runner.Invoke(d.t.Context(), d.Owner, "check_active_plans", args)
	require.NoError(d.t, err)
	return checked.(plan.Checked)
}

func (d desk) withStatus(status plan.Status) (ids []string) {
	listing, err := plan.List.Call(d.t.Context(), d.Runner, d.Owner, plan.ListInput{Status: status})
	require.NoError(d.t, err)
	for _, view := range listing.Plans {
		assert.Equal(d.t, status, view.Status)
		ids = append(ids, view.PlanID)
	}
	return ids
}

func TestATriggerThatCouldNeverBeEvaluatedIsRefusedWithTheKeysThatWork(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	const keys, parts = "regime, atr_d1_min and atr_d1_max", "regime, atr_d1_min, atr_d1_max"
	for trigger, want := range map[string]struct{ part, says string }{
		`["ranging"]`:                          {"", keys},
		`volatile`:                             {"", keys},
		`{}`:                                   {"", keys},
		`null`:                                 {"", keys},
		`{"regime":""}`:                        {"", keys},
		`{"regim":"volatile"}`:                 {".regim", parts},
		`{"regime":"volatile","drawdown":0.1}`: {".drawdown", parts},
		`{"regime":["a","b"]}`:                 {".regime", "must be text"},
		`{"atr_d1_min":"high"}`:                {".atr_d1_min", "a finite number"},
		`{"atr_d1_max":-1}`:                    {".atr_d1_max", "more than 0"},
		`{"atr_d1_min":5,"atr_d1_max":4}`:      {".atr_d1_min", "above the upper bound, 4"},
	} {
		_, err := plan.Create.Call(t.Context(), d.Runner, d.Owner, draft(trigger))
		require.Error(t, err, trigger)
		assert.Equal(t, "trigger_condition"+want.part, op.AsError(err).Field, trigger)
		assert.ErrorContains(t, err, want.says, trigger)
	}
	in := draft(`{"regime":"volatile"}`)
	in.PlannedAction = "skip it"
	_, err := plan.Create.Call(t.Context(), d.Runner, d.Owner, in)
	assert.ErrorContains(t, err, "planned_action must be a JSON object")
	assert.Empty(t, d.withStatus(plan.Active))
}

func TestAPlanTriggersOnlyWhenItsWholeConditionIsKnownToHold(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	for _, test := range []struct {
		market   string
		triggers bool
	}{
		{`{}`, false},
		{`{"context_regime":"trending_up"}`, false},
		{`{"context_atr_d1":15}`, false},
		{`{"context_regime":"ranging","context_atr_d1":15}`, false},
		{`{"context_regime":"trending_up","context_atr_d1":10.09}`, false},
		{`{"context_regime":"trending_up","context_atr_d1":20.01}`, false},
		{`{"context_regime":"trending_up","context_atr_d1":10.1}`, true},
		{`{"context_regime":"TRENDING-UP","context_atr_d1":20}`, true},
	} {
		if len(d.withStatus(plan.Active)) == 0 {
			d.create(draft(`{"regime":"Trending Up","atr_d1_min":10.1,"atr_d1_max":"20"}`))
		}
		checked := d.check(test.market)
		assert.Len(t, armed(checked), 1, test.market)
		assert.Equal(t, test.triggers, len(checked.Triggered) == 1, test.market)
		assert.Equal(t, test.triggers, len(checked.Pending) == 0, test.market)
	}
}

func TestAnATROfZeroIsUnknownAndSpendsNoPlan(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.create(draft(`{"atr_d1_max":20}`))
	assert.Len(t, d.check(`{"context_atr_d1":0}`).Pending, 1)
	assert.Len(t, d.check(`{"context_atr_d1":0.0001}`).Triggered, 1)
}

func TestAPlanStaysArmedUntilItTriggersExpiresOrIsCancelled(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	urgent := draft(`{"regime":"ranging"}`)
	urgent.Priority = new(0.9)
	triggered, cancelled, expired := d.create(draft(`{"regime":"volatile"}`)), d.create(draft(`{"regime":"ranging"}`)), d.create(urgent)

	d.SetTime(start.AddDate(0, 0, 30).Add(-time.Second))
	checked := d.check(`{"context_regime":"volatile"}`)
	require.Len(t, checked.Triggered, 1)
	assert.Equal(t, json.RawMessage(`{"type":"skip","ticket":9007199254740993}`), checked.Triggered[0].PlannedAction)
	assert.Equal(t, []string{expired, cancelled}, []string{checked.Pending[0].PlanID, checked.Pending[1].PlanID}, "by priority")
	for range 2 {
		view, err := plan.Cancel.Call(t.Context(), d.Runner, d.Owner, plan.CancelInput{PlanID: cancelled, Reason: "changed my mind"})
		require.NoError(t, err)
		assert.Equal(t, plan.Cancelled, view.Status)
	}
	_, err := plan.Cancel.Call(t.Context(), d.Runner, d.Owner, plan.CancelInput{PlanID: triggered})
	assert.True(t, op.Is(err, op.Conflict), err)

	d.SetTime(start.AddDate(0, 0, 30))
	assert.Empty(t, armed(d.check(`{"context_regime":"ranging"}`)))
	assert.Equal(t, []string{triggered}, d.withStatus(plan.Triggered))
	assert.Equal(t, []string{cancelled}, d.withStatus(plan.Cancelled))
	assert.Equal(t, []string{expired}, d.withStatus(plan.Expired))
	d.AssertGolden(t, d.Chain()[3:], "events.jsonl")
}

func TestAnAgentThatLostTheAnswerSeesTheTriggeredPlanForAnHour(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	id := d.create(draft(`{"regime":"volatile"}`))
	assert.Empty(t, d.check(`{"context_regime":"volatile"}`).RecentlyTriggered)

	d.SetTime(start.Add(59 * time.Minute))
	retried := d.check(`{"context_regime":"volatile"}`)
	assert.Empty(t, retried.Triggered)
	require.Len(t, retried.RecentlyTriggered, 1)
	assert.Equal(t, id, retried.RecentlyTriggered[0].PlanID)

	d.SetTime(start.Add(time.Hour))
	assert.Empty(t, d.check(`{}`).RecentlyTriggered)
}

func TestConcurrentChecksTriggerAPlanOnceAndOnlyInItsBook(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.create(draft(`{"regime":"volatile"}`))
	_, err := team.CreateBook.Call(t.Context(), d.Runner, d.Owner, team.CreateBookInput{Name: "fx"})
	require.NoError(t, err)
	assert.Empty(t, armed(d.check(`{"context_regime":"volatile","book":"fx"}`)))

	var triggers atomic.Int64
	var checks sync.WaitGroup
	for range 8 {
		checks.Go(func() {
			checked, err := plan.CheckActive.Call(t.Context(), d.Runner, d.Owner, plan.CheckInput{ContextRegime: "volatile"})
			assert.NoError(t, err)
			triggers.Add(int64(len(checked.Triggered)))
		})
	}
	checks.Wait()
	assert.EqualValues(t, 1, triggers.Load())
}

// armed are the plans that a check found armed.
func armed(c plan.Checked) []plan.View { return append(c.Triggered, c.Pending...) }
