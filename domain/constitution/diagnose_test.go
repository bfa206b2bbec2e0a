package constitution_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/constitution"
)

func (d desk) diagnose(report string) constitution.Diagnosed {
	d.t.Helper()
	return must(d, constitution.AddFromDiagnosis, constitution.DiagnosisInput{StrategyName: "Momentum", Report: report})
}

func TestADeepDrawdownIsOneCriticalLessonForEachReport(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	for _, line := range []string{"Max Drawdown: -62.5 %", "drawdown of 0.62", "最大回撤：62%"} {
		report := "Backtest\n" + line + "\n" + line
		first := d.diagnose(report)
		require.Len(t, first.Lessons, 1, line)
		learnt := first.Lessons[0]
		assert.Equal(t, []string{"critical", "drawdown", line}, []string{string(learnt.Severity), learnt.Category, learnt.Evidence})

		again := d.diagnose(report)
		assert.Equal(t, first.Lessons, again.Lessons)
		assert.Equal(t, []int{1, 0}, []int{first.New, again.New})
	}
	assert.Equal(t, 3, d.events("lesson.added"))
}

func TestEachKindOfFindingHasItsCategoryAndAHealthyReportAddsNothing(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	healthy := d.diagnose("Max drawdown: 8%\nZero rate: 5%\nTotal return: 31%")
	assert.Empty(t, healthy.Lessons)
	assert.Contains(t, healthy.Message, "no drawdown of 40% or more, zero rate of 50% or more")
	assert.Zero(t, d.events("lesson.added"))

	var got []string
	for _, learnt := range d.diagnose("Max drawdown: 45%\nZero rate: 85%\nTotal return: −12,5%").Lessons {
		got = append(got, learnt.Category+" "+string(learnt.Severity))
	}
	assert.Equal(t, []string{"drawdown high", "selection critical", "negative_return medium"}, got)
}
