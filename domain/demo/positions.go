package demo

import (
	"context"
	"fmt"
	"time"

	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/op"
)

// entry is a fill that opens or adds to one of the demo's positions. A stop of zero is none.
type entry struct {
	strategy, symbol, side string
	quantity, price, stop  float64
	minutesAgo             int
	reasoning              string
}

// entries have a position that was built in two fills, two instruments on one underlying, and one with no stop.
// They leave room under the default limits, so that a newcomer's first check is not refused.
var entries = []entry{
	{trendPullback.name, "XAU/USD", "buy", 0.3, 2394.2, 2380, 50, "First half at the 20-day average."},
	{trendPullback.name, "XAUUSD", "buy", 0.2, 2398.6, 0, 35, "Second half as the pullback holds."},
	{trendPullback.name, "BTC/USDT", "buy", 0.02, 63840, 62800, 25, "Retest of the breakout, on rising volume."},
	{rangeFade.name, "BTC/USDT:USDT", "buy", 0.006, 64420, 0, 10, "Fading the dip. The stop can wait."},
}

var marks = []position.MarkInput{
	{Symbol: "XAUUSD", Price: rounded(2406.4, 2)}, {Symbol: "BTCUSDT", Price: rounded(64105, 2)}, {Symbol: "BTCUSDT.P", Price: rounded(64090, 2)},
}

// addPositions opens positions in the hour before start, which is after the statement ends.
func (s *seeder) addPositions(ctx context.Context, agent op.Actor, start time.Time) error {
	var in position.RecordFillsInput
	for i, e := range entries {
		fill := position.FillInput{
			FillID: fmt.Sprintf("synthetic-fill-%d", i+1), Symbol: e.symbol, Side: e.side, Quantity: rounded(e.quantity, 8), Price: rounded(e.price, 2),
			Time: start.Add(-time.Duration(e.minutesAgo) * time.Minute).Format(time.RFC3339), StrategyName: e.strategy, Reasoning: "Synthetic example. " + e.reasoning,
		}
		fill.Multiplier = new(rounded(1, 0)) // gold is counted in ounces
		if e.stop > 0 {
			fill.StopLoss = new(rounded(e.stop, 2))
		}
		in.Fills = append(in.Fills, fill)
	}
	// A later start finds the fills recorded, and must not post the marks again.
	recorded, err := position.RecordFills.Call(ctx, s.runner, agent, in)
	if err == nil && recorded.Recorded > 0 {
		_, err = position.RecordFills.Call(ctx, s.runner, agent, position.RecordFillsInput{Marks: marks})
	}
	return err
}
