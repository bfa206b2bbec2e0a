package gate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
)

func (d *desk) learn(strategy, severity, description string) string {
	members := fmt.Sprintf(`"strategy_name":%q,"category":"timing","severity":%q,"description":%q`, strategy, severity, description)
	return must(d, constitution.AddLesson, members).LessonID
}

func TestABriefShowsAndRecordsOnlyItsStrategysCriticalLessons(t *testing.T) {
	d := newDesk(t)
	before := must(d, gate.PreTradeBrief, inFull)
	id := d.learn("BREAKOUT", "critical", "Gaps jump the stop.")
	d.learn("Breakout", "high", "Spreads widen.")
	d.learn("Fade", "critical", "Trends last.")

	brief := must(d, gate.PreTradeBrief, inFull)
	require.Len(t, brief.CriticalLessons, 1)
	assert.Equal(t, "Gaps jump the stop.", brief.CriticalLessons[0].Description)
	assert.Equal(t, before.Verdict, brief.Verdict)
	chain := d.Chain()
	assert.Contains(t, string(chain[len(chain)-1].Body), `"lesson_ids":["`+id+`"]`)

	narrow, err := try(d, d.Agent(team.CreateTokenInput{Scopes: []op.Scope{op.ScopeGate, op.ScopeMemory}}), gate.PreTradeBrief, inFull)
	require.NoError(t, err)
	assert.Empty(t, narrow.CriticalLessons)
	assert.Contains(t, strings.Join(narrow.Reasons, " "), `lacks the scope "constitution"`)
}

func TestABriefSaysWhenItLeavesCriticalLessonsOut(t *testing.T) {
	d := newDesk(t)
	for i := range 12 {
		d.learn("Breakout", "critical", fmt.Sprint("Lesson ", i))
	}
	brief := must(d, gate.PreTradeBrief, inFull)
	assert.Len(t, brief.CriticalLessons, 10)
	assert.Contains(t, strings.Join(brief.Reasons, " "), "The newest 10 of 12 are here")
}
