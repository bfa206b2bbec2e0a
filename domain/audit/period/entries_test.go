package period

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestPackedEntriesComeOutAsAMapOfTheirLatestValuesWould(t *testing.T) {
	random, record, latest := rand.New(rand.NewPCG(1, 2)), NewRecord(), map[string]entry{}
	for i := range 3*runLength + 100 {
		// Many share a time, some are before 1970, and one in five changes an earlier trade or brings it back.
		e := entry{id: "T" + strconv.Itoa(i), at: time.Unix(random.Int64N(2000)*1e6-1e9, random.Int64N(2)*1000), text: strconv.Itoa(random.IntN(999)-500) + ".25"}
		trade := Trade{Provenance: "live", ClosedAt: e.at.UTC().Format(time.RFC3339Nano), PnL: e.text}
		if i > 0 && random.IntN(5) == 0 {
			e.id = "T" + strconv.Itoa(random.IntN(i))
			_, stands := latest[e.id]
			trade.Amends, trade.Voided = stands, stands && random.IntN(2) == 0
		}
		trade.ID = e.id
		record.AddTrade(trade)
		if latest[e.id] = e; trade.Voided {
			delete(latest, e.id)
		}
	}
	same := func(a, b entry) bool { return a.compare(b) == 0 && a.text == b.text }
	require.True(t, slices.EqualFunc(slices.SortedFunc(maps.Values(latest), entry.compare), slices.Collect(record.book("").inOrder), same))
}
