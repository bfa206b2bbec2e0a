package report

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

var monday = time.Date(2026, 1, 5, 0, 0, 0, 0, time.UTC)

// behaviorOf reports on n trades, each of which starts out as a flat one that states nothing.
func behaviorOf(n int, fill func(i int, t *ledger.Trade)) Behavior {
	chosen := selection{journal: journal{setups: []setup{{Cell: ledger.Cell{Strategy: "Breakout", Symbol: "XAUUSD"}}}}, coverage: Coverage{Provenance: ledger.Live, Currency: "USD"}}
	for i := range n {
		t := ledger.Trade{ID: strconv.Itoa(i), RecordedAt: monday.Add(time.Duration(i) * time.Second), Facts: ledger.Facts{Confidence: 0.5}}
		fill(i, &t)
		chosen.trades = append(chosen.trades, new(tradeOf(t, 0, op.Book{Zone: time.UTC})))
	}
	slices.SortFunc(chosen.trades, func(a, b *trade) int { return inClosingOrder(*a, *b) })
	return chosen.behavior(func(int64) float64 { return 10_000 })
}

func hold(t *ledger.Trade, day int, from, length time.Duration) {
	t.EntryAt = new(monday.AddDate(0, 0, day).Add(from))
	t.ExitAt = new(t.EntryAt.Add(length))
}

func exact(x float64) decimal.Decimal { return decimal.New(int64(math.Round(x*100)), -2) }

func sentences(b Behavior) map[Topic]string {
	said := map[Topic]string{}
	for _, f := range b.Findings {
		said[f.Topic] = f.Sentence
	}
	return said
}

func TestHabitsAreFoundOnlyWithEnoughTrades(t *testing.T) {
	// A day's trades are a win and then four losses, the last of which is the largest in every way.
	habits := func(i int, t *ledger.Trade) {
		step := i % 5
		hold(t, i/5, time.Duration(9+step)*time.Hour, time.Duration([]int{10, 40, 40, 40, 40}[step])*time.Minute)
		t.PnL, t.Confidence = exact([]float64{20, -10, -10, -10, -2000}[step]), []float64{0.6, 0.9, 0.9, 0.9, 0.9}[step]
		t.LotSize, t.MaxAdverseExcursion = new(exact([]float64{3, 1, 1, 1, 3}[step])), new(exact([]float64{-2, -1, -8, -8, -8}[step]))
		if i == 0 {
			t.LotSize = new(exact(1))
		}
	}
	assert.Empty(t, behaviorOf(29, habits).Findings)
	assert.Empty(t, behaviorOf(5*9, habits).Tested, "45 trades, but on 9 days")
	assert.Equal(t, []Topic{Calibration}, behaviorOf(5*10, habits).Tested)

	b := behaviorOf(5*42, habits)
	assert.Equal(t, map[Topic]string{
		HoldTimes:          "Losers are held 4.0 times as long as winners (42 winners and 168 losers).",
		ResultsAfterLosses: "Trades opened after 3 or more losses in a row average -1,002.17 USD, against -9.76 USD for the rest (83 and 127 trades).",
		SizeAfterLosses:    "Trades opened after 3 or more losses in a row are 3.00 times the size of those after a win (81 and 40 trades).",
		HourOfDay:          "Trades opened from 13:00 to 13:59 average -2,000.00 USD, against -2.50 USD for the rest (42 and 168 trades).",
		AdverseExcursion:   "Nine in ten winners of Breakout in XAUUSD went no more than 2.00 against it, and 75% of losers went further (42 winners and 168 losers).",
		Calibration:        "Stated confidence averages 84%, but 20% of those trades won (210 trades).",
		Foresight:          "Winners were entered with 60% confidence on average, and the rest with 90% (42 and 168 trades).",
	}, sentences(b))
	assert.Equal(t, Holds{Winners: 42, Losers: 168, AvgHoldWinners: new(600.0), AvgHoldLosers: new(2400.0)}, b.Holds)
	require.Len(t, b.Confidence, 2)
	assert.Equal(t, []float64{0.6, 0.8, 100}, []float64{b.Confidence[0].From, b.Confidence[0].To, *b.Confidence[0].WinRate})
}

func TestAStreakCountsOnlyLossesThatHadClosed(t *testing.T) {
	b := behaviorOf(6, func(i int, t *ledger.Trade) {
		t.PnL = exact([]float64{-1, 0, -2, -4, 8, 16}[i])
		hold(t, i, 0, time.Hour)
		if i == 4 {
			t.EntryAt = new(monday.Add(2 * time.Hour))
		}
	})
	var nets []string
	for _, row := range b.AfterLosses {
		nets = append(nets, row.NetPnL.String())
	}
	assert.Equal(t, []string{"15", "6", "-4", "0"}, nets)
}

func TestALossWithOnlyADateJoinsAStreakWhenItsDayEnds(t *testing.T) {
	b := behaviorOf(3, func(i int, t *ledger.Trade) {
		if t.PnL = exact([]float64{-1, 2, 4}[i]); i == 0 {
			hold(t, 0, 0, 0)
		} else {
			hold(t, i-1, 9*time.Hour, time.Hour)
		}
	})
	assert.Equal(t, []string{"1", "4"}, []string{b.AfterLosses[0].NetPnL.String(), b.AfterLosses[1].NetPnL.String()})
}

func TestWhatWasNotStatedIsNotShown(t *testing.T) {
	undated := behaviorOf(100, func(i int, t *ledger.Trade) {
		t.PnL, t.LotSize, t.MaxAdverseExcursion = exact(float64(i%3-1)), new(exact(0)), new(exact(0))
	})
	assert.Equal(t, Behavior{Coverage: undated.Coverage, AfterLosses: undated.AfterLosses, Timing: Timing{Basis: Closed}}, undated)
	assert.Nil(t, undated.AfterLosses[0].SizeRatio)

	byDate := behaviorOf(8, func(i int, t *ledger.Trade) { t.Timestamp = new(monday.AddDate(0, 0, i)) })
	assert.Empty(t, byDate.Timing.Hours)
	assert.Equal(t, 2, byDate.Timing.Weekdays[0].TradeCount)
}

func TestAFewBareDatesAmongTimedTradesAreNoHourToAvoid(t *testing.T) {
	b := behaviorOf(200, func(i int, t *ledger.Trade) {
		if t.PnL = exact(15); i%5 < 2 {
			t.PnL = exact(-20)
			hold(t, i, 0, 0)
		} else {
			hold(t, i, 10*time.Hour, time.Hour)
		}
	})
	assert.Equal(t, []int{0, 120}, []int{b.Timing.Hours[0].TradeCount, b.Timing.Hours[10].TradeCount})
	assert.NotContains(t, sentences(b), HourOfDay)
}

func TestALosingWeekdayIsNamed(t *testing.T) {
	b := behaviorOf(7*30, func(i int, t *ledger.Trade) {
		hold(t, i, time.Hour, time.Hour)
		t.PnL = exact([]float64{5, 5, 5, 5, 5, 5, -0.25}[i%7])
	})
	assert.Equal(t, map[Topic]string{DayOfWeek: "Trades opened on a Sunday average -0.250 USD, against +5.00 USD for the rest (30 and 180 trades)."}, sentences(b))
}

func TestRiskBeyondKellyIsNamedOnlyWhenTheRecordShowsIt(t *testing.T) {
	// Three even-money bets in five win, so Kelly's share is 20% of the 10,000.
	kelly := func(trades int, risk float64) string {
		return sentences(behaviorOf(trades, func(i int, t *ledger.Trade) {
			hold(t, i, time.Hour, time.Hour)
			r := []float64{1, -1, 1, -1, 1}[i%5]
			t.PnL, t.PnLR = exact(risk*r), &r
		}))[SizeAgainstKelly]
	}
	assert.Equal(t, "Breakout in XAUUSD usually risks 40.00% of equity, more than Kelly allows for a record that averages +0.20R (1,000 trades).", kelly(1000, 4000))
	assert.Contains(t, kelly(1000, 15_000), "risks 150.00%", "one loss would be ruin")
	assert.Empty(t, kelly(1000, 2000))
	assert.Empty(t, kelly(1000, 100), "trading small is no fault")
	assert.Empty(t, kelly(50, 4000))
}

func TestRiskIsAShareOfTheEquityThatEachTradeOpenedOn(t *testing.T) {
	// Each trade risks 2% of what the book then holds, and two in three lose.
	book, equity := op.Book{StartingEquity: exact(10_000)}, 10_000.0
	chosen := selection{coverage: Coverage{Provenance: ledger.Live}}
	chosen.journal.setups = []setup{{Cell: ledger.Cell{Provenance: ledger.Live, Strategy: "Fade", Symbol: "ES"}}}
	for i := range 300 {
		r := []float64{-1, 1, -1}[i%3]
		made := ledger.Trade{ID: strconv.Itoa(i), Facts: ledger.Facts{PnL: exact(0.02 * equity * r), PnLR: &r}}
		hold(&made, i, time.Hour, time.Hour)
		chosen.journal.trades, equity = append(chosen.journal.trades, tradeOf(made, 0, op.Book{Zone: time.UTC})), equity+made.PnL.InexactFloat64()
	}
	for i := range chosen.journal.trades {
		chosen.trades = append(chosen.trades, &chosen.journal.trades[i])
	}
	assert.Contains(t, sentences(chosen.behavior(chosen.journal.equityBefore(book)))[SizeAgainstKelly], "usually risks 2.00% of equity")
}

var books = flag.Int("books", 100, "the books in each simulation of chance")

func TestChanceAloneAnswersAtMostOneQuestionInAHundred(t *testing.T) {
	const trades, questions = 1000, 9
	for name, entries := range map[string]int{"independent trades": 1, "five entries into each move": 5} {
		random, found := rand.New(rand.NewPCG(5, uint64(entries))), map[Topic]int{}
		for range *books {
			var move ledger.Trade
			for _, f := range behaviorOf(trades, func(i int, t *ledger.Trade) {
				if i%entries == 0 {
					move = skewedTrade(random, i/10)
				}
				t.Facts = move.Facts
			}).Findings {
				found[f.Topic]++
			}
		}
		t.Log(name, found)
		alarms := 0
		for _, count := range found {
			alarms += count
		}
		assert.LessOrEqual(t, alarms, questions**books/100, name)
	}
}

// skewedTrade is a stop-out or a win with a long tail, of which nothing else about it tells.
func skewedTrade(random *rand.Rand, day int) (t ledger.Trade) {
	hold(&t, day, time.Duration(random.Int64N(int64(24*time.Hour))), time.Duration(math.Exp(random.NormFloat64())*float64(time.Minute)))
	if t.PnL = exact(-100); random.Float64() < 0.3 {
		t.PnL = exact(150 * math.Exp(random.NormFloat64()))
	}
	// Its mean is 0.042R and its mean square 5.7, so Kelly's share is close to the 1% that it risks.
	t.PnLR = new(t.PnL.InexactFloat64() / 100)
	t.Confidence = 0.15 + 0.3*random.Float64()
	t.LotSize, t.MaxAdverseExcursion = new(exact(1+4*random.Float64())), new(exact(10*random.ExpFloat64()))
	return t
}
