package diagnosis_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/domain/constitution/diagnosis"
)

func TestADrawdownIsReadHoweverItIsWritten(t *testing.T) {
	assertAll(t, "drawdown 0.625",
		"Max Drawdown: 62.5%", "MAX DRAWDOWN = -62,5 %", "max. drawdown −62.5\u00a0%", "MDD –62.5%", "Max DD: (62.5%)",
		"Drawdown: (62.5)%", "Max drawdown (62.5%)", "Drawdown - 62.5%", "- **Max drawdown:** `62.5%`", "1. Draw-down: 62.5 percent",
		"drawdown of 0,625", "drawdown: .625", "maxDrawdown=6.25e-1", "max_drawdown_pct: 62.5", "Max Drawdown (%): 62.5",
		"Max. Drawdown [%]      -62.5", "Ｍａｘ　Ｄｒａｗｄｏｗｎ：－６２．５％", "\x1b[31mDrawdown\x1b[0m 62.5%", "Max Drawdown,0.625",
		"The maximum drawdown reached about 62.5% in March.", "It suffered a 62.5% peak-to-trough drawdown in 2022.",
		"Max drawdown during the 2022 bear market was 62.5%.", "The drawdown of the momentum book was over 62.5%.",
		"Drawdown widened from 20% to 62.5%.", "Max drawdown: $6,250.00 (62.5%)", "Drawdown: 6 250,00 EUR (62,5 %)",
		"Max drawdown (2020-2023): 62.5%", "Max drawdown (limit 50%): 62.5%", "Max drawdown: 62.5% (limit 50%)",
		"Drawdown limit 50%, actual drawdown 62.5%", "A drawdown of 62.5% exceeded the limit.", "Drawdown 62.5% vs benchmark 70%",
		"Early stop: drawdown 62.5%", "With no stop loss the drawdown hit 62.5%.", "Benchmark: SPY, max drawdown: 62.5%",
		"SPY momentum: drawdown 62.5%", "Win rate 70% drawdown 62.5% Sharpe 0.1", "Worst drawdown: 62.5% over 400 days",
		"The benchmark had a 70% drawdown, and our drawdown was 62.5%.", "2026-03-02 10:00:00 STATISTICS:: Drawdown 62.500%",
		"Max drawdown:\n62.5%\nNotes", "Drawdown\n62.5%\nWin Rate\n80%", "Max drawdown ........ 62.5%", "Max drawdown => 62.5%",
		"Over the whole of the test period the strategy saw a maximum drawdown of\n62.5% before it recovered.",
		"最大回撤率达到62.5%。", "最大回撤高达 62.5％", "策略最大回撤為62.5%，基準最大回撤為70%", "最大回撤（%）：62.5", "出现了62.5%的回撤",
		"Drawdown 62.5% (not acceptable)", "a drawdown of 62.5% over the limit", "v3_hard_stop: drawdown 62.5%",
		"Under stress the drawdown reached 62.5%", "Drawdown on BTC: 62.5%", "无止损导致最大回撤62.5%",
		"The drawdown was a brutal 62.5%", "Max drawdown observed: ❌ 62.5%", "<td>Max drawdown</td><td><b>62.5%</b></td>",
		"最大回撤 (Max Drawdown): 62.5%", "最大回撤百分之62.5",
		"The backtest drew down 62.5% before it recovered.", "Peak-to-trough decline of 62.5%", "Max drawdown: 62.5 (%)",
	)
}

func TestAZeroRateIsReadHoweverItIsWritten(t *testing.T) {
	assertAll(t, "zero_rate 0.72",
		"Zero rate: 72%", "zero_rate=0.72", "Zero-rate 0,72", "zeroRate: 72 %", "Zero rate: 18/25", "Expired worthless: 72%",
		"72% of the options expired worthless.", "72% of positions went to zero", "18 of 25 positions ended worthless",
		"18 out of 25 trades expired worthless", "Worthless: 18 (72%)", "72% of all trades expired worthless",
		"Zero rate: 72", "Zero/expiry rate: 72%", "Worthless positions: 18/25", "72% of the calls we bought expired worthless",
		"归零率：72%", "歸零率 72％", "72%的期权到期归零", "归零比例为0.72",
	)
}

func TestANegativeReturnIsReadHoweverItIsWritten(t *testing.T) {
	assertAll(t, "negative_return -0.125",
		"Total return: -12.5%", "ROI −12,5 %", "Return: –12.5%", "Return: ‑12.5%", "Return: —12.5%", "Return: ﹣12.5%", "Return: - 12.5%",
		"Return: (12.5%)", "Return: (12.5)%", "Return: (0.125)", "total_return=-0.125", "Return [%]   -12.5", "CAGR: -12.5%", "- Return: -12.5%",
		"Net Profit -12.5%", "Net profit: -$1,250.00 (12.5%)", "P&L: -12.5%", "PnL: -12.5%", "Net profit: -1250\nReturn: -12.5%",
		"The strategy returned -12.5% while the benchmark returned -30%.", "a negative return of 12.5%", "It ended with a -12.5% return.",
		"The strategy lost 12.5%.", "a net loss of 12.5%", "Return was minus 12.5 percent", "Return over 5 years was -12.5%",
		"Annual return: -30%\nTotal return: -12.5%", "In-sample return: 40%\nOut-of-sample return: -12.5%", "Average annual return: -12.5%",
		"Return: -12.5% (benchmark: 8%)", "Sharpe -0.3, return -12.5%, 250 trades", "2023 return: -12.5%", "Total return was -12.5% over the period.",
		"Profit: -12.5%", "Return: 0.125-", "v3 return: -12.5%", "The strategy was down 12.5% over the period.",
		"总收益率：-12.5%", "收益率－12.5％", "總報酬率：−12.5%", "年化收益率为负12.5%", "累计收益 -12.5%", "策略亏损12.5%", "淨虧損12.5%",
	)
	assertAll(t, "negative_return 0", "Total Net Profit: -1 234.56", "Net profit: ($500)", "net profit: $-0.50", "Return: -35")
}

func TestADecimalIsNoFractionWhereTheWinRateIsABarePercent(t *testing.T) {
	assertAll(t, "", "Max drawdown: 0.8\nWin rate: 55.0", `{"max_drawdown": 0.8, "win_rate": 55}`, "最大回撤：0.8，胜率：55")
	assertAll(t, "negative_return 0", "Total return: -0.5\nMax drawdown: -3.2\nWin rate: 55.0")
	assertAll(t, "drawdown 0.8", "Max drawdown: 0.8\nWin rate: 0.55", "Max drawdown: 0.8\nWin rate: 55%", "Max drawdown: 80%\nWin rate: 55")
}

func TestWhatOnlyLooksBadAddsNothing(t *testing.T) {
	groups := map[string][]string{
		"healthy figures": {
			"", "Max drawdown: 12%\nZero rate: 5%\nTotal return: +62%", "Max. Drawdown [%]  -0.62", "Drawdown: 0.62%", "最大回撤：8%，收益率：62%",
			"Drawdown fell from 62% to 18%.", "最大回撤从62%降至18%", "Non-zero rate: 95%",
		},
		"durations and counts": {
			"Max drawdown duration: 62 days", "Drawdown: 62 days", "Max drawdown (days): 0.9", "Longest drawdown 0.8 years", "Drawdown 1",
			"Time in drawdown: 62%", "Drawdown recovery: 95%", "It was in drawdown 62% of the time.", "最大回撤持续62天", "Drawdown #1: 12%",
		},
		"money": {
			"Max drawdown: $62", "Max drawdown: 6,200", "Drawdown: 62.5", "Drawdown 0.62 BTC", "Drawdown: 0.62 SOL", "Drawdown ($): 0.62",
			"Balance Drawdown Absolute: 0.62", "Equity Drawdown Maximal: 0.80 (0.01%)", "max_drawdown_abs: 0.62", "最大回撤：0.62万元", "Drawdown: 0.8R",
			"Max drawdown: 0.75 (USD)", "Max drawdown (R): 0.8", "Max drawdown: 0.8 (R)", "max_drawdown_r: 0.8", "Max drawdown: 0.62 (%)",
		},
		"limits and targets": {
			"max drawdown limit 50%", "Max allowed drawdown: 50%", "Target drawdown: 50%", "Max drawdown: 50% (limit)", "a 50% drawdown limit",
			"Halt if the portfolio drawdown hits 50%.", "Keep drawdown under 50%", "Drawdown < 50%", "drawdown > 50%", "Drawdown never exceeded 50%.",
			"Limits: drawdown 50%, zero rate 60%", "Probability of a 50% drawdown: 1%", "最大回撤限制：50%", "最大回撤控制在50%以内", "目標最大回撤50%",
			"止损线：最大回撤50%", "止損線：最大回撤50%",
			"## Risk limits\n\nMax drawdown: 50%\n\n## Results\nMax drawdown: 9%", "limits:\n  max_drawdown: 0.5\nmax_drawdown: 0.1",
			"A 50% drawdown would end the test.", "We never saw a drawdown of 50%.", "There was no 50% drawdown.",
		},
		"benchmarks": {
			"Benchmark return: -20%", "Buy & Hold Return [%]  -20.5", "Buy-and-hold drawdown: 70%", "Return (benchmark): -20%", "SPY return: -18%",
			"Return: -20% (buy and hold)", "The benchmark returned -20% with a 60% drawdown.", "The market lost 20%.", "Excess return: -3%",
			"Benchmark: return -12%, drawdown 55%", "Benchmark:\n- Return: -20%\n- Drawdown: 60%", "基准收益率：-20%", "滬深300收益率：-20%", "超额收益：-3%",
			"Max drawdown was 12%, against a 55% drawdown for the S&P 500.", "Return of the index: -20%", "Return vs benchmark: -3%",
		},
		"dates, ranges and dashes": {
			"Drawdown start: 2022-08-02", "Return 2020-2023: 45%", "Return: 2024-01-05", "Returns of 10-15%", "Return: 10% - 15%", "Drawdown 40-60%",
			"Drawdown: 40% to 60%", "- 12% return", "Total return - 12%", "Total return — 12%", "The return—12%—was good.", "Returns:\n- 12% in 2023",
			"收益率——12%", "Return: +/-5%", "Return -> 12%", "Return: --",
		},
		"parts of a run": {
			"Worst month return: -8%", "Avg. daily return: -0.01%", "Total return: 35%\nReturn in 2022: -12%", "2021 return: 40%\n2022 return: -5%",
			"Total profit Short %: -4%", "One trade lost 30%.", "The strategy lost 45% of its trades.", "Return: 9%\nMarch return: -3%", "月收益率：-3%",
			"Return: 9%\nThe strategy lost 4% in one week.", "A solid return (12%) overall.", "Return: 20%\nMay return: -3%", "收益率：20%\n2022年收益率：-3%",
		},
		"other statistics": {
			"Return/Drawdown: 0.85", "Return over max drawdown: 0.85", "Return to drawdown ratio 0.85", "收益回撤比：0.85", "Return skew: -0.4",
			"Drawdown was small and the win rate was 62%.", "Win rate: 62% Drawdown: n/a", "Drawdown improved by 62%.", "Drawdown reduction: 62%",
			"Stop loss: -5%", "Profit factor 0.8", "62%\nWin rate\n12%\nDrawdown\n80%\nPSR", "Drawdown is 60% lower than before.",
			"Returns were negative 40% of the time", "Commission: -2% Return n/a", "Hedge return: -2%\nReturn: 14%",
			"Worthless: 72", "Drawdown is 60% of the benchmark's.", "a 60% drawdown reduction", "Strategy turnover was down 35%.",
			"The benchmark drew down 62%.", "Return: 9%\nThe strategy was down 4% in March.",
		},
	}
	for name, reports := range groups {
		t.Run(name, func(t *testing.T) { assertAll(t, "", reports...) })
	}
}

func TestNoMixOfWordsMakesAFindingOfHealthyFigures(t *testing.T) {
	words := strings.Split("drawdown,return,zero rate,回撤,max,total,of,the,a,was,from,to,in,limit,spy,other,days,%,$,/,:,(,),{,},|,\t,\n,.,12%,0.3%,7", ",")
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var report strings.Builder
		for range 1 + random.IntN(12) {
			report.WriteString(words[random.IntN(len(words))] + " ")
		}
		for _, finding := range diagnosis.Read(report.String()) {
			// Brackets can be a minus sign, and "7 of 7" is a share.
			explained := finding.Kind == diagnosis.NegativeReturn && strings.Contains(finding.Quote, "(") ||
				finding.Kind == diagnosis.ZeroRate && strings.Count(finding.Quote, "7") > 1
			assert.True(t, explained, "%s in %q", finding.Description(), report.String())
		}
	}
}
