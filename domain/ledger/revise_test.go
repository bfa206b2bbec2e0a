package ledger_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/domain/ledger"
)

func TestRevisedTalliesAreThoseOfTheTradesThatRemain(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	// A few entry times make most trades pieces of a position, and a correction moves one to another.
	invent := func(id int) string {
		pnl := random.IntN(200) - 95
		return fmt.Sprintf(`"trade_id":"t%02d","pnl":%d,"pnl_r":%g,"lot_size":%d,"strategy_name":"s%d","entry_timestamp":"2026-01-01T0%d:00","exit_timestamp":"2026-03-01T%02d:00"`,
			id, pnl, float64(pnl)/50, 1+random.IntN(3), random.IntN(2), random.IntN(6), random.IntN(24))
	}
	revised, fresh, trades := newDesk(t), newDesk(t), map[int]string{}
	for id := range 60 {
		switch earlier := random.IntN(id + 1); {
		case trades[earlier] == "":
		case random.IntN(4) == 0:
			must(revised, ledger.VoidTrade, fmt.Sprintf(`"trade_id":"t%02d","reason":"not ours"`, earlier))
			delete(trades, earlier)
		default:
			trades[earlier] = invent(earlier)
			must(revised, ledger.CorrectTrade, usual+trades[earlier]+`,"reason":"typo"`)
		}
		trades[id] = invent(id)
		revised.remember("%s", trades[id])
	}
	for _, trade := range trades {
		fresh.remember("%s", trade)
	}
	assert.Equal(t, must(fresh, ledger.GetStrategyPerformance, ""), must(revised, ledger.GetStrategyPerformance, ""))
	assert.Equal(t, must(fresh, ledger.GetBehavioralAnalysis, ""), must(revised, ledger.GetBehavioralAnalysis, ""))
}
