package schemas

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/e2e/harness"
)

// exercisePositions opens a position, sends the same fill again, and closes it.
func exercisePositions(t *testing.T, c *strictClient) {
	fill := position.FillInput{FillID: "in", Symbol: "KO", Side: "buy", Quantity: e2e.Whole(10), Price: e2e.Whole(60)}
	record := func() position.Recorded {
		return strictCall[position.Recorded](c, "record_fills", position.RecordFillsInput{Fills: []position.FillInput{fill}})
	}
	require.Equal(t, 1, record().Recorded)
	require.Equal(t, 1, record().Duplicates)
	require.Len(t, strictCall[position.Positions](c, "get_positions", position.GetPositionsInput{Symbol: "KO"}).Positions, 1)
	fill.FillID, fill.Side = "out", "sell"
	require.Len(t, record().ClosedTrades, 1)
	strictCall[harness.None](c, "get_positions", harness.None{})
}
