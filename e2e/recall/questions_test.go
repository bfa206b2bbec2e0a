package recall_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/imports/intake"
)

// rowsOf reads a file of testdata, whose columns have bars between them.
func rowsOf(t *testing.T, name string) (rows [][]string) {
	file, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	for line := range strings.Lines(string(file)) {
		if line[0] != '#' {
			rows = append(rows, strings.Split(strings.TrimSpace(line), " | "))
		}
	}
	return rows
}

// history hides the questions' trades among routine ones, all of one strategy and symbol.
func history(t *testing.T, questions [][]string, trades int) []byte {
	random, phrases := rand.New(rand.NewPCG(20, 1)), map[string][]string{}
	for _, row := range rowsOf(t, "routine.txt") {
		phrases[row[0]] = row[1:]
	}
	pick := func(kind string) string { return phrases[kind][random.IntN(len(phrases[kind]))] }
	var file bytes.Buffer
	table := csv.NewWriter(&file)
	require.NoError(t, table.Write(strings.Fields("symbol direction strategy exit_time quantity entry_price exit_price pnl pnl_r notes")))
	for hour, n := range random.Perm(trades) {
		r, market, reflection := 0.15+1.3*random.NormFloat64(), pick("setup")+", "+pick("market")+", "+pick("market"), ""
		if random.IntN(5) == 0 {
			market += ". " + pick("event")
		}
		if random.IntN(3) > 0 {
			reflection = pick("reflection")
		}
		if n < len(questions) {
			_, err := fmt.Sscan(questions[n][0], &r)
			require.NoError(t, err)
			market, reflection = questions[n][1], questions[n][2]
		}
		entry, pnl := 1000+n, int(10*r)
		require.NoError(t, table.Write([]string{
			"AAPL", "long", "Fade", today.AddDate(0, 0, -1-hour/5).Format("2006-01-02T15:04:05Z"), "1", fmt.Sprint(entry), fmt.Sprint(entry + pnl),
			fmt.Sprint(pnl), fmt.Sprint(float64(pnl) / 10), market + ". " + reflection,
		}))
	}
	table.Flush()
	return file.Bytes()
}

// A floor is what its set scored when it was published.
func TestAQuestionInOtherWordsFindsItsTradeAmong5000(t *testing.T) {
	ask(t, map[string]int{"tuning": 45, "heldout": 36})
}

// These sets have a book of their own, since they share many subjects with the others.
func TestAQuestionThatSharesFewWordsFindsItsTradeAmong5000(t *testing.T) {
	ask(t, map[string]int{"questions": 94, "stories": 17})
}

// ask puts the trades of some sets in one book, and requires so many of each set's questions to find theirs.
func ask(t *testing.T, floors map[string]int) {
	d, sets := newDesk(t), slices.Sorted(maps.Keys(floors))
	var all [][]string
	for _, set := range sets {
		all = append(all, rowsOf(t, set+".txt")...)
	}
	imported, err := intake.ImportTrades.Call(t.Context(), d.Runner, d.Owner, intake.ImportInput{Upload: intake.Upload{File: history(t, all, 5000)}})
	require.NoError(t, err)
	require.Equal(t, 5000, imported.New)

	for _, set := range sets {
		t.Run(set, func(t *testing.T) {
			found, questions := 0, rowsOf(t, set+".txt")
			for _, row := range questions {
				market, question := row[1], row[3]
				brief := must(d, d.Owner, gate.PreTradeBrief, proposal, fmt.Sprintf(`"market_context":%q`, question))
				if slices.ContainsFunc(brief.Memories, func(memory string) bool { return strings.Contains(memory, market) }) {
					found++
				} else {
					t.Logf("%q missed %q, and found:\n%s", question, market, strings.Join(brief.Memories, "\n"))
				}
			}
			t.Logf("%d of %d are in the short brief", found, len(questions))
			assert.GreaterOrEqual(t, found, floors[set])
		})
	}
}
