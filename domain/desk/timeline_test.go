package desk_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/desk"
	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/pause"
	"github.com/ballast-desk/ballast/domain/recall"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func (f fixture) recall(actor op.Actor, symbol string) string {
	return do(f, actor, recall.RecallMemories, "symbol", symbol, "market_context", "A quiet open").DecisionID
}

func (f fixture) brief(actor op.Actor) string {
	return do(f, actor, gate.PreTradeBrief, "symbol", "XAUUSD", "strategy_name", "Breakout", "direction", "long").DecisionID
}

// fill has the agent state an order of gold, and the owner confirm it.
func (f fixture) fill(side, quantity, stop string) (fill pause.FillView, preflightID string) {
	f.t.Helper()
	id := do(f, f.agent, pause.Capture, "symbol", "XAUUSD", "side", side, "quantity", quantity, "stop_loss", stop).IntentID
	preflightID = do(f, f.agent, pause.RunPreflight, "intent_id", id).PreflightID
	confirmed := do(f, f.Owner, pause.Confirm, "intent_id", id, "phrase", pause.Phrase)
	require.NotNil(f.t, confirmed.Fill, confirmed.Message)
	return *confirmed.Fill, preflightID
}

func (f fixture) timeline(id string) desk.Timeline {
	f.t.Helper()
	return do(f, f.Owner, desk.GetTimeline, "id", id)
}

// subjects lists a timeline's ids once each, with a ? after one that is inferred.
func (f fixture) subjects(id string) (ids []string) {
	f.t.Helper()
	seen := map[string]bool{}
	for _, step := range f.timeline(id).Steps {
		if !seen[step.ID] {
			ids = append(ids, step.ID+map[bool]string{true: "?"}[step.Inferred])
		}
		seen[step.ID] = true
	}
	return ids
}

func TestAnyIdOfADecisionFindsTheWholeOfIt(t *testing.T) {
	f := newFixture(t)
	before := len(f.Chain())
	recall, check := f.recall(f.agent, "XAUUSD"), f.brief(f.agent)
	fill, preflight := f.fill("buy", "0.1", "2000")
	f.remember(f.agent, "gold", "decision_id", check)
	lesson := do(f, f.agent, constitution.AddLesson, "strategy_name", "Breakout", "category", "timing", "description", "Wait.", "trade_id", "gold", "new_ban", "chase")
	do(f, f.Owner, ledger.CorrectTrade, append(goldTrade, "trade_id", "gold", "pnl", "95", "reason", "Fees")...)
	var want []string
	for _, link := range f.Chain()[before:] {
		// The ledger's own record of the paper fill closed no trade, and says nothing that the intent's does not.
		if link.Type != audit.FillsRecorded {
			want = append(want, fmt.Sprint(link.Seq, link.Type, link.DataHash))
		}
	}
	require.Len(t, want, 9)

	for _, id := range []string{recall, check, fill.IntentID, preflight, fill.FillID, "gold", lesson.LessonID, lesson.BanID} {
		timeline := f.timeline(id)
		var got []string
		for _, step := range timeline.Steps {
			got = append(got, fmt.Sprint(step.Seq, step.Type, step.DataHash))
		}
		assert.Equal(t, want, got, id)
		assert.True(t, timeline.Verified)
		assert.Equal(t, "XAUUSD · Breakout", timeline.Title)
	}
	assert.Equal(t, []string{recall + "?", check, fill.IntentID + "?", "gold", lesson.LessonID, lesson.BanID}, f.subjects("gold"))
	steps := f.timeline("gold").Steps
	assert.Equal(t, []string{"100", "95"}, []string{steps[5].Trade.PnL.String(), steps[8].Trade.PnL.String()}, "each event keeps its own figures")
}

func TestNothingIsInferredAcrossTokensSymbolsOrAnHour(t *testing.T) {
	f := newFixture(t)
	stale := f.brief(f.agent)
	f.wait(time.Hour)
	others, elsewhere := f.brief(f.Agent(team.CreateTokenInput{})), f.recall(f.agent, "EURUSD")
	first, _ := f.fill("buy", "0.1", "2000")
	for _, id := range []string{stale, others, elsewhere, first.IntentID} {
		assert.Equal(t, []string{id}, f.subjects(id))
	}

	replaced, last := f.brief(f.agent), f.brief(f.agent)
	second, _ := f.fill("buy", "0.1", "2000")
	assert.Equal(t, []string{replaced}, f.subjects(replaced))
	assert.Equal(t, []string{last, second.IntentID + "?"}, f.subjects(last))
}

func TestAPaperTradeHasTheFillsOfItsOwnPosition(t *testing.T) {
	f := newFixture(t)
	opened, _ := f.fill("buy", "0.1", "2000")
	added, _ := f.fill("buy", "0.1", "2000")
	closed, _ := f.fill("sell", "0.2", "")
	reopened, _ := f.fill("buy", "0.1", "2000")
	assert.ElementsMatch(t, []string{opened.IntentID, added.IntentID, closed.IntentID, closed.TradeID}, f.subjects(added.IntentID))
	assert.Equal(t, []string{reopened.IntentID}, f.subjects(reopened.IntentID))

	again, _ := f.fill("sell", "0.1", "")
	assert.ElementsMatch(t, []string{reopened.IntentID, again.IntentID, again.TradeID}, f.subjects(again.TradeID))
	assert.Len(t, f.subjects(closed.IntentID), 4)
}

func TestATradeThatNamedNoDecisionIsShownWithoutItsSiblings(t *testing.T) {
	f := newFixture(t)
	recall := f.recall(f.agent, "XAUUSD")
	for i := range 35 {
		f.remember(f.agent, fmt.Sprint("t", i))
	}
	f.remember(f.agent, "z-named", "decision_id", recall)
	assert.Equal(t, []string{recall + "?", "t7"}, f.subjects("t7"))
	assert.False(t, f.timeline("t7").Truncated)
	assert.True(t, f.timeline(recall).Truncated)
	assert.Contains(t, f.subjects(recall), "z-named")
}

func TestATradeIsFlaggedWhenItsCheckDoesNotVouchForIt(t *testing.T) {
	f := newFixture(t)
	warning := func(id string, pairs ...string) string {
		f.remember(f.agent, id, append(pairs, "decision_id", f.brief(f.agent))...)
		steps := f.timeline(id).Steps
		return steps[len(steps)-1].Warning
	}
	assert.Empty(t, warning("sound", "entry_timestamp", "2026-03-10T09:00:00Z"))
	assert.Contains(t, warning("late", "entry_timestamp", "2026-03-10T08:00:00Z"), "began before")
	assert.Contains(t, warning("other", "strategy_name", "Fade"), "another strategy")
	f.remember(f.agent, "crash", "pnl", "-3000")
	assert.Contains(t, warning("defiant"), "said to skip")
}

func TestEachStepHasTheCheckpointThatCoversIt(t *testing.T) {
	f := newFixture(t)
	check := f.brief(f.agent)
	root := do(f, f.Owner, trail.GetDailyRoot, "date", "2026-03-10", "rebuild", "true")
	f.remember(f.agent, "gold", "decision_id", check)
	steps := f.timeline("gold").Steps
	require.NotNil(t, steps[0].Checkpoint)
	assert.Equal(t, root.Checkpoint.Root, steps[0].Checkpoint.Root)
	assert.Nil(t, steps[1].Checkpoint)
}

func TestAnEditedEventOrTradeIsNotPassedAsSound(t *testing.T) {
	f := newFixture(t)
	check := f.brief(f.agent)
	f.remember(f.agent, "gold", "decision_id", check)
	edit := func(statement string) []desk.Step {
		_, err := pgtest.DB().Pool().ExecContext(t.Context(), statement+" AND team_id = $1", f.Owner.TeamID)
		require.NoError(t, err)
		timeline := f.timeline("gold")
		assert.False(t, timeline.Verified)
		return timeline.Steps
	}
	steps := edit(`UPDATE trades SET pnl = 500 WHERE id = 'gold'`)
	assert.Equal(t, []bool{true, false}, []bool{steps[0].Verified, steps[1].Verified})
	assert.Equal(t, "100", steps[1].Trade.PnL.String())

	steps = edit(`UPDATE events SET body = convert_to(replace(convert_from(body, 'UTF8'), '"reduced"', '"full"'), 'UTF8') WHERE type = 'check.answered'`)
	assert.False(t, steps[0].Verified)
	assert.Empty(t, steps[0].Advice)
}

func TestAnotherBooksIdIsNotFound(t *testing.T) {
	f := newFixture(t)
	do(f, f.Owner, team.CreateBook, "name", "fx")
	f.remember(f.Owner, "euro", "book", "fx")
	lesson := do(f, f.Owner, constitution.AddLesson, "strategy_name", "Breakout", "category", "timing", "description", "Wait.", "trade_id", "euro", "book", "fx")
	for _, id := range []string{"euro", lesson.LessonID, "nothing"} {
		_, err := desk.GetTimeline.Call(t.Context(), f.Runner, f.Owner, desk.TimelineInput{ID: id})
		assert.True(t, op.Is(err, op.NotFound), id)
	}
}
