package edge_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/gate/edge"
)

var (
	now  = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	gold = edge.Cell{Strategy: "Breakout", Symbol: "XAUUSD", Regime: "calm"}
)

func observe(record *edge.Record, like edge.Trade, rounds int, multiples ...float64) *edge.Record {
	for _, r := range slices.Repeat(multiples, rounds) {
		like.ClosedAt, like.PnL, like.R = now, 10*r, &r
		record.Observe(like)
	}
	return record
}

func inGold(rounds int, multiples ...float64) *edge.Record {
	return observe(edge.NewRecord(), edge.Trade{Cell: gold}, rounds, multiples...)
}

func TestAnEstimateReadsAsANormalDistribution(t *testing.T) {
	e := edge.Estimate{Mean: 0.2, StandardError: 0.2, Spread: 2}
	low, high := e.Interval()
	assert.InDeltaSlice(t, []float64{0.8413, -0.1290, 0.5290, 0.05}, []float64{e.Positive(), low, high, e.Kelly()}, 1e-4)
	assert.Equal(t, 0.5, edge.NewRecord().Assess(gold, edge.Long, now).Positive())
}

func TestASmallSampleIsShrunkAndALargeOneIsBelieved(t *testing.T) {
	few, many := inGold(5, -1, 2).Assess(gold, edge.Either, now), inGold(1000, -1, 2).Assess(gold, edge.Either, now)
	assert.Greater(t, few.Mean, 0.0)
	assert.Less(t, few.Mean, 0.25)
	assert.InDelta(t, 0.5, many.Mean, 0.03)
	assert.InDelta(t, math.Sqrt(2.5), many.Spread, 0.01)
	assert.Less(t, many.StandardError, few.StandardError/3)
}

func TestATradeFadesWithLaterTradesAndWithAge(t *testing.T) {
	// The sum of 2^(-k/500) for k under 500.
	assert.InDelta(t, 0.5/(1-math.Exp2(-1.0/500)), inGold(500, 1).Assess(gold, edge.Either, now).Weight, 1e-6)
	assert.InDelta(t, 0.5, inGold(1, 1).Assess(gold, edge.Either, now.AddDate(0, 0, 730)).Weight, 1e-9)
}

func TestResultsInMoneyAreJudgedAsThoseInRAtAnyScale(t *testing.T) {
	multiples := slices.Repeat([]float64{-1, 2, -1, -1, 2}, 20)
	want := inGold(1, multiples...).Assess(gold, edge.Either, now)
	for _, risk := range []float64{1e-8, 10, 1e9} {
		for _, withR := range []int{0, 50} {
			record := edge.NewRecord()
			for i, r := range multiples {
				trade := edge.Trade{Cell: gold, ClosedAt: now, PnL: r * risk}
				if i >= len(multiples)-withR {
					trade.R = &r
				}
				record.Observe(trade)
			}
			got := record.Assess(gold, edge.Either, now)
			assert.InDelta(t, want.Mean, got.Mean, 0.015, "1R = %g", risk)
			assert.InDelta(t, want.Positive(), got.Positive(), 0.03, "1R = %g", risk)
		}
	}
}

func TestARegimeThatLosesIsFoundAcrossSymbolsEachTradedOnce(t *testing.T) {
	record := edge.NewRecord()
	for i := range 60 {
		observe(record, edge.Trade{Cell: edge.Cell{Strategy: "s", Symbol: fmt.Sprint("A", i), Regime: "calm"}}, 1, []float64{2, 2, -1}[i%3])
		observe(record, edge.Trade{Cell: edge.Cell{Strategy: "s", Symbol: fmt.Sprint("B", i), Regime: "wild"}}, 1, []float64{-1, -1, -1, -1, -1, 2}[i%6])
	}
	for _, symbol := range []string{"NEW", ""} {
		assert.Positive(t, record.Assess(edge.Cell{Strategy: "s", Symbol: symbol, Regime: "calm"}, edge.Either, now).Mean)
		assert.Negative(t, record.Assess(edge.Cell{Strategy: "s", Symbol: symbol, Regime: "wild"}, edge.Either, now).Mean)
	}
}

func TestSidesAreToldApartOnlyWhereBothWereTraded(t *testing.T) {
	record := inGold(10, -1, 2)
	assert.Equal(t, record.Assess(gold, edge.Either, now), record.Assess(gold, edge.Long, now))
	assert.Greater(t, record.Assess(gold, edge.Short, now).StandardError, record.Assess(gold, edge.Long, now).StandardError)

	for range 15 {
		observe(record, edge.Trade{Cell: gold}, 2, -1, 2)
		observe(record, edge.Trade{Cell: gold, Short: true}, 1, -1, -1, -1, -1, -1, 2)
	}
	assert.Greater(t, record.Assess(gold, edge.Long, now).Positive(), 0.9)
	assert.Less(t, record.Assess(gold, edge.Short, now).Positive(), 0.1)
	assert.Equal(t, edge.Count{Trades: 170, Wins: 55, Shorts: 90}, record.Experience(gold).Cell)
}

func TestIntervalsHoldATrueEdgeAboutNineTimesInTen(t *testing.T) {
	const books = 400
	random, held := rand.New(rand.NewPCG(1, 1)), 0
	for range books {
		truth, record := 0.3*random.NormFloat64(), edge.NewRecord()
		for range 20 + random.IntN(200) {
			observe(record, edge.Trade{Cell: gold}, 1, truth+1.2*random.NormFloat64())
		}
		if low, high := record.Assess(gold, edge.Either, now).Interval(); low < truth && truth < high {
			held++
		}
	}
	assert.InDelta(t, 0.9, float64(held)/books, 0.05)
}

func TestAnyHistoryGivesFiniteFiguresAndAnExcerptAgrees(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	names, amounts := []string{"a", "b", ""}, []float64{0, 1e-40, -1e-40, 1, -1, 9e14, -9e14}
	for range 100 {
		record, at := edge.NewRecord(), time.Date(1, 1, 1, 0, 0, 0, 0, time.UTC)
		for range 100 {
			at = at.AddDate([]int{0, 0, 0, 1, 400}[random.IntN(5)], 0, 0)
			trade := edge.Trade{
				Cell:  edge.Cell{Strategy: names[random.IntN(2)], Symbol: names[random.IntN(2)], Regime: names[random.IntN(3)]},
				Short: random.IntN(2) == 0, ClosedAt: at, PnL: amounts[random.IntN(len(amounts))],
			}
			if random.IntN(3) == 0 && trade.PnL != 0 {
				trade.R = new(math.Copysign([]float64{1e-300, 1, 10_000}[random.IntN(3)], trade.PnL))
			}
			excerpt := record.Excerpt(trade.Cell)
			excerpt.Observe(trade)
			record.Observe(trade)
			side := edge.Side(random.IntN(3))
			e := record.Assess(trade.Cell, side, at)
			require.Equal(t, e, excerpt.Assess(trade.Cell, side, at))
			sum := e.Mean + e.StandardError + e.Kelly() + e.Positive()
			require.False(t, math.IsNaN(sum) || math.IsInf(sum, 0), "%+v", e)
		}
	}
}
