package diagnosis

import "strings"

// role is the set of parts that a token can play. An unknown word has none.
type role uint64

const (
	// Labels.
	drawdownLabel role = 1 << iota
	zeroLabel
	returnLabel
	profitLabel // a return whose bare number is money
	lossLabel   // a return written without its sign

	// Whose figure it is.
	own
	benchmark
	ticker // a benchmark, unless it only says what was traded

	// Why it may not be a result at all.
	limit       // or a target
	supposition // anywhere before the label
	denial      // right before the label
	recast      // right after the figure: "60% lower"

	// What it covers.
	total
	annual
	period   // a named year, quarter or month
	fragment // a day, a trade or a side
	average
	qualified // by an unknown word: "hedge return"

	// Its unit.
	rate // a label whose figure cannot be a count
	percentUnit
	moneyUnit
	otherUnit

	// The words between a label and its figure.
	filler
	link        // leads to the figure
	preposition // opens a phrase whose words need not be known
	narrative   // a verb, whose subject owns the rest of the sentence
	negative
	from
	to
	position // what a zero rate counts
	metric   // another statistic, or a comparison with one

	// Punctuation and numbers.
	colon
	separator // a comma or a cell's border
	clauseEnd
	sentenceStop
	opening
	closing
	openBrace
	closeBrace
	date
	number

	anyLabel = drawdownLabel | zeroLabel | returnLabel | profitLabel | lossLabel
	rule     = limit | supposition
	boundary = separator | clauseEnd | sentenceStop | openBrace | closeBrace
	// modifier is what may stand beside a label without making it another one.
	modifier = filler | own | total | annual | period | date | percentUnit | moneyUnit
)

// phrases lists the vocabulary by role. Chinese is in simplified characters, to
// which traditional ones are folded.
var phrases = []struct {
	roles role
	list  string
}{
	{drawdownLabel, `drawdown, drawdowns, draw down, dd, mdd, maxdd, maxdrawdown, account underwater, drew down,
		peak to trough decline, peak to trough loss, 回撤, 回撤率,
		回落, 回档, 净值亏损, 结余亏损`},
	{zeroLabel, `zeroed, worthless, went to zero, ended at zero, ending at zero, expired at zero, 归零`},
	{zeroLabel | rate, `zero rate, zero ratio, zerorate, zero value rate, worthless rate, expiry rate, zero/expiry rate,
		归零率, 清零率, 零值率`},
	{returnLabel, `return, returns, roi, rate of return, 收益率, 回报率, 报酬率, 盈利率, 回报, 报酬`},
	{returnLabel | total, `profit total`},
	{returnLabel | annual, `cagr, 年化收益, 年化`},
	{returnLabel | narrative, `returned`},
	{profitLabel, `profit, pnl, pn l, p&l, p/l, 收益, 盈亏, 损益`},
	{profitLabel | total, `net profit, total profit, tot profit, absolute profit, 净利润, 净盈利, 净利, 总利润`},
	{lossLabel | total, `net loss, overall loss, 净亏损, 累计亏损, 整体亏损`},
	{lossLabel | narrative, `lost, 亏损`},
	{lossLabel | own, `strategy was down, strategy is down, strategy ended down, portfolio was down, portfolio is down,
		account was down, account is down, we were down, we are down`},
	{own, `strategy, portfolio, account, algorithm, bot, backtest, we, our, actual, realized, realised,
		out of sample, oos, 策略, 组合, 账户, 实际, 回测, 样本外`},
	{benchmark, `benchmark, benchmarks, buy and hold, buy & hold, buy&hold, buy hold, b&h, bh, hodl, baseline,
		underlying, left open trades, 基准, 大盘, 买入持有, 买入并持有, 标的`},
	{ticker, `market, index, spy, spx, qqq, s&p, s&p 500, s&p500, sp500, nasdaq, btc, bitcoin, eth, 市场, 指数,
		沪深 300, 中证 500, 上证, 标普, 标普 500`},
	{limit, `limit, limits, target, targets, threshold, thresholds, goal, goals, cap, budget, tolerance, allowed,
		allowable, acceptable, permitted, constraint, constraints, criteria, required, minimal, expected,
		目标, 限制, 上限, 阈值, 止损线, 预警, 允许, 容忍, take profit, 预期, 以内, 以下`},
	{supposition, `if, unless, should, must, will, not, never, avoid, avoids, avoided, keep, tolerate, assume, stop at,
		stop when, stop trading, halt, alert, probability, chance, 如果, 若, 不超过, 避免, 概率`},
	{supposition | recast, `would, could, might`},
	{recast, `of the time, lower, higher, smaller, larger, less, more, better, worse`},
	{denial, `no, non, before, previous, prior, old`},
	{total, `total, tot, net, overall, cumulative, cum, final, all, 总, 累计, 累积, 净, 整体, 最终, 合计, 总计`},
	{annual, `annual, annualized, annualised, ann, yearly, per year, per annum, compounding, compound, 年度, 年均`},
	{period, `january, february, march, april, june, july, august, september, october, november, december, q1, q2,
		q3, q4, may, jan, feb, mar, apr, jun, jul, aug, sep, oct, nov, dec,
		ytd, mtd, in sample`},
	{fragment, `worst, best, daily, weekly, monthly, day, week, month, quarter, trade, long, short, longs, shorts,
		min, minimum, lowest, rolling, unrealized, unrealised, open, 日, 月, 周, 单笔, 最差, 最低, 多头, 空头`},
	{average, `avg, average, mean, median, 平均`},
	{percentUnit, `%, pct, percent, percentage, per cent, 百分比`},
	{moneyUnit, `$, €, £, ¥, ₹, usd, usdt, usdc, eur, gbp, jpy, cny, rmb, dollars, euros, abs, absolute, amount,
		元, 美元, 万, 万元, 金额, 绝对`},
	{otherUnit, `days, weeks, months, years, hours, bars, candles, pips, points, ticks, bps, times, duration,
		in drawdown, r, atr, 天,
		个月, 小时, 点, 倍, 次, 笔`},
	{filler, `the, a, an, its, their, s, max, maximum, maximal, peak, peak to trough, relative, rel, equity,
		balance, value, about, around, roughly, approximately, approx, nearly, almost, only, just, still, up,
		as high as, as much as, more than, huge, massive, severe, deep, steep, risk, report, results, result,
		statistics, stats, metrics, performance, -, #, observed, experienced, recorded,
		 最大, 约, 了, 的, 仅, 近, 幅度, 比例,
		占比, 率, 相对, 风险, 风控, 表现`},
	{link, `is, are, was, were, been, hit, hits, reached, reaches, reaching, exceeded, peaked, stood, came,
		totalled, totaled, amounted, =, ~, ≈, 为, 是, 达, 达到, 高达, 超过, 至, 到`},
	{link | preposition, `of, at`},
	{link | to, `to, ->`},
	{link | narrative, `had, has, saw, suffered, fell, dropped, rose, grew, widened, deepened, worsened, improved,
		increased, decreased, climbed, went`},
	{preposition, `in, on, for, during, across, since, after, per, 在`},
	{preposition | filler, `over`},
	{negative, `negative, minus, 负`},
	{from, `from, 从, 由`},
	{position, `bought, sold, held, positions, options, contracts, calls, puts, tokens, them, expired, expiring, expire, ended,
		finished, 期权, 仓位, 持仓, 合约, 头寸, 到期`},
	{metric, `sharpe, sortino, calmar, ratio, win, rate, volatility, vol, std, deviation, exposure, alpha, beta,
		factor, excess, active, skew, kurtosis, recovery, reduction, change, diff, difference, delta, percentile,
		rank, score, weight, /, fees, commission, slippage, gross profit,
		胜率, 夏普, 波动率, 比率, 超额`},
	{colon, `:`},
	{clauseEnd, `and, but, while, whereas, with, so, because, vs, versus, against, than, 但, 但是, 而, 且`},
	{sentenceStop, `., !, ?`},
	{separator, `;, |`},
	{opening, `(, [`},
	{closing, `), ]`},
	{openBrace, `{`},
	{closeBrace, `}`},
	{fragment | position, `position, trades, 交易`},
}

// longestPhrase is the most words in a phrase; a Chinese character or a hyphen is a word.
const longestPhrase = 6

var vocabulary = indexPhrases()

func indexPhrases() map[string]role {
	index := map[string]role{",": separator, gap: separator}
	for _, group := range phrases {
		for phrase := range strings.SplitSeq(group.list, ",") {
			var words []string
			for _, word := range split(strings.TrimSpace(phrase)) {
				words = append(words, word.text)
			}
			index[strings.Join(words, " ")] |= group.roles
		}
	}
	return index
}

// simplified folds the traditional characters that the vocabulary needs.
var simplified = func() *strings.Replacer {
	const pairs = "檔档 淨净 虧亏 損损 結结 餘余 歸归 報报 潤润 計计 體体 組组 賬账 帳账 戶户 實实 際际 測测 樣样 準准 盤盘 買买 並并 " +
		"標标 場场 數数 滬沪 證证 總总 積积 終终 週周 單单 筆笔 頭头 萬万 額额 絕绝 對对 個个 時时 點点 為为 達达 過过 負负 從从 " +
		"權权 倉仓 約约 閾阈 預预 許许 內内 僅仅 佔占 風风 險险 現现 勝胜 動动 線线"
	var replacements []string
	for pair := range strings.FieldsSeq(pairs) {
		characters := []rune(pair)
		replacements = append(replacements, string(characters[0]), string(characters[1]))
	}
	return strings.NewReplacer(replacements...)
}()
