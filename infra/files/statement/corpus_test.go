package statement_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/testenv"
)

// The expected figures are those of the corpus's manifest, which were computed apart from this code.

func corpus(t *testing.T, name string) string {
	t.Helper()
	return string(testenv.CorpusFile(t, name))
}

func inUTF16(text string) string {
	text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return text
}

func figures(s *imports.Statement, o imports.Outcome) string {
	return fmt.Sprintf("%s %s %s: %d trades, net %s, %d wins, %d losses, %d open, reconciled %t",
		s.Format, s.Currency, s.Provenance, len(o.Trades), o.NetPnL.Round(6), o.Wins, o.Losses, len(o.Open), o.Reconciled())
}

func countLong(outcome imports.Outcome) int {
	return len(slices.DeleteFunc(slices.Clone(outcome.Trades), func(t imports.Trade) bool { return t.Direction != ledger.Long }))
}

func TestRealStatementsGiveTheirKnownFigures(t *testing.T) {
	for name, want := range map[string]struct {
		figures string
		long    int
	}{
		"tradingview_futures.csv":      {"tradingview USD backtest: 294 trades, net 7662.5, 108 wins, 184 losses, 0 open, reconciled true", 147},
		"mt5_history_en.html":          {"mt5_statement EUR paper: 658 trades, net -50.84, 364 wins, 288 losses, 85 open, reconciled true", 349},
		"mt5_tester_2MAAOS.xlsx":       {"mt5_tester USD backtest: 206 trades, net 1151871.33, 144 wins, 62 losses, 0 open, reconciled true", 78},
		"freqtrade_spot.json":          {"freqtrade USDT backtest: 26 trades, net -3.584288, 1 wins, 25 losses, 0 open, reconciled true", 26},
		"tradovate_performance.csv":    {"tradovate USD live: 10 trades, net -50, 3 wins, 6 losses, 0 open, reconciled false", 6},
		"ibkr_flex_trade_confirms.xml": {"ibkr USD live: 0 trades, net 0, 0 wins, 0 losses, 6 open, reconciled false", 0},
	} {
		t.Run(name, func(t *testing.T) {
			s, outcome := read(t, corpus(t, name), imports.Answers{})
			assert.Equal(t, want.figures, figures(s, outcome), outcome.Warnings)
			assert.Equal(t, want.long, countLong(outcome))
			assert.Equal(t, s.Currency == "EUR", s.Foreign)
		})
	}
}

func sumOfFees(trades []imports.Trade) (sum decimal.Decimal) {
	for _, trade := range trades {
		sum = sum.Add(*trade.Fees)
	}
	return sum
}

func TestFreqtradesFeeRatesBecomeAmounts(t *testing.T) {
	_, outcome := read(t, corpus(t, "freqtrade_spot.json"), imports.Answers{})
	assert.Equal(t, "2.596977", sumOfFees(outcome.Trades).StringFixed(6))
	assert.Equal(t, "SimpleStrategy", outcome.Trades[0].Strategy)
}

func TestARealMetaTraderReportReadsAlikeInUTF16AndAnotherLanguage(t *testing.T) {
	english := corpus(t, "mt5_history_en.html")
	russian := strings.NewReplacer(">Time<", ">Время<", ">Type<", ">Тип<", ">Price<", ">Цена<", ">Profit<", ">Прибыль<", ">Position<", ">Позиция<",
		"Total Net Profit:", "Чистая прибыль:", ">Volume<", ">Объем<", ">Symbol<", ">Символ<", ">Commission<", ">Комиссия<", ">Swap<", ">Своп<").Replace(english)
	original, want := read(t, english, imports.Answers{})
	s, got := read(t, inUTF16(russian), imports.Answers{})
	assert.Equal(t, figures(original, want), figures(s, got))
	assert.Equal(t, keysOf(want), keysOf(got))
}

func TestRealFlexConfirmationsOpenNoShortFromAClosingSale(t *testing.T) {
	content := corpus(t, "ibkr_flex_trade_confirms.xml")
	s, outcome := read(t, content, imports.Answers{})
	var reasons []string
	for _, skipped := range outcome.Skipped {
		reasons = append(reasons, skipped.Reason)
	}
	all := strings.Join(reasons, "\n")
	assert.Len(t, reasons, 5)
	assert.Equal(t, 3, strings.Count(all, "converts one currency"))
	assert.Contains(t, all, "closes 1 of MTCH 190215P00045000 that no fill opened")
	assert.Contains(t, all, "it is in GBP, not USD")

	var fees decimal.Decimal
	multipliers := map[string]string{}
	for _, fill := range s.Fills {
		fees, multipliers[fill.Symbol] = fees.Add(fill.Fee), fill.Multiplier.String()
	}
	assert.Equal(t, "9.559115", fees.String(), "15.559115, less 6 for the three conversions")
	assert.Subset(t, multipliers, map[string]string{"ALLY 3 3/4 11/18/19": "0.01", "GBUJ9 C1335": "62500", "ESH9": "50"})

	s, err := tryRead(t, content, "GBP", oneCurrency)
	require.NoError(t, err)
	assert.Equal(t, "21.25", s.Fills[0].Fee.String())
}

func TestARealThinkorswimStatementHasItsFillsAndTheFeesThatItGives(t *testing.T) {
	s, outcome := read(t, corpus(t, "thinkorswim_statement.csv"), imports.Answers{})
	require.Len(t, s.Fills, 159)
	assert.Len(t, outcome.Trades, 78)
	assert.Equal(t, "4780", outcome.NetPnL.Add(sumOfFees(outcome.Trades)).String())
	assert.Equal(t, "354.06", sumOfFees(outcome.Trades).String())
	assert.Equal(t, "[{/Q4CJ22 13060 PUT 3}]", fmt.Sprint(outcome.Open))
	assert.False(t, outcome.Reconciled(), "the cash section ends before the last fills")
	assert.Contains(t, strings.Join(outcome.Warnings, "\n"), "no fees for 56 of its 159 fills")
	assert.Equal(t, ledger.Paper, s.Provenance)

	oldest := imports.Statement{Fills: s.Fills[:103]}
	early := oldest.Settle()
	assert.Len(t, early.Trades, 50)
	assert.Equal(t, "5825", early.NetPnL.Add(sumOfFees(early.Trades)).String())
	assert.Subset(t, keysOf(outcome), keysOf(early), "an overlapping export repeats the same trades")
}

func TestRealHyperliquidFillsComeToTheirStatedResults(t *testing.T) {
	_, outcome := read(t, corpus(t, "hyperliquid_user_fills.json"), imports.Answers{})
	assert.Equal(t, "-152.586132", outcome.NetPnL.StringFixed(6))
	assert.Empty(t, outcome.Open)
	assert.Empty(t, outcome.Skipped)
	assert.False(t, outcome.Reconciled(), "the results gave the cost of what was held before the file")
}

func TestRealBarsAreNotTakenForTrades(t *testing.T) {
	_, err := tryRead(t, corpus(t, "goog_daily_2004_2018.csv"), "", imports.Answers{})
	assert.ErrorContains(t, err, "has price bars, not trades")
}
