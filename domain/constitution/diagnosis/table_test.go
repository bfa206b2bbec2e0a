package diagnosis_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/constitution/diagnosis"
	"github.com/ballast-desk/ballast/testenv"
)

var badLayouts = []string{
	"| Metric | Value |\n|---|--:|\n| Total return | -12% |\n| **Max drawdown** | 62% |",
	"| Total return | -12% |\n| Max drawdown | 62% |",
	"Return\t-0.12\r\nDrawdown\t0.62\r\n",
	"Return;-0,12\rDrawdown;0,62",
	"metric,value\nreturn,-0.12\nmax_drawdown,0.62",
	`"Return","-12,0%"` + "\n" + `"Drawdown","62,0%"`,
	"| Win rate | Return | Max DD |\n|:-:|:-:|:-:|\n| 70% | -12% | 62% |",
	"name,trades,total_return,max_drawdown\nv3,120,-0.12,0.62",
	"name,total_return,max_drawdown,note\n\"v3, tuned\",\"-0,12\",\"0,62\",",
	"Return (%)\tDrawdown (%)\n(12)\t62",
	"   total_return  max_drawdown\n0         -0.12          0.62",
	"| | Return | Drawdown |\n|-|-|-|\n| Buy & hold | -40% | 80% |\n| v3 | -12% | 62% |",
	"| Year | Return | Drawdown |\n| 2022 | -30% | 62% |\n| 2023 | 26% | 9% |\n| Total | -12% | 62% |",
	"| Metric | SPY | v3 |\n| Return | -20% | -12% |\n| Drawdown | 70% | 62% |",
	"| Metric | Limit | Actual |\n| Return | -30% | -12% |\n| Drawdown | 70% | 62% |",
	"| Metric | Value | Note |\n| Return | -12% | a poor return |\n| Drawdown | 62% | above the limit |",
	"| Metric | Value |\n| Benchmark | SPY |\n| Return | -12% |\n| Drawdown | 62% |",
	"| Benchmark | SPY |\n| Return | -12% |\n| Drawdown | 62% |",
	"                   Benchmark    Strategy\n-----------------  ---------  ----------\nCumulative Return  -40%       -12%\n\nMax Drawdown       -80%       -62%",
	"value,metric\n-12%,Return\n62%,Drawdown",
	"| # | Metric | Value |\n| 1 | Return | -12% |\n| 2 | Drawdown | 🔴 62% |",
	"| Return metrics | Value |\n| Return | -12% |\n| Drawdown | 62% |",
	"| 指标 | 策略 | 基准 |\n| 总收益率 | -12% | -40% |\n| 最大回撤 | 62% | 80% |",
	"總報酬率｜最大回撤\n－１２％｜６２％",
	"Return: -12% | Sharpe: 0.1 | Drawdown: 62%",
	`{"benchmark_return": -0.4, "total_return": -0.12, "max_drawdown": 0.62}`,
	`{"limits": {"maxDrawdown": 0.9}, "stats": {"totalReturn": "-12%", "maxDrawdown": "62%"}}`,
	"{\n  \"benchmark\": {\n    \"return\": -0.4\n  },\n  \"return\": -0.12,\n  \"drawdown\": 0.62\n}",
	"{'return': np.float64(-0.12), 'max_drawdown': np.float64(-0.62)}",
}

func TestEveryLayoutIsRead(t *testing.T) {
	assertAll(t, "drawdown 0.62, negative_return -0.12", badLayouts...)
}

func TestAHealthyTableAddsNothing(t *testing.T) {
	assertAll(t, "",
		"| Drawdown | Win rate |\n| 12% | 62% |",
		"Win rate,Drawdown\n0.62,0.12",
		"| Year | Return |\n| 2022 | -5% |\n| 2023 | 30% |",
		"| Metric | 2022 | 2023 |\n| Return | -5% | 30% |",
		"| Metric | Benchmark | Strategy |\n| Return | -20% | 8% |\n| Drawdown | 62% | 12% |",
		"| Metric | Before | After |\n| Return | -20% | 8% |\n| Drawdown | 62% | 12% |",
		"| Metric | All | Long | Short |\n| Net profit | 8% | 12% | -4% |",
		"| Metric | Limit |\n| Drawdown | 50% |",
		"| Drawdown limit | Drawdown ($) | Benchmark return |\n| 50% | 0.62 | -20% |",
		"| Exit reason | Tot Profit % |\n| roi | 9 |\n| stop_loss | -4 |\n| TOTAL | 5 |",
		`{"return": 0.2, "trades": [{"return": -0.3}, {"return": 0.5}]}`,
	)
}

// The summaries in testdata have each tool's layout and invented figures.
func summary(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", name+".txt"))
	require.NoError(t, err)
	return string(content)
}

func TestToolsSummariesAreRead(t *testing.T) {
	assertAll(t, "drawdown 0.573, negative_return -0.3178", summary(t, "quantconnect"), summary(t, "backtesting_py"))
	assertAll(t, "drawdown 0.573, negative_return 0", summary(t, "metatrader"))
	assertAll(t, "", summary(t, "freqtrade"))
	losing := strings.NewReplacer("12.19%", "57.30%", " 15.00", "-31.78", " 150", "-318").Replace(summary(t, "freqtrade"))
	assertAll(t, "drawdown 0.573, negative_return -0.3178", losing)
}

func TestARealFreqtradeResultIsRead(t *testing.T) {
	content := testenv.CorpusFile(t, "freqtrade_spot.json")
	// The file's profit_total is -0.00358, which it rounds to a percent as well.
	findings := diagnosis.Read(string(content))
	require.Len(t, findings, 1)
	assert.InDelta(t, -0.00358, findings[0].Value, 0.00005)
}

func TestAFindingQuotesItsEvidence(t *testing.T) {
	for report, want := range map[string]string{
		"Run 7\r\n\r\n  最大回撤：６２％ \r\n":                                            "最大回撤：６２％",
		"| Run | Drawdown |\n|---|---|\n| v3 | 62% |":                             "| Run | Drawdown |\n| v3 | 62% |",
		"{" + strings.Repeat(`"fee": 1, `, 100) + `"drawdown": 0.62, "bars": 9}`:  `"drawdown": 0.62,`,
		strings.Repeat("It traded often. ", 50) + "Max. drawdown was 62%. Enough": "Max. drawdown was 62%.",
	} {
		findings := diagnosis.Read(report)
		require.Len(t, findings, 1, report)
		assert.Equal(t, want, findings[0].Quote)
	}
}

func FuzzRead(f *testing.F) {
	for _, report := range badLayouts {
		f.Add(report)
	}
	f.Add("Drawdown went from 9% to (62)% [x]; 18 of 25 options expired worthless. The strategy lost $1,200.50 (12%).")
	f.Fuzz(func(t *testing.T, report string) {
		seen := map[diagnosis.Kind]bool{}
		for _, finding := range diagnosis.Read(report) {
			require.False(t, seen[finding.Kind])
			seen[finding.Kind] = true
			require.Equal(t, finding.Kind == diagnosis.NegativeReturn, finding.Value <= 0)
			require.NotEmpty(t, finding.Quote)
			require.True(t, utf8.ValidString(finding.Quote))
			require.NotContains(t, finding.Quote, "\x00")
		}
	})
}
