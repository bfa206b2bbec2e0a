package constitution_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
)

func TestTheSameLessonIsStoredOnceWhateverItsCaseAndSpacing(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	first := d.add("Never double after a loss.", constitution.High)
	again := must(d, constitution.AddLesson, constitution.AddLessonInput{
		StrategyName: " MOMENTUM", Category: "Position sizing", Description: "never  double\nafter a loss. ", Severity: "HIGH",
	})
	assert.False(t, first.Duplicate)
	assert.True(t, again.Duplicate)
	assert.Equal(t, first.LessonView, again.LessonView)
	assert.Equal(t, 1, d.events("lesson.added"))

	other := lesson("Never double after a loss.", constitution.High)
	other.Evidence = "It happened again in March."
	assert.False(t, must(d, constitution.AddLesson, other).Duplicate)
}

func TestTheSameLessonAndBanSentAtOnceFromSeveralBooksAreStoredOnce(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	// Each book has a lock of its own, so only the team's can put these in turn.
	answers := make([]constitution.AddedLesson, 8)
	for i := range answers {
		must(d, team.CreateBook, team.CreateBookInput{Name: fmt.Sprint("book-", i)})
	}
	var senders sync.WaitGroup
	for i := range answers {
		senders.Go(func() {
			in := lesson("Weights ignore the stop.", constitution.High)
			in.NewBan, in.Book = "SetHoldings", fmt.Sprint("book-", i)
			var err error
			answers[i], err = try(d, constitution.AddLesson, in)
			assert.NoError(t, err)
		})
	}
	senders.Wait()
	for _, answer := range answers {
		assert.Equal(t, []string{answers[0].LessonID, answers[0].BanID}, []string{answer.LessonID, answer.BanID})
	}
	assert.Equal(t, []int{1, 1}, []int{d.events("lesson.added"), d.events("ban.added")})
}

func TestSendingALessonAgainCannotLowerItsSeverityButCanAddAGraverOne(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	high := d.add("Gaps jump the stop.", constitution.High)
	low := d.add("Gaps jump the stop.", constitution.Low)
	assert.Equal(t, high.LessonView, low.LessonView)
	assert.Equal(t, []string{"The team has this lesson as high, and severity is never lowered."}, low.Notes)

	assert.False(t, d.add("Gaps jump the stop.", constitution.Critical).Duplicate)
	assert.Equal(t, high.LessonView, must(d, constitution.GetLesson, constitution.LessonRef{LessonID: high.LessonID}))
}

func TestASupersededLessonStaysVisibleAndKeepsItsBanButLeavesTheBriefing(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	old := d.ban("SetHoldings", "Mondays always lose.")
	replacement := must(d, constitution.Supersede, supersession(old.LessonID, "Thin opens lose."))
	assert.Equal(t, constitution.High, replacement.Severity)
	assert.Equal(t, []string{"The old lesson's ban on SetHoldings stays until an admin lifts it."}, replacement.Notes)

	listed := must(d, constitution.ListLessons, constitution.ListLessonsInput{}).Lessons
	require.Len(t, listed, 2)
	assert.Equal(t, constitution.Superseded, listed[1].Status)
	assert.Equal(t, []string{replacement.LessonID, "The data had a gap."}, []string{listed[1].Superseded.ReplacementID, listed[1].Superseded.Reason})
	assert.NotContains(t, d.briefing(), "Mondays")
	assert.Contains(t, d.briefing(), "- SetHoldings\n")
	assert.True(t, d.scan("SetHoldings(1)").Violations[0].Lesson.Superseded)

	assert.Equal(t, constitution.Superseded, d.add("Mondays always lose.", constitution.High).Status, "a retry does not bring it back")
	_, err := try(d, constitution.Supersede, supersession(old.LessonID, "Another try."))
	assert.True(t, op.Is(err, op.Conflict), err)
	_, err = try(d, constitution.Supersede, supersession(replacement.LessonID, "Thin opens lose."))
	assert.ErrorContains(t, err, "is as it was")
	_, err = try(d, constitution.Supersede, supersession(replacement.LessonID, "Mondays always lose."))
	assert.ErrorContains(t, err, "was superseded itself")
}

func TestAPersonCanReplaceALessonWhoseSeverityWasTheError(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	old := d.add("Spreads widen at the open.", constitution.Critical)
	assert.Equal(t, []string{"Spreads widen at the open."}, d.critical(" momentum"))
	assert.Empty(t, d.critical("Momentum v2"))
	assert.Empty(t, d.critical(""))

	in := supersession(old.LessonID, old.Description)
	in.Severity = constitution.Low
	assert.Equal(t, constitution.Low, must(d, constitution.Supersede, in).Severity)
	assert.Equal(t, constitution.Critical, must(d, constitution.GetLesson, in.LessonRef).Severity)
	assert.Empty(t, d.critical("Momentum"))
}

func TestAnAgentCanNeitherSupersedeNorLift(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	added, agent := d.ban("SetHoldings", "Weights ignore the stop."), d.Agent(team.CreateTokenInput{})
	_, err := constitution.Supersede.Call(t.Context(), d.Runner, agent, supersession(added.LessonID, "They do not."))
	assert.True(t, op.Is(err, op.Forbidden), err)
	_, err = constitution.LiftBan.Call(t.Context(), d.Runner, agent, constitution.LiftBanInput{BanID: added.BanID, Reason: "I need it."})
	assert.True(t, op.Is(err, op.Forbidden), err)
}

func TestLessonsAreFoundByEachFilterAndPaged(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.add("A: 100% of equity", constitution.Critical)
	must(d, constitution.AddLesson, constitution.AddLessonInput{StrategyName: "Fade", Category: "ML failure", Description: "B: labels leaked", Evidence: "AUC 0.99 过拟合"})
	old := d.add("C: 1000 trades", constitution.Low)
	must(d, constitution.Supersede, supersession(old.LessonID, "D: 10 trades"))

	for want, in := range map[string]constitution.ListLessonsInput{
		"A":  {Severity: constitution.Critical},
		"B":  {Category: "ml-failure", StrategyName: "FADE", Query: "auc LEAKED 拟合"},
		"C":  {Status: constitution.Superseded},
		"DA": {Status: constitution.Standing, Query: "10"},
		"":   {Query: "100%0"},
	} {
		var got string
		for _, description := range d.descriptions(in) {
			got += description[:1]
		}
		assert.Equal(t, want, got, "%+v", in)
	}
	first := must(d, constitution.ListLessons, constitution.ListLessonsInput{Paging: op.Paging{Limit: 3}})
	assert.Equal(t, 4, first.Total)
	assert.Equal(t, []string{"A: 100% of equity"}, d.descriptions(constitution.ListLessonsInput{Paging: op.Paging{Cursor: first.NextCursor}}))
}

func TestEachTradeLeadsToWhatItTaught(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	must(d, team.CreateBook, team.CreateBookInput{Name: "fx"})
	from := func(tradeID, book string) (constitution.AddedLesson, error) {
		in := lesson("I chased.", constitution.Medium)
		in.TradeID, in.Book = tradeID, book
		return try(d, constitution.AddLesson, in)
	}
	d.remember("t1", "main")
	_, err := from("t1", "fx")
	assert.True(t, op.Is(err, op.NotFound), err)

	d.remember("t1", "fx")
	var added constitution.AddedLesson
	for _, book := range []string{"main", "fx", "fx"} {
		added, err = from("t1", book)
		require.NoError(t, err)
	}
	assert.Equal(t, 2, d.events("lesson.added"))
	assert.Equal(t, []string{"trade", "t1", "fx"}, []string{string(added.Source), added.SourceID, added.Book})

	must(d, constitution.Supersede, supersession(added.LessonID, "I was late."))
	assert.Equal(t, []string{"I chased."}, d.descriptions(constitution.ListLessonsInput{TradeID: "t1"}))
	assert.Equal(t, []string{"I chased."}, d.descriptions(constitution.ListLessonsInput{TradeID: "t1 "}))
	_, err = from(" t1", "main")
	require.NoError(t, err, "remember_trade trims an id too")
	assert.Equal(t, []string{"I was late.", "I chased."}, d.descriptions(constitution.ListLessonsInput{TradeID: "t1", InBook: op.InBook{Book: "fx"}}))
}
