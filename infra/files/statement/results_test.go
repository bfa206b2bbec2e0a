package statement_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/imports"
)

// withResults writes a table of no known platform, whose only sign of position state is each fill's result.
func withResults(symbol func(event) string) writer {
	return writer{
		header: "time,symbol,side,qty,price,fee,gross pnl", symbols: perpetuals, shorts: true, fees: true,
		row: func(e event) string {
			return line(e.clock(), symbol(e), e.side(), e.size.Abs(), e.price, e.fee, e.result())
		},
	}
}

// eachTellingHistory leaves out the histories in which a fill closes for nothing or for its fee, since that is how one that opens looks.
func eachTellingHistory(t *testing.T, w writer, check func(history []event, random *rand.Rand)) {
	t.Helper()
	tried := 0
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(23, seed))
		history := w.randomHistory(random)
		if !slices.ContainsFunc(history, func(e event) bool { return !e.opens() && e.result().Abs().LessThan(decimal.NewFromInt(1)) }) {
			tried++
			check(history, random)
		}
	}
	require.Greater(t, tried, 75)
}

func TestResultsAloneTellTwoHedgedPositionsApart(t *testing.T) {
	w := withResults(func(event) string { return "ETHUSDT" })
	eachTellingHistory(t, w, func(history []event, _ *rand.Rand) {
		file := w.write(history)
		s, err := tryRead(t, file, "", imports.Answers{})
		require.NoError(t, err, file)
		outcome := s.Settle()
		require.Equal(t, cashOf(history).StringFixed(4), outcome.NetPnL.StringFixed(4), file)
		require.Empty(t, outcome.Open, file)
	})
}

func TestAHistoryCutAnywhereGivesItsStatedResultsAndThenItsWholeCash(t *testing.T) {
	w := withResults(func(e event) string { return e.symbol })
	eachTellingHistory(t, w, func(history []event, random *rand.Rand) {
		cut := 1 + random.IntN(len(history)-1)
		file, stated := w.write(history[cut:]), decimal.Zero
		for _, e := range history[cut:] {
			stated = stated.Add(e.result()).Sub(e.fee)
		}
		later, err := tryRead(t, file, "", imports.Answers{})
		require.NoError(t, err, file)
		alone := later.Settle()
		require.Equal(t, stated.StringFixed(4), alone.NetPnL.StringFixed(4), file)
		require.Empty(t, alone.Open, file)

		earlier, first := read(t, w.write(history[:cut]), imports.Answers{Unbought: imports.SoldShort})
		both := settleAfter(earlier, later)
		require.Equal(t, cashOf(history).String(), first.NetPnL.Add(both.NetPnL).String(), "%s\n%s", w.write(history[:cut]), file)
	})
}
