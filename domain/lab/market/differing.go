package market

import (
	"fmt"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/op"
)

// Resolution says what becomes of stored bars for which a file has other values.
type Resolution string

// The resolutions.
const (
	Replace Resolution = "replace"
	Keep    Resolution = "keep"
)

// AskDiffering is the argument that takes a [Resolution].
const AskDiffering op.Parameter = "differing_bars"

func askAboutDiffering(stored, file *bars.Series, m merged) error {
	text := fmt.Sprintf("The file has other values for %s of %s %s, so nothing was saved.", op.Plural(m.kept, "stored bar"), file.Symbol, file.Timeframe)
	if shift := shiftOf(stored, file.Slice(m.firstKept, file.Len())); shift != 0 {
		text += fmt.Sprintf(" They start as the stored bars moved by %+g h: the time zone is probably wrong, and the file's other bars are then misplaced too.", shift.Hours())
	} else {
		text += " If it is not meant to correct them, check its symbol and time zone."
	}
	return imports.Ask(op.Question{
		Parameter: AskDiffering, Text: fmt.Sprintf("%s Give %s as %s or %s.", text, AskDiffering, Keep, Replace),
		Choices: []op.Choice{
			{Value: string(Keep), Label: "Keep the stored bars, and add " + op.Plural(m.added, "new bar")},
			{Value: string(Replace), Label: "Replace the stored bars for good, and add " + op.Plural(m.added, "new bar")},
		},
	})
}

// shiftOf is how much later a file's first bars are than stored ones with the same values, or 0 if no zone could explain them.
func shiftOf(stored, file *bars.Series) time.Duration {
	const widestZoneGap, barsCompared = 26 * time.Hour, 24
	start, count := file.OpenTime(0), min(file.Len(), barsCompared)
	from, _ := slices.BinarySearch(stored.Time, start.Add(-widestZoneGap).UnixMicro())
	for i := from; i+count <= stored.Len() && stored.OpenTime(i).Sub(start) <= widestZoneGap; i++ {
		same := 0
		for same < count && samePrices(file.At(same), stored.At(i+same)) {
			same++
		}
		if same == count {
			return start.Sub(stored.OpenTime(i))
		}
	}
	return 0
}
