package diagnosis_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/constitution/diagnosis"
)

// found sums up a report's findings, as in "drawdown 0.62, negative_return -0.1".
func found(report string) string {
	var parts []string
	for _, f := range diagnosis.Read(report) {
		parts = append(parts, fmt.Sprintf("%s %.6g", f.Kind, f.Value))
	}
	return strings.Join(parts, ", ")
}

func assertAll(t *testing.T, want string, reports ...string) {
	t.Helper()
	for _, report := range reports {
		assert.Equal(t, want, found(report), "%s", report)
	}
}

func TestADeepDrawdownIsOneCriticalFinding(t *testing.T) {
	lines := []string{"Max Drawdown: -62.5 %", "drawdown of 0.62", "最大回撤：62%"}
	for i, value := range []float64{0.625, 0.62, 0.62} {
		want := diagnosis.Finding{Kind: diagnosis.Drawdown, Value: value, Severity: diagnosis.Critical, Quote: lines[i]}
		assert.Equal(t, []diagnosis.Finding{want}, diagnosis.Read(lines[i]))
	}
	assertAll(t, "drawdown 0.625", strings.Join(lines, "\n"))
}

func TestSeverityFollowsTheThresholds(t *testing.T) {
	for report, want := range map[string]diagnosis.Severity{
		"drawdown 39.9%": "", "drawdown 40%": "high", "drawdown 49.9%": "high", "drawdown 50%": "critical",
		"zero rate 49.9%": "", "zero rate 50%": "high", "zero rate 79.9%": "high", "zero rate 80%": "critical",
		"return 0%": "", "return -0.00%": "", "return -0.1%": "medium", "return -19.9%": "medium", "return -20%": "high",
		"return -49.9%": "high", "return -50%": "critical", "net profit -$90,000": "medium",
	} {
		var got diagnosis.Severity
		for _, f := range diagnosis.Read(report) {
			got += f.Severity
		}
		assert.Equal(t, want, got, report)
	}
}

func TestAFindingDescribesItself(t *testing.T) {
	for report, want := range map[string]string{
		"drawdown 0.57":      "Drawdown of 57%",
		"zero rate 72,5%":    "72.5% of positions ended worthless",
		"ROI -0.07":          "Negative return of -7%",
		"Net profit: -1,250": "Negative return",
	} {
		findings := diagnosis.Read(report)
		require.Len(t, findings, 1, report)
		assert.Equal(t, want, findings[0].Description())
	}
}
