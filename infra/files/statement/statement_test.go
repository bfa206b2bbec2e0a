package statement_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/files/statement"
)

// tryRead reads a file for a book in UTC, whose currency is USD unless one is given.
func tryRead(t testing.TB, content, currency string, answers imports.Answers) (*imports.Statement, error) {
	t.Helper()
	options, err := answers.For(op.Book{Currency: cmp.Or(currency, "USD"), Zone: time.UTC})
	require.NoError(t, err)
	return statement.Reader{}.Read(t.Context(), []byte(content), options)
}

// skipBad agrees to leave out the rows that cannot be read.
var skipBad = imports.Answers{Unreadable: imports.Skip}

// oneCurrency agrees to leave out the trades in other currencies.
var oneCurrency = imports.Answers{Rows: "other currencies=ignore"}

func read(t testing.TB, content string, answers imports.Answers) (*imports.Statement, imports.Outcome) {
	t.Helper()
	s, err := tryRead(t, content, "", answers)
	require.NoError(t, err)
	outcome := s.Settle()
	require.NoError(t, s.Unbought.Ask(outcome.Unmatched))
	return s, outcome
}

// example is an invented file, with answers that were worked out from its rows.
type example struct {
	file    string
	answers imports.Answers
	// about is the format, currency and provenance, and "reconciled" if it is.
	about string
	// Each trade is "symbol direction size entry>exit = P&L", and each skipped row "line part-of-reason".
	trades, skipped []string
	open            int
	// firstExit and warning are checked if set.
	firstExit, warning string
}

func (e example) check(t *testing.T) {
	t.Helper()
	s, outcome := read(t, e.file, e.answers)
	about := fmt.Sprint(s.Format, " ", s.Currency, " ", s.Provenance)
	if outcome.Reconciled() {
		about += " reconciled"
	}
	assert.Equal(t, e.about, about, outcome.Warnings)
	var trades []string
	for _, trade := range outcome.Trades {
		trades = append(trades, fmt.Sprintf("%s %s %v %s>%s = %s", trade.Symbol, trade.Direction, trade.LotSize, trade.EntryPrice, trade.ExitPrice, trade.PnL))
	}
	assert.Equal(t, e.trades, trades)
	assert.Len(t, outcome.Open, e.open)
	if assert.Len(t, outcome.Skipped, len(e.skipped)) {
		for i, want := range e.skipped {
			line, reason, _ := strings.Cut(want, " ")
			assert.Equal(t, line, fmt.Sprint(outcome.Skipped[i].Line))
			assert.Contains(t, outcome.Skipped[i].Reason, reason)
		}
	}
	if e.firstExit != "" && len(outcome.Trades) > 0 {
		first := outcome.Trades[0]
		assert.Equal(t, e.firstExit, cmp.Or(first.ExitAt, first.Timestamp).Format(time.RFC3339))
	}
	assert.Contains(t, strings.Join(outcome.Warnings, "\n"), e.warning)
}

func checkAll(t *testing.T, examples map[string]example) {
	for name, e := range examples {
		t.Run(name, e.check)
	}
}

func keysOf(outcome imports.Outcome) (keys []string) {
	for _, trade := range outcome.Trades {
		keys = append(keys, trade.Key)
	}
	return keys
}

func FuzzRead(f *testing.F) {
	for _, examples := range []map[string]example{plainExamples, untidyExamples, meaningExamples, platformExamples, metaTraderExamples} {
		for _, e := range examples {
			f.Add(e.file)
		}
	}
	f.Fuzz(checkSound)
}

func TestADamagedFileIsRefusedOrGivesSoundTrades(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	values := regexp.MustCompile(`[^,;<>"\n]+`)
	strange := []string{"", "0", "-1", "-", "x", "1e14", "0.0000000001", "2026-03-02", "10:00", "buy", "TOTAL", "\n"}
	for _, examples := range []map[string]example{plainExamples, untidyExamples, meaningExamples, platformExamples, metaTraderExamples} {
		for _, name := range slices.Sorted(maps.Keys(examples)) {
			file := examples[name].file
			places := values.FindAllStringIndex(file, -1)
			for range 40 {
				place := places[random.IntN(len(places))]
				checkSound(t, file[:place[0]]+strange[random.IntN(len(strange))]+file[place[1]:])
			}
		}
	}
}

// checkSound holds for any file: it is refused with a cause, or gives complete trades that it does not give twice.
func checkSound(t *testing.T, content string) {
	s, err := tryRead(t, content, "", imports.Answers{})
	if err != nil {
		require.False(t, op.Is(err, op.Internal), "%v", err)
		return
	}
	outcome := s.Settle()
	keys := map[string]bool{}
	for _, trade := range outcome.Trades {
		require.False(t, keys[trade.Key] || trade.Key == "" || trade.Symbol == "" || trade.Direction == "", "%+v", trade)
		require.NotNil(t, cmp.Or(trade.ExitAt, trade.Timestamp))
		require.True(t, instrument.SameMoney(s.Currency, trade.Currency))
		keys[trade.Key] = true
	}
	require.Len(t, slices.Compact(fillKeys(s)), len(s.Fills), "each fill has a key of its own")
}

// fillKeys lists the keys of a statement's fills, sorted.
func fillKeys(s *imports.Statement) (keys []string) {
	for i := range s.Fills {
		keys = append(keys, s.Fills[i].Key)
	}
	slices.Sort(keys)
	return keys
}

// settleAfter pairs a statement's fills with those of an earlier one that it does not overlap.
func settleAfter(earlier, s *imports.Statement) imports.Outcome {
	fills := slices.Concat(earlier.Fills, s.Fills)
	for i := range earlier.Fills {
		fills[i].Line = 0
	}
	imports.SortFills(fills)
	pairing, known := imports.Pair(fills), len(imports.Pair(earlier.Fills).Trades)
	pairing.Trades, pairing.Stated = pairing.Trades[known:], pairing.Stated[known:]
	return s.Sum(pairing)
}

// BenchmarkRead goes from a file's bytes to its closed trades.
func BenchmarkRead(b *testing.B) {
	for _, layout := range []struct{ name, header, rows string }{
		{"trades", "Entry Time,Symbols,Exit Time,Direction,Entry Price,Exit Price,Quantity,P&L,Fees,IsWin\n", "%[1]s,S%[3]d,%[2]s,Buy,100.25,101.%[3]d,10,%[3]d.50,1.00,1\n"},
		{"fills", "time,symbol,side,quantity,price,fee\n", "%[1]s,ABC%[3]d,buy,10,100.25,0.50\n%[2]s,ABC%[3]d,sell,10,101.%[3]d,0.50\n"},
	} {
		for _, count := range []int{100_000, 1_000_000} {
			b.Run(fmt.Sprint(layout.name, "/", count), func(b *testing.B) {
				var file strings.Builder
				file.WriteString(layout.header)
				for i := range count {
					entry := time.Date(2020, 1, 1, 0, i, 0, 0, time.UTC)
					fmt.Fprintf(&file, layout.rows, entry.Format(time.RFC3339), entry.Add(30*time.Second).Format(time.RFC3339), i%50)
				}
				for b.Loop() {
					_, outcome := read(b, file.String(), imports.Answers{})
					require.Len(b, outcome.Trades, count)
				}
			})
		}
	}
}
