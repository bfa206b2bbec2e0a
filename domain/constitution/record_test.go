package constitution_test

import (
	"strings"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/op"
)

func attempt(status constitution.Outcome, drawdown string) constitution.IterationInput {
	in := constitution.IterationInput{Name: "Momentum v2", Blueprint: "trend", Dimension: "position sizing", Hypothesis: "Doubling recovers losses.", Status: status}
	if drawdown != "" {
		in.Drawdown = new(op.Dec(decimal.RequireFromString(drawdown)))
	}
	return in
}

func TestAFailureAddsALessonAndASuccessVerifiesItsBlueprint(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	for _, c := range []struct {
		in   constitution.IterationInput
		want []string
	}{
		{attempt(constitution.Failed, "0.55"), []string{"critical", "drawdown", "Blueprint trend, varying position sizing. Drawdown 55%."}},
		{attempt(constitution.EarlyStop, "0.125"), []string{"high", "position_sizing", "Blueprint trend, varying position sizing. Drawdown 12.5%."}},
		{attempt(constitution.Failed, ""), []string{"high", "position_sizing", "Blueprint trend, varying position sizing."}},
	} {
		recorded := must(d, constitution.RecordIteration, c.in)
		require.Len(t, recorded.Lessons, 1)
		learnt := recorded.Lessons[0]
		assert.Equal(t, c.want, []string{string(learnt.Severity), learnt.Category, learnt.Evidence})
		assert.Equal(t, learnt.LessonID, recorded.LessonID)
		assert.False(t, recorded.BlueprintVerified)
	}
	assert.Contains(t, d.briefing(), "## Verified blueprints\nNone yet.")

	success := must(d, constitution.RecordIteration, attempt(constitution.Success, "0"))
	assert.True(t, success.BlueprintVerified)
	assert.Empty(t, success.Lessons)
	assert.Contains(t, d.briefing(), "- trend | Succeeded in 1 of 4 attempts\n")
	listed := must(d, constitution.ListIterations, constitution.ListIterationsInput{Status: constitution.Failed, Blueprint: "TREND"}).Iterations
	require.Len(t, listed, 2)
	assert.Equal(t, "0.55", listed[1].Drawdown.String())
}

func TestARepeatedFailureIsKeptAndWarnedOfButTeachesNothingNew(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	assert.Empty(t, must(d, constitution.RecordIteration, attempt(constitution.Success, "")).Warnings)
	first := must(d, constitution.RecordIteration, attempt(constitution.Failed, "0.2"))
	assert.Empty(t, first.Warnings)
	second := must(d, constitution.RecordIteration, attempt(constitution.Failed, "0.2"))
	assert.Equal(t, first.LessonID, second.LessonID)

	renamed := attempt(constitution.Success, "")
	renamed.Name, renamed.Blueprint, renamed.Hypothesis = "Other", "other", "doubling  recovers LOSSES"
	third := must(d, constitution.RecordIteration, renamed)
	assert.Equal(t, []string{"The same hypothesis failed before, in 2 attempts; the latest was Momentum v2 (" + second.IterationID + ")."}, third.Warnings)
	assert.Len(t, third.EarlierFailures, 2)
	assert.Equal(t, []int{4, 1}, []int{d.events("iteration.recorded"), d.events("lesson.added")})
}

func TestAnIterationSaysWhatScansFoundInItsCode(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.ban("Liquidate", "Why.")
	outdated := d.scan("x = 1").CodeSHA256
	d.ban("SetHoldings", "Why.")
	// As Python this is a comment, but a later scan in another language does not clear it.
	const macro = "#define GO SetHoldings(1)"
	violating := must(d, constitution.ScanCode, constitution.ScanInput{Code: macro, Language: "MQL5"}).CodeSHA256
	require.True(t, d.scan(macro).Clean)

	for _, c := range []struct{ hash, check, warning string }{
		{"", "not_given", ""},
		{strings.ToUpper(d.scan("x = 2").CodeSHA256), "clean", ""},
		{newDesk(t).scan("x = 3").CodeSHA256, "not_scanned", "never scanned"},
		{violating, "violations", "had 1 violation"},
		{d.scan(`x = "`).CodeSHA256, "unreadable", "could not be read"},
		{outdated, "outdated", "bans have changed"},
	} {
		in := attempt(constitution.Success, "")
		in.CodeSHA256 = c.hash
		recorded := must(d, constitution.RecordIteration, in)
		assert.EqualValues(t, c.check, recorded.CodeCheck)
		assert.Equal(t, c.warning == "", len(recorded.Warnings) == 0, c.check)
		assert.Contains(t, strings.Join(recorded.Warnings, ""), c.warning)
	}
}

func TestADrawdownInPercentOrAMalformedHashIsRefused(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	for _, drawdown := range []string{"55", "-0.55"} {
		_, err := try(d, constitution.RecordIteration, attempt(constitution.Failed, drawdown))
		assert.ErrorContains(t, err, "drawdown must be from 0 to 1")
	}
	in := attempt(constitution.Failed, "")
	in.CodeSHA256 = "abc"
	_, err := try(d, constitution.RecordIteration, in)
	assert.ErrorContains(t, err, "64 hexadecimal digits")
	assert.Zero(t, d.events("lesson.added"))
}

func TestASuccessWithADeepDrawdownIsWarnedOf(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	assert.Empty(t, must(d, constitution.RecordIteration, attempt(constitution.Success, "0.39")).Warnings)
	deep := must(d, constitution.RecordIteration, attempt(constitution.Success, "0.9"))
	require.Len(t, deep.Warnings, 1)
	assert.Contains(t, deep.Warnings[0], "drawdown of 90%")
}
