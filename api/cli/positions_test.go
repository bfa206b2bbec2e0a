package cli

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/ledger/position"
)

func TestPositionsAreATableThatSaysWhatItsTotalsLeaveOut(t *testing.T) {
	var open position.Positions
	require.NoError(t, json.Unmarshal([]byte(`{"count":3,"unvalued":1,"open_risk":200,"unrealized_pnl":60,"currency":"USD","positions":[
		{"symbol":"ABC","side":"long","quantity":20,"average_price":105,"stop_loss":95,"mark":108,"mark_time":"2026-03-02T15:00:00Z","unrealized_pnl":60,"open_risk":200},
		{"symbol":"Z\tC","side":"short","quantity":1,"average_price":450}]}`), &open))
	assert.Equal(t, `Symbol  Side   Quantity  Average  Stop  Mark  Marked at             Unrealised  Open risk
ABC     long   20        105      95    108   2026-03-02T15:00:00Z  60          200
Z C     short  1         450      -     -     -                     -           -

3 positions: unrealised 60 USD, open risk 200 USD.
The list leaves out 1: raise --limit, or give --symbol.
Warning: the totals leave out 1 position of unknown size.
`, describePositions(open))
}
